"""Gathers one set of people from the figures of all scripts."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from engine.canon.bonds import ROLES
from engine.canon.reading.company import Figure, is_personal
from engine.canon.reading.descriptions import gender_of, titles_of
from engine.canon.reading.standing import standing_of
from engine.canon.reading.words import (
    HONORIFICS,
    PARTICLES,
    RANKS,
    WIVES_AND_DAUGHTERS,
    is_han,
    ordinary_case,
    singular,
    words_of,
)
from engine.canon.work import Name, Script, Someone, Standing, Tie
from engine.names import name_key

_FORM_AFTER = re.compile(r"(.+?) ?\(([^()]+)\)")
# A mark also joins the parts of a foreign name, so what follows it must be a word for a state.
_STATE_AFTER = re.compile(
    r"(.+?) ?[·•・_/:—–-]+ ?(awakened|corrupted|possessed|transformed|berserk|alter|young|child"
    r"|adult|future|past|ghost|\w+ (?:form|mode)|觉醒|黑化|暴走|魔化|堕落|变身|失忆|重伤|伪装|回忆"
    r"|幼年|童年|少年|青年|成年|老年|过去|未来|幻影|灵魂|异格|真身|\w{1,4}(?:形态|状态|模式|时期))"
)
_FORM_BEFORE = re.compile(
    r"(young(?:er)?|old(?:er)?|little|teen(?:age)?|adult|child|baby|future|past) (.+)"
    r"|(少年|幼年|童年|青年|中年|老年|年轻的?|小时候的?)(.{2,})"
)


@dataclass(slots=True)
class _Person:
    figures: list[Figure] = field(default_factory=list)
    forms: dict[str, str] = field(default_factory=dict)
    """Further labels, each with the form that it is of, if any."""


def people_of(
    figures: Sequence[Figure], scripts: Sequence[Script], ties: Sequence[Tie]
) -> list[Someone]:
    people: dict[str, _Person] = {}
    for figure in figures:
        people.setdefault(name_key(figure.label), _Person()).figures.append(figure)
    listed = {key for key, person in people.items() if any(f.entry for f in person.figures)}
    links = {key: link for key in people if (link := _link(key)) and link[0] in people}
    scenes = _scenes_spoken_in(scripts, {*links, *(plain for plain, _ in links.values())})
    ranked = Counter(plain for plain, form in links.values() if not form)
    for key, (plain, form) in links.items():
        # A son is "Young" too, so a form must never be listed beside the other or talk with it.
        is_two = {key, plain} <= listed or not scenes[key].isdisjoint(scenes[plain])
        is_doubtful = not _form_after(key) and (is_two or (not form and ranked[plain] > 1))
        if standing_of(plain) == "named" and not is_doubtful and plain not in links:
            other = people.pop(key)
            people[plain].forms[other.figures[0].label] = form
            people[plain].figures += [figure for figure in other.figures if figure.entry]
    taken = {name_key(label) for key, p in people.items() for label in (key, *p.forms)}
    return _with_heirs([_someone(person, taken) for person in people.values()], ties)


def _with_heirs(people: list[Someone], ties: Sequence[Tie]) -> list[Someone]:
    """The child of a king or a queen may be called a prince or a princess."""
    crowned = {
        name_key(name.text)
        for someone in people
        if any(name.kind == "title" and name.text in ("king", "queen") for name in someone.names)
        for name in someone.names
        if name.is_label
    }
    heirs = set()
    for tie in ties:
        general = ROLES[tie.role].general
        parent, child = (tie.who, tie.other) if general == "parent" else (tie.other, tie.who)
        if general in ("parent", "child") and name_key(parent) in crowned:
            heirs.add(name_key(child))
    for at, someone in enumerate(people if heirs else ()):
        keys = {name_key(name.text) for name in someone.names}
        title = {"male": "prince", "female": "princess"}.get(someone.gender)
        if title and keys & heirs and not keys & {title, "king", "queen"}:
            people[at] = replace(someone, names=(*someone.names, Name(title, "title")))
    return people


def _link(key: str) -> tuple[str, str] | None:
    """The plain label that this may be a form of, or the same with a rank before it."""
    if found := _form_after(key):
        return found[1], found[2]
    if found := _FORM_BEFORE.fullmatch(key):
        return found[2] or found[4], found[1] or found[3]
    rank, _, rest = key.partition(" ")
    return (rest, "") if rank in RANKS and rest else None


def _form_after(key: str) -> re.Match[str] | None:
    return _FORM_AFTER.fullmatch(key) or _STATE_AFTER.fullmatch(key)


def _scenes_spoken_in(scripts: Sequence[Script], keys: set[str]) -> defaultdict[str, set[int]]:
    found: defaultdict[str, set[int]] = defaultdict(set)
    # In a screenplay the grown voice often speaks over the child's scene.
    staged = [script for script in scripts if keys and script.form != "screenplay"]
    scenes = (scene for script in staged for scene in script.scenes)
    for number, scene in enumerate(scenes):
        for label in {label for beat in scene.beats for label in beat.speakers}:
            found[name_key(label)].add(number)
    return found


def _someone(person: _Person, taken: set[str]) -> Someone:
    """Adds to `taken` the labels that it gives them."""
    figure = next((f for f in person.figures if f.entry or f.group), person.figures[0])
    label = person.figures[0].label
    entry = figure.entry or next((f.introduction for f in person.figures if f.introduction), None)
    standing = _standing(label, figure)
    shown = ordinary_case(re.sub(r"(?i)\A(?:an?|the) ", "", label) if standing == "role" else label)
    names = [Name(ordinary_case(label), is_label=True), Name(shown)]
    if entry and standing == "named" and is_personal(entry):
        full = ordinary_case(re.sub(r" ?\([^()]*\)", "", entry.name))
        if name_key(full) not in taken:
            shown = full
            taken.add(name_key(full))
            names.append(Name(full, is_label=True))
        names += [
            Name(ordinary_case(n), "nickname") for n in re.findall(r"\(([^()]+)\)", entry.name)
        ]
        names += [Name(part) for part in _short_names(full) if name_key(part) not in taken]
    elif entry and standing == "relative":
        names.append(Name(ordinary_case(entry.name), "title"))
    names += [
        Name(ordinary_case(text), is_label=True, form=form) for text, form in person.forms.items()
    ]
    if (bare := label.strip("\"“”'‘’「」『』")) != label and standing == "named":
        names.append(Name(ordinary_case(bare), "nickname"))
    for cue in figure.cues:
        names.append(Name(ordinary_case(cue), "name" if standing_of(cue) == "named" else "title"))
    source = entry or figure.group
    description = source.description if source else ""
    if figure.group and description[:1].isupper():
        source, description = None, ""
    if source:
        names += [Name(title, "title") for title in titles_of(source)]
    if entry and standing == "relative" and not description:
        description = entry.name
    unique: dict[str, Name] = {}
    for name in names:
        unique.setdefault(name_key(name.text), name)
    gender = gender_of(label) or (gender_of(entry.name, description) if entry else "")
    return Someone(shown, tuple(unique.values()), standing, description, gender)


def _standing(label: str, figure: Figure) -> Standing:
    if figure.entry and standing_of(figure.entry.name) == "relative":
        return "relative"
    standing = standing_of(label)
    if standing != "named":
        return standing
    last = "".join(words_of(label)[-1:])
    is_member = figure.group and (
        singular(last) != last or last in map(singular, words_of(figure.group.name))
    )
    is_described = figure.entry and re.match(r"(?i)an? ", figure.entry.name)
    return "role" if is_member or is_described or figure.is_extra else "named"


def _short_names(full: str) -> list[str]:
    """A given name, from a name of several words. A surname is a whole family's."""
    if is_han(full):
        return []
    words = [w for w in full.split() if w.lower().rstrip(".") not in HONORIFICS]
    is_married = not WIVES_AND_DAUGHTERS.isdisjoint(words_of(full)[:1]) and len(words) < 2
    return (
        []
        if is_married or not words or PARTICLES & set(words) or not words[0].isalpha()
        else [word for word in words[:1] if standing_of(word) == "named"]
    )
