"""What a model answers while a card is written."""

import json

PROFILE = {
    "name": "Mira",
    "description": "Mira keeps the lighthouse. She is forty. She owes {User} her life.",
    "personality": "Dry and watchful.",
    "scenario": "A storm has cut off the rock.",
    "pitch": "A keeper with a debt.",
    "tags": ["mystery"],
}
VOICE = {
    "first_message": '*Mira bars the door against the wind.* "Who rowed you out, {{user}}?"',
    "other_opening": '*Gulls wheel over the jetty as Mira hauls in a net.* "Early, for once."',
    "examples": [{"player": "Is it safe?", "character": '"No."'}],
}
LORE = {
    "entries": [
        {
            "title": "The Drowned Bell",
            "content": "It rings under the reef before wrecks, and other bells answer it.",
            "keys": ["the bell", "Mira", "what rings beneath the waves at night"],
        }
    ]
}


def question(text: str, *suggestions: str, enough: bool = False) -> dict:
    return {"question": text, "suggestions": suggestions, "enough": enough}


def plan(*steps: tuple[str, str]) -> dict:
    return {"changes": [{"part": part, "how": how} for part, how in steps]}


def edits(old: str, new: str, **more) -> dict:
    return {"edits": [{"old": old, "new": new}], **more}


def will_answer(server, *answers: dict) -> None:
    server.side.will_say(*map(json.dumps, answers))
