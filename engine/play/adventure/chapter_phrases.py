"""Messages that ask for a chapter to be planned, confirmed, reviewed or ended."""

import re
from collections.abc import Awaitable, Callable
from functools import partial

from engine.adventure.chapter_proposals import just_confirmed, proposal_of
from engine.adventure.chapters import chapter_at
from engine.play.access import table_if_any
from engine.play.adventure import chapter_planning, chapters
from engine.play.adventure.interrupting import bare
from engine.play.engine import Engine
from engine.play.phrases import Deed, InOrder, as_phrase
from engine.play.seat import Seat

_UseCase = Callable[[Engine, Seat], Awaitable[object]]

# No story begins with these, so other words may follow them.
_TRIGGER = re.compile(
    r"\W*[帮幫]回\s*(?:(?P<plan>章[节節][规規][划劃])|分析)[\s,，、:：.。!！~～]*(?P<rest>.*)",
    re.DOTALL,
)
_USE_CASES: dict[str, _UseCase] = {
    **dict.fromkeys(("落盘", "落盤", "本章结束", "本章結束"), chapters.end),
    **dict.fromkeys(("confirm", "确认", "確認"), chapter_planning.confirm),
}


def _asked_by(words: str) -> _UseCase | None:
    if not (found := _TRIGGER.fullmatch(words)):
        return _USE_CASES.get(bare(words))
    if not found["plan"]:
        return chapters.review
    if any(map(str.isalnum, found["rest"])):
        return partial(chapter_planning.edit, direction=found["rest"])
    return chapter_planning.propose


async def deed_for(engine: Engine, seat: Seat, words: str) -> Deed | InOrder | None:
    """Only in an adventure."""
    if not (use_case := _asked_by(words)):
        return None
    async with engine.db.read() as tx:
        table = await table_if_any(tx, seat)
        if not table or table.settings.style != "adventure":
            return None
        if use_case is chapter_planning.confirm:
            chapter = await chapter_at(tx, table.head)
            offered = await proposal_of(tx, table.branch.id, chapter)
            playing = chapter and chapter.phase == "playing"
            if playing and not (offered or just_confirmed(chapter, table.head)):
                return None
    if use_case in (chapters.review, chapter_planning.propose):
        return partial(use_case, engine, seat)
    return InOrder(partial(use_case, engine, as_phrase(seat)))
