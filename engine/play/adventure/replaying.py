"""Taking the last turn back, and playing it again with new dice."""

from engine.adventure import gate
from engine.errors import NotAllowed, PlayError
from engine.locales import tr
from engine.play.adventure.cutting import (
    breaking_in,
    can_take_back,
    cut_off,
    pause,
    take_back,
    write_again,
)
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.story import outbox, tree, turns

REPLAYED = "replayed"


async def replay(engine: Engine, seat: Seat) -> None:
    """A turn whose reply is being written, or has failed, counts as the last."""
    async with breaking_in(engine, seat) as (tx, table, underway):
        await gate.require_play(tx, table.settings, table.head)
        said, last = underway.said, None
        if any(one.status == "waiting" for one in said) and not underway.writing:
            raise PlayError(tr("The next turn has begun."), remedy=tr("Wait for its reply."))
        if underway.origin in ("swipe", "continue") or not (said or underway.writing):
            last = await turns.read_turn(tx, await tree.last_turn(tx, table.head))
            if last.reply.origin == "narration" or not await can_take_back(tx, table, last):
                raise PlayError(
                    tr(
                        "There is no turn to play again: the last is a greeting or a host's own"
                        " words, or its day or chapter is closed."
                    ),
                    remedy=tr("Play on, or go back further with `/rollback`."),
                )
            table.require_own([last], tr("play it again"))
        elif said and not table.is_host and seat.player_id not in {one.player_id for one in said}:
            raise NotAllowed(tr("Only a host, or whoever played that turn, can play it again."))
        await cut_off(tx, table, underway)
        await take_back(tx, table, last, said, "waiting", new_dice=True)
        text = tr("{name} took the turn back, to play it with new dice.", name=seat.name)
        if scene := not any(one.text for one in (*said, *(last.inputs if last else ()))):
            await pause(tx, table, text, "scene", what=REPLAYED)
        else:
            await outbox.announce(tx, table.branch.id, "steering", text, what=REPLAYED)
    engine.chores.wake(table.branch.id)
    if not scene:
        engine.replies.wake(table.branch.id)
        return
    # The reply that was cut off has to let go first.
    async with engine.turn_locks[table.branch.id]:
        pass
    await write_again(engine, seat)
