"""A host's own words in the story: a turn that no model writes."""

from dataclasses import replace

from engine.adventure.gate import require_play
from engine.errors import PlayError
from engine.files import storable_text
from engine.names import check_length
from engine.play.access import table_of
from engine.play.engine import Engine
from engine.play.moves import between_turns, moved
from engine.play.seat import Seat
from engine.play.voices import company_before
from engine.prompt.clean import split_options
from engine.story import branches, turns
from engine.story.carried import carried_at
from engine.story.turns import Part, Reply
from engine.table.cast import NARRATOR_NAME
from engine.table.choices import typed_options

MAX_NARRATION_LENGTH = 4000


async def check_may_narrate(engine: Engine, seat: Seat) -> None:
    async with engine.db.read() as tx:
        (await table_of(tx, seat, to_play=True)).require_host("narrate")


async def narrate_as_host(engine: Engine, seat: Seat, typed: str) -> None:
    """It follows any reply that is being written. It may end with options, as a reply may."""
    await check_may_narrate(engine, seat)
    check_length(typed, MAX_NARRATION_LENGTH, of="A narration")
    text, options = split_options(storable_text(typed))
    if not (text := text.strip()):
        raise PlayError("There is nothing to narrate.", remedy="Say what happens.")
    async with between_turns(engine, seat), engine.db.write() as tx:
        table = await table_of(tx, seat, to_play=True)
        head, settings = table.head, table.settings
        await require_play(tx, settings, head)
        if settings.style == "adventure":
            options = typed_options(options, actions_alone=False)
        carried = await carried_at(tx, head)
        reply = Reply(
            parts=(Part(settings.narrator or NARRATOR_NAME, None, text),),
            options=options,
            origin="narration",
            prefix=await turns.last_prefix(tx, head),
        )
        if company := await company_before(engine, tx, table.chat, head):
            reply = replace(reply, audience=company.audience)
            carried |= company.knowledge_after(head, carried)
        turn = await turns.add_turn(tx, head, (), reply, revisions={}, carried=carried)
        await branches.move_head(tx, table.branch, turn.id)
    if table.branch.wait_due_at is not None:
        engine.replies.wake(table.branch.id)
    await moved(engine, table.branch)
