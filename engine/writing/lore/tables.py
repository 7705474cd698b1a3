"""Changes to a chat's own lore, and the turns that made them."""

import sqlalchemy as sa

from engine.store.schema import document, integer, metadata, moment, numbered, owner, switch, text

lore_changes = numbered(
    "lore_changes",
    owner("chat_id", "chats", index=True),
    text("title"),
    # Empty for a deletion.
    text("content"),
    document("keys"),
    switch("constant"),
    # The character filter of the entry that it replaces or hides.
    document("only_for"),
    document("not_for"),
    # The `name_key` of the label, macros unexpanded, of the lorebook entry that it displaces.
    text("displaces"),
    text("status"),
    # Who asked for it, or answered the proposal.
    text("player_id", nullable=True),
    # The input that asked for it, and by input the terms that it took from players' words.
    document("grounds"),
    # No reference, since a change outlives the branch on which it was announced.
    integer("notice_id", nullable=True),
    moment("created_at"),
)

# A change holds wherever one of its turns is on the line. An edited or continued reply shares it.
lore_change_turns = sa.Table(
    "lore_change_turns",
    metadata,
    owner("change_id", "lore_changes", primary_key=True),
    owner("node_id", "nodes", primary_key=True, index=True),
)
