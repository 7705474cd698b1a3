"""Whatever players do, the screen, the next prompt and the state match the line that is showing."""

import asyncio
import functools
import itertools
import re
import threading
import uuid

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from engine.errors import PlayError, Stale
from engine.play import branching, cards, playing, rewinding, starting, state, swipes
from engine.play.days import MAX_PLANS_EACH, end, plan
from engine.play.screen import MAX_REPOSTED_TURNS
from engine.world.corrections import Field
from tests.support.chronicler import question, reading
from tests.support.clock import Clock
from tests.support.list_stage import ListStage, host_at
from tests.support.model_server import ModelServer, Script, prompt_of, wait_until
from tests.support.story_model import Branch, Correction, DayEnd, Plan, Said, Turn, days, world
from tests.support.table import card_file, make_config, patch

CARD = {"name": "Oda", "first_mes": "Greeting 1.", "alternate_greetings": ["Greeting 2."]}
# Long replies fill the small context in a few turns, so that prefixes change along the way.
SMALL_CONTEXT_TOKENS, PADDING = 4096, " The river runs on." * 110
LEAD = st.sampled_from(["answers"] * 10 + ["fails"] * 4 + ["is cut off by a restart"])
INDEX = st.integers(0, 59)


def numbers(label: str, text: str) -> list[int]:
    return [int(number) for number in re.findall(rf"\b(?:{label}) (\d+)", text)]


def pick(items, index):
    return items[index % len(items)]


def summary(body) -> str:
    """It is numbered for the day's last reply."""
    return reading(f"Evening {numbers('Reply', question(body))[-1]}.")


def played(step):
    """Runs a step in the machine's loop."""

    @functools.wraps(step)
    def run(self, **arguments):
        self.runner.run(step(self, **arguments))

    return run


class Play(RuleBasedStateMachine):
    def __init__(self, folder, server, logs):
        super().__init__()
        self.folder, self.server, self.logs = folder, server, logs
        self.runner, self.stage, self.engine = asyncio.Runner(), ListStage(), None
        self.numbers = itertools.count(3)
        self.scribe, self.gate = "prompt", threading.Event()
        self.typed, self.saves, self.clock = [], [], Clock()
        server.days["summary"].default = summary
        server.side.default = self.scribe_answer

    def teardown(self):
        self.gate.set()
        if self.engine:
            self.runner.run(self.engine.close())
        self.runner.close()
        for record in (self.server.lead.queue, self.server.lead.requests, self.logs):
            record.clear()

    @property
    def seat(self):
        return host_at(self.here.place_id)

    @initialize(small=st.booleans())
    @played
    async def start(self, small):
        self.small = small
        context = SMALL_CONTEXT_TOKENS if small else 32_000
        self.config = make_config(
            self.folder, self.server, context_tokens=context, scribe_wait_seconds=0
        )
        self.engine = await self.stage.start_engine(self.config, self.clock)
        self.here = Branch(uuid.uuid4().hex, [Turn([], [[1], [2]])])
        self.branches = [self.here]
        filename, data = card_file(CARD)
        await cards.load_card(self.engine, self.seat, data, filename)
        await starting.start_chat(self.engine, self.seat, "Oda")

    # Writing replies

    @precondition(lambda self: len(self.here.turns) <= MAX_REPOSTED_TURNS)
    @rule(leads=st.lists(LEAD, min_size=1, max_size=3))
    @played
    async def say(self, leads):
        for lead in leads[: MAX_REPOSTED_TURNS + 1 - len(self.here.turns)]:
            said = Said(next(self.numbers), uuid.uuid4().hex)
            self.typed.append(said)
            self.here.held.append(said)
            seat = host_at(self.here.place_id, event_id=said.event_id)
            await self.new_turn(playing.say(self.engine, seat, f"Input {said.number}"), lead)

    @precondition(lambda self: 1 < len(self.here.turns) <= MAX_REPOSTED_TURNS)
    @rule(lead=LEAD)
    @played
    async def click_option(self, lead):
        at = (await self.replies_shown(self.here))[-1].node_id
        click = playing.choose(self.engine, self.seat, at, 0)
        if self.here.unanswered:
            await self.refused(click, Stale)
            return
        self.here.held.append(Said(self.here.turns[-1].replies[-1], None))
        await self.new_turn(click, lead)
        await self.refused(playing.choose(self.engine, self.seat, at, 0), Stale)

    @rule(how=st.sampled_from(["swipe", "continue"]), lead=LEAD)
    @played
    async def write_another_take(self, how, lead):
        use_case = {
            "swipe": functools.partial(swipes.swipe, new=True),
            "continue": swipes.continue_reply,
        }[how]
        if not self.here.may_swipe:
            await self.refused(use_case(self.engine, self.seat))
            return
        await self.new_take(use_case(self.engine, self.seat), how, lead)

    @precondition(lambda self: self.here.button == "failure")
    @rule(lead=LEAD)
    @played
    async def retry(self, lead):
        retrying = playing.retry(self.engine, self.seat)
        if self.here.unanswered:
            await self.new_turn(retrying, lead)
        else:
            await self.new_take(retrying, self.here.failed_take, lead)

    async def new_turn(self, action, lead):
        here = self.here
        number = await self.ask_lead(action, lead, here.line, here.unanswered)
        if lead == "fails":
            here.button, here.failed_take = "failure", None
        else:
            here.go([*here.line, Turn(here.unanswered, [[number]])])
            here.held = []

    async def new_take(self, action, how, lead):
        here, last = self.here, self.here.turns[-1]
        so_far = last.replies if how == "continue" else []
        before = here.line[: here.index_of(-1)]
        number = await self.ask_lead(action, lead, before, last.inputs, so_far)
        if lead == "answers":
            last.takes.append([*so_far, number])
            here.show_take(len(last.takes) - 1)
        else:
            here.button, here.failed_take = "failure" if lead == "fails" else None, how

    async def ask_lead(self, action, lead, line, inputs, so_far=()):
        """Has the lead answer the action, checks its prompt, and returns the reply's number."""
        number, model = next(self.numbers), self.server.lead
        label = "Reply" if inputs else "Greeting"
        padding = PADDING if self.small and not so_far else ""
        text = f"{label} {number}.{padding}\n<options>\nInput {number}\n</options>"
        model.requests.clear()
        if lead == "is cut off by a restart":
            cut = model.will(Script(text, gate=threading.Event()), Script(chunks=[text]))
            acting = asyncio.create_task(action)
            await asyncio.wait_for(wait_until(cut.held), 60)
            acting.cancel()
            await asyncio.wait([acting])
            await self.restart_engine()
        else:
            model.will(Script(status=401) if lead == "fails" else Script(chunks=[text]))
            await action
        await self.settle()
        model.queue.clear()
        assert model.requests
        for request in model.requests:
            self.check_history(request["messages"][1:], line, inputs, so_far)
            self.check_state_told(prompt_of(request), line)
        return number

    # Moving about

    @rule(step=st.sampled_from([-1, 1]))
    @played
    async def turn_to(self, step):
        last, turning = self.here.turns[-1], swipes.turn_to(self.engine, self.seat, step)
        if not self.here.may_swipe or len(last.takes) == 1:
            await self.refused(turning)
            return
        await turning
        self.here.show_take((last.take + step) % len(last.takes))

    @rule(turns=st.integers(1, 3))
    @played
    async def roll_back(self, turns):
        here = self.here
        rolling = functools.partial(rewinding.roll_back, self.engine, self.seat, turns)
        undone = turns - bool(here.unanswered)
        if undone >= len(here.turns):
            await self.refused(rolling(), rewinding.RollbackTooFar)
            return
        confirming = None
        if here.button == "rollback":
            confirming = (await self.refused(rolling(), rewinding.SecondRollback)).notice_id
        await rolling(confirming=confirming)
        here.jump(here.line[: here.index_of(-undone)] if undone else here.line, "rollback")

    @rule()
    @played
    async def undo(self):
        here, undoing = self.here, rewinding.undo(self.engine, self.seat)
        if here.button not in ("rollback", "load"):
            await self.refused(undoing, Stale)
            return
        await undoing
        line, here.held = here.left
        here.go(line)
        here.button = "failure" if here.unanswered else None

    @rule()
    @played
    async def save(self):
        await rewinding.save(self.engine, self.seat, f"save {len(self.saves)}")
        self.saves.append(self.here.line)

    @precondition(lambda self: self.saves)
    @rule(index=INDEX)
    @played
    async def load(self, index):
        await rewinding.load(self.engine, self.seat, f"save {index % len(self.saves)}")
        self.here.jump(pick(self.saves, index), "load")

    @precondition(lambda self: len(self.branches) < 3)
    @rule(index=INDEX)
    @played
    async def branch(self, index):
        place_id, line = uuid.uuid4().hex, self.here.line

        async def open_place(name):
            return place_id

        shown = await self.replies_shown(self.here)
        back = index % len(shown)
        await branching.branch(self.engine, self.seat, open_place, at=shown[-1 - back].node_id)
        self.here = Branch(place_id, line[: self.here.index_of(-1 - back) + 1] if back else line)
        self.branches.append(self.here)

    @precondition(lambda self: len(self.branches) > 1)
    @rule(index=INDEX)
    def go_elsewhere(self, index):
        self.here = pick([other for other in self.branches if other is not self.here], index)

    # Changing what was said, and what is true

    @rule(kind=st.sampled_from(["time", "inventory"]))
    @played
    async def correct(self, kind):
        here, number = self.here, next(self.numbers)
        text = f"hour {number}" if kind == "time" else f"pebble {number}"
        whose = {"player_id": "ada", "player": "Ada"} if kind == "inventory" else {}
        field = Field(kind=kind, **whose)
        await state.correct_state(self.engine, self.seat, field, text)
        here.add(Correction(kind, number))

    @precondition(lambda self: any(said.number for said in self.typed))
    @rule(index=INDEX, delete=st.booleans())
    @played
    async def edit(self, index, delete):
        said = pick([said for said in reversed(self.typed) if said.number], index)
        waited = [branch for branch in self.branches if branch.unanswered]
        said.number = None if delete else next(self.numbers)
        text = "" if delete else f"Input {said.number}"
        await playing.rewrite(self.engine, [said.event_id], text)
        for branch in waited:
            branch.button = branch.button if branch.unanswered else None

    # Days

    @precondition(lambda self: len(self.plans(self.here.line)) < MAX_PLANS_EACH)
    @rule()
    @played
    async def plan_the_day(self):
        number = next(self.numbers)
        await plan(self.engine, self.seat, f"Plan {number}")
        self.here.add(Plan(number))

    @precondition(lambda self: self.plans(self.here.line) or self.played_today)
    @rule()
    @played
    async def end_the_day(self):
        assert await end(self.engine, self.seat) == len(days(self.here.line))
        self.here.add(DayEnd())

    @property
    def played_today(self):
        return any(isinstance(step, Turn) and step.inputs for step in days(self.here.line)[-1])

    def plans(self, line):
        return [step.number for step in days(line)[-1] if isinstance(step, Plan)]

    # Trouble

    @rule(trouble=st.sampled_from(["late", "failing"]))
    @played
    async def upset_or_restore_the_scribe(self, trouble):
        before, self.scribe = self.scribe, trouble if self.scribe == "prompt" else "prompt"
        self.gate.set() if before == "late" else self.gate.clear()
        if before == "failing":
            # Nothing polls a failed scribe: the next turn, or a look at `/state`, wakes it.
            for branch in self.branches:
                await state.show_state(self.engine, host_at(branch.place_id))

    @rule()
    @played
    async def restart(self):
        await self.restart_engine()

    async def restart_engine(self):
        await self.engine.close()
        self.engine = await self.stage.start_engine(self.config, self.clock)

    def scribe_answer(self, body):
        if self.scribe == "failing":
            return Script(status=401)
        changes = []
        for number in numbers("Reply", body["messages"][-1]["content"])[-1:]:
            gift = {"op": "gain_item", "player": "Ada", "item": f"pebble {number}"}
            changes = [{"op": "set_time", "time": f"hour {number}"}, gift]
        return Script(chunks=[patch(*changes)], gate=self.gate if self.scribe == "late" else None)

    async def settle(self):
        while tasks := self.engine.replies.tasks:
            await asyncio.wait(tasks)
        if self.scribe != "late":
            await self.engine.idle()

    async def refused(self, action, error=PlayError):
        with pytest.raises(error) as refusal:
            await action
        return refusal.value

    # The promise

    @invariant()
    @played
    async def every_place_matches_its_line(self):
        await self.settle()
        for branch in self.branches:
            await self.check_screen(branch)
            await self.check_state(branch)
        await self.settle()
        assert [entry for entry in self.logs if entry["log_level"] == "error"] == []

    async def replies_shown(self, branch):
        return [m for m in await self.stage.messages(branch.place_id) if m.kind == "reply"]

    async def check_screen(self, branch):
        def echoes(inputs):
            return [("echo", [said.number]) for said in inputs if not said.event_id]

        messages = await self.stage.messages(branch.place_id)
        replies = await self.replies_shown(branch)
        # A thread shows its line from where it was opened, or from where a jump left it.
        turns = branch.turns if branch is self.branches[0] else branch.turns[-len(replies) :]
        wanted = [m for turn in turns for m in (*echoes(turn.inputs), ("reply", turn.replies))]
        story = [m for m in messages if m.kind != "notice"]
        shown = [(m.kind, numbers("Input|Reply|Greeting", m.text)) for m in story]
        assert shown == wanted + echoes(branch.held)

        controls = [reply.controls and reply.controls.take for reply in replies]
        assert controls[-1] == (None if branch.unanswered else turns[-1].take + 1)
        assert not any(controls[:-1])
        assert [m.button for m in messages if m.button] == [branch.button] * bool(branch.button)

        evenings = [m.notice for m in messages if m.notice and m.notice.kind == "evening"]
        closed = days(branch.line)[:-1]
        assert len({card.details["day"] for card in evenings}) == len(evenings)
        for card in evenings:
            told = [s.replies[-1] for s in closed[card.details["day"] - 1] if isinstance(s, Turn)]
            assert set(numbers("Evening", card.text)) <= set(told)

    async def check_state(self, branch):
        sheet = await state.show_state(self.engine, host_at(branch.place_id))
        assert sheet.turn_number == len(branch.turns) - 1
        assert self.scribe != "prompt" or sheet.turns_behind == 0
        assert sheet.state.calendar.day == len(days(branch.line))
        hour, pebbles = world(branch.line, turns_behind=sheet.turns_behind)
        assert sheet.state.time == (f"hour {hour}" if hour else "")
        assert sheet.state.players["ada"].inventory == {f"pebble {n}": 1 for n in pebbles}

    def check_history(self, messages, line, inputs, so_far):
        def words(inputs):
            return ("user", [said.number for said in inputs if said.number])

        turns = [step for step in line if isinstance(step, Turn)]
        past = [m for turn in turns for m in (words(turn.inputs), ("assistant", turn.replies))]
        latest = [words(inputs), *([("assistant", so_far), ("user", [])] if so_far else [])]
        labels = {"user": "Input", "assistant": "Reply|Greeting"}
        sent = [(m["role"], numbers(labels[m["role"]], m["content"])) for m in messages]
        if self.small:
            past = past[-max(2, len(sent) - len(latest)) :]
        assert sent == past + latest

    def check_state_told(self, prompt, line):
        steps = [step for day in days(line) for step in day]
        ever = {s.replies[-1] if isinstance(s, Turn) else s.number for s in steps}
        assert set(numbers("hour|pebble|Plan|Evening", prompt)) <= ever
        assert self.small or set(self.plans(line)) <= set(numbers("Plan", prompt))
        if self.scribe == "prompt":
            hour, pebbles = world(line)
            carried = [found for row in prompt.splitlines() if (found := numbers("pebble", row))]
            assert numbers("hour", prompt)[-1:] == ([hour] if hour else [])
            assert carried[-1:] == ([pebbles] if pebbles else [])


def test_everything_rewinds(tmp_path, logs):
    seeded = settings(
        max_examples=10,
        stateful_step_count=40,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        # Shrinking replays whole evenings, for minutes. A failure prints its steps as they are.
        phases=[Phase.generate],
    )
    with ModelServer() as server:
        run_state_machine_as_test(lambda: Play(tmp_path, server, logs), settings=seeded)
