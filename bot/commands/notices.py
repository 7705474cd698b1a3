"""What the engine says in a channel, apart from the story."""

from bot.commands import (
    chapters,
    chat_lore,
    days,
    looking_back,
    replies,
    rewinding,
    seating,
    steering,
    votes,
)
from bot.commands.views import Button, View, bullets
from engine.files import one_line
from engine.locales import tr
from engine.names import shorten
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
_CARDS = {
    "table": seating.notice_card,
    "vote": votes.notice_card,
    "chapter": chapters.notice_card,
    "lore": chat_lore.notice_card,
}
# A notice has no attachment to spill into, and a card's changes share one field.
_CHANGE_LENGTH = 120


def notice_view(notice: Notice, *, live: bool) -> View:
    """`live` is whether its Retry or Undo still works. A card's buttons are there for good."""
    if notice.kind in _CARDS:
        return _CARDS[notice.kind](notice)
    if notice.kind == "aside":
        return View(footer=notice.text)
    if notice.kind == "steering":
        return steering.notice_card(notice, live=live)
    if notice.kind == "evening":
        return _evening(notice)
    if notice.kind == "outline":
        return _outline(notice)
    buttons = []
    if live and notice.kind == "failure":
        buttons = [Button(tr("Retry"), replies.retry.id(notice.id), "main")]
    elif live:
        buttons = [Button(tr("Undo"), rewinding.undo.id(notice.id))]
    text = f"{_ICONS[notice.kind]} {notice.text}"
    return View(text, footer=notice.details.get("scene", ""), buttons=buttons)


def _evening(notice: Notice) -> View:
    details = notice.details
    day, node_id, more = details["day"], details["node_id"], details["more_changes"]
    changes = [shorten(one_line(change), _CHANGE_LENGTH) for change in details["changes"]]
    heading = (
        tr("What changed ({shown} of {total})", shown=len(changes), total=len(changes) + more)
        if more
        else tr("What changed")
    )
    buttons = [
        Button(tr("Diary"), looking_back.diary_of_card.id(node_id)),
        Button(tr("Full day"), looking_back.day_of_card.id(node_id)),
    ]
    goes_on = details["mid_scene"] and not details["begun"]
    if not (details["mid_scene"] or details["begun"]):
        buttons.append(_begin(tr("Begin day {day}", day=day + 1), notice))
    return View(
        notice.text,
        title=f"{_ICONS['evening']} {tr('Day {day}', day=day)}",
        fields=[(heading, bullets(changes))] if changes else [],
        footer=tr("The scene goes on into day {day}: just play on.", day=day + 1) * goes_on,
        buttons=buttons,
    )


def _outline(notice: Notice) -> View:
    return View(
        bullets(notice.details["beats"]),
        title=f"{_ICONS['outline']} {notice.text}",
        footer=tr(looking_back.GUIDE),
        buttons=[_begin(tr("Begin"), notice)],
    )


def _begin(label: str, notice: Notice) -> Button:
    details = notice.details
    return Button(label, days.begin_after.id(details["turn_number"], details["node_id"]), "main")
