"""Checks that an adventure's steps make chapters, and shows each of those as a page."""

from collections.abc import Iterator, Sequence

from engine.archive import layout
from engine.archive.chapter import ChapterStep
from engine.archive.desk import Desk
from engine.archive.prose import listing, page, section, tidy
from engine.archive.world import Step, World

_PARTS = {
    "open": {"plan", "opening"},
    "plan": {"plan"},
    "end": {"report", "closing"},
    "reopen": set(),
}
# For each kind of step, what the one before it may have left: no chapter, one in play or one ended.
_FOLLOWS = {"open": "closed", "plan": "playing", "end": "playing", "reopen": "ended"}


def chapter_pages(world: World) -> Iterator[tuple[str, str]]:
    for number, steps in enumerate(_by_chapter(world), start=1):
        yield layout.chapter_path(number), _page(number, steps)


def check_chapters(desk: Desk, world: World) -> None:
    stands, number = "closed", 0
    for path, at, step in world.numbered_steps:
        if not (one := step.chapter):
            continue
        number += one.does == "open"
        if fault := _fault(one, stands, number, adventure=world.is_adventure):
            desk.problem(path, f"step {at} {fault}.")
            return
        stands = "closed" if one.closing else "ended" if one.does == "end" else "playing"
    if world.offered and (stands != "closed" or not world.is_adventure):
        desk.problem("current.yaml", "has a plan on offer, though no chapter is to be opened.")
    pages = (layout.chapter_path(n).rpartition("/")[2] for n in range(1, number + 1))
    desk.views(layout.CHAPTERS, *pages, source="the chapter's steps in the days' story.yaml")


def _fault(one: ChapterStep, stands: str, number: int, *, adventure: bool) -> str:
    held = {name for name in _PARTS["open"] | _PARTS["end"] if getattr(one, name)}
    record = one.closing and one.closing.record
    if not adventure:
        return f"is a chapter's, and {layout.CONFIG} lacks `style: adventure` among its settings"
    closes_anyway = stands == "ended" and one.does == "end" and one.closing
    if stands != _FOLLOWS[one.does] and not closes_anyway:
        return f"has `does: {one.does}` out of place"
    if extra := sorted(held - _PARTS[one.does]):
        return f"has `{extra[0]}`, which does not go with `does: {one.does}`"
    if one.does != "end" and (lacking := sorted(_PARTS[one.does] - held)):
        return f"lacks `{lacking[0]}`"
    if one.report and not (one.closing or one.report.is_grave):
        return "lacks `closing`, though its report has no grave fault"
    if record and record.number != number:
        return f"has the record of chapter {record.number}, and ends chapter {number}"
    return ""


def _by_chapter(world: World) -> list[list[Step]]:
    found: list[list[Step]] = []
    for step in world.steps:
        if step.chapter and step.chapter.opening:
            found.append([])
        if found:
            found[-1].append(step)
    return found


def _page(number: int, steps: Sequence[Step]) -> str:
    marks = [step.chapter for step in steps if step.chapter]
    *_, plan = (one.plan for one in marks if one.plan)
    aims = {"Direction": plan.direction, "Goal": plan.goal, "Curve": ", ".join(plan.curve)}
    blocks = [listing("Plan", (f"{label}: {text}" for label, text in aims.items()))]
    if record := marks[-1].closing and marks[-1].closing.record:
        blocks += [
            section("Summary", record.summary),
            section("Anchor", record.anchor),
            listing("Changes", (change.text for change in record.changes)),
            listing("Departures from the plan", record.departures),
            listing("Faults", (fault.text for fault in record.report.faults)),
        ]
    told = (tidy(part.text) for step in steps for part in step.reply)
    return page(f"Chapter {number}", *blocks, section("Text", "\n\n".join(told)))
