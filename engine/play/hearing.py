"""What becomes of a message: some words ask for something, and the rest are inputs."""

from engine.errors import PlayError, reported
from engine.play import (
    chapter_phrases,
    interrupting,
    playing,
    seating,
    steering_phrases,
    table_phrases,
)
from engine.play.access import Spectating
from engine.play.engine import Engine
from engine.play.phrases import Deed, Phrase, listening_to
from engine.play.seat import Seat
from engine.story import branches

_PHRASES: tuple[Phrase, ...] = (
    steering_phrases.deed_for,
    chapter_phrases.deed_for,
    table_phrases.deed_for,
)


async def hear(
    engine: Engine, seat: Seat, text: str, *, addressed: bool = True, answer: bool = True
) -> bool:
    """As `playing.say`, but a phrase such as "stop" is acted on, in the background."""
    words = playing.in_story(text)
    # Most messages are in channels with no chat, and need not wait for the write lock.
    async with engine.db.read() as tx:
        branch = await branches.branch_at(tx, seat.place_id)
    if not branch:
        return addressed and await playing.say(engine, seat, text, answer=answer)
    deed = await _asked_for(engine, seat, words, addressed=addressed)
    if deed := deed or await interrupting.heed(engine, seat, branch, words, addressed=addressed):
        engine.meanwhile.start(_done(engine, seat, deed))
        return False
    return await playing.say(engine, seat, text, addressed=addressed, answer=answer)


async def is_phrase(engine: Engine, seat: Seat, text: str) -> bool:
    words = playing.in_story(text)
    return any([await phrase(engine, seat, words) for phrase in _PHRASES])


async def _asked_for(engine: Engine, seat: Seat, words: str, *, addressed: bool) -> Deed | None:
    for phrase in _PHRASES:
        if deed := await phrase(engine, seat, words):
            async with engine.db.write() as tx:
                if not (table := await listening_to(tx, seat, addressed=addressed)):
                    return None
                await branches.mark_heard(tx, table.branch.id, seat.event_id)
            return deed
    return None


async def _done(engine: Engine, seat: Seat, deed: Deed) -> None:
    """A message has no private answer, so a refusal is said in the place."""
    try:
        await deed()
    except Spectating:
        await seating.turn_away(engine, seat)
    except Exception as fault:
        error = fault if isinstance(fault, PlayError) else reported(fault, "a phrase failed")
        await playing.warn(engine, seat.place_id, str(error))
        await engine.show(seat.place_id)
