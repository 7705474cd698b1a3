"""Whether the story bears a claim out, judged by the words that they share.

It catches what a model invented, or took from a suggestion. It cannot catch a claim that turns the
story's own words around.
"""

import re
from collections.abc import Iterable, Mapping

from engine.world.matching import words

# The share of a claim's telling words that its source must hold. A paraphrase keeps about half.
ENOUGH = 0.4

_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_ENDING = re.compile(r"(?<=...)(?:'s|ing|ed|es|e|s)\Z|(?<=ow)(?:ed|es|e)\Z")
_CAPITALISED = re.compile(r"\b[A-Z]\w+")
_COMMON = frozenset(
    "about after again all also and any are as at be been before being but by can could did do"  # noqa: SIM905
    " does for from had has have he him how i if in into is it its may me more must now on"
    " one or out over she should so still than that them then there these they this to too up was"
    " we were what when where whether which while who why will with would yet you".split()
)


def terms(text: str) -> set[str]:
    """Rough stems, and pairs of characters in scripts that have no spaces."""
    found = set()
    for word in words(text):
        if _UNSPACED.match(word):
            found |= {word[at : at + 2] for at in range(max(len(word) - 1, 1))}
        elif word not in _COMMON:
            found.add(_ENDING.sub("", word.strip("'"))[:5])
    return found


def telling(claim: str, names: Iterable[str]) -> set[str]:
    """The names of people and places prove nothing, since they are all through the story."""
    for name in names:
        if _UNSPACED.match(name):
            claim = claim.replace(name, " ")
    return terms(claim) - terms(" ".join(names))


def support(claim: set[str], source: set[str]) -> float:
    share = len(claim & source) / len(claim) if claim else 0
    # Half of all pairs straddle two words, so the same sense shares fewer of them.
    return share * 1.5 if any(map(_UNSPACED.match, claim)) else share


def citation(claim: set[str], cited: int, sources: Mapping[int, set[str]]) -> int | None:
    """The event that was cited if it bears the claim out, else the one that best does, if any."""
    shares = {number: support(claim, source) for number, source in sources.items()}
    best = cited if shares.get(cited, 0) >= ENOUGH else max(shares, key=shares.__getitem__)
    return best if shares[best] >= ENOUGH else None


def adds_nothing(new: str, old: str) -> bool:
    return terms(new) <= terms(old)


def alike(one: str, other: str) -> bool:
    """Whether they share most of the shorter's words, and neither swaps a name for another."""
    first, second = terms(one), terms(other)
    names = [terms(" ".join(_CAPITALISED.findall(text))) for text in (one, other)]
    if names[0] - second and names[1] - first:
        return False
    return len(first & second) > max(0.75 * min(len(first), len(second)), 1)
