"""The writers' room."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "card_drafts",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("step", ROW_ID, nullable=False),
        sa.Column("body", sa.JSON(), nullable=False),
        sa.Column("touched_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_card_drafts"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_card_drafts_server_id", "card_drafts", ["server_id"])
    op.create_table(
        "author_contents",
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_author_contents_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("chat_id", "digest", name="pk_author_contents"),
    )
    op.create_table(
        "author_proposals",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("number", ROW_ID, nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("target", sa.JSON(), nullable=False),
        sa.Column("old_text", sa.Text(), nullable=False),
        sa.Column("new_text", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("decided_by", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_author_proposals_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_author_proposals"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_author_proposals_chat_id", "author_proposals", ["chat_id"])
    op.create_table(
        "lore_changes",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("keys", sa.JSON(), nullable=False),
        sa.Column("constant", sa.Boolean(), nullable=False),
        sa.Column("only_for", sa.JSON(), nullable=False),
        sa.Column("not_for", sa.JSON(), nullable=False),
        sa.Column("displaces", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=True),
        sa.Column("grounds", sa.JSON(), nullable=False),
        sa.Column("notice_id", ROW_ID, nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_lore_changes_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_lore_changes"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_lore_changes_chat_id", "lore_changes", ["chat_id"])
    op.create_table(
        "author_checkpoints",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("number", ROW_ID, nullable=False),
        sa.Column("made_on", ROW_ID, nullable=True),
        sa.Column("turn_number", ROW_ID, nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("private", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_author_checkpoints_chat_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["made_on"], ["nodes.id"], name="fk_author_checkpoints_made_on", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_author_checkpoints"),
        sa.UniqueConstraint("chat_id", "number", name="uq_author_checkpoints_chat_id_number"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_author_checkpoints_made_on", "author_checkpoints", ["made_on"])
    op.create_table(
        "lore_change_turns",
        sa.Column("change_id", ROW_ID, nullable=False),
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["change_id"],
            ["lore_changes.id"],
            name="fk_lore_change_turns_change_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_lore_change_turns_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("change_id", "node_id", name="pk_lore_change_turns"),
    )
    op.create_index("ix_lore_change_turns_node_id", "lore_change_turns", ["node_id"])
    op.create_table(
        "author_changes",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("checkpoint_id", ROW_ID, nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("old_digest", sa.Text(), nullable=False),
        sa.Column("new_digest", sa.Text(), nullable=False),
        sa.Column("played_digest", sa.Text(), nullable=True),
        sa.Column("first_turn", ROW_ID, nullable=False),
        sa.Column("last_turn", ROW_ID, nullable=False),
        sa.Column("node_id", ROW_ID, nullable=True),
        sa.Column("last_id", ROW_ID, nullable=True),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_author_changes_chat_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["checkpoint_id"],
            ["author_checkpoints.id"],
            name="fk_author_changes_checkpoint_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_author_changes_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_author_changes"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_author_changes_chat_id", "author_changes", ["chat_id"])
    op.create_index("ix_author_changes_checkpoint_id", "author_changes", ["checkpoint_id"])
    op.create_index("ix_author_changes_node_id", "author_changes", ["node_id"])
    op.create_table(
        "author_lines",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("branch_id", ROW_ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=True),
        sa.Column("source_id", sa.Text(), nullable=True),
        sa.Column("subject", ROW_ID, nullable=True),
        sa.Column("version", ROW_ID, nullable=False),
        sa.Column("shown_version", ROW_ID, nullable=False),
        sa.Column("post_ids", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["branch_id"], ["branches.id"], name="fk_author_lines_branch_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_author_lines"),
        sa.UniqueConstraint("source_id", name="uq_author_lines_source_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_author_lines_branch_id", "author_lines", ["branch_id"])
    op.create_table(
        "author_rooms",
        sa.Column("branch_id", ROW_ID, nullable=False),
        sa.Column("place_id", sa.Text(), nullable=True),
        sa.Column("is_open", sa.Boolean(), nullable=False),
        sa.Column("private", sa.Boolean(), nullable=False),
        sa.Column("heard_id", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["branch_id"], ["branches.id"], name="fk_author_rooms_branch_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("branch_id", name="pk_author_rooms"),
        sa.UniqueConstraint("place_id", name="uq_author_rooms_place_id"),
    )
    op.create_table(
        "take_notices",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("notice_id", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_take_notices_node_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["notice_id"], ["outbox.id"], name="fk_take_notices_notice_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", "notice_id", name="pk_take_notices"),
    )
    op.create_index("ix_take_notices_notice_id", "take_notices", ["notice_id"])
    op.add_column("model_calls", sa.Column("rounds", ROW_ID, server_default="0", nullable=False))
