"""Discord on loopback, gateway and REST, for running the real `greenroom run` from outside.

    with Loopback() as discord, ModelServer() as models:
        server = discord.add_server("The Lantern")
        channel, ada = server.add_channel("tavern"), discord.add_user("Ada")
        with Bot(discord, models.url, folder, database_url=url) as bot:  # Started, and ready.
            discord.command(ada, channel, "card load", file=("oda.json", data)).wait()
            discord.command(ada, channel, "start", card="Oda").wait()
            said = discord.say(ada, channel, "Hello.")
            reply = discord.wait_for(lambda: channel.reply_after(said))  # Whole, with its buttons.
            discord.press(ada, reply, "New").wait()
            bot.kill()  # Or `terminate()`, for SIGTERM.
            discord.say(ada, channel, "Anyone there?")  # Only the history has this one.
            bot.start()
            discord.wait_until_quiet()
            print([message.content for message in channel.posts], bot.cpu_seconds, bot.log)

    Bot(discord, models.url, folder, "--shards", "0-1", "--shard-count", "4", env={...})
    Bot(discord, models.url, folder, command="worker")

Every call is synchronous and may be made from any thread, since the servers have a thread of
their own. `Loopback(limits=True)` enforces Discord's rate limits, and `discord.calls` holds every
request with its status. What can go wrong:

    discord.fail("POST", "/webhooks/", status=502, after=True)  # Takes effect, then fails.
    discord.fail("PATCH", status=429, times=3)
    discord.fail(path=str(channel.id), status=403, times=None)  # Until `discord.faults.clear()`.
    discord.on_call = lambda call: bot.kill() if ... else None  # Before and after each effect.
    discord.gateway.repeats = 2  # Every event comes twice.
    discord.gateway.disconnect(resumable=True)
    discord.delete_message(message), discord.delete_webhook(webhook)
    discord.delete_channel(channel), discord.archive(thread), discord.leave(server)
    discord.overwrite(channel, BOT_ID, send_messages=False)
"""

from tests.support.loopback.faults import Call, Fault
from tests.support.loopback.interactions import Interaction
from tests.support.loopback.process import Bot
from tests.support.loopback.serving import Loopback
from tests.support.loopback.things import (
    APPLICATION_ID,
    BOT_ID,
    MESSAGE_CONTENT,
    TOKEN,
    Channel,
    Message,
    Server,
    User,
    Webhook,
)

__all__ = [
    "APPLICATION_ID",
    "BOT_ID",
    "MESSAGE_CONTENT",
    "TOKEN",
    "Bot",
    "Call",
    "Channel",
    "Fault",
    "Interaction",
    "Loopback",
    "Message",
    "Server",
    "User",
    "Webhook",
]
