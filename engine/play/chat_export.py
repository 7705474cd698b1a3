"""Taking a chat away as a SillyTavern file."""

import asyncio
from dataclasses import dataclass

from engine.archive.layout import ids_for
from engine.cards.library import CardCache
from engine.locales import tr
from engine.play import worlds
from engine.play.core import Core
from engine.play.seat import Seat
from engine.store.database import Database
from engine.story.branches import Branch
from engine.story.chats import Chat
from engine.story.ids import PlayerId, ServerId
from engine.table.whispers import confidants
from engine.tavern.chat_gathering import Gathered, gather
from engine.tavern.chat_writer import write_chat


@dataclass(frozen=True, slots=True)
class ChatFile:
    chat: Chat
    branch: Branch
    data: bytes
    messages: int

    @property
    def filename(self) -> str:
        return f"{ids_for([self.chat.name], 'chat')[self.chat.name]}.jsonl"


async def export_here(core: Core, seat: Seat) -> ChatFile:
    """The branch that is showing. It holds the model's reasoning, so hosts only."""
    async with worlds.exporting(core, seat, tr("export the chat")) as table:
        gathered = await gather(core.db, core.cards, table.branch)
        await _withhold_reasoning(core.db, gathered, table.branch, reader=seat.player_id)
        return await _written(table.chat, table.branch, gathered)


async def export_named(
    db: Database, name: str, *, server_id: ServerId | None, home: ServerId, branch: str = ""
) -> ChatFile:
    """For the operator."""
    chat, chosen = await worlds.find_branch(db, name, server_id=server_id, home=home, branch=branch)
    return await _written(chat, chosen, await gather(db, CardCache(), chosen))


async def _withhold_reasoning(
    db: Database, gathered: Gathered, branch: Branch, *, reader: PlayerId
) -> None:
    """That of a character to whom another player has whispered, since it may think of that."""
    async with db.read() as tx:
        confided_in = await confidants(tx, branch.chat_id, but=reader)
    for take in (take for told in gathered.told for take in told.takes):
        if any(part.card_id in confided_in for part in take.parts):
            take.answers.clear()


async def _written(chat: Chat, branch: Branch, gathered: Gathered) -> ChatFile:
    return ChatFile(chat, branch, *await asyncio.to_thread(write_chat, gathered))
