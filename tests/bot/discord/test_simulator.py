"""The simulator's shims do what scenarios rely on them for."""

import asyncio

import discord
import pytest
from PIL import Image

from bot.discord.sender import Outgoing
from tests.support.discord_sim import (
    deliver_again,
    invite_bot,
    open_thread,
    overlapping,
    start_bot,
    stop_bot,
    until,
)
from tests.support.screenshots import needs_browser, screenshot
from tests.support.send_path import ODA, BareBot, buttons


def listen(bot, handler):
    async def on_message(message):
        if not message.author.bot:
            await handler(message)

    bot.on_message = on_message
    return bot


def recorder(heard):
    async def record(message):
        heard.append(message.content)

    return record


async def test_a_player_can_click_while_the_bot_streams(server):
    finish = asyncio.Event()

    async def reply(message):
        sent = await server.send("One", view=buttons("Stop"))
        await server.sender.spare_turn(message.channel, sent)
        await server.edit(sent, "One two", view=buttons("Stop"))
        await finish.wait()
        await server.edit(sent, "Stopped.")

    async def busy(message):
        await asyncio.gather(reply(message), finish.wait())

    listen(server.env.bot, busy)
    with overlapping(server.env):
        await server.ada.send(server.channel, "Go on.")
        await until(lambda: ("Oda", "One two") in server.posts())
        click = await server.ada.click(server.channel.last_message, label="Stop")
        await until(lambda: click.acknowledged)
        finish.set()
    await server.env.settle()

    assert server.posts()[-1] == ("Oda", "Stopped.")


async def test_three_posts_at_once_settle_though_they_queue_behind_a_sleeper(server):
    async def reply(message):
        sent = await server.send("…")
        await server.sender.spare_turn(message.channel, sent)
        await server.sender.edit(message.channel, sent, Outgoing(message.content), voice=ODA)

    listen(server.env.bot, reply)
    with overlapping(server.env):
        for text in "abc":
            await server.ada.send(server.channel, text)
    await server.env.settle()

    assert server.posts() == [(name, text) for name in ("Ada", "Oda") for text in "abc"]


async def test_a_long_sleep_still_waits_for_the_clock_to_be_advanced(server):
    async def reply(message):
        await asyncio.sleep(3600)
        await server.send("Morning.")

    listen(server.env.bot, reply)
    await server.ada.send(server.channel, "Good night.")
    assert len(server.posts()) == 1
    await server.env.advance_time(3600)
    assert len(server.posts()) == 2


async def test_an_event_can_arrive_twice_or_never(server):
    heard = []
    listen(server.env.bot, recorder(heard))
    message = await server.ada.send(server.channel, "Twice.")
    await deliver_again(server.env, id=message.id)

    await stop_bot(server.env)
    await server.ada.send(server.channel, "Never.")
    await start_bot(server.env, listen(BareBot(), recorder(heard)))
    await server.ada.send(server.channel, "Once.")

    assert heard == ["Twice.", "Twice.", "Once."]
    channel = await server.seen_by_bot()
    assert [m.content async for m in channel.history()] == ["Once.", "Never.", "Twice."]


async def test_an_invitation_is_a_guild_join(server):
    async def welcome(guild):
        await server.sender.send(guild.text_channels[0], Outgoing("Welcome."))

    server.env.bot.on_guild_join = welcome
    guild = await invite_bot(server.env)

    assert guild.channels["general"].last_message.content == "Welcome."


async def test_discords_rules_are_enforced(server):
    channel = await server.seen_by_bot()
    webhook = await channel.create_webhook(name="Test")
    with pytest.raises(discord.HTTPException, match="username"):
        await webhook.send("Hello.", username="Clyde")

    message = await server.ada.send(server.channel, "Branch here.")
    await open_thread(server.ada, server.channel, "One", on=message)
    with pytest.raises(discord.HTTPException, match="160004"):
        await message.create_thread(name="Two")


@needs_browser
async def test_a_screenshot_shows_the_characters_picture(server, tmp_path):
    await server.send("*She unties the boat.* 上船吧。", view=buttons("Pay", "Swim"))

    desktop, phone = await screenshot(server.channel, server.ada, tmp_path / "reply")

    with Image.open(desktop) as wide, Image.open(phone) as narrow:
        assert (wide.width, narrow.width) == (960, 390)
        assert (200, 120, 90) in {colour for _, colour in narrow.convert("RGB").getcolors(1 << 20)}
