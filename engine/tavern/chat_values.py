"""The values that the MVU extension saved with a chat's messages."""

import json

from engine.file_fields import Fields
from engine.tavern.chat import TavernChat
from engine.world.corrections import Correction
from engine.world.deltas import Edit
from engine.world.fields import Field
from engine.world.initial_values import read_values


def last_values(chat: TavernChat, faults: list[str]) -> Correction | None:
    """As a correction, since the file knows them better than the scribe can work them out."""
    for message in reversed(chat.messages):
        # One set for each swipe, in a list or under the swipes' numbers.
        saved = Fields(message.raw).get("variables")
        by_swipe = (
            {str(n): one for n, one in enumerate(saved)} if isinstance(saved, list) else saved
        )
        if data := Fields(Fields(by_swipe).get(str(message.chosen))).mapping("stat_data"):
            text = json.dumps(data, ensure_ascii=False)
            values = read_values([(f"message {message.position}", text)], faults)
            stored = {path: value.model_dump(mode="json") for path, value in values.items()}
            edits = [Edit(at=["values"], to=dict(stored))]
            return Correction(field=Field(kind="flags"), text="", edits=edits) if values else None
    return None
