"""What the check of a chapter found. Stored as JSON, so fields are only ever added."""

from typing import Literal

from pydantic import BaseModel

Check = Literal["agency", "continuity", "style", "repetition", "change", "open_end"]


class Fault(BaseModel, frozen=True):
    check: Check
    text: str
    quotes: tuple[str, ...] = ()
    """Each was found in the story, word for word."""
    grave: bool = False


class Report(BaseModel, frozen=True):
    faults: tuple[Fault, ...] = ()
    unchecked: tuple[Check, ...] = ()
    """What neither code nor the side model could tell."""

    @property
    def is_grave(self) -> bool:
        return any(fault.grave for fault in self.faults)
