"""A card for someone in a source. It draws on their first scenes alone, so it spoils nothing."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.canon import bonds, library
from engine.canon.names import Names, Person
from engine.canon.opened import Opened, Place
from engine.canon.passages import PER_SCRIPT, unwrapped
from engine.canon.presence import presence_of
from engine.canon.relations import bonds_of
from engine.canon.work import Beat, Script
from engine.cards.card import Card, parse_card
from engine.names import name_key
from engine.search.focus import Orders
from engine.settlement.answers import sentences
from engine.store.database import Tx
from engine.table.portrayal import Portrayal, as_text

# Someone with a word or two in their first scene is heard in the next as well.
_MOST_SCENES, _ENOUGH_PASSAGES = 3, 12
_MOST_LINES, _MOST_BONDS, _MOST_NAMES = 6, 8, 8
_SHORTEST_BYTES, _LONGEST_BYTES, _BEST_BYTES = 16, 240, 110
_LONGEST_READ = 2000
_SECRET_KINDS = ("real", "former", "false")
_DIRECTION = re.compile(r"\[[^\[\]]*+\]|\([^()]*+\)|（[^（）]*+）|【[^【】]*+】|[|_*]")
_QUOTED = re.compile(r'"([^"]*+)"|“([^“”]*+)”|「([^「」]*+)」')
_CUE = re.compile(r"\A[^\t\n:：]{1,60}+(?:[\t:：]|\n)")
_OF_SELF = re.compile(r"\b(?:I|me|my)\b|[我吾俺咱]")
_FATEFUL = re.compile(
    r"\b(?:kill|murder|slain|slew|poison|betray|dead|die[ds]?\b|death)|[杀死叛毒]"
)


@dataclass(frozen=True, slots=True)
class Likeness:
    name: str
    canon: str
    facts: list[str]
    lines: list[str]
    """The most characteristic first."""
    passages: list[str]
    """What they first say, or what prose first says of them."""


async def likeness_of(tx: Tx, opened: Opened, person: Person, name: str, form: str) -> Likeness:
    seen = await presence_of(tx, opened, person)
    there = seen.forms.get(form, seen.present)
    spoken = seen.speaks[[order in there for order in seen.speaks]] if seen.forms else seen.speaks
    spans = _first_scenes(opened, spoken if len(spoken) else there)
    speeches, passages, until = list[str](), list[str](), Place(0, 0)
    for script_id, first, last in spans:
        if script := await library.read_script(tx, script_id):
            said, told = await asyncio.to_thread(_heard, script, first, last, opened.names, person)
            speeches, passages = speeches + said, passages + told
    if spans:
        until = Place(opened.scripts[spans[0][0]].position, spans[0][2])
    elif headings := opened.headings.get(next(iter(opened.scripts), 0)):
        until = Place(0, headings[0].first)
    facts = _own_facts(opened, person, name, form) + await _bond_facts(tx, opened, person, until)
    lines = _characteristic(speeches, opened.names)
    return Likeness(name, opened.canon.name, facts, lines, passages)


def _first_scenes(opened: Opened, orders: Orders) -> list[tuple[int, int, int]]:
    """Each one's script, and the first and last lines that they have there."""
    places = opened.orders.searchsorted(orders).tolist()
    found: dict[int, tuple[int, int, int]] = {}
    for count, at in enumerate(sorted(places, key=lambda at: (opened.positions[at], at))):
        scene = int(opened.scenes[at])
        if scene not in found and (count >= _ENOUGH_PASSAGES or len(found) == _MOST_SCENES):
            break
        first = found[scene][1] if scene in found else int(opened.firsts[at])
        found[scene] = (int(opened.orders[at]) // PER_SCRIPT, first, int(opened.lasts[at]))
    return list(found.values())


def _heard(
    script: Script, first: int, last: int, names: Names, person: Person
) -> tuple[list[str], list[str]]:
    """Their speeches, and the passages that show them."""

    def are_them(labels: Sequence[str]) -> set[bool]:
        return {names.owner(name_key(label), script.text.path) is person for label in labels}

    speeches, passages = list[str](), list[str]()
    for beat in (one for scene in script.scenes for one in scene.beats):
        if beat.last < first or beat.first > last:
            continue
        text = "\n".join(script.text.lines[beat.first - 1 : beat.last]).strip()[:_LONGEST_READ]
        speaks = are_them(beat.speakers) == {True}
        if script.form == "prose":
            if speaks and len(quoted := ["".join(q) for q in _QUOTED.findall(text)]) == 1:
                speeches.append(unwrapped(quoted[0]))
            told = sentences(unwrapped(text))
            passages += [s for s in told if any(n.key in person.keys for n in names.spots(s))]
        elif speaks and (speech := _spoken(text, beat, person)):
            speeches.append(speech)
            passages.append(f"{person.name}: {speech}")
    return speeches, passages


def _spoken(text: str, beat: Beat, person: Person) -> str:
    """Without the speaker's label, or directions."""
    labels = {*person.keys, *map(name_key, beat.speakers)}
    text = _DIRECTION.sub("", text).lstrip("@ \t")
    cue = _CUE.match(text)
    for end in (cue.end() if cue else 0, text.find(".") + 1):
        if name_key(text[:end].strip(" \t\n:：.^")) in labels:
            text = text[end:]
            break
    return unwrapped(text).strip('"“”「」 ')


def _characteristic(speeches: Sequence[str], names: Names) -> list[str]:
    """Whole sentences in their own voice, which tell the least of anyone's fate."""

    def flaws(line: str) -> tuple[bool, bool, bool, bool, int]:
        size = len(line.encode())
        unfit = size < _SHORTEST_BYTES or line[0].islower()
        others, impersonal = bool(names.spots(line)), not _OF_SELF.search(line)
        return unfit, size < 2 * _SHORTEST_BYTES, others, impersonal, abs(size - _BEST_BYTES)

    best = (min(found, key=flaws) for speech in speeches if (found := list(_excerpts(speech))))
    return sorted(dict.fromkeys(best), key=flaws)[: _MOST_LINES + 1]


def _excerpts(speech: str) -> Iterator[str]:
    parts = sentences(speech)
    for at in range(len(parts)):
        for line in ("".join(parts[at : at + count]).strip() for count in (1, 2, 3)):
            if line and len(line.encode()) <= _LONGEST_BYTES and not _FATEFUL.search(line):
                yield line


def _own_facts(opened: Opened, person: Person, name: str, form: str) -> list[str]:
    about = f": {person.description.rstrip('.。')}" if person.description else ""
    facts = [f"{name} is a character in “{opened.canon.name}”{about}."]
    if form:
        facts.append(f"This is {person.name} in the form “{form}”.")
    known = {
        one.key: one.text.title() if one.text.isupper() else one.text
        for one in person.aliases
        if not (one.since_path or one.kind in (*_SECRET_KINDS, "spelling"))
        and one.form in ("", form)
        and one.key != name_key(name)
    }
    if known:
        facts.append(f"{name} is also called {', '.join(list(known.values())[:_MOST_NAMES])}.")
    return facts


async def _bond_facts(tx: Tx, opened: Opened, person: Person, until: Place) -> list[str]:
    roles: dict[Person, dict[str, None]] = {}
    found = await bonds_of(tx, opened, person, until)
    for bond in sorted(found, key=lambda one: bonds.KINDS.index(one.kind)):
        if bond.other.is_named and bond.claim.basis != "inferred":
            roles.setdefault(bond.other, {})[bonds.spelled(bond.role)] = None
    return [
        f"{other.name} is {person.name}'s {' and '.join(some)}."
        for other, some in list(roles.items())[:_MOST_BONDS]
    ]


def drafted_card(likeness: Likeness, portrayal: Portrayal | None) -> Card:
    """Its facts and its lines are the source's own, whatever a model makes of them."""
    opening, *examples = [as_text(line) for line in likeness.lines] or [""]
    about = [portrayal.description] if portrayal else []
    if opening.isascii():
        greeting = "*{{char}} looks up as you come near.*" + (f' "{opening}"' if opening else "")
    else:
        greeting = f"“{opening}”"
    data = {
        "name": likeness.name,
        "description": as_text("\n".join([*likeness.facts, *about])),
        "personality": as_text(portrayal.personality if portrayal else ""),
        "first_mes": greeting,
        "mes_example": "\n".join(f"<START>\n{{{{char}}}}: {line}" for line in examples),
    }
    raw = {"spec": "chara_card_v2", "spec_version": "2.0", "data": data}
    return parse_card(raw, fallback_name=likeness.name)
