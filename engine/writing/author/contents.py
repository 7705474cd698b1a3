"""A chat's texts by their hash, so that each is stored once however many checkpoints hold it."""

import hashlib
from collections.abc import Iterable

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story.ids import ChatId
from engine.writing.author.tables import author_changes as changes
from engine.writing.author.tables import author_contents as contents

_AT_ONCE = 500


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


async def keep_texts(tx: Tx, chat_id: ChatId, texts: Iterable[str]) -> dict[str, str]:
    """Returns their digests, by text. The caller holds the chat."""
    digests = {text: digest_of(text) for text in texts}
    known = await texts_at(tx, chat_id, digests.values())
    new = ((text, digest) for text, digest in digests.items() if digest not in known)
    await tx.insert_many(contents, [{"chat_id": chat_id, "digest": d, "text": t} for t, d in new])
    return digests


async def texts_at(tx: Tx, chat_id: ChatId, digests: Iterable[str]) -> dict[str, str]:
    """By digest."""
    wanted, found = list(set(digests)), dict[str, str]()
    own = sa.select(contents.c.digest, contents.c.text).filter_by(chat_id=chat_id)
    for at in range(0, len(wanted), _AT_ONCE):
        rows = await tx.rows(own.where(contents.c.digest.in_(wanted[at : at + _AT_ONCE])))
        found |= {row.digest: row.text for row in rows}
    return found


async def erase_unused(tx: Tx, chat_id: ChatId) -> None:
    columns = changes.c["old_digest", "new_digest", "played_digest"]
    used = sa.union(
        *(sa.select(one).where(changes.c.chat_id == chat_id, one.is_not(None)) for one in columns)
    )
    await tx.run(contents.delete().filter_by(chat_id=chat_id).where(contents.c.digest.not_in(used)))
