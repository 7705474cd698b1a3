"""Reads the facts and the long-term memory, and makes each day's memory again from them."""

from collections.abc import Sequence

from engine.archive import layout, shapes
from engine.archive.desk import Desk
from engine.archive.reading_days import count_events
from engine.archive.recall import Recall
from engine.archive.world import FactKey, WorldDay, key_of
from engine.files import quoted

# Folding compares each of a day's facts with the others.
MAX_FACTS_A_DAY = 500


def read_memory(desk: Desk, days: Sequence[WorldDay | None]) -> dict[FactKey, int]:
    """Gives the days their facts and memories. Returns when each fact that is over ended."""
    views = ("short_term.md", "unresolved_threads.yaml", "important_events.yaml")
    desk.views("memory", *views, source="the summaries, facts.yaml or state/progress.yaml")
    listed = _facts(desk, days)
    settled = [day for day in days if day and day.record]
    long_terms = _long_terms(desk, settled)
    if desk.problems:
        return {}
    last = max(long_terms, default=0)
    ends = {key_of(one.fact): min(one.ended_on or last, last) for one in listed if not one.holds}
    recall, whole = Recall(), True
    for day in filter(None, days):
        number = day.meta.day
        if day.record:
            over = {key for key, end in ends.items() if end == number}
            memory = recall.add(
                day.record,
                long_terms.get(number),
                lambda fact: key_of(fact) in over,  # noqa: B023
            )
            day.memory = memory if number in long_terms else None
        # Each day's memory builds on the last, so none is finished after one that is not.
        if day.record and not whole:
            day.meta.rebuild = day.meta.rebuild or "memory"
        whole = day.record is not None and not day.meta.rebuild
    ended_on = recall.ended_on
    for one in listed:
        if one.holds == (key_of(one.fact) in ended_on):
            why = "the story has ended it" if one.holds else "the memory does not hold it as such"
            desk.note(layout.FACTS, f"`holds` is not changed for {quoted(one.text)}, as {why}.")
    return ended_on


def _facts(desk: Desk, days: Sequence[WorldDay | None]) -> list[shapes.ListedFact]:
    listed = (desk.yaml(layout.FACTS, shapes.Facts) or shapes.Facts()).facts
    counts = [count_events(day.steps) if day else 0 for day in days]
    for one in listed:
        cites = f"{quoted(one.text)} cites event {one.event} of day {one.day}"
        if not 1 <= one.day <= len(days):
            desk.problem(layout.FACTS, f"{cites}, and there is no such day.")
        elif not (day := days[one.day - 1]):
            continue
        elif not 1 <= one.event <= counts[one.day - 1]:
            desk.problem(layout.FACTS, f"{cites}, and there is no such event.")
        elif day.meta.status != "settled":
            desk.problem(layout.FACTS, f"{cites}, which is not settled.")
        elif day.record:
            day.record.facts.append(one.fact)
            if len(day.record.facts) == MAX_FACTS_A_DAY + 1:
                desk.problem(layout.FACTS, f"has over {MAX_FACTS_A_DAY} facts of day {one.day}.")
    return listed


def _long_terms(desk: Desk, settled: Sequence[WorldDay]) -> dict[int, shapes.LongTerm]:
    """By day. A day whose memory is waiting to be made again need have none."""
    found = {}
    for day in settled:
        path = f"{layout.day_folder(day.meta.day)}/ending/memory.yaml"
        if (desk.has(path) or not day.meta.rebuild) and (one := desk.yaml(path, shapes.LongTerm)):
            found[day.meta.day] = one
    text = desk.page(layout.LONG_TERM, "Long-term memory")
    if found:
        latest = found[max(found)]
        if latest.long_term not in (None, text):
            path = f"{layout.day_folder(max(found))}/ending/memory.yaml"
            desk.note(path, f"its text is not read, as {layout.LONG_TERM} has the latest day's.")
        latest.long_term = text
    elif text:
        desk.note(layout.LONG_TERM, "is not read, as no day has been settled for it to belong to.")
    return found
