"""A hit as the lead reads it: who said it, when, and what it asked or answered."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

import sqlalchemy as sa

from engine.memory.indexing_turns import MESSAGES
from engine.memory.recall_excerpts import best_of, excerpt
from engine.models.tokens import estimate_tokens
from engine.prompt.budget import tail
from engine.search import filing
from engine.search.asking import is_question
from engine.search.finding import Hit
from engine.search.index import Passage
from engine.search.tables import passages
from engine.search.terms import terms
from engine.search.view import View
from engine.settlement.answers import sentences
from engine.store.database import Tx, record
from engine.story.tables import nodes

# A plan or a day's end may lie between two turns.
_REACH = range(-2, 3)
_TERSE_TOKENS = 10
_ANSWERING = re.compile(
    r"\W*(?:(?:yes|yeah|no|nope|sure|never|because|it|he|she|they|that)\b|[是对不没他她它那]|因为)",
    re.IGNORECASE,
)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

_DEPTHS = sa.select(passages.c.depth).where(passages.c.id.in_(sa.bindparam("ids", expanding=True)))
_NEAR = filing.ROWS.add_columns(nodes.c.day, nodes.c.turn_number).where(
    passages.c.shelf == sa.bindparam("shelf"),
    passages.c.depth.in_(sa.bindparam("depths", expanding=True)),
)


@dataclass(frozen=True, slots=True)
class Found:
    """A hit, and where it stands on the line."""

    hit: Hit
    day: int
    turn_number: int
    before: Passage | None
    after: Passage | None


@dataclass(frozen=True, slots=True)
class Citation:
    found: Found
    date: str
    lines: list[tuple[Passage, str]]
    """What is told of each passage, in the order in which they were said."""


async def place(tx: Tx, view: View, hits: Sequence[Hit]) -> list[Found]:
    """Without any hit that has been withdrawn since the search."""
    depths = await tx.values(_DEPTHS, ids=[hit.passage.id for hit in hits])
    near = sorted({depth + step for depth in depths for step in _REACH})
    rows = await tx.rows(_NEAR, shelf=hits[0].passage.shelf, depths=near)
    by_id = {row.id: row for row in rows if view.shows(row)}
    said = {row.order: record(Passage, row) for row in by_id.values() if row.kind in MESSAGES}
    return [
        Found(hit, row.day, row.turn_number, said.get(row.order - 1), said.get(row.order + 1))
        if row.kind in MESSAGES
        else Found(hit, row.day, row.turn_number, None, None)
        for hit in hits
        if (row := by_id.get(hit.passage.id))
    ]


def cite(found: Found, query: str, zone: tzinfo, *, budget_tokens: int) -> Citation:
    """A question or answer beside the hit takes up to half the budget again."""
    hit, beside_tokens = found.hit, budget_tokens // 2
    text = excerpt(hit, budget_tokens)
    lines = [(hit.passage, text)]
    asked = _closing_question(found.before.text) if found.before else ""
    if found.before and asked and _leans(text, asked, query):
        lines.insert(0, (found.before, tail(asked, budget_tokens=beside_tokens)))
    elif found.after and (asked := _closing_question(hit.passage.text)) and asked in text:
        answer = best_of(found.after.text, hit.matched, budget_tokens=beside_tokens)
        lines.append((found.after, answer))
    return Citation(found, date_of(hit.passage.at, zone), lines)


def date_of(at: float, zone: tzinfo) -> str:
    """In English whatever the machine's locale, as the prompt around it is."""
    day = datetime.fromtimestamp(at, zone)
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


def _leans(answer: str, question: str, query: str) -> bool:
    """Whether the answer says too little alone, or the question has some of what was sought."""
    if estimate_tokens(answer) <= _TERSE_TOKENS or _ANSWERING.match(answer):
        return True
    return bool(set(terms(query)).intersection(terms(question)).difference(terms(answer)))


def _closing_question(text: str) -> str:
    """A gesture often follows the question that a message ends on."""
    return next((one.strip() for one in sentences(text)[:-3:-1] if is_question(one)), "")
