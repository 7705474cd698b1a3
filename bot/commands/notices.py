"""What the engine says in a channel, apart from the story."""

from bot.commands import replies, rewinding
from bot.commands.views import Button, View
from engine.story.outbox import Notice

_ICONS = {
    "opening": "🎬",
    "note": "🎬",
    "warning": "⚠️",
    "failure": "⚠️",
    "rollback": "⏪",
    "load": "💾",
    "plan": "📝",
    "outline": "🗺️",
    "evening": "🌙",
}


def notice_view(notice: Notice, *, live: bool) -> View:
    """`live` is whether its button still works."""
    buttons = []
    if live and notice.kind == "failure":
        buttons = [Button("Retry", replies.retry.id(notice.id), "main")]
    elif live:
        buttons = [Button("Undo", rewinding.undo.id(notice.id))]
    text = f"{_ICONS[notice.kind]} {notice.text}"
    return View(text, footer=notice.details.get("scene", ""), buttons=buttons)
