"""Erasures, the chats that they have yet to finish with, and the servers that the bot is in."""

import sqlalchemy as sa

from engine.store.schema import document, metadata, moment, owner, text

erasures = sa.Table(
    "erasures",
    metadata,
    # Random, so that it means the same in a backup.
    text("key", primary_key=True),
    # Of the player's id. Empty if a whole server is erased.
    text("digest", index=True),
    # The server, or empty for everywhere.
    text("scope"),
    moment("asked_at"),
    text("stage", index=True),
    # When that stage may next be taken up.
    moment("due_at"),
    # These two are kept only while it is under way.
    text("player_id", nullable=True),
    document("names", nullable=True),
)

# Salted checksums of a player's words, from before the first is erased until the second look.
erasure_marks = sa.Table(
    "erasure_marks",
    metadata,
    owner("chat_id", "chats", primary_key=True),
    text("erasure_key", primary_key=True),
    document("marks"),
)

# Only the bot that was last seen in a server can be said to have left it.
memberships = sa.Table(
    "memberships",
    metadata,
    text("server_id", primary_key=True),
    text("bot_id"),
    moment("left_at", nullable=True),
)
