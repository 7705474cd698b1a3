"""Tells the lead of a move or a new direction that a player asked for."""

from collections.abc import Iterator

from engine.adventure.assists import MANNERS
from engine.prompt.offers import Moment, Offer
from engine.prompt.retraction import follows_retraction
from engine.prompt.templates import render
from engine.prompt.transcript import as_text
from engine.store.database import Database
from engine.story.turns import Section


class SteeringSource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        if moment.trigger == "impersonate":
            return Offer()
        notes = dict.fromkeys(_asked_for(moment))
        if await follows_retraction(self._db, moment):
            notes[_note("elsewhere")] = None
        key = f"steer {moment.parent.depth + 1}"
        return Offer(
            current=[Section("note", f"{key} {n}", text, order=1) for n, text in enumerate(notes)]
        )


def _asked_for(moment: Moment) -> Iterator[str]:
    said = [one for one in moment.inputs if one.text]
    before = moment.history[-1].inputs if moment.history else ()
    if any(one.kind == "assist" for one in before) and all(one.kind != "assist" for one in said):
        yield _note("assisted")
    for one in said:
        name = as_text(one.name)
        if one.kind == "direction":
            yield _note("direction", name=name)
        # Of an ensemble, the first to speak writes the move, and the others answer it.
        elif one.kind == "assist" and not moment.position:
            manner = MANNERS.get((one.details or {}).get("manner", ""), MANNERS["bold"])
            yield _note("assist", name=name, move=manner.described(name), dark=manner.dense)


def _note(kind: str, **values: object) -> str:
    return render(__package__, "steering", kind=kind, **values)
