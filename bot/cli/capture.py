"""`greenroom capture`: an endpoint on this machine that saves the requests it is sent."""

import asyncio
import itertools
import json
import os
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import typer
from aiohttp import web

from engine.errors import BadFile, PlayError
from engine.file_fields import plain_name
from engine.files import MAX_FILE_BYTES, MEGABYTE, parse_json, quoted

HOST = "127.0.0.1"
MODEL = "greenroom-capture"

_SECRET_ENDINGS = ("apikey", "accesskey", "token", "password", "secret", "authorization", "headers")
_INSTRUCTIONS = """\
Listening at {url}, for this machine only. In SillyTavern, open API Connections and set:
  API: Chat Completion
  Chat Completion Source: Custom (OpenAI-compatible)
  Custom Endpoint: {url}
  Custom API Key: leave it empty
  Model: {model}
  Prompt Post-Processing: None
Connect, then send a message. Each request is saved in {folder}, without keys.
Compare one with `greenroom prompt FOLDER --diff FILE`. Press Ctrl+C to stop."""


def capture_requests(folder: Path, *, port: int) -> None:
    """Serve until interrupted."""

    async def serve() -> None:
        async with listening(folder, port=port, say=typer.echo) as url:
            typer.echo(_INSTRUCTIONS.format(url=url, model=MODEL, folder=folder))
            await asyncio.Event().wait()

    with suppress(KeyboardInterrupt):
        asyncio.run(serve())


@asynccontextmanager
async def listening(folder: Path, *, port: int, say: Callable[[str], None]) -> AsyncIterator[str]:
    """Run the endpoint, and give its address."""
    endpoint = _Endpoint(folder, say)
    app = web.Application(client_max_size=MAX_FILE_BYTES)
    # People type the address with `/v1` and without it.
    app.router.add_get("/{base:(?:.*/)?}models", endpoint.models)
    app.router.add_post("/{base:(?:.*/)?}chat/completions", endpoint.complete)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, HOST, port).start()
        except OSError as error:
            raise PlayError(
                f"Port {port} cannot be used: {os.strerror(error.errno or 0)}.",
                remedy="Choose another with --port.",
            ) from error
        yield f"http://{HOST}:{runner.addresses[0][1]}/v1"
    finally:
        await runner.cleanup()


class _Endpoint:
    def __init__(self, folder: Path, say: Callable[[str], None]) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise PlayError(
                f"The folder {quoted(str(folder))} cannot be made: {error.strerror}.",
                remedy="Name another folder.",
            ) from error
        self._folder = folder
        self._say = say
        self._numbers = itertools.count(1)

    async def models(self, _: web.Request) -> web.Response:
        model = {"id": MODEL, "object": "model", "created": 0, "owned_by": "greenroom"}
        return web.json_response({"object": "list", "data": [model]})

    async def complete(self, request: web.Request) -> web.Response:
        # SillyTavern sends from its server. Any web page can reach loopback, but names its origin.
        if "Origin" in request.headers:
            return self._refusal(403, "Requests from web pages are not saved.")
        try:
            body = parse_json(await request.read(), "the request")
        except web.HTTPRequestEntityTooLarge:
            return self._refusal(413, f"The request is over {MAX_FILE_BYTES // MEGABYTE} MB.")
        except BadFile as error:
            return self._refusal(400, error.problem)
        if not isinstance(body, dict) or not isinstance(body.get("messages"), list):
            return self._refusal(400, "The request has no list of `messages`.")
        try:
            path = self._save(_without_keys(body))
        except OSError as error:
            return self._refusal(500, f"The request could not be saved: {error.strerror}.")
        self._say(f"Saved {path} (messages: {len(body['messages']):,}).")
        return _answer(f"Saved as {path.name}.", streamed=body.get("stream") is True)

    def _save(self, body: dict[str, Any]) -> Path:
        while True:
            path = self._folder / f"request-{next(self._numbers):03}.json"
            with suppress(FileExistsError), path.open("x", encoding="utf-8") as file:
                file.write(json.dumps(body, ensure_ascii=False, indent=2) + "\n")
                return path

    def _refusal(self, status: int, problem: str) -> web.Response:
        self._say(f"Not saved. {problem}")
        return web.json_response({"error": {"message": problem}}, status=status)


def _without_keys(body: dict[str, Any]) -> dict[str, Any]:
    """Headers are never saved, but a key can also be put among the body's extra parameters."""
    return {
        name: _without_keys(value) if isinstance(value, dict) else value
        for name, value in body.items()
        if plain_name(name) != "key" and not plain_name(name).endswith(_SECRET_ENDINGS)
    }


def _answer(text: str, *, streamed: bool) -> web.Response:
    common = {"id": "capture", "created": int(time.time()), "model": MODEL}
    message = {"role": "assistant", "content": text}
    if not streamed:
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return web.json_response(common | {"object": "chat.completion", "choices": [choice]})
    choices = (
        {"index": 0, "delta": message, "finish_reason": None},
        {"index": 0, "delta": {}, "finish_reason": "stop"},
    )
    chunks = (common | {"object": "chat.completion.chunk", "choices": [one]} for one in choices)
    events = "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"])
    return web.Response(text=events, content_type="text/event-stream")
