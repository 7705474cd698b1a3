"""Canon."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "canons",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("revision", ROW_ID, nullable=False),
        sa.Column("source_revision", ROW_ID, nullable=False),
        sa.Column("load_revision", ROW_ID, nullable=False),
        sa.Column("is_loading", sa.Boolean(), nullable=False),
        sa.Column("loaded_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_canons"),
        sa.UniqueConstraint("server_id", "key", name="uq_canons_server_id_key"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "canon_answers",
        sa.Column("canon_id", ROW_ID, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("answer", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["canon_id"], ["canons.id"], name="fk_canon_answers_canon_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("canon_id", "digest", name="pk_canon_answers"),
    )
    op.create_table(
        "canon_extractions",
        sa.Column("canon_id", ROW_ID, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=False),
        sa.Column("place_id", sa.Text(), nullable=False),
        sa.Column("player_id", sa.Text(), nullable=False),
        sa.Column("runner", sa.Text(), nullable=False),
        sa.Column("active_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["canon_id"], ["canons.id"], name="fk_canon_extractions_canon_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("canon_id", name="pk_canon_extractions"),
    )
    op.create_table(
        "canon_people",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("canon_id", ROW_ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("standing", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("gender", sa.Text(), nullable=False),
        sa.Column("edited", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["canon_id"], ["canons.id"], name="fk_canon_people_canon_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_canon_people"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_canon_people_canon_id", "canon_people", ["canon_id"])
    op.create_table(
        "canon_renamings",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("canon_id", ROW_ID, nullable=False),
        sa.Column("name_keys", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["canon_id"], ["canons.id"], name="fk_canon_renamings_canon_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_canon_renamings"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_canon_renamings_canon_id", "canon_renamings", ["canon_id"])
    op.create_table(
        "canon_scripts",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("canon_id", ROW_ID, nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("position", ROW_ID, nullable=False),
        sa.Column("form", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("lines", ROW_ID, nullable=False),
        sa.Column("headings", sa.JSON(), nullable=False),
        sa.Column("passages", sa.JSON(), nullable=False),
        sa.Column("scenes", sa.JSON(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["canon_id"], ["canons.id"], name="fk_canon_scripts_canon_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_canon_scripts"),
        sa.UniqueConstraint("canon_id", "path", name="uq_canon_scripts_canon_id_path"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "chat_canons",
        sa.Column("chat_id", ROW_ID, nullable=False),
        sa.Column("canon_id", ROW_ID, nullable=False),
        sa.Column("attached", sa.Boolean(), nullable=False),
        sa.Column("until_path", sa.Text(), nullable=False),
        sa.Column("until_line", ROW_ID, nullable=False),
        sa.Column("until_title", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["canon_id"], ["canons.id"], name="fk_chat_canons_canon_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name="fk_chat_canons_chat_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("chat_id", "canon_id", name="pk_chat_canons"),
    )
    op.create_index("ix_chat_canons_canon_id", "chat_canons", ["canon_id"])
    op.create_table(
        "canon_appearances",
        sa.Column("script_id", ROW_ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("canon_id", ROW_ID, nullable=False),
        sa.Column("present", sa.LargeBinary(), nullable=False),
        sa.Column("speaks", sa.LargeBinary(), nullable=False),
        sa.Column("named", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["script_id"],
            ["canon_scripts.id"],
            name="fk_canon_appearances_script_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("script_id", "key", name="pk_canon_appearances"),
    )
    op.create_index("ix_canon_appearances_canon_id_key", "canon_appearances", ["canon_id", "key"])
    op.create_table(
        "canon_claims",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("canon_id", ROW_ID, nullable=False),
        sa.Column("script_id", ROW_ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("stretch", sa.Text(), nullable=False),
        sa.Column("who", sa.Text(), nullable=False),
        sa.Column("other", sa.Text(), nullable=False),
        sa.Column("people", sa.JSON(), nullable=False),
        sa.Column("witnesses", sa.JSON(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("basis", sa.Text(), nullable=False),
        sa.Column("time", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("first", ROW_ID, nullable=False),
        sa.Column("last", ROW_ID, nullable=False),
        sa.Column("fault", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["script_id"],
            ["canon_scripts.id"],
            name="fk_canon_claims_script_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_canon_claims"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_canon_claims_canon_id_kind_other", "canon_claims", ["canon_id", "kind", "other"]
    )
    op.create_index(
        "ix_canon_claims_canon_id_kind_who_other",
        "canon_claims",
        ["canon_id", "kind", "who", "other"],
    )
    op.create_index("ix_canon_claims_script_id", "canon_claims", ["script_id"])
    op.create_table(
        "canon_names",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("canon_id", ROW_ID, nullable=False),
        sa.Column("person_id", ROW_ID, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("is_label", sa.Boolean(), nullable=False),
        sa.Column("form", sa.Text(), nullable=False),
        sa.Column("only_in", sa.Text(), nullable=False),
        sa.Column("since_path", sa.Text(), nullable=False),
        sa.Column("since_line", ROW_ID, nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["canon_id"], ["canons.id"], name="fk_canon_names_canon_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["person_id"], ["canon_people.id"], name="fk_canon_names_person_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_canon_names"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_canon_names_canon_id", "canon_names", ["canon_id"])
    op.create_index("ix_canon_names_person_id", "canon_names", ["person_id"])
    op.create_table(
        "canon_recalls",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("node_id", ROW_ID, nullable=False),
        sa.Column("canon_id", ROW_ID, nullable=False),
        sa.Column("speaker", sa.Text(), nullable=False),
        sa.Column("hits", ROW_ID, nullable=False),
        sa.Column("people_asked", ROW_ID, nullable=False),
        sa.Column("people_covered", ROW_ID, nullable=False),
        sa.Column("partial", sa.Boolean(), nullable=False),
        sa.Column("quotes", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["canon_id"], ["canons.id"], name="fk_canon_recalls_canon_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["node_id"], ["nodes.id"], name="fk_canon_recalls_node_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_canon_recalls"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_canon_recalls_canon_id", "canon_recalls", ["canon_id"])
    op.create_index("ix_canon_recalls_node_id", "canon_recalls", ["node_id"])
    op.create_table(
        "canon_stretches",
        sa.Column("script_id", ROW_ID, nullable=False),
        sa.Column("number", ROW_ID, nullable=False),
        sa.Column("canon_id", ROW_ID, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("first", ROW_ID, nullable=False),
        sa.Column("last", ROW_ID, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=False),
        sa.Column("merges", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["script_id"],
            ["canon_scripts.id"],
            name="fk_canon_stretches_script_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("script_id", "number", name="pk_canon_stretches"),
    )
    op.create_index("ix_canon_stretches_canon_id", "canon_stretches", ["canon_id"])
    op.create_table(
        "card_canons",
        sa.Column("card_id", ROW_ID, nullable=False),
        sa.Column("canon_id", ROW_ID, nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["canon_id"], ["canons.id"], name="fk_card_canons_canon_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["card_id"], ["cards.id"], name="fk_card_canons_card_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("card_id", "canon_id", name="pk_card_canons"),
    )
    op.create_index("ix_card_canons_canon_id", "card_canons", ["canon_id"])
