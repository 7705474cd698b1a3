"""Who has played through PluralKit or Tupperbox, and under which names. It is never rewound."""

import sqlalchemy as sa

from engine.store.schema import metadata, moment, owner, text

proxies = sa.Table(
    "proxies",
    metadata,
    owner("chat_id", "chats", primary_key=True),
    text("player_id", primary_key=True),
    text("name", primary_key=True),
    # What posted it: the id of the webhook's application, or else of the webhook.
    text("service"),
    # The place where the player's last message had this name.
    text("worn_in", nullable=True),
    moment("used_at"),
)
