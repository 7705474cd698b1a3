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

# A chapter's played text, as the co-author was shown it.
author_sources = numbered(
    "author_sources",
    owner("chat_id", "chats", index=True),
    text("key"),
    integer("first_depth"),
    # The chapter's last node at the time.
    owner("node_id", "nodes", index=True),
    text("digest"),
)

author_checkpoints = numbered(
    "author_checkpoints",
    owner("chat_id", "chats"),
    integer("number"),
    # The first take of the turn that it was made on, and the take itself. NULL for a change to the
    # server's library, which is outside the tree.
    owner("node_id", "nodes", nullable=True, index=True),
    integer("made_on", nullable=True),
    integer("turn_number"),
    text("author"),
    text("message"),
    moment("created_at"),
    sa.UniqueConstraint("chat_id", "number"),
)

author_changes = numbered(
    "author_changes",
    owner("checkpoint_id", "author_checkpoints", index=True),
    text("path"),
    text("old_digest"),
    text("new_digest"),
    owner("source_id", "author_sources", nullable=True, index=True),
)

author_proposals = numbered(
    "author_proposals",
    owner("chat_id", "chats", index=True),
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
