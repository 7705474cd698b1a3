"""Nothing is played while no chapter is in play."""

from engine.adventure.chapters import Chapter, chapter_at
from engine.errors import PlayError
from engine.locales import mention, tr
from engine.store.database import Tx
from engine.story.branches import Branch
from engine.story.settings import Settings
from engine.story.tree import Node


async def holds_play(tx: Tx, branch: Branch, settings: Settings, head: Node) -> bool:
    """Whoever lifts the hold wakes the branch's replies."""
    return await refusal(tx, settings, head) is not None


async def require_play(tx: Tx, settings: Settings, head: Node) -> None:
    """For a turn that answers no input, and so cannot be kept for later."""
    if error := await refusal(tx, settings, head):
        raise error


async def require_open_turn(tx: Tx, settings: Settings, head: Node, turn: Node) -> None:
    """A turn has no other takes once a chapter has ended or opened after it."""
    if settings.style != "adventure" or head == turn or not (chapter := await chapter_at(tx, head)):
        return
    if turn.depth < chapter.opened.depth:
        remedy = tr("`/rollback` goes back before it.") if turn.turn_number else tr("Just play on.")
        raise PlayError(
            tr("Chapter {number} has opened since that reply.", number=chapter.number),
            remedy=remedy,
        )
    if chapter.mark.kind == "chapter_end" and turn.depth < chapter.mark.depth:
        back = mention("chapter reopen" if chapter.phase == "faulted" else "rollback")
        raise PlayError(
            tr("That reply is part of chapter {number}, which has ended.", number=chapter.number),
            remedy=tr("{back} opens it again.", back=back),
        )


async def refusal(tx: Tx, settings: Settings, head: Node) -> PlayError | None:
    return out_of_play(await chapter_at(tx, head)) if settings.style == "adventure" else None


def not_open(number: int) -> PlayError:
    return PlayError(
        tr("Chapter {number} has not opened yet.", number=number),
        remedy=tr("`/chapter confirm` opens it on the plan that is offered."),
    )


def out_of_play(chapter: Chapter | None) -> PlayError | None:
    """Why no turn can be played, and what ends the wait."""
    if chapter is None or chapter.is_over:
        return not_open(chapter.number + 1 if chapter else 1)
    if chapter.phase == "faulted":
        return PlayError(
            tr("Chapter {number} has ended with a grave fault.", number=chapter.number),
            remedy=tr(
                "`/chapter reopen` goes back to play; `/chapter end anyway: True` closes it."
            ),
        )
    if chapter.phase == "playing":
        return None
    return PlayError(
        tr("Chapter {number} is opening.", number=chapter.number)
        if chapter.phase == "opening"
        else tr("Chapter {number} is being checked.", number=chapter.number),
        remedy=tr("That takes a moment."),
    )
