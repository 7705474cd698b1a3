"""The worldlines as rows that read from top to bottom, in pages. Every drawing is made of these.

Where lines part, one keeps the lane and the others are listed first, a lane to the right. No
lines cross, and the lanes in use grow only with the logarithm of the number of saves.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from engine.locales import tr, trn
from engine.writing.worldlines.lines import UNSAVED, Worldline
from engine.writing.worldlines.survey import Stop

# With more, the picture is so tall that Discord shrinks it.
SAVES_ON_A_PAGE = 8


@dataclass(frozen=True, slots=True)
class Row:
    """A stop in the last lane of `above`. With no stop, a fork from that lane into a new one."""

    above: tuple[Worldline, ...]
    below: tuple[Worldline, ...]
    stop: Stop | None = None
    opens_line: bool = False
    is_tied: bool = False
    """It is at the very same moment as the stop before it."""

    @property
    def line(self) -> Worldline:
        return self.above[-1]

    @property
    def name(self) -> str:
        assert self.stop
        return tr(self.stop.name) if self.stop.save_id is None else self.stop.name

    @property
    def when(self) -> str:
        assert self.stop
        turn = self.stop.point.turn
        if turn > 0:
            return tr("Turn {turn:,} · Day {day:,}", turn=turn, day=self.stop.day)
        return tr("Opening · Day {day:,}", day=self.stop.day)

    @property
    def where(self) -> str:
        line = self.line
        if line.number == UNSAVED:
            return tr("Not saved")
        if not (self.opens_line and line.fork):
            return tr("Line {number:,}", number=line.number)
        if line.fork.turn > 0:
            return tr(
                "Line {number:,}, from turn {turn:,}", number=line.number, turn=line.fork.turn
            )
        return tr("Line {number:,}, from the start", number=line.number)


@dataclass(frozen=True, slots=True)
class Page:
    lines: Sequence[Worldline]
    """All of the chat's."""
    rows: Sequence[Row]
    number: int
    """From 0, as is `here_page`."""
    count: int
    here: Row
    here_page: int

    @property
    def saves(self) -> list[Stop]:
        return [row.stop for row in self.rows if row.stop and row.stop.save_id is not None]

    @property
    def total(self) -> int:
        return sum(len(line.stops) for line in self.lines) - 1

    @property
    def summary(self) -> str:
        saved = sum(line.number != UNSAVED for line in self.lines)
        return trn(
            "{saves} on {count:,} line",
            "{saves} on {count:,} lines",
            saved,
            saves=trn("{count:,} save", "{count:,} saves", self.total),
        )

    @property
    def place(self) -> str:
        return (
            tr("Page {number:,} of {count:,}", number=self.number + 1, count=self.count)
            if self.count > 1
            else ""
        )


@dataclass(eq=False, slots=True)
class _Station:
    """A node with stops on it, or at which lines part."""

    line: Worldline
    depth: int
    stops: list[Stop] = field(default_factory=list)
    ways: list["_Station"] = field(default_factory=list)
    """The last keeps the lane."""
    lanes: int = 1


def page_at(lines: Sequence[Worldline], number: int | None = None) -> Page:
    """The nearest page that there is. By default, the one on which the place stands."""
    pages: list[list[Row]] = [[]]
    forks: list[Row] = []
    saves = 0
    for row in rows_of(lines):
        if row.stop is None:
            forks.append(row)
            continue
        if row.stop.save_id is None:
            here, here_page = row, len(pages) - 1
        elif (saves := saves + 1) > SAVES_ON_A_PAGE * len(pages):
            pages.append([])
        pages[-1] += [*forks, row]
        forks = []
    number = here_page if number is None else max(0, min(number, len(pages) - 1))
    return Page(lines, pages[number], number, len(pages), here, here_page)


def rows_of(lines: Sequence[Worldline]) -> Iterator[Row]:
    opened: set[Worldline] = set()
    # Each with the lanes to its left, and if it forks from the last of those, what was in it.
    waiting: list[tuple[_Station, tuple[Worldline, ...], Worldline | None]] = [
        (_stations(lines), (), None)
    ]
    while waiting:
        station, left, forks_from = waiting.pop()
        line, ways = station.line, station.ways
        own = (*left, line)
        if forks_from:
            yield Row((*left[:-1], forks_from), own)
        onward = (*left, ways[0].line if len(ways) == 1 else line) if ways else left
        for at, stop in enumerate(station.stops, start=1):
            opens = stop.save_id is not None and line not in opened
            opened.update([line] * opens)
            yield Row(own, own if at < len(station.stops) else onward, stop, opens, at > 1)
        if not ways:
            continue
        *aside, kept = ways
        waiting.append((kept, left, None))
        # The lane stays the station's own line's until that line has left it.
        lane, forks = line, []
        for way in aside:
            after = kept.line if way.line is line or way is aside[-1] else lane
            forks.append((way, (*left, after), lane))
            lane = after
        waiting += reversed(forks)


def _stations(lines: Sequence[Worldline]) -> _Station:
    """Links them, and returns the first."""
    by_line: dict[Worldline, dict[int, _Station]] = {line: {} for line in lines}

    def station(line: Worldline, depth: int) -> _Station:
        return by_line[line].setdefault(depth, _Station(line, depth))

    # A line is younger than its parent, so its own forks are all known when its turn comes.
    for line in reversed(lines):
        for stop in line.stops:
            station(line, stop.point.depth).stops.append(stop)
        along = sorted(by_line[line].values(), key=lambda one: one.depth)
        for earlier, later in pairwise(along):
            earlier.ways.append(later)
        for one in reversed(along):
            _order_ways(one)
        if line.parent and line.fork:
            station(line.parent, line.fork.depth).ways.append(along[0])
    return along[0]


def _order_ways(station: _Station) -> None:
    """A line keeps its lane, unless one that leaves it needs two lanes more than it does."""
    if not station.ways:
        return

    def claim(way: _Station) -> tuple[int, bool, int]:
        is_own = way.line is station.line
        return way.lanes + is_own, is_own, way.line.number

    kept = max(station.ways, key=claim)
    aside = sorted((way for way in station.ways if way is not kept), key=lambda w: w.line.number)
    station.ways = [*aside, kept]
    station.lanes = max([kept.lanes, *(way.lanes + 1 for way in aside)])
