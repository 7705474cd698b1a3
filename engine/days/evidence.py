"""Whether the story bears a claim out, judged by the words that they share.

It catches what a model invented, or took from a suggestion. It cannot catch a claim that turns the
story's own words around.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

from engine.world.matching import words

# The share of a claim's telling words that its source must hold. A paraphrase keeps about half.
ENOUGH = 0.4
# The likeness at which two wordings are of one thing. Keeping both does less harm than losing one.
ALIKE = 0.6

_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_ENDING = re.compile(r"(?<=...)(?:'s|ing|ed|es|e|s)\Z|(?<=ow)(?:ed|es|e)\Z")
_DENIAL = re.compile(r"\b(no|not|never|cannot|nobody|nothing)\b|n['’]t\b|[不没未无]", re.IGNORECASE)
_COMMON = frozenset(
    "about after again all also and any are as at be been before being but by can could did do"  # noqa: SIM905
    " does for from had has have he him how i if in into is it its may me more must now on"
    " one or out over she should so still than that them then there these they this to too up was"
    " we were what when where whether which while who why will with would yet you".split()
)


def terms(text: str) -> set[str]:
    return set(_in_order(text))


def _in_order(text: str) -> list[str]:
    """Rough stems, and pairs of characters in scripts that have no spaces."""
    found = []
    for word in words(text):
        if _UNSPACED.match(word):
            found += [word[at : at + 2] for at in range(max(len(word) - 1, 1))]
        elif word not in _COMMON:
            found.append(_ENDING.sub("", word.strip("'"))[:5])
    return found


@lru_cache(maxsize=8)
def _named(names: tuple[str, ...]) -> tuple[set[str], list[str]]:
    """Their terms, and those of them that have no spaces. Each of a day's claims asks."""
    return terms(" ".join(names)), list(filter(_UNSPACED.match, names))


def telling(claim: str, names: Iterable[str]) -> set[str]:
    """The names of people and places prove nothing, since they are all through the story."""
    named, unspaced = _named(tuple(names))
    for name in unspaced:
        claim = claim.replace(name, " ")
    return set(_gist(claim)[0]) - named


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


def restates(new: str, old: str) -> bool:
    """Whether it only says the old again. Who owes whom, and a "not", make all the difference."""
    (said, denies), (known, denied) = _gist(new), _gist(old)
    rest = iter(known)
    return denies == denied and all(term in rest for term in said)


@lru_cache(maxsize=4096)
def _gist(text: str) -> tuple[tuple[str, ...], bool]:
    return tuple(_in_order(text)), bool(_DENIAL.search(text))


def likeness(one: str, other: str, names: Collection[str]) -> float:
    """From 0 to 1: how far two promises, debts or questions are the same one.

    Names and words such as "promise" are in them all, so they can only tell two apart.
    """
    named, _ = _named(tuple(names))
    first, second = ([t for t in dict.fromkeys(_gist(x)[0]) if t in named] for x in (one, other))
    if any(term not in second for term in first) and any(term not in first for term in second):
        return 0
    if [term for term in first if term in second] != [term for term in second if term in first]:
        return 0
    mine, theirs = (telling(text, names) - _SORTS for text in (one, other))
    shared = len(mine & theirs)
    return shared / len(mine | theirs) if shared > 1 or (shared and mine == theirs) else 0


_SORTS = terms("promise swore swear vow debt owes mystery knows unknown unclear no nobody")
