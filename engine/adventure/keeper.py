"""The chapters' work in the background: it takes a branch's chapter on to its next phase."""

from cachetools import LRUCache

from engine.adventure import chapter_cards, chapter_settling, marking
from engine.adventure.chapter_cards import Card
from engine.adventure.chapter_check import check
from engine.adventure.chapter_material import Material, gather
from engine.adventure.chapter_planner import draw_up, needs_of
from engine.adventure.chapter_proposals import (
    Proposal,
    drop_proposal,
    offered_after,
    proposal_of,
    put_proposal,
)
from engine.adventure.chapter_records import closed_chapters
from engine.adventure.chapter_settling import ChapterSpan, unsettled
from engine.adventure.chapters import Chapter, chapter_at
from engine.adventure.craft_wishes import length_up_to
from engine.adventure.style import compile_style
from engine.cards import library
from engine.cards.library import CardCache
from engine.days.briefing import briefing_for
from engine.locales import tr
from engine.outages import outage_of
from engine.prompt.transcript import prose_of
from engine.settlement import owed
from engine.settlement.asking import Side
from engine.store.database import Database, Tx
from engine.story import branches, chats, tree, turns
from engine.story.branches import Branch
from engine.story.ids import BranchId
from engine.story.tree import Node
from engine.world.scribe import Scribe
from engine.world.settler import Settler

_BRANCHES_CACHED = 10_000

Standing = tuple[Branch, Node, Chapter | None]


class ChapterKeeper:
    def __init__(self, db: Database, side: Side, cards: CardCache, scribe: Scribe) -> None:
        self._db, self._side, self._cards = db, side, cards
        span, forget = ChapterSpan(db, side, cards), chapter_settling.forget_attempt
        self._settler = Settler(db, scribe, "chapter", span, unsettled, forget)
        # A chat's style is fixed when it starts, so the turns of a plain one need not look.
        self._adventures: LRUCache[BranchId, bool] = LRUCache(_BRANCHES_CACHED)

    async def behind(self) -> list[Branch]:
        return await self._settler.behind()

    async def take_over(self, branch: Branch) -> None:
        await self._settler.take_over(branch)

    async def catch_up(self, branch_id: BranchId) -> None:
        if not await self._is_adventure(branch_id):
            return
        async with self._db.read() as tx:
            if not (standing := await _standing(tx, branch_id)):
                return
            debt = await owed.owed_by(tx, branch_id, kind="chapter")
        branch, head, chapter = standing
        try:
            if chapter and chapter.phase == "opening":
                await self._compile(chapter)
            elif chapter and chapter.phase == "checking":
                await self._check(branch, chapter)
            async with self._db.read() as tx:
                waiting = await unsettled(tx, head)
            if waiting and await self._settler.worth_trying(branch, debt):
                await self._settler.settle_all(branch_id, head, waiting)
            await self._draw_up(branch_id)
            more = await self._show(branch_id)
        except Exception as fault:
            if outage_of(fault):
                raise
            await self._settler.put_off(branch_id, head, fault)
            return
        if waiting or debt or more:
            await self._settler.reckon(branch_id, head, more=more)

    async def _is_adventure(self, branch_id: BranchId) -> bool:
        if branch_id not in self._adventures:
            async with self._db.read() as tx:
                if not (branch := await branches.get_branch(tx, branch_id)):
                    return False
                chat = await chats.get_chat(tx, branch.chat_id)
            self._adventures[branch_id] = chat.settings.get("style") == "adventure"
        return self._adventures[branch_id]

    async def _compile(self, chapter: Chapter) -> None:
        async with self._db.read() as tx:
            briefing = await briefing_for(tx, self._cards, chapter.opened.chat_id)
            last = await turns.read_turn(tx, await tree.last_turn(tx, chapter.opened))
        occasion, story = (
            briefing.occasion("style", None, []),
            prose_of(last.reply) or briefing.premise,
        )
        style = await compile_style(self._side, occasion, chapter.settings, story)
        async with self._db.write() as tx:
            await marking.put_style(tx, chapter, style)

    async def _check(self, branch: Branch, chapter: Chapter) -> None:
        """Unless it has a grave fault, the end is accepted."""
        end = chapter.mark
        await self._settler.recorded(branch.id, end)
        async with self._db.read() as tx:
            material = await gather(tx, self._cards, chapter, end)
        report = await check(self._side, material)
        async with self._db.write() as tx:
            overtaken = await _is_overtaken(tx, material)
            first = not overtaken and await marking.put_report(tx, end.id, report)
            if first and not report.is_grave:
                await marking.accept(tx, branch.id, end, by=chapter.marked_by)
        if overtaken:
            await self._check(branch, chapter)

    async def _draw_up(self, branch_id: BranchId) -> None:
        async with self._db.read() as tx:
            if not (standing := await _standing(tx, branch_id)):
                return
            _, head, chapter = standing
            if not (asked := await proposal_of(tx, branch_id, chapter)):
                return
            last = await tree.last_turn(tx, head)
            other_greeting = not (chapter or asked.edited_by) and asked.turn_id != last.id
            if asked.plan and not other_greeting:
                return
            material = await gather(tx, self._cards, chapter, head)
            needs = asked.needs
            if needs is None:
                cast = [
                    await self._cards.card(tx, one)
                    for one in await library.cast_of(tx, head.chat_id)
                ]
                needs = needs_of(cast, material, asked.setup)
        drawn = await draw_up(self._side, material, asked)
        drawn = drawn.model_copy(update={"turn_id": last.id, "needs": needs})
        async with self._db.write() as tx:
            now = await _standing(tx, branch_id, lock=True)
            # Whatever a player has done meanwhile stands, and has woken this work again.
            same = now and offered_after(now[2]) == offered_after(chapter)
            if not (now and same and await proposal_of(tx, branch_id, chapter) == asked):
                return
            if not await _is_overtaken(tx, material):
                await put_proposal(tx, branch_id, chapter, drawn)
                await chapter_cards.offer_plan(tx, branch_id, now[1], chapter, drawn)
                return
        await self._draw_up(branch_id)

    async def _show(self, branch_id: BranchId) -> bool:
        """See that the place has the card that its chapter calls for, and no other that waits.

        Returns whether there is work left.
        """
        async with self._db.write() as tx:
            if not (standing := await _standing(tx, branch_id, lock=True)):
                return False
            branch, head, chapter = standing
            proposal = await proposal_of(tx, branch_id, chapter)
            if chapter and chapter.phase == "closed" and branch.place_id:
                await _show_end(tx, branch, chapter)
            if branch.place_id:
                await _ask(tx, standing, proposal)
            if chapter and chapter.phase == "playing" and branch.place_id:
                await _suggest_closing(tx, branch, head, chapter)
        busy = chapter is not None and chapter.phase in ("opening", "checking")
        scene_due = chapter is not None and chapter.phase == "playing" and chapter.scene_due
        return busy or scene_due or bool(proposal and not proposal.plan)


async def _standing(tx: Tx, branch_id: BranchId, *, lock: bool = False) -> Standing | None:
    if not (branch := await branches.get_branch(tx, branch_id, lock=lock)):
        return None
    head = await tree.get_node(tx, branch.head_id)
    return branch, head, await chapter_at(tx, head)


async def _is_overtaken(tx: Tx, material: Material) -> bool:
    """Whether any of the chat's text has been edited, deleted or forgotten since it was read."""
    chat = material.briefing.chat
    return (await chats.get_chat(tx, chat.id)).edition != chat.edition


async def _show_end(tx: Tx, branch: Branch, chapter: Chapter) -> None:
    """A rollback took it down, and an undo or a load has come back to that end."""
    if not await chapter_cards.showing(tx, branch, "end", chapter.mark):
        for closed in await closed_chapters(tx, chapter, first=chapter.number):
            await chapter_cards.announce_end(tx, branch.id, closed.end, closed.record)


async def _ask(tx: Tx, standing: Standing, proposal: Proposal | None) -> None:
    """A rollback, a load or a move to another place may have taken the card away."""
    branch, head, chapter = standing
    faulted = chapter if chapter and chapter.phase == "faulted" else None
    drawn = proposal if proposal and proposal.plan else None
    shown = None
    if faulted or drawn:
        card: Card = "faults" if faulted else "plan"
        shown = await chapter_cards.showing(tx, branch, card, chapter.mark if chapter else None)
    await chapter_cards.retract(tx, branch.id, but=shown)
    if shown:
        return
    if faulted:
        await chapter_cards.offer_way_back(tx, branch.id, faulted)
    elif drawn and (chapter is None or chapter.is_over):
        await chapter_cards.offer_plan(tx, branch.id, head, chapter, drawn)
    elif drawn:
        await drop_proposal(tx, branch.id, chapter)


async def _suggest_closing(tx: Tx, branch: Branch, head: Node, chapter: Chapter) -> None:
    past = chapter.settings.chapter_length + 1
    if chapter.mark.kind == "chapter_reopen" or await length_up_to(tx, chapter, head, past) < past:
        return
    if not await chapter_cards.showing(tx, branch, "length", chapter.opened):
        text = tr(
            "Chapter {number} has reached its length. End it whenever it suits you.",
            number=chapter.number,
        )
        await chapter_cards.announce(tx, branch.id, head, "length", text, about=chapter.opened.id)
