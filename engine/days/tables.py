"""Players' plans, the outlines made of them, and the memory as of each day's end."""

import sqlalchemy as sa

from engine.store.schema import document, integer, metadata, owner, switch, text

# A plan that is carried over a swipe has only its first node's row.
day_plans = sa.Table(
    "day_plans",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    owner("chat_id", "chats"),
    integer("day"),
    integer("depth"),
    text("player_id"),
    text("name"),
    text("text"),
    sa.Index(None, "chat_id", "day"),
)

day_outlines = sa.Table(
    "day_outlines",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    document("outline"),
    # That of the day before, which it drew on.
    integer("edition"),
)

day_memories = sa.Table(
    "day_memories",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    document("memory"),
    # The next day's first scene is to be posted unprompted.
    switch("morning_due"),
)

# Kept when the memory is thrown away to be made again.
day_endings = sa.Table(
    "day_endings", metadata, owner("node_id", "nodes", primary_key=True), document("endings")
)
