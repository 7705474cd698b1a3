"""`/help`, and the welcome."""

from dataclasses import replace

from bot.commands.kit import Context, command
from bot.commands.starting import start_button
from bot.commands.views import Answer, View
from engine.config import Config
from engine.locales import tr
from engine.privacy.notice import disclosure


def welcome(config: Config) -> View:
    return View(
        title=tr("Welcome to Greenroom"),
        text=tr(
            "Play out stories with characters who remember, alone or with friends. Three are ready"
            " now.\n\nPress Start to begin one here, or use `/start` in the channel that you want"
            " to"
            " play in. `/help` shows the rest."
        ),
        footer=disclosure(config),
        buttons=[start_button()],
    )


def how_to_play() -> View:
    return View(
        title=tr("How to play"),
        text=tr(
            "`/start` a story, then just type, or tap an option.\n((Asides)) and lines that start"
            " with"
            " // stay out of it. Edit or delete a message and the character forgets the old one."
        ),
        fields=[
            (
                tr("Change a reply"),
                tr(
                    "◀ ▶ flip through its takes\n`/swipe` writes a new one, with a"
                    " note\n`/continue`"
                    " makes it longer\n`/play impersonate` drafts your own line"
                ),
            ),
            (
                tr("Go back, or sideways"),
                tr(
                    "`/rollback` undoes your turns\n`/save` `/saves` `/load` keep"
                    " moments\n`/branch`"
                    " tries it in a thread"
                ),
            ),
            (
                tr("Day by day"),
                tr(
                    "`/day plan` it, or just play\n`/day end` closes it before the clock"
                    " does\n`/day"
                    " show` `diary` `threads` look back"
                ),
            ),
            (
                tr("You and the world"),
                tr("`/persona` sets your name and look\n`/state` shows where things stand"),
            ),
            (
                tr("Hosts and admins"),
                tr(
                    "`/chat` `/chat preset` `/settings` `/inspect`\n`/card load` `/lore load` add"
                    " your"
                    " own\n`/admin import` brings a SillyTavern library"
                ),
            ),
        ],
    )


@command("help")
async def help_(context: Context) -> Answer:
    """How to play, on one screen"""
    return replace(how_to_play(), footer=disclosure(context.engine.config))
