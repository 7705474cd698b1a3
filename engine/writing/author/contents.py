"""A chat's texts by their hash, so that each is stored once however many checkpoints hold it."""

import hashlib

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story.ids import ChatId
from engine.writing.author.tables import author_changes as changes
from engine.writing.author.tables import author_checkpoints as checkpoints
from engine.writing.author.tables import author_contents as contents
from engine.writing.author.tables import author_sources as sources


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


async def keep_text(tx: Tx, chat_id: ChatId, text: str) -> str:
    await tx.insert_new(contents, chat_id=chat_id, digest=(digest := digest_of(text)), text=text)
    return digest


async def text_at(tx: Tx, chat_id: ChatId, digest: str) -> str:
    query = sa.select(contents.c.text).filter_by(chat_id=chat_id, digest=digest)
    return str(await tx.value(query) or "")


async def erase_unused(tx: Tx, chat_id: ChatId) -> None:
    own = changes.c.checkpoint_id.in_(sa.select(checkpoints.c.id).filter_by(chat_id=chat_id))
    used = sa.union(
        sa.select(changes.c.old_digest).where(own),
        sa.select(changes.c.new_digest).where(own),
        sa.select(sources.c.digest).filter_by(chat_id=chat_id),
    )
    await tx.run(contents.delete().filter_by(chat_id=chat_id).where(contents.c.digest.not_in(used)))
