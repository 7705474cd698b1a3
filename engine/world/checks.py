"""Checks the values in a scribe's operation. No check changes the state."""

import re
from collections.abc import Collection, Sized
from dataclasses import dataclass, field

from engine.files import one_line
from engine.names import shorten
from engine.story.ids import PlayerId
from engine.world.limits import MAX_COUNT, MAX_NAME_LENGTH, MAX_ROSTER, MAX_TEXT_LENGTH
from engine.world.matching import match_name, match_thing, mentioned, same_thing
from engine.world.ops import Op
from engine.world.state import WorldState

_NOTHING = ("", "none", "nothing", "null", "n/a", "无")
_PLAYER_WORDS = ("you", "i", "user", "player", "你", "我")
# The lead is told the day of each thing in these forms, and may repeat it in its passage.
_SINCE = re.compile(r" ?[(（]since day \d+[)）]|, since day \d+$", re.IGNORECASE)


class Refused(Exception):
    """The operation is dropped, for this reason."""


@dataclass(slots=True)
class Checks:
    state: WorldState
    passage: str
    warnings: list[str] = field(default_factory=list)

    def text(self, text: str, limit: int = MAX_TEXT_LENGTH) -> str:
        if not any(character.isalnum() for character in text):
            raise Refused("its text is empty")
        if len(text) > limit:
            self.warnings.append(f"Shortened a text of {len(text):,} characters to {limit}.")
        return shorten(text, limit)

    def optional(self, text: str) -> str:
        return "" if text.strip(" .-。").casefold() in _NOTHING else self.text(text)

    def clamp(self, number: int, limit: int) -> int:
        clamped = max(-limit, min(limit, number))
        if clamped != number:
            self.warnings.append(f"Clamped {shorten(str(number), 20)} to {clamped}.")
        return clamped

    def count(self, count: int) -> int:
        if count < 1:
            raise Refused(f"{shorten(str(count), 20)} is not a count")
        return self.clamp(count, MAX_COUNT)

    def slot(
        self, name: str, held: Collection[str], limit: int, of: str, length: int = MAX_NAME_LENGTH
    ) -> str:
        """The name as it is already held, or else a new one for which there is room."""
        name = self.text(name, length)
        if existing := same_thing(name, held):
            return existing
        check_room(held, limit, of)
        return name

    def people(self, name: str) -> list[str]:
        """The characters and players who could be meant."""
        players = [player.name for player in self.state.players.values()]
        return match_name(name, [*self.state.roster, *players])

    def player(self, name: str) -> PlayerId:
        ids = {player.name: player_id for player_id, player in self.state.players.items()}
        return ids[only(match_name(name, ids), name, "player")]

    def character(self, name: str) -> str:
        """Someone on the roster, or a newcomer whom the passage names and who may join it."""
        name = self.text(name, MAX_NAME_LENGTH)
        if found := self.people(name):
            if (known := only(found, name, "character")) not in self.state.roster:
                raise Refused(f"“{name}” is a player")
            return known
        if name.casefold() in _PLAYER_WORDS:
            raise Refused(f"“{name}” is a player")
        if not mentioned(name, self.passage):
            raise Refused(f"“{name}” is neither on the roster nor in this turn")
        check_room(self.state.roster, MAX_ROSTER, "characters")
        return name


def one_of(held: Collection[str], given: str, of: str) -> str:
    return only(match_thing(given, held), given, of)


def only(found: list[str], given: str, of: str) -> str:
    if len(found) != 1:
        how = "more than one" if found else "no"
        raise Refused(f"“{shorten(one_line(given), MAX_NAME_LENGTH)}” matches {how} {of}")
    return found[0]


def check_room(held: Sized, limit: int, of: str) -> None:
    if len(held) >= limit:
        raise Refused(f"there are already {limit} {of}")


def cleaned(op: Op) -> Op:
    """Each text as one storable line, without a day that was copied along with it."""
    texts = {name: value for name, value in op if isinstance(value, str)}
    return op.model_copy(update={name: _bare(text) for name, text in texts.items()})


def _bare(text: str) -> str:
    return _SINCE.sub("", one_line("".join(c if c.isprintable() else " " for c in text))).strip()
