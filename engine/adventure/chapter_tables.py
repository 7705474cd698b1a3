"""Chapters, the nodes that move one from phase to phase, and the plans that are on offer."""

import sqlalchemy as sa

from engine.store.schema import document, integer, metadata, owner, switch, text

chapters = sa.Table(
    "chapters",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    integer("number"),
    # The node that closed the chapter before.
    integer("before_id", nullable=True),
    document("setup"),
    document("settings"),
    # NULL until it is compiled.
    text("style", nullable=True),
    switch("scene_due"),
)

# One for each of a chapter's nodes. The last on a line says how things stand there.
chapter_marks = sa.Table(
    "chapter_marks",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    owner("chat_id", "chats"),
    # The node that opened the chapter.
    integer("opened_id"),
    document("plan"),
    # The node as of which the plan was drawn up.
    integer("planned_id"),
    text("marked_by"),
    # Of an end, once it has been checked.
    document("report", nullable=True),
    sa.Index(None, "chat_id", "node_id"),
)

# Like an input with no reply, a plan that is not confirmed belongs to a branch.
chapter_proposals = sa.Table(
    "chapter_proposals",
    metadata,
    owner("branch_id", "branches", primary_key=True),
    # The last of the chapters' nodes on the line, or 0 before the first chapter.
    integer("after_id", primary_key=True),
    document("proposal"),
)
