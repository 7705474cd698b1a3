"""Changing a chat's cast. Who is in it holds on every branch; who is in the scene rewinds."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from engine.cards import library
from engine.cards.card import Card
from engine.cards.library import StoredCard
from engine.errors import PlayError
from engine.locales import sentences, tr, tr_later, trc
from engine.lore.sandbox import in_pattern_thread
from engine.names import checked_name, name_key, pick
from engine.play.access import Table, table_of
from engine.play.cards import fit_notes
from engine.play.engine import Engine
from engine.play.frame import frame_for
from engine.play.moves import between_turns, moved
from engine.play.seat import Seat
from engine.play.sitting import sitting_for
from engine.store.database import Tx
from engine.story import branches, chats, gathering, outbox, players
from engine.table import cast
from engine.table.company import Company, Member, company_at
from engine.table.presence import roster_names
from engine.world import snapshots
from engine.world.corrections import Correction
from engine.world.fields import Field
from engine.world.matching import match_name
from engine.world.opening import is_storyteller

_CHANGE = tr_later("change the cast")


@dataclass(frozen=True, slots=True)
class CastList:
    company: Company
    may_change: bool


async def list_cast(engine: Engine, seat: Seat) -> CastList:
    async with engine.db.read() as tx:
        table = await table_of(tx, seat)
        return CastList(await company_of(engine, tx, table), table.is_host)


async def castable(engine: Engine, seat: Seat) -> list[StoredCard]:
    """The cards that could join the chat's cast."""
    async with engine.db.read() as tx:
        table = await table_of(tx, seat)
        table.require_host(tr(_CHANGE))
        taken = {stored.id for stored in await library.cast_of(tx, table.chat.id)}
        return [c for c in await _shelf(tx, table) if c.id not in taken]


async def add_to_cast(
    engine: Engine, seat: Seat, card_name: str, *, knows_story: bool = False
) -> tuple[str, ...]:
    """Add a card of the library, and bring its character into the scene. Returns any warnings.

    It knows the greeting and what it witnesses from now on, unless it `knows_story`.
    """
    async with engine.db.read() as tx:
        table = await table_of(tx, seat, to_play=True)
        table.require_host(tr(_CHANGE))
        shelf = {stored.name: stored for stored in await _shelf(tx, table)}
        stored = shelf[
            meant(card_name, list(shelf), of=trc("noun", "card"), remedy=tr("`/start` lists them."))
        ]
        card = await engine.cards.card(tx, stored)
    await check_fit(engine, table, stored, card)
    async with changing_cast(engine, seat) as (tx, table):
        await bring_in(engine, tx, table, stored, card, knows_story=knows_story)
    return fit_notes(card, engine.config.context_tokens)


async def remove_from_cast(engine: Engine, seat: Seat, name: str) -> None:
    """A character, or the narrator. What it said stays in the story."""
    async with changing_cast(engine, seat) as (tx, table):
        company = await company_of(engine, tx, table)
        member = _member(company, name, or_narrator=company.narrated)
        if member.stored is None and company.adventure:
            raise PlayError(
                tr("An adventure needs its narrator."),
                remedy=tr("`/chat cast narrator` renames it."),
            )
        if member is company.teller and member.card and not is_storyteller(member.card):
            await _name_narrator(tx, table, "")
            await _announce(
                tx, table, tr("{name} no longer narrates, and is a character.", name=member.name)
            )
            return
        if member.stored is None:
            await _name_narrator(tx, table, "")
        elif len(company.characters) == 1:
            raise PlayError(
                tr("{name} is the only character in the cast.", name=member.name),
                remedy=tr("Add another first."),
            )
        else:
            if member.present and member.card and member is not company.teller:
                await _record_presence(tx, table, company, member.card, present=False)
            await library.retire(tx, table.chat.id, member.stored)
        await _announce(
            tx,
            table,
            tr("{name} took {member} out of the cast.", name=seat.name, member=member.name),
        )


async def set_narrator(engine: Engine, seat: Seat, name: str = "") -> None:
    """Add a narrator, or rename it. Given the first card's name, that card narrates."""
    name = name.strip() or str(tr("Narrator"))
    name = checked_name(name, of="narrator", limit=cast.MAX_NARRATOR_NAME_LENGTH)
    async with changing_cast(engine, seat) as (tx, table):
        company = await company_of(engine, tx, table)
        if (card := company.teller.card) and is_storyteller(card):
            raise PlayError(
                tr("{speaker} narrates this story.", speaker=card.speaker),
                remedy=tr("To have another in its place, `/chat cast remove` it first."),
            )
        first = company.member((await library.lead_card(tx, table.chat.id)).id)
        if first and name_key(first.name) == name_key(name):
            name = first.name
        if table.settings.narrator == name:
            raise PlayError(
                tr("The cast already has a narrator called “{name}”.", name=name),
                remedy=tr("`/chat cast remove` takes it out."),
            )
        cast.check_name_free(
            name,
            cast=[one.name for one in company.characters if one is not first],
            players=[player.name for player in await players.players_of(tx, table.chat.id)],
        )
        await cast.become_ensemble(tx, table.chat)
        await _name_narrator(tx, table, name)
        await _announce(
            tx,
            table,
            tr("{name} made “{narrator}” the story's narrator.", name=seat.name, narrator=name),
        )


async def set_presence(engine: Engine, seat: Seat, name: str, *, present: bool) -> None:
    """Send a character out of the scene, or bring it back. It rewinds like any correction."""
    async with changing_cast(engine, seat) as (tx, table):
        company = await company_of(engine, tx, table)
        member = _member(company, name)
        assert member.card is not None
        if member is company.teller:
            raise PlayError(tr("{name} narrates, and so sees everything.", name=member.name))
        if not (table.chat.ensemble or company.narrated):
            raise PlayError(
                tr("{name} is the whole cast, and so sees everything.", name=member.name),
                remedy=tr("First `/chat cast add` another character, or `/chat cast narrator`."),
            )
        await cast.become_ensemble(tx, table.chat)
        # Even if nothing changes now, this outranks what a late scribe makes of earlier turns.
        await _record_presence(tx, table, company, member.card, present=present)
        text = (
            tr("{name} is in the scene.", name=member.name)
            if present
            else tr("{name} is away, and will not know what happens meanwhile.", name=member.name)
        )
        late = await _too_late(tx, table) if present and not member.present else ""
        await _announce(tx, table, sentences(text, late))


@asynccontextmanager
async def changing_cast(engine: Engine, seat: Seat) -> AsyncIterator[tuple[Tx, Table]]:
    """A host's transaction between two turns. The place is shown once it is committed."""
    async with engine.db.read() as tx:
        (await table_of(tx, seat, to_play=True)).require_host(tr(_CHANGE))
    async with between_turns(engine, seat) as branch:
        async with engine.db.write() as tx:
            # Another branch's host may be changing the same cast.
            await chats.held_edition(tx, branch.chat_id)
            yield tx, await table_of(tx, seat, to_play=True)
        await moved(engine, branch)


async def company_of(engine: Engine, tx: Tx, table: Table) -> Company:
    """To look at, and not to write a turn with: it does not say who has missed what."""
    return await company_at(tx, engine.cards, table.chat, table.settings, table.head, {})


async def check_fit(engine: Engine, table: Table, stored: StoredCard, card: Card) -> None:
    """Refuses, with the numbers, a card that the model could never read."""
    async with engine.db.read() as tx:
        sitting = await sitting_for(
            engine, tx, table.chat, table.settings, age_restricted=table.seat.age_restricted
        )
    sitting = replace(sitting, stored=stored, card=card)
    scope = sitting.scope({}, seed=sitting.seed)
    await in_pattern_thread(
        frame_for, engine, sitting, scope, context_tokens=engine.config.context_tokens
    )


async def check_welcome(tx: Tx, table: Table, company: Company, name: str) -> None:
    """Refuses a newcomer for whom there is no room, or whose name is taken."""
    cast.check_room(len(company.characters))
    cast.check_name_free(
        name,
        cast=[table.settings.narrator, *(one.name for one in company.characters)],
        players=[player.name for player in await players.players_of(tx, table.chat.id)],
    )


async def bring_in(
    engine: Engine,
    tx: Tx,
    table: Table,
    stored: StoredCard,
    card: Card,
    *,
    knows_story: bool,
    enters: bool = True,
) -> None:
    """Unless it `enters`, the character stays wherever the state has it."""
    company = await company_of(engine, tx, table)
    if company.member(stored.id):
        raise PlayError(
            tr("{speaker} is already in the cast.", speaker=card.speaker),
            remedy=tr("`/chat cast back` brings a character into the scene."),
        )
    await check_welcome(tx, table, company, card.speaker)
    await cast.join(tx, table.chat, stored, knows_story=knows_story)
    if enters:
        await _record_presence(tx, table, company, card, present=True)
    text = (
        tr("{speaker} joins the cast, knowing the story so far.", speaker=card.speaker)
        if knows_story
        else tr("{speaker} joins the cast.", speaker=card.speaker)
    )
    if not (enters or await _is_in_scene(tx, table, company, card)):
        text = sentences(text, tr("They are away for now: `/chat cast back` brings them in."))
    elif enters and not knows_story:
        text = sentences(text, await _too_late(tx, table))
    await _announce(tx, table, text)


async def _too_late(tx: Tx, table: Table) -> str:
    """What is said of someone who comes in while words wait for their turn."""
    if await gathering.unplayed(tx, table.branch.id):
        return tr("They will not hear the words that are waiting, or the rest of that turn.")
    return ""


async def _shelf(tx: Tx, table: Table) -> list[StoredCard]:
    """The library, and those who were in this cast but are not in it. One card of each name."""
    former = [one.stored for one in await library.castings(tx, table.chat.id)]
    cards = [*await library.cards_of(tx, table.chat.server_id), *former]
    return list({name_key(stored.name): stored for stored in cards}.values())


def _member(company: Company, name: str, *, or_narrator: bool = False) -> Member:
    by_name = {one.stored.name: one for one in company.characters if one.stored}
    by_name |= {one.name: one for one in company.characters}
    if or_narrator:
        by_name = {cast.NARRATOR_NAME: company.teller, **by_name}
        by_name[company.teller.name] = company.teller
    remedy = tr("`/chat cast list` shows them.")
    return by_name[meant(name, list(by_name), of=trc("noun", "member of the cast"), remedy=remedy)]


def meant(typed: str, names: list[str], *, of: str, remedy: str) -> str:
    """A given name will do, if only one has it."""
    found = match_name(typed, names) if name_key(typed) else []
    return found[0] if len(found) == 1 else pick(typed, names, of=of, remedy=remedy)


async def _is_in_scene(tx: Tx, table: Table, company: Company, card: Card) -> bool:
    state = (await snapshots.state_at(tx, table.head)).state
    names = roster_names(state, card, [one.name for one in company.characters])
    return any(name in state.present for name in names)


async def _record_presence(
    tx: Tx, table: Table, company: Company, card: Card, *, present: bool
) -> None:
    state = (await snapshots.state_at(tx, table.head)).state
    names = roster_names(state, card, [one.name for one in company.characters]) or [card.speaker]
    presence = dict.fromkeys(names, present)
    correction = Correction(field=Field(kind="present"), text="", presence=presence)
    node = await snapshots.add_correction(tx, table.head, correction, by=table.seat.player_id)
    await branches.add_aside(tx, table.branch, node.id)


async def _name_narrator(tx: Tx, table: Table, name: str) -> None:
    await chats.change_chat(tx, table.chat.id, settings={**table.chat.settings, "narrator": name})


async def _announce(tx: Tx, table: Table, text: str) -> None:
    await outbox.announce(tx, table.branch.id, "note", text)
