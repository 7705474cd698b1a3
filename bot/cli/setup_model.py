"""Setup's second step: a provider, its key, a model and the context size."""

import asyncio
import os
from collections.abc import Sequence
from urllib.parse import urlsplit

from bot.cli import env_file, model_check
from bot.cli.dialogue import ask, ask_secret, caution, fault, good, say
from bot.cli.model_check import ModelFault
from engine.config import BadSettings, Config, variable, without_credentials
from engine.errors import PlayError
from engine.models.profiles import PROFILES, Profile, profile_of
from engine.models.request import ModelInfo

_PAGE = 20
# A larger context is allowed, but each turn of a long chat would pay for it.
_SUGGESTED_MOST_TOKENS = 32_768


class _StartOver(Exception):
    """The operator wants the list of providers again."""


def connect_model(current: Config) -> None:
    while profile := _choose_provider(current):
        try:
            config, offered = _connect(_starting_point(current, profile), profile)
            config = _choose_model(config, offered)
        except _StartOver:
            continue
        config = _choose_context(config, keep_size=config.model == current.model)
        _save(config)
        _warn_of_stray_key(config)
        return


def _current_profile(config: Config) -> Profile | None:
    try:
        return profile_of(config) if config.has_model else None
    except PlayError:
        return None


def _choose_provider(current: Config) -> Profile | None:
    profiles = list(PROFILES.values())
    say("Which provider runs the model that writes the story?")
    for number, profile in enumerate(profiles, 1):
        say(f"{number:>4}  {profile.label}")
    skip = "Leave this as it is" if current.has_model else "None yet: use a small trial model"
    say(f"{0:>4}  {skip}")

    choices: dict[str, Profile | None] = {"0": None}
    for number, profile in enumerate(profiles, 1):
        choices |= dict.fromkeys((str(number), profile.name, profile.label.lower()), profile)
    in_use = _current_profile(current)
    while (answer := ask("Provider", in_use.name if in_use else "").lower()) not in choices:
        say(f"Type a number from 0 to {len(profiles)}.")
    return choices[answer]


def _starting_point(current: Config, profile: Profile) -> Config:
    """The current settings for the same provider; another never gets its key or its models."""
    if profile == _current_profile(current):
        return current.changed(base_url=current.base_url or profile.base_url)
    return _moved(current, profile.base_url).changed(provider=profile.name)


def _moved(config: Config, base_url: str) -> Config:
    return config.changed(base_url=base_url, api_key=None, model="", side_model="", models="")


def _connect(config: Config, profile: Profile) -> tuple[Config, list[ModelInfo]]:
    if profile.key_url:
        say(f"Make a key at {profile.key_url}")
    while True:
        try:
            config = _ask_key(config) if profile.needs_key else _ask_address(config)
            return _listed(config)
        except BadSettings as error:
            fault(error)
        except ModelFault as error:
            fault(error)
            say("Try again, or type back to choose another provider.")


def _listed(config: Config) -> tuple[Config, list[ModelInfo]]:
    """Fetch the models, asking for a key if the server turns out to want one."""
    while True:
        try:
            offered = asyncio.run(model_check.list_models(config))
        except ModelFault as error:
            if error.kind != "auth":
                raise
            if config.api_key is None:
                say("This server wants a key.")
            else:
                fault(error)
            config = _ask_key(config.changed(api_key=None))
            continue
        if offered or urlsplit(config.base_url or "").path:
            return config, offered
        # Local servers announce their address without the /v1 that their API is under.
        under_v1, offered = _listed(config.changed(base_url=f"{config.base_url}/v1"))
        return (under_v1 if offered else config), offered


def _ask_address(config: Config) -> Config:
    shown = without_credentials(config.base_url or "")
    while not (address := _unless_back(ask("The server's address", shown))):
        say("Type it as the provider gives it, such as http://localhost:1234/v1")
    if address == shown:
        return config
    changed = config.changed(base_url=address)
    same_server = urlsplit(changed.base_url or "").netloc == urlsplit(config.base_url or "").netloc
    return changed if same_server else _moved(config, address)


def _ask_key(config: Config) -> Config:
    enter = "; Enter keeps the current one" if config.api_key else ""
    while True:
        key = _unless_back(ask_secret(f"Paste the API key (it stays hidden{enter})"))
        try:
            changed = config.changed(api_key=key) if key else config
        except BadSettings as error:
            fault(error)
            continue
        if changed.api_key is not None:
            return changed
        say("This provider needs a key. Type back to choose another.")


def _unless_back(answer: str) -> str:
    if answer.lower() == "back":
        raise _StartOver
    return answer


def _choose_model(config: Config, offered: Sequence[ModelInfo]) -> Config:
    if not offered:
        caution("The server lists no models. Type a model's name, or back to start over.")
    while True:
        config = config.changed(model=_pick(offered, config.model))
        try:
            return _tested(config, [info.id for info in offered])
        except ModelFault as error:
            fault(error)
            say("Try again, pick another model, or type back to choose another provider.")


def _tested(config: Config, names: Sequence[str]) -> Config:
    while True:
        say(f"Asking {config.model} for a few words...")
        try:
            words = asyncio.run(model_check.try_model(config, config.model, names))
        except ModelFault as error:
            # Some providers list their models for anyone, so a bad key may first show here.
            if error.kind != "auth":
                raise
            fault(error)
            config = _ask_key(config)
        else:
            good(f'It answered: "{words}"')
            return config


def _pick(offered: Sequence[ModelInfo], default: str) -> str:
    """A model by its number or name. Other words search; unmatched twice, they are a name."""
    names = [info.id for info in offered]
    default = default or (names[0] if len(names) == 1 else "")
    shown = _show(sorted(offered, key=lambda info: info.id))
    unlisted = None
    while True:
        question = "Model (a number, a name, or words to search for)" if offered else "Model"
        answer = _unless_back(ask(question, default))
        if not answer:
            continue
        if not offered or answer in (*names, default, unlisted):
            return answer
        if answer.isdecimal() and 1 <= int(answer) <= len(shown):
            return shown[int(answer) - 1].id
        words = answer.lower().split()
        if found := [info for info in offered if all(word in info.id.lower() for word in words)]:
            shown = _show(found)
        else:
            unlisted = answer
            say(f'No listed model matches "{answer}". Type it again to try it anyway.')


def _show(models: Sequence[ModelInfo]) -> Sequence[ModelInfo]:
    for number, info in enumerate(models[:_PAGE], 1):
        size = f"  ({info.context_tokens:,} tokens)" if info.context_tokens else ""
        say(f"{number:>4}  {info.id}{size}")
    if len(models) > _PAGE:
        say(f"      and {len(models) - _PAGE} more; type part of a name to find one.")
    return models[:_PAGE]


def _choose_context(config: Config, *, keep_size: bool) -> Config:
    # Listed again because Ollama tells the size only of a model that it has loaded.
    limit = asyncio.run(model_check.context_limits(config)).get(config.model)
    say("\nThe context size is how much of the story the model reads at each turn.")
    say("More remembers more, and costs more.")
    if limit:
        say(f"{config.model} reads at most {limit:,} tokens.")
        suggested = min(limit, config.context_tokens if keep_size else _SUGGESTED_MOST_TOKENS)
    else:
        say("The provider does not say how much this model can read; its model page will.")
        suggested = config.context_tokens
    if model_check.may_truncate(config, limit):
        caution(model_check.OLLAMA_WARNING)
        if not keep_size:
            suggested = min(suggested, model_check.OLLAMA_DEFAULT_TOKENS)
    while True:
        try:
            chosen = config.changed(context_tokens=ask("Context size in tokens", str(suggested)))
        except BadSettings as error:
            fault(error)
            continue
        if limit is None or chosen.context_tokens <= limit:
            return chosen
        say(f"That is more than the model reads. Give {limit:,} or less.")


def _warn_of_stray_key(config: Config) -> None:
    stray = os.environ.get("OPENAI_API_KEY")
    if stray and not (config.api_key and config.api_key.get_secret_value() in stray):
        caution(
            "Another OPENAI_API_KEY is set in your environment, and would be sent to this "
            "provider in place of what you gave here. Unset it before you start Greenroom."
        )


def _save(config: Config) -> None:
    # Named only where the address does not give it away, so that editing the address is enough.
    detected = profile_of(config.changed(provider=None)).name
    values = {
        "base_url": config.base_url or "",
        "api_key": config.api_key.get_secret_value() if config.api_key else "",
        "provider": "" if config.provider in (None, detected, "other") else str(config.provider),
        "model": config.model,
        "side_model": config.side_model,
        "models": config.models,
        "context_tokens": str(config.context_tokens),
    }
    env_file.save({variable(field): value for field, value in values.items()})
