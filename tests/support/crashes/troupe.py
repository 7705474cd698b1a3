"""Players in channels, a thread and a DM, and a model whose every sentence can be traced."""

import itertools
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Event

from tests.support.crashes.forking import ForkedBot
from tests.support.loopback import Channel, Loopback, Message
from tests.support.model_server import ModelServer, Script
from tests.support.table import FERRYWOMAN, card_file

MARK = re.compile(r"buoy (\d+x\d+)")
"""In each sentence of a reply: the call's number and the sentence's."""

_SIGHTS = (
    "Reeds lean over the grey water",
    "A heron lifts from the far bank",
    "Mist gathers under the willows",
    "An eel turns below the keel",
    "Rain stipples the slow current",
)
_OPTIONS = "\n<options>\nRow on\nPut ashore\n</options>"


def marks_in(post: Message) -> list[str]:
    """Notices quote replies, and do not count."""
    spoken = post.webhook_id or post.content.startswith("**Oda**\n")
    return MARK.findall(post.content) if spoken else []


class Troupe:
    chunk_seconds = 0.02

    def __init__(self, discord: Loopback, models: ModelServer, bot: ForkedBot, seed: int) -> None:
        self.discord, self.models, self.bot = discord, models, bot
        self.random = random.Random(seed)
        self.server = discord.add_server("The Lantern")
        self.host = discord.add_user("Hana", admin=True)
        self.places: list[Channel] = []
        self.said: list[Message] = []
        self.together: list[list[Message]] = []
        """Messages that were sent in one place while the bot was down."""
        self.twins: list[str] = []
        """Sentences that showed twice at once, however briefly."""
        self.done: Counter[str] = Counter()
        self._seed, self._calls = seed, itertools.count(1)
        models.lead.default = self._reply
        discord.on_message = self._watch

    def begin(self, channels: int = 1, *, thread: bool = False, dm: bool = False) -> None:
        discord, host = self.discord, self.host
        for number in range(channels):
            self.places.append(channel := self.server.add_channel(f"ferry-{number}"))
            if not number:
                discord.command(host, channel, "card load", file=card_file(FERRYWOMAN)).wait()
            discord.command(host, channel, "start", card="Oda").wait()
        if thread:
            discord.command(host, self.places[0], "branch", name="aside").wait()
            self.places += [one for one in self.server.channels.values() if one.parent]
        if dm:
            discord.command(host, self.places[0], "settings", setting="dms", value="on").wait()
            self.places.append(discord.dm(host))
            discord.command(host, self.places[-1], "start", card="Oda").wait()
        answers = [one.text for one in discord.interactions.values()]
        assert all(place.posts for place in self.places), (answers, self.bot.log[-3000:])

    def say(self, place: Channel) -> Message:
        text = f"I count {len(self.said) + 1} stones."
        self.said.append(said := self.discord.say(self.host, place, text))
        return said

    def say_while_down(self, place: Channel, count: int) -> None:
        self.together.append([self.say(place) for _ in range(count)])

    def act(self, place: Channel, deed: str) -> None:
        """What cannot be done just now, for want of its button, gives way to a message."""
        label = {"swipe": "New", "option": "Row on"}.get(deed)
        offering = [
            p for p in place.posts if label and any(c["label"] == label for c in p.controls)
        ]
        if offering:
            self.discord.press(self.host, offering[-1], label)
        elif deed in ("rollback", "day end"):
            self.discord.command(self.host, place, deed)
        else:
            deed = "say"
            self.say(place)
        self.done[deed] += 1

    def half_written(self, ask: Callable[[], object], place: Channel | None = None) -> Event:
        """Have the reply that `ask` brings stop halfway. Returns the gate that lets it go on."""
        gate, place = Event(), place or self.places[0]
        self.models.lead.will(replace(self._reply(None), gate=gate, gate_after=3))
        ask()
        self.discord.wait_for(lambda: any(post.is_draft for post in place.posts))
        # The reply before it loses its buttons once the draft shows.
        self.discord.wait_for(lambda: not any(post.ends_a_reply for post in place.posts))
        return gate

    def _reply(self, _: object) -> Script:
        """One in four takes several messages, and every other one offers options."""
        call = next(self._calls)
        dice = random.Random(f"{self._seed} {call}")
        length = 75 if call % 4 == 0 else 6
        sentences = [f"{dice.choice(_SIGHTS)} by buoy {call}x{n}. " for n in range(length)]
        step = length // 6
        chunks = ["".join(sentences[n : n + step]) for n in range(0, length, step)]
        return Script(chunks=[*chunks, _OPTIONS] if call % 2 else chunks, delay=self.chunk_seconds)

    def _watch(self, message: Message) -> None:
        if marks := set(marks_in(message)):
            # A sentence may pass between the posts of one reply, but a reply begins only once.
            for other in message.channel.posts[-12:]:
                twice = marks & set(marks_in(other)) if other is not message else ()
                self.twins += [mark for mark in twice if mark.endswith("x0")]


@contextmanager
def open_troupe(
    folder: Path, database_url: str | None, *, seed: int = 0, before=None, **env: str
) -> Iterator[Troupe]:
    """The bot is started and ready. One player plays everywhere, so turns are not limited."""
    env = {"GREENROOM_TURNS_PER_MINUTE": "off", **env}
    with (
        Loopback() as discord,
        ModelServer() as models,
    ):
        bot = ForkedBot(discord, models.url, folder, database_url=database_url, env=env)
        bot.before = before
        troupe = Troupe(discord, models, bot, seed)
        with bot:
            yield troupe
