"""Presets, regex scripts, variables, and what imported files held."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "import_questions",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("report", sa.JSON(), nullable=False),
        sa.Column("asked_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_import_questions"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "imported_files",
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("target_id", ROW_ID, nullable=False),
        sa.PrimaryKeyConstraint("server_id", "kind", "key", name="pk_imported_files"),
    )
    op.create_table(
        "kept_personas",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=True),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_kept_personas"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_kept_personas_server_id", "kept_personas", ["server_id"])

    op.create_table(
        "presets",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("revision", ROW_ID, nullable=False),
        sa.Column("raw", sa.JSON(), nullable=False),
        sa.Column("usual", sa.Boolean(), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_presets"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_presets_server_id", "presets", ["server_id"])

    op.create_table(
        "regex_scripts",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("raw", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_regex_scripts"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_regex_scripts_server_id", "regex_scripts", ["server_id"])

    op.create_table(
        "wanted_links",
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("book", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("server_id", "book", "kind", "key", name="pk_wanted_links"),
    )
    op.create_table(
        "carried",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("contents", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_carried_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_carried"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_carried_chat_id", "carried", ["chat_id"])

    op.create_table(
        "imported_headers",
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("raw", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_imported_headers_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("chat_id", name="pk_imported_headers"),
    )
    op.create_table(
        "imported_messages",
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("position", ROW_ID, nullable=False),
        sa.Column("input_id", ROW_ID, nullable=True),
        sa.Column("node_id", ROW_ID, nullable=True),
        sa.Column("raw", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_imported_messages_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("chat_id", "position", name="pk_imported_messages"),
    )
    op.create_table(
        "preset_choices",
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("preset_id", ROW_ID, nullable=False),
        sa.Column("choices", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_preset_choices_chat_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["preset_id"], ["presets.id"], name="fk_preset_choices_preset_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("chat_id", "preset_id", name="pk_preset_choices"),
    )
    op.create_table(
        "server_lorebooks",
        sa.Column("lorebook_id", ROW_ID, nullable=False),
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["lorebook_id"],
            ["lorebooks.id"],
            name="fk_server_lorebooks_lorebook_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("lorebook_id", name="pk_server_lorebooks"),
    )
    op.create_index("ix_server_lorebooks_server_id", "server_lorebooks", ["server_id"])

    op.create_table(
        "tavern_chats",
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("preset_id", ROW_ID, nullable=True),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_tavern_chats_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("chat_id", name="pk_tavern_chats"),
    )
    op.create_table(
        "waiting_files",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("question_id", ROW_ID, nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["question_id"],
            ["import_questions.id"],
            name="fk_waiting_files_question_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_waiting_files"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_waiting_files_question_id", "waiting_files", ["question_id"])

    op.create_table(
        "last_imports",
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("report", sa.JSON(), nullable=False),
        sa.Column("finished_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("server_id", "player_id", name="pk_last_imports"),
    )

    op.create_table(
        "card_lorebooks",
        sa.Column("card_id", ROW_ID, nullable=False),
        sa.Column("lorebook_id", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["card_id"], ["cards.id"], name="fk_card_lorebooks_card_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["lorebook_id"],
            ["lorebooks.id"],
            name="fk_card_lorebooks_lorebook_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("card_id", "lorebook_id", name="pk_card_lorebooks"),
    )
    op.create_index("ix_card_lorebooks_lorebook_id", "card_lorebooks", ["lorebook_id"])

    op.create_table(
        "impersonations",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_impersonations_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", "player_id", name="pk_impersonations"),
    )
    op.create_table(
        "portraits",
        sa.Column("card_id", ROW_ID, nullable=False),
        sa.Column("image", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["card_id"], ["cards.id"], name="fk_portraits_card_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("card_id", name="pk_portraits"),
    )
    op.create_table(
        "unread_stretches",
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("from_depth", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_unread_stretches_chat_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_unread_stretches_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("node_id", name="pk_unread_stretches"),
    )
    op.create_index("ix_unread_stretches_chat_id", "unread_stretches", ["chat_id"])

    op.add_column("chats", sa.Column("edition", ROW_ID, server_default="0", nullable=False))

    op.add_column("inputs", sa.Column("stored", sa.Text(), nullable=True))

    op.add_column("reply_parts", sa.Column("stored", sa.Text(), nullable=True))

    op.add_column("turns", sa.Column("carried_id", ROW_ID, nullable=True))
