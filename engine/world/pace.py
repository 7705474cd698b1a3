"""What the scribe keeps in an adventure: pressure, departures, and when a scene has changed."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from engine.store.database import Tx
from engine.story.chats import Chat
from engine.story.tree import Node
from engine.world.matching import match_thing
from engine.world.state import Pace, WorldState


@dataclass(frozen=True, slots=True)
class Course:
    """What an adventure's chapter set out to do. Before the first chapter, nothing."""

    chapter: int = 0
    plan: str = ""


CourseAt = Callable[[Tx, Chat, Node], Awaitable[Course | None]]
"""Gives None for a chat that is no adventure."""


def on_course(state: WorldState, course: Course | None) -> WorldState:
    """The state without the departures of an earlier chapter."""
    if course is None or course.chapter == state.departures_chapter:
        return state
    return state.model_copy(update={"departures": [], "departures_chapter": course.chapter})


def paced(before: WorldState, after: WorldState) -> WorldState:
    """The later state, without a density that was asked for in a scene that is now over."""
    return with_pace_lapsed(after) if _scene_changed(before, after) else after


def with_pace_lapsed(state: WorldState) -> WorldState:
    return state.model_copy(update={"pace": Pace(stretch=state.pace.stretch + 1)})


def _scene_changed(before: WorldState, after: WorldState) -> bool:
    """An event ended, or the story moved. A place that is only named more fully is the same."""
    was, now = before.place, after.place
    moved = was and not (match_thing(was, [now]) or match_thing(now, [was]))
    return bool(moved) or after.events != before.events
