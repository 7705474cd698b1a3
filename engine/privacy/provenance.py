"""Which names and words a player brought into a chat, and no one else has made their own.

A text's place in time is the id of the last node that there was before it.
"""

import asyncio
import sys
from bisect import bisect_left, bisect_right
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from engine.cards.library import CardCache, castings
from engine.names import name_key
from engine.privacy.batches import read_all
from engine.privacy.documents import texts_in
from engine.privacy.inventory import in_chat, signature, table
from engine.privacy.marks import STAND_IN, Marks
from engine.privacy.phrases import (
    CHINESE,
    TOKEN,
    is_everyday,
    is_identifier,
    name_parts,
    phrases_in,
    telling_phrases,
)
from engine.privacy.traces import names_in
from engine.store.database import Database, Row
from engine.story.ids import ChatId, PlayerId
from engine.story.tables import chats, inputs, narrations, nodes, players, turn_inputs
from engine.table.portrayal import was_promoted

_LAST = sys.maxsize
_TYPED = {
    "inputs": ("text", "stored"),
    "whispers": ("text",),
    "pins": ("text",),
    "day_plans": ("text",),
    "author_lines": ("text",),
    "personas": ("description",),
    "corrections": ("correction",),
}
_TOLD = {
    "reply_parts": ("speaker", "text"),
    "turns": ("options",),
    "chapters": ("setup",),
    "world_states": ("state",),
}


@dataclass(frozen=True, slots=True)
class Typed:
    player_id: str
    name: str
    at: int
    texts: list[str]
    table: str = ""


class _Claims:
    """Each with when it was first theirs. Whatever turns out to be the story's is dropped."""

    def __init__(self, own: Sequence[Typed], names: dict[str, int]) -> None:
        self.names, self.phrases = names, dict[str, int]()
        self.typed_by_others = set[str]()
        for one in sorted(own, key=lambda one: one.at, reverse=True):
            for text in one.texts:
                self.phrases |= dict.fromkeys(telling_phrases(text), one.at)
        self._last = max((*self.phrases.values(), *names.values(), 0))

    def written(self, texts: Iterable[tuple[int, str]], *, names: bool = True) -> None:
        """What was there before them is not theirs."""
        for at, text in (one for one in texts if one[0] <= self._last):
            for phrase in phrases_in(text) & self.phrases.keys():
                if at <= self.phrases[phrase]:
                    del self.phrases[phrase]
            for name in self._named(text) if names else ():
                if at <= self.names[name]:
                    del self.names[name]

    def typed(self, others: Iterable[Typed]) -> None:
        """Nor is what anyone else has typed at any time, but for their name."""
        for at, text in ((one.at, text) for one in others for text in one.texts):
            self.written([(0, text)], names=False)
            for name in self._named(text):
                self.typed_by_others.add(name)
                if at < self.names[name]:
                    del self.names[name]

    def adopted(self, texts: Iterable[str]) -> None:
        """Nor is the name of a character, of a place, of lore or of another player's things."""
        for text in texts:
            for phrase in phrases_in(text) & self.phrases.keys():
                if not any(map(is_identifier, phrase.split())):
                    del self.phrases[phrase]

    def is_plain(self, name: str) -> bool:
        """Whether it cannot be told from a word, as with "Rose" or 小雨."""
        tokens = TOKEN.findall(name)
        if len(tokens) == 1:
            return is_everyday(tokens[0]) or (len(name) == 1 and name.isascii())
        is_word = bool(CHINESE.fullmatch(name)) and all(map(is_everyday, tokens))
        return is_word and name in self.typed_by_others

    def _named(self, text: str) -> list[str]:
        spelled = f" {' '.join(TOKEN.findall(text))} "
        forms = ((name, " ".join(TOKEN.findall(name))) for name in self.names)
        return [
            name
            for name, form in forms
            if any(f" {one} " in spelled for one in (form, form[:1].upper() + form[1:]))
        ]


async def marks_of(
    db: Database, chat_id: ChatId, player_id: PlayerId, also_called: Sequence[str]
) -> Marks:
    said = await typed_in(db, chat_id)
    own = [one for one in said if one.player_id == player_id]
    async with db.read() as tx:
        names, others = await names_in(tx, chat_id, player_id)
        everyone = await tx.rows(players.select().filter_by(chat_id=chat_id))
        began = await tx.value(sa.select(chats.c.started_by).filter_by(id=chat_id)) == player_id
        opening = await tx.values(sa.select(nodes.c.id).filter_by(chat_id=chat_id, turn_number=0))
        theirs = in_chat("inputs", chat_id) & (inputs.c.player_id == player_id)
        answers = sa.select(turn_inputs.c.node_id).join(inputs).where(theirs)
        answered = set(await tx.values(answers))
        # Such a reply may well have repeated the message as it first was.
        edited = set(await tx.values(answers.where(inputs.c.edited_at.is_not(None))))
        input_ids = {str(one) for one in await tx.values(sa.select(inputs.c.id).where(theirs))}
    joined = 0 if began else min((one.at for one in own if one.table != "personas"), default=_LAST)
    own = [Typed(player_id, one.name, max(one.at, joined), one.texts) for one in own]
    uses = [(one.name, one.at) for one in own] + [(one, _LAST) for one in (*names, *also_called)]
    uses += [(r.name, joined) for r in everyone if r.player_id == player_id and not r.other_names]
    since = {
        form: at
        for name, at in sorted(uses, key=lambda use: use[1], reverse=True)
        for form in (name, *name_parts(name))
        if form
    }
    claims = await asyncio.to_thread(_Claims, own, since)
    claims.written(((0, one) for one in (*others, STAND_IN)), names=False)
    claims.written(((0, row.player_id) for row in everyone), names=False)
    by_others = [one for one in said if one.player_id != player_id]
    await asyncio.to_thread(claims.typed, [one for one in by_others if one.table != "pins"])
    # A pin may be a search's result, which its player never typed.
    pinned = [(one.at, text) for one in by_others if one.table == "pins" for text in one.texts]
    await asyncio.to_thread(claims.written, pinned)
    greeting = set(opening if began else ())  # It is addressed to them.
    async for told in _told(db, chat_id, player_id):
        rest = [one for one in told if one[0] not in edited and one[0] not in greeting]
        await asyncio.to_thread(claims.written, rest)
        claims.written([one for one in told if one[0] in greeting], names=False)
    async for texts in _library(db, chat_id):
        await asyncio.to_thread(claims.written, [(0, text) for text in texts])
    things = await _things(db, chat_id, player_id, answered)
    await asyncio.to_thread(claims.adopted, [*things, *await _lore(db, chat_id, input_ids)])
    taken = {name_key(one) for name in (*others, *things) for one in (name, *name_parts(name))}
    labels = [name for name in claims.names if name_key(name) not in taken]
    in_prose = [name for name in labels if not claims.is_plain(name)]
    return await asyncio.to_thread(Marks.of, player_id, labels, in_prose, claims.phrases)


async def typed_in(db: Database, chat_id: ChatId) -> list[Typed]:
    """All that its players have written. What has no known place in time comes last."""
    async with db.read() as tx:
        made = await tx.rows(sa.select(*nodes.c["created_at", "id"]).filter_by(chat_id=chat_id))
        links = sa.select(turn_inputs.c.input_id, sa.func.min(turn_inputs.c.node_id))
        links = links.where(in_chat("turn_inputs", chat_id)).group_by(turn_inputs.c.input_id)
        first_answers = {row[0]: row[1] for row in await tx.rows(links)}
        narrated = await tx.rows(narrations.select().where(in_chat("narrations", chat_id)))
    times, ids = sorted(row.created_at for row in made), [0, *sorted(row.id for row in made)]

    def place_of(name: str, row: Row) -> int:
        if name == "personas":
            return _LAST if row.said_at is None else int(row.said_at)
        if name in ("day_plans", "corrections"):
            return int(row.node_id) - 1
        if name == "author_lines" or (name == "inputs" and row.edited_at):
            return int(ids[bisect_right(times, row._mapping.get("edited_at", row.created_at))])
        if name == "inputs" and row.id in first_answers:
            return int(first_answers[row.id]) - 1
        stood_on = row.said_at if name == "inputs" else row.node_id
        return int(max(stood_on or 0, ids[bisect_left(times, row.created_at)]))

    found = []
    for name, columns in _TYPED.items():
        where, whose = in_chat(name, chat_id), signature(name)
        if name == "personas":
            server_id = sa.select(chats.c.server_id).filter_by(id=chat_id).scalar_subquery()
            held = table(name).c
            there = whose.in_(sa.select(players.c.player_id).filter_by(chat_id=chat_id))
            where |= held.chat_id.is_(None) & (held.server_id == server_id) & there
        async for rows in read_all(db, table(name), where & whose.is_not(None)):
            for row in rows:
                values = row._mapping
                texts = list(texts_in([values[column] for column in columns]))
                by, called = values[whose.name], values.get("name", "")
                found.append(Typed(by, called, place_of(name, row), texts, name))
    tellers, parts = {row.node_id: row.player_id for row in narrated}, table("reply_parts")
    told = sa.select(narrations.c.node_id).where(in_chat("narrations", chat_id))
    async for rows in read_all(db, parts, parts.c.node_id.in_(told), "node_id", "text"):
        found += [Typed(tellers.get(at, ""), "", at - 1, [text]) for at, text in rows]
    return found


async def _told(
    db: Database, chat_id: ChatId, player_id: PlayerId
) -> AsyncIterator[list[tuple[int, str]]]:
    """What models wrote, with its node. A state repeats nearly all of the one before it."""
    for name, columns in _TOLD.items():
        seen = set[str]()
        async for rows in read_all(db, table(name), in_chat(name, chat_id), "node_id", *columns):
            found = []
            for node_id, *values in rows:
                if name == "world_states":
                    values[0]["players"].pop(player_id, None)
                new = set(texts_in(values, keys=True)) - seen
                found += [(node_id, text) for text in new]
                seen |= new if name == "world_states" else set()
            yield found


async def _things(
    db: Database, chat_id: ChatId, player_id: PlayerId, answered: set[int]
) -> set[str]:
    """The characters, other players' items, and the places that others' turns have led to."""
    found = set[str]()
    async for rows in read_all(db, table("world_states"), in_chat("world_states", chat_id)):
        for row in rows:
            found.update(row.state["roster"])
            others = (one for key, one in row.state["players"].items() if key != player_id)
            found.update(item for one in others for item in one["inventory"])
            if row.node_id not in answered:
                found.update(op["place"] for op in row.patch if "place" in op)
    return found


async def _lore(db: Database, chat_id: ChatId, input_ids: set[str]) -> list[str]:
    """The chat's own lore, but for what rests on these inputs and so goes with them."""
    found: list[str] = []
    async for rows in read_all(db, table("lore_changes"), in_chat("lore_changes", chat_id)):
        for row in rows:
            cited = (str(row.grounds.get("asked")), *row.grounds.get("borrowed", ()))
            if input_ids.isdisjoint(cited):
                found += texts_in([row.title, row.content, row._mapping["keys"]])
    return found


async def _library(db: Database, chat_id: ChatId) -> AsyncIterator[list[str]]:
    """The cast's cards and the chat's lorebooks, but for cards that were written from the chat."""
    async with db.read() as tx:
        cast = [one.stored for one in await castings(tx, chat_id)]
        cards = [await CardCache().card(tx, one) for one in cast]
        attached = sa.select(table("chat_lorebooks").c.lorebook_id).filter_by(chat_id=chat_id)
        books = [*(one.lorebook_id for one in cast), *await tx.values(attached)]
    yield [text for card in cards if not was_promoted(card) for text in texts_in(card.raw)]
    entries = table("lore_entries")
    async for rows in read_all(db, entries, entries.c.lorebook_id.in_(books), "entry"):
        yield [text for row in rows for text in texts_in(row.entry)]
