"""Checking a claim against the lines that it cites."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from engine.canon.appearances import said_in
from engine.canon.bonds import ROLE_OF_WORD, ROLES
from engine.canon.claims import Claim
from engine.canon.extraction.kinship import relation_fault
from engine.canon.names import Names, Person
from engine.canon.passages import unwrapped
from engine.canon.work import Beat, Script
from engine.days import evidence
from engine.files import quoted
from engine.lore.words import is_edge
from engine.names import name_key

NEAR_LINES = 3
MOST_CITED_LINES = 30

NO_LINES = "It cites lines that are not in its stretch."
NOT_ASKED = "It is the memory of someone who was not asked about."
LEAKS = "It tells of other lines, which one of its witnesses missed."
AHEAD = "It tells of later lines than it cites."
LASTING = (NO_LINES, NOT_ASKED, LEAKS, AHEAD)
"""These are found in the answer, and no change of names mends them."""
OUTSIDE = "Its lines are not in the file."
TOO_WIDE = f"It cites more than {MOST_CITED_LINES} lines."
ONE_PERSON = "Both ends are the same person."
UNSUPPORTED = "It shares no name and almost no word with its lines."
COPIED = "It only repeats the source."

_LIST_LINES = 200
# Of a claim's telling words. Old or figurative speech, told plainly, may keep none but its names.
_LEAST_SUPPORT = 0.15
# A speech is copied if this share of its phrases are in the lines. A phrase is about three words.
_MOSTLY, _PHRASE_BYTES = 0.85, 12
# Any memory has these, whatever it is about.
_TELLING_VERBS = evidence.terms("remember recall said say told tell heard hear saw see asked")
_ROLE_TERMS = evidence.terms(" ".join(ROLE_OF_WORD))


def places_of(key: str, text: str) -> list[int]:
    """Where a text, as `name_key` gives it, has the whole of this name."""
    found, at = [], text.find(key) if key else -1
    while at >= 0:
        if is_edge(text, at) and is_edge(text, at + len(key)):
            found.append(at)
        at = text.find(key, at + 1)
    return found


class Checker:
    """One script, by one table of names."""

    def __init__(self, script: Script, names: Names) -> None:
        self.script, self.names = script, names
        self._beats = [beat for scene in script.scenes for beat in scene.beats]

    def person(self, name: str) -> Person | None:
        return self.names.owner(name_key(name), self.script.text.path)

    def text(self, first: int, last: int) -> str:
        return unwrapped("\n".join(self.script.text.lines[max(first - 1, 0) : last]))

    def beats(self, first: int, last: int) -> Sequence[Beat]:
        start = bisect_left(self._beats, first, key=lambda beat: beat.last)
        return self._beats[start : bisect_right(self._beats, last, key=lambda beat: beat.first)]

    def fault(self, claim: Claim) -> str:
        """Why play must not see it, or ""."""
        if claim.fault in LASTING:
            return claim.fault
        if not 1 <= claim.first <= claim.last <= len(self.script.text.lines):
            return OUTSIDE
        cited = self.script.text.lines[claim.first - 1 : claim.last]
        if claim.stretch and sum(bool(line.strip()) for line in cited) > MOST_CITED_LINES:
            return TOO_WIDE
        if claim.kind == "memory" and not self._witnessed(claim):
            return f"{self._shown(claim.who)} did not witness all of its lines."
        first, last = (claim.first, claim.last) if claim.stretch else self._list_around(claim)
        if absent := self.absent(claim.people, first, last):
            return f"{self._shown(absent[0])} is not there within three lines."
        near = self.text(claim.first - NEAR_LINES, claim.last + NEAR_LINES)
        if claim.kind == "relation":
            return self._relation_fault(claim, near)
        return self._wording_fault(claim, near)

    def _list_around(self, tie: Claim) -> tuple[int, int]:
        """A cast list is in no beat, and is read whole: a king may be far from his queen."""
        if self.beats(tie.first, tie.last):
            return tie.first, tie.last
        at = bisect_left(self._beats, tie.first, key=lambda beat: beat.last)
        first = self._beats[at - 1].last + 1 if at else 1
        last = self._beats[at].first - 1 if at < len(self._beats) else len(self.script.text.lines)
        return max(first, tie.first - _LIST_LINES), min(last, tie.last + _LIST_LINES)

    def _shown(self, key: str) -> str:
        person = self.person(key)
        return quoted(person.name if person else key)

    def _witnessed(self, claim: Claim) -> bool:
        owner, beats = self.person(claim.who), self.beats(claim.first, claim.last)
        there = (any(self.person(label) is owner for label in beat.present) for beat in beats)
        return bool(owner and beats) and all(there)

    def absent(
        self, keys: Sequence[str], first: int, last: int, *, margin: int = NEAR_LINES
    ) -> list[str]:
        """Those who are not present, speaking or named in or near these lines."""
        first, last = first - margin, last + margin
        beats, near = self.beats(first, last), self.text(first, last)
        labels = {label for beat in beats for label in (*beat.present, *beat.speakers)}
        there = set(map(self.person, labels))
        for key in said_in(near, self.names):
            # A title that several share may be any of them.
            there.update([owner] if (owner := self.person(key)) else self.names.called(key))
        folded = name_key(near)

        def is_there(key: str) -> bool:
            person = self.person(key)
            if person in there and person:
                return True
            # The table does not look for a name that it lacks, one of a single character, or one
            # inside another: "Ann's mother".
            unsought = [f"{k}'s" if k[1:] else k for k in person.keys] if person else [key]
            return any(places_of(one, folded) for one in unsought)

        return [key for key in keys if not is_there(key)]

    def _relation_fault(self, claim: Claim, near: str) -> str:
        who, other = self.person(claim.who), self.person(claim.other)
        if who is None or other is None:
            unknown = claim.other if who else claim.who
            return f"{quoted(unknown)} is not one person in the table of names."
        if who is other:
            return ONE_PERSON
        if not claim.stretch:
            return ""  # Code found it, by the words that the rest looks for.
        if len({who.gender, ROLES[claim.role].gender} - {""}) > 1:
            return f"{quoted(who.name)} is {who.gender}, and so no one's {claim.role}."
        inferred = claim.basis == "inferred"
        return relation_fault(claim.role, claim.text, near, inferred=inferred, names=who.keys)

    def _wording_fault(self, claim: Claim, near: str) -> str:
        spoken = any(beat.speakers for beat in self.beats(claim.first, claim.last))
        # In a copied speech, "I" is whoever spoke it.
        around = self.text(claim.first - MOST_CITED_LINES, claim.last + MOST_CITED_LINES)
        if spoken and self.script.form != "prose":
            if _copied_share(claim.text, around) >= _MOSTLY:
                return COPIED
        elif claim.kind == "memory" and _letters(claim.text) in _letters(near):
            return COPIED
        named = [spot.key for spot in self.names.spots(claim.text)]
        if {self.person(key) for key in named} - {None, self.person(claim.who)}:
            return ""
        # "My mother" is said once in a talk, and holds for the rest of it.
        known = evidence.terms(near) | (evidence.terms(around) & _ROLE_TERMS)
        is_borne_out = evidence.support(self.telling(claim.text), known) >= _LEAST_SUPPORT
        return "" if is_borne_out else UNSUPPORTED

    def telling(self, text: str) -> set[str]:
        """Its words for what happened, which are not its names."""
        named = [spot.key for spot in self.names.spots(text)]
        return evidence.telling(text, named) - _TELLING_VERBS


def _copied_share(text: str, lines: str) -> float:
    said, source = _letters(text), _letters(lines)
    starts = range(max(len(said) - _PHRASE_BYTES, 0) + 1)
    return sum(said[at : at + _PHRASE_BYTES] in source for at in starts) / len(starts)


def _letters(text: str) -> bytes:
    return "".join(filter(str.isalnum, name_key(text))).encode()
