"""The co-author's request: as much of the conversation and of its rounds as the context holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from engine.errors import PlayError
from engine.locales import tr
from engine.models.request import Message, Round
from engine.models.rounds import round_tokens
from engine.models.tokens import TOKENS_PER_MESSAGE, estimate_tokens
from engine.models.tools import declared_tokens
from engine.prompt.budget import head
from engine.writing.author.conversation import Line
from engine.writing.author.tools import TOOLS

_MOST_REPLY_TOKENS = 4_000
_LEAST_SPARE_TOKENS = 600
_LEFT_OUT = "(Left out, to make room. Read it again if you need it.)"
# The conversation is cut by this many lines at a time, so that most requests extend the last.
_STRIDE = 8


@dataclass(frozen=True, slots=True)
class Budget:
    reply_tokens: int
    page_tokens: int
    talk_tokens: int
    spare_tokens: int
    """For the conversation and the rounds together."""


def budget_for(rules: str, *, context_tokens: int, thinking_tokens: int) -> Budget:
    reply = min(_MOST_REPLY_TOKENS + thinking_tokens, context_tokens // 4)
    fixed = estimate_tokens(rules) + declared_tokens(one.tool for one in TOOLS)
    # A tenth is left for what the estimate misses.
    if (spare := (context_tokens - reply) * 9 // 10 - fixed) < _LEAST_SPARE_TOKENS:
        raise PlayError(
            tr("The model's context is too small for author mode."),
            remedy=tr(
                "The bot's operator can raise `GREENROOM_CONTEXT_TOKENS` if it can read more."
            ),
        )
    return Budget(reply, min(min(reply, _MOST_REPLY_TOKENS) // 2, spare // 4), spare // 3, spare)


def that_fit(said: Sequence[Line], budget: Budget) -> list[Line]:
    """At least one. The rest form the next turn."""
    room, taken = budget.talk_tokens, list[Line]()
    for line in said:
        room -= _tokens(line.text)
        if taken and room < 0:
            break
        taken.append(line)
    return taken


def messages_for(
    rules: str, earlier: Sequence[tuple[Line, str]], asked: Sequence[str], budget: Budget
) -> list[Message]:
    """`earlier` has each line with what the model is told of it."""
    request = head("\n".join(asked), budget_tokens=budget.spare_tokens // 2)
    room = budget.talk_tokens - _tokens(request)
    told = [(line.kind == "answer", text) for line, text in earlier if text]
    sizes, start = [_tokens(text) for _, text in told], 0
    while start < len(told) and sum(sizes[start:]) > room:
        start += _STRIDE if len(told) - start > 2 * _STRIDE else 1
    while start < len(told) and told[start][0]:
        start += 1
    messages = [Message(role="system", content=rules)]
    for answers, run in groupby([*told[start:], (False, request)], lambda pair: pair[0]):
        content = "\n".join(text for _, text in run)
        messages.append(Message(role="assistant" if answers else "user", content=content))
    return messages


def rounds_that_fit(
    rounds: Sequence[Round], messages: Sequence[Message], budget: Budget
) -> list[Round]:
    """The oldest results go first, then the oldest rounds, and then the last round's results."""
    room = budget.spare_tokens - sum(_tokens(one["content"]) for one in messages[1:])
    kept = list(rounds)
    for at in range(len(kept) - 1):
        if round_tokens(kept) > room:
            kept[at] = _emptied(kept[at], lambda _: True)
    while len(kept) > 1 and round_tokens(kept) > room:
        del kept[0]
    for first in range(len(kept[-1].results) - 1, 0, -1) if kept else ():
        if round_tokens(kept) > room:
            kept[-1] = _emptied(kept[-1], first.__eq__)
    return kept


def _emptied(one: Round, goes: Callable[[int], bool]) -> Round:
    """A short result is a verdict, which stays."""
    results = (
        _LEFT_OUT if goes(at) and len(text) > 4 * len(_LEFT_OUT) else text
        for at, text in enumerate(one.results)
    )
    return replace(one, results=tuple(results))


def _tokens(text: str) -> int:
    return estimate_tokens(text) + TOKENS_PER_MESSAGE
