"""What the side model is asked about a stretch, and the shape of its answers."""

import re
from collections.abc import Callable
from functools import cache
from itertools import count
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

from pydantic import BeforeValidator

from engine.canon.bonds import ROLE_OF_WORD, ROLES
from engine.canon.extraction.stretches import Question, listed
from engine.canon.work import Basis
from engine.errors import PlayError
from engine.locales import tr
from engine.models.calls import Occasion
from engine.models.shapes import Most
from engine.models.tokens import estimate_tokens
from engine.names import name_key
from engine.prompt.compose import MESSAGE_OVERHEAD_TOKENS
from engine.prompt.templates import render
from engine.settlement.answers import Answer, Line, Name, Some
from engine.settlement.asking import Side

PURPOSE = "canon"

# An answer holds only so many claims, so a larger context does not make for longer stretches.
_STRETCH_TOKENS, _FEWEST_STRETCH_TOKENS = 2000, 200
# The question's own words, its scene's title and its first list of who is present.
_FRAME_TOKENS = 250
# Guesses at an answer: of facts, and for each person's memories.
_FACTS_TOKENS, _MEMORIES_TOKENS = 450, 120
_HAN, _KANA = re.compile("[\u3400-\u9fff]"), re.compile("[\u3040-\u30ff]")

OtherName = Literal["real", "former", "false", "code name", "title", "spelling"]
if TYPE_CHECKING:
    RoleName = str
else:
    RoleName = Literal[tuple(ROLES)]


def _as_role(value: object) -> object:
    """A provider that is not held to the schema may write "Dad", or 父亲."""
    word = name_key(str(value))
    return ROLE_OF_WORD.get(word, word.replace(" ", "-"))


class Cited(Answer):
    first: int = 0
    last: int = 0


class Event(Cited):
    text: Line
    people: Annotated[Some[Name], Most(4)] = []
    time: Name = ""


class Relation(Cited):
    who: Name
    role: Annotated[RoleName, BeforeValidator(_as_role)]
    other: Name
    note: Line = ""
    basis: Basis = "inferred"


class Naming(Cited):
    person: Name
    name: Name
    kind: OtherName


class Facts(Answer):
    events: Annotated[Some[Event], Most(6)]
    relations: Annotated[Some[Relation], Most(6)] = []
    names: Annotated[Some[Naming], Most(3)] = []


class Memory(Answer):
    who: Name = ""
    first: int = 0
    last: int = 0
    text: Line


class Memories(Answer):
    memories: Annotated[Some[Memory], Most(12)]


def stretch_tokens(side: Side) -> int:
    room = side.room(_rules(memories=False)) - _FRAME_TOKENS
    if room < _FEWEST_STRETCH_TOKENS:
        raise PlayError(
            tr("The side model's context is too small to read a source."),
            remedy=tr("The bot's operator can set `GREENROOM_CONTEXT_TOKENS` to 2048 or more."),
        )
    return min(room, _STRETCH_TOKENS)


async def ask(side: Side, question: Question, occasion: Occasion) -> dict[str, Any]:
    """The answer as it is stored. Raises ModelError."""
    shape: type[Answer] = Memories if question.owners else Facts
    rules = _rules(memories=bool(question.owners))
    answer = await side.ask(shape, occasion, rules, _worded(question), temperature=0.2)
    return answer.model_dump(exclude_defaults=True)


def prompt_tokens(question: Question, counter: Callable[[str], int]) -> int:
    rules = _rules(memories=bool(question.owners))
    return counter(rules) + counter(_worded(question)) + 2 * MESSAGE_OVERHEAD_TOKENS


def answer_tokens(question: Question) -> int:
    """A guess. A few lines give less to say."""
    usual = _MEMORIES_TOKENS * len(question.owners) or _FACTS_TOKENS
    read = sum(estimate_tokens(row.text) for row in question.rows)
    return min(usual, usual // 3 + read)


@cache
def _rules(*, memories: bool) -> str:
    name = "prompts/memories_rules" if memories else "prompts/facts_rules"
    return render(__package__, name, roles=list(ROLES), kinds=get_args(OtherName))


def _worded(question: Question) -> str:
    numbers, runs, before = count(1), [], question.rows[0]
    for run in question.runs:
        runs.append(
            {
                "after_gap": run[0].place > before.place + 1 or run[0].scene != before.scene,
                "present": listed(run[0]),
                # A run may begin in the middle of a speech.
                "speakers": [one for one in run[0].speakers if one not in run[0].text],
                "rows": [(next(numbers), row.text) for row in run],
            }
        )
        before = run[-1]
    text = "".join(row.text for row in question.rows)
    return render(
        __package__,
        "prompts/question",
        setting=question.setting,
        runs=runs,
        owners=question.owners,
        count=len(question.rows),
        chinese=len(_HAN.findall(text)) * 3 > len(text) and not _KANA.search(text),
    )
