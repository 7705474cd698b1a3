"""Who has chosen to be remembered, the recaps of their chats, and who could see those chats."""

import sqlalchemy as sa

from engine.models.tables import call_texts
from engine.store.schema import document, integer, metadata, moment, numbered, owner, switch, text
from engine.story.tables import turn_calls

# A card belongs to one server, whose library DMs borrow, so the card settles the server too.
acquaintances = numbered(
    "acquaintances",
    owner("card_id", "cards"),
    text("player_id"),
    switch("enabled"),
    # Ids only rise. The last node and the last input, when the player last erased it all.
    integer("erased_through", default=0),
    integer("erased_inputs", default=0),
    sa.UniqueConstraint("card_id", "player_id"),
)

# A row never changes. The last few of a chat are kept, for when the latest is rolled back.
recaps = numbered(
    "recaps",
    owner("acquaintance_id", "acquaintances", index=True),
    owner("chat_id", "chats", index=True),
    # The turn that it cites.
    owner("node_id", "nodes", index=True),
    text("name"),
    text("story"),
    document("facts"),
    moment("played_at"),
    moment("created_at"),
)

# How far each chat has been looked at.
recap_progress = sa.Table(
    "recap_progress",
    metadata,
    owner("acquaintance_id", "acquaintances", primary_key=True),
    owner("chat_id", "chats", primary_key=True, index=True),
    integer("head_id", nullable=True),
    integer("turn_number", default=0),
    integer("failures", default=0),
    moment("tried_at"),
    text("problem", default=""),
)

# Checksums of a recap's words. They outlive it, since other chats may still echo what it said.
recap_traces = numbered(
    "recap_traces",
    owner("acquaintance_id", "acquaintances", index=True),
    integer("chat_id"),
    # No turn up to this node can have been told of it.
    integer("after_node"),
    document("marks"),
)

# The few rows that hold a copy of a recap. A query must repeat the condition to the letter.
APPENDS_A_COPY = sa.text("""CAST(appended AS TEXT) LIKE '%"acquaintance"%'""")
LOGS_A_COPY = sa.text("prompt LIKE '%<acquaintance>%'")
sa.Index(
    "ix_turn_calls_copies",
    turn_calls.c.node_id,
    sqlite_where=APPENDS_A_COPY,
    postgresql_where=APPENDS_A_COPY,
)
sa.Index(
    "ix_call_texts_copies",
    call_texts.c.chat_id,
    call_texts.c.call_id,
    sqlite_where=LOGS_A_COPY,
    postgresql_where=LOGS_A_COPY,
)

# Chats that were busy when copies had to go. A foreign key would make the insert wait for them.
unswept_chats = numbered("unswept_chats", integer("chat_id"))

# Every circle in which a chat has been played, and the one that each branch is in now.
chat_circles = sa.Table(
    "chat_circles", metadata, owner("chat_id", "chats", primary_key=True), document("circles")
)
branch_circles = sa.Table(
    "branch_circles", metadata, owner("branch_id", "branches", primary_key=True), document("circle")
)

# The side calls of `/play recap`. The text is NULL until it is written, or if that fails.
catch_ups = numbered(
    "catch_ups",
    owner("chat_id", "chats", index=True),
    text("player_id"),
    text("subject"),
    text("text", nullable=True),
    moment("created_at"),
)
