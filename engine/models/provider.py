"""The one way to call a model."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from typing import Any, cast

import aiohttp
import httpx2
import openai
from pydantic_core import to_json

from engine.config import Config
from engine.errors import PlayError
from engine.locales import tr
from engine.models.answer import Answer
from engine.models.body import request_body
from engine.models.events import EventReader
from engine.models.listing import fetch_models
from engine.models.profiles import PROFILES, Dialect, Fields, Profile, cache_lives, profile_of
from engine.models.refusals import Refusal, workaround
from engine.models.request import (
    Completion,
    ModelError,
    ModelInfo,
    OnCall,
    Reasoning,
    Request,
    Usage,
)
from engine.models.vectors import Embedded, read_vectors
from engine.models.visible import VisibleText, opens_a_thought

__all__ = ["PROFILES", "ModelInfo", "Profile", "Provider"]

_ALLOWANCE_TOKENS: dict[Reasoning, int] = {
    "low": 2_048,
    "default": 4_096,
    "medium": 4_096,
    "high": 8_192,
}
_MAX_WORKAROUNDS = 8
_CONNECT_SECONDS = 10
_LISTING_SECONDS = 30
# Once the answer has ended, only its usage is still to come.
_USAGE_SECONDS = 3
# An answer that is not streamed shows no progress, so a long one gets more time.
_TOKENS_PER_STALL = 2_000
_TIMER_SLACK = 0.02
# With so many calls under way, a stream that is past its opening is read several chunks at a time.
_CROWD, _OPENING, _GATHERING_SECONDS = 16, 160, 0.2
_NO_KEY = "no-key"  # The SDK wants one even for a server that does not.
_NETWORK_ERRORS = (openai.APIConnectionError, httpx2.HTTPError, aiohttp.ClientError, OSError)


class Provider:
    """The operator's endpoint. What it learns of each model lasts as long as the process."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.profile = profile_of(config)
        self._dialects: dict[str, Dialect] = {}
        self._calls = 0
        base_url = config.base_url or self.profile.base_url
        if not base_url:
            raise PlayError(
                tr("The provider {name} has no usual address.", name=repr(self.profile.name)),
                remedy=tr("Set `OPENAI_BASE_URL`, or run `greenroom setup`."),
            )
        key = config.api_key.get_secret_value() if config.api_key else ""
        self._client = openai.AsyncOpenAI(
            base_url=base_url.rstrip("/").removesuffix("/chat/completions"),
            api_key=key or _NO_KEY,
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=openai.DefaultAioHttpClient(),
        )

    def dialect(self, model: str) -> Dialect:
        if model not in self._dialects:
            self._dialects[model] = usual = self.profile.dialect_for(model)
            self.learn(model, {"cache_lives": cache_lives(usual, self.config)})
        return self._dialects[model]

    def reasoning_allowance(self, model: str, reasoning: Reasoning) -> int:
        """Tokens to add to `max_tokens` for thought; never more than a quarter of the context."""
        dialect = self.dialect(model)
        if not dialect.will_think(reasoning):
            return 0
        wanted = _ALLOWANCE_TOKENS.get(dialect.level(reasoning), _ALLOWANCE_TOKENS["default"])
        return min(wanted, self.config.context_tokens // 4)

    async def complete(
        self,
        request: Request,
        *,
        on_text: Callable[[str], None] | None = None,
        on_restart: Callable[[], None] | None = None,
        on_call: OnCall | None = None,
        halt: asyncio.Event | None = None,
    ) -> Completion:
        """Get an answer with visible text, or raise `ModelError`.

        With `on_text` the answer is streamed, and each new piece of visible text is passed to it.
        `on_restart` says that all pieces so far turned out to be thought. The pieces since then
        add up to the completion's text. Setting `halt` returns the text so far, even if empty.
        `on_call` hears of tool calls likewise. An answer that ends early keeps those it had begun.
        """
        if halt and halt.is_set():
            return Completion("", "stopped", Usage(), {"role": "assistant", "content": ""})
        dialect = self.dialect(request.model)
        visible = VisibleText(
            stop=request.stop,
            may_be_thinking=dialect.unopened_think or _begins_in_thought(request),
            may_hold_calls=bool(request.tools),
            on_text=on_text,
            on_restart=on_restart,
        )
        answer = Answer(request, dialect, visible, on_call)
        self._calls += 1
        try:
            async with _until(halt):
                await self._receive(answer, stream=bool(on_text or on_call), halt=halt)
            return answer.halted() if halt and halt.is_set() else answer.completion()
        except ModelError as error:
            if answer.accepted or error.kind == "stalled":
                error.usage = answer.usage()
            error.detail = self._without_key(error.detail)
            raise
        finally:
            self._calls -= 1
            self._learn_from(answer)

    async def embed(self, model: str, texts: list[str]) -> Embedded:
        body = {"model": model, "input": texts, "encoding_format": "float"}
        try:
            async with asyncio.timeout(self.config.stall_seconds):
                async with aclosing(await self._post("/embeddings", body)) as response:
                    return read_vectors(await response.aread(), texts)
        except openai.APIStatusError as error:
            refusal = Refusal.read(error.status_code, error.body)
            raise ModelError(refusal.kind, detail=self._without_key(refusal.detail)) from None
        except _NETWORK_ERRORS as error:
            raise ModelError("unreachable", detail=self._without_key(_cause(error))) from None

    async def list_models(self) -> list[ModelInfo]:
        try:
            async with asyncio.timeout(min(_LISTING_SECONDS, self.config.stall_seconds)):
                return await fetch_models(self._client, self.profile)
        except openai.APIStatusError as error:
            refusal = Refusal.read(error.status_code, error.body)
            kind = "unreachable" if refusal.status == 404 else refusal.kind
            raise ModelError(kind, detail=self._without_key(refusal.detail)) from None
        except _NETWORK_ERRORS as error:
            raise ModelError("unreachable", detail=self._without_key(_cause(error))) from None
        except ValueError:
            raise ModelError("broken", detail="The list of models is not JSON.") from None

    async def close(self) -> None:
        await self._client.close()

    async def _receive(self, answer: Answer, *, stream: bool, halt: asyncio.Event | None) -> None:
        """Read into `answer` until it ends, runs over, meets a stop string or is halted."""
        patience = self.config.stall_seconds
        if not stream:
            patience *= 1 + answer.request.max_tokens / _TOKENS_PER_STALL
        clock = asyncio.get_running_loop().time
        try:
            async with asyncio.timeout(patience) as stall, AsyncExitStack() as stack:
                response = await self._open(answer.request, stack, stream=stream)
                answer.accepted, answer.dialect = True, self.dialect(answer.request.model)
                batches = await stack.enter_async_context(aclosing(_events(response, answer)))
                async for events in batches:
                    before = answer.received, answer.ended
                    for event in events:
                        answer.add(event)
                        stopped = answer.visible.stopped and not answer.ended
                        if stopped or answer.overran or (halt and halt.is_set()):
                            return
                    if (answer.received, answer.ended) != before and not stall.expired():
                        wait = min(patience, _USAGE_SECONDS) if answer.ended else patience
                        # Moving a timer costs more than reading a chunk does.
                        if abs(clock() + wait - (stall.when() or 0)) > wait * _TIMER_SLACK:
                            stall.reschedule(clock() + wait)
                    if self._calls > _CROWD and answer.received > _OPENING and not answer.ended:
                        await asyncio.sleep(_GATHERING_SECONDS)
        except TimeoutError:
            if not stall.expired():
                raise
            if not answer.ended:
                raise ModelError("stalled", detail=f"Nothing came for {patience:.0f} s.") from None

    async def _open(
        self, request: Request, stack: AsyncExitStack, *, stream: bool
    ) -> httpx2.Response:
        """Send the request, and again in another way while refusals name something to change."""
        changes: Fields = {}
        for _ in range(_MAX_WORKAROUNDS + 1):
            dialect = self.dialect(request.model)
            if changes:
                dialect = dialect.model_copy(update=changes)
            body = request_body(request, dialect, stream=stream)
            try:
                response = await self._post("/chat/completions", body)
            except openai.APIStatusError as error:
                refusal = Refusal.read(error.status_code, error.body)
                if not (change := workaround(refusal, request, dialect, body)):
                    break
                changes |= change
            except _NETWORK_ERRORS as error:
                raise ModelError("unreachable", detail=_cause(error)) from None
            else:
                # Only now is it known that the changes were the cure.
                self.learn(request.model, changes)
                stack.push_async_callback(response.aclose)
                return response
        raise refusal.failure_of(request)

    async def _post(self, path: str, body: Fields) -> httpx2.Response:
        """Returns once the headers have come. The caller reads the rest, and closes it."""
        # The SDK's own way to walk and encode a long chat takes longer than building it does.
        response = await self._client.post(
            path,
            content=to_json(body, inf_nan_mode="null"),
            options={"security": {"bearer_auth": True}},
            cast_to=httpx2.Response,
            stream=True,
            stream_cls=openai.AsyncStream[Any],
        )
        return cast(httpx2.Response, response)

    def _learn_from(self, answer: Answer) -> None:
        model, reasoning = answer.request.model, answer.request.reasoning
        dialect = self.dialect(model)
        if _begins_in_thought(answer.request):
            return  # That is this request's doing, and not the model's way.
        if answer.visible.saw_unopened_thought and not dialect.unopened_think:
            self.learn(model, {"unopened_think": True})
        if answer.visible.saw_thought and not dialect.will_think(reasoning):
            asked_not_to = reasoning == "off" and "off" in dialect.reasoning
            self.learn(model, {"thinks": "always" if asked_not_to else "by_default"})

    def learn(self, model: str, changes: Fields) -> None:
        if changes:
            self._dialects[model] = self.dialect(model).model_copy(update=changes)

    def _without_key(self, text: str) -> str:
        return text.replace(self._client.api_key, "[key]")


def _begins_in_thought(request: Request) -> bool:
    """A preset may write the start of the answer, and open a thought in it."""
    last = request.messages[-1]
    begun = last["role"] == "assistant" and not request.rounds
    return begun and opens_a_thought(last["content"])


async def _events(response: httpx2.Response, answer: Answer) -> AsyncGenerator[list[Any], None]:
    reader = EventReader()
    try:
        async for data in response.aiter_bytes():
            yield reader.add(data)
    except _NETWORK_ERRORS as error:
        if not answer.ended:
            raise ModelError("broken", detail=_cause(error)) from None
    else:
        yield reader.end()


@asynccontextmanager
async def _until(halt: asyncio.Event | None) -> AsyncIterator[None]:
    """Leave the block quietly as soon as `halt` is set."""
    if halt is None:
        yield
        return

    async def expire() -> None:
        await halt.wait()
        deadline.reschedule(0)

    try:
        async with asyncio.timeout(None) as deadline:
            watcher = asyncio.create_task(expire())
            try:
                yield
            finally:
                watcher.cancel()
    except TimeoutError:
        if not deadline.expired():
            raise


def _cause(error: BaseException) -> str:
    cause = error.__cause__ or error
    return f"{type(cause).__name__}: {cause}"
