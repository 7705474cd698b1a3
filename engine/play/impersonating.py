"""Having the lead draft a player's next line, which only that player sees until they say it."""

import re

import sqlalchemy as sa

from engine.cards import library
from engine.errors import PlayError, Stale
from engine.files import storable_text
from engine.locales import tr
from engine.lore.sandbox import in_pattern_thread
from engine.models.calls import Occasion
from engine.names import check_length, shorten
from engine.play import playing
from engine.play.access import table_of
from engine.play.engine import Engine
from engine.play.moves import holding
from engine.play.prepare import prepare
from engine.play.seat import Seat
from engine.play.swipes import MAX_NOTE_LENGTH
from engine.play.take import Take
from engine.prompt.agency import Guard, label
from engine.prompt.clean import clean, split_options, without_echoes
from engine.story import players, tree
from engine.story.ids import NodeId
from engine.tavern.tables import impersonations

MAX_DRAFT_LENGTH = 1_500


async def impersonate(engine: Engine, seat: Seat, hint: str = "") -> tuple[NodeId, str]:
    """Returns the turn that the draft answers, and the draft. The story is not changed."""
    check_length(hint, MAX_NOTE_LENGTH, of="A hint")
    async with holding(engine, seat) as table:
        async with engine.db.write() as tx:
            cast = await library.speakers(tx, engine.cards, table.chat.id)
            name = await players.enrol(
                tx, table.chat, seat.player_id, seat.name, cast=cast, plays=False
            )
            last = await tree.last_turn(tx, table.head)
        take = Take(
            origin="reply",
            parent=table.head,
            inputs=[],
            note=storable_text(hint).strip(),
            asked_by=seat.player_id,
            as_player=name,
        )
        prepared = await prepare(engine, table.branch, take)
    others = [one for one in prepared.sitting.names if one != name]
    occasion = Occasion("impersonate", table.chat.server_id, table.chat.id, seat.player_id, [])
    on_text = (lambda _: None) if prepared.request.streams else None
    answer = await engine.models.call(prepared.request, occasion, on_text=on_text)
    if not (text := await in_pattern_thread(_own_words, answer.text, name, cast, others)):
        raise PlayError(
            tr("The model wrote nothing for you."), remedy=tr("Try again, with a hint.")
        )
    async with engine.db.write() as tx:
        if not await tree.find_node(tx, table.chat.id, last.id):
            raise Stale(tr("The chat was deleted."))
        await tx.put(impersonations, node_id=last.id, player_id=seat.player_id, text=text)
    return last.id, text


async def draft_for(engine: Engine, seat: Seat, at: NodeId) -> str:
    """The player's latest draft in answer to that turn, which must still be the last."""
    async with engine.db.read() as tx:
        table = await table_of(tx, seat, to_play=True)
        query = sa.select(impersonations.c.text).filter_by(node_id=at, player_id=seat.player_id)
        text = await tx.value(query)
        if not text or (await tree.last_turn(tx, table.head)).id != at:
            raise Stale(
                tr("That draft is out of date."), remedy=tr("`/play impersonate` writes another.")
            )
    return str(text)


async def say_draft(engine: Engine, seat: Seat, at: NodeId) -> None:
    text = await draft_for(engine, seat, at)
    async with engine.db.write() as tx:
        # Of two quick presses, only one finds it.
        if not await tx.run(
            impersonations.delete().filter_by(node_id=at, player_id=seat.player_id)
        ):
            raise Stale(tr("You have already said that."))
    await playing.choose(engine, seat, at, text)


def _own_words(answer: str, name: str, cast: list[str], others: list[str]) -> str:
    text = split_options(without_echoes(answer))[0]
    text = re.sub(rf"\A\s*{label([name])}", "", text)
    text = re.split(rf"(?m)^{label(cast)}", text)[0]
    if others:
        text = clean(text, speaker=name, guard=Guard(others, assisted=[name])).text
    return shorten(text.strip(), MAX_DRAFT_LENGTH)
