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
        "unswept_chats",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_unswept_chats"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "catch_ups",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_catch_ups_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_catch_ups"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_catch_ups_chat_id", "catch_ups", ["chat_id"])
    op.create_table(
        "chat_circles",
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("circles", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_chat_circles_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("chat_id", name="pk_chat_circles"),
    )
    op.create_table(
        "term_pages",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("page", ROW_ID, nullable=False),
        sa.Column("filled", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=True),
        sa.Column("lowest_id", ROW_ID, nullable=False),
        sa.Column("highest_id", ROW_ID, nullable=False),
        sa.Column("entries", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_term_pages_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_term_pages"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_term_pages_chat_id", "term_pages", ["chat_id"])
    op.create_index("ix_term_pages_key_page", "term_pages", ["key", "page"])
    op.create_table(
        "tombstones",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("marks", sa.JSON(), nullable=False),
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
        "acquaintances",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("card_id", ROW_ID, nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("erased_through", ROW_ID, nullable=False),
        sa.Column("erased_inputs", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["card_id"], ["cards.id"], name="fk_acquaintances_card_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_acquaintances"),
        sa.UniqueConstraint("card_id", "player_id", name="uq_acquaintances_card_id_player_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "indexed_records",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("source_id", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_indexed_records_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", name="pk_indexed_records"),
    )
    op.create_index("ix_indexed_records_chat_id", "indexed_records", ["chat_id"])
    op.create_table(
        "indexed_turns",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("depth", ROW_ID, nullable=False),
        sa.Column("messages", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_indexed_turns_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", name="pk_indexed_turns"),
    )
    op.create_index("ix_indexed_turns_chat_id_depth", "indexed_turns", ["chat_id", "depth"])
    op.create_table(
        "passages",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("shelf", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("source_id", ROW_ID, nullable=False),
        sa.Column("part", ROW_ID, nullable=False),
        sa.Column("node_id", ROW_ID, nullable=True),
        sa.Column("depth", ROW_ID, nullable=False),
        sa.Column("order", ROW_ID, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("speaker", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("audience", sa.JSON(), nullable=True),
        sa.Column("embedder", sa.Text(), nullable=False),
        sa.Column("terms", sa.Text(), nullable=False),
        sa.Column("asked", sa.Text(), nullable=False),
        sa.Column("cues", ROW_ID, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_passages_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_passages"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_passages_node_id", "passages", ["node_id"])
    op.create_index("ix_passages_shelf_depth", "passages", ["shelf", "depth"])
    op.create_index("ix_passages_shelf_embedder_id", "passages", ["shelf", "embedder", "id"])
    op.create_index("ix_passages_shelf_kind_source_id", "passages", ["shelf", "kind", "source_id"])
    op.create_index("ix_passages_shelf_state_depth", "passages", ["shelf", "state", "depth"])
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
        "stale_turns",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_stale_turns_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", name="pk_stale_turns"),
    )
    op.create_index("ix_stale_turns_chat_id", "stale_turns", ["chat_id"])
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
        "branch_circles",
        sa.Column("branch_id", ROW_ID, nullable=False),
        sa.Column("circle", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["branch_id"], ["branches.id"], name="fk_branch_circles_branch_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("branch_id", name="pk_branch_circles"),
    )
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
        "recap_progress",
        sa.Column("acquaintance_id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("head_id", ROW_ID, nullable=True),
        sa.Column("turn_number", ROW_ID, nullable=False),
        sa.Column("failures", ROW_ID, nullable=False),
        sa.Column("tried_at", sa.Double(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["acquaintance_id"],
            ["acquaintances.id"],
            name="fk_recap_progress_acquaintance_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_recap_progress_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("acquaintance_id", "chat_id", name="pk_recap_progress"),
    )
    op.create_index("ix_recap_progress_chat_id", "recap_progress", ["chat_id"])
    op.create_table(
        "recap_traces",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("acquaintance_id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("after_node", ROW_ID, nullable=False),
        sa.Column("marks", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["acquaintance_id"],
            ["acquaintances.id"],
            name="fk_recap_traces_acquaintance_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_recap_traces"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_recap_traces_acquaintance_id", "recap_traces", ["acquaintance_id"])
    op.create_table(
        "recaps",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("acquaintance_id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("story", sa.Text(), nullable=False),
        sa.Column("facts", sa.JSON(), nullable=False),
        sa.Column("played_at", sa.Double(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["acquaintance_id"],
            ["acquaintances.id"],
            name="fk_recaps_acquaintance_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_recaps_chat_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_recaps_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_recaps"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_recaps_acquaintance_id", "recaps", ["acquaintance_id"])
    op.create_index("ix_recaps_chat_id", "recaps", ["chat_id"])
    op.create_index("ix_recaps_node_id", "recaps", ["node_id"])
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
    op.create_index(
        "ix_call_texts_copies",
        "call_texts",
        ["chat_id", "call_id"],
        sqlite_where=sa.text("prompt LIKE '%<acquaintance>%'"),
        postgresql_where=sa.text("prompt LIKE '%<acquaintance>%'"),
    )
    op.add_column("inputs", sa.Column("known", sa.Text(), nullable=True))
    op.add_column("inputs", sa.Column("struck", sa.JSON(), nullable=True))
    op.add_column(
        "model_calls", sa.Column("hour_write_tokens", ROW_ID, server_default="0", nullable=False)
    )
    op.add_column("model_calls", sa.Column("cost", sa.Double(), nullable=True))
    op.create_index("ix_model_calls_chat_id_created_at", "model_calls", ["chat_id", "created_at"])
    op.add_column("reply_parts", sa.Column("known", sa.Text(), nullable=True))
    op.add_column("reply_parts", sa.Column("known_stored", sa.Text(), nullable=True))
    op.create_index(
        "ix_turn_calls_copies",
        "turn_calls",
        ["node_id"],
        sqlite_where=sa.text("CAST(appended AS TEXT) LIKE '%\"acquaintance\"%'"),
        postgresql_where=sa.text("CAST(appended AS TEXT) LIKE '%\"acquaintance\"%'"),
    )
    op.add_column("turns", sa.Column("known_options", sa.JSON(), nullable=True))
