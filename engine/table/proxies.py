"""Proxies: the names under which a service such as PluralKit posts a player's messages again."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story.ids import BranchId, ChatId, PlaceId, PlayerId, ServerId
from engine.story.tables import chats, inputs, narrations
from engine.table.proxy_tables import proxies

KNOWN_DAYS = 30
"""For so long after their last proxied post, a player's messages wait for a copy."""


@dataclass(frozen=True, slots=True)
class Proxy:
    player_id: PlayerId
    name: str
    service: str
    worn_in: PlaceId | None
    used_at: float


@dataclass(frozen=True, slots=True)
class Said:
    source_id: str
    player_id: PlayerId
    name: str
    text: str


async def proxies_in(tx: Tx, server_id: ServerId) -> Sequence[Proxy]:
    """The most lately used first."""
    query = sa.select(proxies).join(chats).where(chats.c.server_id == server_id)
    return await tx.all(Proxy, query.order_by(proxies.c.used_at.desc()))


async def proxying_in(tx: Tx, chat_id: ChatId) -> set[PlayerId]:
    """The players who have posted through a proxy in this chat."""
    return set(await tx.values(sa.select(proxies.c.player_id).filter_by(chat_id=chat_id)))


async def put_proxy(tx: Tx, chat_id: ChatId, proxy: Proxy) -> None:
    await take_off(tx, proxy.player_id, proxy.worn_in)
    await tx.put(
        proxies,
        chat_id=chat_id,
        player_id=proxy.player_id,
        name=proxy.name,
        service=proxy.service,
        worn_in=proxy.worn_in,
        used_at=proxy.used_at,
    )


async def take_off(tx: Tx, player_id: PlayerId, place_id: PlaceId | None) -> None:
    await tx.run(
        proxies.update().filter_by(player_id=player_id, worn_in=place_id).values(worn_in=None)
    )


async def forget_proxies(tx: Tx, server_id: ServerId, player_id: PlayerId) -> None:
    here = sa.select(chats.c.id).where(chats.c.server_id == server_id)
    await tx.run(
        proxies.delete().where(proxies.c.player_id == player_id, proxies.c.chat_id.in_(here))
    )


async def last_said(tx: Tx, branch_id: BranchId, *, limit: int) -> Sequence[Said]:
    """The latest messages that became inputs."""
    query = inputs.select().filter_by(branch_id=branch_id, kind="message")
    query = query.where(inputs.c.source_id.is_not(None), inputs.c.text != "")
    return await tx.all(Said, query.order_by(inputs.c.id.desc()).limit(limit))


async def hand_over(tx: Tx, chat_id: ChatId, original_id: str, copy_id: str, name: str) -> None:
    """From now on the input or narration is the copy's, and follows its edits and its deletion."""
    await tx.run(chats.update().filter_by(id=chat_id).values(edition=chats.c.edition + 1))
    for column in ("source_id", "copied_from"):
        own = inputs.update().where(inputs.c[column] == original_id)
        await tx.run(own.values({column: copy_id, "name": name}))
    await tx.run(narrations.update().filter_by(source_id=original_id).values(source_id=copy_id))
