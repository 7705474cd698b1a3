"""Budgets, privacy, and what several processes share."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "budget_accounts",
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("holder_id", sa.Text(), nullable=False),
        sa.Column("day_ends", sa.Double(), nullable=False),
        sa.Column("day_tokens", ROW_ID, nullable=False),
        sa.Column("day_money", sa.Double(), nullable=False),
        sa.Column("month_ends", sa.Double(), nullable=False),
        sa.Column("month_tokens", ROW_ID, nullable=False),
        sa.Column("month_money", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("server_id", "scope", "holder_id", name="pk_budget_accounts"),
    )
    op.create_table(
        "budget_limits",
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("holder_id", sa.Text(), nullable=False),
        sa.Column("period", sa.Text(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=False),
        sa.Column("amount", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint(
            "server_id", "scope", "holder_id", "period", "unit", name="pk_budget_limits"
        ),
    )
    op.create_table(
        "budget_models",
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("cheaper_model", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("server_id", name="pk_budget_models"),
    )
    op.create_table(
        "budget_waits",
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("until", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("server_id", "chat_id", name="pk_budget_waits"),
    )
    op.create_table(
        "erasures",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("asked_at", sa.Double(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=True),
        sa.Column("names", sa.JSON(), nullable=True),
        sa.PrimaryKeyConstraint("key", name="pk_erasures"),
    )
    op.create_index("ix_erasures_digest", "erasures", ["digest"])
    op.create_index("ix_erasures_stage", "erasures", ["stage"])
    op.create_table(
        "handovers",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("request", sa.JSON(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.Column("answer", sa.JSON(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_handovers"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "leases",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("bot", sa.Text(), nullable=False),
        sa.Column("shard_count", ROW_ID, nullable=False),
        sa.Column("wanted", sa.JSON(), nullable=False),
        sa.Column("held", sa.JSON(), nullable=False),
        sa.Column("leaving", sa.Boolean(), nullable=False),
        sa.Column("beats", ROW_ID, nullable=False),
        sa.Column("taken", sa.JSON(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_leases"),
    )
    op.create_table(
        "memberships",
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("bot_id", sa.Text(), nullable=False),
        sa.Column("left_at", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("server_id", name="pk_memberships"),
    )
    op.create_table(
        "probes",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("filler", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_probes"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "restores",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("restored_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_restores"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "budget_tabs",
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("opens_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_budget_tabs_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("chat_id", name="pk_budget_tabs"),
    )
    op.create_table(
        "erasure_marks",
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("erasure_key", sa.Text(), nullable=False),
        sa.Column("marks", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_erasure_marks_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("chat_id", "erasure_key", name="pk_erasure_marks"),
    )
    op.create_table(
        "gaps",
        sa.Column("branch_id", ROW_ID, nullable=False),
        sa.Column("place_id", sa.Text(), nullable=False),
        sa.Column("spans", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["branch_id"], ["branches.id"], name="fk_gaps_branch_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("branch_id", "place_id", name="pk_gaps"),
    )
    op.create_table(
        "nudges",
        sa.Column("branch_id", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["branch_id"], ["branches.id"], name="fk_nudges_branch_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("branch_id", name="pk_nudges"),
    )
    op.add_column("chats", sa.Column("locale", sa.Text(), server_default="en", nullable=False))
    op.add_column("personas", sa.Column("said_at", ROW_ID, nullable=True))
