"""Reading a line's documents, and keeping what the co-author or a restore has changed in them."""

from collections.abc import Awaitable, Callable, Sequence

from engine.play.core import Core
from engine.prompt.forgotten import forgotten_at
from engine.store.database import Tx
from engine.story.ids import BranchId
from engine.story.tree import Node
from engine.writing.author import checkpoints, conversation, proposals, rooms
from engine.writing.author.documents import Documents
from engine.writing.book.manuscript import Chapter


async def documents_at(
    core: Core, head: Node, played: Callable[[], Awaitable[Sequence[Chapter]]]
) -> Documents:
    async with core.db.read() as tx:
        history, forgotten = await checkpoints.history_at(tx, head), await forgotten_at(tx, head)
    return Documents(core.db.read, core.cards, head, played, history, forgotten)


async def keep_changes(
    tx: Tx, branch_id: BranchId, documents: Documents, *, by: str, message: str
) -> tuple[int | None, list[int]]:
    """Returns the checkpoint's number, and the ids of the proposals. The caller holds the chat."""
    head, number, asked = documents.head, None, []
    room = await rooms.room_of(tx, branch_id)
    among_hosts = bool(room and room.private)
    if edits := [one for own in documents.edits.values() for one in own if one.old != one.new]:
        number = await checkpoints.add_checkpoint(
            tx, head, edits, author=by, message=message, private=not documents.public
        )
        if among_hosts or documents.public:
            paths = ", ".join(dict.fromkeys(one.path for one in edits))
            await conversation.add_line(tx, branch_id, "checkpoint", paths, name=by, subject=number)
    for item, text in documents.asks.values():
        if made := await proposals.propose(
            tx, head.chat_id, item, text, author=by, message=message
        ):
            asked.append(made)
            if among_hosts:
                await conversation.add_line(tx, branch_id, "proposal", subject=made)
    return number, asked
