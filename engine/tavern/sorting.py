"""Having the side model say what each of a preset's prompts is for."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BeforeValidator

from engine.models.calls import Occasion
from engine.models.request import ModelError
from engine.models.shapes import Most
from engine.prompt.budget import head
from engine.prompt.templates import render
from engine.settlement.answers import Answer, Some
from engine.settlement.asking import Side
from engine.tavern.adapting import evident_purpose
from engine.tavern.options import Purpose
from engine.tavern.preset import Entry

MAX_SORTED = 400
_PROMPTS_A_CALL = 8
_MOST_TOKENS_A_PROMPT = 350


class _Verdict(Answer):
    number: int
    purpose: Annotated[Purpose, BeforeValidator(lambda word: str(word).strip().lower())]


class _Verdicts(Answer):
    prompts: Annotated[Some[_Verdict], Most(_PROMPTS_A_CALL)]


async def sort_prompts(
    side: Side, occasion: Occasion, entries: Sequence[Entry]
) -> dict[str, Purpose]:
    """By identifier. A prompt of which the model twice says nothing usable is left out."""
    sorting = {e.identifier: purpose for e in entries if (purpose := evident_purpose(e))}
    for size in (_PROMPTS_A_CALL, 1):
        waiting = [entry for entry in entries if entry.identifier not in sorting]
        for start in range(0, len(waiting), size):
            sorting |= await _sorted(side, occasion, waiting[start : start + size])
    return sorting


async def _sorted(side: Side, occasion: Occasion, entries: Sequence[Entry]) -> dict[str, Purpose]:
    rules = render(__package__, "sorting_rules")
    budget_tokens = min(side.room(rules) // (2 * len(entries)), _MOST_TOKENS_A_PROMPT)
    prompts = [
        (head(entry.name, budget_tokens=30), head(entry.content, budget_tokens=budget_tokens))
        for entry in entries
    ]
    question = render(__package__, "sorting", prompts=prompts)
    try:
        answer = await side.ask(_Verdicts, occasion, rules, question, temperature=0)
    except ModelError as error:
        if error.incurable:
            return {}
        raise
    return {
        entries[verdict.number - 1].identifier: verdict.purpose
        for verdict in reversed(answer.prompts)
        if 1 <= verdict.number <= len(entries)
    }
