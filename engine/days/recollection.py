"""Chooses what of the memory the lead is told, within a budget."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from engine.days.memory import Dated, Memory
from engine.days.record import Fact
from engine.prompt.budget import fit, head, section_tokens
from engine.prompt.transcript import as_text
from engine.story.turns import Section
from engine.world.matching import same_thing
from engine.world.state import WorldState

SHORT_TERM_DAYS = 3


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
        ([summary(one) for one in reversed(memory.recent[:-SHORT_TERM_DAYS])], 0),
    ]
    chosen: dict[str, Section] = {}
    spent = 0
    for sections, share in (*groups, *((sections, 1) for sections, _ in groups)):
        left = min(budget_tokens - spent, int(budget_tokens * share))
        unsaid: dict[str, Section] = {}
        for one in (one for one in sections if one.key not in chosen):
            unsaid.setdefault(one.key, one)
        fitting = fit(unsaid.values(), budget_tokens=left)
        chosen |= {one.key: one for one in fitting}
        spent += section_tokens(fitting)
    return list(chosen.values())


def _line(key: str, day: int, text: str) -> Section:
    """Lines that say the same thing have the same key, and only the first is told."""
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
        _line(f"fact {one.day} {one.text}", one.day, form.format(name, one.day, one.text))
        for name, one in sorted(found, key=lambda pair: -pair[1].day)
    ]
