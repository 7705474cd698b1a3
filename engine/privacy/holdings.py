"""Gathering what is held about one player, and nothing that they may not know."""

from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from engine.memory.across.handbook import shelf_of
from engine.memory.indexing_turns import INPUT
from engine.names import name_key
from engine.privacy import inventory, traces
from engine.privacy.batches import read_all
from engine.privacy.inventory import in_chat, outside_chats, signature, table
from engine.privacy.phrases import TOKEN
from engine.prompt.sentences import pieces
from engine.store.database import Database, Row
from engine.story.chats import get_chat
from engine.story.ids import ChatId, PlayerId, ServerId

Entry = dict[str, Any]

# By table: what its rows are called, and the columns that their player gets. Those that are left
# out may quote what only hosts or others know.
_SHOWN: dict[str, tuple[str, tuple[str, ...]]] = {
    "players": ("names", ("name", "other_names", "first_played_at")),
    "personas": ("personas", ("name", "description")),
    "kept_personas": ("imported personas", ("label", "name", "description")),
    "sheets": ("sheets", ("scores",)),
    "roster": ("seats", ("name", "status", "ping", "missed")),
    "proxies": ("proxies", ("name", "service", "used_at")),
    "inputs": ("messages", ("created_at", "branch_id", "name", "kind", "status", "text")),
    "whispers": ("whispers", ("created_at", "name", "speaker", "text", "answer")),
    "day_plans": ("plans", ("day", "name", "text")),
    "pins": ("pinned memories", ("created_at", "name", "text")),
    "saves": ("saves", ("created_at", "name")),
    "corrections": ("corrections", ("correction",)),
    "author_lines": ("messages to the co-author", ("created_at", "name", "text")),
    "lore_changes": ("lore asked for or decided", ("created_at", "title", "status")),
    "impersonations": ("drafts written for you", ("text",)),
    "assist_offers": ("directions offered to you", ("manner", "directions")),
    "memory_lookups": ("searches", ("words",)),
    "catch_ups": ("recaps written for you", ("created_at", "text")),
    "boundaries": ("days and chapters that you ended", ("kind",)),
    "card_drafts": ("card drafts", ("touched_at", "body")),
    "import_questions": ("waiting imports", ("asked_at", "report")),
    "last_imports": ("import reports", ("finished_at", "report")),
}
_CALL = ("created_at", "server_id", "chat_id", "purpose", "model", "outcome")
_AMOUNTS = ("prompt_tokens", "completion_tokens", "cached_tokens", "cost")


@dataclass(frozen=True, slots=True)
class Holding:
    """Some entries of one kind. The next may go on with the same."""

    where: str
    kind: str
    entries: list[Entry]


async def holdings_of(
    db: Database, player_id: PlayerId, server_id: ServerId | None
) -> AsyncIterator[Holding]:
    for name, (kind, columns) in _SHOWN.items():
        if name in inventory.OWN:
            theirs = outside_chats(name, player_id, server_id)
            async for rows in read_all(db, table(name), theirs):
                yield Holding("Outside chats", kind, _entries(rows, ("server_id", *columns)))
    async for holding in _acquaintances(db, player_id, server_id):
        yield holding
    for chat_id in await traces.chats_of(db, player_id, server_id):
        async for holding in _in_chat(db, chat_id, player_id):
            yield holding
    for more in (_calls, _budgets):
        async for holding in more(db, player_id, server_id):
            yield holding


def _entries(rows: Iterable[Row], columns: Sequence[str]) -> list[Entry]:
    return [{name: _shown(name, row._mapping[name]) for name in columns} for row in rows]


def _shown(column: str, value: Any) -> Any:
    if column.endswith(("_at", "_ends")) and value is not None:
        return datetime.fromtimestamp(value, UTC).isoformat(timespec="seconds")
    return value


async def _in_chat(db: Database, chat_id: ChatId, player_id: PlayerId) -> AsyncIterator[Holding]:
    said = table("inputs").c
    own_inputs = in_chat("inputs", chat_id) & (said.player_id == player_id)
    async with db.read() as tx:
        try:
            chat = await get_chat(tx, chat_id)
        except LookupError:
            return
        alone = await traces.is_alone_in(tx, chat_id, player_id)
        seen, last_turns = await traces.seen_by(tx, chat_id, player_id)
        spoken = sa.select(said.name).where(own_inputs).distinct()
        names = [_spelled(name) for name in await tx.values(spoken) if TOKEN.search(name)]
        states = table("world_states").c
        heads = sa.select(table("branches").c.head_id).filter_by(chat_id=chat_id)
        latest = states.node_id.in_(heads) if alone else states.node_id.in_(last_turns)
        states_now = await tx.values(sa.select(states.state).where(latest).order_by(states.node_id))
    where = f"Chat {chat.id}, “{chat.name}” ({'a DM' if chat.direct else chat.server_id})"
    for name, (kind, columns) in _SHOWN.items():
        if inventory.is_of_chats(name):
            theirs = in_chat(name, chat_id) & (signature(name) == player_id)
            async for rows in read_all(db, table(name), theirs, *columns):
                yield Holding(where, kind, _entries(rows, columns))
    own = [state["players"][player_id] for state in states_now if player_id in state["players"]]
    yield Holding(where, "state", own)

    def about_them(text: str) -> str:
        """The rest of a shared story is others'."""
        naming = (one for one in pieces(text) if any(name in _spelled(one) for name in names))
        return text if alone else "".join(naming).strip()

    parts, told = table("reply_parts"), sa.select(table("narrations").c.node_id)
    narrated = parts.c.node_id.in_(told.filter_by(player_id=player_id))
    replies = in_chat("reply_parts", chat_id) & (sa.true() if alone else narrated)
    async for rows in read_all(db, parts, replies):
        yield Holding(
            where, "replies" if alone else "narration", _entries(rows, ("speaker", "text"))
        )
    async for rows in read_all(db, table("summaries"), in_chat("summaries", chat_id)):
        texts = (about_them(row.text) for row in rows if alone or row.node_id in seen)
        yield Holding(where, "summaries", [{"text": text} for text in texts if text])
    async for rows in read_all(db, table("settlements"), in_chat("settlements", chat_id)):
        records = [r.record for r in rows if not r.withdrawn and (alone or r.node_id in seen)]
        days = [
            {"day": one.get("day"), "text": about_them(one.get("summary", ""))} for one in records
        ]
        yield Holding(where, "days and chapters", [day for day in days if day["text"]])
        yield Holding(where, "diaries", [e for one in records for e in _diaries(one, player_id)])
    passages, own_ids = table("passages"), sa.select(said.id).where(own_inputs)
    found = in_chat("passages", chat_id) & (passages.c.kind == INPUT)
    async for rows in read_all(db, passages, found & passages.c.source_id.in_(own_ids)):
        yield Holding(where, "search entries", _entries(rows, ("text", "terms", "embedder")))


def _spelled(text: str) -> str:
    """So that one is in another only as whole words."""
    return f" {' '.join(TOKEN.findall(name_key(text)))} "


def _diaries(record: Mapping[str, Any], player_id: PlayerId) -> list[Entry]:
    own = (one for one in record.get("diaries", ()) if one["player_id"] == player_id)
    return [{"day": record.get("day"), "text": one["text"]} for one in own]


async def _acquaintances(
    db: Database, player_id: PlayerId, server_id: ServerId | None
) -> AsyncIterator[Holding]:
    known, cards, recaps, passages = map(table, ("acquaintances", "cards", "recaps", "passages"))
    query = sa.select(*known.c["id", "enabled"], cards.c.name).join_from(known, cards)
    async with db.read() as tx:
        found = await tx.rows(query.where(outside_chats("acquaintances", player_id, server_id)))
    for one in found:
        where = f"What {one.name} remembers across chats"
        yield Holding(where, "choice", [{"remembered": one.enabled}])
        async for rows in read_all(db, recaps, recaps.c.acquaintance_id == one.id):
            yield Holding(where, "recaps", _entries(rows, ("played_at", "name", "story", "facts")))
        async for rows in read_all(db, passages, passages.c.shelf == shelf_of(one.id)):
            yield Holding(where, "search entries", _entries(rows, ("text", "terms", "embedder")))


async def _budgets(
    db: Database, player_id: PlayerId, server_id: ServerId | None
) -> AsyncIterator[Holding]:
    accounts = table("budget_accounts")
    query = accounts.select().filter_by(scope="player", holder_id=player_id)
    async with db.read() as tx:
        rows = await tx.rows(query.filter_by(server_id=server_id) if server_id else query)
    yield Holding("Budgets", "spent", _entries(rows, accounts.c.keys()))


async def _calls(
    db: Database, player_id: PlayerId, server_id: ServerId | None
) -> AsyncIterator[Holding]:
    """A call's text is left out: it has the story's secrets, and other players' whispers."""
    calls, total = table("model_calls"), dict.fromkeys(("calls", *_AMOUNTS), 0)
    theirs = calls.c.player_id == player_id
    if server_id:
        theirs &= calls.c.server_id == server_id
    async for rows in read_all(db, calls, theirs):
        yield Holding("Model calls", "call log", _entries(rows, (*_CALL, *_AMOUNTS)))
        total["calls"] += len(rows)
        for name in _AMOUNTS:
            total[name] += sum(row._mapping[name] or 0 for row in rows)
    yield Holding("Model calls", "usage", [total] if total["calls"] else [])
