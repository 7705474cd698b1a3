"""A small SillyTavern data folder, made up for the tests of importing."""

import io
import json
import zipfile
from pathlib import Path

from tests.support.files import card_png, json_bytes, lorebook_json, png

KEY = "sk-never-to-be-seen"


def chat_file(character: str, *lines: str, user: str = "Ada", **metadata) -> bytes:
    """The character speaks first, and then the two take turns."""
    rows = [{"user_name": user, "character_name": character, "chat_metadata": metadata}]
    for number, line in enumerate(lines):
        rows.append(
            {"name": user if number % 2 else character, "is_user": number % 2 == 1, "mes": line}
        )
    return "\n".join(map(json.dumps, rows)).encode()


def book(content: str) -> bytes:
    return lorebook_json({"constant": True, "content": content})


def inner_book(content: str) -> dict:
    return {"entries": [{"keys": [], "constant": True, "content": content}]}


def settings() -> dict:
    return {
        "user_avatar": "a.png",
        "power_user": {
            "personas": {"a.png": "Ada", "b.png": "Ada", "c.png": "Bram"},
            "persona_descriptions": {
                "a.png": {"description": "A tall cartographer."},
                "b.png": {"description": "A retired pirate.", "title": "at sea"},
                "c.png": {"description": "A baker. " * 250},
            },
            "default_persona": "a.png",
        },
        "oai_settings": {"proxy_password": KEY, "preset_settings_openai": "Plain"},
        "extension_settings": {
            "apiKey": KEY,
            "regex": [
                {"scriptName": "Trim", "findRegex": "/zz/g", "replaceString": "", "placement": [2]}
            ],
        },
        "world_info_settings": {
            "world_info_depth": "7",
            "world_info": {
                "globalSelect": ["Weather"],
                "charLore": [{"name": "Wren", "extraBooks": ["Birds"]}],
            },
        },
    }


def user_folder() -> dict[str, bytes]:
    preset = {"prompts": [{"identifier": "main", "content": "Write."}], "proxy_password": KEY}
    return {
        "settings.json": json_bytes(settings()),
        "secrets.json": json_bytes({"api_key_openai": KEY}),
        "characters/Wren.png": card_png(
            "Wren", extensions={"world": "Marsh"}, character_book=inner_book("The marsh is dry.")
        ),
        "characters/Wren1.png": card_png("Wren", description="A different Wren."),
        "characters/Wren/joy.png": png(),
        "worlds/Marsh.json": book("The marsh is flooded."),
        "worlds/Birds.json": book("Herons nest here."),
        "worlds/Weather.json": book("It always rains."),
        "worlds/Diary.json": book("The key is lost."),
        "OpenAI Settings/Plain.json": json_bytes(preset),
        "chats/Wren/first.jsonl": chat_file("Wren", "Hello.", "Hi.", "Sit.", world_info="Diary"),
        "chats/Wren1/second.jsonl": chat_file("Wren", "Halt.", "Why?", "Toll."),
        **{f"thumbnails/avatar/{number}.png": png() for number in range(40)},
    }


def zipped(files: dict[str, bytes]) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return output.getvalue()


def lay(root: str | Path, files: dict[str, bytes]) -> str:
    for path, data in files.items():
        (file := Path(root, path)).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
    return str(root)
