"""A real `greenroom run` with a chat in every channel, for the benchmarks that load it."""

import argparse
import re
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks.load_story import NAMES, Story
from tests.support.loopback import Bot, Channel, Loopback, Message, User
from tests.support.model_server import ModelServer

MEGABYTE = 10**6

Seat = tuple[User, Channel]


@dataclass(frozen=True)
class Turn:
    """In seconds from the player's message."""

    first_text: float
    whole: float
    opens_with_speech: bool


class Rig:
    def __init__(self, discord: Loopback, models: ModelServer, channels: int, servers: int) -> None:
        self.discord, self.models, self.story = discord, models, Story()
        models.lead.default, models.side.default = self.story.reply, self.story.patch
        self.servers = [discord.add_server(f"Server {n}") for n in range(min(servers, channels))]
        self.seats = [self.add_seat(number) for number in range(channels)]
        self.bot: Bot
        self._posted: dict[Channel, dict[Message, None]] = defaultdict(dict)
        discord.on_message = lambda message: self._posted[message.channel].setdefault(message)

    def add_seat(self, number: int) -> Seat:
        channel = self.servers[number % len(self.servers)].add_channel(f"table-{number}")
        return self.discord.add_user(NAMES[number % len(NAMES)]), channel

    def start_chats(self, seats: Sequence[Seat]) -> None:
        """Ten at a time, so that setting up is not the peak of memory."""
        for start in range(0, len(seats), 10):
            batch = seats[start : start + 10]
            for one in [self.discord.command(*seat, "start", card="Hetty") for seat in batch]:
                assert "has begun" in one.wait(300).text, one.text
        self.discord.wait_for(lambda: all(channel.posts for _, channel in seats), 300)
        self.settle()

    def post(self, seats: Sequence[Seat]) -> list[Message]:
        self._posted.clear()
        lines = [self.story.input() for _ in seats]
        with self.discord.lock:
            return [self.discord.say(*seat, line) for seat, line in zip(seats, lines, strict=True)]

    def replies(self, said: Sequence[Message]) -> list[Turn]:
        """Wait for each whole reply. A placeholder or a notice does not count as its first text."""
        turns = []
        for one in said:
            reply = self.discord.wait_for(lambda one=one: one.channel.reply_after(one), 300)
            assert len(reply.content) > 400, reply
            began = one.versions[0][0]
            shown = [
                at
                for post in list(self._posted[one.channel])
                for at, text in post.versions
                if post.id > one.id and text[:4] == reply.content[:4]
            ]
            whole = reply.versions[-1][0] - began
            turns.append(Turn(min(shown) - began, whole, reply.content.startswith('"')))
        return turns

    def settle(self) -> None:
        """Until the bot has made no request and used next to no CPU for half a second."""

        def done() -> tuple[int, int, int]:
            return len(self.discord.calls), len(self.models.lead.requests), self.story.patches

        while True:
            before, used = done(), self.bot.cpu_seconds
            time.sleep(0.5)
            if done() == before and self.bot.cpu_seconds - used < 0.015:
                return

    def forget(self) -> None:
        """Drop what this process has recorded, which a long run would fill memory with."""
        for model in (self.models.lead, self.models.side, *self.models.days.values()):
            model.requests.clear()
        self.discord.calls.clear()
        self.discord.interactions.clear()
        with self.discord.lock:
            for _, channel in self.seats:
                for old in list(channel.messages)[:-10]:
                    del channel.messages[old]

    def complaints(self) -> Counter[str]:
        lines = self.bot.log.splitlines()
        marks = ("[warning", "[error", '"warning"', '"error"', "Traceback")
        return Counter(
            re.sub(r"\d+", "0", line)[:200] for line in lines if any(mark in line for mark in marks)
        )


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--channels", type=int, default=200)
    parser.add_argument("--servers", type=int, default=20)
    parser.add_argument("--limits", action="store_true", help="enforce Discord's rate limits")
    parser.add_argument("--database", metavar="URL", help="an empty one; SQLite by default")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the log and the database")
    return parser


@contextmanager
def running(
    options: argparse.Namespace,
    env: Mapping[str, str] | None = None,
    *,
    with_chats: bool = True,
    **launch: Sequence[str],
) -> Iterator[Rig]:
    # The two servers share this interpreter, and neither should wait 5 ms for the other.
    sys.setswitchinterval(0.0005)
    env = {**(env or {}), **dict(setting.split("=", 1) for setting in options.set)}
    with (
        tempfile.TemporaryDirectory() as scratch,
        Loopback(limits=options.limits) as discord,
        ModelServer() as models,
    ):
        rig, folder = Rig(discord, models, options.channels, options.servers), options.keep
        rig.bot = Bot(
            discord, models.url, folder or scratch, database_url=options.database, env=env, **launch
        )
        with rig.bot:
            rig.start_chats(rig.seats if with_chats else [])
            yield rig
            for line, count in rig.complaints().most_common(5):
                print(f"The log has {count} of: {line}")
