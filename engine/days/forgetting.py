"""A day's record without what was forgotten, which the state or a model may bring back to it."""

from collections.abc import Iterable
from typing import TypeVar

from engine.days.record import UNTITLED, DayRecord, Diary, Event, Fact, Note, SceneRecord
from engine.prompt.forgotten import Forgotten

T = TypeVar("T", Fact, Note, Diary)

NOTHING_REMEMBERED = "Nothing of this day is remembered."


def event_without(event: Event, forgotten: Forgotten) -> Event:
    left = forgotten.from_text
    return event.model_copy(
        update={
            "title": left(event.title) or UNTITLED,
            **{name: left(getattr(event, name)) for name in ("time", "place", "cause", "result")},
            **{name: forgotten.from_texts(getattr(event, name)) for name in ("people", "arcs")},
        }
    )


def record_without(record: DayRecord, forgotten: Forgotten) -> DayRecord:
    def kept(items: Iterable[T]) -> list[T]:
        left = ((one, forgotten.from_text(one.text)) for one in items)
        return [one.model_copy(update={"text": text}) for one, text in left if text]

    def notes(items: Iterable[Note]) -> list[Note]:
        return kept(one for one in items if not forgotten.is_in(one.name))

    def account(of: DayRecord | SceneRecord, *, if_empty: str) -> dict[str, object]:
        return {
            "summary": forgotten.from_text(of.summary) or if_empty,
            "key_events": kept(of.key_events),
            "facts": kept(of.facts),
            "people": notes(of.people),
            "places": notes(of.places),
        }

    return record.model_copy(
        update={
            **account(record, if_empty=NOTHING_REMEMBERED),
            "scenes": [one.model_copy(update=account(one, if_empty="")) for one in record.scenes],
            "diaries": kept(record.diaries),
            "meanwhile": notes(record.meanwhile),
            "events": [event_without(one, forgotten) for one in record.events],
            "changes": [one for one in record.changes if not forgotten.is_in(one.text)],
            "seeds": forgotten.from_texts(record.seeds),
        }
    )
