"""Keeps the recaps of a chat's players up to date, for that chat and their others."""

from dataclasses import dataclass, replace

import sqlalchemy as sa

from engine.cards import library
from engine.cards.library import CardCache
from engine.errors import reported
from engine.locks import Locks
from engine.memory.across import copies, progress
from engine.memory.across import recaps as stored
from engine.memory.across.acquaintances import (
    Acquaintance,
    find_acquaintance,
    present_in,
    strangers,
)
from engine.memory.across.echoes import echoes_at, leave_trace
from engine.memory.across.handbook import shelve
from engine.memory.across.progress import Progress
from engine.memory.across.stretches import account_of, last_played, stretch_ends
from engine.memory.across.tables import recaps
from engine.memory.across.writing import PURPOSE, Draft, Materials, write_recap
from engine.memory.indexing import Indexer
from engine.models.call_texts import forget_texts
from engine.models.calls import Occasion
from engine.models.request import ModelError, OverBudget
from engine.settlement.answers import sentences
from engine.settlement.asking import Side
from engine.store.database import Tx
from engine.story import chats, tree
from engine.story.branches import Branch
from engine.story.carried import carried_at
from engine.story.chats import Chat, held_edition
from engine.story.players import players_of
from engine.story.settings import settings_for
from engine.story.tables import nodes, turn_inputs
from engine.story.tree import Node
from engine.story.witness import Viewpoint, gaps_in

# A later take of an erased turn is erased too, and so is a late reply to what was said before.
_ERASED = sa.or_(
    sa.func.coalesce(nodes.c.take_of, nodes.c.id) <= sa.bindparam("node"),
    sa.exists().where(
        turn_inputs.c.node_id == nodes.c.id, turn_inputs.c.input_id <= sa.bindparam("input")
    ),
)


@dataclass(frozen=True, slots=True)
class _Start:
    """What a chat's recap says so far, and the depth at which it leaves off."""

    draft: Draft
    depth: int


class RecapKeeper:
    def __init__(self, indexer: Indexer, side: Side, cards: CardCache) -> None:
        self._db, self._side, self._cards = indexer.db, side, cards
        self._locks = Locks()

    async def catch_up(self, branch: Branch, head: Node) -> None:
        if strangers(self._db).get(branch.chat_id):
            return
        async with self._db.read() as tx:
            present = {known.id: known for known in await present_in(tx, branch)}
            expected = [] if head.turn_number else await progress.expected_in(tx, branch.chat_id)
            unswept = await copies.unswept(tx)
        await copies.sweep(self._db, unswept)
        for known in (*present.values(), *(one for one in expected if one.id not in present)):
            async with self._locks[known.id]:
                async with self._db.read() as tx:
                    due = await progress.due_chats(tx, known, head, present=known.id in present)
                for chat in due:
                    if not await self._try(known, chat):
                        break

    async def _try(self, known: Acquaintance, due: Progress) -> bool:
        """Returns whether to go on to the player's next chat."""
        try:
            return await self._recap(known, due)
        except OverBudget:
            return False
        except ModelError as error:
            problem = error.problem
        except Exception as fault:
            # This backs off as the model's failures do, since it may follow a paid call.
            problem = reported(fault, "a recap failed", chat_id=due.chat_id).problem
        async with self._db.write() as tx:
            if await held_edition(tx, due.chat_id) is not None:
                await progress.mark_failed(tx, known, due, problem)
        return False

    async def _recap(self, known: Acquaintance, due: Progress) -> bool:
        async with self._db.read() as tx:
            if not await _still_wanted(tx, known):
                return False
            if not (head := await tree.find_node(tx, due.chat_id, due.head_id)):
                return True
            chat = await chats.get_chat(tx, due.chat_id)
            start, ends = await _lacking(tx, known, head)
        occasion = Occasion(PURPOSE, chat.server_id, chat.id, known.player_id, [])
        for cited in ends:
            async with self._db.read() as tx:
                if not await tree.find_node(tx, chat.id, cited.id):
                    return True
                given = await self._gather(tx, known, chat, start, cited)
            draft = await write_recap(self._side, given, occasion)
            async with self._db.write() as tx:
                if not await _may_commit(tx, known, chat):
                    return True
                if draft.story or draft.facts:
                    await _add(tx, known, cited, given, draft)
                    await shelve(tx, known.id, chat.id)
            start = _Start(draft, cited.depth + 1)
        async with self._db.write() as tx:
            if await _may_commit(tx, known, chat):
                if not ends:
                    # After a rollback, an earlier recap may speak for the chat.
                    await shelve(tx, known.id, chat.id)
                await progress.mark_seen(tx, known, due)
        return True

    async def _gather(
        self, tx: Tx, known: Acquaintance, chat: Chat, start: _Start, cited: Node
    ) -> Materials:
        viewpoint = await _viewpoint(tx, known, cited) if chat.ensemble else None
        account = await account_of(tx, cited, from_depth=start.depth, viewpoint=viewpoint)
        if known.erased_through:
            since = [one for one in account.stretches if one.first_depth >= start.depth]
            account = replace(account, stretches=since)

        spoke = [(said.player_id, said.name) for turn in account.turns for said in turn.inputs]
        enrolled = [
            (p.player_id, p.name) for p in await players_of(tx, chat.id) if p.first_played_at
        ]
        name = dict([*enrolled, *spoke])[known.player_id]
        others = {other for player, other in (*enrolled, *spoke) if player != known.player_id}
        card = await self._cards.card(tx, await library.lead_card(tx, chat.id))
        return Materials(
            player_id=known.player_id,
            name=name,
            character=card.speaker,
            others=sorted(others),
            language=(await settings_for(tx, chat.server_id, chat)).language,
            before=start.draft,
            account=account,
            echoes=await echoes_at(tx, known.id, cited, (name, card.speaker)),
        )


async def _viewpoint(tx: Tx, known: Acquaintance, at: Node) -> Viewpoint:
    """A character takes to its other chats only what it witnessed in this one."""
    cast = await library.castings(tx, at.chat_id)
    known_to = next((one.known_to for one in cast if one.stored.id == known.card_id), 0)
    gaps = gaps_in(await carried_at(tx, at)).get(known.card_id, "" if at.id <= known_to else "all")
    return Viewpoint(known.card_id, known_to, gaps)


async def _lacking(tx: Tx, known: Acquaintance, head: Node) -> tuple[_Start, list[Node]]:
    """Where the chat's recap leaves off, and the ends of the stretches that it lacks."""
    start = _Start(Draft("", []), 1)
    if not (cited := await last_played(tx, head, known.player_id)):
        return start, []
    standing = (one for one in await stored.standing(tx, [known.id]) if one.chat_id == head.chat_id)
    base = next(standing, None)
    if base and (recap := (await stored.read_recaps(tx, [base.id])).get(base.id)):
        start = _Start(Draft(recap.story, recap.facts), base.depth + 1)
    elif known.erased_through:
        marks = {"node": known.erased_through, "input": known.erased_inputs}
        if erased := await tree.nearest(tx, cited, _ERASED, **marks):
            start = replace(start, depth=erased.depth + 1)
    if cited.depth < start.depth:
        return start, []
    return start, await stretch_ends(tx, cited, known.player_id, from_depth=start.depth)


async def _may_commit(tx: Tx, known: Acquaintance, chat: Chat) -> bool:
    """Takes the locks. If what was read may no longer be used, it leaves the call log too."""
    unchanged = await held_edition(tx, chat.id) == chat.edition
    if await _still_wanted(tx, known, lock=True) and unchanged:
        return True
    await forget_texts(tx, chat.id, purposes=(PURPOSE,))
    return False


async def _still_wanted(tx: Tx, known: Acquaintance, *, lock: bool = False) -> bool:
    now = await find_acquaintance(tx, known.card_id, known.player_id, lock=lock)
    return now is not None and now.enabled and _erasure(now) == _erasure(known)


def _erasure(known: Acquaintance) -> tuple[int, int]:
    return known.erased_through, known.erased_inputs


async def _add(tx: Tx, known: Acquaintance, cited: Node, given: Materials, draft: Draft) -> None:
    await tx.insert(
        recaps,
        acquaintance_id=known.id,
        chat_id=cited.chat_id,
        node_id=cited.id,
        name=given.name,
        story=draft.story,
        facts=draft.facts,
        played_at=await tx.value(sa.select(nodes.c.created_at).filter_by(id=cited.id)),
        created_at=tx.now,
    )
    lines = [*sentences(draft.story), *draft.facts]
    await leave_trace(tx, known.id, cited.chat_id, lines, (given.name, given.character))
