"""Writes a world into the database as a new chat, in bulk, within the caller's transaction."""

from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from engine.archive.author_restoring import restore_authored
from engine.archive.canon_use_restoring import Homes
from engine.archive.cast_restoring import Troupe, tell_story
from engine.archive.chapter_restoring import dense_moves, restore_chapters
from engine.archive.chat_lore_rows import restore_chat_lore
from engine.archive.kept_restoring import restore_kept
from engine.archive.seating import restore_seating
from engine.archive.tavern_restoring import add_handed
from engine.archive.told import reopen
from engine.archive.world import Message, Said, Step, World, WorldDay
from engine.days import closing, plans
from engine.days.memory import put_memory
from engine.days.tables import day_plans
from engine.models.tables import model_calls
from engine.prompt.windows import turn_tokens, window_starts
from engine.settlement import owed
from engine.settlement.tables import boundaries, settlements
from engine.store.database import Tx
from engine.story import branches, bulk, players, saves, tables, tree
from engine.story.branches import Branch
from engine.story.bulk import NewNode
from engine.story.chats import Chat
from engine.story.ids import BranchId, InputId, NodeId
from engine.story.inputs import InputStatus
from engine.story.tables import nodes
from engine.story.tree import NodeKind
from engine.story.turns import Part, Prefix, Reply
from engine.story.witness import GAPS, Audience
from engine.world.deltas import Json, applied
from engine.world.state import WorldState
from engine.world.tables import corrections, unread_stretches, world_states

# Whole states are written out as JSON for so many steps at a time.
_STEPS_AT_ONCE = 250


def history_starts(world: World, *, context_tokens: int) -> list[int]:
    """For each step, the depth from which the turns up to it fill a context."""
    costs = (
        turn_tokens([*(said.text for said in step.inputs), *(p.text for p in step.reply)])
        for step in world.steps
    )
    return window_starts(costs, context_tokens=context_tokens)


async def restore(
    tx: Tx, chat: Chat, troupe: Troupe, homes: Homes, world: World, starts: Sequence[int]
) -> Branch:
    """The branch has no place until the chat is resumed."""
    ids = await _plant(tx, chat, world)
    branch = await branches.add_branch(tx, chat.id, branches.MAIN, ids[-1])
    await _enrol(tx, chat, world)
    timed = ((said, step.at, troupe.audience(step)) for step in world.steps for said in step.inputs)
    played = await _add_inputs(tx, branch.id, timed, "played")
    await _add_steps(tx, branch, troupe, world, ids, starts, iter(played))
    depth = 0
    for day in world.days:
        await _add_day(tx, branch, day, ids[depth : depth + len(day.steps)], depth)
        depth += len(day.steps)
    waiting = ((said, tx.now, troupe.audience(said)) for said in world.unanswered)
    held = await _add_inputs(tx, branch.id, waiting, "held", said_at=branch.head_id)
    await restore_kept(tx, chat.id, world, troupe, ids, [*played, *held])
    await restore_chapters(tx, branch, world, ids)
    await restore_chat_lore(tx, chat.id, world, ids, played)
    await restore_authored(tx, branch, world, ids)
    await homes.attach_chat(tx, chat.id)
    await bulk.add_rows(tx, zip(ids, map(homes.source_rows, world.steps), strict=True))
    if world.seating:
        await restore_seating(tx, chat.id, world.seating)
    # They were paid for elsewhere, so they count against no server here.
    account = {"server_id": "", "chat_id": chat.id}
    await tx.insert_many(model_calls, [dict(call) | account for call in world.calls])
    head = await tree.get_node(tx, branch.head_id)
    if world.tavern and world.tavern.window:
        turn_ids = [at for at, step in zip(ids, world.steps, strict=True) if step.turn is not None]
        await reopen(tx, head, world.tavern.window, turn_ids)
    stirred = await closing.played_today(tx, head)
    await branches.touch(
        tx, branch.id, age_restricted=world.age_restricted, stirred_at=tx.now if stirred else None
    )
    unread = any(step.unread_from for step in world.steps)
    if unread or world.days[-1].plans or not all(map(_is_whole, world.days[:-1])):
        await owed.owe(tx, branch.id)
        await owed.hasten(tx, branch.id)
    return branch


def _is_whole(day: WorldDay) -> bool:
    return day.record is not None and not day.meta.rebuild


def _kind(step: Step) -> NodeKind:
    if step.mark:
        return "root" if step.mark == "start" else "day_end"
    if step.chapter:
        return cast(NodeKind, f"chapter_{step.chapter.does}")
    return "plan" if step.plan else "correction" if step.correction else "turn"


async def _plant(tx: Tx, chat: Chat, world: World) -> list[NodeId]:
    """The whole line as one segment, as playing it would have left it. Returns its ids by depth."""
    start, *steps = world.steps
    root = await tree.plant(tx, chat.id)
    await tx.update(nodes, root.id, created_at=start.at)
    added = await bulk.append_all(tx, root, [NewNode(_kind(step), [step.at]) for step in steps])
    return [root.id, *(node.id for (node,) in added)]


async def _enrol(tx: Tx, chat: Chat, world: World) -> None:
    """A persona holds for this chat alone, so that the player's own on this server is kept."""
    for one in world.members:
        await tx.put(
            tables.players,
            chat_id=chat.id,
            player_id=one.player_id,
            name=one.name,
            other_names=one.other_names,
            first_played_at=one.first_played_at,
        )
        if (one.persona_name, one.persona) != (None, None):
            persona = players.Persona(one.player_id, one.persona_name or "", one.persona or "")
            await players.put_persona(tx, chat.server_id, chat.id, persona)


async def _add_inputs(
    tx: Tx,
    branch_id: BranchId,
    timed: Iterable[tuple[Message, float, Audience | None]],
    status: InputStatus,
    *,
    said_at: NodeId | None = None,
) -> list[InputId]:
    """`said_at` is for those with no audience."""
    rows = [
        said.model_dump(include=set(Said.model_fields))
        | {"details": said.details and said.details.model_dump(exclude_none=True)}
        | {"created_at": at, "audience": audience, "said_at": None if audience else said_at}
        for said, at, audience in timed
    ]
    return await bulk.add_inputs(tx, branch_id, rows, status)


async def _add_steps(
    tx: Tx,
    branch: Branch,
    troupe: Troupe,
    world: World,
    ids: Sequence[NodeId],
    starts: Sequence[int],
    input_ids: Iterator[InputId],
) -> None:
    state: Json = WorldState().model_dump(mode="json")
    cards = (troupe.first, *troupe.by_id.values())
    revisions = {f"card:{card.id}": card.revision for card in cards}
    gaps = await tell_story(tx, branch.chat_id, world, troupe, ids)
    handed = world.tavern.handed if world.tavern else []
    derived = (
        move | ({GAPS: missed} if missed else {})
        for missed, move in zip(gaps, dense_moves(world), strict=True)
    )
    carried_ids = await add_handed(tx, branch.chat_id, troupe, handed, derived)
    rows: list[tuple[NodeId, bulk.Rows]] = []
    for depth, (step, node_id, start) in enumerate(zip(world.steps, ids, starts, strict=True)):
        added = troupe.whisper_rows(branch.chat_id, step)
        if step.turn is not None:
            played = [next(input_ids) for _ in step.inputs]
            reply = _reply(step, troupe, start)
            added += bulk.turn_rows(reply, played, revisions, carried_ids[step.turn])
        if step.correction:
            stored = step.correction.model_dump(mode="json")
            added.append((corrections, {"corrected_by": step.corrected_by, "correction": stored}))
        if step.recorded:
            state, patch = applied(state, step.state), [op.model_dump() for op in step.patch]
            snapshot = {"state": state, "patch": patch, "warnings": step.warnings}
            added.append((world_states, snapshot))
        if step.unread_from:
            unread = {"chat_id": branch.chat_id, "from_depth": step.unread_from}
            added.append((unread_stretches, unread))
        rows.append((node_id, added))
        for save in step.saves:
            await saves.put_save(tx, branch.chat_id, save.name, node_id, save.by)
        if depth % _STEPS_AT_ONCE == 0 or depth == len(ids) - 1:
            await bulk.add_rows(tx, rows)
            rows.clear()


def _reply(step: Step, troupe: Troupe, start: int) -> Reply:
    return Reply(
        parts=tuple(
            Part(p.speaker, troupe.card(p.cast_id).id if p.of_cast else None, p.text, p.stored)
            for p in step.reply
        ),
        options=tuple(step.options),
        origin=step.origin,
        finish=step.finish,
        prefix=Prefix(start, start),
        audience=troupe.audience(step),
    )


async def _add_day(
    tx: Tx, branch: Branch, day: WorldDay, ids: Sequence[NodeId], first_depth: int
) -> None:
    common = {"chat_id": branch.chat_id, "day": day.meta.day}
    made = [
        common
        | {"node_id": ids[at], "depth": first_depth + at}
        | step.plan.model_dump(include={"player_id", "name", "text"})
        for at, step in enumerate(day.steps)
        if step.plan
    ]
    await tx.insert_many(day_plans, made)
    planned = [node_id for node_id, step in zip(ids, day.steps, strict=True) if step.plan]
    for one in day.outlines:
        await plans.put_outline(tx, planned[one.plan - 1], plans.Outline(**dict(one)), edition=0)
    if day.meta.status == "open":
        return
    settlement_id = None
    for written in day.written:
        record = written.record.model_dump(mode="json")
        settlement_id = await tx.insert(
            settlements, node_id=ids[-1], record=record, created_at=written.written_at
        )
    await tx.insert(
        boundaries,
        node_id=ids[-1],
        chat_id=branch.chat_id,
        branch_id=branch.id,
        closed_by=day.meta.closed_by,
        settlement_id=settlement_id,
        whole=_is_whole(day),
        rewrite=day.meta.rebuild == "summary",
        errors=day.meta.errors,
    )
    if day.memory:
        await put_memory(tx, ids[-1], day.memory)
