"""Which worldline each save is on.

Saves are taken in the order in which they were made, so a later one never moves an earlier one.
A save on a line's way, or beyond its end, is on that line. Any other starts a new one.
"""

from bisect import bisect_left
from dataclasses import dataclass, field

from engine.writing.worldlines.survey import Point, Stop, Survey

UNSAVED = 0
"""The number of the stretch that leads from the saved lines to where the place stands."""


@dataclass(eq=False, slots=True)
class Worldline:
    number: int
    parent: "Worldline | None" = field(repr=False)
    fork: Point | None
    """The last node that it shares with its parent."""
    end: Point
    stops: list[Stop] = field(default_factory=list)


# For each segment, how far down it each line runs, shallowest first.
_Claims = dict[int, list[tuple[Point, Worldline]]]


def lines_of(survey: Survey) -> list[Worldline]:
    """Oldest first, and last the `UNSAVED` one if the place stands on no other."""
    lines: list[Worldline] = []
    claims: _Claims = {}
    for stop in (*survey.saves, survey.here):
        fresh, shared, line = _trace(stop.point, survey, claims)
        goes_on = line and shared == line.end and stop.save_id is not None
        if line is None or (fresh and not goes_on):
            number = UNSAVED if stop.save_id is None else len(lines) + 1
            lines.append(line := Worldline(number, line, shared, stop.point))
        if fresh:
            line.end = stop.point
        for point in fresh:
            claims.setdefault(point.segment, []).append((point, line))
        line.stops.append(stop)
    return lines


def _trace(
    start: Point, survey: Survey, claims: _Claims
) -> tuple[list[Point], Point | None, Worldline | None]:
    """Climbs until it meets a line: the ends of the stretches passed, where it met, and which."""
    fresh: list[Point] = []
    point: Point | None = start
    while point:
        if claimed := claims.get(point.segment):
            at = bisect_left(claimed, point.depth, key=lambda claim: claim[0].depth)
            if at < len(claimed):
                return fresh, point, claimed[at][1]
            return [*fresh, point], *claimed[-1]
        fresh.append(point)
        point = survey.sources.get(point.segment)
    return fresh, None, None
