"""The last prompt of each branch, kept for `/inspect`."""

import sqlalchemy as sa

from engine.store.schema import document, metadata, owner

last_prompts = sa.Table(
    "last_prompts",
    metadata,
    owner("branch_id", "branches", primary_key=True),
    document("prompt"),
)
