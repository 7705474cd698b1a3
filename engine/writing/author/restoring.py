"""Working out what takes the documents back to how they were at a checkpoint."""

from engine.names import name_key
from engine.store.database import Tx
from engine.writing.author.checkpoints import Change, Edit, in_force
from engine.writing.author.contents import text_at
from engine.writing.author.documents import Documents
from engine.writing.author.edited import edited_text, path_of


async def plan_restore(tx: Tx, documents: Documents, number: int, *, only: str = "") -> None:
    """Fills in `edits` and `asks`, for every document or `only` one. At 0, nothing was changed."""
    chat_id = documents.head.chat_id
    now = in_force(documents.history)
    then = in_force([one for one in documents.history if one.number <= number])
    played = {path_of(one): one for one in await documents.played()}

    def wanted(path: str) -> bool:
        return not only or name_key(only) == name_key(path)

    async def text_of(path: str, version: Change | None) -> str:
        if path in played:
            return await edited_text(tx, played[path], version)
        return await text_at(tx, chat_id, version.new_digest) if version else ""

    for path in filter(wanted, now):
        if path in played or path.startswith("notes/"):
            old, new = await text_of(path, now[path]), await text_of(path, then.get(path))
            if old != new:
                documents.edits[path] = Edit(path, old, new, played.get(path))

    # What was changed in the library by other ways stays, unless this checkpoint itself differs.
    digests: dict[str, str] = {}
    for one in documents.history:
        for change in one.changes if one.of_library and one.number >= number else ():
            digest = change.new_digest if one.number == number else change.old_digest
            digests.setdefault(change.path, digest)
    for path in filter(wanted, digests):
        text = await text_at(tx, chat_id, digests[path])
        if (item := (await documents.library()).find(path)) and item.text != text:
            documents.asks[path] = (item, text)
