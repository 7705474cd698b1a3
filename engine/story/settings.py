"""Hosts' choices: a server's defaults, and each chat's overrides of them."""

from collections.abc import Mapping
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field

from engine.store.database import Tx
from engine.story.chats import Chat
from engine.story.ids import ServerId
from engine.story.tables import servers

_DEFAULTS = sa.select(servers.c.settings).where(servers.c.id == sa.bindparam("id"))


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True)

    model: str = ""
    temperature: float = 0.9
    length: Literal["short", "medium", "long"] = "medium"
    reasoning: Literal["off", "low", "medium", "high"] = "off"
    language: str = ""
    locale: Literal["auto", "English", "中文"] = "auto"
    """Of the bot's own posts. No model is told."""
    rules: str = ""
    options: Literal["always", "sometimes", "never"] = "sometimes"
    listen: Literal["everything", "mentions"] = "everything"
    adult: Literal["off", "on"] = "off"
    day_ends: str = "04:00"
    """As HH:MM, or empty if only players end a day."""
    time_zone: str = "UTC"
    mornings: Literal["wait", "post"] = "wait"
    host_role: str = ""
    starters: Literal["hosts", "everyone"] = "hosts"
    dms: Literal["off", "on"] = "off"
    table: Literal["open", "closed"] = "open"
    turns: Literal["at once", "after a quiet", "in rounds", "in order"] = "at once"
    quiet_seconds: int = 8
    round_seconds: int = 300
    options_go: Literal["first click", "vote", "one player"] = "first click"
    vote_seconds: int = 60
    chooser: str = ""
    """The id of the one player."""
    narrator: str = ""
    """Its name, or empty if the cast has none."""
    answers: int = 3
    """The most times that characters speak in one reply."""
    agency: Literal["off", "on"] = "off"
    """For a chat with a preset. The others always keep it."""
    keep_out: str = ""
    style: Literal["chat", "adventure"] = "chat"
    ceiling: Literal["green", "yellow", "red"] = "yellow"
    chapter_length: int = 1500
    """In Chinese characters. A word counts as one and two thirds."""
    style_rules: str = ""
    dialogue_rules: str = ""
    writing_sample: str = ""
    long_drafts: Literal["whole", "summarised"] = "whole"
    lore_scan: dict[str, Any] = Field(default_factory=dict)
    """What was chosen of `engine.lore.settings.ScanSettings`."""


async def server_defaults(tx: Tx, server_id: ServerId) -> dict[str, Any]:
    """Only what was chosen is stored, so the rest follows Greenroom's own defaults."""
    return await tx.value(_DEFAULTS, id=server_id) or {}


async def put_server_defaults(tx: Tx, server_id: ServerId, values: Mapping[str, Any]) -> None:
    await tx.put(servers, id=server_id, settings=dict(values))


async def settings_for(tx: Tx, server_id: ServerId, chat: Chat | None) -> Settings:
    return Settings(
        **overridden(await server_defaults(tx, server_id), chat.settings if chat else {})
    )


def overridden(defaults: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """A chat's choices over its server's. Those for the lore scan are inherited one by one."""
    scan = {**defaults.get("lore_scan", {}), **own.get("lore_scan", {})}
    return {**defaults, **own} | ({"lore_scan": scan} if scan else {})


async def servers_allowing_dms(tx: Tx) -> list[ServerId]:
    allows = servers.c.settings["dms"].as_string() == "on"
    return await tx.values(sa.select(servers.c.id).where(allows).order_by(servers.c.id))


async def welcomed_servers(tx: Tx) -> set[ServerId]:
    return set(await tx.values(sa.select(servers.c.id).where(servers.c.welcomed)))


async def claim_welcome(tx: Tx, server_id: ServerId) -> bool:
    """True once for each server."""
    await tx.insert_new(servers, id=server_id)
    unwelcomed = (servers.c.id == server_id) & ~servers.c.welcomed
    return bool(await tx.run(servers.update().where(unwelcomed).values(welcomed=True)))


async def owe_welcome(tx: Tx, server_id: ServerId) -> None:
    await tx.run(servers.update().where(servers.c.id == server_id).values(welcomed=False))
