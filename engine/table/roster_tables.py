"""Who sits at a chat's table, and what each branch waits for. Neither is ever rewound."""

import sqlalchemy as sa

from engine.store.schema import document, integer, metadata, moment, owner, switch, text

roster = sa.Table(
    "roster",
    metadata,
    owner("chat_id", "chats", primary_key=True),
    text("player_id", primary_key=True),
    # For someone who is not among the chat's players, whose names are kept there.
    text("name"),
    text("status"),
    integer("position"),
    switch("ping"),
    # The timeouts that they have run into since they last played.
    integer("missed"),
    # When they were last told, in the channel, that the table is closed.
    moment("told_at", nullable=True),
)

waits = sa.Table(
    "waits",
    metadata,
    owner("branch_id", "branches", primary_key=True),
    document("wait"),
)
