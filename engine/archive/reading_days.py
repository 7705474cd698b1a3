"""Reads the folders in `days`."""

from collections.abc import Sequence

from engine.archive import layout, prose, shapes
from engine.archive.desk import Desk
from engine.archive.replay import Replay
from engine.archive.world import DayMeta, Step, WorldDay, Written
from engine.days.record import DayRecord, Diary, Event
from engine.files import quoted
from engine.world.changes import Change
from engine.world.ops import EndEvent

_EVENT_VIEWS = ("scene.md", "dialogue.md", "user_action.md", "choices.yaml", "state_patch.yaml")
_COUNTED = ("affinity", "item", "arc_progress")


def read_days(desk: Desk, replay: Replay, today: int | None) -> list[WorldDay | None]:
    """One for each day up to today, or None where a day is missing or cannot be read."""
    there = _numbers(desk.folders("days"))
    today = today or max(there | {1})
    for number in sorted(there - set(range(1, today + 1))):
        desk.problem(layout.day_folder(number), f"is no day up to today, which is day {today}.")
    _report_gaps(desk, there, today)
    days: list[WorldDay | None] = []
    for number in range(1, today + 1):
        day = _day(desk, replay, number, closed=number < today) if number in there else None
        if day is None:
            replay.lose_track()
        days.append(day)
    return days


def count_events(steps: Sequence[Step]) -> int:
    return len(_spans(steps))


def _numbers(folders: set[str]) -> set[int]:
    return {int(name.rpartition("_")[2]) for name in folders}


def _report_gaps(desk: Desk, there: set[int], today: int) -> None:
    last = 0
    for number in sorted({n for n in there if 0 < n <= today} | {today + 1}):
        if (gap := number - last - 1) > 0:
            others = f", as are the days after it up to day {number - 1}" * (gap > 1)
            desk.problem(layout.day_folder(last + 1), f"is missing{others}.")
        last = number


def _spans(steps: Sequence[Step]) -> list[tuple[int, int]]:
    """Each event's first and last turn, as play will divide them."""
    spans: list[tuple[int, int]] = []
    ended = True
    for step in steps:
        if step.turn is not None:
            spans.append((step.turn if ended else spans.pop()[0], step.turn))
            ended = any(isinstance(op, EndEvent) for op in step.patch)
    return spans


def _day(desk: Desk, replay: Replay, number: int, *, closed: bool) -> WorldDay | None:
    folder = layout.day_folder(number)
    path, story_path = f"{folder}/meta.yaml", f"{folder}/story.yaml"
    meta, story = desk.yaml(path, DayMeta), desk.yaml(story_path, shapes.Story)
    if meta and meta.day != number:
        desk.problem(path, f"says that it is day {meta.day}.")
    if meta and (meta.status == "open") == closed:
        desk.problem(path, f"is {meta.status}, but the day is {'over' if closed else 'today'}.")
    settled = meta is not None and meta.status == "settled"
    if story:
        replay.follow(story_path, story.steps, first=number == 1, closed=closed)
        if settled and not all(step.recorded for step in story.steps):
            desk.problem(story_path, "has steps that are not recorded, though the day is settled.")
    outlines = desk.yaml(f"{folder}/day_outline.yaml", shapes.Outlines) or shapes.Outlines()
    desk.views(folder, "morning_plan.md", source=story_path)
    desk.views(folder, "timeline.md", source="the events' files or ending/record.yaml")
    events = _events(desk, number, _spans(story.steps) if story else None, sealed=settled)
    written = _written(desk, number, events) if settled else []
    if not (meta and story):
        return None
    day = WorldDay(meta, story.steps, outlines.outlines, written)
    followed = [outline.plan for outline in day.outlines]
    if len(set(followed)) < len(followed) or max(followed, default=0) > len(day.plans):
        desk.problem(f"{folder}/day_outline.yaml", "has an outline with no plan of its own.")
    for fact in day.record.key_events if day.record else ():
        if fact.day != number or not 1 <= fact.event <= count_events(day.steps):
            fault = f"{quoted(fact.text)} cites no event of this day."
            desk.problem(f"{folder}/ending/record.yaml", fault)
    return day


def _events(
    desk: Desk, day: int, spans: Sequence[tuple[int, int]] | None, *, sealed: bool
) -> list[Event]:
    story = f"{layout.day_folder(day)}/story.yaml"
    there = _numbers(desk.folders(f"{layout.day_folder(day)}/events"))
    wanted = there if spans is None else set(range(1, len(spans) + 1))
    events = []
    for number in sorted(there | wanted):
        folder = layout.event_folder(day, number)
        if number not in there & wanted:
            desk.problem(folder, "is missing." if number in wanted else f"has no turns in {story}.")
            continue
        desk.views(folder, *_EVENT_VIEWS, source=story)
        if not sealed:
            desk.views(folder, "event.yaml", "result.yaml", source=story)
            continue
        head = desk.yaml(f"{folder}/event.yaml", shapes.EventHead)
        result = desk.yaml(f"{folder}/result.yaml", shapes.EventResult)
        if head and head.id != layout.event_id(number):
            desk.problem(f"{folder}/event.yaml", "has another id than its folder.")
        if head and spans and (head.first_turn, head.last_turn) != (span := spans[number - 1]):
            desk.problem(f"{folder}/event.yaml", f"should run from turn {span[0]} to {span[1]}.")
        if head and result:
            events.append(Event(number=number, **dict(head), **dict(result)))
    return events


def _written(desk: Desk, day: int, events: list[Event]) -> list[Written]:
    """The day's facts are added with the memory."""
    path, unsummed = f"{layout.day_folder(day)}/summary.md", "a settled day needs a summary."
    summary = desk.page(path, f"Day {day}", missing=f"is missing, and {unsummed}")
    if summary == "":
        desk.problem(path, f"is empty, and {unsummed}")
    folder = f"{layout.day_folder(day)}/ending"
    ending = desk.yaml(f"{folder}/record.yaml", shapes.Ending)
    diaries = _diaries(desk, f"{folder}/diary.md", day, ending)
    patch = desk.yaml(f"{folder}/state_patch.yaml", shapes.Patch) or shapes.Patch()
    _check_counts(desk, f"{folder}/state_patch.yaml", patch.changes)
    seeds = desk.yaml(f"{folder}/next_day_seed.yaml", shapes.Seeds) or shapes.Seeds()
    earlier = desk.yaml(f"{folder}/superseded.yaml", shapes.Superseded) or shapes.Superseded()
    for one in earlier.superseded:
        _check_counts(desk, f"{folder}/superseded.yaml", one.record.changes)
    if not ending:
        return []
    parts = dict(ending) | dict(patch) | dict(seeds)
    record = DayRecord(day=day, summary=summary or "", diaries=diaries, events=events, **parts)
    return [*earlier.superseded, Written(written_at=ending.written_at, record=record)]


def _diaries(desk: Desk, path: str, day: int, ending: shapes.Ending | None) -> list[Diary]:
    headings = prose.headings(one.name for one in ending.diarists) if ending else []
    sole = headings[0] if len(headings) == 1 else ""
    sections = desk.sections(path, f"Diary, day {day}", sole=sole)
    if sections is None or ending is None:
        return []
    diaries = []
    for heading, diarist in zip(headings, ending.diarists, strict=True):
        if heading not in sections:
            desk.problem(path, f"has no section “## {heading}”, whom record.yaml lists.")
        diaries.append(Diary(**dict(diarist), text=sections.pop(heading, "")))
    for heading in sections:
        desk.problem(path, f"“## {heading}” is none of the diarists that record.yaml lists.")
    return diaries


def _check_counts(desk: Desk, path: str, changes: Sequence[Change]) -> None:
    for at, change in enumerate(changes, start=1):
        if change.kind in _COUNTED and str in (type(change.before), type(change.after)):
            desk.problem(path, f"change {at} should go from one whole number to another.")
