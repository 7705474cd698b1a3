"""Interrupting, assisting, and the safety button."""

from bot.commands.views import Button, View
from engine.play.stage import Draft
from engine.story.outbox import Notice


def notice_card(notice: Notice) -> View:
    return View(notice.text)


def draft_buttons(draft: Draft) -> list[Button]:
    """Beside Stop, while a reply is being written."""
    return []
