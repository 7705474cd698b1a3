"""Keeping chats: listing, pausing, resuming, renaming and deleting them."""

from dataclasses import dataclass

from engine.cards import library
from engine.errors import NeedsConfirmation, NotAllowed, PlayError
from engine.locales import tr
from engine.memory.across import copies
from engine.memory.across.handbook import withdraw_chat
from engine.names import checked_name, name_key, pick
from engine.play import places
from engine.play.access import HOSTS_ARE, is_host, table_if_any, table_of, usable_servers
from engine.play.engine import Engine
from engine.play.inspection import forget_prompts
from engine.play.rewinding import whereabouts
from engine.play.seat import Seat
from engine.store.database import Tx
from engine.story import branches, chats, outbox, tree
from engine.story.branches import Branch
from engine.story.chats import Chat
from engine.story.ids import ChatId
from engine.story.settings import settings_for
from engine.table.portrayal import was_promoted


@dataclass(frozen=True, slots=True)
class Listing:
    chat: Chat
    card: str
    turns: int
    branches: list[Branch]
    others: int
    """How many more cards are in its cast."""


class ConfirmDeletion(NeedsConfirmation):
    def __init__(self, chat: Chat) -> None:
        super().__init__(
            tr("This deletes “{name}” for good, with all its branches and saves.", name=chat.name),
            remedy=tr("To put it aside instead, use `/chat pause`."),
        )
        self.chat_id = chat.id


class WhichChat(PlayError):
    def __init__(self) -> None:
        super().__init__(tr("Which chat?"), remedy=tr("Name one. `/chat list` shows them."))


async def neighbours(tx: Tx, seat: Seat) -> list[Chat]:
    """The chats that share names with one started from this seat, newest first."""
    if seat.direct:
        return await chats.direct_chats(tx, seat.player_id)
    return await chats.server_chats(tx, seat.servers[0])


async def may_manage(tx: Tx, seat: Seat, chat: Chat) -> bool:
    if chat.started_by == seat.player_id:
        return True
    return not chat.direct and is_host(seat, await settings_for(tx, chat.server_id, chat))


async def chat_names(engine: Engine, seat: Seat) -> dict[int, str]:
    """By id, the chats that this player may manage."""
    async with engine.db.read() as tx:
        return {chat.id: chat.name for chat in await _manageable(tx, seat)}


async def list_chats(engine: Engine, seat: Seat, *, skip: int, limit: int) -> list[Listing]:
    async with engine.db.read() as tx:
        listings = []
        for chat in (await _manageable(tx, seat))[skip : skip + limit]:
            own = await branches.branches_of(tx, chat.id)
            head = await tree.get_node(tx, own[0].head_id)
            card = await library.lead_card(tx, chat.id)
            others = [one for one in await library.cast_of(tx, chat.id) if one.id != card.id]
            listings.append(Listing(chat, card.name, head.turn_number, own, len(others)))
        return listings


async def pause(engine: Engine, seat: Seat) -> None:
    """Messages in the chat's channel and threads are no longer turns."""
    async with engine.db.write() as tx:
        chat = await _find(tx, seat, "", to=tr("pause a chat"))
        if chat.paused:
            raise PlayError(
                tr("This chat is already paused."), remedy=tr("`/chat resume` takes it up.")
            )
        await chats.change_chat(tx, chat.id, paused=True)
        own = await branches.branches_of(tx, chat.id)
        for branch in own:
            await branches.touch(tx, branch.id)
            if branch.place_id == seat.place_id:
                text = tr(
                    "{name} paused this chat. `/chat resume` takes it up again.", name=seat.name
                )
                await outbox.announce(tx, branch.id, "note", text)
    for branch in own:
        await engine.show(branch.place_id)


async def resumable(engine: Engine, seat: Seat) -> dict[int, str]:
    """By id, the chats that this player could bring here, newest first."""
    async with engine.db.read() as tx:
        return {chat.id: chat.name for chat in await _not_here(tx, seat)}


async def resume(engine: Engine, seat: Seat, name: str = "") -> Chat | None:
    """Take a chat up in this place, bringing it here if it is somewhere else.

    Returns the chat that it took the place of, which is kept.
    """
    async with engine.db.write() as tx:
        here = await table_if_any(tx, seat)
        if not (name.strip() or (here and here.chat.paused)) and await _not_here(tx, seat):
            raise WhichChat
        if not (name.strip() or here):
            raise PlayError(tr("You have no chat to resume."), remedy=tr("`/start` begins one."))
        chat = await _find(tx, seat, name, to=tr("resume a chat"))
        if chat.server_id not in await usable_servers(tx, seat):
            raise NotAllowed(
                tr("The server whose card that chat uses no longer allows play in DMs.")
            )
        own = await branches.branches_of(tx, chat.id)
        if here and here.chat.id == chat.id:
            if not chat.paused:
                raise PlayError(tr("“{name}” is already running here.", name=chat.name))
            branch = here.branch
            await places.bring_down(tx, branch)
        else:
            if here and not await may_manage(tx, seat, here.chat):
                raise NotAllowed(tr("“{name}” is being played here.", name=here.chat.name))
            # A branch that has a thread of its own stays there.
            free = [own[0], *(other for other in own if other.place_id is None)]
            branch = max(free, key=lambda other: other.played_at)
            mature = (await settings_for(tx, chat.server_id, chat)).adult == "on"
            if mature and branch.age_restricted and not seat.age_restricted:
                raise NotAllowed(
                    tr(
                        "“{name}” has mature content, and its last reply would be posted here.",
                        name=chat.name,
                    ),
                    remedy=tr("Resume it in an age-restricted channel."),
                )
            await places.occupy(engine, tx, branch, seat.place_id, seat)
            await chats.change_chat(tx, chat.id, home_id=seat.home_id)
        await chats.change_chat(tx, chat.id, paused=False)
        scene = await whereabouts(tx, await tree.get_node(tx, branch.head_id))
        text = tr("{name} resumed “{chat}”.", name=seat.name, chat=chat.name)
        await outbox.announce(tx, branch.id, "opening", text, scene=scene)
        for other in own if chat.paused else ():
            await branches.touch(tx, other.id, heard_id=seat.event_id)
    for place_id in dict.fromkeys([seat.place_id, *(other.place_id for other in own)]):
        await engine.show(place_id)
    for other in own:
        engine.replies.wake(other.id)
    engine.chores.wake(branch.id)
    return here.chat if here and here.chat.id != chat.id else None


async def rename(engine: Engine, seat: Seat, new_name: str, name: str = "") -> str:
    new_name = checked_name(new_name, of="chat")
    async with engine.db.write() as tx:
        chat = await _find(tx, seat, name, to=tr("rename a chat"))
        others = [other for other in await neighbours(tx, seat) if other.id != chat.id]
        if any(name_key(other.name) == name_key(new_name) for other in others):
            raise PlayError(tr("Another chat is called “{new_name}”.", new_name=new_name))
        await chats.change_chat(tx, chat.id, name=new_name)
    return new_name


async def delete(engine: Engine, seat: Seat, name: str = "", *, confirmed: bool = False) -> Chat:
    """Erase a chat from the database. Its messages stay in Discord."""
    async with engine.db.write() as tx:
        chat = await _find(tx, seat, name, to=tr("delete a chat"))
        if not confirmed:
            raise ConfirmDeletion(chat)
        own = await branches.branches_of(tx, chat.id)
        for branch in own:
            await places.vacate(engine, tx, branch)
    for branch in own:
        await engine.show(branch.place_id)
    await erase(engine, chat.id)
    return chat


async def erase(engine: Engine, chat_id: ChatId) -> None:
    """With no check of who asks. Its branches have left their places."""
    async with engine.db.write() as tx:
        # A recap that is being committed holds the chat too, so it cannot come in between.
        await chats.held_edition(tx, chat_id)
        await forget_prompts(tx, await withdraw_chat(tx, chat_id))
        cast = [one.stored for one in await library.castings(tx, chat_id)]
        await chats.erase_chat(tx, chat_id)
        for stored in cast[1:]:
            # Such a card quotes the chat.
            if was_promoted(await engine.cards.card(tx, stored)):
                await library.erase_if_unused(tx, stored)
        unswept = await copies.unswept(tx)
    await copies.sweep(engine.db, unswept)


async def _manageable(tx: Tx, seat: Seat) -> list[Chat]:
    visible = (chat for chat in await neighbours(tx, seat) if seat.sees(chat.home_id))
    return [chat for chat in visible if await may_manage(tx, seat, chat)]


async def _not_here(tx: Tx, seat: Seat) -> list[Chat]:
    here = await branches.branch_at(tx, seat.place_id)
    return [chat for chat in await _manageable(tx, seat) if not here or chat.id != here.chat_id]


async def _find(tx: Tx, seat: Seat, name: str, *, to: str) -> Chat:
    """The chat of that name, or with no name the one here."""
    if name.strip():
        by_name = {chat.name: chat for chat in await _manageable(tx, seat)}
        return by_name[
            pick(name, by_name, of="chat of yours", remedy=tr("`/chat list` shows them."))
        ]
    # A DM's chat is still its player's to delete once the server has turned DMs off.
    chat = (await table_if_any(tx, seat) or await table_of(tx, seat)).chat
    if not await may_manage(tx, seat, chat):
        raise NotAllowed(
            tr("Only a host, or whoever started it, can {to}.", to=to), remedy=tr(HOSTS_ARE)
        )
    return chat
