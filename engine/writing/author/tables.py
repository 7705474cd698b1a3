"""Author mode's rooms and conversations, and the checkpoints of a chat's documents."""

import sqlalchemy as sa

from engine.store.schema import document, integer, metadata, moment, numbered, owner, switch, text

author_rooms = sa.Table(
    "author_rooms",
    metadata,
    owner("branch_id", "branches", primary_key=True),
    text("place_id", nullable=True, unique=True),
    switch("is_open"),
    # Only hosts can read the place.
    switch("private"),
    text("heard_id", nullable=True),
)

author_lines = numbered(
    "author_lines",
    owner("branch_id", "branches", index=True),
    text("kind"),
    text("status"),
    text("text"),
    text("name"),
    text("player_id", nullable=True),
    text("source_id", nullable=True, unique=True),
    # The checkpoint's number, the proposal's id, or for what was said, the first line of its turn.
    integer("subject", nullable=True),
    # Its place is out of date while these two differ.
    integer("version"),
    integer("shown_version"),
    document("post_ids"),
    moment("created_at"),
)

author_contents = sa.Table(
    "author_contents",
    metadata,
    owner("chat_id", "chats", primary_key=True),
    text("digest", primary_key=True),
    text("text"),
)

author_checkpoints = numbered(
    "author_checkpoints",
    owner("chat_id", "chats"),
    integer("number"),
    # The last turn at the time. NULL for a change to the server's library.
    owner("made_on", "nodes", nullable=True, index=True),
    integer("turn_number"),
    text("author"),
    text("message"),
    switch("private"),
    moment("created_at"),
    sa.UniqueConstraint("chat_id", "number"),
)

author_changes = numbered(
    "author_changes",
    owner("chat_id", "chats", index=True),
    owner("checkpoint_id", "author_checkpoints", index=True),
    text("path"),
    text("old_digest"),
    text("new_digest"),
    # The rest is for a chapter, where the texts are only those of the turns that it changes.
    text("played_digest", nullable=True),
    integer("first_turn"),
    integer("last_turn"),
    # The first take of the last of them, and the take itself.
    owner("node_id", "nodes", nullable=True, index=True),
    integer("last_id", nullable=True),
)

author_proposals = numbered(
    "author_proposals",
    owner("chat_id", "chats", index=True),
    # Within its chat.
    integer("number"),
    text("path"),
    # Which card's field or which entry, and at what revision.
    document("target"),
    text("old_text"),
    text("new_text"),
    text("author"),
    text("message"),
    text("state"),
    text("decided_by"),
    moment("created_at"),
)
