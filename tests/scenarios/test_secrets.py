"""Random evenings, in which no secret may enter the prompt of a character who was not there."""

import json
import os
import random
import re
from collections import Counter
from contextlib import suppress

import pytest

from engine.adventure.plans import Plan
from engine.errors import PlayError
from engine.play import cards, casting, chapters, days, pinning, presets, rewinding, swipes
from engine.play.preset_library import load_preset
from engine.play.whispering import whisper
from tests.support.adventures import open_chapter, start_adventure_in
from tests.support.echoing import echo_everything, secrets_in
from tests.support.evenings import HERE, open_evenings
from tests.support.model_server import prompt_of
from tests.support.presets import preset
from tests.support.table import card_file

# The seed also chooses the kind of chat.
KINDS = ("plain", "adventure", "preset")
SEEDS = range(int(os.environ.get("SECRET_SEEDS", 0))) or (3, 4, 5)
STEPS = 60
DRAFTS = ("whole", "summarised")
NEWCOMERS = ("Bram", "Cass", "Dunn", "Edda")
THINGS = [f"{a}{b}" for a in ("amber", "cobalt", "ochre", "russet") for b in ("key", "map", "urn")]
WAYS = ("state", "earlier", "memory", "recalled", "pinned", "whispered")


class Evening:
    """Plays at random, and keeps its own account of who may know each secret."""

    def __init__(self, game, seed):
        self.game, self.random = game, random.Random(seed)
        self.knowers: dict[str, set[str]] = {}
        self.whispered: set[str] = set()
        self.here: set[str] = set()
        self.audiences: list[set[str]] = []
        self.waiting = self.random.sample(NEWCOMERS, self.random.randint(2, 4))
        self.has_missed: set[str] = set()
        self.learned_by: Counter[str] = Counter()
        self.checked = self.withheld = 0
        self.scribe_adds = echo_everything(game.server)
        game.server.lead.default = self.reply

    def secret(self, knowers):
        self.knowers[word := f"zq{len(self.knowers)}x"] = set(knowers)
        return word

    def reply(self, body):
        filler = "The reeds sway by the bank. " * self.random.choice((1, 12, 25))
        return f"I know of {self.secret(self.here)}. {filler}"

    async def present(self):
        company = (await self.game.do(casting.list_cast)).company
        self.cast = [one.name for one in company.characters]
        return [one.name for one in company.characters if one.present]

    async def turn(self):
        here = await self.present()
        self.here, pick = {*here, "Narrator"}, self.random.choice
        self.has_missed |= {*self.cast, *self.waiting} - self.here
        if len(self.cast) > 1 and self.random.random() < 0.15:
            self.scribe_adds.append({"op": pick(("enter", "leave")), "character": pick(self.cast)})
        called = ", ".join(self.random.sample(here, min(len(here), 2)))
        secret, before = self.secret(self.here), len(self.game.server.lead.requests)
        question = f" What was in the {pick(THINGS)}?" * (self.random.random() < 0.6)
        await self.game.turn(f"{called}, the {pick(THINGS)} holds {secret}.{question}")
        self.audiences.append(self.here)
        sent = self.game.server.lead.requests[before:]
        assert sent and all(secret in prompt_of(one) for one in sent)

    async def come_or_go(self):
        here, name = await self.present(), self.random.choice(self.cast)
        await self.game.do(casting.set_presence, name, present=name not in here)

    async def join(self):
        if not self.waiting:
            await self.come_or_go()
            return
        name, knows = self.waiting.pop(), self.random.random() < 0.25
        filename, data = card_file({"name": name, "description": "{{char}} is a passenger."})
        await self.game.do(cards.load_card, data, filename)
        await self.game.do(casting.add_to_cast, name, knows_story=knows)
        told = [self.knowers[word] for word in self.knowers.keys() - self.whispered]
        for knowers in (*told, *self.audiences) if knows else ():
            knowers.add(name)

    async def whisper(self):
        if here := await self.present():
            name, before = self.random.choice(here), set(self.knowers)
            self.here, secret = {name}, self.secret([name])
            await self.game.do(whisper, f"Hush: {secret}.", to=name)
            self.whispered |= self.knowers.keys() - before
            assert secret in self.game.server.lead.last_prompt

    async def note(self):
        """A pin or a plan, which may well be about the last turn."""
        if self.audiences:
            secret = self.secret(self.audiences[-1])
            use_case = self.random.choice((pinning.add, pinning.add, days.plan))
            await self.game.do(use_case, f"Mind the {secret}.")

    async def swipe(self):
        if self.audiences:
            self.here = self.audiences[-1]
            await self.game.do(swipes.swipe)

    async def roll_back(self):
        count = self.random.randint(1, 2)
        if len(self.audiences) >= count:
            await self.game.do(rewinding.roll_back, count)
            del self.audiences[-count:]

    async def next_chapter(self):
        """Its plan gives away the last turn, as one that a model drew from the story may."""
        if self.audiences:
            await self.game.do(chapters.end)
            plan = Plan(direction=f"Seek the {self.secret(self.audiences[-1])}.", goal="Find it.")
            await open_chapter(self.game.engine, HERE, plan)

    async def play(self, kind):
        if kind == "adventure":
            await start_adventure_in(self.game, long_drafts=self.random.choice(DRAFTS))
        elif kind == "preset":
            file = json.dumps(preset("charDescription chatHistory")).encode()
            await self.game.do(load_preset, file, "Mine.json")
            await self.game.do(presets.use_preset, "mine")
        moves = {
            self.turn: 50,
            self.come_or_go: 16,
            self.join: 7,
            self.whisper: 5,
            self.note: 5,
            self.swipe: 4,
            self.roll_back: 3,
            self.next_chapter if kind == "adventure" else lambda: self.game.do(days.end): 4,
            self.game.restart: 2,
        }
        for move in self.random.choices(list(moves), list(moves.values()), k=STEPS):
            with suppress(PlayError):
                await move()
            self.check()

    def check(self):
        requests = self.game.server.lead.requests
        for request in requests[self.checked :]:
            prompt, last = prompt_of(request), request["messages"][-1]["content"]
            name = (re.findall(r"Now write (\w+)'s reply|next reply as (\w+)", last) or ["Oda"])[-1]
            name = "".join(name)
            leaked = [word for word in secrets_in(prompt) if name not in self.knowers[word]]
            assert not leaked, f"{name} was told {leaked}:\n{prompt}"
            self.withheld += sum(name not in knowers for knowers in self.knowers.values())
            for way in WAYS if name in self.has_missed else ():
                blocks = re.findall(rf"<{way}>\n(.*?)</{way}>", prompt, re.DOTALL)
                self.learned_by[way] += bool(secrets_in(" ".join(blocks)))
        self.checked = len(requests)


@pytest.mark.parametrize("seed", SEEDS)
async def test_a_secret_never_enters_an_absent_characters_prompt(tmp_path, logs, seed):
    async with open_evenings(tmp_path, context_tokens=4_000) as game:
        evening = Evening(game, seed)
        await evening.play(KINDS[seed % len(KINDS)])
        server = game.server
        models = (server.side, *server.days.values(), *server.chapters.values())
        side = [request for model in models for request in model.requests]

    assert evening.withheld and sum(evening.learned_by.values())
    assert evening.whispered.isdisjoint(secrets_in(" ".join(map(prompt_of, side))))
    print("STATS", seed, evening.checked, evening.withheld, dict(evening.learned_by))
