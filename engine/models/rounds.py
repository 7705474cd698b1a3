"""A model at work with tools: a call, its results, another call, until it is done or must stop."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from engine.models.request import Completion, Round
from engine.models.tokens import TOKENS_PER_MESSAGE, estimate_tokens

MAX_ROUNDS = 20
MAX_CALLS_A_ROUND = 12

_TOO_MANY = f"Error: only the first {MAX_CALLS_A_ROUND} calls of a message are carried out."
_LAST = "You have no more calls. Give your whole answer now, as plain text."


@dataclass(frozen=True, slots=True)
class Ceiling:
    """The round that follows the passing of any of these is the last."""

    seconds: float
    tokens: int
    """What the model has written, and what its tools have given it."""
    room_tokens: int = 2**31
    """What the rounds add to the prompt."""
    rounds: int = MAX_ROUNDS


class Worker(Protocol):
    async def ask(self, rounds: Sequence[Round], *, may_call: bool) -> Completion:
        """Make the next call, with these rounds in its `Request`."""

    async def carry_out(self, answer: Completion) -> Sequence[str] | None:
        """A result for each of the answer's calls, or None if the work is over."""


async def work(worker: Worker, ceiling: Ceiling) -> bool:
    """Returns False if it was a limit that ended the work."""
    rounds: list[Round] = []
    started, spent, last = time.monotonic(), 0, ceiling.rounds <= 1
    while True:
        answer = await worker.ask(rounds, may_call=not last)
        passed_over = answer.calls[MAX_CALLS_A_ROUND:]
        results = await worker.carry_out(replace(answer, calls=answer.calls[:MAX_CALLS_A_ROUND]))
        if results is None or not answer.calls:
            return True
        if last:
            return False
        results = [*results, *(_TOO_MANY for _ in passed_over)]
        spent += answer.usage.completion_tokens + sum(map(estimate_tokens, results))
        rounds.append(Round(answer, tuple(results)))
        if last := (
            len(rounds) + 1 >= ceiling.rounds
            or time.monotonic() - started >= ceiling.seconds
            or spent >= ceiling.tokens
            or round_tokens(rounds) >= ceiling.room_tokens
        ):
            rounds = insisting(rounds)


def insisting(rounds: Sequence[Round]) -> list[Round]:
    """Not every provider lets calls be forbidden, so the last result asks for an answer too."""
    *earlier, last = rounds
    return [*earlier, replace(last, results=(*last.results[:-1], f"{last.results[-1]}\n\n{_LAST}"))]


def texts_of(rounds: Sequence[Round]) -> list[str]:
    """What the rounds add to a prompt, one text for each message."""
    texts = []
    for one in rounds:
        message = one.answer.message
        thought = str(message.get("reasoning_content") or message.get("reasoning", ""))
        calls = (f"{call.name} {call.arguments}" for call in one.answer.calls)
        texts += ["\n".join([thought, one.answer.text, *calls]).strip(), *one.results]
    return texts


def round_tokens(rounds: Sequence[Round]) -> int:
    return sum(estimate_tokens(text) + TOKENS_PER_MESSAGE for text in texts_of(rounds))
