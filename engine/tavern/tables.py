"""Each server's presets and regex scripts, and each chat's use of them."""

import sqlalchemy as sa

from engine.store.schema import document, integer, metadata, numbered, owner, switch, text
from engine.tavern import chat_tables  # noqa: F401

presets = numbered(
    "presets",
    text("server_id", index=True),
    text("name"),
    integer("revision", default=1),
    document("raw"),
    # New chats begin with the one that has this.
    switch("usual"),
    switch("removed"),
)

# Those that belong to no card or preset, and run in all the server's chats. A row never changes.
regex_scripts = numbered(
    "regex_scripts", text("server_id", index=True), text("name"), document("raw")
)

tavern_chats = sa.Table(
    "tavern_chats",
    metadata,
    owner("chat_id", "chats", primary_key=True),
    integer("preset_id", nullable=True),
    document("options"),
)

# A host's choices for a preset that the chat has since left, for when it comes back.
preset_choices = sa.Table(
    "preset_choices",
    metadata,
    owner("chat_id", "chats", primary_key=True),
    owner("preset_id", "presets", primary_key=True),
    document("choices"),
)

# What the lead last drafted for a player to say in answer to a turn.
impersonations = sa.Table(
    "impersonations",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    text("player_id", primary_key=True),
    text("text"),
)
