"""A stand-in for the side model's work on chapters. It can only repeat what its prompt holds."""

import json

from tests.support.chronicler import question

_PURPOSES = {"goal": "plan", "contradictions": "check", "anchor": "record", "health": "review"}


def purpose_of(body) -> str | None:
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
    return next((p for key, p in _PURPOSES.items() if key in schema.get("properties", ())), None)


def planning(direction: str, goal: str = "Reach the far bank.", curve=("cold", "hot")) -> str:
    return json.dumps({"situation": direction, "goal": goal, "curve": curve})


def finding(**found) -> str:
    return json.dumps({"contradictions": [], "style_breaks": [], **found})


def _record(body) -> str:
    """The replies are the summary, and the last of them is the anchor."""
    asked = question(body)
    story = asked.partition("The story:\n")[2].rpartition("\n\n")[0]
    players = asked.splitlines()[0].removeprefix("Players: ").split(", ")
    lines = [line for line in story.splitlines() if line and line.partition(": ")[0] not in players]
    summary = f"In sum, {' '.join(lines)[:800]}"
    return json.dumps({"summary": summary, "anchor": f"At last {lines[-1][:130]}"})


ANSWERS = {
    "plan": lambda body: planning("A stranger wants passage by night."),
    "check": lambda body: finding(),
    "record": _record,
    "review": lambda body: json.dumps({"health": "The crossing drags.", "risks": ["No rival."]}),
}
