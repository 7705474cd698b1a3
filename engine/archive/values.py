"""Times and counts, as a world's files write and bound them."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import BeforeValidator, Field, PlainSerializer

from engine.archive.layout import ID
from engine.names import MAX_NAME_LENGTH

# The year 3000.
_LAST_SECOND = 32_503_680_000


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="microseconds")


def _seconds(value: object) -> object:
    if not isinstance(value, str):
        return value
    moment = datetime.fromisoformat(value)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


Time = Annotated[
    float, Field(ge=0, le=_LAST_SECOND), BeforeValidator(_seconds), PlainSerializer(iso)
]
Count = Annotated[int, Field(ge=0, lt=2**63)]
Id = Annotated[str, Field(pattern=f"^{ID}$")]
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
