"""A snapshot of the world for each node, and what made it."""

import sqlalchemy as sa

from engine.store.schema import document, integer, metadata, owner, text

# A node gets its row only after its parent has one.
world_states = sa.Table(
    "world_states",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    document("state"),
    document("patch"),
    document("warnings"),
)

# The state as a character with gaps knew it after a turn. It only saves working that out again.
known_states = sa.Table(
    "known_states",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    integer("card_id", primary_key=True),
    # Its viewpoint's. A row made with another is of no use.
    integer("known_to"),
    document("state"),
)

corrections = sa.Table(
    "corrections",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    text("corrected_by"),
    document("correction"),
)

# A branch has a row from its scribe's first failure until its next success.
scribe_failures = sa.Table(
    "scribe_failures",
    metadata,
    owner("branch_id", "branches", primary_key=True),
    integer("in_a_row"),
    integer("node_id"),
    integer("on_node"),
    text("problem"),
)

# A run of imported nodes, ending at this one, whose states stand in until the scribe has read it.
unread_stretches = sa.Table(
    "unread_stretches",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    owner("chat_id", "chats", index=True),
    integer("from_depth"),
)
