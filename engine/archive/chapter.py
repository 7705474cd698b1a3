"""The steps that open an adventure's chapter, change its plan, end it and reopen it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from engine.adventure.chapter_records import MAX_ANCHOR_LENGTH, ChapterRecord
from engine.adventure.intensity import Level
from engine.adventure.plans import (
    MAX_PLAN_LENGTH,
    MAX_SETUP_LENGTH,
    MAX_STEPS,
    Need,
    Plan,
    Setup,
    Temperature,
)
from engine.adventure.reports import Report
from engine.adventure.style import MAX_STYLE_LENGTH
from engine.archive.kept import SummaryText
from engine.archive.values import Time
from engine.story.ids import PlayerId

Does = Literal["open", "plan", "end", "reopen"]
_SetupText = Annotated[str, Field(max_length=MAX_SETUP_LENGTH)]


class Planned(Plan, frozen=True):
    direction: str = Field(max_length=MAX_PLAN_LENGTH)
    goal: str = Field(max_length=MAX_PLAN_LENGTH)
    curve: tuple[Temperature, ...] = Field(min_length=1, max_length=MAX_STEPS)


class SetUp(Setup, frozen=True):
    premise: _SetupText = ""
    characters: _SetupText = ""
    others: _SetupText = ""


class Recorded(ChapterRecord):
    summary: SummaryText
    anchor: str = Field(max_length=MAX_ANCHOR_LENGTH)


class Opening(BaseModel):
    setup: SetUp = SetUp()
    settings: dict[str, Any] = {}
    """Those that hold for the whole chapter, where they are not the defaults."""
    style: str | None = Field(None, max_length=MAX_STYLE_LENGTH)
    """None if it has yet to be compiled."""
    scene_due: bool = False
    intensity: Level | None = None


class Closing(BaseModel):
    by: PlayerId | None = None
    errors: list[str] = []
    written_at: Time | None = None
    record: Recorded | None = None
    """None if it has yet to be settled."""


class ChapterStep(BaseModel):
    does: Does
    by: PlayerId
    plan: Planned | None = None
    opening: Opening | None = None
    report: Report | None = None
    closing: Closing | None = None
    """Of an end that was accepted."""


class Offered(BaseModel):
    """The next chapter's plan, which the players have yet to confirm."""

    plan: Planned | None = None
    setup: SetUp = SetUp()
    needs: tuple[Need, ...] | None = None
    edited_by: str = ""
    by_model: bool = True
    departures: tuple[str, ...] = ()
