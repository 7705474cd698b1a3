"""Playing through PluralKit or Tupperbox. A front end tells which post is a copy of which."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from engine.cards import library
from engine.locales import commas, tr
from engine.play import editing
from engine.play.access import table_if_any
from engine.play.core import Core
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.story import branches, outbox, players, sources
from engine.story.ids import PlaceId, PlayerId, ServerId
from engine.table import proxies
from engine.table.proxies import KNOWN_DAYS, Proxy, Said

_SERVERS_CACHED = 10_000
_MESSAGES_RECALLED = 10
# Every message asks, and only the process that hears a server changes its rows.
_CACHE: WeakKeyDictionary[Core, LRUCache[ServerId, Sequence[Proxy]]] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Known:
    """A server's proxies."""

    proxies: Sequence[Proxy] = ()

    def names_of(self, player_id: PlayerId) -> list[str]:
        return list(dict.fromkeys(one.name for one in self.proxies if one.player_id == player_id))

    def owners(self, name: str, service: str) -> set[PlayerId]:
        return {one.player_id for one in self.proxies if (one.name, one.service) == (name, service)}

    def worn(self, seat: Seat) -> str | None:
        """The name of the player's last message in the place, if that was proxied."""
        here = (seat.player_id, seat.place_id)
        return next(
            (one.name for one in self.proxies if (one.player_id, one.worn_in) == here), None
        )


async def known_in(core: Core, server_id: ServerId) -> Known:
    cache = _CACHE.setdefault(core, LRUCache(_SERVERS_CACHED))
    if (found := cache.get(server_id)) is None:
        async with core.db.read() as tx:
            found = cache.setdefault(server_id, await proxies.proxies_in(tx, server_id))
    since = core.db.clock() - KNOWN_DAYS * 86_400
    return Known([one for one in found if one.used_at > since])


async def as_last_proxied(core: Core, seat: Seat) -> Seat:
    """A button or a command cannot be proxied, so it keeps the name of their last message."""
    name = (await known_in(core, seat.servers[0])).worn(seat)
    return replace(seat, name=name, proxied=True) if name else seat


async def note_proxied(core: Core, seat: Seat, service: str) -> None:
    """The seat is a copy's. Nothing is kept of those posted where no chat is running."""
    async with core.db.write() as tx:
        if not (branch := await branches.branch_at(tx, seat.place_id)):
            return
        await branches.mark_heard(tx, branch.id, seat.event_id)
        proxy = Proxy(seat.player_id, seat.name, service, seat.place_id, tx.now)
        await proxies.put_proxy(tx, branch.chat_id, proxy)
    await _reload(core, seat.servers[0])


async def note_unproxied(core: Core, seat: Seat) -> None:
    async with core.db.write() as tx:
        await proxies.take_off(tx, seat.player_id, seat.place_id)
    await _reload(core, seat.servers[0])


async def take_place_of(
    engine: Engine, seat: Seat, original_id: str, text: str, *, asks: bool
) -> bool:
    """Give what the original became the name and words of its copy. Returns whether it did.

    Whatever reply it has, or is getting, stands. If it was deleted meanwhile, it is back. Where
    the copy `asks` for something, an original whose tags made it speech is taken out instead.
    """
    assert seat.event_id is not None
    async with engine.db.write() as tx:
        table = await table_if_any(tx, seat, lock=True)
        found = await sources.sources_of(tx, [original_id])
        if not (table and found and (source := found[0]).player_id == seat.player_id):
            return False
        if await sources.sources_of(tx, [seat.event_id]):
            return True
        if same := source.is_phrase or not asks:
            name = seat.name
            if not source.node_id:
                cast = await library.speakers(tx, engine.cards, table.chat.id)
                name = await players.enrol(
                    tx, table.chat, seat.player_id, name, cast=cast, plays=True, proxied=True
                )
            copy_id = sources.PHRASE * source.is_phrase + seat.event_id
            await proxies.hand_over(tx, table.chat.id, source.id, copy_id, name)
    await editing.rewrite(engine, [seat.event_id if same else original_id], text if same else "")
    return same


async def last_said_in(core: Core, place_id: PlaceId) -> Sequence[Said]:
    """A copy of one of these may have come while the bot was away."""
    async with core.db.read() as tx:
        branch = await branches.branch_at(tx, place_id)
        return await proxies.last_said(tx, branch.id, limit=_MESSAGES_RECALLED) if branch else ()


async def is_open(core: Core, seat: Seat) -> bool:
    """Whether anyone who can post in the place may play there."""
    async with core.db.read() as tx:
        table = await table_if_any(tx, seat)
    return not table or table.settings.table == "open"


async def ask_again(core: Core, place_id: PlaceId, names: Sequence[str], heard_id: str) -> None:
    """A post that is no known player's is not played, as it may be a spectator's."""
    text = tr(
        "{items} posted through a proxy, but I did not see the original, and cannot tell for which"
        " player. Please post that again.",
        items=commas(names),
    )
    async with core.db.write() as tx:
        if branch := await branches.branch_at(tx, place_id):
            await outbox.announce(tx, branch.id, "warning", text)
            await branches.mark_heard(tx, branch.id, heard_id)


async def own_proxies(core: Core, seat: Seat) -> list[str]:
    return [] if seat.direct else (await known_in(core, seat.servers[0])).names_of(seat.player_id)


async def forget_own(core: Core, seat: Seat) -> None:
    if not seat.direct:
        async with core.db.write() as tx:
            await proxies.forget_proxies(tx, seat.servers[0], seat.player_id)
        await _reload(core, seat.servers[0])


def forget_cached(core: Core) -> None:
    """After an erasure, which another process may have made."""
    _CACHE.pop(core, None)


async def _reload(core: Core, server_id: ServerId) -> None:
    async with core.db.read() as tx:
        found = await proxies.proxies_in(tx, server_id)
    _CACHE.setdefault(core, LRUCache(_SERVERS_CACHED))[server_id] = found
