"""Random evenings, in which no secret may enter the prompt of a character who was not there."""

import json
import random
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

from engine.adventure.plans import Plan
from engine.errors import PlayError
from engine.play import cards, days, lorebooks, pinning, playing, presets, rewinding, swipes
from engine.play.adventure import chapters
from engine.play.preset_library import load_preset
from engine.play.state import correct_state
from engine.play.table import casting
from engine.play.table.host_narration import narrate_as_host
from engine.play.table.whispering import whisper
from engine.world.fields import Field
from tests.scenarios.test_voices import last_turn
from tests.support.adventures import open_chapter, start_adventure_in
from tests.support.chronicler import reading
from tests.support.echoing import echo_everything, secrets_in
from tests.support.evenings import HERE, open_evenings
from tests.support.model_server import prompt_of
from tests.support.presets import preset, prompt
from tests.support.table import card_file

# The seed also chooses the kind of chat.
KINDS = ("plain", "adventure", "preset", "one long day")
USUAL_SEEDS = (4, 5, 6, 7)
STEPS = 60
DRAFTS = ("whole", "summarised")
NEWCOMERS = ("Bram", "Cass", "Dunn", "Edda")
THINGS = [f"{a}{b}" for a in ("amber", "cobalt", "ochre", "russet") for b in ("key", "map", "urn")]
RAMBLING = " ".join(f"Then they spoke of the {thing} at length." for thing in THINGS)
WAYS = ("state", "earlier", "memory", "recalled", "pinned", "whispered", "lore", "variable")
# It hands each input on to later turns, in both kinds of variable.
REMEMBERING = (
    "<variable>\n{{getvar::last}} {{getglobalvar::last}}</variable>"
    "{{setvar::last::{{lastUserMessage}}}}{{setglobalvar::last::{{lastUserMessage}}}}"
)


class Leak(AssertionError):
    pass


def rumours() -> bytes:
    """A lorebook with a sticky entry for each secret, which repeats it."""
    entries = {
        str(n): {"uid": n, "key": [f"zq{n}x"], "content": f"zq{n}x", "comment": "Talk", "sticky": 6}
        for n in range(4 * STEPS)
    }
    return json.dumps({"entries": entries}).encode()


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
        self.said: list[tuple[str, str]] = []
        self.continuing = ""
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
        words = f"{called}, the {pick(THINGS)} holds {secret}.{question}"
        self.said.append((await self.game.turn(words), secret))
        self.audiences.append(self.here)
        sent = self.game.server.lead.requests[before:]
        assert sent and all(secret in prompt_of(one) for one in sent)

    async def narrate(self):
        self.here = {*await self.present(), "Narrator"}
        self.has_missed |= {*self.cast, *self.waiting} - self.here
        await self.game.do(narrate_as_host, f"A gull drops the {self.secret(self.here)}.")
        self.audiences.append(self.here)

    async def edit(self):
        if self.said:
            message_id, old = self.random.choice(self.said)
            words = f"I meant the {self.secret(self.knowers[old])}."
            await playing.rewrite(self.game.engine, [message_id], words)
            await self.game.idle()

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
        """A pin, a plan or a correction, which may well be about the last turn."""
        if self.audiences:
            secret = self.secret(self.audiences[-1])
            use_case = self.random.choice((pinning.add, days.plan, _set_flag))
            await self.game.do(use_case, f"Mind the {secret}.")

    async def swipe(self):
        if self.audiences:
            self.here = self.audiences[-1]
            await self.game.do(swipes.swipe)

    async def go_on(self):
        if self.audiences:
            self.here = self.audiences[-1]
            self.continuing = (await last_turn(self.game)).reply.parts[-1].speaker
            await self.game.do(swipes.continue_reply)

    async def roll_back(self):
        count = self.random.randint(1, 2)
        if len(self.audiences) >= count:
            await self.game.do(rewinding.roll_back, count)
            del self.audiences[-count:]

    async def end_day(self):
        await self.game.do(days.end)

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
            order = "charDescription worldInfoBefore mine chatHistory"
            file = json.dumps(preset(order, prompt("mine", REMEMBERING))).encode()
            await self.game.do(load_preset, file, "Mine.json")
            await self.game.do(presets.use_preset, "mine")
        elif kind == "one long day":
            # Long enough for summaries to be merged.
            self.game.side["summary"].default = lambda body: reading(
                f"{' '.join(secrets_in(prompt_of(body)))}. {RAMBLING}"
            )
        opened, _ = await self.game.do(lorebooks.load_lorebook, rumours(), "rumours.json")
        await self.game.do(lorebooks.attach, opened.book.id)
        # One who is there from the greeting shares the first card's prompt until either is away.
        await self.join()
        closing = self.next_chapter if kind == "adventure" else self.end_day
        moves = {
            self.turn: 50,
            self.come_or_go: 16,
            self.join: 7,
            self.whisper: 5,
            self.note: 7,
            self.narrate: 2,
            self.edit: 2,
            self.go_on: 2,
            self.swipe: 4,
            self.roll_back: 3,
            closing: 0 if kind == "one long day" else 5,
            self.game.restart: 2,
        }
        for move in self.random.choices(list(moves), list(moves.values()), k=STEPS):
            with suppress(PlayError):
                await move()
            self.check()

    def check(self):
        requests = self.game.server.lead.requests
        for request in requests[self.checked :]:
            sent, last = prompt_of(request), request["messages"][-1]["content"]
            name = (re.findall(r"Now write (\w+)'s reply|next reply as (\w+)", last) or ["Oda"])[-1]
            name = self.continuing or "".join(name)
            if leaked := [word for word in secrets_in(sent) if name not in self.knowers[word]]:
                raise Leak(f"{name} was told {leaked}:\n{sent}")
            self.withheld += sum(name not in knowers for knowers in self.knowers.values())
            for way in WAYS if name in self.has_missed else ():
                blocks = re.findall(rf"<{way}>\n(.*?)</{way}>", sent, re.DOTALL)
                self.learned_by[way] += bool(secrets_in(" ".join(blocks)))
        self.checked, self.continuing = len(requests), ""


async def _set_flag(engine, seat, text):
    await correct_state(engine, seat, Field(kind="flags"), f"note = {text}")


async def play_evening(folder: Path, seed: int) -> Evening:
    """Raises `Leak` at the first prompt that holds what its character may not know."""
    async with open_evenings(folder, context_tokens=4_000) as game:
        evening = Evening(game, seed)
        await evening.play(KINDS[seed % len(KINDS)])
        server = game.server
        models = (server.side, *server.days.values(), *server.chapters.values())
        sent = " ".join(prompt_of(request) for model in models for request in model.requests)
        if overheard := evening.whispered.intersection(secrets_in(sent)):
            raise Leak(f"The side model was told of whispers: {overheard}")
    return evening
