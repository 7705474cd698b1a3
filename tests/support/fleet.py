"""Real gateways and workers on one database, with a chat in each of several channels."""

import asyncio
import json
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import sqlalchemy as sa

from engine.store.database import Database
from tests.support.loopback import Bot, Channel, Loopback, Message
from tests.support.model_server import ModelServer

CARD = json.dumps({"name": "Oda", "description": "A ferrywoman.", "first_mes": "Oda looks up."})
# Leases are what is tested, so their patience is shortened and nothing else is changed.
_QUICKER = "from engine.fleet import crew; crew.STALLED_SECONDS = 3; "
_MAIN = "from bot.cli.app import main; main()"


class Fleet:
    def __init__(self, folder: Path, url: str, stack: ExitStack) -> None:
        self.folder, self.url, self._stack = folder, url, stack
        self.discord = stack.enter_context(Loopback())
        self.models = stack.enter_context(ModelServer())
        self.models.lead.default = lambda _: "Oda leans on the pole."
        self.ada = self.discord.add_user("Ada")
        self.everyone: list[Bot] = []
        self.said: list[Message] = []

    def gateway(self, *arguments: str, preamble: str = "") -> Bot:
        """Started, and not waited for."""
        return self._start("run", arguments, "connected to Discord", preamble)

    def worker(self, *, quick: bool = False) -> Bot:
        return self._start("worker", (), "waiting for work", _QUICKER * quick)

    def _start(self, command: str, arguments: tuple[str, ...], ready: str, preamble: str) -> Bot:
        bot = Bot(
            self.discord,
            self.models.url,
            self.folder,
            *arguments,
            command=command,
            database_url=self.url,
            env={"GREENROOM_TURNS_PER_MINUTE": "off"},  # One player plays in every channel.
            ready=ready,
            python=(sys.executable, "-c", preamble + _MAIN),
        )
        self._stack.callback(bot.kill)
        self.everyone.append(bot.start(wait=False))
        return bot

    def begin(self, channel: Channel) -> None:
        load = self.discord.command(self.ada, channel, "card load", file=("o.json", CARD.encode()))
        load.wait()
        started = self.discord.command(self.ada, channel, "start", card="Oda").wait()
        assert "has begun" in started.text, started.text
        self.discord.wait_for(lambda: any(post.ends_a_reply for post in channel.posts))

    def say(self, channel: Channel) -> Message:
        self.said.append(self.discord.say(self.ada, channel, f"I count {len(self.said)} herons."))
        return self.said[-1]

    def reply_to(self, said: Message) -> Message:
        return self.discord.wait_for(lambda: said.channel.reply_after(said), 90)

    def evenings(self, channel: Channel) -> list[str]:
        """The titles of its evening cards."""
        titles = (embed.get("title", "") for post in channel.posts for embed in post.embeds)
        return [title for title in titles if "🌙" in title]

    def run(self, update: str) -> None:
        self.rows(f"{update} RETURNING 1")

    def rows(self, query: str) -> list[tuple]:
        async def read() -> list[tuple]:
            db = await Database.open(self.url)
            try:
                async with db.write() as tx:
                    return list(map(tuple, await tx.rows(sa.text(query))))
            finally:
                await db.close()

        return asyncio.run(read())

    def faults(self, channels: list[Channel], days: int) -> list[str]:
        """Each message has one input and one reply, and each day one settlement and one card."""
        found = []
        stored = Counter(source for (source,) in self.rows("SELECT source_id FROM inputs"))
        found += [f"{one.content} is not stored" for one in self.said if stored[str(one.id)] != 1]
        for channel in channels:
            spoken = sum(one.channel is channel for one in self.said)
            if (replies := sum("the pole" in post.content for post in channel.posts)) != spoken:
                found.append(f"{channel.name} has {replies} replies to {spoken} messages")
            cards = self.evenings(channel)
            if len(cards) != days or len(set(cards)) != days:
                found.append(f"{channel.name} has the cards {cards} for {days} days")
        settled = self.rows("SELECT node_id, count(*) FROM settlements GROUP BY node_id")
        if Counter(count for _, count in settled) != Counter(
            {1: days * len(channels)} if days else {}
        ):
            found.append(f"{days * len(channels)} days have the settlements {settled}")
        if twice := [
            one for one in self.discord.interactions.values() if one.acknowledgements != 1
        ]:
            found.append(f"{len(twice)} commands were not acknowledged exactly once")
        return found


@contextmanager
def open_fleet(folder: Path, url: str) -> Iterator[Fleet]:
    with ExitStack() as stack:
        yield Fleet(folder, url, stack)
