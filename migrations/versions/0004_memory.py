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
