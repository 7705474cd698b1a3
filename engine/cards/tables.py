"""Each server's cards, every revision of them, and the chats that they are cast in."""

import sqlalchemy as sa

from engine.store.schema import (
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

cards = numbered(
    "cards",
    text("server_id", index=True),
    text("name"),
    text("pitch"),
    integer("revision", default=0),
    text("picture_digest", nullable=True),
    link("lorebook_id", "lorebooks", nullable=False),
    switch("removed"),
)

card_revisions = sa.Table(
    "card_revisions",
    metadata,
    owner("card_id", "cards", primary_key=True),
    integer("revision", primary_key=True),
    document("raw"),
    moment("created_at"),
)

pictures = sa.Table(
    "pictures",
    metadata,
    text("digest", primary_key=True),
    sa.Column("png", sa.LargeBinary, nullable=False),
)

# The picture that a card was loaded with, at its full size and in its own format.
portraits = sa.Table(
    "portraits",
    metadata,
    owner("card_id", "cards", primary_key=True),
    sa.Column("image", sa.LargeBinary, nullable=False),
)

# The bundled cards that a server has been given, so that one it removes stays removed.
starters_given = sa.Table(
    "starters_given", metadata, text("server_id", primary_key=True), text("stem", primary_key=True)
)

chat_cards = sa.Table(
    "chat_cards",
    metadata,
    owner("chat_id", "chats", primary_key=True),
    link("card_id", "cards", primary_key=True),
    integer("position"),
    # The character knows every node up to this one, whoever witnessed it.
    integer("known_to", nullable=True),
    # It has left the cast. The row stays, for its old posts and in case it comes back.
    sa.Column("retired", sa.Boolean, nullable=False, server_default=sa.false()),
)
