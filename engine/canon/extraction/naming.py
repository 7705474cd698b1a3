"""The names and people that the side model may add to the table. It never merges two people."""

import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher

import sqlalchemy as sa

from engine.canon.bonds import ROLE_OF_WORD
from engine.canon.enrolling import add_person, name_row
from engine.canon.extraction.asking import Cited, Facts, Naming
from engine.canon.extraction.checking import Checker, places_of
from engine.canon.extraction.claiming import cited_rows
from engine.canon.extraction.stretches import Question
from engine.canon.names import Person, plain, read_names
from engine.canon.reading.standing import standing_of
from engine.canon.tables import canon_names
from engine.canon.work import Name, Someone
from engine.days.evidence import terms
from engine.names import name_key
from engine.store.database import Tx

_LONGEST_NAME = 40
_MOST_WORDS = 4
# How many characters may lie between two names that are said to be one person's.
_APART = 100
_ALIKE = 0.7
_PRONOUNS = re.compile(
    r"thou|thee|thy|us|god|o|oh|[我你他她它咱汝吾尔][们們等]?|自己|此人|[二三两]人"
)
_NAMING = re.compile(
    r"\b(?:call(?:s|ed)?|(?:code|nick|sur)?-?name[ds]?|known as|alias|a\.?k\.?a|go(?:es)? by"
    r"|went by|really|formerly|born|n[ée]e|titled?|styled|dubbed|crowned|disguised)\b"
    r"|[字名叫号號称稱唤即封]|就是|便是|正是"
)


@dataclass(slots=True)
class Named:
    checker: Checker
    """With the table as it now is."""
    keys: set[str] = field(default_factory=set)
    """Of the names that were added."""
    merges: list[tuple[str, str, int, int]] = field(default_factory=list)


async def add_names(
    tx: Tx, canon_id: int, question: Question, facts: Facts, checker: Checker
) -> Named:
    """Call `library.touch` first."""
    table = _Table(tx, canon_id, question, Named(checker))
    for offer in facts.names:
        await table.consider_name(offer)
    for relation in facts.relations:
        for name in (relation.who, relation.other):
            await table.consider_person(name, relation)
    for event in facts.events:
        for name in event.people:
            if standing_of(name) == "named":
                await table.consider_person(name, event)
    return table.named


async def drop_names(tx: Tx, canon_id: int, path: str) -> set[str]:
    """Those that cite a script that has changed. Its answers bring back any that still hold."""
    theirs = {"canon_id": canon_id, "origin": "model", "since_path": path, "removed": False}
    texts = await tx.values(sa.select(canon_names.c.text).filter_by(**theirs))
    if texts:
        await tx.run(canon_names.delete().filter_by(**theirs))
    return set(map(name_key, texts))


@dataclass(slots=True)
class _Table:
    tx: Tx
    canon_id: int
    question: Question
    named: Named

    async def consider_name(self, offer: Naming) -> None:
        if not (rows := cited_rows(self.question, offer)):
            return
        first, last, checker = rows[0].line, rows[-1].line, self.named.checker
        lines, person = checker.text(first, last), checker.person(offer.person)
        known = person.keys if person else [name_key(offer.person)]
        if not any(_are_linked(key, offer, name_key(lines)) for key in known):
            return
        if holders := checker.names.called(offer.name):
            if person and person not in holders and len(holders) == 1 and offer.kind != "title":
                self.named.merges.append(
                    (name_key(person.label), name_key(offer.name), first, last)
                )
            return
        written = self._as_written(offer.name, lines)
        if not written or (offer.kind != "title" and standing_of(written) != "named"):
            return
        if await self._was_removed(written):
            return
        if person := person or await self.consider_person(offer.person, offer):
            name = Name(written, offer.kind, since=(checker.script.text.path, last))
            await self.tx.insert(canon_names, **name_row(self.canon_id, person.id, name, "model"))
            await self._added(written)

    async def consider_person(self, name: str, cited: Cited) -> Person | None:
        checker, rows = self.named.checker, cited_rows(self.question, cited)
        if not rows or checker.names.called(name):
            return None
        written = self._as_written(name, checker.text(rows[0].line, rows[-1].line))
        if not written or (standing := standing_of(written)) in ("unknown", "player"):
            return None
        # "Lord Ashby" may or may not be the Ashby who is known, and either would be a guess.
        key = name_key(written)
        overlaps = checker.names.spots(written) or any(
            places_of(key, other) for other in checker.names.by_key if key in other
        )
        if (overlaps and standing != "relative") or await self._was_removed(written):
            return None
        shown = written.title() if written.isupper() else written
        someone = Someone(shown, (Name(shown, is_label=True),), standing)
        await add_person(self.tx, self.canon_id, someone, "model")
        await self._added(written)
        return self.named.checker.person(written)

    def _as_written(self, name: str, lines: str) -> str:
        """As the lines have it, or "" unless they have it and it looks like a name."""
        key, lines = name_key(name).strip("\"“”'‘「」.,。"), plain(lines)
        if not 1 < len(key) <= _LONGEST_NAME or len(key.split()) > _MOST_WORDS:
            return ""
        if _PRONOUNS.fullmatch(key) or key in ROLE_OF_WORD or not terms(key):
            return ""
        found = (lines[at : at + len(key)] for at in places_of(key, lines.lower()))
        written = next((one for one in found if one.lower() == key and not one[0].islower()), "")
        if not any(map(str.isalpha, written)) or re.search(r"[,;:!?。、]", written):
            return ""
        # A common word has a capital too, at the start of a line or a sentence.
        if written and written != key and " " not in key:
            whole = "\n".join(self.named.checker.script.text.lines)
            return "" if places_of(key, whole) else written
        return written

    async def _was_removed(self, name: str) -> bool:
        query = sa.select(canon_names.c.text).filter_by(canon_id=self.canon_id, removed=True)
        return name_key(name) in map(name_key, await self.tx.values(query))

    async def _added(self, name: str) -> None:
        self.named.keys.add(name_key(name))
        names = await read_names(self.tx, self.canon_id)
        self.named.checker = Checker(self.named.checker.script, names)


def _are_linked(key: str, offer: Naming, lines: str) -> bool:
    """Any two names may share some lines. These must be close, with words that join them."""
    other = name_key(offer.name)
    for at in places_of(key, lines):
        start = max(at - _APART - len(other), 0)
        around = lines[start : at + len(key) + _APART + len(other)]
        for there in (start + one for one in places_of(other, around)):
            if offer.kind == "spelling":
                return SequenceMatcher(None, key, other).ratio() >= _ALIKE
            between = lines[min(at + len(key), there + len(other)) : max(at, there)]
            is_beside = offer.kind == "title" and between.strip(" ,") in ("", "the")
            if is_beside or _NAMING.search(between):
                return True
    return False
