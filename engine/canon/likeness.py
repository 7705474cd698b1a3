"""A card for someone in a source. It draws on their first scenes alone, to give little away."""

import asyncio
import re
from dataclasses import dataclass

from engine.canon import bonds, library
from engine.canon.names import Person
from engine.canon.opened import Opened, Place
from engine.canon.passages import PER_SCRIPT
from engine.canon.presence import presence_of
from engine.canon.relations import bonds_of
from engine.canon.voices import characteristic, heard
from engine.cards.card import Card, parse_card
from engine.names import checked_name, name_key, shorten
from engine.search.focus import Orders, among
from engine.store.database import Tx
from engine.table.portrayal import Portrayal, as_text

# Someone with no line to quote in their first scene is heard in the next.
_MOST_SCENES = 3
_MOST_TOLD, _TOLD_LENGTH = 2, 300
_MOST_LINES, _MOST_BONDS, _MOST_NAMES = 6, 8, 8
_SECRET_KINDS = ("real", "former", "false")
_CHINESE = re.compile("[\u3400-\u9fff]")


@dataclass(frozen=True, slots=True)
class Likeness:
    name: str
    facts: list[str]
    lines: list[str]
    """The most characteristic first."""
    passages: list[str]
    """What they first say, or what prose first says of them."""


async def likeness_of(tx: Tx, opened: Opened, person: Person, name: str, form: str) -> Likeness:
    """With no `name`, it has the one that they go by in those scenes."""
    seen = await presence_of(tx, opened, person)
    there = seen.forms.get(form, seen.present)
    spoken = seen.speaks[among(seen.speaks, there)]
    spans = _first_scenes(opened, spoken if len(spoken) else there)
    lines, told, until = list[str](), list[str](), Place(0, 0)
    for script_id, first, last in [*_first_scenes(opened, there)[:1], *spans]:
        if not lines and (script := await library.read_script(tx, script_id)):
            found = await asyncio.to_thread(heard, script, first, last, opened.names, person)
            lines = characteristic(found.speeches, opened.names)
            told = told or found.told
    if spans:
        until = Place(opened.scripts[spans[0][0]].position, spans[0][2])
    elif headings := opened.headings.get(next(iter(opened.scripts), 0)):
        until = Place(0, headings[0].first)
    name = name or as_text(checked_name(opened.name_of(person, until), of="card"))
    facts = _own_facts(opened, person, name, form, until)
    facts += await _bond_facts(tx, opened, person, until)
    facts += [shorten(one, _TOLD_LENGTH) for one in told[:_MOST_TOLD]]
    passages = [*told[_MOST_TOLD:], *(f"{name}: {line}" for line in lines)]
    return Likeness(name, facts, lines[:_MOST_LINES], passages)


def _first_scenes(opened: Opened, orders: Orders) -> list[tuple[int, int, int]]:
    """Each one's script, and the first and last lines that they have there."""
    places = opened.orders.searchsorted(orders).tolist()
    found: dict[int, tuple[int, int, int]] = {}
    for at in sorted(places, key=lambda at: (opened.positions[at], at)):
        scene = int(opened.scenes[at])
        if scene not in found and len(found) == _MOST_SCENES:
            break
        first = found[scene][1] if scene in found else int(opened.firsts[at])
        found[scene] = (int(opened.orders[at]) // PER_SCRIPT, first, int(opened.lasts[at]))
    return list(found.values())


def _own_facts(opened: Opened, person: Person, name: str, form: str, until: Place) -> list[str]:
    about = f": {person.description.rstrip('.。')}" if person.description else ""
    facts = [f"{name} is a character in “{opened.canon.name}”{about}."]
    if form:
        facts.append(f"This is {opened.name_of(person, until)} in the form “{form}”.")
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
    name = opened.name_of(person, until)
    return [
        f"{opened.name_of(other, until)} is {name}'s {' and '.join(some)}."
        for other, some in list(roles.items())[:_MOST_BONDS]
    ]


def drafted_card(likeness: Likeness, portrayal: Portrayal | None) -> Card:
    """Its facts and its lines are the source's own, whatever a model makes of them."""
    examples = [as_text(line) for line in likeness.lines]
    about = [portrayal.description] if portrayal else []
    # Every player sees the greeting, and any line of the source may be a secret.
    if _CHINESE.search(next(iter(examples), likeness.name)):
        greeting = "*{{char}}抬起头，看向你。*"
    else:
        greeting = "*{{char}} looks up as you come near.*"
    data = {
        "name": likeness.name,
        "description": as_text("\n".join([*likeness.facts, *about])),
        "personality": as_text(portrayal.personality if portrayal else ""),
        "first_mes": greeting,
        "mes_example": "\n".join(f"<START>\n{{{{char}}}}: {line}" for line in examples),
    }
    raw = {"spec": "chara_card_v2", "spec_version": "2.0", "data": data}
    return parse_card(raw, fallback_name=likeness.name)
