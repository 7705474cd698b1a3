"""Finds the chat that a seat is at, and decides what its player may do there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.errors import NotAllowed, PlayError
from engine.locales import tr, tr_later
from engine.memory.across.circles import ALONE
from engine.play.seat import Seat
from engine.store.database import Tx
from engine.story import branches, chats, tree
from engine.story.branches import Branch
from engine.story.chats import Chat
from engine.story.ids import ServerId
from engine.story.settings import Settings, settings_for
from engine.story.tree import Node
from engine.story.turns import Turn
from engine.table import roster
from engine.writing.author.rooms import room_at

HOSTS_ARE = tr_later(
    "Hosts are members with Manage Server, and those with the host role in `/settings`."
)


class NoChat(PlayError):
    def __init__(self) -> None:
        super().__init__(
            tr("No chat is running here."),
            remedy=tr("Begin one with `/start`, or `/chat resume` one."),
        )


class Paused(PlayError):
    def __init__(self) -> None:
        super().__init__(tr("This chat is paused."), remedy=tr("A host can `/chat resume` it."))


class Spectating(NotAllowed):
    def __init__(self) -> None:
        super().__init__(
            tr("This table is closed, and you have no seat at it."),
            remedy=tr("To ask a host for one, press Join under `/play table`."),
        )


class DmsOff(NotAllowed):
    def __init__(self) -> None:
        super().__init__(
            tr("Play in DMs is off."),
            remedy=tr("An admin of a server that we share can turn it on in `/settings` there."),
        )


@dataclass(frozen=True, slots=True)
class Table:
    """A seat, and the chat that it is at."""

    seat: Seat
    chat: Chat
    branch: Branch
    head: Node
    settings: Settings

    @property
    def is_host(self) -> bool:
        return is_host(self.seat, self.settings)

    @property
    def is_alone(self) -> bool:
        """In a DM or a terminal no one else can play, so nothing waits."""
        return self.seat.direct or self.seat.seen_by == ALONE

    @property
    def has_voice(self) -> bool:
        return self.seat.may_speak or self.is_host

    def require_host(self, to: str) -> None:
        require_host(self.seat, self.settings, to)

    def played(self, turn: Turn) -> bool:
        return turn.is_of(self.seat.player_id, self.chat)

    def require_own(self, turns: Sequence[Turn], to: str) -> None:
        if not self.is_host and not all(map(self.played, turns)):
            raise NotAllowed(tr("Only a host, or whoever played that turn, can {to}.", to=to))


def is_host(seat: Seat, settings: Settings) -> bool:
    return seat.direct or seat.manages_server or settings.host_role in seat.role_ids


def require_host(seat: Seat, settings: Settings, to: str) -> None:
    if not is_host(seat, settings):
        raise NotAllowed(tr("Only a host can {to}.", to=to), remedy=tr(HOSTS_ARE))


def require_admin(seat: Seat, to: str) -> ServerId:
    if seat.direct or not seat.manages_server:
        raise NotAllowed(tr("Only members with Manage Server can {to}, in their server.", to=to))
    return seat.servers[0]


async def usable_servers(tx: Tx, seat: Seat) -> list[ServerId]:
    """The servers whose library the seat may play from."""
    if not seat.direct:
        return list(seat.servers)
    allowing = [s for s in seat.servers if (await settings_for(tx, s, None)).dms == "on"]
    if not allowing:
        raise DmsOff
    return allowing


async def table_if_any(tx: Tx, seat: Seat, *, lock: bool = False) -> Table | None:
    branch = await branches.branch_at(tx, seat.place_id, lock=lock)
    if branch is None:
        return None
    # The stored value is as of the last input, and the channel may have changed since.
    branch = replace(branch, age_restricted=seat.age_restricted)
    chat = await chats.get_chat(tx, branch.chat_id)
    settings = await settings_for(tx, chat.server_id, chat)
    return Table(seat, chat, branch, await tree.get_node(tx, branch.head_id), settings)


async def table_of(tx: Tx, seat: Seat, *, to_play: bool = False, lock: bool = False) -> Table:
    """To play, the chat must not be paused or closed to the player, and its branch is held until
    the transaction ends."""
    table = await table_if_any(tx, seat, lock=to_play or lock)
    if table is None:
        await usable_servers(tx, seat)
        raise NoChat
    if to_play and table.chat.paused:
        raise Paused
    if to_play:
        require_voice(table)
    if table.chat.server_id not in seat.servers or (seat.direct and table.settings.dms == "off"):
        raise DmsOff if seat.direct else NoChat
    if to_play and seat.direct and (room := await room_at(tx, seat.place_id)) and room.is_open:
        raise PlayError(
            tr("Author mode is open here."), remedy=tr("`/chat author close` returns to play.")
        )
    if to_play:
        await require_seat(tx, table)
    return table


def require_voice(table: Table) -> None:
    if not table.has_voice:
        raise NotAllowed(tr("Only those who may post here can play."))


async def may_play(tx: Tx, table: Table) -> bool:
    """A closed table is for its hosts and those with a seat. Its starter has one to begin with."""
    if table.settings.table == "open" or table.is_host or table.is_alone:
        return True
    member = await roster.get_member(tx, table.chat.id, table.seat.player_id)
    return member.is_seated if member else table.seat.player_id == table.chat.started_by


async def require_seat(tx: Tx, table: Table) -> None:
    if not await may_play(tx, table):
        raise Spectating
