"""`greenroom setup`: from nothing to an invite link. Each step is saved as it is finished."""

import logging

from bot.cli import env_file
from bot.cli.dialogue import caution, good, heading, say
from bot.cli.logs import start_logging
from bot.cli.setup_cap import choose_cap
from bot.cli.setup_discord import connect_discord
from bot.cli.setup_model import connect_model
from bot.discord.access import NEEDS, invite_url
from engine.config import ENV_FILE, usable_config


def set_up() -> None:
    say("This connects a Discord bot and a model, and takes about five minutes.")
    say("Enter accepts the value in [brackets]. Ctrl+C stops; finished steps are kept.")
    env_file.hush()
    config, faults = usable_config()
    for fault in faults:
        caution(fault)
    start_logging(config, level=logging.ERROR)

    heading("Step 1 of 3: Discord")
    application = connect_discord(config)
    heading("Step 2 of 3: the model")
    connect_model(config)
    choose_cap(usable_config()[0])

    heading("Step 3 of 3: play")
    if ENV_FILE.exists():
        good(f"Your settings are in {ENV_FILE.resolve()}. It holds secrets: share it with no one.")
    for oddity in env_file.oddities():
        caution(oddity)
    if application is None:
        say("Play here with `greenroom play`. Run setup again when you want a Discord bot.")
    else:
        _invite(application.id)
    say("If you began with `python3 start.py`, type that in place of `greenroom`.")


def _invite(application_id: int) -> None:
    say("Start the bot with `greenroom run`, from this folder, then open this link.")
    say("Choose a server that you manage. The bot posts a welcome with a Start button.")
    say(f"\n{invite_url(application_id)}\n")
    say("The link asks for these permissions and no others:")
    for need in NEEDS:
        say(f"  {need.label:<26}{need.reason}")
    say("\nIf anything does not work, `greenroom doctor` names the cause and the fix.")
