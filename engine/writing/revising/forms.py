"""Making a change to one form of a text in another, such as the same words with their HTML."""

import re
import unicodedata
from collections import Counter
from difflib import Match, SequenceMatcher
from itertools import accumulate

# Comparing texts can cost the square of their length, so it is given up after so many steps.
_MOST_STEPS = 400_000
_TOKEN = re.compile(r"</?[^\W\d][^<>\n]{0,500}+>|[^\W_]++|\s++|.", re.DOTALL)
_PLAIN = str.maketrans(
    dict.fromkeys("“”„«»「」『』‘’'", '"') | dict.fromkeys("–—―", "-") | {"。": ".", "、": ","}
)


def plain(text: str) -> str:
    """Without the differences of case, width and quotation marks that a copy may have."""
    return unicodedata.normalize("NFKC", text).translate(_PLAIN).casefold()


def changed_alike(before: str, after: str, other: str) -> str | None:
    """`other`, which has the words of `before`, with the change that made `after` of those.

    Whatever only `other` has is kept. None if words were changed that it does not have,
    or if the texts are too long and unlike to compare.
    """
    old, new, theirs = (_TOKEN.findall(text) for text in (before, after, other))
    try:
        blocks = _Comparison(_keys(old), _keys(theirs)).get_matching_blocks()
        changes = _Comparison(old, new).get_opcodes()
    except _TooCostly:
        return None
    places = {i + n: j + n for i, j, size in blocks for n in range(size)}
    for kind, start, end, new_start, new_end in changes:
        if kind == "equal":
            continue
        if any(at not in places and old[at].isalnum() for at in range(start, end)):
            return None
        added = "".join(new[new_start:new_end])
        if taken := [places[at] for at in range(start, end) if at in places]:
            for place in taken:
                theirs[place] = ""
            theirs[taken[0]] = added
        elif start - 1 in places:
            theirs[places[start - 1]] += added
        elif end in places:
            theirs[places[end]] = added + theirs[places[end]]
        elif added:
            return None
    return "".join(theirs)


def _keys(tokens: list[str]) -> list[str]:
    return [" " if token.isspace() else plain(token) for token in tokens]


class _TooCostly(Exception):
    pass


class _Comparison(SequenceMatcher[str]):
    def __init__(self, one: list[str], other: list[str]) -> None:
        super().__init__(None, one, other)
        counts = Counter(other)
        # As difflib does, which passes over the commonest tokens of a long text.
        most = len(other) // 100 + 1 if len(other) >= 200 else len(other)
        steps = (1 + counts[token] * (counts[token] <= most) for token in one)
        self._steps_to, self._left = [0, *accumulate(steps)], _MOST_STEPS

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        self._left -= self._steps_to[-1 if ahi is None else ahi] - self._steps_to[alo]
        if self._left < 0:
            raise _TooCostly
        return super().find_longest_match(alo, ahi, blo, bhi)
