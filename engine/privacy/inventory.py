"""Every table, and what it may hold about a player. A test fails for one that is not listed.

Tables go by name, since some belong to the layer above.
"""

import sqlalchemy as sa

from engine.store.schema import metadata
from engine.story.tables import branches, chats, nodes

# A row is its player's alone. It is exported to them, and deleted.
OWN = (
    *("players", "personas", "kept_personas", "sheets", "roster", "proxies", "pins"),
    *("impersonations", "assist_offers", "memory_lookups", "catch_ups", "card_drafts"),
    *("import_questions", "last_imports", "acquaintances", "narrations", "budget_tabs"),
)

# The story needs the row. This column, which says whose it is, gets the stand-in's id.
SIGNED = {
    "inputs": "player_id",
    "whispers": "player_id",
    "day_plans": "player_id",
    "author_lines": "player_id",
    "lore_changes": "player_id",
    "saves": "saved_by",
    "corrections": "corrected_by",
    "boundaries": "closed_by",
    "chapter_marks": "marked_by",
    "chats": "started_by",
}

# These columns may name or quote anyone in their chat, and are cleaned in this order: what models
# read to write the others comes first.
PROSE = {
    "world_states": ("state", "patch", "warnings"),
    "corrections": ("correction",),
    "carried": ("contents",),
    "turn_calls": ("appended", "messages"),
    "turns": ("options", "known_options"),
    "personas": ("description",),
    "pins": ("text",),
    "whispers": ("text", "answer"),
    "day_plans": ("text",),
    "chapters": ("setup", "settings", "style"),
    "chapter_marks": ("plan", "report"),
    "chapter_proposals": ("proposal",),
    "inputs": ("text", "stored", "known", "struck", "details"),
    "reply_parts": ("speaker", "text", "stored", "known", "known_stored"),
    "settlements": ("record",),
    "summaries": ("text", "story", "own_stories"),
    "draft_summaries": ("text",),
    "day_outlines": ("outline",),
    "day_memories": ("memory",),
    "day_endings": ("endings",),
    "boundaries": ("errors",),
    "scribe_failures": ("problem",),
    "lore_changes": ("title", "content", "keys", "only_for", "not_for"),
    "author_lines": ("text",),
    "author_contents": ("text",),
    "author_checkpoints": ("author", "message"),
    "author_changes": ("path",),
    "author_proposals": ("path", "old_text", "new_text", "author", "message", "decided_by"),
    "outbox": ("text", "details"),
    "waits": ("wait",),
    "posts": ("speaker",),
    "imported_headers": ("raw",),
    "imported_messages": ("raw",),
    "tavern_chats": ("options",),
    "saves": ("name",),
    "branches": ("name",),
    "chats": ("name", "settings"),
    "passages": ("speaker", "text"),
}

# Logs and short-lived copies, which are emptied for the whole chat.
COPIES = (
    *("call_texts", "last_prompts", "known_states", "memory_lookups", "catch_ups"),
    *("assist_offers", "impersonations"),
)

# Each has a way of its own.
SPECIAL = {
    "model_calls": "The cost stays, without the player's id",
    "servers": "The setting that names one player loses the id",
    "term_pages": "Follows its passages",
    "waiting_files": "Goes with its import's question",
    "recaps": "Goes with its acquaintance, and others' are written again",
    "recap_progress": "Goes with its acquaintance",
    "recap_traces": "Goes with its acquaintance",
    "cards": "One that was promoted from the chat is cleaned. The rest are the server's",
    "card_revisions": "As its card",
    "budget_accounts": "Kept until its month is over, so that erasing resets no budget",
    "handovers": "A canon's file on its way to a worker, deleted when that answers",
    "canon_extractions": "Who asked for it becomes the stand-in",
    "erasures": "Keeps a digest of the id",
    "erasure_marks": "Checksums, deleted after the second look",
}

# Leaving a server and inviting the bot again must not reset a budget. These expire by themselves.
OUTLIVE_SERVERS = ("budget_accounts",)

# Numbers, checksums and a server's library.
IMPERSONAL = (
    *("segments", "lineage", "nodes", "turn_inputs", "tombstones", "retellings", "take_notices"),
    *("call_inputs", "token_scales", "owed", "chapters_owed", "unread_stretches", "intensities"),
    *("indexed_turns", "stale_turns", "indexed_records", "unswept_chats", "lore_change_turns"),
    *("chat_circles", "branch_circles", "author_rooms", "memberships"),
    *("pictures", "portraits", "starters_given", "chat_cards", "imported_files", "wanted_links"),
    *("lorebooks", "lore_entries", "chat_lorebooks", "card_lorebooks", "server_lorebooks"),
    *("presets", "regex_scripts", "preset_choices"),
    *("canons", "canon_scripts", "canon_people", "canon_names", "canon_renamings"),
    *("canon_appearances", "canon_claims", "card_canons", "chat_canons", "canon_recalls"),
    *("canon_stretches", "canon_answers", "leases", "nudges"),
    *("budget_limits", "budget_models", "budget_waits", "probes", "gaps", "restores"),
)


def table(name: str) -> sa.Table:
    return metadata.tables[name]


def signature(name: str) -> sa.Column[str]:
    """The column that says whose a row is."""
    return table(name).c[SIGNED.get(name, "player_id")]


def erased_with_servers() -> list[sa.Table]:
    """The tables whose rows go with their server, each before those that it refers to."""
    every = reversed(metadata.sorted_tables)
    return [one for one in every if "server_id" in one.c and one.name not in OUTLIVE_SERVERS]


def is_of_chats(name: str) -> bool:
    return name == "chats" or not {"chat_id", "branch_id", "node_id"}.isdisjoint(
        table(name).c.keys()
    )


def in_chat(name: str, chat_id: int) -> sa.ColumnElement[bool]:
    columns = table(name).c
    if name == "chats":
        return columns.id == chat_id
    if "chat_id" in columns:
        return columns.chat_id == chat_id
    if "branch_id" in columns:
        return columns.branch_id.in_(sa.select(branches.c.id).filter_by(chat_id=chat_id))
    return columns.node_id.in_(sa.select(nodes.c.id).filter_by(chat_id=chat_id))


def chats_with(name: str, player_id: str) -> sa.Select[tuple[int]]:
    """The chats in which the table has a row of the player's."""
    columns, theirs = table(name).c, signature(name) == player_id
    if name == "chats" or "chat_id" in columns:
        return sa.select(columns.id if name == "chats" else columns.chat_id).where(theirs)
    owner, link = (branches, "branch_id") if "branch_id" in columns else (nodes, "node_id")
    return sa.select(owner.c.chat_id).where(owner.c.id.in_(sa.select(columns[link]).where(theirs)))


def outside_chats(name: str, player_id: str, server_id: str | None) -> sa.ColumnElement[bool]:
    """The player's rows of an `OWN` table that no chat has, in one server or in all."""
    columns, theirs = table(name).c, signature(name) == player_id
    if name == "acquaintances":
        library = sa.select(table("cards").c.id).filter_by(server_id=server_id)
        return theirs & columns.card_id.in_(library) if server_id else theirs
    if "server_id" not in columns:
        return sa.false()
    if "chat_id" in columns:
        theirs &= columns.chat_id.is_(None)
    return theirs & (columns.server_id == server_id) if server_id else theirs


def chats_in(server_id: str | None) -> sa.Select[tuple[int]]:
    every = sa.select(chats.c.id).order_by(chats.c.id)
    return every.where(chats.c.server_id == server_id) if server_id else every
