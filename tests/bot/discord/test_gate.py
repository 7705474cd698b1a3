"""The gate under the real discord.py, against a Discord that enforces its limits."""

import asyncio

import aiohttp
import discord
from discord.http import Route

from bot.discord.gate import DISCORDS_RATE, Gate
from tests.support.loopback import TOKEN, Loopback


async def test_posts_and_look_ups_together_never_meet_a_429(monkeypatch):
    with Loopback(limits=True) as loopback:
        monkeypatch.setattr(Route, "BASE", loopback.url)
        server = loopback.add_server("The Lantern")
        channels = [server.add_channel(f"table-{number}") for number in range(30)]
        trace = aiohttp.TraceConfig()
        async with discord.Client(intents=discord.Intents.none(), http_trace=trace) as client:
            Gate(DISCORDS_RATE, unproven=True).watch(trace, client)
            await client.login(TOKEN)

            async def post(channel):
                fetched = await client.fetch_channel(channel.id)
                await (await fetched.create_webhook(name="Oda")).send("The boat is here.")

            await asyncio.gather(*map(post, channels))

    assert all(len(channel.posts) == 1 for channel in channels)
    assert loopback.too_many_requests == 0
