"""Each server's lorebooks, and the chats that use them."""

import sqlalchemy as sa

from engine.store.schema import document, integer, metadata, numbered, owner, switch, text

lorebooks = numbered(
    "lorebooks",
    text("server_id", index=True),
    text("name"),
    # The name in the file that it was loaded from. NULL for a card's own book.
    text("source_key", nullable=True),
    integer("revision", default=0),
    document("raw"),
    switch("removed"),
)

# An entry is never rewritten: an edit ends one row and adds another, so any revision can be read.
lore_entries = numbered(
    "lore_entries",
    owner("lorebook_id", "lorebooks", index=True),
    integer("position"),
    integer("added_in"),
    integer("removed_in", nullable=True),
    switch("from_file"),
    document("entry"),
)

chat_lorebooks = sa.Table(
    "chat_lorebooks",
    metadata,
    owner("chat_id", "chats", primary_key=True),
    owner("lorebook_id", "lorebooks", primary_key=True, index=True),
)

# Further books of a character, which every chat with that card uses.
card_lorebooks = sa.Table(
    "card_lorebooks",
    metadata,
    owner("card_id", "cards", primary_key=True),
    owner("lorebook_id", "lorebooks", primary_key=True, index=True),
)

# The books that every chat of a server uses.
server_lorebooks = sa.Table(
    "server_lorebooks",
    metadata,
    owner("lorebook_id", "lorebooks", primary_key=True),
    text("server_id", index=True),
)
