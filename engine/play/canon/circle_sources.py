"""What a chat's canons, cards and play each say of who is what to whom. None changes another."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal
from weakref import WeakKeyDictionary

from engine.canon import bonds
from engine.canon.attachments import standpoints
from engine.canon.relations import Bond
from engine.canon.revealed import Revealed
from engine.canon.stated.notes import USER, Statement, is_relation, roles_in
from engine.canon.stated.texts import stated_in_card, stated_in_lore
from engine.cards import library
from engine.cards.card import Card
from engine.locales import tr
from engine.lore.shelf import Shelf
from engine.names import name_key
from engine.play.access import Table, table_of
from engine.play.canon.circle_people import People, Someone
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.story import players, tree
from engine.world.opening import is_storyteller
from engine.world.snapshots import state_at
from engine.world.state import WorldState

Source = Literal["canon", "card", "play"]
SOURCES: tuple[Source, ...] = ("canon", "card", "play")

_LORE: WeakKeyDictionary[Shelf, dict[str, list[tuple[Statement, str]]]] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Link:
    """One reason to think that someone is the `role` of the one at the centre."""

    source: Source
    role: str
    """Or "", if the words name none."""
    words: str
    where: str = ""
    cited: tuple[Revealed, Bond] | None = None
    is_note: bool = False
    """Whether the words are the centre's own note on them, and so can stand for a role."""


@dataclass(frozen=True, slots=True)
class Said:
    """`who` is something to `other`. None is the player who is asking."""

    who: Someone | None
    other: Someone | None
    link: Link


@dataclass(slots=True)
class Setting:
    """All that the circles of a chat are drawn from, for one reader."""

    table: Table
    state: WorldState
    """Without its secrets."""
    canons: list[Revealed]
    own_names: list[str]
    """The reader's, the current one last. Empty if they have no part in the chat."""
    other_players: set[str]
    """The keys of their names."""
    people: People = field(default_factory=People)
    said: list[Said] = field(default_factory=list)

    def links_of(self, centre: Someone) -> Iterator[tuple[Someone | None, Link]]:
        """From the cards and from play, read from either end."""
        for one in self.said:
            link = one.link
            if one.other is centre and one.who is not centre:
                yield one.who, link
            elif one.who is centre and one.other is not centre:
                role = link.role and bonds.converse(link.role)
                yield one.other, Link(link.source, role, link.words, link.where)


async def setting_of(engine: Engine, seat: Seat) -> Setting:
    async with engine.db.read() as tx:
        table = await table_of(tx, seat)
        state = (await state_at(tx, table.head)).state.for_players()
        greeting = await tree.turn_numbered(tx, table.head, 0)
        opening = (await state_at(tx, greeting or table.head)).state
        everyone = await players.players_of(tx, table.chat.id)
        own = [name for one in everyone if one.player_id == seat.player_id for name in one.names]
        others = {name_key(n) for p in everyone if p.player_id != seat.player_id for n in p.names}
        # A name that has changed hands is its present holder's.
        own = [name for name in own if name == own[-1] or name_key(name) not in others]
        setting = Setting(table, state, [], own, others - set(map(name_key, own)))
        canons: dict[int, Revealed] = {}
        cards = []
        for casting in await library.castings(tx, table.chat.id):
            card, card_id = await engine.cards.card(tx, casting.stored), casting.stored.id
            found = await standpoints(
                tx, engine.features.canons, table.chat.id, card_id, card.speaker
            )
            for one in found:
                canon = await Revealed.read(tx, one.opened, one.until, one.until_title)
                canons.setdefault(canon.id, canon)
            if not is_storyteller(card):
                parts = [(canons[one.opened.canon.id], one) for one in found]
                setting.people.add_card(card_id, card.speaker, parts)
            cards.append(card)
        shelf = await engine.features.shelves.of_chat(tx, table.chat.id)
    setting.canons = list(canons.values())
    await asyncio.to_thread(_fill, setting, opening, cards, shelf)
    return setting


def _fill(setting: Setting, opening: WorldState, cards: list[Card], shelf: Shelf) -> None:
    for canon in setting.canons:
        setting.people.add_canon(canon)
    for name in dict.fromkeys([*setting.state.roster, *opening.roster]):
        setting.people.add_from_state(name)
    first = list(_notes(opening))
    for name, to, note in first:
        _add_note(setting, name, to, note, "card")
    for name, to, note in _notes(setting.state):
        if (name, to, note) not in first:
            _add_note(setting, name, to, note, "play")
    stated = [
        (one, tr("{speaker}'s card", speaker=card.speaker))
        for card in cards
        for text in (card.description, card.personality, card.scenario)
        for one in stated_in_card(text, card.speaker, is_person=not is_storyteller(card))
    ]
    lead, lore = cards[0].speaker, _LORE.setdefault(shelf, {})
    if lead not in lore:
        lore[lead] = stated_in_lore(shelf.entries(), lead)
    stated += [(one, tr("The lore entry “{title}”", title=title)) for one, title in lore[lead]]
    # Those that are open-ended need a name that is known, perhaps from one of the others.
    for one, where in sorted(stated, key=lambda pair: pair[0].open_ended):
        _add_statement(setting, one, where)


def _notes(state: WorldState) -> Iterator[tuple[str, str, str]]:
    for name, character in state.roster.items():
        for to, note in character.relationships.items():
            if is_relation(note):
                yield name, to, note


def _add_note(setting: Setting, name: str, to: str, note: str, source: Source) -> None:
    key, is_character = name_key(to), to in setting.state.roster
    if key in setting.other_players and not is_character:
        return
    is_own = key in map(name_key, (*setting.own_names, USER)) and not is_character
    who = None if is_own else setting.people.named(to)
    where = (
        tr("{name}'s note on {to} as the story opens", name=name, to=to)
        if source == "card"
        else tr("{name}'s note on {to}", name=name, to=to)
    )
    for role in roles_in(note) or [""]:
        link = Link(source, role, note, where, is_note=True)
        setting.said.append(Said(who, setting.people.named(name), link))


def _add_statement(setting: Setting, stated: Statement, where: str) -> None:
    people = setting.people
    if name := people.name_starting(stated.who) if stated.open_ended else stated.who:
        who, other = (None if one == USER else people.named(one) for one in (name, stated.other))
        words = stated.sentence.replace(USER, (setting.own_names or [tr("the player")])[-1])
        setting.said.append(Said(who, other, Link("card", stated.role, words, where)))
