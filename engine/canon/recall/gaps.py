"""The note that says what a character does not know. It has a player's words in it."""

from collections.abc import Sequence
from functools import cached_property

import sqlalchemy as sa

from engine.canon.attachments import Standpoint
from engine.memory.recall_context import Context
from engine.prompt.offers import Moment
from engine.search.terms import terms
from engine.store.database import Tx
from engine.story.tables import turn_calls
from engine.story.tree import Node
from engine.story.turns import Section, rewrite_appended

CANON = "canon"
_GAPS = "gaps"


class Surroundings:
    """What the lead knows from play, the card and the lore. Canon must not deny any of it."""

    def __init__(self, moment: Moment) -> None:
        self._moment = moment

    @cached_property
    def _context(self) -> Context:
        moment = self._moment
        notes = [one.text for one in moment.told if one.kind != CANON]
        return Context(moment, also=[*notes, *moment.beside])

    def have(self, words: str) -> bool:
        return all(map(self._context.mentions, terms(words)))


def gap_section(standpoint: Standpoint, depth: int, text: str) -> Section:
    return Section(CANON, f"{_grounds(standpoint)} {depth}", text, order=2)


def holds(standpoint: Standpoint, section: Section) -> bool:
    """A note stands until the chat's position, the source or the names change."""
    return section.key.startswith(f"{_grounds(standpoint)} ")


def _grounds(standpoint: Standpoint) -> str:
    canon, until, person = standpoint.opened.canon, standpoint.until, standpoint.person
    who = person.id if person else standpoint.knows_all
    return f"{_GAPS} {canon.id}:{canon.source_revision}:{who}:{until.position}:{until.line}"


async def withdraw_gaps(tx: Tx, turns: Sequence[Node]) -> None:
    """These turns' inputs have been edited, deleted or forgotten."""
    calls = sa.select(*turn_calls.c["node_id", "position", "appended"])
    for turn in turns:
        for row in await tx.rows(calls.filter_by(node_id=turn.id)):
            kept = [
                s for s in row.appended if not (s["kind"] == CANON and s["key"].startswith(_GAPS))
            ]
            if kept != row.appended:
                await rewrite_appended(tx, row, kept)
