"""A private question about the story, asked from outside it. Only its cost is kept."""

from zoneinfo import ZoneInfo

from engine.errors import PlayError
from engine.files import storable_text
from engine.locales import tr
from engine.locks import Locks
from engine.models.calls import Occasion
from engine.models.request import Message, ModelError, Request
from engine.names import check_length
from engine.play.access import Table, require_seat, require_voice, table_of
from engine.play.core import Core
from engine.play.seat import Seat
from engine.play.sitting import sitting_for
from engine.prompt.transcript import as_text
from engine.settlement.asking import Side
from engine.store.database import Tx
from engine.writing.revising.btw import Question, briefing

PURPOSE = "btw"
MAX_QUESTION_LENGTH = 1000

_MOST_TOKENS = 8000
_RULES_TOKENS = 200
_TEMPERATURE = 0.3
_ASKING = Locks()


async def check_may_ask(core: Core, seat: Seat) -> None:
    async with core.db.read() as tx:
        await _table(tx, seat)


async def ask_aside(core: Core, seat: Seat, text: str) -> str:
    """It takes no turn lock, and reads the story as it stands."""
    check_length(text, MAX_QUESTION_LENGTH, of="A question")
    if not (text := storable_text(text).strip()):
        raise PlayError(tr("There is no question."), remedy=tr("Ask something about the story."))
    async with core.db.read() as tx:
        table = await _table(tx, seat)
        question = await _question(core, tx, table, text)
    chat, side = table.chat, Side(core.models, core.config)
    if (asking := _ASKING[chat.id, seat.player_id]).locked():
        raise PlayError(tr("Your last question is still being answered."))
    async with asking:
        room_tokens = min(side.room(text, question.content_rule) - _RULES_TOKENS, _MOST_TOKENS)
        rules = await briefing(core.features.indexer, question, room_tokens=max(room_tokens, 0))
        messages = [Message(role="system", content=rules), Message(role="user", content=text)]
        answer = await core.models.call(
            Request(core.config.side, messages, side.answer_tokens, _TEMPERATURE, "off"),
            Occasion(PURPOSE, chat.server_id, chat.id, seat.player_id, [], private=True),
        )
    if not (said := storable_text(answer.text).strip()):
        raise ModelError(kind="empty")
    return said if answer.finish == "stop" else f"{said}…"


async def _table(tx: Tx, seat: Seat) -> Table:
    """It costs money, so it is for those who may play, though the chat be paused."""
    table = await table_of(tx, seat)
    require_voice(table)
    await require_seat(tx, table)
    return table


async def _question(core: Core, tx: Tx, table: Table, text: str) -> Question:
    seat, settings = table.seat, table.settings
    sitting = await sitting_for(core, tx, table.chat, settings, age_restricted=seat.age_restricted)
    lead = f"{sitting.card.speaker}: {sitting.stored.pitch}".removesuffix(": ")
    cast = [lead, *(name for name in sitting.cast if name != sitting.card.speaker)]
    names = {one.player_id: one.name for one in sitting.players}
    return Question(
        text,
        names.get(seat.player_id, seat.name),
        table.head,
        list(map(as_text, cast)),
        sitting.content_rule,
        ZoneInfo(settings.time_zone),
    )
