"""A scripted OpenAI-compatible server on loopback.

    with ModelServer() as server:
        server.lead.will_say("Oda unties the boat.")
        server.lead.will(Script("Oda be", error="The upstream died"))
        server.lead.will_call(("draft_write", {"text": "Oda nods."}), ("draft_seal", {}))
        server.side.will_say('{"ops": []}')
        Config(base_url=server.url, model="lead")

It has its own thread and loop, so it adds no task to the test's loop and serves subprocesses too.
"""

import asyncio
import itertools
import json
import re
import threading
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from aiohttp import web

from tests.support import chronicler, game_master
from tests.support.prompt_caches import PromptCache, text_in
from tests.support.tool_shapes import SHAPES, Made, Shape, fault_in_rounds

Body = dict[str, Any]
POLL_SECONDS = 0.005


@dataclass
class Script:
    """One answer. Its steps, in order: reasoning, chunks, then the ending."""

    text: str = ""
    # The pieces to stream, in place of `text` split into words. A mapping is a raw delta.
    chunks: Sequence[str | Mapping[str, Any]] | None = None
    delay: float = 0  # Seconds before each chunk.
    pause: float = 0  # Seconds after each chunk.
    reasoning: str = ""
    reasoning_field: str = "reasoning_content"
    # Tool calls after the text, as name and arguments. A text is sent as it is, even if broken.
    calls: Sequence[tuple[str, str | Mapping[str, Any]]] = ()
    call_indexes: bool = True  # False leaves `index` out of their deltas, as Gemini does.
    shape: Shape | None = None  # How the calls are sent, if not as the server's `shape` says.
    made: Made = field(default_factory=Made)  # Set by the server.
    finish: str | None = "stop"  # None sends no finish reason.
    done: bool = True  # False leaves out `[DONE]`.
    usage: Mapping[str, Any] | Literal["counted"] | None = "counted"

    # With status 200 the error comes inside the answer, after the chunks. A string is the error's
    # message; anything else is the whole JSON body.
    status: int = 200
    error: Any = None
    retry: bool = False  # Whether the SDK may retry this status, taking the next script.

    endless: bool = False  # Repeats the reasoning and chunks until the client hangs up.
    stall: bool = False  # After the chunks, sends only keep-alives.
    drop: bool = False  # After the chunks, closes the socket.
    raw: str | None = None  # The whole body, as it is.
    content_type: str = "application/json"  # Of `raw`.

    # Holds the answer until the gate is set: before the first byte, or after `gate_after` chunks.
    gate: threading.Event | None = None
    gate_after: int = 0

    # Set by the server: on reaching the gate or the stall; when it is done with this answer.
    held: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)

    def deltas(self) -> list[dict[str, Any]]:
        chunks = re.findall(r"\s*\S+|\s+", self.text) if self.chunks is None else self.chunks
        return [{"content": chunk} if isinstance(chunk, str) else dict(chunk) for chunk in chunks]

    def answer_in(self, shape: Shape, body: Body) -> "Script":
        """A copy whose calls are made as a provider of this shape makes them."""
        if not self.calls:
            return self
        shape = self.shape or shape
        if not self.call_indexes:
            shape = replace(shape, index="absent")
        finish = shape.finish if self.finish == "stop" else self.finish
        return replace(self, shape=shape, finish=finish, made=shape.make(self.calls, body))

    def error_body(self) -> Any:
        if self.error is None or isinstance(self.error, str):
            return {"error": {"message": self.error or f"Scripted status {self.status}"}}
        return self.error


def prompt_of(body: Body) -> str:
    return "\n".join(text_in(message) for message in body["messages"])


def hashed_words(text: str) -> list[float]:
    """An embedding in which texts that share words are near."""
    vector = [0.0] * 64
    for word in re.findall(r"[a-z0-9]+|\w", text.lower()):
        vector[zlib.crc32(word.encode()) % len(vector)] += 1
    return vector


async def wait_until(event: threading.Event) -> None:
    """Wait for an event of another thread, such as `Script.held`, without blocking the loop."""
    while not event.is_set():  # noqa: ASYNC110
        await asyncio.sleep(POLL_SECONDS)


class ScriptedModel:
    """Answers with what was queued, in order, and then with `default`."""

    def __init__(self, default: Callable[[Body], str | Script]) -> None:
        self.default = default
        self.requests: list[Body] = []
        self.queue: deque[Script] = deque()

    @property
    def last_prompt(self) -> str:
        return prompt_of(self.requests[-1])

    @property
    def last_results(self) -> list[str]:
        """What the calls of the latest round gave, as the last request has it."""
        latest = reversed(self.requests[-1]["messages"])
        results = itertools.takewhile(lambda message: message["role"] == "tool", latest)
        return [text_in(message) for message in results][::-1]

    def will_call(self, *calls: tuple[str, Any], text: str = "", **more: Any) -> Script:
        """Queue one answer that makes these calls, each a name and its arguments."""
        return self.will(Script(text, calls=calls, **more))

    def will_say(self, *texts: str) -> None:
        self.queue.extend(Script(text) for text in texts)

    def will(self, script: Script, *more: Script) -> Script:
        """Queue scripts, and return the first."""
        self.queue.extend((script, *more))
        return script

    def next_script(self, body: Body) -> Script:
        answer = self.queue.popleft() if self.queue else self.default(body)
        return Script(answer) if isinstance(answer, str) else answer


class ModelServer:
    """The days' requests go to `days`, and the chapters' to `chapters`, by purpose. Others with a
    `response_format` go to `side`, and the rest to `lead`.

    The keyword arguments make it as strict as some real servers, and may be changed while it runs.
    A refused request is recorded, and uses up no script.
    """

    def __init__(
        self,
        *,
        alternating_roles: bool = False,
        system_role: bool = True,
        refused_params: Iterable[str] = (),
        max_stop_strings: int | None = None,
        api_key: str | None = None,
        cache: PromptCache | None = None,
        shape: Shape = SHAPES["openai"],
    ) -> None:
        self.shape = shape
        self.cache = cache
        self.alternating_roles = alternating_roles
        self.system_role = system_role
        self.refused_params = set(refused_params)
        self.max_stop_strings = max_stop_strings
        self.api_key = api_key

        numbers = itertools.count(1)
        self.lead = ScriptedModel(lambda body: f"This is reply number {next(numbers)}.")
        self.side = ScriptedModel(lambda body: '{"ops": []}')
        self.days = {purpose: ScriptedModel(say) for purpose, say in chronicler.ANSWERS.items()}
        self.chapters = {name: ScriptedModel(say) for name, say in game_master.ANSWERS.items()}
        self.models: list[dict[str, Any]] = [{"id": "lead"}, {"id": "side"}]
        self.pages: dict[str, Any] = {}  # JSON for other paths, such as llama.cpp's `/props`.
        self.embedding: Callable[[str], list[float]] = hashed_words
        self.embedding_requests: list[Body] = []
        self.embedding_failure: Script | None = None
        self.url = ""

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *exc_info: object) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self) -> None:
        app = web.Application(client_max_size=64 * 2**20)
        app.router.add_post("/v1/chat/completions", self._complete)
        app.router.add_post("/v1/embeddings", self._embed)
        app.router.add_route("*", "/{path:.*}", self._page)
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    async def _page(self, request: web.Request) -> web.Response:
        pages = {"/v1/models": {"object": "list", "data": self.models}, **self.pages}
        if request.path not in pages:
            return _error(Script(status=404, error="Not found"))
        if refusal := self._bad_key(request):
            return _error(refusal)
        return web.json_response(pages[request.path])

    async def _embed(self, request: web.Request) -> web.Response:
        body = await request.json()
        self.embedding_requests.append(body)
        if refusal := self._bad_key(request) or self.embedding_failure:
            return _error(refusal)
        texts = body["input"]
        data = [{"index": n, "embedding": self.embedding(text)} for n, text in enumerate(texts)]
        usage = {"prompt_tokens": len("".join(texts).encode()) // 4 + 1}
        return web.json_response({"object": "list", "data": data, "usage": usage})

    async def _complete(self, request: web.Request) -> web.StreamResponse:
        body = await request.json()
        model = self.side if "response_format" in body else self.lead
        model = self.days.get(chronicler.purpose_of(body), model)
        model = self.chapters.get(game_master.purpose_of(body), model)
        model.requests.append(body)
        script = self._bad_key(request) or self._refusal(body) or model.next_script(body)
        script = script.answer_in(self.shape, body)
        if self.cache and script.usage == "counted" and script.status == 200:
            script = replace(script, usage={**_usage(body, script), **self.cache.serve(body)})
        try:
            if script.gate and not (script.gate_after and body.get("stream")):
                await _hold(script, script.gate)
            if script.raw is not None:
                return web.Response(
                    text=script.raw, status=script.status, content_type=script.content_type
                )
            if script.status != 200:
                return _error(script)
            streams = body.get("stream") and (script.shape or self.shape).streams
            return await (_stream if streams else _whole)(request, body, script)
        except ConnectionError:
            return web.Response()
        finally:
            script.ended.set()

    def _bad_key(self, request: web.Request) -> Script | None:
        sent = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.api_key is None or sent == self.api_key:
            return None
        return Script(status=401, error=f"Incorrect API key provided: {sent}")

    def _refusal(self, body: Body) -> Script | None:
        for name in sorted(self.refused_params & body.keys()):
            message = f"Unsupported parameter: '{name}' is not supported with this model."
            if name == "max_tokens":
                message += " Use 'max_completion_tokens' instead."
            return Script(status=400, error={"error": {"message": message, "param": name}})
        if self.max_stop_strings is not None and len(body.get("stop", ())) > self.max_stop_strings:
            return Script(
                status=400, error=f"'stop' : maximum number of items is {self.max_stop_strings}"
            )
        if self.cache and (fault := self.cache.fault(body)):
            return Script(status=400, error=fault)
        if fault := fault_in_rounds(body) or self.shape.fault(body):
            return Script(status=400, error=fault)
        roles = [message["role"] for message in body["messages"]]
        if not self.system_role and "system" in roles:
            return Script(status=500, error="System role not supported")
        # As in Mistral's templates, calls and their results do not count.
        roles = [
            message["role"]
            for message in body["messages"]
            if message["role"] != "tool" and "tool_calls" not in message
        ]
        turns = roles[1:] if roles[:1] == ["system"] else roles
        expected = itertools.cycle(("user", "assistant"))
        if self.alternating_roles and any(role != next(expected) for role in turns):
            return Script(
                status=500, error="Conversation roles must alternate user/assistant/user/..."
            )
        return None


def _error(script: Script) -> web.Response:
    headers = {"retry-after-ms": "1"} if script.retry else {"x-should-retry": "false"}
    return web.json_response(script.error_body(), status=script.status, headers=headers)


def _usage(body: Body, script: Script) -> Mapping[str, Any] | None:
    if script.usage != "counted":
        return script.usage
    said = script.reasoning + "".join(str(delta.get("content", "")) for delta in script.deltas())
    said += "".join(call["function"]["arguments"] for call in script.made.calls)
    prompt = prompt_of(body) + (json.dumps(body["tools"]) if "tools" in body else "")
    return {
        "prompt_tokens": len(prompt.encode()) // 4 + 1,
        "completion_tokens": len(said.encode()) // 4 + 1,
        "prompt_tokens_details": {"cached_tokens": 0},
    }


async def _hold(script: Script, gate: threading.Event) -> None:
    script.held.set()
    await wait_until(gate)


async def _keep_alive(response: web.StreamResponse, script: Script, filler: bytes) -> None:
    script.held.set()
    while True:
        await response.write(filler)
        await asyncio.sleep(POLL_SECONDS)


async def _whole(request: web.Request, body: Body, script: Script) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Type": "application/json"})
    await response.prepare(request)
    await asyncio.sleep(script.delay * len(script.deltas()))
    if script.stall or script.endless:
        await _keep_alive(response, script, b"\n")
    if script.drop:
        request.transport.close()
        return response

    message: dict[str, Any] = {"role": "assistant"}
    if script.reasoning:
        message[script.reasoning_field] = script.reasoning
    for delta in script.deltas():
        for key, value in delta.items():
            message[key] = message[key] + value if key in message else value
    if script.calls:
        content = message.get("content", "") + script.made.whole.get("content", "")
        message |= {**script.made.whole, "content": content or None}
    answer = {
        "object": "chat.completion",
        "model": body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": script.finish}],
        "usage": _usage(body, script),
    }
    await response.write(json.dumps(script.error_body() if script.error else answer).encode())
    return response


async def _stream(request: web.Request, body: Body, script: Script) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)

    async def send(event: Any) -> None:
        await response.write(f"data: {json.dumps(event)}\n\n".encode())

    async def send_delta(delta: Mapping[str, Any], finish: str | None = None) -> None:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        await send({"object": "chat.completion.chunk", "model": body["model"], "choices": [choice]})

    await send_delta({"role": "assistant", "content": ""})
    while True:
        if script.reasoning:
            await send_delta({script.reasoning_field: script.reasoning})
        for sent, delta in enumerate([*script.deltas(), *script.made.deltas], 1):
            await asyncio.sleep(script.delay)
            await send_delta(delta)
            if script.pause:
                await asyncio.sleep(script.pause)
            if script.gate and sent == script.gate_after:
                await _hold(script, script.gate)
        if not script.endless:
            break
        if not script.reasoning and not script.deltas():
            await send_delta({"content": "And on it went. "})
        await asyncio.sleep(0)

    if script.stall:
        await _keep_alive(response, script, b": keep-alive\n\n")
    if script.drop:
        request.transport.close()
        return response
    if script.error:
        error = script.error_body()
        await send({"choices": [], **error} if isinstance(error, dict) else error)
        return response
    if script.finish:
        await send_delta({}, script.finish)
    if (usage := _usage(body, script)) and body.get("stream_options", {}).get("include_usage"):
        await send({"choices": [], "usage": usage})
    if script.done:
        await response.write(b"data: [DONE]\n\n")
    return response
