"""Tells a script from prose, and one form of script from another."""

from collections import Counter
from collections.abc import Sequence

from engine.canon.reading.cast_list import cast_list_in
from engine.canon.reading.cues import Cue, Layout, cue_in, indent_of, layout_of
from engine.canon.reading.cutter import Cutter, entrances_in
from engine.canon.reading.draft import Draft
from engine.canon.reading.headings import Heading, heading_of, is_furniture
from engine.canon.reading.markup import cleaned
from engine.canon.reading.words import without_form
from engine.canon.work import Form, Text


def draft_of(text: Text) -> Draft | None:
    """None if it is not a script."""
    lines = cleaned(text.lines)
    cast, listed = cast_list_in(lines)
    # What comes before a cast list near the top is a title page, a preface or a table of contents.
    is_at_top = listed.stop < len(lines) / 2 and len(listed) > 1
    spoken = sum(
        cue.mark == "colon"
        for line in lines[: listed.start]
        if line and (cue := cue_in(line.strip()))
    )
    start = 0 if is_at_top and spoken * 10 <= listed.start else listed.start
    lines[start : listed.stop] = [""] * (listed.stop - start)
    headings: dict[int, Heading] = {}
    candidates: dict[int, Cue] = {}
    filled = 0
    for at, raw in enumerate(lines):
        if not (line := raw.strip()):
            continue
        filled += 1
        # Once the play has begun, "Prologue" is someone who speaks.
        is_speaker = len(candidates) > 20 and line.rstrip(".").lower() == "prologue"
        if not is_speaker and (heading := heading_of(line)):
            headings[at] = heading
        elif is_furniture(line):
            lines[at] = ""
        elif cue := cue_in(line):
            candidates[at] = cue
    levels = {heading.level for heading in headings.values()}
    layout = layout_of(lines, candidates, [entry.name for entry in cast])
    if "slug" in levels and not (layout and layout.mark in ("colon", "space")):
        layout = Layout("alone", _screenplay_cues(lines, candidates))
    is_staged = bool(cast) or "act" in levels or any(h.act for h in headings.values())
    is_filmed = "slug" in levels and layout is not None and len(layout.cues) * 50 > filled
    if layout is None or not (is_filmed or _is_script(layout, filled, is_staged)):
        return Draft(text, "play", [], cast, False) if cast and filled < 5 else None
    form: Form = "dialogue"
    if is_filmed:
        form = "screenplay"
    elif layout.mark != "colon" or (is_staged and ("act" in levels or entrances_in(lines))):
        form = "play"
    scenes = Cutter(lines, headings, layout, form).cut()
    return Draft(text, form, scenes, cast, abbreviates=layout.mark in ("stop", "alone"))


def _is_script(layout: Layout, filled: int, is_staged: bool) -> bool:
    uses = Counter(cue.labels for cue in layout.cues.values())
    regulars = [count for count in uses.values() if count > 1]
    if len(regulars) > 1 and sum(regulars) >= filled * (0.04 if is_staged else 0.1):
        return True
    is_plain = layout.mark in ("colon", "gap") or is_staged or all(u[0].isupper() for u in uses)
    return is_plain and len(layout.cues) >= filled * (0.15 if is_staged else 0.3) and bool(uses)


def _screenplay_cues(lines: Sequence[str], candidates: dict[int, Cue]) -> dict[int, Cue]:
    """A name in capitals, with a blank line above it and words right below."""
    found = {}
    for at, cue in candidates.items():
        line = lines[at].strip()
        below = lines[at + 1] if at + 1 < len(lines) else ""
        is_set_off = (
            not at or not lines[at - 1] or indent_of(lines[at]) > indent_of(lines[at - 1]) + 4
        )
        is_whole = cue.mark == "alone" or (
            cue.mark == "bracket" and line.rstrip(" ^").endswith(")")
        )
        is_name = line[0] == "@" or (
            without_form(cue.labels[0]).isupper() and not line.endswith(".")
        )
        if below and is_set_off and is_whole and is_name:
            found[at] = cue._replace(rest=cue.rest.rstrip(" ^"))
    return found
