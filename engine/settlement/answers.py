"""The parts of a side model's answer. What is sound is kept, and the rest is left out."""

import re
from functools import partial
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    OnErrorOmit,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
)

from engine.files import one_line
from engine.models.shapes import Most
from engine.names import name_key, shorten
from engine.prompt.sentences import pieces

T = TypeVar("T")

_ENDED = re.compile(r"""[.!?…。！？]["”’')*」）]*\s*\Z""")
# A provider that is not held to the schema may write more than it asks for, and that is kept.
_LEEWAY = 2


def sentences(text: str) -> list[str]:
    return pieces(one_line(text))


def _tidy(text: str, *, limit: int) -> str:
    """Without repeated sentences, or a last one that the limit cut short."""
    once: dict[str, str] = {}
    for sentence in sentences(text[: limit * _LEEWAY]):
        once.setdefault(name_key(sentence), sentence)
    kept = list(once.values())
    if len(kept) > 1 and len(text) >= limit * 0.95 and not _ENDED.search(kept[-1]):
        kept.pop()
    text = shorten("".join(kept).strip(), limit * _LEEWAY)
    if not any(character.isalnum() for character in text):
        raise ValueError("it is empty")
    return text


Name = Annotated[str, Most(60), AfterValidator(partial(_tidy, limit=60))]
Line = Annotated[str, Most(160), AfterValidator(partial(_tidy, limit=160))]
Paragraph = Annotated[str, Most(900), AfterValidator(partial(_tidy, limit=900))]


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | dict) else value


Some = Annotated[list[OnErrorOmit[T]], BeforeValidator(_as_list)]


class Answer(BaseModel):
    """A field with no default is required. In a list, an item that lacks one is left out."""

    @field_validator("*", mode="wrap")
    @classmethod
    def _or_default(
        cls, value: Any, read: ValidatorFunctionWrapHandler, info: ValidationInfo
    ) -> Any:
        field = cls.model_fields[info.field_name or ""]
        try:
            value = read(value)
        except ValidationError:
            if field.is_required():
                raise
            return field.get_default()
        most = next((one.length for one in field.metadata if isinstance(one, Most)), None)
        return value[:most] if isinstance(value, list) else value
