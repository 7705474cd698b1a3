"""Small presets, and the requests that they build."""

import json

from engine.config import Config
from engine.tavern.case import play_case

KEEPER = {"name": "Ines", "description": "{{char}} keeps bees.", "first_mes": "Mind the hives."}
TALK = [
    {"role": "assistant", "content": "Mind the hives."},
    {"role": "user", "content": "I will."},
    {"role": "assistant", "content": "Good."},
]


def prompt(identifier, content="", *, depth=None, **more):
    placed = {} if depth is None else {"injection_position": 1, "injection_depth": depth}
    return {"identifier": identifier, "name": identifier, "content": content} | placed | more


def preset(order, *prompts, **settings):
    """`order` is identifiers a space apart, with a minus before those that are off."""
    items = [{"identifier": n.lstrip("-"), "enabled": n[0] != "-"} for n in order.split()]
    orders = [{"character_id": 100001, "order": items}]
    return {"prompts": list(prompts), "prompt_order": orders, "new_chat_prompt": ""} | settings


def script(find, replace, placement=(1, 2), **more):
    pattern = {"findRegex": find, "replaceString": replace, "placement": list(placement)}
    return {"scriptName": find} | pattern | more


def played(preset_file, card=None, lore=(), config=None, **case):
    entries = {str(n): {"key": [], "constant": True} | entry for n, entry in enumerate(lore)}
    files = {
        "card.json": {"spec": "chara_card_v2", "data": KEEPER | (card or {})},
        "preset.json": preset_file,
        "case.json": {"user_name": "Wim", "history": TALK, "input": "Honey?"} | case,
        "lorebook.json": {"entries": entries},
    }
    encoded = {name: json.dumps(value).encode() for name, value in files.items()}
    return play_case(encoded, config or Config(_env_file=None))


def lines(body):
    """Each message as its role's initial, its name if any, and its text."""
    return [
        f"{m['role'][0]}{'/' + m['name'] if 'name' in m else ''} {m['content']}"
        for m in body["messages"]
    ]


def sent(*arguments, **case):
    return lines(played(*arguments, **case).body)
