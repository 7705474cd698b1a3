"""The nodes that close a span, what was written about each, and the work that is still owed."""

from typing import Literal

import sqlalchemy as sa

from engine.store.schema import document, integer, metadata, moment, numbered, owner, switch, text

SpanKind = Literal["day", "chapter"]

boundaries = sa.Table(
    "boundaries",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    owner("chat_id", "chats", index=True),
    # Where it was closed, and by whom. NULL is the clock.
    integer("branch_id"),
    text("closed_by", nullable=True),
    integer("settlement_id", nullable=True),
    # Whether it has its settlement and all that derives from it, and no rewrite is wanted.
    switch("whole"),
    switch("rewrite"),
    # Rises when what was derived from the line up to here can no longer be trusted.
    integer("edition", default=0),
    moment("claimed_until", nullable=True),
    integer("bad_answers", default=0),
    document("errors", default=list),
    # The kind of span that it closes. Each kind has records of its own shape.
    text("kind", server_default="day"),
)

# Only ever added to. One that quotes a message since edited or deleted is withdrawn.
settlements = numbered(
    "settlements",
    owner("node_id", "nodes", index=True),
    document("record"),
    switch("withdrawn"),
    moment("created_at"),
)


def _ledger(name: str) -> sa.Table:
    """A branch has a row while it may have work to do for one kind of span."""
    return sa.Table(
        name,
        metadata,
        owner("branch_id", "branches", primary_key=True),
        moment("retry_at"),
        integer("failures", default=0),
    )


owed = _ledger("owed")
chapters_owed = _ledger("chapters_owed")
