"""The gateway: sessions, shards, resuming, and which session gets which event."""

import asyncio
import itertools
import json
import zlib
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from aiohttp import WSMsgType, web

from tests.support.loopback.things import APPLICATION_ID, BOT, TOKEN, Json, Server

_DISPATCH, _HEARTBEAT, _IDENTIFY, _RESUME, _INVALID, _HELLO, _ACK = 0, 1, 2, 6, 9, 10, 11
_REPLAYABLE_EVENTS = 2000

Outbox = asyncio.Queue[str | int]
"""Frames to send, or a code to close with."""


@dataclass(eq=False)
class Session:
    id: str
    shard: tuple[int, int]
    outbox: Outbox | None
    """None while it is disconnected, when its events wait for a resume."""
    sent: deque[tuple[int, str]] = field(default_factory=lambda: deque(maxlen=_REPLAYABLE_EVENTS))
    sequence: int = 0

    def covers(self, server: Server | None) -> bool:
        number, count = self.shard
        return number == ((server.id >> 22) % count if server else 0)


class Gateway:
    def __init__(self, discord: Any) -> None:
        self._discord = discord
        self._numbers = itertools.count(1)
        self.sessions: dict[str, Session] = {}
        self.url = ""
        self.shards = 1
        """How many Discord recommends."""
        self.repeats = 1
        """How often each event is delivered."""
        self.identified = self.resumed = 0

    @property
    def connected(self) -> list[Session]:
        return [session for session in list(self.sessions.values()) if session.outbox]

    def dispatch(self, name: str, data: Json, server: Server | None) -> None:
        """To every session of the server's shard. DMs go to shard 0."""
        with self._discord.lock:
            text = json.dumps(data)
            for session in self.sessions.values():
                for _ in range(self.repeats if session.covers(server) else 0):
                    self._send(session, name, text)

    def disconnect(self, *, resumable: bool = True) -> None:
        with self._discord.lock:
            for session in self.connected:
                self._put(session.outbox, 4000)
                session.outbox = None
            if not resumable:
                self.sessions.clear()

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        socket, outbox = web.WebSocketResponse(compress=False), Outbox()
        await socket.prepare(request)
        zipped = request.query.get("compress") == "zlib-stream"
        writing = asyncio.create_task(_write(socket, outbox, zipped=zipped))
        self._tell(outbox, _HELLO, {"heartbeat_interval": 41_250})
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    with self._discord.lock:
                        self._hear(json.loads(frame.data), outbox)
        finally:
            writing.cancel()
            with self._discord.lock:
                for session in self.connected:
                    if session.outbox is outbox:
                        session.outbox = None
                # A process that was killed never comes back for its session.
                for session in [one for one in self.sessions.values() if not one.outbox][:-16]:
                    del self.sessions[session.id]
        return socket

    def _hear(self, frame: Json, outbox: Outbox) -> None:
        data = frame.get("d")
        if frame["op"] == _HEARTBEAT:
            self._tell(outbox, _ACK, None)
        elif frame["op"] in (_IDENTIFY, _RESUME) and data["token"] != TOKEN:
            self._put(outbox, 4004)
        elif frame["op"] == _IDENTIFY:
            self._identify(tuple(data.get("shard") or (0, 1)), outbox)
        elif frame["op"] == _RESUME and (session := self.sessions.get(data["session_id"])):
            self.resumed += 1
            session.outbox = outbox
            for sequence, text in session.sent:
                if sequence > (data["seq"] or 0):
                    self._put(outbox, text)
            self._send(session, "RESUMED", "{}")
        elif frame["op"] == _RESUME:
            self._tell(outbox, _INVALID, False)

    def _identify(self, shard: tuple[int, int], outbox: Outbox) -> None:
        self.identified += 1
        session = Session(f"session-{next(self._numbers)}", shard, outbox)
        self.sessions[session.id] = session
        servers = [one for one in self._discord.servers.values() if session.covers(one)]
        ready = {
            "v": 10,
            "user": BOT.json(),
            "guilds": [{"id": str(server.id), "unavailable": True} for server in servers],
            "session_id": session.id,
            "resume_gateway_url": self.url,
            "shard": shard,
            "application": {"id": str(APPLICATION_ID), "flags": self._discord.application["flags"]},
        }
        self._send(session, "READY", json.dumps(ready))
        for server in servers:
            self._send(session, "GUILD_CREATE", json.dumps(server.whole()))

    def _send(self, session: Session, name: str, data: str) -> None:
        session.sequence += 1
        text = f'{{"t":"{name}","s":{session.sequence},"op":{_DISPATCH},"d":{data}}}'
        session.sent.append((session.sequence, text))
        self._put(session.outbox, text)

    def _tell(self, outbox: Outbox, op: int, data: Any) -> None:
        self._put(outbox, json.dumps({"t": None, "s": None, "op": op, "d": data}))

    def _put(self, outbox: Outbox | None, item: str | int) -> None:
        if outbox:
            self._discord.loop.call_soon_threadsafe(outbox.put_nowait, item)


async def _write(socket: web.WebSocketResponse, outbox: Outbox, *, zipped: bool) -> None:
    stream = zlib.compressobj(1)
    with suppress(ConnectionError):
        while isinstance(item := await outbox.get(), str):
            if zipped:
                data = stream.compress(item.encode()) + stream.flush(zlib.Z_SYNC_FLUSH)
                await socket.send_bytes(data)
            else:
                await socket.send_str(item)
        await socket.close(code=item)
