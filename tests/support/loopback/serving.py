"""Serves the gateway and the REST API from a thread of their own."""

import asyncio
import json
import threading
import time
from collections.abc import Callable
from typing import Any, Self

from aiohttp import web

from tests.support.loopback import routes
from tests.support.loopback.faults import Call, Fault, Refusal
from tests.support.loopback.interactions import Interacting
from tests.support.loopback.limits import Limits
from tests.support.loopback.things import TOKEN
from tests.support.loopback.world import wait_for

_API = "/api/v10"


class Loopback(Interacting):
    wait_for = staticmethod(wait_for)

    def __init__(self, *, limits: bool = False) -> None:
        super().__init__()
        self.limits = Limits() if limits else None
        self.calls: list[Call] = []
        self.faults: list[Fault] = []
        self.on_call: Callable[[Call], object] = lambda call: None
        """Called before a request takes effect and, with `done` set, before it is answered.
        It may raise a `Refusal`."""

    @property
    def too_many_requests(self) -> int:
        """How many 429s were given."""
        return sum(call.status == 429 for call in list(self.calls))

    def fail(self, method: str = "", path: str = "", **how: Any) -> Fault:
        self.faults.append(fault := Fault(method, path, **how))
        return fault

    def wait_until_quiet(self, seconds: float = 0.5, timeout: float = 60) -> None:
        """Until no request has come for so long, counting from now."""
        began = time.monotonic()

        def quiet() -> bool:
            latest = max(began, self.calls[-1].at) if self.calls else began
            return time.monotonic() - latest >= seconds

        wait_for(quiet, timeout)

    def __enter__(self) -> Self:
        self.loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self.loop).result()
        return self

    def __exit__(self, *_: object) -> None:
        self.gateway.disconnect()
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self.loop).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()

    async def _start(self) -> None:
        app = web.Application(client_max_size=25 * 2**20)
        app.router.add_route("*", _API + "/{path:.*}", self._serve)
        app.router.add_get("/attachments/{number}", self._download)
        app.router.add_get("/", self.gateway.serve)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        address = f"127.0.0.1:{self._runner.addresses[0][1]}"
        self.origin, self.gateway.url = f"http://{address}", f"ws://{address}/"
        self.url = self.origin + _API

    async def _download(self, request: web.Request) -> web.Response:
        return web.Response(body=self.attachments[int(request.match_info["number"])])

    async def _serve(self, request: web.Request) -> web.Response:
        try:
            body = await _body(request)
        except ConnectionError:
            return web.Response(status=400)
        call = Call(request.method, request.path.removeprefix(_API), dict(request.query), body)
        self.calls.append(call)
        headers: dict[str, str] = {}
        try:
            _check_token(call, request.headers.get("Authorization"))
            headers = self.limits.admit(call) if self.limits else {}
            answer = await self._carry_out(call)
            call.status = 204 if answer is None else 200
        except Refusal as refusal:
            call.status, answer, headers = refusal.status, refusal.body, headers | refusal.headers
        if call.status == 0 and request.transport:
            request.transport.abort()
        if answer is None:
            return web.Response(status=204, headers=headers)
        # discord.py takes a body for JSON only if its type is exactly this, with no charset.
        headers["Content-Type"] = "application/json"
        data = json.dumps(answer).encode()
        return web.Response(body=data, status=call.status or 500, headers=headers)

    async def _carry_out(self, call: Call) -> Any:
        fault = next((fault for fault in list(self.faults) if fault.strikes(call)), None)
        if fault and not fault.after:
            await _suffer(fault)
        self.on_call(call)
        with self.lock:
            answer = routes.answer(self, call)
        call.done = True
        self.on_call(call)
        if fault and fault.after:
            await _suffer(fault)
        return answer


async def _suffer(fault: Fault) -> None:
    await asyncio.sleep(fault.delay)
    if fault.status != 200:
        raise fault.refusal()


def _check_token(call: Call, authorization: str | None) -> None:
    has_its_own = (
        call.path.startswith(("/interactions/", "/webhooks/")) and call.path.count("/") > 2
    )
    if not has_its_own and authorization != f"Bot {TOKEN}":
        raise Refusal(401, 0, "401: Unauthorized")


async def _body(request: web.Request) -> Any:
    """Uploads come under `files`, by name."""
    if not request.content_type.startswith("multipart/"):
        return json.loads(await request.read() or "{}")
    body, files = {}, {}
    async for part in await request.multipart():
        if part.filename:
            files[part.filename] = bytes(await part.read())
        else:
            body = json.loads(await part.read())
    return body | {"files": files}
