"""Making a change to one form of a text in another, such as the same words with their HTML."""

import re
import unicodedata
from difflib import SequenceMatcher

# Comparing texts costs more than their length, so longer ones are not compared.
_MOST_TOKENS = 30_000
_TOKEN = re.compile(r"</?[^\W\d][^<>\n]{0,500}+>|[^\W_]++|\s++|.", re.DOTALL)
_PLAIN = str.maketrans(
    dict.fromkeys("“”„«»「」『』‘’'", '"') | dict.fromkeys("–—―", "-") | {"。": ".", "、": ","}
)


def plain(text: str) -> str:
    """Without the differences of case, width and quotation marks that a copy may have."""
    return unicodedata.normalize("NFKC", text).translate(_PLAIN).casefold()


def changed_alike(before: str, after: str, other: str) -> str | None:
    """`other`, which has the words of `before`, with the change that made `after` of those.

    Whatever only `other` has is kept. None if words were changed that it does not have.
    """
    old, new, theirs = (_TOKEN.findall(text) for text in (before, after, other))
    if max(len(old), len(new), len(theirs)) > _MOST_TOKENS:
        return None
    blocks = _compared(_keys(old), _keys(theirs)).get_matching_blocks()
    places = {i + n: j + n for i, j, size in blocks for n in range(size)}
    for kind, start, end, new_start, new_end in _compared(old, new).get_opcodes():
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


def _compared(one: list[str], other: list[str]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, one, other)
