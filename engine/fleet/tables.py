"""These rows describe processes that are running now. None of them is part of a story."""

import sqlalchemy as sa

from engine.store.schema import document, integer, metadata, moment, numbered, owner, text

leases = sa.Table(
    "leases",
    metadata,
    # Also names the lock that it holds for as long as it lives.
    sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
    text("name"),
    # The application that it is logged in as. Another's shards are no concern of ours.
    text("bot"),
    integer("shard_count"),
    # The shards that it is connected to, and those of them that it acts for. A worker has none.
    document("wanted"),
    document("held"),
    sa.Column("leaving", sa.Boolean, nullable=False),
    # While another stands by: a count that shows it to be awake, and the events that it has taken.
    integer("beats"),
    document("taken"),
    moment("seen_at"),
)
# Branches that one process has changed and another must show.
nudges = sa.Table("nudges", metadata, owner("branch_id", "branches", primary_key=True))
# A file on its way to a worker, and then the answer on its way back.
handovers = numbered(
    "handovers",
    text("server_id"),
    document("request"),
    sa.Column("data", sa.LargeBinary, nullable=False),
    document("answer", nullable=True),
    moment("created_at"),
)
