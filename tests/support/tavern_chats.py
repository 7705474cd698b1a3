"""Chat files in SillyTavern's form, written for the tests."""

import json

from engine.cards.card import parse_card
from engine.cards.library import put_card
from engine.play import chat_export
from engine.play.chat_import import import_chat
from engine.tavern.chat_file import read_chat

CARD = {"name": "Oda", "description": "She works the ferry."}
HEADER = {"user_name": "unused", "character_name": "unused", "chat_metadata": {}}


def oda(text: str, **more) -> dict:
    return {"name": "Oda", "is_user": False, "mes": text} | more


def wren(text: str, **more) -> dict:
    return {"name": "Wren", "is_user": True, "mes": text} | more


def jsonl(*lines: dict) -> bytes:
    return "\n".join(json.dumps(line, ensure_ascii=False) for line in lines).encode()


def lines_of(data: bytes) -> list[dict]:
    return [json.loads(line) for line in data.splitlines()]


def long_talk(turns: int) -> list[dict]:
    """A greeting and so many turns, each of about 100 tokens."""
    water = "The water runs brown under the ferry, and the rope creaks. " * 5
    lines = [oda("Oda waits at the landing.")]
    for turn in range(1, turns + 1):
        lines += [wren(f"I pass post {turn}."), oda(f"Oda counts crossing {turn}.\n{water}")]
    return lines


async def bring_in(engine, seat, *lines: dict, name: str = "Old"):
    async with engine.db.write() as tx:
        card = await put_card(tx, seat.servers[0], parse_card(CARD, fallback_name=""), None)
    return await import_chat(engine, seat, read_chat(jsonl(*lines), "a.jsonl"), card, name=name)


async def taken_out(engine, name: str = "Old") -> list[dict]:
    made = await chat_export.export_named(engine.db, name, server_id=None, home="server")
    return lines_of(made.data)
