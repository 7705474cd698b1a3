"""Carrying the edits of some turns over to their played text as that is now."""

from collections.abc import Iterator, Sequence

from engine.prompt.sentences import pieces
from engine.prompt.traces import term_set
from engine.writing.author.diffs import Hunk, hunks

BREAK = "\n\n"
_ALIKE = 0.6


def paragraphs_of(text: str) -> list[str]:
    return text.split(BREAK) if text else []


def paragraph_edits(old: Sequence[str], new: Sequence[str]) -> Iterator[Hunk]:
    """One for each paragraph, but for a rewrite that merged or divided some."""
    for hunk in hunks(old, new):
        if hunk.new and len(hunk.new) != hunk.end - hunk.start:
            yield hunk
        else:
            for at in range(hunk.start, hunk.end):
                yield Hunk(at, at + 1, hunk.new[at - hunk.start : at - hunk.start + 1])


def rebased(edited: str, *, was: str, now: str, retold: bool = False) -> str:
    """Where both changed a sentence the edit prevails, unless all that it changed was deleted.

    Of turns that were `retold`, as by a swipe, only the edits of unchanged paragraphs are kept.
    """
    if now == was:
        return edited
    base = paragraphs_of(was)
    played = list(paragraph_edits(base, paragraphs_of(now)))
    lost = {at for one in played if retold or not one.new for at in _places(one)}

    def stands(edit: Hunk) -> bool:
        own = _places(edit)
        if retold:
            # A paragraph that was put in after what is lost is likely to be about it.
            return lost.isdisjoint(own or {edit.start - 1})
        return not own or not own <= lost

    edits = list(filter(stands, paragraph_edits(base, paragraphs_of(edited))))
    mended = {one.start: one.new[0] for one in played if _is_one_for_one(one)}
    edits = [
        Hunk(one.start, one.end, [_blended(base[one.start], one.new[0], mended[one.start])])
        if _is_one_for_one(one) and one.start in mended
        else one
        for one in edits
    ]
    rewritten = {at for edit in edits for at in _places(edit)}
    played = [i for i in played if not (i.new and _places(i) and _places(i) <= rewritten)]
    return BREAK.join(_applied(base, [*edits, *played])).strip()


def is_correction(was: str, now: str) -> bool:
    """Whether the paragraphs that differ have kept most of their words, as a swipe's have not."""
    base = paragraphs_of(was)
    changed = hunks(base, paragraphs_of(now))
    went = term_set(BREAK.join(one for hunk in changed for one in base[hunk.start : hunk.end]))
    came = term_set(BREAK.join(one for hunk in changed for one in hunk.new))
    return len(went & came) >= _ALIKE * max(len(went), len(came))


def _blended(was: str, edited: str, now: str) -> str:
    """One paragraph, by sentence."""
    base = pieces(was)
    edits = hunks(base, pieces(edited))
    rewritten = {at for edit in edits for at in _places(edit)}
    played = [one for one in hunks(base, pieces(now)) if rewritten.isdisjoint(_places(one))]
    return "".join(_applied(base, [*edits, *played])).rstrip()


def _applied(base: Sequence[str], changes: Sequence[Hunk]) -> list[str]:
    merged: list[str] = []
    at = 0
    for hunk in sorted(changes, key=lambda one: (one.start, one.end)):
        merged += [*base[at : hunk.start], *hunk.new]
        at = max(at, hunk.end)
    return [*merged, *base[at:]]


def _places(hunk: Hunk) -> set[int]:
    return set(range(hunk.start, hunk.end))


def _is_one_for_one(hunk: Hunk) -> bool:
    return len(hunk.new) == hunk.end - hunk.start == 1
