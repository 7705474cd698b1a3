"""Side models that put every secret they are sent into all that they write."""

import itertools
import json
import re

from tests.support.model_server import ModelServer, prompt_of

SECRET = re.compile(r"\bzq\d+x\b")


def secrets_in(text: str) -> list[str]:
    return list(dict.fromkeys(SECRET.findall(text)))


def echo_everything(server: ModelServer) -> list[dict]:
    """Returns a list: operations that are put in it go into the scribe's next patch."""
    numbers, extra = itertools.count(), []

    def answer(body) -> str:
        schema = body["response_format"]["json_schema"]["schema"]
        found = secrets_in(prompt_of(body))
        if "ops" not in schema["properties"]:
            return json.dumps(filled(schema, found))
        ops, extra[:] = [*extra, *_ops(found, next(numbers))], []
        return json.dumps({"ops": ops})

    for model in (server.side, *server.days.values(), *server.chapters.values()):
        model.default = answer
    return extra


def filled(schema: dict, found: list[str], at: int | None = None) -> object:
    """A text has them all. In a list, each item has a share, so that none is cut off."""
    if "enum" in schema:
        return schema["enum"][(at or 0) % len(schema["enum"])]
    match schema.get("type"):
        case "object":
            fields = schema["properties"].items()
            return {k: "Oda" if k == "name" else filled(v, found, at) for k, v in fields}
        case "array" if schema["items"].get("type") != "integer":
            count = min(schema.get("maxItems", 3), 3)
            return [filled(schema["items"], found[n::count], n) for n in range(count)]
        case "array":
            return []
        case "string":
            return " ".join(found or ["Nothing"]) + "."
        case "boolean":
            return False
    return 1


def _ops(found: list[str], number: int) -> list[dict]:
    """Old secrets move to new entries, of a different kind each time."""
    ops = [{"op": "set_place", "place": f"The ferry, where {' '.join(found[-9:])}"}]
    for at, secret in enumerate(dict.fromkeys([*found[-3:], *found[number % 5 :: 5][:5]])):
        forms = [
            {"op": "set_flag", "flag": f"rumour {at}", "value": secret},
            {"op": "open_thread", "thread": f"Who has the {secret}?"},
            {"op": "gain_item", "player": "Ada", "item": secret},
            {"op": "set_status", "character": "Oda", "status": f"thinking of {secret}"},
            {"op": "set_condition", "player": "Ada", "condition": secret},
            {"op": "describe_character", "character": "Oda", "aspect": "secret", "text": secret},
            {"op": "set_relationship", "character": "Oda", "other": "Ada", "text": secret},
            {"op": "describe_scene", "place": "The ferry", "aspect": "trigger", "text": secret},
            {"op": "set_arc", "arc": "The crossing", "stage": secret, "progress": number % 90},
            {"op": "set_appointment", "what": secret, "when": "at dusk"},
            {"op": "end_event", "title": secret, "cause": secret, "result": secret},
        ]
        ops.append(forms[(number + at) % len(forms)])
    return ops
