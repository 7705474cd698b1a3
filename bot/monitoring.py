"""Watches over a process that is left running, and answers for it on one HTTP port."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import aiohttp
import structlog
from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from engine import metrics
from engine.config import Config
from engine.fleet.lease import Lease
from engine.play.engine import Engine

log = structlog.get_logger()

LOOK_SECONDS = 2.0
_TICK_SECONDS = 0.25
# SQLite's one connection may be busy with an import. Only a longer silence is a fault.
_SILENT_SECONDS = 30.0
_WORK = ("replies", "chores", "slow_chores", "errands")
_READY = ("ready", "standing by")

_monitor: ContextVar["Monitor | None"] = ContextVar("monitor", default=None)


def attend(engine: Engine, lease: Lease, *, connected: Callable[[], bool] | None = None) -> None:
    """Whoever opens the process's engine says so here. A worker has no gateway to connect to."""
    if monitor := _monitor.get():
        monitor.engine, monitor.lease, monitor.connected = engine, lease, connected
        monitor.answered_at = time.monotonic()


async def monitored(config: Config, serving: Coroutine[Any, Any, None]) -> bool:
    """Run it to its end, or until it is stale. Returns whether to start again."""
    monitor = Monitor(config.monitor_address)
    _monitor.set(monitor)
    served, watching = asyncio.create_task(serving), asyncio.create_task(monitor.watch())
    try:
        await asyncio.wait([served, watching], return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in (served, watching):
            task.cancel()
        await asyncio.wait([served, watching])
    for task in (served, watching):
        if not task.cancelled() and (fault := task.exception()) and not monitor.stale:
            raise fault
    if again := monitor.stale and not (monitor.engine and monitor.engine.draining):
        log.warning("the database was restored, or another process took over; starting again")
    return again


class Monitor:
    def __init__(self, address: tuple[str, int] | None) -> None:
        self._address = address
        self.engine: Engine | None = None
        self.connected: Callable[[], bool] | None = None
        self.lease: Lease | None = None
        self.answered_at = 0.0

    @property
    def stale(self) -> bool:
        """Whether the database was restored, or another process has acted in this one's place."""
        if not (self.engine and self.lease):
            return False
        return self.engine.db.fence.crossed or self.lease.lost.is_set()

    async def watch(self) -> None:
        """Returns once the process is stale."""
        helpers = [asyncio.create_task(work) for work in (self._serve(), _measure_lag())]
        try:
            while not self.stale:
                await asyncio.sleep(LOOK_SECONDS)
                await self._ping()
        finally:
            for task in helpers:
                task.cancel()
            await asyncio.wait(helpers)

    async def _ping(self) -> None:
        if self.engine:
            try:
                async with asyncio.timeout(_SILENT_SECONDS):
                    await self.engine.db.ping()
                self.answered_at = time.monotonic()
            except Exception:  # Each driver has classes of its own.
                self.answered_at = -_SILENT_SECONDS

    def checks(self) -> dict[str, bool]:
        if not self.engine:
            return {}
        answers = time.monotonic() - self.answered_at < _SILENT_SECONDS
        found = {"database": answers and not self.engine.recovery.waiting}
        return found | ({"gateway": self.connected()} if self.connected else {})

    def status(self) -> str:
        if not (self.engine and self.lease) or self.stale or self.lease.state == "starting":
            return "starting"
        role = self.lease.state
        if self.engine.draining or role == "leaving":
            return "draining"
        if role == "in doubt" or not all(self.checks().values()):
            return "unwell"
        # A deploy stops the old process only once the new one is ready, so this must count.
        return "standing by" if role == "standing by" else "ready"

    async def _serve(self) -> None:
        if not self._address:
            return
        app = web.Application()
        app.router.add_get("/metrics", self._metrics)
        for path in ("/health", "/health/ready", "/health/live"):
            app.router.add_get(path, self._health)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        try:
            await _listen(runner, *self._address)
            await asyncio.Event().wait()
        finally:
            await runner.cleanup()

    async def _health(self, request: web.Request) -> web.Response:
        status = self.status()
        well = status in _READY or request.path == "/health/live"
        return web.json_response({"status": status, **self.checks()}, status=200 if well else 503)

    async def _metrics(self, _: web.Request) -> web.Response:
        for name, passes in (self.checks() | {"ready": self.status() in _READY}).items():
            metrics.checks.labels(name).set(passes)
        for kind in _WORK if self.engine else ():
            metrics.work.labels(kind).set(len(getattr(self.engine, kind).tasks))
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    """The process that this one replaces may have the port for a while yet."""
    warned = False
    while True:
        site = web.TCPSite(runner, host, port)
        try:
            await site.start()
        except (OSError, UnicodeError) as error:
            with suppress(RuntimeError):
                await site.stop()
            if not warned:
                event = "metrics and health wait for their port; GREENROOM_MONITOR sets another"
                log.warning(event, address=f"{host}:{port}", error=error)
            warned = True
            await asyncio.sleep(LOOK_SECONDS)
        else:
            log.info("serving metrics and health", address=f"{host}:{port}")
            return


async def _measure_lag() -> None:
    while True:
        due = time.monotonic() + _TICK_SECONDS
        await asyncio.sleep(_TICK_SECONDS)
        metrics.loop_lag.observe(max(0, time.monotonic() - due))


def request_counter() -> aiohttp.TraceConfig:
    """For Discord's session. It sees the 429s that discord.py waits out in silence, too."""

    def counting(status_of: Callable[[Any], str]) -> Callable[..., Awaitable[None]]:
        async def count(_: object, __: object, ended: Any) -> None:
            metrics.discord_requests.labels(ended.method, status_of(ended)).inc()

        return count

    trace = aiohttp.TraceConfig()
    trace.on_request_end.append(counting(lambda ended: str(ended.response.status)))
    trace.on_request_exception.append(counting(lambda _: "none"))
    return trace
