"""Which of the players' words a change rests on, so that it goes when they do."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from engine.locales import tr, tr_later
from engine.search.terms import terms
from engine.store.database import Tx
from engine.story import outbox, tables
from engine.story.branches import branches_of
from engine.story.ids import BranchId, ChatId, InputId
from engine.story.inputs import Input, chats_of, known_input
from engine.story.tree import Node, get_node, on_line
from engine.writing.lore.changes import Change
from engine.writing.lore.claims import Cast, cast_of
from engine.writing.lore.erasing import erase
from engine.writing.lore.tables import lore_change_turns, lore_changes

TURNS_TRACED = 20
# An earlier message is a source if it has this share of an entry's terms, or the entry of its.
_BORROWED_SHARE = 0.5
_NEEDED = ("id", "title", "content", "status", "grounds", "notice_id", "node_id")
WITHDRAWN = tr_later(
    "A change to this chat's lore was taken back, as the words that it came from have changed."
    " Ask again to have it made afresh."
)


def borrowed(content: str, now: Sequence[Input], earlier: Iterable[Input]) -> dict[str, list[str]]:
    """By input, the terms that the content shares with it."""
    written, found = set(terms(content)), {}
    for said in (*earlier, *now):
        own = set(terms(said.text))
        shared = written & own
        least = 1 if said in now else max(2, _BORROWED_SHARE * min(len(own), len(written)))
        if len(shared) >= least:
            found[str(said.id)] = sorted(shared)
    return found


def inherited(content: str, old: Change) -> dict[str, list[str]]:
    """What an entry's earlier version had borrowed, and the new one still has."""
    written, taken = set(terms(content)) - set(terms(old.title)), old.grounds.get("borrowed", {})
    return {key: kept for key in taken if (kept := sorted(written.intersection(taken[key])))}


async def withdraw_lore(tx: Tx, input_ids: Sequence[InputId]) -> list[BranchId]:
    """Erases the changes that these inputs no longer ask for, or no longer bear out.

    Not by their turns: a request to revise a reply is in none. Returns the branches to wake.
    """
    stored = (
        sa.select(lore_changes, sa.func.min(lore_change_turns.c.node_id).label("node_id"))
        .join(lore_change_turns)
        .where(lore_changes.c.chat_id.in_(chats_of(input_ids)))
        .group_by(lore_changes.c.id)
    )
    changed, casts, woken = set(input_ids), dict[ChatId, Cast](), set[BranchId]()
    for row in await tx.rows(stored):
        change = Change(**{name: getattr(row, name) for name in _NEEDED})
        if changed.isdisjoint(_cited(change)):
            continue
        if row.chat_id not in casts:
            casts[row.chat_id] = await cast_of(tx, row.chat_id)
        if not await still_stands(tx, change, casts[row.chat_id]):
            await erase(tx, row.chat_id, [change])
            woken.update(await _say_so(tx, row.chat_id, change))
    return sorted(woken)


async def withdraw_lore_of_turns(tx: Tx, turns: Sequence[Node]) -> None:
    answered = sa.select(tables.turn_inputs.c.input_id).distinct()
    answered = answered.where(tables.turn_inputs.c.node_id.in_([turn.id for turn in turns]))
    await withdraw_lore(tx, await tx.values(answered))


def _cited(change: Change) -> list[InputId]:
    cited = (change.grounds.get("asked"), *change.grounds.get("borrowed", ()))
    return [InputId(int(one)) for one in cited if one]


async def still_stands(tx: Tx, change: Change, cast: Cast) -> bool:
    """By the inputs as they now are."""
    rows = await tx.rows(tables.inputs.select().where(tables.inputs.c.id.in_(_cited(change))))
    inputs = {row.id: known_input(row) for row in rows}
    if asker := inputs.get(change.grounds.get("asked", 0)):
        request = cast.request_of(asker)
        if not (request.write if change.content else request.delete):
            return False
    return all(
        set(shared) <= set(terms(said.text))
        for input_id, shared in change.grounds.get("borrowed", {}).items()
        if (said := inputs.get(InputId(int(input_id))))
    )


async def _say_so(tx: Tx, chat_id: ChatId, change: Change) -> list[BranchId]:
    """A proposal only goes. Returns the branches that are in a place."""
    placed = [one for one in await branches_of(tx, chat_id) if one.place_id]
    for branch in placed if change.status == "landed" else ():
        if await on_line(tx, await get_node(tx, branch.head_id), change.node_id):
            await outbox.announce(tx, branch.id, "lore", tr(WITHDRAWN))
    return [one.id for one in placed]
