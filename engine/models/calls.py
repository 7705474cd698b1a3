"""The one way to call a model: every call is recorded with its purpose and its cost."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass

import structlog
from sqlalchemy.exc import IntegrityError

from engine.models.provider import Provider
from engine.models.request import Completion, ModelError, Request, Usage
from engine.models.tables import model_calls
from engine.store.database import Database, Tx
from engine.story.ids import ChatId

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Call:
    purpose: str
    model: str
    outcome: str
    prompt_tokens: int
    completion_tokens: int
    cached_tokens: int
    estimated: bool
    milliseconds: int


@dataclass(frozen=True, slots=True)
class Models:
    provider: Provider
    db: Database

    async def call(
        self,
        request: Request,
        *,
        purpose: str,
        chat_id: ChatId,
        on_text: Callable[[str], None] | None = None,
        on_restart: Callable[[], None] | None = None,
        halt: asyncio.Event | None = None,
    ) -> Completion:
        started = time.monotonic()

        async def record(outcome: str, answer: str, usage: Usage, **more: str) -> None:
            facts = {
                "chat_id": chat_id,
                "purpose": purpose,
                "model": request.model,
                "outcome": outcome,
                "milliseconds": round((time.monotonic() - started) * 1000),
                **asdict(usage),
            }
            (log.warning if more else log.info)("model call", **facts, **more)
            texts = {"prompt": request.messages[-1]["content"], "answer": answer}
            try:
                async with self.db.write() as tx:
                    await tx.insert(model_calls, **facts, **texts, created_at=tx.now)
            except IntegrityError:
                log.info("the chat was deleted during the call", chat_id=chat_id)

        try:
            answer = await self.provider.complete(
                request, on_text=on_text, on_restart=on_restart, halt=halt
            )
        except ModelError as error:
            await record(error.kind, "", error.usage or Usage(), detail=error.detail)
            raise
        await record(answer.finish, answer.text, answer.usage)
        return answer


async def recent_calls(tx: Tx, chat_id: ChatId, *, limit: int) -> list[Call]:
    """Newest first."""
    query = model_calls.select().where(model_calls.c.chat_id == chat_id)
    return await tx.all(Call, query.order_by(model_calls.c.id.desc()).limit(limit))
