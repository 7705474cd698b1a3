"""Carrying the edits of some turns over to their played text as that is now."""

from collections.abc import Iterator, Sequence

from engine.writing.author.diffs import Hunk, hunks

BREAK = "\n\n"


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
    """Where both changed a paragraph the edit prevails, unless all that it changed was deleted.

    Of turns that were `retold`, as by a swipe, only the edits of unchanged paragraphs are kept.
    """
    if now == was:
        return edited
    base = paragraphs_of(was)
    played = list(paragraph_edits(base, paragraphs_of(now)))
    lost = {at for one in played if retold or not one.new for at in range(one.start, one.end)}

    def stands(edit: Hunk) -> bool:
        own = set(range(edit.start, edit.end))
        if retold:
            # A paragraph that was put in after what is lost is likely to be about it.
            return lost.isdisjoint(own or {edit.start - 1})
        return not own or not own <= lost

    edits = list(filter(stands, paragraph_edits(base, paragraphs_of(edited))))
    rewritten = {at for edit in edits for at in range(edit.start, edit.end)}
    played = [one for one in played if not one.new or not _is_within(one, rewritten)]
    merged: list[str] = []
    at = 0
    for hunk in sorted([*edits, *played], key=lambda one: (one.start, one.end)):
        merged += [*base[at : hunk.start], *hunk.new]
        at = max(at, hunk.end)
    return BREAK.join([*merged, *base[at:]]).strip()


def _is_within(hunk: Hunk, places: set[int]) -> bool:
    return hunk.start < hunk.end and places.issuperset(range(hunk.start, hunk.end))
