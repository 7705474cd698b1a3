"""Where a player has been, under which names, and which words are theirs alone."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence

import sqlalchemy as sa

from engine.cards.library import CardCache, castings
from engine.names import name_key
from engine.privacy import inventory
from engine.privacy.batches import read_all
from engine.privacy.documents import texts_in
from engine.privacy.erasures import digest_of
from engine.privacy.inventory import in_chat, signature, table
from engine.privacy.marks import (
    STAND_IN,
    STAND_IN_ID,
    Marks,
    name_parts,
    phrases_in,
    telling_phrases,
)
from engine.store.database import Database, Tx
from engine.story.ids import ChatId, PlayerId, ServerId
from engine.story.tables import chats, inputs, narrations, players, turn_inputs
from engine.table.cast import NARRATOR_NAME
from engine.table.portrayal import was_promoted

# Whoever has an input is among the chat's players, and that table has an index to find them by.
_SIGNED = tuple(name for name in (*inventory.OWN, *inventory.SIGNED) if name != "inputs")
_WRITTEN = {
    "inputs": ("text", "stored"),
    "whispers": ("text",),
    "pins": ("text",),
    "day_plans": ("text",),
    "author_lines": ("text",),
    "personas": ("description",),
    "corrections": ("correction",),
}
_NAMED = ("players", "personas", "roster", "proxies", "pins", "whispers", "day_plans")
_PLAYED = ("inputs", "whispers", "day_plans", "author_lines", "pins", "narrations")
# Whoever can see a channel can leave these, and they do not reach the story by themselves.
_ONLOOKERS_ROWS = ("personas", "memory_lookups", "catch_ups", "saves")


async def chats_of(db: Database, player_id: PlayerId, server_id: ServerId | None) -> list[ChatId]:
    found: set[ChatId] = set()
    for name in filter(inventory.is_of_chats, _SIGNED):
        theirs = chats.c.id.in_(inventory.chats_with(name, player_id).correlate(None))
        async with db.read() as tx:
            found.update(await tx.values(inventory.chats_in(server_id).where(theirs)))
    return sorted(found)


async def player_with(db: Database, digest: str) -> PlayerId | None:
    """Whose id that is the digest of, if anything here has it."""
    for name in (*_SIGNED, "model_calls"):
        async with db.read() as tx:
            ids = await tx.values(sa.select(signature(name)).distinct())
        if found := [one for one in ids if one and digest_of(one) == digest]:
            return PlayerId(found[0])
    return None


async def is_alone_in(tx: Tx, chat_id: ChatId, player_id: PlayerId) -> bool:
    """They began it, and no one else has said anything in it."""
    own = (player_id, STAND_IN_ID)
    if await tx.value(sa.select(chats.c.started_by).filter_by(id=chat_id)) not in own:
        return False
    for name in _PLAYED:
        others = sa.select(signature(name)).where(in_chat(name, chat_id))
        if await tx.row(others.where(signature(name).not_in(own)).limit(1)):
            return False
    return True


async def only_looked_on(tx: Tx, chat_id: ChatId, player_id: PlayerId) -> bool:
    """Then no name in the story is theirs, whatever they have called themselves."""
    for name in filter(inventory.is_of_chats, _SIGNED):
        theirs = sa.select(signature(name)).where(
            in_chat(name, chat_id), signature(name) == player_id
        )
        if name not in _ONLOOKERS_ROWS and await tx.row(theirs.limit(1)):
            return False
    return True


async def names_in(tx: Tx, chat_id: ChatId, player_id: PlayerId) -> tuple[set[str], set[str]]:
    """Theirs, and everyone else's."""
    own, others = set[str](), set[str]()
    for name in (*_NAMED, "author_lines", "inputs"):
        query = sa.select(signature(name), table(name).c.name).where(in_chat(name, chat_id))
        for whose, called in await tx.rows(query.distinct()):
            (own if whose == player_id else others).add(called)
    earlier = sa.select(players.c.other_names).filter_by(chat_id=chat_id, player_id=player_id)
    own.update(await tx.value(earlier) or ())
    others.update(one.stored.name for one in await castings(tx, chat_id))
    settings = await tx.value(sa.select(chats.c.settings).filter_by(id=chat_id)) or {}
    others.update((NARRATOR_NAME, settings.get("narrator", "")))
    return own - {""}, others


async def marks_of(
    db: Database, chat_id: ChatId, player_id: PlayerId, also_called: Sequence[str]
) -> Marks:
    """A phrase is theirs if no reply had it before them, and no one else or no card has it."""
    async with db.read() as tx:
        names, others = await names_in(tx, chat_id, player_id)
        everyone = await tx.values(sa.select(players.c.player_id).filter_by(chat_id=chat_id))
    taken = {name_key(one) for name in others for one in (name, *name_parts(name))}
    names = {name for name in (*names, *also_called) if name_key(name) not in taken}
    parts = {part for name in names for part in name_parts(name) if name_key(part) not in taken}
    first_at: dict[str, int] = {}

    def note(texts: Iterable[tuple[int, str]]) -> None:
        for at, text in texts:
            for phrase in telling_phrases(text):
                first_at[phrase] = min(at, first_at.get(phrase, at))

    def rule_out(texts: Iterable[tuple[int, str]]) -> None:
        for at, text in texts:
            for phrase in phrases_in(text) & first_at.keys():
                if at <= first_at[phrase]:
                    del first_at[phrase]

    async for texts in _written(db, chat_id, player_id, own=True):
        await asyncio.to_thread(note, texts)
    rule_out((0, label) for label in (*others, *everyone, STAND_IN))
    async for texts in _written(db, chat_id, player_id, own=False):
        await asyncio.to_thread(rule_out, texts)
    async for texts in _library(db, chat_id):
        await asyncio.to_thread(rule_out, texts)
        parts -= {part for part in parts if any(part in text for _, text in texts)}
    return await asyncio.to_thread(Marks.of, player_id, sorted(names | parts), first_at)


async def _written(
    db: Database, chat_id: ChatId, player_id: PlayerId, *, own: bool
) -> AsyncIterator[list[tuple[int, str]]]:
    """Texts, each with the node that it came at. Other people's count as coming first."""
    for name, columns in _WRITTEN.items():
        whose = signature(name) == player_id if own else signature(name) != player_id
        where = in_chat(name, chat_id)
        if name == "personas":
            server_id = sa.select(chats.c.server_id).filter_by(id=chat_id).scalar_subquery()
            held = table(name).c
            there = held.player_id.in_(sa.select(players.c.player_id).filter_by(chat_id=chat_id))
            where |= held.chat_id.is_(None) & (held.server_id == server_id) & there
        async for rows in read_all(db, table(name), where & whose):
            played = await _played_at(db, [row.id for row in rows]) if name == "inputs" else None
            yield [
                (at if own else 0, text)
                for row in rows
                for at in [played[row.id] if played else row._mapping.get("node_id", 0)]
                for text in texts_in([row._mapping[column] for column in columns])
            ]
    narrated = sa.select(narrations.c.node_id).filter_by(player_id=player_id)
    for name, column in (("reply_parts", "text"), ("turns", "options")):
        theirs = table(name).c.node_id.in_(narrated)
        where = in_chat(name, chat_id) & (theirs if own else ~theirs)
        async for rows in read_all(db, table(name), where, "node_id", column):
            yield [(node_id, text) for node_id, value in rows for text in texts_in(value)]


async def _played_at(db: Database, input_ids: Sequence[int]) -> dict[int, int]:
    """The last node before each was answered."""
    answered = sa.select(sa.func.min(turn_inputs.c.node_id) - 1).filter_by(input_id=inputs.c.id)
    at = sa.func.coalesce(answered.scalar_subquery(), inputs.c.said_at, 0)
    async with db.read() as tx:
        rows = await tx.rows(
            sa.select(inputs.c.id, at.label("at")).where(inputs.c.id.in_(input_ids))
        )
    return dict.fromkeys(input_ids, 0) | {row.id: row.at for row in rows}


async def _library(db: Database, chat_id: ChatId) -> AsyncIterator[list[tuple[int, str]]]:
    """The cast's cards and the chat's lorebooks, but for cards that were written from the chat."""
    async with db.read() as tx:
        cast = [one.stored for one in await castings(tx, chat_id)]
        cards = [await CardCache().card(tx, one) for one in cast]
        attached = sa.select(table("chat_lorebooks").c.lorebook_id).filter_by(chat_id=chat_id)
        books = [*(one.lorebook_id for one in cast), *await tx.values(attached)]
    yield [(0, text) for card in cards if not was_promoted(card) for text in texts_in(card.raw)]
    entries = table("lore_entries")
    async for rows in read_all(db, entries, entries.c.lorebook_id.in_(books), "entry"):
        yield [(0, text) for row in rows for text in texts_in(row.entry)]


async def players_in(db: Database, server_id: ServerId) -> list[PlayerId]:
    found: set[PlayerId] = set()
    for name in _SIGNED:
        columns = table(name).c
        if "server_id" in columns:
            there = columns.server_id == server_id
        elif "chat_id" in columns:
            there = columns.chat_id.in_(inventory.chats_in(server_id))
        else:
            continue
        async with db.read() as tx:
            found.update(await tx.values(sa.select(signature(name)).where(there).distinct()))
    return sorted(one for one in found if one and one != STAND_IN_ID)
