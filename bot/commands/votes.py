"""A vote on a reply's options."""

from bot.commands.views import View
from engine.story.outbox import Notice


def notice_card(notice: Notice) -> View:
    return View(notice.text)
