"""What the lead is told of the days before, and of today."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from engine.days import line, plans
from engine.days.memory import Dated, Memory, memory_at
from engine.days.planner import plan_line
from engine.days.plans import Outline, Plan
from engine.days.record import DayRecord, Fact
from engine.prompt.budget import fit, head, section_tokens
from engine.prompt.offers import Moment, Offer
from engine.prompt.templates import render
from engine.prompt.transcript import as_text
from engine.settlement import boundaries
from engine.settlement.boundaries import Boundary
from engine.store.database import Database
from engine.story.turns import Section
from engine.world.matching import same_thing
from engine.world.snapshots import state_at
from engine.world.state import WorldState

# Shares of the context that is spare.
MEMORY_SHARE = 0.22
TODAY_SHARE = 0.15
SHORT_TERM_DAYS = 3

_KINDS = ("day", "memory")


class DaySource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        parent = moment.parent
        async with self._db.read() as tx:
            eve = await boundaries.get_boundary(tx, parent.last_day_end)
            edition = eve.edition if eve else 0
            made = await plans.plans_of(tx, parent, parent.today)
            outline = (
                await plans.outline_at(tx, made[-1].node_id, edition=edition) if made else None
            )
            yesterday, remembered = None, []
            if eve:
                yesterday = await line.record_at(tx, eve)
                state = (await state_at(tx, parent)).state
                budget_tokens = int(moment.spare_tokens * MEMORY_SHARE)
                remembered = recollect(await memory_at(tx, eve), state, budget_tokens=budget_tokens)
        today = _today(moment, eve, yesterday, made, outline)
        # The edition is in each key, so that text which has been written again leaves the prompt.
        mark = f"{edition} "
        reasons = [("Day memory", f"{len(remembered)} lines")] if remembered else []
        if eve and not yesterday:
            reasons.append((f"Day {eve.node.day}", "left out, as it has yet to be settled"))
        return Offer(
            current=[Section(s.kind, mark + s.key, s.text, s.order) for s in (*today, *remembered)],
            withdrawn=lambda section: section.kind in _KINDS and not section.key.startswith(mark),
            reasons=reasons,
        )


def _today(
    moment: Moment,
    eve: Boundary | None,
    yesterday: DayRecord | None,
    made: Sequence[Plan],
    outline: Outline | None,
) -> list[Section]:
    day, budget_tokens = moment.parent.today, int(moment.spare_tokens * TODAY_SHARE)
    told = {"number": f"This is day {day} of play."} if eve else {}
    if eve and eve.node.turn_number == moment.parent.turn_number:
        mid_scene = yesterday.mid_scene if yesterday else eve.closed_by is None
        told[f"dawn {day}"] = render(__package__, "prompts/dawn", mid_scene=mid_scene)
    for number, plan in enumerate(made):
        text = f"For day {day}, {plan_line(plan)}"
        told[f"plan {day} {number}"] = head(text, budget_tokens=budget_tokens // 2 // len(made))
    if outline:
        guide = render(__package__, "prompts/guide", day=day, beats=outline.beats)
        told["outline"] = as_text(head(guide, budget_tokens=budget_tokens * 2 // 5))
    if yesterday and (yesterday.seeds or yesterday.meanwhile):
        ideas = render(
            __package__,
            "prompts/ideas",
            day=day,
            seeds=yesterday.seeds,
            meanwhile=yesterday.meanwhile,
        )
        told["ideas"] = as_text(head(ideas, budget_tokens=budget_tokens // 2))
    sections = (Section("day", key, text) for key, text in told.items() if text)
    return fit(sections, budget_tokens=budget_tokens)


def recollect(memory: Memory, state: WorldState, *, budget_tokens: int) -> list[Section]:
    """As much of the memory as fits, each line with its day. The most needed come first."""

    def summary(one: Dated) -> Section:
        text = head(one.text, budget_tokens=budget_tokens // 4)
        return _line(f"summary {one.day}", one.day, f"Day {one.day}: {text}")

    recent = memory.recent[-SHORT_TERM_DAYS:]
    first_recent = recent[0].day if recent else 0
    facts = _evenly(memory.facts)
    binding = _facts(sorted((f for f in facts if f.binding), key=lambda f: f.kind == "loose_end"))
    older = [one for one in memory.important if one.day < first_recent]
    story = head(memory.long_term if older else "", budget_tokens=budget_tokens // 5)
    scenes = filter(None, [same_thing(state.place, memory.scenes)])
    own = [
        *_own(memory.characters, state.present, "{} remembers from day {}: {}"),
        *_own(memory.scenes, scenes, "At {} on day {}: {}"),
    ]
    # Each group takes at most its share, and then all go round again for what is left.
    groups: list[tuple[list[Section], float]] = [
        ([summary(one) for one in recent[-1:]], 0.3),
        (binding, 0.35),
        ([_line("story", 0, f"The story so far: {story}")] if story else [], 0.25),
        (_facts(_from_both_ends(older)), 0.15),
        (own, 0.15),
        ([summary(one) for one in reversed(recent[:-1])], 0.3),
        (_facts(fact for fact in facts if not fact.binding), 0.2),
    ]
    chosen: dict[str, Section] = {}
    for sections, share in (*groups, *((sections, 1) for sections, _ in groups)):
        left = min(budget_tokens - section_tokens(chosen.values()), int(budget_tokens * share))
        unsaid = (one for one in sections if one.key not in chosen)
        chosen |= {one.key: one for one in fit(unsaid, budget_tokens=left)}
    return list(chosen.values())


def _line(key: str, day: int, text: str) -> Section:
    return Section("memory", key, as_text(text), order=day)


def _facts(facts: Iterable[Fact]) -> list[Section]:
    def text(fact: Fact) -> str:
        kind = f", {fact.kind.replace('_', ' ')}" if fact.binding else ""
        return f"Day {fact.day}{kind}: {fact.text}"

    return [_line(f"fact {fact.day} {fact.text}", fact.day, text(fact)) for fact in facts]


def _evenly(facts: Sequence[Fact]) -> list[Fact]:
    """Each day's first, then each day's second, so that one busy day crowds out no other."""
    seen: Counter[tuple[int, bool]] = Counter()
    ranks: dict[int, list[Fact]] = {}
    for fact in facts:
        ranks.setdefault(seen[fact.day, fact.binding], []).append(fact)
        seen[fact.day, fact.binding] += 1
    return [fact for rank in ranks.values() for fact in _from_both_ends(rank)]


def _from_both_ends(facts: Sequence[Fact]) -> list[Fact]:
    """The newest and the oldest by turns. Those are the ones that players miss."""
    order = sorted(range(len(facts)), key=lambda at: min(at + 0.5, len(facts) - 1 - at))
    return [facts[at] for at in order]


def _own(memories: Mapping[str, list[Dated]], names: Iterable[str], form: str) -> list[Section]:
    found = [(name, one) for name in names for one in memories.get(name, [])[-3:]]
    return [
        _line(f"own {name} {one.day}", one.day, form.format(name, one.day, one.text))
        for name, one in sorted(found, key=lambda pair: -pair[1].day)
    ]
