"""The messages that ask a model for a revision."""

import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Literal

from engine.files import one_line
from engine.models.request import Message
from engine.models.tools import BadCall
from engine.names import shorten
from engine.prompt.sentences import pieces
from engine.prompt.templates import render
from engine.prompt.transcript import as_text
from engine.search.terms import terms

Kind = Literal["edit", "rewrite"]

_LONGEST_HINT = 300
_LONGEST_REPEATED = 1500
_FAULTS_TOLD = 4


def opening(kind: Kind, background: str, reply: str, instruction: str) -> list[Message]:
    messages = [Message(role="system", content=render(__package__, kind, background=background))]
    for one in _examples()[kind]:
        messages.append(_task(kind, one["reply"], one["instruction"]))
        messages.append(Message(role="assistant", content=one["answer"]))
    return [*messages, _task(kind, reply, instruction)]


def correction(kind: Kind, answer: str, faults: Sequence[BadCall]) -> list[Message]:
    again = render(__package__, "again", kind=kind, faults=faults[:_FAULTS_TOLD])
    return [
        Message(role="assistant", content=shorten(answer, _LONGEST_REPEATED)),
        Message(role="user", content=again),
    ]


@cache
def _examples() -> dict[str, list[dict[str, str]]]:
    return tomllib.loads(files(__package__).joinpath("examples.toml").read_text("utf-8"))


def _task(kind: Kind, reply: str, instruction: str) -> Message:
    values = {
        "reply": reply.replace("</reply>", "‹/reply>"),
        "instruction": as_text(instruction),
        "likely": _likely_meant(reply, instruction) if kind == "edit" else "",
    }
    return Message(role="user", content=render(__package__, "task", kind=kind, **values))


def _likely_meant(reply: str, instruction: str) -> str:
    """The one sentence that has most of its words. A small model would edit the first instead."""
    wanted = set(terms(instruction))
    shared = {sentence: len(wanted.intersection(terms(sentence))) for sentence in pieces(reply)}
    most = max(shared.values(), default=0)
    best = [sentence for sentence, count in shared.items() if count == most]
    return shorten(one_line(best[0]), _LONGEST_HINT) if most and len(best) == 1 else ""
