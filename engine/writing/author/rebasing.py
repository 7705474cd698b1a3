"""Carrying a chapter's edits over to its played text as that is now."""

from collections.abc import Iterator, Sequence

from engine.writing.author.diffs import Hunk, hunks, sentences_of

_BREAK = "\n\n"


def rebased(edited: str, *, was: str, now: str) -> str:
    """What play has added comes in. Where it took something back, an edit of that goes too."""
    if now == was or now.startswith(was + _BREAK):
        return edited + now[len(was) :]
    base = was.split(_BREAK)
    played = hunks(base, now.split(_BREAK))
    losses = [one for one in played if _loses(base, one)]
    edits = [
        edit
        for whole in hunks(base, edited.split(_BREAK))
        for edit in _by_paragraph(whole)
        if not any(_touches(edit, loss) for loss in losses)
    ]
    rewritten = {at for edit in edits for at in range(edit.start, edit.end)}
    played = [one for one in played if rewritten.isdisjoint(range(one.start, one.end))]
    merged: list[str] = []
    at = 0
    for hunk in sorted([*edits, *played], key=lambda one: (one.start, one.end)):
        merged += [*base[at : hunk.start], *hunk.new]
        at = max(at, hunk.end)
    return _BREAK.join([*merged, *base[at:]]).strip()


def _loses(base: Sequence[str], hunk: Hunk) -> bool:
    left = set(sentences_of(_BREAK.join(hunk.new)))
    return not left.issuperset(sentences_of(_BREAK.join(base[hunk.start : hunk.end])))


def _by_paragraph(hunk: Hunk) -> Iterator[Hunk]:
    if len(hunk.new) != hunk.end - hunk.start:
        yield hunk
    else:
        yield from (Hunk(at, at + 1, [text]) for at, text in enumerate(hunk.new, hunk.start))


def _touches(edit: Hunk, loss: Hunk) -> bool:
    """A paragraph that was put in beside what is lost is likely to be about it."""
    if edit.start == edit.end:
        return loss.start <= edit.start <= loss.end
    return edit.start < loss.end and loss.start < edit.end
