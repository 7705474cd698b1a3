"""The shared table, the cast and chapters."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "proxies",
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("service", sa.Text(), nullable=False),
        sa.Column("worn_in", sa.Text(), nullable=True),
        sa.Column("used_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_proxies_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("chat_id", "player_id", "name", name="pk_proxies"),
    )
    op.create_table(
        "roster",
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("position", ROW_ID, nullable=False),
        sa.Column("ping", sa.Boolean(), nullable=False),
        sa.Column("missed", ROW_ID, nullable=False),
        sa.Column("told_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_roster_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("chat_id", "player_id", name="pk_roster"),
    )
    op.create_table(
        "sheets",
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("scores", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_sheets_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("chat_id", "player_id", name="pk_sheets"),
    )
    op.create_table(
        "chapter_marks",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("opened_id", ROW_ID, nullable=False),
        sa.Column("plan", sa.JSON(), nullable=False),
        sa.Column("planned_id", ROW_ID, nullable=False),
        sa.Column("marked_by", sa.Text(), nullable=False),
        sa.Column("report", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_chapter_marks_chat_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_chapter_marks_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", name="pk_chapter_marks"),
    )
    op.create_index("ix_chapter_marks_chat_id_node_id", "chapter_marks", ["chat_id", "node_id"])
    op.create_table(
        "chapters",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("number", ROW_ID, nullable=False),
        sa.Column("before_id", ROW_ID, nullable=True),
        sa.Column("setup", sa.JSON(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("style", sa.Text(), nullable=True),
        sa.Column("scene_due", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_chapters_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", name="pk_chapters"),
    )
    op.create_table(
        "draft_summaries",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("depth", ROW_ID, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_draft_summaries_chat_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_draft_summaries_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", name="pk_draft_summaries"),
    )
    op.create_index("ix_draft_summaries_chat_id_depth", "draft_summaries", ["chat_id", "depth"])
    op.create_table(
        "intensities",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("level", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_intensities_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", name="pk_intensities"),
    )
    op.create_table(
        "known_states",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("card_id", ROW_ID, nullable=False),
        sa.Column("known_to", ROW_ID, nullable=False),
        sa.Column("state", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_known_states_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", "card_id", name="pk_known_states"),
    )
    op.create_table(
        "narrations",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("source_id", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_narrations_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", name="pk_narrations"),
        sa.UniqueConstraint("source_id", name="uq_narrations_source_id"),
    )
    op.create_table(
        "whispers",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("card_id", ROW_ID, nullable=False),
        sa.Column("speaker", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_whispers_chat_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_whispers_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_whispers"),
        sa.UniqueConstraint("node_id", name="uq_whispers_node_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_whispers_chat_id", "whispers", ["chat_id"])
    op.create_table(
        "assist_offers",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("branch_id", ROW_ID, nullable=False),
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("manner", sa.Text(), nullable=False),
        sa.Column("directions", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["branch_id"], ["branches.id"], name="fk_assist_offers_branch_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_assist_offers_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_assist_offers"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_assist_offers_branch_id", "assist_offers", ["branch_id"])
    op.create_index("ix_assist_offers_node_id", "assist_offers", ["node_id"])
    op.create_table(
        "chapter_proposals",
        sa.Column("branch_id", ROW_ID, nullable=False),
        sa.Column("after_id", ROW_ID, nullable=False),
        sa.Column("proposal", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["branch_id"],
            ["branches.id"],
            name="fk_chapter_proposals_branch_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("branch_id", "after_id", name="pk_chapter_proposals"),
    )
    op.create_table(
        "chapters_owed",
        sa.Column("branch_id", ROW_ID, nullable=False),
        sa.Column("retry_at", sa.Double(), nullable=False),
        sa.Column("failures", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["branch_id"], ["branches.id"], name="fk_chapters_owed_branch_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("branch_id", name="pk_chapters_owed"),
    )
    op.create_table(
        "waits",
        sa.Column("branch_id", ROW_ID, nullable=False),
        sa.Column("wait", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["branch_id"], ["branches.id"], name="fk_waits_branch_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("branch_id", name="pk_waits"),
    )
    op.add_column("boundaries", sa.Column("kind", sa.Text(), server_default="day", nullable=False))
    op.add_column("branches", sa.Column("safety_mark", ROW_ID, nullable=True))
    op.add_column("branches", sa.Column("retracted_id", ROW_ID, nullable=True))
    op.add_column("branches", sa.Column("wait_due_at", sa.Double(), nullable=True))
    op.create_index("ix_branches_wait_due_at", "branches", ["wait_due_at"])
    op.add_column("chat_cards", sa.Column("known_to", ROW_ID, nullable=True))
    op.add_column(
        "chat_cards", sa.Column("retired", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.add_column(
        "chats", sa.Column("ensemble", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.add_column("inputs", sa.Column("details", sa.JSON(), nullable=True))
    op.add_column("inputs", sa.Column("copied_from", sa.Text(), nullable=True))
    op.add_column("inputs", sa.Column("said_at", ROW_ID, nullable=True))
    op.create_index("ix_inputs_copied_from", "inputs", ["copied_from"])
    op.create_index("ix_nodes_take_of", "nodes", ["take_of"])
    op.add_column("players", sa.Column("other_names", sa.JSON(), nullable=True))
    op.add_column("posts", sa.Column("speaker", sa.Text(), nullable=True))
    op.add_column("summaries", sa.Column("own_stories", sa.JSON(), nullable=True))
