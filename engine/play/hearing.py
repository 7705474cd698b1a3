"""What becomes of a message: some words ask for something, and the rest are inputs."""

from dataclasses import replace
from functools import partial

from engine.errors import PlayError, reported
from engine.memory.across.circles import ALONE
from engine.outages import outage_of
from engine.play import playing
from engine.play.access import Spectating
from engine.play.adventure import chapter_phrases, interrupting, steering_phrases
from engine.play.engine import Engine
from engine.play.phrases import Deed, InOrder, Phrase, listening_to
from engine.play.room import authoring
from engine.play.seat import Seat
from engine.play.table import seating, table_phrases
from engine.story import branches, outbox
from engine.story.branches import Branch
from engine.writing.author.rooms import room_at

_PHRASES: tuple[Phrase, ...] = (
    steering_phrases.deed_for,
    chapter_phrases.deed_for,
    table_phrases.deed_for,
)


async def hear(
    engine: Engine,
    seat: Seat,
    text: str,
    *,
    addressed: bool = True,
    answer: bool = True,
    refusal: str = "",
) -> bool:
    """As `playing.say`, but a phrase such as "stop" is acted on.

    With a `refusal`, words that are no phrase get that answer, and stay out of the story.
    """
    words = playing.in_story(text)
    # Most messages are in channels with no chat, and need not wait for the write lock.
    async with engine.db.read() as tx:
        branch = await branches.branch_at(tx, seat.place_id)
        in_place = seat.direct or seat.seen_by == ALONE
        room = await room_at(tx, seat.place_id) if in_place or not branch else None
    if room and room.is_open:
        await authoring.hear(engine, seat, room, text, refusal=refusal)
        return False
    if not branch:
        return addressed and await playing.say(engine, seat, text, answer=answer)
    deed = await _asked_for(engine, seat, words)
    if refusal and not deed:
        deed = InOrder(partial(_refuse, engine, seat, refusal))
    if deed:
        async with engine.db.read() as tx:
            listening = await listening_to(tx, seat, addressed=addressed)
        if listening:
            await _act(engine, seat, branch, deed, answer=answer)
            return False
    elif deed := await interrupting.heed(engine, seat, branch, words, addressed=addressed):
        engine.meanwhile.start(_done(engine, seat, deed))
        return False
    return await playing.say(engine, seat, text, addressed=addressed, answer=answer)


async def cut_in_ahead(engine: Engine, seat: Seat, text: str, *, addressed: bool) -> bool:
    """For "stop" that is queued behind a phrase, which waits for the very reply that it would cut.

    Returns whether it was acted on. If so, `pass_over` it when its turn comes.
    """
    words = playing.in_story(text)
    if not interrupting.cuts_in(words):
        return False
    async with engine.db.read() as tx:
        if not (branch := await branches.branch_at(tx, seat.place_id)):
            return False
    # The place is still heard only as far as before the phrase.
    unheard = replace(seat, event_id=branch.heard_id)
    if deed := await interrupting.heed(engine, unheard, branch, words, addressed=addressed):
        engine.meanwhile.start(_done(engine, seat, deed))
    return bool(deed)


async def pass_over(engine: Engine, seat: Seat) -> None:
    async with engine.db.write() as tx:
        if branch := await branches.branch_at(tx, seat.place_id):
            await branches.mark_heard(tx, branch.id, seat.event_id)


async def is_phrase(engine: Engine, seat: Seat, text: str) -> bool:
    return bool(await _asked_for(engine, seat, playing.in_story(text)))


async def _asked_for(engine: Engine, seat: Seat, words: str) -> Deed | InOrder | None:
    for phrase in _PHRASES:
        if deed := await phrase(engine, seat, words):
            return deed
    return None


async def _act(
    engine: Engine, seat: Seat, branch: Branch, deed: Deed | InOrder, *, answer: bool
) -> None:
    if isinstance(deed, InOrder):
        # As the engine's task it ends with the engine, and the message is then read back.
        await engine.meanwhile.start_watched(_done(engine, seat, deed.deed, in_order=True))
    async with engine.db.write() as tx:
        await branches.mark_heard(tx, branch.id, seat.event_id)
    if not isinstance(deed, InOrder):
        engine.meanwhile.start(_done(engine, seat, deed))
    elif answer:
        engine.replies.wake(branch.id)
        engine.meanwhile.start(_done(engine, seat, partial(engine.show, seat.place_id)))


async def _done(engine: Engine, seat: Seat, deed: Deed, *, in_order: bool = False) -> None:
    """A message has no private answer, so a refusal is said in the place."""
    try:
        await deed()
    except Spectating:
        await seating.turn_away(engine, seat)
    except Exception as fault:
        if in_order and outage_of(fault):
            raise  # It is not heard yet, and so is read back.
        error = fault if isinstance(fault, PlayError) else reported(fault, "a phrase failed")
        if in_order:
            await _refuse(engine, seat, error.message)
            await engine.show(seat.place_id)
        else:
            warn = partial(_warn, engine, seat, error.message)
            await engine.recovery.attempt(warn, warn)


async def _warn(engine: Engine, seat: Seat, text: str) -> None:
    await playing.warn(engine, seat.place_id, text)
    await engine.show(seat.place_id)


async def _refuse(engine: Engine, seat: Seat, text: str) -> None:
    """Once, however the process ends."""
    async with engine.db.write() as tx:
        if branch := await branches.branch_at(tx, seat.place_id):
            await outbox.announce(tx, branch.id, "warning", text)
            await branches.mark_heard(tx, branch.id, seat.event_id)
