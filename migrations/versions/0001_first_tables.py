"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "chats",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("started_by", sa.Text(), nullable=False),
        sa.Column("home_id", sa.Text(), nullable=False),
        sa.Column("direct", sa.Boolean(), nullable=False),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_chats"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_chats_server_id", "chats", ["server_id"])

    op.create_table(
        "lorebooks",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("source_key", sa.Text(), nullable=True),
        sa.Column("revision", ROW_ID, nullable=False),
        sa.Column("raw", sa.JSON(), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_lorebooks"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_lorebooks_server_id", "lorebooks", ["server_id"])

    op.create_table(
        "model_calls",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=True),
        sa.Column("player_id", sa.Text(), nullable=True),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("prompt_tokens", ROW_ID, nullable=False),
        sa.Column("completion_tokens", ROW_ID, nullable=False),
        sa.Column("cached_tokens", ROW_ID, nullable=False),
        sa.Column("cache_write_tokens", ROW_ID, nullable=False),
        sa.Column("estimated", sa.Boolean(), nullable=False),
        sa.Column("milliseconds", ROW_ID, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_model_calls"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_model_calls_chat_id", "model_calls", ["chat_id"])
    op.create_index(
        "ix_model_calls_server_id_created_at", "model_calls", ["server_id", "created_at"]
    )

    op.create_table(
        "pictures",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("png", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_pictures"),
    )
    op.create_table(
        "servers",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("welcomed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_servers"),
    )
    op.create_table(
        "starters_given",
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("stem", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("server_id", "stem", name="pk_starters_given"),
    )
    op.create_table(
        "call_texts",
        sa.Column("call_id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=True),
        sa.Column("prompt", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["call_id"], ["model_calls.id"], name="fk_call_texts_call_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_call_texts_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("call_id", name="pk_call_texts"),
    )
    op.create_index("ix_call_texts_chat_id", "call_texts", ["chat_id"])

    op.create_table(
        "cards",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("pitch", sa.Text(), nullable=False),
        sa.Column("revision", ROW_ID, nullable=False),
        sa.Column("picture_digest", sa.Text(), nullable=True),
        sa.Column("lorebook_id", ROW_ID, nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lorebook_id"],
            ["lorebooks.id"],
            name="fk_cards_lorebook_id",
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.PrimaryKeyConstraint("id", name="pk_cards"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_cards_lorebook_id", "cards", ["lorebook_id"])
    op.create_index("ix_cards_server_id", "cards", ["server_id"])

    op.create_table(
        "chat_lorebooks",
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("lorebook_id", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_chat_lorebooks_chat_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["lorebook_id"],
            ["lorebooks.id"],
            name="fk_chat_lorebooks_lorebook_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("chat_id", "lorebook_id", name="pk_chat_lorebooks"),
    )
    op.create_index("ix_chat_lorebooks_lorebook_id", "chat_lorebooks", ["lorebook_id"])

    op.create_table(
        "lore_entries",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("lorebook_id", ROW_ID, nullable=False),
        sa.Column("position", ROW_ID, nullable=False),
        sa.Column("added_in", ROW_ID, nullable=False),
        sa.Column("removed_in", ROW_ID, nullable=True),
        sa.Column("from_file", sa.Boolean(), nullable=False),
        sa.Column("entry", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lorebook_id"],
            ["lorebooks.id"],
            name="fk_lore_entries_lorebook_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_lore_entries"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_lore_entries_lorebook_id", "lore_entries", ["lorebook_id"])

    op.create_table(
        "nodes",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("parent_id", ROW_ID, nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("depth", ROW_ID, nullable=False),
        sa.Column("turn_number", ROW_ID, nullable=False),
        sa.Column("line_id", ROW_ID, nullable=True),
        sa.Column("segment_id", ROW_ID, nullable=True),
        sa.Column("take_of", ROW_ID, nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_nodes_chat_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["parent_id"],
            ["nodes.id"],
            name="fk_nodes_parent_id",
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.PrimaryKeyConstraint("id", name="pk_nodes"),
        sa.UniqueConstraint("segment_id", "depth", name="uq_nodes_segment_id_depth"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_nodes_chat_id", "nodes", ["chat_id"])
    op.create_index("ix_nodes_parent_id", "nodes", ["parent_id"])

    op.create_table(
        "personas",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_personas_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_personas"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_personas_chat_id", "personas", ["chat_id"])
    op.create_index("ix_personas_server_id_player_id", "personas", ["server_id", "player_id"])

    op.create_table(
        "players",
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("first_played_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_players_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("chat_id", "player_id", name="pk_players"),
    )
    op.create_index("ix_players_player_id", "players", ["player_id"])

    op.create_table(
        "segments",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_segments_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_segments"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_segments_chat_id", "segments", ["chat_id"])

    op.create_table(
        "branches",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("head_id", ROW_ID, nullable=False),
        sa.Column("forked_at", ROW_ID, nullable=True),
        sa.Column("place_id", sa.Text(), nullable=True),
        sa.Column("age_restricted", sa.Boolean(), nullable=False),
        sa.Column("heard_id", sa.Text(), nullable=True),
        sa.Column("notice_id", ROW_ID, nullable=True),
        sa.Column("version", ROW_ID, nullable=False),
        sa.Column("shown_version", ROW_ID, nullable=False),
        sa.Column("played_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_branches_chat_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["forked_at"],
            ["nodes.id"],
            name="fk_branches_forked_at",
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(
            ["head_id"],
            ["nodes.id"],
            name="fk_branches_head_id",
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.PrimaryKeyConstraint("id", name="pk_branches"),
        sa.UniqueConstraint("place_id", name="uq_branches_place_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_branches_chat_id", "branches", ["chat_id"])
    op.create_index("ix_branches_forked_at", "branches", ["forked_at"])
    op.create_index("ix_branches_head_id", "branches", ["head_id"])

    op.create_table(
        "card_revisions",
        sa.Column("card_id", ROW_ID, nullable=False),
        sa.Column("revision", ROW_ID, nullable=False),
        sa.Column("raw", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["card_id"], ["cards.id"], name="fk_card_revisions_card_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("card_id", "revision", name="pk_card_revisions"),
    )
    op.create_table(
        "chat_cards",
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("card_id", ROW_ID, nullable=False),
        sa.Column("position", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["card_id"],
            ["cards.id"],
            name="fk_chat_cards_card_id",
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_chat_cards_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("chat_id", "card_id", name="pk_chat_cards"),
    )
    op.create_index("ix_chat_cards_card_id", "chat_cards", ["card_id"])

    op.create_table(
        "corrections",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("corrected_by", sa.Text(), nullable=False),
        sa.Column("correction", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_corrections_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", name="pk_corrections"),
    )
    op.create_table(
        "lineage",
        sa.Column("segment_id", ROW_ID, nullable=False),
        sa.Column("last_depth", ROW_ID, nullable=False),
        sa.Column("ancestor_id", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["segment_id"], ["segments.id"], name="fk_lineage_segment_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("segment_id", "last_depth", name="pk_lineage"),
    )
    op.create_table(
        "reply_parts",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("position", ROW_ID, nullable=False),
        sa.Column("speaker", sa.Text(), nullable=False),
        sa.Column("card_id", ROW_ID, nullable=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("audience", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_reply_parts_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", "position", name="pk_reply_parts"),
    )
    op.create_table(
        "saves",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("name_key", sa.Text(), nullable=False),
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("saved_by", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_saves_chat_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_saves_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_saves"),
        sa.UniqueConstraint("chat_id", "name_key", name="uq_saves_chat_id_name_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_saves_node_id", "saves", ["node_id"])

    op.create_table(
        "turn_calls",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("position", ROW_ID, nullable=False),
        sa.Column("audience", sa.JSON(), nullable=True),
        sa.Column("appended", sa.JSON(), nullable=False),
        sa.Column("history_from", ROW_ID, nullable=False),
        sa.Column("sections_from", ROW_ID, nullable=False),
        sa.Column("messages", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_turn_calls_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", "position", name="pk_turn_calls"),
    )
    op.create_table(
        "turns",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("finish", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("revisions", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_turns_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", name="pk_turns"),
    )
    op.create_table(
        "world_states",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("state", sa.JSON(), nullable=False),
        sa.Column("patch", sa.JSON(), nullable=False),
        sa.Column("warnings", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_world_states_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", name="pk_world_states"),
    )
    op.create_table(
        "inputs",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("branch_id", ROW_ID, nullable=False),
        sa.Column("source_id", sa.Text(), nullable=True),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("audience", sa.JSON(), nullable=True),
        sa.Column("seed", ROW_ID, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("edited_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["branch_id"], ["branches.id"], name="fk_inputs_branch_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_inputs"),
        sa.UniqueConstraint("source_id", name="uq_inputs_source_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_inputs_branch_id_status", "inputs", ["branch_id", "status"])

    op.create_table(
        "last_prompts",
        sa.Column("branch_id", ROW_ID, nullable=False),
        sa.Column("prompt", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["branch_id"], ["branches.id"], name="fk_last_prompts_branch_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("branch_id", name="pk_last_prompts"),
    )
    op.create_table(
        "outbox",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("branch_id", ROW_ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.Column("posted", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["branch_id"], ["branches.id"], name="fk_outbox_branch_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_outbox"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_outbox_branch_id_posted", "outbox", ["branch_id", "posted"])

    op.create_table(
        "posts",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("branch_id", ROW_ID, nullable=False),
        sa.Column("place_id", sa.Text(), nullable=False),
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.Column("webhook_id", sa.Text(), nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("node_id", ROW_ID, nullable=True),
        sa.Column("depth", ROW_ID, nullable=True),
        sa.Column("subject_id", ROW_ID, nullable=True),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["branch_id"], ["branches.id"], name="fk_posts_branch_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_posts_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_posts"),
        sa.UniqueConstraint("message_id", name="uq_posts_message_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_posts_branch_id_status_depth", "posts", ["branch_id", "status", "depth"])
    op.create_index("ix_posts_node_id", "posts", ["node_id"])
    op.create_index("ix_posts_place_id_status_depth", "posts", ["place_id", "status", "depth"])

    op.create_table(
        "scribe_failures",
        sa.Column("branch_id", ROW_ID, nullable=False),
        sa.Column("in_a_row", ROW_ID, nullable=False),
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("on_node", ROW_ID, nullable=False),
        sa.Column("problem", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["branch_id"], ["branches.id"], name="fk_scribe_failures_branch_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("branch_id", name="pk_scribe_failures"),
    )
    op.create_table(
        "call_inputs",
        sa.Column("input_id", ROW_ID, nullable=False),
        sa.Column("call_id", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["call_id"], ["model_calls.id"], name="fk_call_inputs_call_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["input_id"], ["inputs.id"], name="fk_call_inputs_input_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("input_id", "call_id", name="pk_call_inputs"),
    )
    op.create_index("ix_call_inputs_call_id", "call_inputs", ["call_id"])

    op.create_table(
        "turn_inputs",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("input_id", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["input_id"], ["inputs.id"], name="fk_turn_inputs_input_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_turn_inputs_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", "input_id", name="pk_turn_inputs"),
    )
    op.create_index("ix_turn_inputs_input_id", "turn_inputs", ["input_id"])
