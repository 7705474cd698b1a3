"""How far each chapter may go, and the directions that players were offered."""

import sqlalchemy as sa

from engine.store.schema import document, metadata, numbered, owner, text

# By the node that opened the chapter, so that no swipe or rollback within it takes a rise back.
intensities = sa.Table(
    "intensities",
    metadata,
    owner("node_id", "nodes", primary_key=True),
    text("level"),
)

# A row goes when one of its directions is taken, or its player asks again.
assist_offers = numbered(
    "assist_offers",
    owner("branch_id", "branches", index=True),
    owner("node_id", "nodes", index=True),
    text("player_id"),
    text("manner"),
    document("directions"),
)
