"""`/help`, and the welcome."""

from bot.commands.kit import Context, command
from bot.commands.starting import START_BUTTON
from bot.commands.views import Answer, View
from engine.locales import tr_later

WELCOME = View(
    title=tr_later("Welcome to Greenroom"),
    text=tr_later(
        "Play out stories with characters who remember, alone or with friends. Three are ready"
        " now.\n\nPress Start to begin one here, or use `/start` in the channel that you want to"
        " play in. `/help` shows the rest."
    ),
    buttons=[START_BUTTON],
)

HELP = View(
    title=tr_later("How to play"),
    text=tr_later(
        "`/start` a story, then just type, or tap an option.\n((Asides)) and lines that start with"
        " // stay out of it. Edit or delete a message and the character forgets the old one."
    ),
    fields=[
        (
            tr_later("Change a reply"),
            tr_later(
                "◀ ▶ flip through its takes\n`/swipe` writes a new one, with a note\n`/continue`"
                " makes it longer\n`/play impersonate` drafts your own line"
            ),
        ),
        (
            tr_later("Go back, or sideways"),
            tr_later(
                "`/rollback` undoes your turns\n`/save` `/saves` `/load` keep moments\n`/branch`"
                " tries it in a thread"
            ),
        ),
        (
            tr_later("Day by day"),
            tr_later(
                "`/day plan` it, or just play\n`/day end` closes it before the clock does\n`/day"
                " show` `diary` `threads` look back"
            ),
        ),
        (
            tr_later("You and the world"),
            tr_later("`/persona` sets your name and look\n`/state` shows where things stand"),
        ),
        (
            tr_later("Hosts and admins"),
            tr_later(
                "`/chat` `/chat preset` `/settings` `/inspect`\n`/card load` `/lore load` add your"
                " own\n`/admin import` brings a SillyTavern library"
            ),
        ),
    ],
)


@command("help")
async def help_(context: Context) -> Answer:
    """How to play, on one screen"""
    return HELP
