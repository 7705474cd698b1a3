"""A character's circle, as one player may see it. Nothing here writes, or waits on a model."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field

import regex

from engine import fonts
from engine.canon import bonds
from engine.canon.picture.drawing import Picture, picture_of
from engine.canon.picture.figure import MAX_DOTS, Dot, Figure, Language, Shade, role_word
from engine.errors import PlayError, Stale
from engine.locales import tr
from engine.names import counted, matching, name_key, pick
from engine.play.canon.circle_company import Acquaintance, company_of
from engine.play.canon.circle_people import Someone
from engine.play.canon.circle_sources import SOURCES, Link, Setting, Source, setting_of
from engine.play.engine import Engine
from engine.play.seat import Seat

YOU = "you"
"""The key of the player who is asking."""

# Often is one turn in so many.
_OFTEN = 3
_LATELY = {
    "en": ("no talk lately", "talks at times", "talks often"),
    "zh": ("最近没聊", "最近偶尔聊", "最近常聊"),
}
_HAN, _KANA = regex.compile(r"\p{Han}"), regex.compile(r"[\p{Hiragana}\p{Katakana}]")


@dataclass(slots=True)
class Neighbour:
    someone: Someone
    links: list[Link] = field(default_factory=list)
    passages: int = 0
    """Of a canon, which the centre witnessed, and in which they speak or are named."""
    turns: int = 0
    """Of play, in a scene with the centre."""
    acquaintance: Acquaintance | None = None
    """Only the reader has one."""

    @property
    def mentions(self) -> int:
        stated = {(link.source, link.where, link.words) for link in self.links if not link.cited}
        cited = any(link.cited for link in self.links)
        return max(self.passages, cited) + self.turns + len(stated)

    @property
    def roles(self) -> list[str]:
        """The closest first. "Sibling" adds nothing to "brother"."""
        roles = dict.fromkeys(link.role for link in self.links if link.role)
        covered = {bonds.ROLES[role].general for role in roles if bonds.ROLES[role].gender}
        kept = (role for role in roles if role not in covered)
        return sorted(kept, key=lambda role: bonds.KINDS.index(bonds.ROLES[role].kind))

    @property
    def kinds(self) -> list[bonds.Kind]:
        kinds = list(dict.fromkeys(bonds.ROLES[role].kind for role in self.roles))
        return kinds or (["acquaintance"] if self.links or self.turns else [])

    @property
    def sources(self) -> list[Source]:
        found = {link.source for link in self.links}
        counts = {"canon": self.passages, "play": self.turns or self.acquaintance}
        return [source for source in SOURCES if source in found or counts.get(source)]

    def word(self, language: Language = "en") -> str:
        """Their roles, or else the latest note on them, or else how often they are mentioned."""
        is_english = language == "en"
        if known := self.acquaintance:
            level = 2 if known.lately * _OFTEN >= known.out_of else min(known.lately, 1)
            return f"{'trust' if is_english else '信任'} {known.figure}, {_LATELY[language][level]}"
        if self.roles:
            return (", " if is_english else "、").join(role_word(r, language) for r in self.roles)
        if notes := [link.words for link in self.links if link.is_note]:
            return notes[-1]
        return counted(self.mentions, "mention") if is_english else f"提及 {self.mentions} 次"


@dataclass(frozen=True, slots=True)
class Circle:
    centre: Someone
    ring: list[Neighbour]
    rest: list[Neighbour]
    stands_at: list[str]
    """How far the chat has come in each canon that it does not know whole."""


async def names_to_ask_about(engine: Engine, seat: Seat, typed: str = "") -> list[str]:
    """The cast, those in the state, everyone else, and last the other names that hold `typed`."""
    setting = await setting_of(engine, seat)
    in_play = [setting.people.named(name) for name in setting.state.roster]
    everyone = [one for one in setting.people.by_key.values() if one.is_named]
    everyone.sort(key=lambda one: (one.card_id is None, one not in in_play))
    key = name_key(typed)
    others = [
        aliases[0].text
        for canon in setting.canons
        for known, aliases in canon.opened.names.by_key.items()
        if key and key in known and (person := canon.meant(known)) and person.is_named
    ]
    shown = {name_key(one.name) for one in everyone}
    return [one.name for one in everyone] + [one for one in others if name_key(one) not in shown]


async def circle_named(engine: Engine, seat: Seat, name: str = "") -> Circle:
    """By default, that of the chat's first character."""
    setting = await setting_of(engine, seat)
    return await _circle(engine, setting, _meant(setting, name))


async def circle_at(engine: Engine, seat: Seat, key: str) -> Circle:
    """A key is looked for only among the people of the chat that the seat is at."""
    setting = await setting_of(engine, seat)
    if (centre := setting.people.by_key.get(key)) is None:
        raise Stale(
            tr("They are not part of this story now."), remedy=tr("Open `/play relations` again.")
        )
    return await _circle(engine, setting, centre)


async def draw(circle: Circle) -> Picture:
    """The circle must not be empty."""
    return await asyncio.to_thread(lambda: picture_of(_figure(circle)))


def _meant(setting: Setting, name: str) -> Someone:
    people, state = setting.people, setting.state
    if not name_key(name):
        cast = [one for one in people.by_key.values() if one.card_id is not None]
        if first := cast or [people.named(one) for one in (*state.present, *state.roster)]:
            return first[0]
        raise PlayError(tr("Whose circle?"), remedy=tr("Name a character."))
    if found := people.labelled(name) or people.find(name):
        return found
    if name_key(name) in {*setting.other_players, *map(name_key, setting.own_names)}:
        raise PlayError(
            tr("Only characters have circles, and that is a player."),
            remedy=tr("You are in the circle of each character whom you have spoken with."),
        )
    labels = {one.name: one for one in people.by_key.values()}
    remedy = tr("Begin to type a name, and those that there are will be offered.")
    if len(partly := matching(name, labels)) == 1:
        return labels[partly[0]]
    return labels[pick(name, labels, of="character", remedy=remedy)]


async def _circle(engine: Engine, setting: Setting, centre: Someone) -> Circle:
    links = defaultdict[Someone | None, list[Link]](list)
    passages = defaultdict[Someone | None, int](int)
    async with engine.db.read() as tx:
        for canon, person in centre.parts:
            for bond in await canon.bonds_of(tx, person):
                if other := setting.people.of_canon(canon, bond.other):
                    links[other].append(
                        Link("canon", bond.role, bond.claim.text, "", (canon, bond))
                    )
            for mentioned, count in (await canon.mentions_of(tx, person)).items():
                if other := setting.people.of_canon(canon, mentioned):
                    passages[other] += count
        together, acquaintance = await company_of(tx, setting, centre)
    for other, link in setting.links_of(centre):
        links[other].append(link)
    found = [
        Neighbour(one, links[one], passages[one], together[one])
        for one in dict.fromkeys([*links, *passages, *together])
        if one and one.is_named and one is not centre
    ]
    found.sort(key=_rank)
    room = MAX_DOTS - bool(acquaintance)
    ring = found[:room]
    if acquaintance:
        reader = Someone(YOU, (setting.own_names or [setting.table.seat.name])[-1], True)
        ring.append(Neighbour(reader, links[None], 0, acquaintance.turns, acquaintance))
    stands_at = [f"{c.opened.canon.name}: {c.until_title}" for c in setting.canons if c.until_title]
    return Circle(centre, sorted(ring, key=_rank), found[room:], stands_at)


def _rank(one: Neighbour) -> tuple[int, int, str]:
    closeness = min(map(bonds.KINDS.index, one.kinds), default=len(bonds.KINDS))
    return -one.mentions, closeness, name_key(one.someone.name)


def _figure(circle: Circle) -> Figure:
    name = circle.centre.name
    is_chinese = _HAN.search(name) and not _KANA.search(name) and fonts.installed().written(name)
    language: Language = "zh" if is_chinese else "en"
    dots = []
    for one in circle.ring:
        shades: tuple[Shade, ...] = tuple(one.kinds) or ("unstated",)
        if one.acquaintance:
            shades = ("player", *(shades if one.roles else ()))
        dots.append(Dot(one.someone.name, shades, one.word(language), one.mentions))
    return Figure(name, tuple(dots), len(circle.rest), language)
