"""The one way to call a model: every call is recorded with its purpose and its cost."""

import asyncio
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import asdict, dataclass
from typing import Protocol

import sqlalchemy as sa
import structlog
from cachetools import LRUCache

from engine import metrics
from engine.files import storable_text
from engine.models.cache_markers import CALLS_JUDGED, Pace, shared_opening
from engine.models.call_texts import keep_text
from engine.models.counting import Calibration, estimate_prompt, keep_calibration, read_calibration
from engine.models.echoes import texts_of, without_echoes
from engine.models.fallback import Fallback
from engine.models.provider import Provider
from engine.models.request import Completion, ModelError, OnCall, Request, Usage
from engine.models.tables import model_calls
from engine.models.tokens import estimate_tokens
from engine.store.database import Database, Tx
from engine.story.ids import ChatId, InputId, PlayerId, ServerId

log = structlog.get_logger()

LEAD_PURPOSES = ("reply", "swipe", "continue", "scene", "impersonate", "whisper")

_BY_THE_LEAD = (*LEAD_PURPOSES, "revise", "btw", "author", "card")
# These are composed again, shorter, if a model finds them too long.
_COMPOSED_AGAIN = ("reply", "swipe", "continue", "scene", "author")
_PACES_KEPT = 5_000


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
class Occasion:
    """Why a call is made, and on whose account."""

    purpose: str
    server_id: ServerId
    chat_id: ChatId | None
    player_id: PlayerId | None
    quotes: Sequence[InputId]
    private: bool = False
    """The log then keeps its cost, and none of its text."""
    shared_by: Sequence[PlayerId] = ()
    """The players of a turn, if they pay for it together."""

    @property
    def payers(self) -> list[PlayerId]:
        return list(dict.fromkeys(filter(None, self.shared_by or (self.player_id,))))


class Meter(Protocol):
    def admit(
        self, model: str, most: Usage, occasion: Occasion
    ) -> AbstractAsyncContextManager[Occasion]:
        """Held until the call is charged, with the payers that it gives. Raises `OverBudget`."""

    async def charge(self, tx: Tx, model: str, usage: Usage, occasion: Occasion) -> None: ...


class Models:
    def __init__(self, provider: Provider, db: Database, meter: Meter | None = None) -> None:
        self.provider = provider
        self.db = db
        self._meter = meter
        self._fallback = Fallback(provider, db.clock) if provider.config.fallback_model else None
        self._calibrations: dict[str, Calibration] = {}
        self._paces: LRUCache[Hashable, Pace] = LRUCache(_PACES_KEPT)

    async def counter(self, model: str) -> Callable[[str], int]:
        """`estimate_tokens`, corrected by what this model's provider has reported.

        Never call this inside a transaction: the first time, it reads the database.
        """
        return (await self._calibration(model)).count()

    async def call(
        self,
        request: Request,
        occasion: Occasion,
        *,
        on_text: Callable[[str], None] | None = None,
        on_restart: Callable[[], None] | None = None,
        on_call: OnCall | None = None,
        halt: asyncio.Event | None = None,
    ) -> Completion:
        """Raises `ModelError`, which is `OverBudget` if a budget forbids the call."""

        async def attempt(
            provider: Provider, sent: Request, tell: Callable[[str], None] | None
        ) -> Completion:
            most = Usage(_most_tokens(m["content"] for m in sent.messages), sent.max_tokens)
            async with self._admit(sent.model, most, occasion) as billed:
                return await self._ask(provider, sent, billed, tell, on_restart, on_call, halt)

        if not self._fallback:
            return await attempt(self.provider, request, on_text)
        return await self._fallback.call(
            attempt,
            request,
            on_text,
            on_restart,
            side=occasion.purpose not in _BY_THE_LEAD
            and request.model == self.provider.config.side,
            can_shrink=occasion.purpose in _COMPOSED_AGAIN,
        )

    async def close(self) -> None:
        await self.provider.close()
        if self._fallback:
            await self._fallback.provider.close()

    def _admit(
        self, model: str, most: Usage, occasion: Occasion
    ) -> AbstractAsyncContextManager[Occasion]:
        return self._meter.admit(model, most, occasion) if self._meter else nullcontext(occasion)

    async def _charge(self, tx: Tx, model: str, usage: Usage, occasion: Occasion) -> None:
        if self._meter:
            await self._meter.charge(tx, model, usage, occasion)

    async def _ask(
        self,
        provider: Provider,
        request: Request,
        occasion: Occasion,
        on_text: Callable[[str], None] | None,
        on_restart: Callable[[], None] | None,
        on_call: OnCall | None,
        halt: asyncio.Event | None,
    ) -> Completion:
        calibration = await self._calibration(request.model)
        if pace := await self._pace(provider, request, occasion):
            lives = provider.dialect(request.model).cache_lives
            lead = occasion.purpose in LEAD_PURPOSES
            request = pace.mark(request, lives, self.db.clock(), lead=lead)
        started = time.monotonic()

        async def record(outcome: str, answer: str, usage: Usage, **more: str) -> None:
            async with self.db.write() as tx:
                call_id = await _log(
                    tx,
                    request.model,
                    occasion,
                    started,
                    outcome,
                    usage,
                    len(request.rounds),
                    **more,
                )
                if not occasion.private:
                    asked = _news(request)
                    await keep_text(tx, call_id, occasion.chat_id, occasion.quotes, asked, answer)
                if calibration.learn(request, usage, tx.now):
                    await keep_calibration(tx, calibration)
                await self._charge(tx, request.model, usage, occasion)

        pieces: list[str] = []

        def tell(piece: str) -> None:
            pieces.append(piece)
            if on_text:
                on_text(piece)

        try:
            answer = await provider.complete(
                request, on_text=on_text and tell, on_restart=on_restart, on_call=on_call, halt=halt
            )
        except ModelError as error:
            detail = without_echoes(error.detail, texts_of(request))
            await record(error.kind, "", error.usage or Usage(), detail=detail)
            raise
        except asyncio.CancelledError:
            sent, written = estimate_prompt(request), estimate_tokens("".join(pieces))
            await record("interrupted", "", Usage(sent, written, estimated=True))
            raise
        if pace and pace.hour_is_ignored(request, answer.usage):
            log.warning("the provider's cache does not last an hour", model=request.model)
            provider.learn(request.model, {"cache_lives": ("5m",)})
        said = [answer.text, *(f"{call.name}({call.arguments})" for call in answer.calls)]
        await record(answer.finish, "\n".join(filter(None, said)), answer.usage)
        return answer

    async def embed(
        self, model: str, texts: Sequence[str], occasion: Occasion
    ) -> list[list[float]]:
        """A vector for each text, from one call, or `ModelError`. The log keeps no text."""
        if not texts:
            return []
        started = time.monotonic()

        async def record(outcome: str, usage: Usage, **more: str) -> None:
            async with self.db.write() as tx:
                await _log(tx, model, occasion, started, outcome, usage, 0, **more)
                await self._charge(tx, model, usage, occasion)

        most = Usage(_most_tokens(texts), estimated=True)
        async with self._admit(model, most, occasion):
            try:
                # OpenAI refuses an empty text.
                answer = await self.provider.embed(model, [storable_text(t) or " " for t in texts])
            except ModelError as error:
                await record(error.kind, Usage(), detail=without_echoes(error.detail, texts))
                raise
            except asyncio.CancelledError:
                await record("interrupted", most)
                raise
            await record("stop", answer.usage)
        return answer.vectors

    async def _pace(self, provider: Provider, request: Request, occasion: Occasion) -> Pace | None:
        """Of the calls whose cache this one could read. None if it is to have no markers."""
        preset_stands = request.verbatim is not None and not provider.config.cache_presets
        if preset_stands or not provider.dialect(request.model).cache_lives:
            return None
        if occasion.purpose not in LEAD_PURPOSES or occasion.chat_id is None:
            opening = shared_opening(request)
            if opening:
                return self._paces.setdefault((request.model, opening), Pace())
            return Pace() if request.rounds else None
        key = (request.model, "lead", occasion.chat_id)
        if key not in self._paces:
            async with self.db.read() as tx:
                times = await _lead_times(tx, occasion.chat_id)
            self._paces[key] = Pace()
            self._paces[key].times.extend(times)
        return self._paces[key]

    async def _calibration(self, model: str) -> Calibration:
        if model not in self._calibrations:
            async with self.db.read() as tx:
                self._calibrations.setdefault(model, await read_calibration(tx, model))
        return self._calibrations[model]


async def recent_calls(tx: Tx, chat_id: ChatId, *, limit: int) -> list[Call]:
    """Newest first."""
    query = model_calls.select().where(model_calls.c.chat_id == chat_id)
    return await tx.all(Call, query.order_by(model_calls.c.id.desc()).limit(limit))


async def _lead_times(tx: Tx, chat_id: ChatId) -> list[float]:
    """When the chat's latest turns began, oldest first."""
    calls = model_calls.c
    leads = sa.select(calls.created_at, calls.milliseconds).where(
        calls.chat_id == chat_id, calls.purpose.in_(LEAD_PURPOSES), calls.rounds == 0
    )
    rows = await tx.rows(leads.order_by(calls.created_at.desc()).limit(CALLS_JUDGED))
    return sorted(ended - milliseconds / 1000 for ended, milliseconds in rows)


async def _log(
    tx: Tx,
    model: str,
    occasion: Occasion,
    started: float,
    outcome: str,
    usage: Usage,
    rounds: int = 0,
    **more: str,
) -> int:
    facts = {
        "server_id": occasion.server_id,
        "chat_id": occasion.chat_id,
        "purpose": occasion.purpose,
        "model": model,
        "outcome": outcome,
        "rounds": rounds,
        "milliseconds": round((time.monotonic() - started) * 1000),
        **asdict(usage),
    }
    metrics.model_call(
        occasion.purpose,
        outcome,
        time.monotonic() - started,
        prompt=usage.prompt_tokens,
        completion=usage.completion_tokens,
        cached=usage.cached_tokens,
    )
    (log.warning if more else log.info)("model call", **facts, **more)
    return await tx.insert(model_calls, **facts, player_id=occasion.player_id, created_at=tx.now)


def _most_tokens(texts: Iterable[str]) -> int:
    """Quick, and rather too many in any language."""
    return sum(len(text.encode(errors="replace")) for text in texts) // 3


def _news(request: Request) -> str:
    """What the request adds to the one before it."""
    if request.rounds:
        return "\n\n".join(request.rounds[-1].results)
    return request.messages[-1]["content"]
