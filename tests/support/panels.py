"""Working the bot's private panels, and looking behind them."""

import discord
from simcord import actors
from simcord.backend import serializers

from tests.support.databases import contents
from tests.support.discord_sim import invite_bot
from tests.support.files import card_json
from tests.support.table import answer, said


def _controls(result) -> list[dict]:
    return [item for row in answer(result).components for item in row["components"]]


def buttons(result) -> dict[str, str]:
    """Each button's id, by its label."""
    return {item["label"]: item["custom_id"] for item in _controls(result) if "label" in item}


def menu(result) -> list[str]:
    return [option["label"] for item in _controls(result) for option in item.get("options", [])]


def headings(result) -> list[str]:
    return [field.name for field in answer(result).embeds[0].fields]


def boxes(result) -> dict[str, str]:
    """What a form is filled with as it opens."""
    found = (label["component"] for label in result.modal["components"])
    return {box["custom_id"]: box.get("value") or "" for box in found}


def attached(table, result, filename: str) -> str:
    (file,) = (one for one in answer(result).attachments if one.filename == filename)
    return table.env.backend.cdn.get(file.url).decode()


def words(result) -> str:
    """What an answer says, as it is read: without the escapes that keep names plain."""
    return said(result).replace("\\", "")


async def press(who, result, label: str):
    return await who.click(answer(result), label=label)


async def choose(who, result, label: str):
    options = [option for item in _controls(result) for option in item.get("options", [])]
    (value,) = (option["value"] for option in options if option["label"] == label)
    return await who.select(answer(result), [value])


async def press_id(who, channel, custom_id: str, *values: str):
    """Press a control by its id alone, though this person was never shown it here."""
    backend = channel._env.backend
    post = backend.create_message(channel.id, backend.bot_user.id, "A control")
    data = {"custom_id": custom_id, "component_type": 3 if values else 2, "values": list(values)}
    return await actors._component_interaction(who, post, data)


async def suggested(who, channel, command: str, option: str, typed: str = "", **filled):
    return [c["name"] for c in await who.autocomplete(channel, command, option, typed, **filled)]


async def load_card(table, name="Oda", **fields):
    file = ("card.json", card_json(name, **fields))
    return await table.host.slash(table.channel, "card load", file=file)


async def set_to(table, setting: str, value: str, channel=None, **options):
    channel = channel or table.channel
    return await table.host.slash(channel, "settings", setting=setting, value=value, **options)


async def prompt_after(table, text: str, channel=None, *, who=None) -> str:
    """Play a turn, and return what the lead was sent for it."""
    before = len(table.lead.requests)
    await (who or table.ada).send(channel or table.channel, text)
    assert len(table.lead.requests) == before + 1, table.texts(channel)
    return table.lead.last_prompt


async def other_server(table, name: str = "Elsewhere"):
    """A second server with the bot in it: its admin, and its #general."""
    guild = await invite_bot(table.env, name)
    role = guild.create_role("Admins", permissions=discord.Permissions(manage_guild=True))
    admin = guild.add_member(table.env.create_user(f"Admin of {name}"), roles=[role])
    await table.env.settle()
    return admin, guild.channels["general"]


async def age_restrict(monkeypatch, channel, restricted: bool = True) -> None:
    """simcord's channels have no such switch, so it is added to what Discord says of this one."""
    describe = serializers.channel_payload

    def with_switch(backend, described, *args, **options):
        payload = describe(backend, described, *args, **options)
        return {**payload, "nsfw": restricted} if described.id == channel.id else payload

    monkeypatch.setattr(serializers, "channel_payload", with_switch)
    channel._env.backend.edit_channel(channel.id, {"topic": f"Age-restricted: {restricted}"})
    await channel._env.settle()


def rows(table) -> dict[str, list[tuple]]:
    """All that the database holds, by table."""
    return contents(table.config.database_url)
