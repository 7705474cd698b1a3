"""`greenroom doctor`: what is wrong, and the fix for each thing."""

import asyncio
import logging
import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.cli import env_file, model_check
from bot.cli.dialogue import caution, fault, good, heading, say
from bot.cli.launch import GET_A_TOKEN, NO_TOKEN, TRIAL_NOTICE
from bot.cli.logs import start_logging
from bot.discord import portal
from bot.discord.access import invite_url
from engine.config import ENV_FILE, BadSettings, Config, is_model, load_config, variable
from engine.errors import PlayError
from engine.models.fallback import fallback_config
from engine.models.local import local_runtime_installed
from engine.play.health import check_database
from engine.privacy.notice import BadNotice, own_notice
from engine.store.database import address

Places = Iterable[tuple[str, str]]

_OF_THE_PROVIDER = ("unreachable", "auth", "credit")


class Findings:
    def __init__(self) -> None:
        self.faults = 0

    def add(self, error: PlayError) -> None:
        self.faults += 1
        fault(error)

    @contextmanager
    def noting(self) -> Iterator[None]:
        """A refusal ends this check, and the next goes ahead."""
        try:
            yield
        except PlayError as error:
            self.add(error)


def examine() -> int:
    """Print every finding, and return the exit code."""
    findings = Findings()
    heading("Settings")
    if config := _check_settings(findings):
        start_logging(config, level=logging.ERROR)
        asyncio.run(_check_services(config, findings))
    if findings.faults:
        say(f"\n{findings.faults} {'thing' if findings.faults == 1 else 'things'} to fix.")
        return 1
    say("\nNothing to fix.")
    return 0


def _check_settings(findings: Findings) -> Config | None:
    config = None
    env_file.hush()
    try:
        config = load_config()
        good(f"Read {ENV_FILE.resolve()}." if ENV_FILE.exists() else "Read the environment only.")
    except BadSettings as error:
        for text in error.faults.values():
            findings.add(PlayError(text))
        # A default in a bad address's place would send the key somewhere it was not meant for.
        caution("The other checks run once these are fixed.")
    for oddity in env_file.oddities():
        caution(oddity)
    if config:
        try:
            own_notice(config)
        except BadNotice as error:
            findings.add(PlayError(str(error), remedy="Name a UTF-8 text file, or unset it."))
    if config and not config.fallback_model:
        for field, value in config:
            if field.startswith("fallback_") and value:
                caution(f"{variable(field)} does nothing without GREENROOM_FALLBACK_MODEL.")
    return config


def _check_readers(url: str) -> None:
    where = address(url)
    if os.name != "posix" or where.get_backend_name() != "sqlite":
        return
    path = Path(where.database or "").expanduser().absolute()
    reachable = all(folder.stat().st_mode & 0o001 for folder in path.parents)
    if path.is_file() and reachable and path.stat().st_mode & 0o004:
        fix = f"chmod o-r {shlex.quote(str(path))}*"
        caution(f"Other users of this machine can read the database. Run: {fix}")


async def _check_services(config: Config, findings: Findings) -> None:
    heading("Database")
    places: Places = ()
    with findings.noting():
        report = await check_database(config.database_url)
        places = report.places
        good(f"Opened {report.where}.")
        _check_readers(config.database_url)
    heading("Discord")
    with findings.noting():
        await _check_discord(config, places, findings)
    heading("Model")
    with findings.noting():
        await _check_models(config, findings)
    if config.fallback_model:
        heading("Fallback model")
        await _check_fallback(fallback_config(config), findings)


async def _check_discord(config: Config, places: Places, findings: Findings) -> None:
    if config.discord_token is None:
        raise PlayError(NO_TOKEN, remedy=GET_A_TOKEN)
    async with portal.sign_in(config) as discord:
        application = await discord.application()
        good(f"Signed in as {application.name}.")
        if application.reads_messages:
            good("The Message Content intent is on.")
        else:
            findings.add(portal.IntentOff(application.id))
        for obstacle in application.obstacles():
            findings.add(obstacle)
        if application.public:
            caution(portal.PUBLIC_BOT)

        invite = invite_url(application.id)
        servers = await discord.servers()
        if not servers:
            raise PlayError("The bot is in no server.", remedy=f"Invite it with {invite}")
        servers = _allowed(config, servers)
        place_ids = defaultdict(list)
        for server_id, place_id in places:
            place_ids[server_id].append(place_id)
        before = findings.faults
        for server in servers:
            held = [int(place_id) for place_id in place_ids[str(server.id)]]
            channels = await discord.channels(server.id, held) if held else []
            for error in _permission_faults(server, channels, invite):
                findings.add(error)
        if findings.faults == before:
            where = servers[0].name if len(servers) == 1 else f"all {len(servers)} servers"
            good(f"The bot has every permission it needs in {where}.")


def _allowed(config: Config, servers: list[portal.Server]) -> list[portal.Server]:
    if not config.servers:
        return servers
    joined = {str(server.id) for server in servers}
    if unknown := [one for one in config.servers.split(",") if one not in joined]:
        caution(
            f"GREENROOM_SERVERS lists ids of no server that the bot is in: {', '.join(unknown)}."
        )
    allowed = [server for server in servers if config.serves(str(server.id))]
    share = f"GREENROOM_SERVERS lets the bot play in {len(allowed)} of its {len(servers)} servers."
    if not allowed:
        some = ", ".join(f"{server.name} is {server.id}" for server in servers[:5])
        raise PlayError(share, remedy=f"List a server's id, or unset it. {some}.")
    good(share)
    return allowed


def _permission_faults(
    server: portal.Server, channels: Iterable[portal.Channel], invite: str
) -> Iterator[PlayError]:
    if server.missing:
        yield PlayError(
            f"In {server.name}, the bot's roles lack {', '.join(server.missing)}.",
            remedy=f"Allow that under Server Settings > Roles, or invite it again with {invite}",
        )
    for channel in channels:
        if missing := [label for label in channel.missing if label not in server.missing]:
            yield PlayError(
                f"In {server.name}, {channel.label} holds a chat but denies the bot "
                f"{', '.join(missing)}.",
                remedy="Under that channel's Edit Channel > Permissions, add the bot and allow it.",
            )


async def _check_models(config: Config, findings: Findings) -> None:
    if not config.has_model:
        caution(TRIAL_NOTICE)
        if not local_runtime_installed():
            caution("The small model needs the `local` extra, which `python3 start.py` installs.")
        return
    model_check.require_complete(config)
    limits = await model_check.context_limits(config)
    for model in config.lead_choices:
        try:
            await model_check.try_model(config, model, limits)
        except model_check.ModelFault as error:
            if error.kind in _OF_THE_PROVIDER:
                raise  # The other models would only fail in the same way.
            findings.add(error)
            continue
        good(f"{model} answered.")
        if config.offers_tools(model):
            with findings.noting():
                await _check_tools(config, model)
        if limits and limits.get(model) is None:
            # Ollama tells the size only of a model that it has loaded.
            limits |= await model_check.context_limits(config)
        limit = limits.get(model)
        if limit is not None and config.context_tokens > limit:
            findings.add(
                PlayError(
                    f"GREENROOM_CONTEXT_TOKENS is {config.context_tokens:,}, "
                    f"but {model} reads at most {limit:,}.",
                    remedy=f"Set it to {limit} or less, or give the model a larger context.",
                )
            )
    for name in config.tool_models:
        if not any(is_model(name, model) for model in config.lead_choices):
            caution(f"GREENROOM_TOOLS names {name}, which is none of the configured models.")
    if model_check.may_truncate(config, limits.get(config.model)):
        caution(model_check.OLLAMA_WARNING)


async def _check_fallback(config: Config, findings: Findings) -> None:
    """Nothing else calls it until it is needed."""
    limits = await model_check.context_limits(config)
    for model in dict.fromkeys((config.model, config.side)):
        try:
            await model_check.try_model(config, model, limits)
        except model_check.ModelFault as error:
            problem, remedy = (
                re.sub(r"\(OPENAI_(API_KEY|BASE_URL)\)", r"(GREENROOM_FALLBACK_\1)", text)
                for text in (error.problem, error.remedy)
            )
            findings.add(PlayError(problem, remedy=remedy))
            if error.kind in _OF_THE_PROVIDER:
                return
            continue
        good(f"{model} answered.")
        if (limit := limits.get(model)) is not None and config.context_tokens > limit:
            findings.add(
                PlayError(
                    f"{model} reads at most {limit:,} tokens, not {config.context_tokens:,}.",
                    remedy=f"Set GREENROOM_FALLBACK_CONTEXT_TOKENS to {limit} or less.",
                )
            )


async def _check_tools(config: Config, model: str) -> None:
    if await model_check.try_tools(config, model):
        good(f"{model} called a tool and took its result.")
    else:
        caution(f"{model} made no tool call when told to, so its tools may only add to the cost.")
