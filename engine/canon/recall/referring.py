"""The people whom an input speaks of, by name, by title or by what they are to someone."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from engine.canon import bonds
from engine.canon.attachments import Standpoint
from engine.canon.names import Person, Spot, plain
from engine.canon.presence import presence_of
from engine.canon.recall.kinship import holders
from engine.canon.recall.knowing import witnessed
from engine.search.focus import among
from engine.search.small_talk import EVERYDAY
from engine.search.terms import stem, unspaced
from engine.store.database import Tx

MOST_PEOPLE = 6
_MOST_MEANT, _MOST_COMPARED = 3, 24

_WORDS = sorted(bonds.ROLE_OF_WORD, key=len, reverse=True)
_ENGLISH = "|".join(word for word in _WORDS if word.isascii())
_CHINESE = "|".join(word for word in _WORDS if not word.isascii())
_WHICH = r"(?:(?!(?:to|of|and|or|with|for|the|an?|his|her|your|was|is)\b)[a-z-]++ ){0,2}?"
_KIN = re.compile(
    rf"(?:\b(?P<pronoun>your|ur|his|her|their)|'s|(?<=s)') {_WHICH}(?P<word>{_ENGLISH})s?\b"
    rf"|\bthe {_WHICH}(?P<before>{_ENGLISH}) of "
    rf"|(?P<代>[你您他她])?(?:的|家的?)?[大二三老]?(?P<词>{_CHINESE})",
    re.IGNORECASE,
)
# "关二爷" is whichever 关 the character has most to do with. 国王大人 and 隔壁的王叔 are no one.
_HONOURED = re.compile(
    r"(?:(?<!\w)|(?<=[你跟和与把被对给是让问说过了着]))(\w)"
    r"([大二三四五老]?(?:爷|哥|叔|将军|大人|先生|姑娘|小姐|公子))"
)
_THE_ONE = re.compile(r"\b[Tt]he (\w+)")
_OF_ANYONE = ("family", "love", "friend")
_YOURS = ("your", "ur", "你", "您")
# "A king" and "the late king" are not the one who has the title now.
_ANOTHER = re.compile(
    r"\b(?:an?|any|some|my|our|(?P<late>late|dead|former|previous)) \Z", re.IGNORECASE
)
_LOOK_BACK = 10
_ROYAL_PARENTS = {"king": "father", "queen": "mother"}


@dataclass(frozen=True, slots=True)
class Reference:
    start: int
    end: int
    people: tuple[Person, ...]
    """Any of these may be meant."""
    word: str = ""
    """The title or the word for a relation, by which the source may speak of them too."""
    is_name: bool = True
    is_sure: bool = True
    """False for a bare title, since "the king" may be some other king."""


async def references(
    tx: Tx, standpoint: Standpoint, text: str, others: Collection[str] = ()
) -> list[Reference]:
    """In order, by their places in `plain(text)`. `others` are the keys of players' names."""
    text, found = plain(text), list[Reference]()
    for spot in standpoint.opened.names.spots(text)[-2 * MOST_PEOPLE :]:
        if spot.key not in others and (one := await _named(tx, standpoint, text, spot)):
            found.append(one)
    for match in list(_HONOURED.finditer(text))[-MOST_PEOPLE:]:
        start, end = match.span(1)[0], match.end(2)
        if not _overlapping(found, start, end):
            people = standpoint.opened.names.with_surname(match[1])
            if meant := await _nearest(
                tx, standpoint, [p for p in people if p is not standpoint.person]
            ):
                found.append(Reference(start, end, meant[:1], is_name=False, is_sure=False))
    found.sort(key=lambda one: one.start)
    for match in list(_KIN.finditer(text))[-2 * MOST_PEOPLE :]:
        found = await _with_kin(tx, standpoint, found, match)
    for match in list(_THE_ONE.finditer(text))[-MOST_PEOPLE:]:
        start, end = match.span(1)
        described = standpoint.opened.names.described_as(match[1])
        # "The son" is anyone's.
        if (role := bonds.ROLE_OF_WORD.get(match[1])) and bonds.ROLES[role].kind in _OF_ANYONE:
            continue
        if described and not _overlapping(found, start, end):
            meant = await _nearest(tx, standpoint, described)
            found.append(Reference(start, end, meant, match[1], is_name=False, is_sure=False))
    return sorted(found, key=lambda one: one.start)[-MOST_PEOPLE:]


def _overlapping(found: Sequence[Reference], start: int, end: int) -> list[Reference]:
    return [one for one in found if one.start < end and start < one.end]


async def _named(tx: Tx, standpoint: Standpoint, text: str, spot: Spot) -> Reference | None:
    opened, names = standpoint.opened, standpoint.opened.names
    aliases = [one for one in names.by_key[spot.key] if opened.is_revealed(one, standpoint.until)]
    own = [one for one in aliases if one.kind != "title"]
    people = list(dict.fromkeys(names.people[one.person_id] for one in own or aliases))
    if not names.is_title(spot.key):
        # Players skip capitals, but "will" and "rose" are then just words.
        ordinary = not (spot.capitalised or (stem(spot.key) and stem(spot.key) not in EVERYDAY))
        if ordinary or not people:
            return None
        return Reference(spot.start, spot.end, await _nearest(tx, standpoint, people))
    before = _ANOTHER.search(text[max(spot.start - _LOOK_BACK, 0) : spot.start])
    if before and before["late"] and (late := await _forerunners(tx, standpoint, spot.key)):
        return Reference(spot.start - len(before[0]), spot.end, late, is_name=False, is_sure=False)
    if before or not people:
        return None
    everyone = [names.people[one.person_id] for one in aliases]
    others = [one for one in dict.fromkeys(everyone) if one is not standpoint.person] or people
    meant = await _nearest(tx, standpoint, others)
    word, is_sure = text[spot.start : spot.end], bool(own) or " " in spot.key
    return Reference(spot.start, spot.end, meant, word, is_name=False, is_sure=is_sure)


async def _forerunners(tx: Tx, standpoint: Standpoint, title: str) -> tuple[Person, ...]:
    """The late king is a prince's father who is not the king."""
    names, found = standpoint.opened.names, list[Person]()
    if role := _ROYAL_PARENTS.get(title):
        for heir in (*names.called("prince"), *names.called("princess")):
            found += await holders(tx, standpoint, heir, role)
    return tuple(one for one in dict.fromkeys(found) if one not in names.called(title))


async def _nearest(tx: Tx, standpoint: Standpoint, people: Sequence[Person]) -> tuple[Person, ...]:
    """Of those who share a name or a title, the ones whom the character has most to do with."""
    if len(people) < 2 or not standpoint.person:
        return tuple(people[:_MOST_MEANT])
    opened = standpoint.opened
    own = await witnessed(tx, standpoint)
    shared = {}
    for person in people[:_MOST_COMPARED]:
        there = await presence_of(tx, opened, person, standpoint.until)
        shared[person] = int(among(there.present, own).sum() + among(there.named, own).sum())
    ranked = sorted(shared, key=lambda person: -shared[person])[:_MOST_MEANT]
    return tuple(one for one in ranked if 3 * shared[one] >= shared[ranked[0]])


async def _with_kin(
    tx: Tx, standpoint: Standpoint, found: list[Reference], match: re.Match[str]
) -> list[Reference]:
    """ "Ann's brother" takes the place of "Ann", who is then not who is asked about."""
    start, end = match.span()
    word = match["word"] or match["before"] or match["词"]
    inside = _overlapping(found, start, end)
    if any(one.is_name or one.end > end for one in inside):
        return found
    pronoun = (match["pronoun"] or match["代"] or "").lower()
    earlier = [one for one in found if one.end <= start]
    owner, owners = None, tuple[Person, ...]()
    if match["before"]:
        owner = next((one for one in found if one.start == end), None)
    elif pronoun in _YOURS:
        owners = (standpoint.person,) if standpoint.person else ()
    elif earlier and earlier[-1].end == start and (unspaced(word) or not pronoun):
        owner = earlier[-1]
    elif earlier and pronoun:
        owners = earlier[-1].people
    role, meant = bonds.ROLE_OF_WORD[word.lower()], list[Person]()
    for person in owner.people if owner else owners:
        meant += await holders(tx, standpoint, person, role)
    if not meant:
        return found
    if owner:
        start, end = min(start, owner.start), max(end, owner.end)
    called = [one for one in meant if one in standpoint.opened.names.described_as(word)]
    people = tuple(dict.fromkeys(called or meant))[:_MOST_MEANT]
    rest = [one for one in found if one is not owner and one not in inside]
    new = Reference(start, end, people, word, is_name=False)
    return sorted([*rest, new], key=lambda one: one.start)
