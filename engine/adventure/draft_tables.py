"""What a long chapter's text folds into, for a small context."""

import sqlalchemy as sa

from engine.store.schema import integer, metadata, owner, text

# Each tells its chapter from the start, and is made from the chapter's turns alone.
draft_summaries = sa.Table(
    "draft_summaries",
    metadata,
    # The last turn that it covers.
    owner("node_id", "nodes", primary_key=True),
    owner("chat_id", "chats"),
    integer("depth"),
    text("text"),
    sa.Index(None, "chat_id", "depth"),
)
