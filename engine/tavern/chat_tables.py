"""What an imported chat's file said, kept so that an export can say it again."""

import sqlalchemy as sa

from engine.store.schema import document, integer, metadata, owner

imported_headers = sa.Table(
    "imported_headers", metadata, owner("chat_id", "chats", primary_key=True), document("raw")
)

# A message became an input, or a turn whose first take this is, or neither if no model is to
# read it. Its position is that among the file's messages, from 0.
imported_messages = sa.Table(
    "imported_messages",
    metadata,
    owner("chat_id", "chats", primary_key=True),
    integer("position", primary_key=True),
    integer("input_id", nullable=True),
    integer("node_id", nullable=True),
    document("raw"),
)
