"""The shared table, the cast and chapters."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("chat_cards", sa.Column("known_to", ROW_ID, nullable=True))
    op.add_column(
        "chats", sa.Column("ensemble", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.add_column("inputs", sa.Column("details", sa.JSON(), nullable=True))
    op.add_column("posts", sa.Column("speaker", sa.Text(), nullable=True))
