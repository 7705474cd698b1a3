"""Taking a chat away as a SillyTavern file."""

import asyncio
from dataclasses import dataclass

from engine.archive.layout import ids_for
from engine.cards.library import CardCache
from engine.play import worlds
from engine.play.core import Core
from engine.play.seat import Seat
from engine.store.database import Database
from engine.story.branches import Branch
from engine.story.chats import Chat
from engine.story.ids import ServerId
from engine.tavern.chat_gathering import gather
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
    async with worlds.exporting(core, seat, "export the chat") as table:
        return await _export(core.db, core.cards, table.chat, table.branch)


async def export_named(
    db: Database, name: str, *, server_id: ServerId | None, home: ServerId, branch: str = ""
) -> ChatFile:
    """For the operator."""
    chat, chosen = await worlds.find_branch(db, name, server_id=server_id, home=home, branch=branch)
    return await _export(db, CardCache(), chat, chosen)


async def _export(db: Database, cards: CardCache, chat: Chat, branch: Branch) -> ChatFile:
    gathered = await gather(db, cards, branch)
    return ChatFile(chat, branch, *await asyncio.to_thread(write_chat, gathered))
