"""The model that writes cards, and what each of its calls is told."""

from dataclasses import dataclass
from typing import TypeVar

from engine.adventure.lengths import is_chinese
from engine.models.calls import Occasion
from engine.models.request import ModelError
from engine.prompt.templates import render
from engine.settlement.answers import Answer
from engine.settlement.asking import Side

A = TypeVar("A", bound=Answer)

PURPOSE = "card"


@dataclass(frozen=True, slots=True)
class Writer:
    side: Side
    occasion: Occasion
    content_rule: str
    language: str
    """The server's story language, if it has one."""

    def language_of(self, words: str) -> str:
        """Named where it can be, as a small model follows a name better than an example."""
        return "Chinese (中文)" if is_chinese(words) else "the language that the author writes in"

    def rules(self, task: str, language: str, **values: object) -> str:
        told = render(__package__, f"prompts/{task}", **values)
        closing = render(
            __package__, "prompts/always", language=language, content=self.content_rule
        )
        return f"{told}\n{closing}"

    async def ask(self, shape: type[A], rules: str, question: str, *, heat: float) -> A | None:
        """None if the model answers, but with nothing of use. Otherwise raises ModelError."""
        try:
            return await self.side.ask(shape, self.occasion, rules, question, temperature=heat)
        except ModelError as error:
            if error.kind == "empty":
                return None
            raise
