"""One turn's scan: passes over the chat and over the lore that fires, until nothing more does."""

from enum import Enum, auto
from random import Random

from engine.files import quoted
from engine.locales import trc_later
from engine.lore.budget import Budget
from engine.lore.groups import group_losers
from engine.lore.scan import Reading
from engine.lore.settings import MAX_DEPTH, MAX_STEPS, ScanSettings
from engine.lore.situation import Activation, Fired, Situation
from engine.lore.stack import Ready, Stack
from engine.lore.timers import Timers
from engine.names import counted, name_key

_INSPECTED = trc_later(
    "inspection",
    "The search for lore",
    "left out, as over budget",
    "skipped, as it ran too long",
    "cut short, as it ran too long",
)


class _Pass(Enum):
    FIRST = auto()
    RECURSIVE = auto()
    DEEPER = auto()
    """Over one more message, to reach the minimum of activations."""


def activate(stack: Stack, situation: Situation, settings: ScanSettings) -> Activation:
    return _Scan(stack, situation, settings).run()


class _Scan:
    def __init__(self, stack: Stack, situation: Situation, settings: ScanSettings) -> None:
        self._stack, self._situation, self._settings = stack, situation, settings
        self._message_count = situation.message_count or len(situation.messages)
        self._character = situation.character or situation.expand("{{char}}")
        self._reading = Reading(
            stack.scanner, settings, situation.messages, situation.fields, situation.expand
        )
        self._timers = Timers(stack, situation.timers, self._message_count)
        self._budget = Budget(
            situation.budget_tokens,
            overdraft_tokens=situation.overdraft_tokens,
            exact=settings.exact,
        )
        self._dice = Random(f"lore:{situation.seed}")
        self._depth = settings.depth
        self._level_number = 0
        self._keyless = {*stack.constants, *self._timers.sticky}
        self._settled: set[int] = set()
        self._filled_groups: set[str] = set()
        self._fired: list[Fired] = []
        self._reasons: dict[int, str] = {}
        self._unread = 0

    def run(self) -> Activation:
        kind: _Pass | None = _Pass.FIRST
        lore = list(self._situation.standing or ())
        for _ in range(self._settings.max_steps or MAX_STEPS + MAX_DEPTH):
            if kind is None or self._reading.out_of_time or self._budget.worn_out:
                break
            self._reading.look(self._depth, with_lore=kind is not _Pass.DEEPER)
            lore += self._admit(self._one_of_each_group(self._called(kind)))
            kind = self._next_pass(kind, new_lore=bool(lore))
            if kind and (text := "\n".join(lore)):
                self._reading.add_lore(text)
            lore = []
        entries = self._stack.entries
        reasons = [(key, "skipped, as it ran too long") for key in self._reading.stopped]
        reasons += [(entries[index].entry.label, why) for index, why in self._reasons.items()]
        if self._reading.out_of_time:
            reasons.append(("The search for lore", "cut short, as it ran too long"))
        if self._unread:
            more = counted(self._unread, "more entry", "more entries")
            reasons.append((more, "left out, as over budget"))
        fired = [one for one in self._fired if one.content]
        fired.sort(key=lambda one: -one.entry.order)
        return Activation(fired, self._timers.running, reasons)

    def _called(self, kind: _Pass) -> dict[int, str]:
        """The entries that this pass calls for, and why: sticky ones first, then in order."""
        self._keyless -= self._settled
        self._reading.candidates -= self._settled
        waiting = self._keyless | self._reading.candidates
        called = {}
        for index in sorted(waiting, key=lambda index: (index not in self._timers.sticky, index)):
            one = self._stack.entries[index]
            if index in self._timers.sticky:
                why: str | None = "sticky"
            elif self._waits(one, kind):
                continue
            else:
                why = "constant" if one.entry.constant else self._reading.reason(index)
            if not why:
                continue
            if self._situation.withheld(one.entry) or (
                one.stands and self._situation.standing is not None
            ):
                self._settled.add(index)
            elif bar := self._bar(index, one):
                self._settle(index, f"{why}; left out, as {bar}")
            else:
                called[index] = why
        return called

    def _waits(self, one: Ready, kind: _Pass) -> bool:
        level = one.rules.recursion_level
        if kind is not _Pass.RECURSIVE:
            return level > 0
        if one.rules.exclude_recursion and self._settings.recursive:
            return True
        return level > 0 and level > self._stack.levels[self._level_number]

    def _bar(self, index: int, one: Ready) -> str:
        """What keeps the entry out for the whole of this turn."""
        rules = one.rules
        displaced = self._situation.displaced
        if displaced and name_key(one.entry.label) in displaced:
            return "this chat's own lore hides or replaces it"
        if rules.triggers and self._situation.trigger not in rules.triggers:
            return "it is for another kind of reply"
        if not rules.allows(self._character):
            return "it is for other characters"
        if self._message_count < rules.delay:
            return f"it waits until the chat has {counted(rules.delay, 'message')}"
        return "it is cooling down" if index in self._timers.cooling else ""

    def _one_of_each_group(self, called: dict[int, str]) -> dict[int, str]:
        lost = group_losers(
            {index: self._stack.entries[index] for index in called},
            filled=self._filled_groups,
            sticky=self._timers.sticky,
            score=self._reading.score,
            scoring=self._settings.group_scoring,
            dice=self._dice,
        )
        for index, group in lost.items():
            why = f"{called.pop(index)}; left out for another of the group {quoted(group)}"
            self._reasons[index] = why
            # Until the group is filled, its winner may yet fail by chance.
            if group in self._filled_groups:
                self._settled.add(index)
        return called

    def _admit(self, called: dict[int, str]) -> list[str]:
        """Fire those that chance and the budget allow. Returns the text that may call for more."""
        lore = []
        for index, why in called.items():
            one = self._stack.entries[index]
            rules = one.rules
            self._settled.add(index)
            if self._budget.worn_out or (self._budget.closed and not rules.ignore_budget):
                self._unread += 1
                continue
            certain = rules.probability >= 100 or index in self._timers.sticky
            if not certain and self._dice.random() * 100 >= rules.probability:
                self._settle(
                    index, f"{why}; left out, as its chance of {rules.probability:g}% failed"
                )
                continue
            content = self._situation.expand(one.entry.content)
            refusal = self._budget.refusal(one, content)
            self._settle(index, why + refusal)
            if not refusal:
                self._fire(index, one, content, why)
                lore += [] if rules.prevent_recursion else [content]
        return lore

    def _fire(self, index: int, one: Ready, content: str, why: str) -> None:
        rules = one.rules
        self._timers.start(index)
        self._filled_groups.update(rules.groups)
        self._fired.append(
            Fired(
                id=one.id,
                entry=one.entry,
                content=content,
                position=rules.position,
                depth=rules.depth,
                role=rules.role,
                outlet=rules.outlet,
                why=why,
            )
        )

    def _settle(self, index: int, why: str) -> None:
        self._settled.add(index)
        self._reasons[index] = why

    def _next_pass(self, last: _Pass, *, new_lore: bool) -> _Pass | None:
        settings = self._settings
        if not self._budget.closed:
            if settings.recursive and (new_lore or (last is _Pass.DEEPER and self._reading.lore)):
                return _Pass.RECURSIVE
            deepest = min(settings.max_depth or MAX_DEPTH, len(self._situation.messages))
            if len(self._fired) < settings.min_activations and self._depth < deepest:
                self._depth += 1
                return _Pass.DEEPER
        if self._level_number + 1 < len(self._stack.levels):
            self._level_number += 1
            return _Pass.RECURSIVE
        return None
