"""Where a player has been, under which names, and how much of it they saw."""

import sqlalchemy as sa

from engine.cards.library import castings
from engine.privacy import inventory
from engine.privacy.erasures import digest_of
from engine.privacy.inventory import in_chat, signature, table
from engine.privacy.marks import STAND_IN_ID
from engine.store.database import Database, Tx
from engine.story.ids import ChatId, PlayerId, ServerId
from engine.story.tables import chats, inputs, nodes, players, turn_inputs
from engine.table.cast import NARRATOR_NAME

# Whoever has an input is among the chat's players, and that table has an index to find them by.
_SIGNED = tuple(name for name in (*inventory.OWN, *inventory.SIGNED) if name != "inputs")
_ENDS = ("day_end", "chapter_end")
_NAMED = ("players", "personas", "roster", "proxies", "pins", "whispers", "day_plans")
_PLAYED = ("inputs", "whispers", "day_plans", "author_lines", "pins", "narrations")
# Whoever can see a channel can leave these, and they do not reach the story by themselves.
_ONLOOKERS_ROWS = ("personas", "memory_lookups", "catch_ups", "saves")


async def chats_of(db: Database, player_id: PlayerId, server_id: ServerId | None) -> list[ChatId]:
    found: set[ChatId] = set()
    for name in filter(inventory.is_of_chats, _SIGNED):
        theirs = chats.c.id.in_(inventory.chats_with(name, player_id).correlate(None))
        async with db.read() as tx:
            found.update(await tx.values(inventory.chats_in(server_id).where(theirs)))
    return sorted(found)


async def player_with(db: Database, digest: str) -> PlayerId | None:
    """Whose id that is the digest of, if anything here has it."""
    for name in (*_SIGNED, "model_calls"):
        async with db.read() as tx:
            ids = await tx.values(sa.select(signature(name)).distinct())
        if found := [one for one in ids if one and digest_of(one) == digest]:
            return PlayerId(found[0])
    return None


async def is_alone_in(tx: Tx, chat_id: ChatId, player_id: PlayerId) -> bool:
    """They began it, and no one else has said anything in it."""
    own = (player_id, STAND_IN_ID)
    if await tx.value(sa.select(chats.c.started_by).filter_by(id=chat_id)) not in own:
        return False
    for name in _PLAYED:
        others = sa.select(signature(name)).where(in_chat(name, chat_id))
        if await tx.row(others.where(signature(name).not_in(own)).limit(1)):
            return False
    return True


async def only_looked_on(tx: Tx, chat_id: ChatId, player_id: PlayerId) -> bool:
    """Then no name in the story is theirs, whatever they have called themselves."""
    for name in filter(inventory.is_of_chats, _SIGNED):
        theirs = sa.select(signature(name)).where(
            in_chat(name, chat_id), signature(name) == player_id
        )
        if name not in _ONLOOKERS_ROWS and await tx.row(theirs.limit(1)):
            return False
    return True


async def names_in(tx: Tx, chat_id: ChatId, player_id: PlayerId) -> tuple[set[str], set[str]]:
    """Theirs, and everyone else's."""
    own, others = set[str](), set[str]()
    for name in (*_NAMED, "author_lines", "inputs"):
        query = sa.select(signature(name), table(name).c.name).where(in_chat(name, chat_id))
        for whose, called in await tx.rows(query.distinct()):
            (own if whose == player_id else others).add(called)
    earlier = sa.select(players.c.other_names).filter_by(chat_id=chat_id, player_id=player_id)
    own.update(await tx.value(earlier) or ())
    others.update(one.stored.name for one in await castings(tx, chat_id))
    settings = await tx.value(sa.select(chats.c.settings).filter_by(id=chat_id)) or {}
    others.update((NARRATOR_NAME, settings.get("narrator", "")))
    return own - {""}, others


async def seen_by(tx: Tx, chat_id: ChatId, player_id: PlayerId) -> tuple[set[int], set[int]]:
    """The nodes that led up to a turn of theirs, and the last such turn on each line.

    They may since have lost sight of the channel, or never have been in another branch's thread.
    """
    theirs = in_chat("inputs", chat_id) & (inputs.c.player_id == player_id)
    own = set(await tx.values(sa.select(turn_inputs.c.node_id).join(inputs).where(theirs)))
    tree = sa.select(*nodes.c["id", "parent_id", "kind"]).filter_by(chat_id=chat_id)
    every, above = await tx.rows(tree.order_by(nodes.c.id)), set[int]()
    for node in reversed(every):
        if node.id in own or node.id in above:
            above.add(node.parent_id)
    seen = own | above
    # The end of a day tells of nothing but the turns before it.
    seen.update(n.id for n in every if n.kind in _ENDS and n.parent_id in seen)
    return seen, own - above


async def players_in(db: Database, server_id: ServerId) -> list[PlayerId]:
    found: set[PlayerId] = set()
    for name in _SIGNED:
        columns = table(name).c
        if "server_id" in columns:
            there = columns.server_id == server_id
        elif "chat_id" in columns:
            there = columns.chat_id.in_(inventory.chats_in(server_id))
        else:
            continue
        async with db.read() as tx:
            found.update(await tx.values(sa.select(signature(name)).where(there).distinct()))
    return sorted(one for one in found if one and one != STAND_IN_ID)
