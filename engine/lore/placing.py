"""Where the entries that fired go in SillyTavern's request, and in what order."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from engine.lore.rules import Position, Role
from engine.lore.situation import Fired


@dataclass(frozen=True, slots=True, kw_only=True)
class Placed:
    """Each text is its entries, a line apart, and each sequence is in the order of sending."""

    before: str
    after: str
    above_note: str
    below_note: str
    before_examples: Sequence[str]
    after_examples: Sequence[str]
    in_chat: dict[tuple[int, Role], str]
    """By depth and role."""
    outlets: dict[str, str]


def place(fired: Sequence[Fired], contents: Sequence[str] | None = None) -> Placed:
    """`contents` are the entries' own after any rewriting, in the same order."""
    texts = [one.content for one in fired] if contents is None else contents
    at: dict[Position, list[str]] = defaultdict(list)
    in_chat: dict[tuple[int, Role], list[str]] = defaultdict(list)
    outlets: dict[str, list[str]] = defaultdict(list)
    for one, text in reversed(list(zip(fired, texts, strict=True))):
        if not text:
            continue
        if one.position is Position.IN_CHAT:
            in_chat[one.depth, one.role].append(text)
        elif one.position is Position.OUTLET and one.outlet:
            outlets[one.outlet].append(text)
        else:
            at[one.position].append(text)
    return Placed(
        before="\n".join(at[Position.BEFORE_CARD]),
        after="\n".join(at[Position.AFTER_CARD]),
        above_note="\n".join(at[Position.ABOVE_NOTE]),
        below_note="\n".join(at[Position.BELOW_NOTE]),
        before_examples=at[Position.BEFORE_EXAMPLES][::-1],
        after_examples=at[Position.AFTER_EXAMPLES],
        in_chat={spot: "\n".join(group) for spot, group in in_chat.items()},
        outlets={name: "\n".join(reversed(group)) for name, group in outlets.items()},
    )
