"""Summaries, the search index's rows, pins, forgetting, recaps and costs."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "token_scales",
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("scale", sa.JSON(), nullable=False),
        sa.Column("samples", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("model", name="pk_token_scales"),
    )
    op.create_table(
        "tombstones",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
        sa.Column("sentences", sa.JSON(), nullable=False),
        sa.Column("instead", sa.Text(), nullable=False),
        sa.Column("names", sa.JSON(), nullable=False),
        sa.Column("last_input_id", ROW_ID, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_tombstones_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_tombstones"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_tombstones_chat_id", "tombstones", ["chat_id"])
    op.create_table(
        "pins",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_pins_chat_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_pins_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_pins"),
        sa.UniqueConstraint("node_id", name="uq_pins_node_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_pins_chat_id", "pins", ["chat_id"])
    op.create_table(
        "summaries",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("first_depth", ROW_ID, nullable=False),
        sa.Column("last_depth", ROW_ID, nullable=False),
        sa.Column("first_turn", ROW_ID, nullable=False),
        sa.Column("last_turn", ROW_ID, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("story", sa.Text(), nullable=True),
        sa.Column("audience", sa.JSON(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_summaries_chat_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_summaries_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_summaries"),
        sa.UniqueConstraint("node_id", name="uq_summaries_node_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_summaries_chat_id_last_depth", "summaries", ["chat_id", "last_depth"])
    op.create_table(
        "memory_lookups",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("branch_id", ROW_ID, nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
        sa.Column("found", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["branch_id"], ["branches.id"], name="fk_memory_lookups_branch_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_memory_lookups_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_memory_lookups"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_memory_lookups_branch_id", "memory_lookups", ["branch_id"])
    op.create_index("ix_memory_lookups_chat_id", "memory_lookups", ["chat_id"])
    op.create_table(
        "retellings",
        sa.Column("tombstone_id", ROW_ID, nullable=False),
        sa.Column("input_id", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["input_id"], ["inputs.id"], name="fk_retellings_input_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["tombstone_id"],
            ["tombstones.id"],
            name="fk_retellings_tombstone_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("tombstone_id", "input_id", name="pk_retellings"),
    )
    op.create_index("ix_retellings_input_id", "retellings", ["input_id"])
    op.add_column("inputs", sa.Column("known", sa.Text(), nullable=True))
    op.add_column("inputs", sa.Column("struck", sa.JSON(), nullable=True))
    op.add_column("reply_parts", sa.Column("known", sa.Text(), nullable=True))
    op.add_column("reply_parts", sa.Column("known_stored", sa.Text(), nullable=True))
    op.add_column("turns", sa.Column("known_options", sa.JSON(), nullable=True))
