"""Which of the players' words a change rests on, so that it goes when they do."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from engine.search.terms import terms
from engine.store.database import Tx
from engine.story import outbox, tables
from engine.story.branches import branches_of
from engine.story.ids import ChatId, InputId
from engine.story.inputs import Input, known_input
from engine.story.tree import Node, get_node, on_line
from engine.writing.lore.changes import Change
from engine.writing.lore.erasing import erase
from engine.writing.lore.gate import request_of
from engine.writing.lore.tables import lore_change_turns, lore_changes

TURNS_TRACED = 20
# An earlier message is a source if it has this share of an entry's terms, or the entry of its.
_BORROWED_SHARE = 0.5
_NEEDED = ("id", "title", "content", "status", "grounds", "notice_id", "node_id")
_WITHDRAWN = (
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


async def withdraw_lore(tx: Tx, chat_id: ChatId, turns: Sequence[Node]) -> None:
    """Erases the changes that these turns' inputs no longer ask for, or no longer bear out."""
    stored = (
        sa.select(lore_changes, sa.func.min(lore_change_turns.c.node_id).label("node_id"))
        .join(lore_change_turns)
        .where(lore_changes.c.chat_id == chat_id)
        .group_by(lore_changes.c.id)
    )
    if not (rows := await tx.rows(stored)):
        return
    answered = sa.select(tables.turn_inputs.c.input_id)
    answered = answered.where(tables.turn_inputs.c.node_id.in_([turn.id for turn in turns]))
    changed = await tx.rows(tables.inputs.select().where(tables.inputs.c.id.in_(answered)))
    inputs = {row.id: known_input(row) for row in changed}
    for row in rows:
        change = Change(**{name: getattr(row, name) for name in _NEEDED})
        if not _stands(change, inputs):
            await erase(tx, chat_id, [change])
            if change.status == "landed":
                await _say_so(tx, chat_id, change)


def _stands(change: Change, inputs: dict[InputId, Input]) -> bool:
    if asker := inputs.get(change.grounds.get("asked", 0)):
        request = request_of(asker)
        if not (request.write if change.content else request.delete):
            return False
    return all(
        set(shared) <= set(terms(said.text))
        for input_id, shared in change.grounds.get("borrowed", {}).items()
        if (said := inputs.get(InputId(int(input_id))))
    )


async def _say_so(tx: Tx, chat_id: ChatId, change: Change) -> None:
    for branch in await branches_of(tx, chat_id):
        if branch.place_id and await on_line(
            tx, await get_node(tx, branch.head_id), change.node_id
        ):
            await outbox.announce(tx, branch.id, "lore", _WITHDRAWN)
