"""What turns fold into when they leave the context."""

import sqlalchemy as sa

from engine.store.schema import audience, document, integer, moment, numbered, owner, text

# A row never changes but for its stories. One whose turns were edited is deleted and made anew.
summaries = numbered(
    "summaries",
    owner("chat_id", "chats"),
    # The last turn that it covers.
    owner("node_id", "nodes", unique=True),
    integer("first_depth"),
    integer("last_depth"),
    integer("first_turn"),
    integer("last_turn"),
    # Made from those turns alone.
    text("text"),
    # This summary merged with all before it on the same day, once they grew too long together.
    text("story", nullable=True),
    # Likewise, by card id, from only those that the character witnessed.
    document("own_stories", nullable=True),
    # That of each of its turns.
    audience(),
    moment("created_at"),
    sa.Index(None, "chat_id", "last_depth"),
)
