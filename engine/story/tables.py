"""The story's tables. docs/architecture.md explains the tree that they hold."""

import sqlalchemy as sa

from engine.store.schema import (
    audience,
    document,
    integer,
    link,
    metadata,
    moment,
    numbered,
    owner,
    switch,
    text,
)

servers = sa.Table(
    "servers",
    metadata,
    text("id", primary_key=True),
    document("settings", default=dict),
    switch("welcomed"),
)

chats = numbered(
    "chats",
    text("server_id", index=True),
    text("name"),
    text("started_by"),
    # Where it was last started or resumed. Hosts who cannot see that place cannot see the chat.
    text("home_id"),
    switch("direct"),
    switch("paused"),
    # Raised when text is edited, deleted or forgotten, which no cache of the chat's text outlives.
    integer("edition", server_default="0"),
    document("settings", default=dict),
    moment("created_at"),
    # Set once it has had a second character or a narrator. From then on turns have audiences.
    sa.Column("ensemble", sa.Boolean, nullable=False, server_default=sa.false()),
    # Its starter's language, or its server's. A choice among its own settings comes first.
    sa.Column("locale", sa.Text, nullable=False, server_default="en"),
)

players = sa.Table(
    "players",
    metadata,
    owner("chat_id", "chats", primary_key=True),
    text("player_id", primary_key=True, index=True),
    text("name"),
    moment("first_played_at", nullable=True),
    # The other names that they have had in the chat, the latest last.
    document("other_names", nullable=True),
)

# A persona holds for one chat, or for the whole server when chat_id is NULL.
personas = numbered(
    "personas",
    text("server_id"),
    text("player_id"),
    owner("chat_id", "chats", nullable=True, index=True),
    text("name"),
    text("description"),
    # The newest node of any chat when it was written. No earlier reply can be quoting it.
    integer("said_at", nullable=True),
    sa.Index(None, "server_id", "player_id"),
)

segments = numbered("segments", owner("chat_id", "chats", index=True))

# For each segment, the stretches of other segments that lead to it, and itself.
lineage = sa.Table(
    "lineage",
    metadata,
    owner("segment_id", "segments", primary_key=True),
    integer("last_depth", primary_key=True),
    integer("ancestor_id"),
)

nodes = numbered(
    "nodes",
    owner("chat_id", "chats", index=True),
    link("parent_id", "nodes", nullable=True),
    text("kind"),
    integer("depth"),
    integer("turn_number"),
    # The parent's segment, and the node's own once it has a child.
    integer("line_id", nullable=True),
    integer("segment_id", nullable=True),
    # The first node of which this is another take: a swipe, or a correction carried over.
    integer("take_of", nullable=True, index=True),
    integer("day", server_default="1"),
    # The node that closed the day before.
    integer("dawn_id", nullable=True),
    moment("created_at"),
    sa.UniqueConstraint("segment_id", "depth"),
)

branches = numbered(
    "branches",
    owner("chat_id", "chats", index=True),
    text("name"),
    link("head_id", "nodes", nullable=False),
    link("forked_at", "nodes", nullable=True),
    text("place_id", nullable=True, unique=True),
    switch("age_restricted"),
    # The last event in the place that was dealt with. A restart reads on from there.
    text("heard_id", nullable=True),
    # The notice whose button still works.
    integer("notice_id", nullable=True),
    # The place is out of date while these two differ.
    integer("version", default=1),
    integer("shown_version", default=0),
    moment("played_at"),
    # Set while a reply is being written, so that another process can tell.
    moment("writing_since", nullable=True),
    # When the head first moved since the last day was closed, when the clock is to close this
    # one, and the last time for which it did.
    moment("stirred_at", nullable=True, index=True),
    moment("due_at", nullable=True),
    moment("rung_at", nullable=True),
    # The chat's newest node when the safety button was last pressed, and the last turn that it
    # retracted. Who pressed it is kept nowhere.
    integer("safety_mark", nullable=True),
    integer("retracted_id", nullable=True),
    # When a shared table is next to be looked at. NULL if it has no list of players or turns.
    moment("wait_due_at", nullable=True, index=True),
)

inputs = numbered(
    "inputs",
    owner("branch_id", "branches"),
    text("source_id", nullable=True, unique=True),
    text("player_id"),
    text("name"),
    text("kind"),
    text("text"),
    text("stored", nullable=True),
    text("status"),
    audience(),
    # Dice are drawn from this, so every take of the turn gets the same rolls.
    integer("seed"),
    moment("created_at"),
    moment("edited_at", nullable=True),
    # Once sentences are forgotten: what is left for models to read, and a list of those sentences.
    text("known", nullable=True),
    document("struck", nullable=True),
    # What its kind needs besides its text, such as the dice to roll.
    document("details", nullable=True),
    # For a copy that was played again, the `source_id` of the original, whose edits it follows.
    text("copied_from", nullable=True, index=True),
    # The node that its branch stood on when it was said, which its turn may come long after.
    integer("said_at", nullable=True),
    sa.Index(None, "branch_id", "status"),
)

turns = sa.Table(
    "turns",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    text("origin"),
    text("finish"),
    document("options"),
    document("revisions"),
    integer("carried_id", nullable=True),
    # Once any is forgotten, the options that are left.
    document("known_options", nullable=True),
)

# Whose each narration is. One that was typed as a message follows that message's edits.
narrations = sa.Table(
    "narrations",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    text("source_id", unique=True),
    text("player_id"),
)

carried = numbered("carried", owner("chat_id", "chats", index=True), document("contents"))

# A turn's lead calls. Each has one viewpoint, and those with the same viewpoint share a prefix.
turn_calls = sa.Table(
    "turn_calls",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    integer("position", primary_key=True),
    audience(),
    document("appended"),
    integer("history_from"),
    integer("sections_from"),
    document("messages"),
)

turn_inputs = sa.Table(
    "turn_inputs",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    owner("input_id", "inputs", primary_key=True, index=True),
)

reply_parts = sa.Table(
    "reply_parts",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    integer("position", primary_key=True),
    text("speaker"),
    integer("card_id", nullable=True),
    text("text"),
    text("stored", nullable=True),
    audience(),
    # Once sentences are forgotten, what is left of `text` and of `stored` for models to read.
    text("known", nullable=True),
    text("known_stored", nullable=True),
)

# What was forgotten, so that restatements of it can be kept from models. It holds on every branch.
tombstones = numbered(
    "tombstones",
    owner("chat_id", "chats", index=True),
    # Checksums of its terms, and never its text.
    document("marks"),
    # Only a later input can tell it afresh.
    integer("last_input_id"),
    moment("created_at"),
)

# A tombstone does not hold on a line where one of these inputs was played.
retellings = sa.Table(
    "retellings",
    metadata,
    owner("tombstone_id", "tombstones", primary_key=True),
    owner("input_id", "inputs", primary_key=True, index=True),
)

saves = numbered(
    "saves",
    owner("chat_id", "chats"),
    text("name"),
    text("name_key"),
    owner("node_id", "nodes", index=True),
    text("saved_by"),
    moment("created_at"),
    sa.UniqueConstraint("chat_id", "name_key"),
)

outbox = numbered(
    "outbox",
    owner("branch_id", "branches"),
    text("kind"),
    text("text"),
    document("details"),
    switch("posted"),
    moment("created_at"),
    sa.Index(None, "branch_id", "posted"),
)

# A notice that is shown under each of these takes of one turn, wherever that take is shown.
take_notices = sa.Table(
    "take_notices",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    owner("notice_id", "outbox", primary_key=True, index=True),
)

posts = numbered(
    "posts",
    owner("branch_id", "branches"),
    text("place_id"),
    text("message_id", unique=True),
    text("webhook_id", nullable=True),
    text("kind"),
    text("status"),
    # What it shows: a turn and its depth, an input, or a notice.
    owner("node_id", "nodes", nullable=True, index=True),
    integer("depth", nullable=True),
    integer("subject_id", nullable=True),
    text("digest"),
    # Whose name it was posted under, which no edit can change.
    text("speaker", nullable=True),
    sa.Index(None, "branch_id", "status", "depth"),
    sa.Index(None, "place_id", "status", "depth"),
)
