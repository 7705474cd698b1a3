"""Players' sheets. Like personas they are outside the tree, and never rewound."""

import sqlalchemy as sa

from engine.store.schema import document, metadata, owner, text

sheets = sa.Table(
    "sheets",
    metadata,
    owner("chat_id", "chats", primary_key=True),
    text("player_id", primary_key=True),
    # Each score's name, and what it adds to a d20.
    document("scores"),
)
