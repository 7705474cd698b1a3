"""A stand-in for the side model's work on days. It can only repeat what its prompt holds."""

import json
import re

_PURPOSES = {
    "key_events": "summary",
    "summary": "merge",
    "diary": "diary",
    "seeds": "seeds",
    "story": "memory",
    "events": "outline",
}
_KINDS = {"promise": "promise", "owe": "debt", "wound": "injury", "who ": "mystery"}


def purpose_of(body) -> str | None:
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
    if "relations" in schema.get("properties", ()):
        return None  # The events of a canon are no outline.
    return next((p for key, p in _PURPOSES.items() if key in schema.get("properties", ())), None)


def question(body) -> str:
    return body["messages"][-1]["content"]


def reading(summary: str, **more) -> str:
    """An answer to the request for a summary."""
    return json.dumps({"summary": summary, **more})


def _summary(body) -> str:
    """Every line of the story is a fact, of the kind that its words suggest."""
    story = re.split(r"\nWhat (?:the players )?did", question(body))[0]
    facts, event = [], 0
    for line in filter(None, story.splitlines()[1:]):
        if label := re.match(r"Event (\d+)", line):
            event = int(label[1])
        elif not re.match(r"\w+: ", line):
            kind = next((kind for word, kind in _KINDS.items() if word in line.lower()), "fact")
            facts.append({"text": line[:160], "kind": kind, "event": event})
    return reading(
        " ".join(fact["text"] for fact in facts)[:900] or "It was quiet.",
        key_events=facts[-1:],
        facts=sorted(facts, key=lambda fact: fact["kind"] == "fact"),
    )


def _diary(body) -> str:
    name, words = re.search(r"What (.+) said and did:\n(.*)", question(body)).groups()
    return json.dumps({"diary": f"I, {name}, said this: {words}"})


def _story(body) -> str:
    day = max(map(int, re.findall(r"^Day (\d+):", question(body), re.MULTILINE)), default=0)
    return json.dumps({"story": f"Much has happened by day {day}.", "over": []})


ANSWERS = {
    "summary": _summary,
    "merge": lambda body: reading("It was a long day."),
    "diary": _diary,
    "seeds": lambda body: json.dumps({"seeds": ["A heron brings a letter."], "meanwhile": []}),
    "memory": _story,
    "outline": lambda body: json.dumps(
        {"events": [{"title": title} for title in ("Setting out", "A delay", "Coming home")]}
    ),
}
