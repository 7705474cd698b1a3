"""What of a chat the search index holds."""

import sqlalchemy as sa

from engine.store.schema import integer, metadata, owner, text

# A turn gets its row only after the turn before it has one.
indexed_turns = sa.Table(
    "indexed_turns",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    integer("chat_id"),
    integer("depth"),
    # How many messages its line has, up to its end. Deleted ones count, so no other moves.
    integer("messages"),
    sa.Index(None, "chat_id", "depth"),
)

# Those of them whose passages were withdrawn, and are to be made again.
stale_turns = sa.Table(
    "stale_turns",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    integer("chat_id", index=True),
)

# The summary of a compaction, or the settlement of a day, that is indexed at this node.
indexed_records = sa.Table(
    "indexed_records",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    integer("chat_id", index=True),
    text("kind"),
    integer("source_id"),
)
