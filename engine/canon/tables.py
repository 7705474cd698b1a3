"""Each server's canons, what was read from them, and the cards and chats that use them."""

import sqlalchemy as sa

from engine.store.schema import document, integer, metadata, moment, numbered, owner, switch, text

canons = numbered(
    "canons",
    text("server_id"),
    text("name"),
    text("key"),
    # Raised by every change to its scripts, names or claims. Caches go by it.
    integer("revision", default=0),
    # Likewise, but not for a change to its claims alone.
    integer("source_revision", default=0),
    # Raised as a load begins and as it ends. A load that finds it raised by another gives way.
    integer("load_revision", default=0),
    # A load has begun and not ended.
    switch("is_loading"),
    moment("loaded_at"),
    sa.UniqueConstraint("server_id", "key"),
)

canon_scripts = numbered(
    "canon_scripts",
    owner("canon_id", "canons"),
    text("path"),
    # Its place in the story, from 0.
    integer("position"),
    text("form"),
    # Of its text and of how it was read.
    text("digest"),
    integer("lines"),
    # Each scene's title, first line and last.
    document("headings"),
    # Each passage's first line, last line, scene and size in bytes.
    document("passages"),
    document("scenes"),
    text("text"),
    sa.UniqueConstraint("canon_id", "path"),
)

canon_people = numbered(
    "canon_people",
    owner("canon_id", "canons", index=True),
    text("name"),
    text("standing"),
    text("description"),
    text("gender"),
    # An admin has changed it, so a new load leaves it as it is.
    switch("edited"),
)

canon_names = numbered(
    "canon_names",
    owner("canon_id", "canons", index=True),
    owner("person_id", "canon_people", index=True),
    text("text"),
    text("kind"),
    switch("is_label"),
    text("form"),
    # For a namesake: the one script in which the label is this person's. Else "".
    text("only_in"),
    # Where the source reveals whose it is, or "" and 0.
    text("since_path"),
    integer("since_line"),
    # "source", "model" or "admin". A new load replaces only the first.
    text("origin"),
    # An admin took it away. The row stays, so that a new load does not bring it back.
    switch("removed"),
)

# A change to the table of names, until appearances and the faults of claims have followed it.
canon_renamings = numbered(
    "canon_renamings",
    owner("canon_id", "canons", index=True),
    # Of the names that came or went.
    document("name_keys"),
)

# The numbers of a script's passages in which a label is present or speaks, or a name is said.
canon_appearances = sa.Table(
    "canon_appearances",
    metadata,
    owner("script_id", "canon_scripts", primary_key=True),
    text("key", primary_key=True),
    integer("canon_id"),
    # Each as `engine.canon.appearances.packed` writes it.
    *(sa.Column(name, sa.LargeBinary, nullable=False) for name in ("present", "speaks", "named")),
    sa.Index(None, "canon_id", "key"),
)

canon_claims = numbered(
    "canon_claims",
    integer("canon_id"),
    owner("script_id", "canon_scripts", index=True),
    # "event", "memory" or "relation".
    text("kind"),
    # The digest of the stretch that the side model read it from, or "" if code found it.
    text("stretch"),
    # Labels' keys: whose memory it is, or the two ends of a relation.
    text("who"),
    text("other"),
    # The keys of the labels of all whom it is about.
    document("people"),
    # Those of an event's witnesses.
    document("witnesses"),
    text("role"),
    text("basis"),
    # An event's time, in the source's words.
    text("time"),
    text("text"),
    integer("first"),
    integer("last"),
    # Why it fails the check of its citation, or "". Play sees only those that pass.
    text("fault"),
    sa.Index(None, "canon_id", "kind", "who", "other"),
    sa.Index(None, "canon_id", "kind", "other"),
)

# Every chat with this card uses the canon.
card_canons = sa.Table(
    "card_canons",
    metadata,
    owner("card_id", "cards", primary_key=True),
    owner("canon_id", "canons", primary_key=True, index=True),
    # A label of the person whom the card plays, or "" if the card's name says who.
    text("label"),
)

chat_canons = sa.Table(
    "chat_canons",
    metadata,
    owner("chat_id", "chats", primary_key=True),
    owner("canon_id", "canons", primary_key=True, index=True),
    # Whether all of its cast use the canon, whatever their cards do.
    switch("attached"),
    # How far into the source the chat stands: a script and its last line known. Else "" and 0.
    text("until_path"),
    integer("until_line"),
    # That place as a host would name it.
    text("until_title"),
)

# What canon gave one speaker of a reply.
canon_recalls = numbered(
    "canon_recalls",
    owner("node_id", "nodes", index=True),
    owner("canon_id", "canons", index=True),
    text("speaker"),
    integer("hits"),
    integer("people_asked"),
    integer("people_covered"),
    switch("partial"),
    # The lines that it was given, as `engine.canon.evidence.Quote`s.
    document("quotes"),
)
