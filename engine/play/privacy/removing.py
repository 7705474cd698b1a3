"""Deleting whole chats and servers, a little at a time."""

import sqlalchemy as sa

from engine.canon import library as canon_library
from engine.memory.across.handbook import shelf_of
from engine.play import places
from engine.play.chats import erase
from engine.play.engine import Engine
from engine.play.privacy.holding import held_still
from engine.privacy import inventory
from engine.privacy.batches import delete_all
from engine.privacy.inventory import in_chat, table
from engine.search import index
from engine.story import branches, chats
from engine.story import tables as story
from engine.story.ids import ChatId, ServerId

# A DM of no one's, which no one can list or resume while it is half gone.
_NO_ONE = "being erased"
_BULKY = ("call_texts", "term_pages", "passages", "world_states", "turn_calls", "reply_parts")


async def remove_chat(engine: Engine, chat_id: ChatId) -> None:
    async with held_still(engine, chat_id), engine.db.write() as tx:
        await chats.change_chat(tx, chat_id, started_by=_NO_ONE, direct=True, paused=True)
        own = await branches.branches_of(tx, chat_id)
        for branch in own:
            await places.vacate(engine, tx, branch)
    for branch in await engine.served.among(own):
        await engine.show(branch.place_id)
    for name in _BULKY:
        await delete_all(engine.db, table(name), in_chat(name, chat_id))
    await erase(engine, chat_id)


async def finish_removing(engine: Engine) -> None:
    """The chats that a process was killed in the middle of."""
    async with engine.db.read() as tx:
        left = await tx.values(sa.select(story.chats.c.id).filter_by(started_by=_NO_ONE))
    for chat_id in left:
        await remove_chat(engine, chat_id)


async def remove_server(engine: Engine, server_id: ServerId) -> None:
    """With the DMs that were played from its library."""
    db, cards, pictures = engine.db, table("cards"), table("pictures")
    async with db.read() as tx:
        chat_ids = await tx.values(inventory.chats_in(server_id))
        library = sa.select(cards.c.id).filter_by(server_id=server_id)
        known = table("acquaintances").c
        handbooks = await tx.values(sa.select(known.id).where(known.card_id.in_(library)))
        canons = table("canons").select().filter_by(server_id=server_id)
        works = await tx.all(canon_library.Canon, canons)
    for chat_id in chat_ids:
        await remove_chat(engine, chat_id)
    for handbook in handbooks:
        async with db.write() as tx:
            await index.clear(tx, shelf_of(handbook))
    for canon in works:
        async with db.write() as tx:
            await canon_library.remove(tx, canon)
    await delete_all(db, table("model_calls"), table("model_calls").c.server_id == server_id)
    async with db.write() as tx:
        gone = cards.delete().filter_by(server_id=server_id).returning(cards.c.picture_digest)
        digests = set(await tx.values(gone)) - {None}
        worn = sa.exists().where(cards.c.picture_digest == pictures.c.digest)
        await tx.run(pictures.delete().where(pictures.c.digest.in_(digests), ~worn))
    for held in inventory.erased_with_servers():
        async with db.write() as tx:
            await tx.run(held.delete().filter_by(server_id=server_id))
    async with db.write() as tx:
        await tx.run(story.servers.delete().filter_by(id=server_id))
