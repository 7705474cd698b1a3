"""Taking a player out of a chat that others play on in. Every step can be done again."""

import asyncio
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from engine.cards.library import CardCache, castings
from engine.memory import indexing_records, indexing_turns, pins
from engine.memory.across.handbook import withdraw_chat
from engine.names import name_key
from engine.play.inspection import forget_prompts
from engine.play.privacy.answers import cut_answers, empty_replies
from engine.play.withdrawing import withdraw_quotes, withdraw_turns
from engine.privacy import inventory, traces
from engine.privacy.batches import batches, delete_all
from engine.privacy.documents import cleaned
from engine.privacy.inventory import in_chat, signature, table
from engine.privacy.marks import GAP, STAND_IN, STAND_IN_ID, Marks
from engine.store.database import Database, Row, Tx
from engine.story import branches, chats, posts, tree
from engine.story import tables as story
from engine.story.ids import ChatId, PlayerId
from engine.story.tree import Node
from engine.table import waits
from engine.table.portrayal import was_promoted
from engine.writing.author.contents import digest_of
from engine.writing.author.played import Before, before_changing

# What becomes of a row of their own, besides its signature.
_EMPTIED: dict[str, dict[str, Any]] = {
    "whispers": {"name": STAND_IN, "text": "", "answer": ""},
    "day_plans": {"name": STAND_IN, "text": GAP},
    "author_lines": {"name": STAND_IN, "text": "", "source_id": None, "status": "done"},
}
# Without its message's id, no edit of that message and no reading back can fill it again.
_NO_INPUT = dict.fromkeys(("stored", "known", "struck", "details", "source_id", "copied_from")) | {
    "player_id": STAND_IN_ID,
    "name": STAND_IN,
    "kind": "message",
    "text": "",
}
_FIXED_KEYS = ("outbox", "inputs", "turn_calls", "tavern_chats")
# The other settings are codes, or limits on what the story may hold.
_WORDED_SETTINGS = ("rules", "style_rules", "dialogue_rules", "writing_sample")
_LABELS = ("speaker", "author", "decided_by")
_RENAMED = {"saves": "Save", "branches": "Branch", "chats": "Chat"}


async def take_out(db: Database, chat_id: ChatId, player_id: PlayerId, marks: Marks) -> None:
    """Their row among the chat's players goes last, since a restart finds the chat by it."""
    await _empty_inputs(db, chat_id, player_id, marks)
    await _empty_narrations(db, chat_id, player_id)
    async with db.write() as tx:
        await _hold(tx, chat_id)
        await _empty_the_rest(tx, chat_id, player_id)
    await clean(db, chat_id, marks)
    async with db.write() as tx:
        await _hold(tx, chat_id)
        await forget_prompts(tx, await withdraw_chat(tx, chat_id))
        for name in filter(inventory.is_of_chats, inventory.OWN):
            await tx.run(table(name).delete().where(_theirs(name, chat_id, player_id)))
        await waits.stir_chat(tx, chat_id)
        for branch in await branches.branches_of(tx, chat_id):
            await branches.touch(tx, branch.id)


async def take_out_onlooker(tx: Tx, chat_id: ChatId, player_id: PlayerId) -> None:
    """Only their own rows change, so that no one can damage a story that they may not play in."""
    for save in await tx.rows(story.saves.select().where(_theirs("saves", chat_id, player_id))):
        await tx.update(story.saves, save.id, saved_by=STAND_IN_ID, **_renamed("saves", save))
    for name in filter(inventory.is_of_chats, inventory.OWN):
        await tx.run(table(name).delete().where(_theirs(name, chat_id, player_id)))
    asked = sa.select(table("model_calls").c.id).filter_by(chat_id=chat_id, player_id=player_id)
    await tx.run(table("call_texts").delete().where(table("call_texts").c.call_id.in_(asked)))


async def clean(
    db: Database, chat_id: ChatId, marks: Marks, only: sa.Select[Any] | None = None
) -> bool:
    """Whatever names or quotes them, on every line. What was made from that is made again.

    `only` selects the nodes to keep to. Returns whether anything of a node's was changed.
    """
    changed = False
    for name in inventory.PROSE:
        which, of_nodes = in_chat(name, chat_id), "node_id" in table(name).c
        if only is not None and of_nodes:
            which &= table(name).c.node_id.in_(only)
        async for some in batches(db, table(name), which):
            query = table(name).select().where(some)
            async with db.read() as tx:
                rows = await tx.rows(query)
            # Outside the transaction, in which the same texts then cost a look-up each.
            if await asyncio.to_thread(_changes, name, rows, marks):
                changed |= of_nodes
                async with db.write() as tx:
                    await _hold(tx, chat_id)
                    rows = await tx.rows(query)
                    await _change(tx, chat_id, name, _changes(name, rows, marks))
    async with db.write() as tx:
        await _hold(tx, chat_id)
        await _clean_promoted(tx, chat_id, marks)
        withdrawn = in_chat("settlements", chat_id) & table("settlements").c.withdrawn
        await tx.run(table("settlements").delete().where(withdrawn))
    for name in inventory.COPIES:
        await delete_all(db, table(name), in_chat(name, chat_id))
    return changed


async def _hold(tx: Tx, chat_id: ChatId) -> None:
    """The chat first, as a turn's commit locks it. No process's cache outlives the edition."""
    await chats.change_chat(tx, chat_id, edition=story.chats.c.edition + 1)


def _theirs(name: str, chat_id: ChatId, player_id: PlayerId) -> sa.ColumnElement[bool]:
    return in_chat(name, chat_id) & (signature(name) == player_id)


async def _empty_inputs(db: Database, chat_id: ChatId, player_id: PlayerId, marks: Marks) -> None:
    said, shown, filed = story.inputs, story.posts.c, table("imported_messages")
    async with db.read() as tx:
        _, others = await traces.names_in(tx, chat_id, player_id)
    async for some in batches(db, said, _theirs("inputs", chat_id, player_id)):
        async with db.write() as tx:
            await _hold(tx, chat_id)
            ids = await tx.values(sa.select(said.c.id).where(some))
            answers = await _answers_to(tx, ids)
            before = await before_changing(tx, answers)
            await cut_answers(tx, chat_id, player_id, answers, marks, others)
            await tx.run(said.update().where(some).values(_NO_INPUT))
            unplayed = said.update().where(some, said.c.status != "played")
            await tx.run(unplayed.values(status="dropped"))
            imported = filed.update().filter_by(chat_id=chat_id).where(filed.c.input_id.in_(ids))
            await tx.run(imported.values(raw={"name": STAND_IN, "is_user": True, "mes": ""}))
            echoes = (in_chat("posts", chat_id), shown.kind == "echo", shown.subject_id.in_(ids))
            await posts.set_status(tx, "doomed", *echoes)
            await withdraw_quotes(tx, ids, before)


async def _answers_to(tx: Tx, input_ids: Sequence[int]) -> list[Any]:
    links = story.turn_inputs.c
    return await tx.values(sa.select(links.node_id).where(links.input_id.in_(input_ids)).distinct())


async def _empty_narrations(db: Database, chat_id: ChatId, player_id: PlayerId) -> None:
    told = story.narrations
    async for some in batches(db, told, _theirs("narrations", chat_id, player_id)):
        async with db.write() as tx:
            await _hold(tx, chat_id)
            ids = await tx.values(sa.select(told.c.node_id).where(some))
            before = await before_changing(tx, ids)
            await empty_replies(tx, chat_id, ids)
            shown = story.posts.c
            own = (shown.node_id.in_(ids), shown.kind == "reply", shown.status == "settled")
            await posts.set_status(tx, "live", *own)
            await _withdraw(tx, chat_id, ids, before)


async def _empty_the_rest(tx: Tx, chat_id: ChatId, player_id: PlayerId) -> None:
    own, others = await traces.names_in(tx, chat_id, player_id)
    quoting = tuple(f"{name}: “" for name in own - others)
    pinned = await pins.pins_of(tx, chat_id)
    await pins.remove_pins(
        tx, (one.id for one in pinned if one.player_id == player_id or one.text.startswith(quoting))
    )
    # A starter who has not spoken is found again only by this.
    await tx.insert_new(story.players, chat_id=chat_id, player_id=player_id, name=STAND_IN)
    for save in await tx.rows(story.saves.select().where(_theirs("saves", chat_id, player_id))):
        await tx.update(story.saves, save.id, **_renamed("saves", save))
    for name, column in inventory.SIGNED.items():
        if name != "inputs":
            values = {column: STAND_IN_ID} | _EMPTIED.get(name, {})
            await tx.run(
                table(name).update().where(_theirs(name, chat_id, player_id)).values(values)
            )


def _changes(name: str, rows: Sequence[Row], marks: Marks) -> list[tuple[Row, dict[str, Any]]]:
    found = []
    for row in rows:
        values = {}
        for column in inventory.PROSE[name]:
            old = row._mapping[column]
            if column == "appended":
                # A section that still holds is told again.
                new: Any = [one for one in old if marks.clean(one["text"]) == one["text"]]
            elif column == "settings":
                new = old | {key: marks.clean(old[key]) for key in _WORDED_SETTINGS if key in old}
                new |= {"chooser": ""} if marks.is_id(old.get("chooser")) else {}
            elif column == "path":
                folder, slash, title = old.rpartition("/")
                new = folder + slash + marks.clean(title) if folder == "notes" else old
            elif isinstance(old, str):
                new = marks.clean_label(old) if column in _LABELS else marks.clean(old)
            else:
                new = cleaned(old, marks, own_keys=name in _FIXED_KEYS)
            if new != old:
                values[column] = new
        if name in _RENAMED and "name" in values:
            del values["name"]
            values |= {} if row.name == branches.MAIN else _renamed(name, row)
        if values:
            found.append((row, values))
    return found


def _renamed(name: str, row: Row) -> dict[str, str]:
    """Such names are unique, which two that were cleaned might not be."""
    called = f"{_RENAMED[name]} #{row.id}"
    return {"name": called} | ({"name_key": name_key(called)} if name == "saves" else {})


async def _change(
    tx: Tx, chat_id: ChatId, name: str, changes: Sequence[tuple[Row, dict[str, Any]]]
) -> None:
    rows, held = [row for row, _ in changes], table(name)
    if name == "passages":
        await _unindex(tx, chat_id, {row.node_id for row in rows})
        return
    turn_ids = await _turns_of(tx, name, rows)
    before = await before_changing(tx, turn_ids) if turn_ids else Before()
    for row, values in changes:
        key = {column.name: row._mapping[column.name] for column in held.primary_key}
        if name == "author_contents":
            await _refile(tx, row, values["text"])
        else:
            await tx.change_row(held.update().filter_by(**key).values(values))
    await _withdraw(tx, chat_id, turn_ids, before)
    if name == "outbox" and (plans := [row.id for row in rows if row.kind == "plan"]):
        shown = story.posts.c
        quoting = (in_chat("posts", chat_id), shown.kind == "notice", shown.subject_id.in_(plans))
        await posts.set_status(tx, "doomed", *quoting)


async def _turns_of(tx: Tx, name: str, rows: Sequence[Row]) -> list[Any]:
    """The turns whose summaries, days and passages these rows' change makes out of date."""
    if name == "inputs":
        return await _answers_to(tx, [row.id for row in rows])
    if name == "settlements":
        ends = [await tree.get_node(tx, row.node_id) for row in rows if not row.withdrawn]
        return [(await tree.last_turn(tx, end)).id for end in ends]
    return [row.node_id for row in rows] if name == "reply_parts" else []


async def _withdraw(tx: Tx, chat_id: ChatId, turn_ids: Sequence[int], before: Before) -> None:
    if turn_ids:
        turns = await tx.all(Node, story.nodes.select().where(story.nodes.c.id.in_(turn_ids)))
        await withdraw_turns(tx, chat_id, turns, before)


async def _unindex(tx: Tx, chat_id: ChatId, node_ids: set[Any]) -> None:
    await indexing_turns.withdraw(tx, chat_id, node_ids)
    await indexing_records.withdraw(tx, chat_id, node_ids)


async def _refile(tx: Tx, old: Row, text: str) -> None:
    """Author mode finds a text by its hash."""
    contents, changes, digest = table("author_contents"), table("author_changes"), digest_of(text)
    await tx.run(contents.delete().filter_by(chat_id=old.chat_id, digest=old.digest))
    await tx.insert_new(contents, chat_id=old.chat_id, digest=digest, text=text)
    for column in ("old_digest", "new_digest", "played_digest"):
        citing = changes.update().filter_by(chat_id=old.chat_id, **{column: old.digest})
        await tx.run(citing.values({column: digest}))


async def _clean_promoted(tx: Tx, chat_id: ChatId, marks: Marks) -> None:
    """A card that was written from the chat quotes it. Caches of it go by its revision."""
    cards, revisions = table("cards"), table("card_revisions")
    for stored in (one.stored for one in await castings(tx, chat_id)):
        if not was_promoted(await CardCache().card(tx, stored)):
            continue
        for row in await tx.rows(revisions.select().filter_by(card_id=stored.id)):
            if (raw := cleaned(row.raw, marks, own_keys=True)) == row.raw:
                continue
            key = {"card_id": stored.id, "revision": row.revision}
            await tx.run(revisions.update().filter_by(**key).values(raw=raw))
            if row.revision == stored.revision:
                key["revision"] += 1
                await tx.insert_new(revisions, **key, raw=raw, created_at=tx.now)
                pitch = marks.clean(stored.pitch)
                await tx.update(cards, stored.id, revision=key["revision"], pitch=pitch)
