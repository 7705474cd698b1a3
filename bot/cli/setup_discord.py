"""Setup's first step: an application, its token and its intent."""

import asyncio

from bot.cli import env_file
from bot.cli.dialogue import ask, ask_secret, caution, fault, good, say
from bot.discord import portal
from engine.config import BadSettings, Config

_WALKTHROUGH = f"""\
  1. Open {portal.DEVELOPER_PORTAL} and sign in.
  2. Press New Application, and name it as you want your bot named.
  3. Choose Bot on the left. Under Privileged Gateway Intents, turn on
     Message Content Intent and press Save Changes.
  4. Higher on that page, press Reset Token and copy it. It is shown only once.
"""


def connect_discord(config: Config) -> portal.Application | None:
    """Returns the application, or None if the operator goes on without one."""
    if config.discord_token is None:
        say(_WALKTHROUGH)
    while True:
        enter = "keeps the current one" if config.discord_token else "skips Discord"
        token = ask_secret(f"Paste the bot's token (it stays hidden; Enter {enter})")
        if not token and config.discord_token is None:
            return None
        try:
            tried = config.changed(discord_token=token) if token else config
            application = asyncio.run(_look_up(tried))
            break
        except (BadSettings, portal.BadToken) as error:
            fault(error)
            if not token:
                config = config.changed(discord_token=None)
        except portal.Unreachable as error:
            fault(error)
            if not ask("Try again? (y/n)", "y").lower().startswith("y"):
                return None

    assert tried.discord_token is not None
    env_file.save({"DISCORD_TOKEN": tried.discord_token.get_secret_value()})
    good(f"Signed in as {application.name}.")
    _wait_for_intent(tried, application)
    for problem in application.obstacles():
        fault(problem)
    if application.public:
        caution(portal.PUBLIC_BOT)
    return application


def _wait_for_intent(config: Config, application: portal.Application) -> None:
    while not application.reads_messages:
        fault(portal.IntentOff(application.id))
        if ask("Press Enter when that is done, or type skip").lower() == "skip":
            caution("The bot will not start until that intent is on.")
            return
        try:
            application = asyncio.run(_look_up(config))
        except portal.Unreachable as error:
            fault(error)
    good("The Message Content intent is on.")


async def _look_up(config: Config) -> portal.Application:
    async with portal.sign_in(config) as discord:
        return await discord.application()
