"""Inclusion groups: of the entries that share one, a single entry fires."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from random import Random

from engine.lore.stack import Ready


def group_losers(
    called: Mapping[int, Ready],
    *,
    filled: Collection[str],
    sticky: Collection[int],
    score: Callable[[int], int],
    scoring: bool,
    dice: Random,
) -> dict[int, str]:
    """The entries of one pass that must give way, each with the group that it lost in."""
    groups: dict[str, list[int]] = defaultdict(list)
    for index, one in called.items():
        for name in one.rules.groups:
            groups[name].append(index)
    lost: dict[int, str] = {}

    def narrow(choose: Callable[[str, list[int]], Collection[int]]) -> None:
        for name, members in groups.items():
            if left := [index for index in members if index not in lost]:
                kept = {index for index in left if index in sticky} or choose(name, left)
                lost.update((index, name) for index in left if index not in kept)

    def best_scored(_: str, members: list[int]) -> Collection[int]:
        chosen = {index: called[index].rules.group_scoring for index in members}
        scored = {index for index, on in chosen.items() if (scoring if on is None else on)}
        best = max(map(score, members)) if scored else 0
        return {index for index in members if index not in scored or score(index) == best}

    def winner(name: str, members: list[int]) -> Collection[int]:
        if name in filled:
            return ()
        if preferred := [index for index in members if called[index].rules.group_override]:
            return [max(preferred, key=lambda index: called[index].entry.order)]
        weights = [called[index].rules.group_weight for index in members]
        return dice.choices(members, weights) if any(weights) else members[:1]

    narrow(lambda _, members: set(members))
    narrow(best_scored)
    narrow(winner)
    return lost
