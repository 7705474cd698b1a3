"""Asking the side model for data, within its context."""

from dataclasses import dataclass
from typing import TypeVar

from pydantic import ValidationError

from engine.config import Config
from engine.locales import tr, trc
from engine.models.calls import Models, Occasion
from engine.models.request import Message, ModelError, Request
from engine.models.shapes import read_json, schema_of
from engine.models.tokens import estimate_tokens
from engine.prompt.budget import tail
from engine.prompt.compose import MESSAGE_OVERHEAD_TOKENS
from engine.settlement.answers import Answer

A = TypeVar("A", bound=Answer)

_ANSWER_TOKENS = 1600
# An answer that cannot be used is asked for again, less cautiously.
_WARMER = 0.3


@dataclass(frozen=True, slots=True)
class Side:
    models: Models
    config: Config

    @property
    def answer_tokens(self) -> int:
        allowance = self.models.provider.reasoning_allowance(self.config.side, "off")
        return min(_ANSWER_TOKENS + allowance, self.config.context_tokens // 3)

    def room(self, *texts: str) -> int:
        """The tokens that a question has left once it holds these texts."""
        used = sum(map(estimate_tokens, texts)) + 3 * MESSAGE_OVERHEAD_TOKENS
        return max(self.config.context_tokens - self.answer_tokens - used, 0)

    async def ask(
        self, shape: type[A], occasion: Occasion, rules: str, question: str, *, temperature: float
    ) -> A:
        """Raises ModelError, which is incurable if two answers in a row were of no use."""
        question = tail(question, budget_tokens=self.room(rules))
        messages = [Message(role="system", content=rules), Message(role="user", content=question)]
        for heat in (temperature, temperature + _WARMER):
            request = Request(
                self.config.side, messages, self.answer_tokens, heat, "off", schema=schema_of(shape)
            )
            answer = await self.models.call(request, occasion)
            try:
                return shape.model_validate(read_json(answer.text))
            except ValidationError:
                continue
        raise ModelError(
            "empty",
            problem=tr(
                "The side model wrote no usable {purpose}.",
                purpose=trc("purpose of a call", occasion.purpose),
            ),
        )
