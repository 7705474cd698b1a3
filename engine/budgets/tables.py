"""Budgets and their counters. No counter depends on a chat, so deleting one refunds nothing."""

import sqlalchemy as sa

from engine.store.schema import integer, metadata, moment, owner, text

# The operator's total has the scope "total" and no server. `holder_id` is a chat's or a player's.
budget_accounts = sa.Table(
    "budget_accounts",
    metadata,
    text("server_id", primary_key=True),
    text("scope", primary_key=True),
    text("holder_id", primary_key=True),
    moment("day_ends"),
    integer("day_tokens"),
    sa.Column("day_money", sa.Double, nullable=False),
    moment("month_ends"),
    integer("month_tokens"),
    sa.Column("month_money", sa.Double, nullable=False),
)

# Admins' own. With no `holder_id`, one is for each chat or each player.
budget_limits = sa.Table(
    "budget_limits",
    metadata,
    text("server_id", primary_key=True),
    text("scope", primary_key=True),
    text("holder_id", primary_key=True),
    text("period", primary_key=True),
    text("unit", primary_key=True),
    sa.Column("amount", sa.Double, nullable=False),
)

budget_models = sa.Table(
    "budget_models", metadata, text("server_id", primary_key=True), text("cheaper_model")
)

# Who pays for a chat's background work for a while from `opens_at`. Until then, it waits.
budget_tabs = sa.Table(
    "budget_tabs",
    metadata,
    owner("chat_id", "chats", primary_key=True),
    text("player_id"),
    moment("opens_at"),
)

# Whose background work was refused, and until when. `chat_id` is 0 for work outside any chat.
budget_waits = sa.Table(
    "budget_waits",
    metadata,
    text("server_id", primary_key=True),
    integer("chat_id", primary_key=True),
    moment("until"),
)
