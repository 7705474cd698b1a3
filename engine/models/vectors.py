"""Reading what `/embeddings` answers."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from engine.models.events import number_at, reported_cost
from engine.models.request import ModelError, Usage
from engine.models.tokens import estimate_tokens


@dataclass(frozen=True, slots=True)
class Embedded:
    vectors: list[list[float]]
    usage: Usage


class _Row(BaseModel):
    index: int | None = None  # Gemini leaves out a zero.
    embedding: list[FiniteFloat] = Field(min_length=1)


class _Page(BaseModel):
    data: list[_Row]
    usage: Any = None


def read_vectors(answer: bytes, texts: list[str]) -> Embedded:
    """One vector for each text, in their order and all of one length, or `ModelError`."""
    try:
        page = _Page.model_validate_json(answer)
    except ValidationError:
        said = answer[:200].decode(errors="replace")
        raise ModelError("broken", detail=f"These are not embeddings: {said}") from None
    vectors = [row.embedding for row in sorted(page.data, key=lambda row: row.index or 0)]
    if len(vectors) != len(texts) or len(set(map(len, vectors))) != 1:
        raise ModelError("broken", detail="The embeddings do not match the texts.")
    tokens = number_at(page.usage, "prompt_tokens", "total_tokens")
    read = tokens or sum(map(estimate_tokens, texts))
    return Embedded(vectors, Usage(read, estimated=not tokens, cost=reported_cost(page.usage)))
