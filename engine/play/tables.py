"""The last prompt of each branch, kept for `/inspect`, and what imports leave behind."""

import sqlalchemy as sa

from engine.store.schema import document, integer, metadata, moment, numbered, owner, text

last_prompts = sa.Table(
    "last_prompts",
    metadata,
    owner("branch_id", "branches", primary_key=True),
    document("prompt"),
)

# Stretches of a place's history that could not be read before later messages were heard.
gaps = sa.Table(
    "gaps",
    metadata,
    owner("branch_id", "branches", primary_key=True),
    text("place_id", primary_key=True),
    document("spans"),
)

# Written and deleted again, to learn whether the database is back and has room.
probes = numbered("probes", text("filler"))

# What each imported file became. SillyTavern's files refer to each other by their files' names.
imported_files = sa.Table(
    "imported_files",
    metadata,
    text("server_id", primary_key=True),
    text("kind", primary_key=True),
    text("key", primary_key=True),
    integer("target_id"),
)

# Links that an import asked for, and that wait for their lorebook or their card.
wanted_links = sa.Table(
    "wanted_links",
    metadata,
    text("server_id", primary_key=True),
    text("book", primary_key=True),
    text("kind", primary_key=True),
    text("key", primary_key=True),
)

import_questions = numbered(
    "import_questions",
    text("server_id"),
    text("player_id"),
    document("report"),
    moment("asked_at"),
)

waiting_files = numbered(
    "waiting_files",
    owner("question_id", "import_questions", index=True),
    text("path"),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

# Discord takes no answer after 15 minutes, so a long import's report must be there to ask for.
last_imports = sa.Table(
    "last_imports",
    metadata,
    text("server_id", primary_key=True),
    text("player_id", primary_key=True),
    document("report"),
    moment("finished_at"),
)

kept_personas = numbered(
    "kept_personas",
    text("server_id", index=True),
    # NULL for those that the operator imported, which are the hosts'.
    text("player_id", nullable=True),
    text("label"),
    text("name"),
    text("description"),
)
