"""The search index: passages, and for each term the pages that list those which hold it."""

import sqlalchemy as sa

from engine.store.schema import audience, integer, moment, numbered, owner, text

passages = numbered(
    "passages",
    text("shelf"),
    text("kind"),
    integer("source_id"),
    integer("part"),
    owner("node_id", "nodes", nullable=True, index=True),
    # Its node's depth, or its order if it has no node.
    integer("depth"),
    integer("order"),
    # Whether the pages list it: see `engine.search.filing`.
    text("state"),
    text("speaker"),
    moment("at"),
    audience(),
    # The model that made its vector, or "".
    text("embedder"),
    # Its terms in order, each between spaces.
    text("terms"),
    # Likewise, those of the questions that it asks.
    text("asked"),
    integer("cues"),
    text("text"),
    sa.Column("vector", sa.LargeBinary),
    sa.Index(None, "shelf", "depth"),
    sa.Index(None, "shelf", "state", "depth"),
    sa.Index(None, "shelf", "embedder", "id"),
    sa.Index(None, "shelf", "kind", "source_id"),
)

term_pages = numbered(
    "term_pages",
    # The shelf, a space and the term. As two columns, PostgreSQL would search a shelf that it has
    # no statistics for by the first alone.
    text("key"),
    # Full pages are numbered from 0. The one that is still being filled is -1.
    integer("page"),
    # How many pages were filled before it.
    integer("filled"),
    owner("chat_id", "chats", nullable=True, index=True),
    # No passage on the page has an id outside these.
    integer("lowest_id"),
    integer("highest_id"),
    sa.Column("entries", sa.LargeBinary, nullable=False),
    sa.Index(None, "key", "page"),
)
