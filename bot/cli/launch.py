"""Starting a front end, on the operator's model or the trial one."""

import asyncio
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import structlog
import typer

from bot.cli.logs import start_logging, start_service_logging
from bot.cli.model_check import require_complete
from bot.cli.restarting import start_again
from bot.cli.runtime import serve
from engine.config import Config, load_config
from engine.errors import PlayError
from engine.fleet.choosing import chosen_shards
from engine.privacy.notice import BadNotice, own_notice

NO_TOKEN = "There is no Discord token (DISCORD_TOKEN), so the bot cannot run yet."
GET_A_TOKEN = (
    "To get one, open https://discord.com/developers/applications, choose New Application, then "
    "Bot, then Reset Token. `greenroom setup` (or `python3 start.py setup`) walks you through it."
)
TRIAL_NOTICE = (
    "No model is configured, so Greenroom uses a small one on this machine's CPU. It is only for "
    "trying things out: it is slow and writes poorly. `greenroom setup` connects a real one."
)


def run_or_play() -> int:
    if load_config().discord_token is not None:
        run_in_discord()
        return 0
    typer.echo(f"{NO_TOKEN}\n{GET_A_TOKEN}\nMeanwhile, you can play here.\n", err=True)
    return play_in_terminal()


def run_in_discord(**options: str | None) -> None:
    """`options` are settings from the command line, which win over the environment's."""
    given = {name: value for name, value in options.items() if value is not None}
    if given.keys() & {"shards", "shards_per_pod"}:
        given = {"shards": "", "shards_per_pod": ""} | given
    chosen_shards(config := load_config(**given))
    if config.discord_token is None:
        raise PlayError(NO_TOKEN, remedy=GET_A_TOKEN)

    from bot.discord import portal

    async def check_token() -> None:
        async with portal.sign_in(config):
            pass

    start_service_logging(config)
    try:
        own_notice(config)
    except BadNotice as error:  # It is read each time, so it can be mended while the bot plays.
        structlog.get_logger().warning(str(error))
    if not config.has_model:
        asyncio.run(check_token())  # Before a long download, not after it.
    with with_model(config) as ready, portal.explained():
        from bot.discord.client import run_bot
        from bot.monitoring import monitored

        again = serve(monitored(ready, run_bot(ready)))
    if again:
        start_again()


def play_in_terminal(
    *,
    card: str | None = None,
    chat: str | None = None,
    player: str | None = None,
    lorebook: Path | None = None,
    preset: str | None = None,
    style: str = "chat",
) -> int:
    config = load_config()
    # On a screen, a warning would only repeat the notice that the player is given.
    start_logging(config, level=logging.ERROR if sys.stderr.isatty() else logging.WARNING)
    with with_model(config) as ready:
        from bot.cli.terminal import play

        return asyncio.run(
            play(
                ready,
                card=card,
                chat=chat,
                player=player,
                lorebook=lorebook,
                preset=preset,
                style=style,
            )
        )


@contextmanager
def with_model(config: Config) -> Iterator[Config]:
    if config.has_model:
        require_complete(config)
        yield config
        return

    from engine.models.local import local_model

    typer.echo(f"{TRIAL_NOTICE}\n", err=True)
    with local_model(config) as ready:
        yield ready
