"""What an edit or a deletion does to a message that is in the story, whatever it became."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from engine.adventure.assists import asked_by
from engine.errors import PlayError
from engine.names import shorten
from engine.play import playing
from engine.play.access import Table, may_play
from engine.play.adventure import assisting
from engine.play.engine import Engine
from engine.play.room import authoring
from engine.play.seat import Seat
from engine.play.table import host_narration, rolling, seating, table_phrases
from engine.store.database import Tx
from engine.story import branches, chats, inputs, tree
from engine.story.ids import PlayerId
from engine.story.inputs import Input
from engine.story.settings import settings_for
from engine.story.sources import Source, sources_of
from engine.table import sheets
from engine.table.dice import roll_of
from engine.table.dice_request import read_request

SeatOf = Callable[[PlayerId], Awaitable[Seat | None]]
"""None for someone who has left the server."""


async def hear_edit(
    engine: Engine, message_id: str, text: str, seat_of: SeatOf, *, speech: bool
) -> None:
    """Someone who could not post it now can take a message out of the story, and no more.

    So does an edit after which it is no longer `speech`, but a command.
    """
    async with engine.db.read() as tx:
        found = await sources_of(tx, [message_id])
    if not found:
        await authoring.reword(engine, [message_id], text)
    for source in found:
        async with engine.db.read() as tx:
            new = await _text_for(tx, source, text if speech or source.is_phrase else "")
        # Discord also calls it an edit when a message is pinned, or gains a link's preview.
        if new == source.text:
            continue
        if not await _may_write(engine, source, seat_of):
            async with engine.db.read() as tx:
                new = await _text_for(tx, source, "")
        await _put(engine, source, new)


async def rewrite(engine: Engine, message_ids: Sequence[str], text: str) -> None:
    """With no check of who asks. An empty text is a deletion."""
    async with engine.db.read() as tx:
        changes = {one: await _text_for(tx, one, text) for one in await sources_of(tx, message_ids)}
    await authoring.reword(engine, message_ids, text)
    plain = [one.id for one in changes if not one.is_phrase]
    if plain:
        await playing.rewrite(engine, plain, text)
    for source, new in changes.items():
        if source.is_phrase and new != source.text:
            await _put(engine, source, new)


async def _put(engine: Engine, source: Source, text: str) -> None:
    if source.node_id:
        await host_narration.reword(engine, source.node_id, text, by=source.player_id)
    else:
        await playing.rewrite(engine, [source.id], text)


async def _text_for(tx: Tx, source: Source, text: str) -> str:
    """A phrase stays what it was: only its words change."""
    words = playing.in_story(text)
    if not source.is_phrase:
        return words
    if source.node_id:
        return host_narration.reworded(table_phrases.words_after("narrate", words) or "")
    said = await inputs.input_from(tx, source.id)
    if said.kind == "roll":
        return await _roll_text(tx, source, said, table_phrases.words_after("roll", words) or "")
    if not (asked := asked_by(words)):
        return ""
    return assisting.text_of(asked.manner, shorten(asked.wish, assisting.MAX_WISH_LENGTH))


async def _roll_text(tx: Tx, source: Source, said: Input, typed: str) -> str:
    """The dice stand, or a deletion would take back a bad roll."""
    why, roll = "", roll_of(said)
    assert roll is not None
    with suppress(PlayError):
        _, why = read_request(typed, await sheets.sheet_of(tx, source.chat_id, source.player_id))
    return rolling.text_of(roll.throw, why)


async def _may_write(engine: Engine, source: Source, seat_of: SeatOf) -> bool:
    async with engine.db.read() as tx:
        chat = await chats.get_chat(tx, source.chat_id)
        settings = await settings_for(tx, chat.server_id, chat)
    if settings.table == "open" and not source.node_id:
        return True
    if not (seat := await seat_of(source.player_id)):
        return False
    async with engine.db.read() as tx:
        # The chat may have left the message's place, and any of its branches has the same seats.
        branch = (await branches.branches_of(tx, chat.id))[0]
        table = Table(seat, chat, branch, await tree.get_node(tx, branch.head_id), settings)
        if source.node_id:
            return table.is_host
        if await may_play(tx, table):
            return True
        here = await branches.branch_at(tx, seat.place_id)
    if here and here.chat_id == chat.id:
        await seating.turn_away(engine, seat, heard=False)
    return False
