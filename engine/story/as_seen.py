"""An ensemble's turns as one of the cast knows them, and the prefix that its requests extend."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, replace
from typing import Any

from engine.store.database import Tx
from engine.story import turns
from engine.story.tree import Node
from engine.story.turns import Call, Prefix, Section, Turn
from engine.story.witness import NARRATOR, Viewpoint

PREFIXES = "prefixes"
"""The carried value that holds the prefix of each of the cast, by card id."""
OWN = "own "
"""Begins the key of a lore entry that is for some characters only."""

# Sections that are one character's own, even among those who have witnessed the same.
_PERSONAL = ("whispered", "acquaintance")
# One who has long been silent starts afresh from this far back, so that reading stays cheap.
_FURTHEST_NODES = 2_000


async def read_prefix(
    tx: Tx, head: Node, viewpoint: Viewpoint, carried: Mapping[str, Any]
) -> tuple[Prefix, list[Turn]]:
    """As `turns.read_prefix`. `carried` holds the prefixes as they now stand."""
    prefixes, depth = carried.get(PREFIXES, {}), head.depth + 1
    if own := prefixes.get(str(viewpoint.card_id)):
        prefix = Prefix(*own)
    else:
        prefix = Prefix((await turns.last_prefix(tx, head)).history_from, depth)
    if prefix.history_from < depth - _FURTHEST_NODES:
        prefix = Prefix(depth - _FURTHEST_NODES, depth)
    line = await turns.read_turns(tx, head, from_depth=min(prefix.history_from, head.depth))
    return prefix, [
        as_seen(turn, viewpoint)
        for turn in line
        if turn.node.depth >= prefix.history_from
        and viewpoint.witnessed(turn.node, turn.reply.audience)
    ]


def as_seen(turn: Turn, viewpoint: Viewpoint) -> Turn:
    """With only those sections that were told to one who knew the same."""
    reply, me = turn.reply, viewpoint.card_id
    calls = [
        replace(
            call,
            appended=tuple(
                section
                for section in (call.appended if me in call.audience else ())
                if not _is_personal(section) or me == (part.card_id or NARRATOR)
            ),
        )
        for part, call in zip(reply.parts, reply.calls, strict=False)
    ]
    appended = tuple(section for call in calls for section in call.appended)
    return replace(turn, reply=replace(reply, calls=tuple(calls), appended=appended))


def _is_personal(section: Section) -> bool:
    return section.kind in _PERSONAL or (section.kind == "lore" and section.key.startswith(OWN))


def prefixes_after(carried: Mapping[str, Any], calls: Iterable[Call]) -> dict[str, Sequence[int]]:
    moved = {str(one): list(astuple(call.prefix)) for call in calls for one in call.audience}
    return {**carried.get(PREFIXES, {}), **moved}
