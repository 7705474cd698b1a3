"""LoCoMo's conversations, from beside the repository, as indexed chats."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from engine.store.database import Database
from tests.support.corpus import SHARED
from tests.support.shelves import Said, Shelf

DEV = SHARED / "benchmarks" / "locomo" / "dev.json"


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[int]
    """The positions of the messages that answer it."""
    category: int


@dataclass(frozen=True)
class Conversation:
    name: str
    shelf: Shelf
    questions: list[Question]


async def load(db: Database) -> list[Conversation]:
    return [await _planted(db, entry) for entry in json.loads(DEV.read_text(encoding="utf-8"))]


async def _planted(db: Database, entry: Mapping[str, Any]) -> Conversation:
    """As an import lays a chat out: the first speaker is the player, and a reply ends a turn."""
    talk, positions = entry["conversation"], {}
    turns: list[list[Said]] = [[]]
    number = 1
    while session := talk.get(f"session_{number}"):
        began = datetime.strptime(talk[f"session_{number}_date_time"], "%I:%M %p on %d %B, %Y")
        for message in session:
            positions[message["dia_id"]] = len(positions)
            text, caption = message["text"], message.get("blip_caption")
            text += f" [shares {caption}]" if caption else ""
            kind = "input" if message["speaker"] == talk["speaker_a"] else "reply"
            at = began.replace(tzinfo=UTC).timestamp()
            turns[-1].append(Said(message["speaker"], text, at, kind))
            if kind == "reply":
                turns.append([])
        number += 1
    shelf = await Shelf.begin(db)
    await shelf.play([turn for turn in turns if turn])
    questions = [
        Question(qa["question"], frozenset(positions[e] for e in qa["evidence"]), qa["category"])
        for qa in entry["qa"]
    ]
    return Conversation(entry["sample_id"], shelf, questions)
