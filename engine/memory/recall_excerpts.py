"""The part of a long passage that a search found it for."""

import re
from collections.abc import Sequence

from engine.models.tokens import estimate_tokens
from engine.prompt.budget import head
from engine.search.finding import Hit
from engine.search.terms import terms
from engine.settlement.answers import sentences

_GAP = "… "
# Sentences that match nothing new, and are told because they lie beside one that does.
_MOST_BESIDE = 2
_CLAUSE = re.compile(r"[^,;，；、]*[,;，；、]\s*|[^,;，；、]+")
_RUN = re.compile(r"\S{1,12}\s*")


def excerpt(hit: Hit, budget_tokens: int) -> str:
    """On one line: the whole passage if it fits, else its best sentences and those beside them."""
    return best_of(hit.passage.text, (*hit.matched, *hit.about), budget_tokens=budget_tokens)


def best_of(text: str, wanted: Sequence[str], *, budget_tokens: int) -> str:
    """`wanted` are words, the most telling first. With none of them in it, the text's start."""
    pieces = _pieces(text, budget_tokens)
    costs = list(map(estimate_tokens, pieces))
    if sum(costs) <= budget_tokens:
        return "".join(pieces).strip()
    weights: dict[str, float] = {}
    for rank, word in enumerate(wanted):
        for term in (word, *terms(word)):
            weights.setdefault(term, 1 / (1 + rank))
    held = [set(terms(piece)).intersection(weights) for piece in pieces]
    chosen, beside = set[int](), 0
    left, gap_tokens = budget_tokens - estimate_tokens(_GAP), estimate_tokens(_GAP)

    def worth(at: int) -> tuple[float, bool, bool, int]:
        return sum(weights[t] for t in sorted(held[at])), at - 1 in chosen, at + 1 in chosen, -at

    while fitting := [
        at for at, cost in enumerate(costs) if at not in chosen and cost + gap_tokens <= left
    ]:
        best = max(fitting, key=worth)
        gain, follows, precedes, _ = worth(best)
        beside += not gain
        if beside > _MOST_BESIDE or (chosen and not (gain or follows or precedes)):
            break
        left -= costs[best] + gap_tokens * chosen.isdisjoint((best - 1, best + 1))
        chosen.add(best)
        weights |= dict.fromkeys(held[best], 0)
    if not chosen:
        return head("".join(pieces), budget_tokens=budget_tokens)
    told = [_GAP * (at > 0 and at - 1 not in chosen) + pieces[at] for at in sorted(chosen)]
    return "".join([*told, _GAP * (len(pieces) - 1 not in chosen)]).strip()


def _pieces(text: str, budget_tokens: int) -> list[str]:
    """Sentences. One that would never fit is cut into clauses, and such a clause into words."""
    pieces = sentences(text)
    for smaller in (_CLAUSE, _RUN):
        pieces = [
            part
            for piece in pieces
            for part in (
                smaller.findall(piece) if estimate_tokens(piece) > budget_tokens * 0.8 else [piece]
            )
        ]
    return pieces
