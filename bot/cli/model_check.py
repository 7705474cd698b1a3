"""Trying the operator's model, with failures put in an operator's terms."""

import difflib
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import replace
from urllib.parse import urlsplit

from engine.config import Config, without_credentials
from engine.errors import PlayError
from engine.models.profiles import profile_of
from engine.models.provider import Provider
from engine.models.request import ErrorKind, ModelError, ModelInfo, Request, Round, Tool

OLLAMA_DEFAULT_TOKENS = 4_096
OLLAMA_WARNING = (
    f"On most machines Ollama reads only {OLLAMA_DEFAULT_TOKENS:,} tokens and silently drops the "
    "rest, so characters forget. Raise it in the Ollama app's settings, or start it with "
    "OLLAMA_CONTEXT_LENGTH=16384; `ollama ps` shows the size in use."
)
_WEATHER = Tool(
    "get_weather",
    "Tells the weather in a city.",
    {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
)


class ModelFault(PlayError):
    def __init__(self, kind: ErrorKind, problem: str, *, remedy: str) -> None:
        super().__init__(problem, remedy=remedy)
        self.kind = kind


def require_complete(config: Config) -> None:
    """Refuse model settings under which every turn would fail."""
    if not config.model:
        named = "OPENAI_BASE_URL" if config.base_url else "OPENAI_API_KEY"
        raise PlayError(
            f"{named} is set, but GREENROOM_MODEL does not say which model to use.",
            remedy="Run `greenroom setup` to pick one from a list, or set GREENROOM_MODEL.",
        )
    profile = profile_of(config)
    if profile.needs_key and not config.api_key and config.base_url in (None, profile.base_url):
        raise PlayError(
            f"{profile.label} needs a key, and OPENAI_API_KEY is not set.",
            remedy="Run `greenroom setup`, or set it; for another provider, set OPENAI_BASE_URL.",
        )


def may_truncate(config: Config, limit_tokens: int | None) -> bool:
    """Whether this is Ollama with no sign that its small default context was raised."""
    return profile_of(config).name == "ollama" and (limit_tokens or 0) <= OLLAMA_DEFAULT_TOKENS


async def list_models(config: Config) -> list[ModelInfo]:
    """What the provider offers; nothing, if it answers but keeps no list."""
    try:
        async with _provider(config) as provider:
            return await provider.list_models()
    except ModelError as error:
        if error.kind in ("broken", "rejected") or error.detail.startswith("HTTP 404"):
            return []
        raise _explain(error, config) from error


async def context_limits(config: Config) -> dict[str, int | None]:
    """Each listed model's context size. Some keys may call a model but not list any."""
    try:
        return {info.id: info.context_tokens for info in await list_models(config)}
    except ModelFault:
        return {}


async def try_model(config: Config, model: str, offered: Iterable[str]) -> str:
    """A few words from the model. Only a real call proves the key, the credit and the name."""
    try:
        async with _provider(config) as provider:
            answer = await provider.complete(
                Request(
                    model=model,
                    messages=[{"role": "user", "content": "Greet me in five words or fewer."}],
                    max_tokens=1_024,
                    reasoning="off",
                )
            )
    except ModelError as error:
        raise _explain(error, config, model, offered) from error
    return " ".join(answer.text.split())[:80]


async def try_tools(config: Config, model: str) -> bool:
    """Whether the model calls a tool when told to. Its provider must also take the result."""
    asking = "Use the get_weather tool for Oslo."
    request = Request(model, [{"role": "user", "content": asking}], 2_048, tools=[_WEATHER])
    try:
        async with _provider(config) as provider:
            # Streamed, as in play: some servers read calls only from a whole answer.
            answer = await provider.complete(request, on_call=lambda *_: None)
            if answer.calls:
                rounds = [Round(answer, ("Light rain.",) * len(answer.calls))]
                await provider.complete(replace(request, rounds=rounds, may_call=False))
    except ModelError as error:
        raise _explain(error, config, model) from error
    return bool(answer.calls)


@asynccontextmanager
async def _provider(config: Config) -> AsyncIterator[Provider]:
    provider = Provider(config)
    try:
        yield provider
    finally:
        await provider.close()


def _explain(
    error: ModelError, config: Config, model: str = "", offered: Iterable[str] = ()
) -> ModelFault:
    where = without_credentials(config.base_url or profile_of(config).base_url)
    no_path = config.base_url is not None and not urlsplit(config.base_url).path
    address_hint = " Most addresses end in /v1." if no_path else ""
    match error.kind:
        case "unreachable":
            problem = f"Could not reach the model at {where}."
            remedy = "Start its server, or check the connection and the address (OPENAI_BASE_URL)."
        case "auth":
            problem = f"The key (OPENAI_API_KEY) was refused by {where}."
            remedy = "Copy it again, whole, or make a new one with that provider."
        case "credit":
            problem = f"The account at {where} is out of credit."
            remedy = "Add credit on the provider's billing page."
        case "no_model":
            problem = f'There is no model "{model}" at {where}.'
            close = difflib.get_close_matches(model, list(offered))
            guess = f"Did you mean {' or '.join(close)}? " if close else ""
            remedy = f"{guess}`greenroom setup` lists the models.{address_hint}"
        case "no_tools":
            problem = f'GREENROOM_TOOLS gives "{model}" tools, which {where} refused.'
            remedy = "Turn on the server's tool calling, or list only other models in that setting."
        case _:
            problem = error.problem
            remedy = f"Try again in a moment, or choose another model.{address_hint}"
    if detail := " ".join(error.detail.split())[:300]:
        problem += f" ({detail})"
    return ModelFault(error.kind, problem, remedy=remedy)
