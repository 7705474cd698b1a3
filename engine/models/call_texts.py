"""The text that the call log keeps, and forgetting it when what it quotes is gone."""

from collections.abc import Sequence

import sqlalchemy as sa

from engine.files import storable_text
from engine.models.tables import call_inputs, call_texts, model_calls
from engine.store.database import Tx
from engine.story.ids import ChatId, InputId
from engine.story.inputs import chats_of
from engine.story.tables import chats

_CHAT = sa.select(chats.c.id).where(chats.c.id == sa.bindparam("id"))


async def keep_text(
    tx: Tx,
    call_id: int,
    chat_id: ChatId | None,
    quotes: Sequence[InputId],
    prompt: str,
    answer: str,
) -> None:
    if not await tx.value(_CHAT, id=chat_id):
        return  # There is no chat, or it was deleted during the call.
    texts = {"prompt": storable_text(prompt), "answer": storable_text(answer)}
    await tx.insert(call_texts, call_id=call_id, chat_id=chat_id, **texts)
    await tx.insert_many(call_inputs, [{"call_id": call_id, "input_id": i} for i in quotes])


async def forget_quotes(tx: Tx, input_ids: Sequence[InputId]) -> None:
    quoting = sa.select(call_inputs.c.call_id).where(call_inputs.c.input_id.in_(input_ids))
    await tx.run(call_texts.delete().where(call_texts.c.call_id.in_(quoting)))
    for chat_id in await tx.values(chats_of(input_ids)):
        await forget_rounds(tx, chat_id)


async def forget_rounds(tx: Tx, chat_id: ChatId) -> None:
    """What tools gave may quote anything in the chat, so it goes whenever anything does."""
    made = sa.select(model_calls.c.id).filter_by(chat_id=chat_id).where(model_calls.c.rounds > 0)
    await tx.run(call_texts.delete().where(call_texts.c.call_id.in_(made)))


async def forget_texts(tx: Tx, chat_id: ChatId, *, purposes: Sequence[str]) -> None:
    """For calls that quote no input themselves, but what was derived from some."""
    made = sa.select(model_calls.c.id).where(
        model_calls.c.chat_id == chat_id, model_calls.c.purpose.in_(purposes)
    )
    await tx.run(call_texts.delete().where(call_texts.c.call_id.in_(made)))


def made_since(chat_id: ChatId, moment: float) -> sa.ColumnElement[bool]:
    """Whether a row of `call_texts` is of one of the chat's calls from then on."""
    made = sa.select(model_calls.c.id).filter_by(chat_id=chat_id)
    return call_texts.c.call_id.in_(made.where(model_calls.c.created_at >= moment))


async def forget_since(tx: Tx, chat_id: ChatId, moment: float) -> None:
    """For words that are no input's, and which any later call may quote."""
    await tx.run(call_texts.delete().where(made_since(chat_id, moment)))
