"""Chats to time: `speed-medium` from beside the repository, and others of its shape at any size."""

import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

FIRED_A_TURN, KEYS_AN_ENTRY, TURNS = 20, 3, 6

_SYLLABLES = [first + rest for first in "bdfgklmnrstv" for rest in ("a", "el", "ir", "on", "us")]
_WHO = ("The ferrywoman", "A lamplighter", "The toll keeper's son", "An eel fisher", "Her dog")
_DOES = ("rows out toward", "frowns at", "ties up beside", "tells a story of", "steers clear of")
_WHAT = ("the sunken chapel", "a line of stakes", "the far landing", "a drifting hat", "the weir")
_WHEN = ("as the mist lifts", "before the tide turns", "in no hurry", "under a thin moon")


@dataclass(frozen=True)
class Workload:
    card: dict[str, Any]
    lorebook: dict[str, Any]
    preset: dict[str, Any]
    user_name: str
    persona_description: str
    history: list[dict[str, str]]
    turns: list[dict[str, str]]
    first_request: dict[str, Any] | None = None
    """What SillyTavern sent on the first turn, where that was recorded."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        def file(name: str) -> Any:
            return json.loads((folder / f"{name}.json").read_bytes())

        play = file("workload")
        return cls(
            **{name: file(name) for name in ("card", "lorebook", "preset", "first_request")},
            **{key: play[key] for key in ("user_name", "persona_description", "history", "turns")},
        )

    @classmethod
    def generate(cls, *, entries: int, messages: int) -> Self:
        """Seeded. Nothing is trimmed, and each input names `FIRED_A_TURN` entries."""
        dice = random.Random(entries)

        def prose(sentences: int) -> str:
            picks = (map(dice.choice, (_WHO, _DOES, _WHAT, _WHEN)) for _ in range(sentences))
            return " ".join(f"{' '.join(words)}." for words in picks)

        names: dict[str, None] = {}
        while len(names) < entries * KEYS_AN_ENTRY:
            names["".join(dice.choices(_SYLLABLES, k=4)).title()] = None
        every = list(names)
        keys = [every[start::entries] for start in range(entries)]
        book = {
            str(uid): {"uid": uid, "key": own, "content": f"{own[0]} is an islet. {prose(4)}"}
            | {"keysecondary": [], "order": 100, "position": 0, "probability": 100}
            for uid, own in enumerate(keys)
        }
        history = [
            {"role": "user", "content": f"{prose(2)} We pass {dice.choice(every)}."}
            if (messages - number) % 2 == 0
            else {"role": "assistant", "content": prose(7)}
            for number in range(messages)
        ]
        asked = (map(dice.choice, dice.sample(keys, FIRED_A_TURN)) for _ in range(TURNS))
        card = {"name": "Oda", "description": prose(25), "first_mes": history[0]["content"]}
        card |= {"personality": "patient", "scenario": "{{char}} ferries {{user}} over the marsh."}
        card["mes_example"] = f"<START>\n{{{{user}}}}: {prose(1)}\n{{{{char}}}}: {prose(4)}"
        return cls(
            card={"spec": "chara_card_v2", "data": card},
            lorebook={"entries": book},
            preset={"max_context_unlocked": True, "openai_max_context": 1_000_000},
            user_name="Ada",
            persona_description="{{user}} is a bell founder.",
            history=history,
            turns=[
                {"input": f"{prose(1)} What of {', '.join(named)}?", "reply": prose(7)}
                for named in asked
            ],
        )

    @property
    def chat_file(self) -> bytes:
        """The history, as SillyTavern would save it."""
        names = {"user": self.user_name, "assistant": self.card["data"]["name"]}
        header = {"user_name": names["user"], "character_name": names["assistant"]}
        messages = [
            {"name": names[said["role"]], "is_user": said["role"] == "user", "mes": said["content"]}
            for said in self.history
        ]
        return "\n".join(map(json.dumps, [header | {"chat_metadata": {}}, *messages])).encode()
