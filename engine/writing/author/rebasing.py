"""Carrying the edits of some turns over to their played text as that is now.

The result may be stored in place of the edit. So it drops nothing that was written in author mode
but what holds, or stood in for, the very words that were taken out.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from engine.prompt.sentences import pieces
from engine.prompt.traces import telling, term_set
from engine.writing.author.aligning import ALIKE, aligned, are_alike
from engine.writing.diffs import WORD, Hunk, hunks

BREAK = "\n\n"
_QUOTING = re.compile(r"^> ?", re.MULTILINE)
_TOKEN = re.compile(rf" ?(?:{WORD.pattern})", re.DOTALL)

_Settle = Callable[[Sequence[str], list[Hunk], list[Hunk]], list[str]]
"""Given some items, and the edits and the play's changes that overlap in them."""


def paragraphs_of(text: str) -> list[str]:
    return text.split(BREAK) if text else []


def rebased(edited: str, *, was: str, now: str, retold: bool = False) -> str:
    """What was touched up follows the play word by word. What was written anew stays.

    Of turns that were `retold`, as by a swipe, only the edits of unchanged paragraphs are kept.
    """
    if now == was:
        return edited
    if edited == was:
        return now
    base = paragraphs_of(was)
    if base and now.startswith(was) and not _is_quote(base[-1]):
        return (edited + now[len(was) :]).strip()
    played = list(aligned(base, paragraphs_of(now)))
    edits = list(aligned(base, paragraphs_of(edited)))
    if retold:
        lost = {at for one in played for at in range(one.start, one.end)}
        # A paragraph that was put in after what is lost is likely to be about it.
        edits = [i for i in edits if lost.isdisjoint(range(i.start, i.end) or [i.start - 1])]
    gone = telling(BREAK.join(filter(_is_quote, base))) - term_set(now)
    merged = _merged(base, edits, played, _by_sentence)
    return BREAK.join(_without(one, gone) if _is_quote(one) else one for one in merged).strip()


def is_correction(was: str, now: str) -> bool:
    """Whether it was only added to, or what differs has kept most of its words, unlike a swipe."""
    if now.startswith(was) or not any(i.start < i.end for i in hunks(*map(_bare, (was, now)))):
        return True
    base = paragraphs_of(was)
    changed = [one for one in aligned(base, paragraphs_of(now)) if one.start < one.end]
    went = term_set(BREAK.join(one for hunk in changed for one in base[hunk.start : hunk.end]))
    came = term_set(BREAK.join(one for hunk in changed for one in hunk.new))
    return len(went & came) >= ALIKE * max(len(went), len(came))


def _by_sentence(paragraphs: Sequence[str], edits: list[Hunk], played: list[Hunk]) -> list[str]:
    was, edited, now = (BREAK.join(_applied(paragraphs, one)) for one in ([], edits, played))
    if not edited:
        return [new for one in played if one.start == one.end for new in one.new]
    base, written, told = map(_sentences, (was, edited, now))
    gone = telling(was) - term_set(now)
    if _is_quote(was) and len(written) < len(base) and gone & term_set(edited):
        # Sentences were run together, and only the player's own can be trusted to part them.
        apart = (one for one in written if gone.isdisjoint(term_set(one)))
        written = [*base, *(one for one in apart if not telling(one) <= telling(was))]
    own, theirs = list(aligned(base, written)), list(aligned(base, told))
    text = "".join(_merged(base, own, theirs, _by_word))
    if _QUOTING.search(was) and not _QUOTING.search(now):
        text = _QUOTING.sub("", text)
    return [one.strip() for one in paragraphs_of(text) if one.strip()]


def _by_word(sentences: Sequence[str], edits: list[Hunk], played: list[Hunk]) -> list[str]:
    was, edited, now = ("".join(_applied(sentences, one)) for one in ([], edits, played))
    written = _applied(sentences, edits)
    if len(sentences) > 1 or len(written) > 1:
        # Sentences that were run together or divided are still the played ones, if they hold
        # little else.
        touched_up = now and telling(edited) <= telling(was)
    else:
        touched_up = True
    if not (touched_up and are_alike(was, edited)):
        return [*written, *(new for one in played if one.start == one.end for new in one.new)]
    if not now:
        return []
    base = _TOKEN.findall(was)
    own, theirs = (hunks(base, _TOKEN.findall(text)) for text in (edited, now))
    return _merged(base, own, theirs, lambda words, _, changes: _applied(words, changes))


def _merged(
    base: Sequence[str], edits: Sequence[Hunk], played: Sequence[Hunk], settle: _Settle
) -> list[str]:
    settled = []
    for start, end, (own, theirs) in _overlaps(edits, played):
        items = base[start:end]
        new = settle(items, own, theirs) if own and theirs else _applied(items, own or theirs)
        settled.append(Hunk(start, end, new))
    return _applied(base, settled)


def _overlaps(*sides: Sequence[Hunk]) -> Iterator[tuple[int, int, list[list[Hunk]]]]:
    """Each run of items, with the changes of each side, which are counted from its start."""
    every = [(one, side) for side, own in enumerate(sides) for one in own]
    start = end = 0
    run: list[list[Hunk]] = [[] for _ in sides]
    for one, side in sorted(every, key=lambda pair: (pair[0].start, pair[0].end)):
        if one.start >= end:
            yield start, end, run
            start, run = one.start, [[] for _ in sides]
        end = max(end, one.end)
        run[side].append(Hunk(one.start - start, one.end - start, one.new))
    yield start, end, run


def _applied(base: Sequence[str], changes: Sequence[Hunk]) -> list[str]:
    merged: list[str] = []
    at = 0
    for hunk in changes:
        merged += [*base[at : hunk.start], *hunk.new]
        at = hunk.end
    return [*merged, *base[at:]]


def _sentences(text: str) -> list[str]:
    """Each with the space before it, so that one is the same whatever is added after it."""
    found, space = [], BREAK
    for piece in pieces(text):
        found.append(space + piece.rstrip())
        space = piece[len(piece.rstrip()) :]
    return found


def _bare(text: str) -> list[str]:
    return [one.strip() for one in pieces(text)]


def _is_quote(paragraph: str) -> bool:
    return paragraph.startswith(">")


def _without(quote: str, gone: frozenset[str]) -> str:
    """However it was rearranged, a quote has none of the words that its player took out."""
    name = quote[: quote.find("\n") + 1] if quote.startswith("> **") else ""
    words = _TOKEN.findall(quote[len(name) :])
    return name + "".join(one for one in words if gone.isdisjoint(term_set(one)))
