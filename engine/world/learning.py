"""What a character who has missed some turns learns of the state from one that it witnesses.

It learns what changed, and nothing of what was already so. States are stored JSON here, since a
long line has many and most of each is never looked at.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any

from engine.search.terms import terms, unspaced
from engine.world.state import AFFINITY_LIMIT, Arc, Character, PlayerState, Scene, Value, WorldState

Stored = dict[str, Any]

_FIELDS = {name for one in (Arc, Character, PlayerState, Scene, Value) for name in one.model_fields}
# What follows a bare name, time or date: "the cellar, where the gold is".
_REMARK = re.compile(r"\s*[,;(，；（—]| - | (?:where|after|before|since|while|when|which) ")


def learn(own: Stored, before: Stored, after: Stored, passage: str, *, plan: str = "") -> Stored:
    """`before` and `after` are the true states on either side of the passage.

    `plan` is the chapter's, which the scribe was shown too.
    """
    if before == after:
        return own
    players = after.get("players", {})
    own, before = _with_players(own, players), _with_players(before, players)
    return _Lesson(own, {*_texts(before), plan}, passage).merged(own, before, after, ())


def in_the_scene(own: Stored, true: WorldState) -> WorldState:
    """With what anyone who is there can see: the time, the place, and who else is."""
    state = WorldState.model_validate(own)
    state.time, state.place = _seen(state.time, true.time), _seen(state.place, true.place)
    state.calendar.date = _seen(state.calendar.date, true.calendar.date)
    state.calendar.day, state.present = true.calendar.day, list(true.present)
    state.roster |= {name: Character() for name in true.present if name not in state.roster}
    state.events = [title for title in state.events if title in true.events]
    state.pressure, state.pace = true.pressure, true.pace
    for player_id, player in true.players.items():
        state.players.setdefault(player_id, PlayerState(name="", inventory=dict(state.kit)))
        state.players[player_id].name = player.name
    return state


def _seen(known: str, true: str) -> str:
    return known if known == true else _REMARK.split(true, maxsplit=1)[0]


def _with_players(state: Stored, players: Stored) -> Stored:
    kit = state.get("kit", {})
    new = {key: {"name": one["name"], "inventory": kit} for key, one in players.items()}
    return state | {"players": new | state.get("players", {})}


class _Lesson:
    """The scribe reads the whole state, and may carry an unseen entry's words into a new one.

    So nothing is learned that has a word, or a pair of words, found only in unseen entries.
    """

    def __init__(self, own: Stored, shown: set[str], passage: str) -> None:
        known = {*_texts(own), *_FIELDS}
        self._unseen = {mark for text in shown - known for mark in _marks(text)}
        if self._unseen:
            self._unseen.difference_update(_marks.__wrapped__(passage), *map(_marks, known))

    def merged(self, own: Stored, before: Stored, after: Stored, path: tuple[str, ...]) -> Stored:
        tally = path[2] if path[2:] in (("inventory",), ("affinity",)) else None
        merged = {key: one for key, one in own.items() if key in after or key not in before}
        for key, new in after.items():
            old = before.get(key)
            if new == old or not (key in own or self._may_know(key)):
                continue
            if tally:
                merged[key] = own.get(key, 0) + new - (old or 0)
            elif path == ("values",):
                merged |= {key: new} if self._may_know(new) else {}
            elif isinstance(new, dict):
                merged[key] = self.merged(own.get(key, {}), old or {}, new, (*path, key))
            elif isinstance(new, list):
                merged[key] = self._listed(own.get(key, []), old or [], new)
            elif self._may_know(new):
                merged[key] = new
        if tally == "inventory":
            return {item: count for item, count in merged.items() if count > 0}
        if tally == "affinity":
            return {to: max(-AFFINITY_LIMIT, min(n, AFFINITY_LIMIT)) for to, n in merged.items()}
        return merged

    def _listed(self, own: list[str], before: list[str], after: list[str]) -> list[str]:
        kept = [one for one in own if one in after or one not in before]
        new = (one for one in after if one not in before and one not in own)
        return [*kept, *filter(self._may_know, new)]

    def _may_know(self, value: object) -> bool:
        return not self._unseen or all(self._unseen.isdisjoint(_marks(t)) for t in _texts(value))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from value
        yield from _texts(list(value.values()))
    elif isinstance(value, list):
        for one in value:
            yield from _texts(one)


@lru_cache(maxsize=8192)
def _marks(text: str) -> frozenset[str]:
    # One Chinese character is in too many words to show anything.
    found = [term for term in terms(text) if term[1:] or not unspaced(term)]
    return frozenset([*found, *map(" ".join, pairwise(found))])
