"""The chapters of an adventure."""

from bot.commands.views import View
from engine.story.outbox import Notice


def notice_card(notice: Notice) -> View:
    return View(notice.text)
