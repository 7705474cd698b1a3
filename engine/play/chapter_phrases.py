"""Messages that ask for a chapter to be planned, confirmed, reviewed or ended."""

from collections.abc import Awaitable, Callable
from functools import partial

from engine.adventure.chapter_proposals import just_confirmed, proposal_of
from engine.adventure.chapters import chapter_at
from engine.play import chapter_planning, chapters
from engine.play.access import table_if_any
from engine.play.engine import Engine
from engine.play.interrupting import bare
from engine.play.phrases import Deed, InOrder
from engine.play.seat import Seat

_USE_CASES: dict[str, Callable[[Engine, Seat], Awaitable[object]]] = {
    **dict.fromkeys(("帮回章节规划", "幫回章節規劃"), chapter_planning.propose),
    **dict.fromkeys(("帮回分析", "幫回分析"), chapters.review),
    **dict.fromkeys(("落盘", "落盤", "本章结束", "本章結束"), chapters.end),
    **dict.fromkeys(("confirm", "确认", "確認"), chapter_planning.confirm),
}


async def deed_for(engine: Engine, seat: Seat, words: str) -> Deed | InOrder | None:
    """Only in an adventure, and only if the message is nothing else."""
    if not (use_case := _USE_CASES.get(bare(words))):
        return None
    async with engine.db.read() as tx:
        table = await table_if_any(tx, seat)
        if not table or table.settings.style != "adventure":
            return None
        if use_case is chapter_planning.confirm:
            chapter = await chapter_at(tx, table.head)
            offered = await proposal_of(tx, table.branch.id, chapter)
            if not (offered or just_confirmed(chapter, table.head)):
                return None
    deed = partial(use_case, engine, seat)
    return InOrder(deed) if use_case in (chapters.end, chapter_planning.confirm) else deed
