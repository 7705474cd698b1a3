"""Days: plans, boundaries, settlements and memory. Every earlier node is on day 1."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "boundaries",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("branch_id", ROW_ID, nullable=False),
        sa.Column("closed_by", sa.Text(), nullable=True),
        sa.Column("settlement_id", ROW_ID, nullable=True),
        sa.Column("whole", sa.Boolean(), nullable=False),
        sa.Column("rewrite", sa.Boolean(), nullable=False),
        sa.Column("edition", ROW_ID, nullable=False),
        sa.Column("claimed_until", sa.Double(), nullable=True),
        sa.Column("bad_answers", ROW_ID, nullable=False),
        sa.Column("errors", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_boundaries_chat_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_boundaries_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", name="pk_boundaries"),
    )
    op.create_index("ix_boundaries_chat_id", "boundaries", ["chat_id"])

    op.create_table(
        "day_endings",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("endings", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_day_endings_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", name="pk_day_endings"),
    )
    op.create_table(
        "day_memories",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("memory", sa.JSON(), nullable=False),
        sa.Column("morning_due", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_day_memories_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", name="pk_day_memories"),
    )
    op.create_table(
        "day_outlines",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("outline", sa.JSON(), nullable=False),
        sa.Column("edition", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_day_outlines_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", name="pk_day_outlines"),
    )
    op.create_table(
        "day_plans",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("day", ROW_ID, nullable=False),
        sa.Column("depth", ROW_ID, nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_day_plans_chat_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_day_plans_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", name="pk_day_plans"),
    )
    op.create_index("ix_day_plans_chat_id_day", "day_plans", ["chat_id", "day"])

    op.create_table(
        "settlements",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("record", sa.JSON(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_settlements_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_settlements"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_settlements_node_id", "settlements", ["node_id"])

    op.create_table(
        "owed",
        sa.Column("branch_id", ROW_ID, nullable=False),
        sa.Column("retry_at", sa.Double(), nullable=False),
        sa.Column("failures", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["branch_id"], ["branches.id"], name="fk_owed_branch_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("branch_id", name="pk_owed"),
    )
    op.add_column("branches", sa.Column("writing_since", sa.Double(), nullable=True))
    op.add_column("branches", sa.Column("stirred_at", sa.Double(), nullable=True))
    op.add_column("branches", sa.Column("due_at", sa.Double(), nullable=True))
    op.add_column("branches", sa.Column("rung_at", sa.Double(), nullable=True))
    op.create_index("ix_branches_stirred_at", "branches", ["stirred_at"])

    op.add_column("nodes", sa.Column("day", ROW_ID, server_default="1", nullable=False))
    op.add_column("nodes", sa.Column("dawn_id", ROW_ID, nullable=True))
