"""How far the side model has read each canon, and what it answered."""

import sqlalchemy as sa

from engine.store.schema import document, integer, metadata, moment, owner, text

canon_extractions = sa.Table(
    "canon_extractions",
    metadata,
    owner("canon_id", "canons", primary_key=True),
    # "running", "halted", "stopped" or "done".
    text("state"),
    text("problem"),
    # Where it was asked for, which says whose it is to take up, and by whom.
    text("place_id"),
    text("player_id"),
    # The one run that may make calls. Another process takes over by writing its own.
    text("runner"),
    moment("active_at"),
)

# They go with a script's claims when it changes.
canon_stretches = sa.Table(
    "canon_stretches",
    metadata,
    owner("script_id", "canon_scripts", primary_key=True),
    integer("number", primary_key=True),
    integer("canon_id", index=True),
    text("digest"),
    integer("first"),
    integer("last"),
    # "unread", "read" or "failed".
    text("state"),
    # Why it last failed, or "".
    text("problem"),
    # Two keys that may be one person's, and the first and last line that say so.
    document("merges"),
)

canon_answers = sa.Table(
    "canon_answers",
    metadata,
    owner("canon_id", "canons", primary_key=True),
    # Of the question, which holds no line number of the file.
    text("digest", primary_key=True),
    document("answer"),
)
