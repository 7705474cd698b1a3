"""A SillyTavern chat: a header, and messages with their swipes. Each keeps its JSON as it came."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from engine.file_fields import Fields
from engine.files import one_line
from engine.names import MAX_NAME_LENGTH, shorten
from engine.tavern.chat_dates import read_date

Role = Literal["user", "character", "narrator"]

# What newer versions write in the header, in the place of both names.
UNUSED = "unused"


@dataclass(frozen=True, slots=True)
class Swipe:
    text: str
    sent_at: float | None


@dataclass(frozen=True, slots=True)
class Message:
    position: int
    """Among the file's messages, from 0. The header is not one."""
    name: str
    role: Role
    hidden: bool
    swipes: tuple[Swipe, ...]
    """At least one, which is the message itself."""
    chosen: int
    listed: int
    """How many swipes the file lists for it."""
    raw: dict[str, Any]

    @property
    def text(self) -> str:
        return self.swipes[self.chosen].text

    @property
    def sent_at(self) -> float | None:
        return self.swipes[self.chosen].sent_at

    @property
    def is_played(self) -> bool:
        """False for one that no model is shown: it is hidden, or says nothing."""
        texts = [self.text] if self.role == "user" else [one.text for one in self.swipes]
        return not self.hidden and any(texts)


@dataclass(frozen=True, slots=True)
class TavernChat:
    header: dict[str, Any] | None
    messages: tuple[Message, ...]

    @property
    def metadata(self) -> dict[str, Any]:
        return Fields(self.header).mapping("chat_metadata")

    @property
    def variables(self) -> dict[str, Any]:
        return Fields(self.metadata).mapping("variables")

    @property
    def created_at(self) -> float | None:
        return read_date(Fields(self.header).get("create_date"))

    @property
    def user_name(self) -> str:
        """The name that the user last wrote under. Empty if the file gives none."""
        names = (one.name for one in reversed(self.messages) if one.role == "user")
        return next(filter(None, names), "") or self._in_header("user_name")

    @property
    def character_name(self) -> str:
        """In a group's chat, the first to speak. Empty if the file gives none."""
        return self._in_header("character_name") or next(iter(self.speakers), "")

    @property
    def speakers(self) -> list[str]:
        said = (one for one in self.messages if one.role == "character" and one.name)
        # SillyTavern's own notices are hidden messages, so those come last.
        ordered = sorted(said, key=lambda one: one.hidden)
        return list(dict.fromkeys(one.name for one in ordered))

    @property
    def counts(self) -> dict[str, int]:
        return {
            "messages": len(self.messages),
            "swipes": sum(one.listed for one in self.messages),
            "messages_with_multiple_swipes": sum(one.listed > 1 for one in self.messages),
        }

    def _in_header(self, field: str) -> str:
        name = _name(Fields(self.header).text(field))
        return "" if name.lower() == UNUSED else name


def parse_message(
    raw: dict[str, Any], position: int, unreadable: set[str] | None = None
) -> Message:
    """`mes` is what was last shown, so it stands in for the swipe that was chosen."""
    fields = Fields(raw, unreadable=unreadable)
    listed, infos = _listed(fields, "swipes"), _listed(fields, "swipe_info")
    texts = [_text(one, fields) for one in listed]
    chosen = fields.integer("swipe_id", default=-1)
    known = 0 <= chosen < len(texts)
    text = texts[chosen] if known and not fields.has("mes") else _text(fields.get("mes"), fields)
    if not known:
        chosen = texts.index(text) if text in texts else len(texts)
    sent_at = read_date(fields.get("send_date"))
    if sent_at is None and fields.get("send_date"):
        fields.unreadable.add("send_date")
    dates = [read_date(Fields(info).get("send_date")) for info in infos[: len(texts)]]
    dates += [None] * (len(texts) + 1 - len(dates))
    swipes = [Swipe(one, date or sent_at) for one, date in zip(texts, dates, strict=False)]
    swipes[chosen : chosen + 1] = [Swipe(text, sent_at or dates[chosen])]
    role: Role = "user" if fields.flag("is_user") else "character"
    if Fields(fields.mapping("extra")).text("type").lower() == "narrator":
        role = "narrator"
    name, hidden = _name(fields.text("name")), bool(fields.flag("is_system"))
    return Message(position, name, role, hidden, tuple(swipes), chosen, len(listed), raw)


def _listed(fields: Fields, name: str) -> list[Any]:
    value = fields.get(name)
    if value and not isinstance(value, list):
        fields.unreadable.add(name)
    return value if isinstance(value, list) else []


def _text(value: object, fields: Fields) -> str:
    """Unlike `Fields.text`, it changes nothing: a request must hold the text as it is."""
    if isinstance(value, Mapping):  # As Chub exports them.
        value = value.get("message", value)
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        return str(value)
    if value is not None:
        fields.unreadable.add("mes")
    return ""


def _name(text: str) -> str:
    return shorten(one_line(text), MAX_NAME_LENGTH)
