"""Pinned memories, and what a player last looked up."""

from engine.store.schema import document, moment, numbered, owner, text

# A pin is in force wherever its node, a correction that changes no state, or another take of that
# node is on the line. Editing changes the row and forgetting deletes it, so both hold everywhere.
pins = numbered(
    "pins",
    owner("chat_id", "chats", index=True),
    owner("node_id", "nodes", unique=True),
    text("player_id"),
    text("name"),
    text("text"),
    moment("created_at"),
)

# Words and what they found, for the buttons under an answer, whose ids are too short to hold them.
memory_lookups = numbered(
    "memory_lookups",
    owner("chat_id", "chats", index=True),
    owner("branch_id", "branches", index=True),
    text("player_id"),
    text("words"),
    document("found"),
)
