"""What a command answers with, in terms that both front ends can draw.

All text is plain, apart from `code spans`. A front end escapes it, so names stay names.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from engine.locales import tr
from engine.names import counted as counted

T = TypeVar("T")

PAGE_SIZE = 10
MENU_SIZE = 25


@dataclass(frozen=True, slots=True)
class Button:
    label: str
    action: str
    style: Literal["plain", "main", "danger"] = "plain"
    emoji: str | None = None
    disabled: bool = False


@dataclass(frozen=True, slots=True)
class Choice:
    label: str
    value: str
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Menu:
    """Its action finds the value that was picked in `context.values["choice"]`."""

    prompt: str
    action: str
    choices: Sequence[Choice] = ()
    of_roles: bool = False


@dataclass(frozen=True, slots=True)
class Deadline:
    words: str
    """They go before "in 5 minutes"."""
    at: float


@dataclass(frozen=True, slots=True)
class View:
    """Seen only by the person who asked."""

    text: str = ""
    title: str = ""
    fields: Sequence[tuple[str, str]] = ()
    footer: str = ""
    picture: bytes | None = None
    file: tuple[str, str | bytes] | None = None
    """A name, and its text or bytes. Discord shows a PNG in full."""
    menu: Menu | None = None
    buttons: Sequence[Button] = ()
    deadline: Deadline | None = None
    pings: Sequence[str] = ()
    """The ids of awaited players who asked for one. Nothing else ever pings."""
    alt: str = ""
    """What `file` shows, for someone who cannot see it."""
    sketch: str = ""
    """`file` drawn in characters, for a front end that shows no pictures."""
    more_files: Sequence[tuple[str, bytes]] = ()
    """What did not fit in `Context.upload_bytes` with `file`. Each gets a message of its own."""
    with_actions: bool = False
    """Its fields are story text, whose *actions* are shown in italics."""


@dataclass(frozen=True, slots=True)
class Blank:
    key: str
    label: str
    value: str = ""
    hint: str = ""
    max_length: int = 4000
    long: bool = False
    required: bool = False


@dataclass(frozen=True, slots=True)
class Form:
    """Its action finds what was typed in `context.values`, by key."""

    title: str
    action: str
    blanks: Sequence[Blank]


# None means that the result is there for all to see in the channel.
Answer = View | Form | None


def nearest_page(count: int, page: int, size: int = PAGE_SIZE) -> int:
    """A list may have shrunk since the button to this page was shown."""
    return max(0, min(page, (count - 1) // size))


def page_of(items: Sequence[T], page: int, size: int = PAGE_SIZE) -> Sequence[T]:
    page = nearest_page(len(items), page, size)
    return items[page * size : (page + 1) * size]


def page_buttons(
    count: int, page: int, action: Callable[[int], str], size: int = PAGE_SIZE
) -> list[Button]:
    page = nearest_page(count, page, size)
    buttons = [Button(tr("Previous"), action(page - 1))] if page > 0 else []
    return buttons + ([Button(tr("Next"), action(page + 1))] if count > (page + 1) * size else [])


def bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"• {line}" for line in lines)
