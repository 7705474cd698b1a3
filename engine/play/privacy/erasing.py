"""Erasing a player or a server. It is recorded first, so that any process can finish it."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from engine.locks import Locks
from engine.memory.across import copies
from engine.memory.across.acquaintances import Acquaintance
from engine.memory.across.handbook import erase_handbook
from engine.models.tables import model_calls
from engine.play.engine import Engine
from engine.play.inspection import forget_prompts
from engine.play.privacy import cleaning, removing
from engine.play.privacy.holding import go_on, held_still
from engine.play.table import proxying
from engine.privacy import erasures, inventory, provenance, traces
from engine.privacy.batches import spans
from engine.privacy.erasures import Erasure
from engine.privacy.inventory import outside_chats, table
from engine.privacy.marks import STAND_IN_ID, Marks
from engine.privacy.retention import empty_log
from engine.privacy.tables import erasure_marks
from engine.store.database import Database
from engine.story import chats
from engine.story.ids import ChatId, PlayerId, ServerId
from engine.story.tables import inputs, nodes, personas, players, servers, turn_inputs

_UNDER_WAY = Locks()


@dataclass(frozen=True, slots=True)
class Reach:
    """How many chats an erasure touches."""

    alone: int
    shared: int


async def reach_of(db: Database, player_id: PlayerId | None, server_id: ServerId | None) -> Reach:
    if player_id is None:
        async with db.read() as tx:
            return Reach(len(await tx.values(inventory.chats_in(server_id))), 0)
    alone = []
    for chat_id in await traces.chats_of(db, player_id, server_id):
        async with db.read() as tx:
            alone.append(await traces.is_alone_in(tx, chat_id, player_id))
    return Reach(alone.count(True), alone.count(False))


async def erase_player(
    engine: Engine, player_id: PlayerId, server_id: ServerId | None, names: Sequence[str] = ()
) -> None:
    """In one server, with the DMs played from its library, or with None everywhere."""
    async with engine.db.write() as tx:
        erasure = await erasures.begin(tx, player_id, server_id, names)
    await carry_out(engine, erasure)


async def erase_server(engine: Engine, server_id: ServerId) -> None:
    async with engine.db.write() as tx:
        erasure = await erasures.begin(tx, None, server_id)
    await carry_out(engine, erasure)


async def erased_until(
    engine: Engine, server_id: ServerId | None, player_ids: Collection[str]
) -> dict[str, float]:
    """What these players said before these times must not be read back from a history."""
    if not player_ids:
        return {}
    async with engine.db.read() as tx:
        return await erasures.erased_until(tx, server_id, player_ids)


async def carry_out(engine: Engine, erasure: Erasure) -> None:
    """Take it to the end of the stage that it is in, unless that is done by now."""
    async with _UNDER_WAY[erasure.key]:
        async with engine.db.write() as tx:
            if not await erasures.claim(tx, erasure):
                return
        await _carry_out(engine, erasure)


async def _carry_out(engine: Engine, erasure: Erasure) -> None:
    db = engine.db
    if erasure.stage == "settling":
        await _look_again(engine, erasure)
    elif not erasure.digest:
        await removing.remove_server(engine, ServerId(erasure.scope))
    else:
        await removing.finish_removing(engine)
        if player_id := erasure.player_id or await traces.player_with(db, erasure.digest):
            await _erase(engine, erasure, player_id)
    async with db.write() as tx:
        settles = erasure.stage == "erasing"
        await erasures.move_on(tx, erasure, "settling" if settles else "done")
        if not settles:
            await tx.run(erasure_marks.delete().filter_by(erasure_key=erasure.key))
    proxying.forget_cached(engine)
    await empty_log(db)


async def _erase(engine: Engine, erasure: Erasure, player_id: PlayerId) -> None:
    db, server_id = engine.db, erasure.server_id
    async with db.read() as tx:
        worn = sa.select(personas.c.name).where(outside_chats("personas", player_id, server_id))
        names = [name for name in (*(erasure.names or ()), *await tx.values(worn)) if name]
    await _erase_handbooks(db, player_id, server_id)
    for chat_id in await traces.chats_of(db, player_id, server_id):
        async with db.write() as tx:
            if not await erasures.claim(tx, erasure):
                return  # Another process has finished it, and what is there now is new.
            alone = await traces.is_alone_in(tx, chat_id, player_id)
            if not alone and await traces.only_looked_on(tx, chat_id, player_id):
                await cleaning.take_out_onlooker(tx, chat_id, player_id)
                continue
        if alone:
            await removing.remove_chat(engine, chat_id)
        else:
            await _leave_chat(engine, erasure, chat_id, player_id, names)
    theirs = model_calls.c.player_id == player_id
    if server_id:
        theirs &= model_calls.c.server_id == server_id
    async for some in spans(db, model_calls.c.id):
        async with db.write() as tx:
            await tx.run(model_calls.update().where(some, theirs).values(player_id=None))
    async with db.write() as tx:
        for name in inventory.OWN:
            await tx.run(table(name).delete().where(outside_chats(name, player_id, server_id)))
        asked, canons = table("canon_extractions"), table("canons")
        own = asked.update().filter_by(player_id=player_id).values(player_id=STAND_IN_ID)
        there = asked.c.canon_id.in_(sa.select(canons.c.id).filter_by(server_id=server_id))
        await tx.run(own.where(there) if server_id else own)
        choosing = servers.select().where(servers.c.settings["chooser"].as_string() == player_id)
        for row in await tx.rows(choosing):
            if server_id in (None, row.id):
                await tx.put(servers, id=row.id, settings=row.settings | {"chooser": ""})


async def _erase_handbooks(db: Database, player_id: PlayerId, server_id: ServerId | None) -> None:
    known = table("acquaintances")
    theirs = outside_chats("acquaintances", player_id, server_id)
    async with db.read() as tx:
        found = await tx.all(Acquaintance, known.select().where(theirs))
    for one in found:
        async with db.write() as tx:
            await forget_prompts(tx, await erase_handbook(tx, one))
            await tx.run(known.delete().filter_by(id=one.id))
            unswept = await copies.unswept(tx)
        await copies.sweep(db, unswept)


async def _leave_chat(
    engine: Engine, erasure: Erasure, chat_id: ChatId, player_id: PlayerId, names: Sequence[str]
) -> None:
    db, key = engine.db, {"chat_id": chat_id, "erasure_key": erasure.key}
    async with held_still(engine, chat_id) as everywhere:
        for branch in await engine.served.among(everywhere):
            await engine.caught_up(branch.id, slow=False, seconds=engine.config.scribe_wait_seconds)
        async with db.read() as tx:
            stored = await tx.value(sa.select(erasure_marks.c.marks).filter_by(**key))
        if stored:
            marks = Marks(stored)
        else:
            marks = await provenance.marks_of(db, chat_id, player_id, names)
        async with db.write() as tx:
            if await chats.held_edition(tx, chat_id) is None:
                return
            await tx.insert_new(erasure_marks, **key, marks=marks.stored)
        await cleaning.take_out(db, chat_id, player_id, marks)
        async with db.write() as tx:
            newest = [await tx.value(sa.select(sa.func.max(one.c.id))) for one in (nodes, inputs)]
            noted = {**marks.stored, "newest": [one or 0 for one in newest]}
            await tx.run(erasure_marks.update().filter_by(**key).values(marks=noted))
    await go_on(engine, everywhere)


async def _look_again(engine: Engine, erasure: Erasure) -> None:
    """For what was written by calls that were under way, in this process or in another."""
    db, calls = engine.db, model_calls.c
    marked = erasure_marks.select().filter_by(erasure_key=erasure.key)
    async with db.read() as tx:
        chat_ids = await tx.values(marked.with_only_columns(erasure_marks.c.chat_id))
    for chat_id in chat_ids:
        async with db.read() as tx:
            row = await tx.row(marked.filter_by(chat_id=chat_id))
            there = await tx.values(sa.select(players.c.player_id).filter_by(chat_id=chat_id))
        # Someone who has come back to the chat has given it their name again.
        if row and not any(map((marks := Marks(row.marks)).is_id, there)):
            async with held_still(engine, chat_id) as everywhere:
                await _clean_again(db, chat_id, marks)
            await go_on(engine, everywhere)
    late: sa.ColumnElement[bool] = calls.created_at.between(
        erasure.asked_at, erasure.asked_at + erasures.SETTLE_SECONDS
    )
    if erasure.scope:
        late &= calls.server_id == erasure.scope
    async for some in spans(db, calls.id):
        async with db.write() as tx:
            if erasure.digest:
                ids = await tx.values(sa.select(calls.player_id).where(some, late).distinct())
                own = [one for one in ids if one and erasures.digest_of(one) == erasure.digest]
                signed = model_calls.update().where(some, late, calls.player_id.in_(own))
                await tx.run(signed.values(player_id=None))
            oldest = await tx.value(sa.select(sa.func.min(calls.created_at)).where(some))
        if oldest is not None and oldest < erasure.asked_at:
            break


async def _clean_again(db: Database, chat_id: ChatId, marks: Marks) -> None:
    """What was begun after the erasure is left alone, unless it went on from their words."""
    typed = await provenance.typed_in(db, chat_id)
    texts = [text for one in typed for text in (one.name, *one.texts)]
    marks = await asyncio.to_thread(marks.sparing, texts)
    begun = None
    if newest := marks.stored.get("newest"):
        node_id, input_id = newest
        later = sa.select(turn_inputs.c.node_id).where(turn_inputs.c.input_id > input_id)
        under_way = (nodes.c.parent_id <= node_id) & nodes.c.id.not_in(later)
        begun = sa.select(nodes.c.id).filter_by(chat_id=chat_id)
        begun = begun.where((nodes.c.id <= node_id) | under_way)
    if await cleaning.clean(db, chat_id, marks, begun):
        await cleaning.clean(db, chat_id, marks)
