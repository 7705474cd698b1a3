from urllib.parse import parse_qs, urlsplit

import discord
from discord.webhook.async_ import Route as WebhookRoute

from bot.discord import access, portal
from engine.config import load_config
from tests.support.loopback import TOKEN


def test_the_invite_asks_for_the_eight_permissions_and_no_more():
    query = parse_qs(urlsplit(access.invite_url(42)).query)
    bits = (10, 11, 14, 15, 16, 29, 35, 38)
    assert query == {
        "client_id": ["42"],
        "scope": ["bot applications.commands"],
        "permissions": [str(sum(1 << bit for bit in bits))],
    }


def test_an_administrator_lacks_nothing():
    assert access.missing_permissions(discord.Permissions(administrator=True)) == []


async def test_webhooks_and_shards_go_to_the_operators_addresses(discord_rest):
    portal.point_at(load_config(discord_gateway="ws://127.0.0.1:2/"))

    assert WebhookRoute("POST", "/webhooks/1/a").url == f"{discord_rest.url}/webhooks/1/a"
    async with discord.Client(intents=discord.Intents.none()) as client:
        await client.login(TOKEN)
        _, gateway, _ = await client.http.get_bot_gateway()
    assert gateway == "ws://127.0.0.1:2"
