"""Status blocks in a reply, which are drawn as panels and are no part of its prose.

A reply is stored with its blocks, and they are set apart whenever it is drawn or sent.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from engine.prompt.panel_finding import Panel, find_panels, may_enclose
from engine.prompt.panel_rows import cells, may_have_rows

_HALF_A_MARK = re.compile(r"(?:</?[\w-]{0,40}|^<[\w-]{1,40}>|^`{1,3}\w{0,12})\Z", re.MULTILINE)


def split_panels(text: str) -> tuple[str, list[Panel]]:
    """The prose, and the panels to draw. Of two editions of one, the later holds."""
    found = find_panels(text)
    latest = {panel.kind: panel for panel in found if panel.rows}
    return _around(text, found), list(latest.values())


def without_panels(text: str) -> str:
    """The prose alone. Text with no panel is unchanged."""
    return _prose(text) if may_enclose(text) or may_have_rows(text) else text


# Every turn asks again about all that the prompt holds.
@lru_cache(maxsize=2048)
def _prose(text: str) -> str:
    return _around(text, find_panels(text))


def prose_so_far(text: str) -> str:
    """Of a text that is still being written, without an end that may yet become a panel."""
    if half := _HALF_A_MARK.search(text, max(len(text) - 50, 0)):
        text = text if half[0][0] == "`" and text.count("```") % 2 == 0 else text[: half.start()]
    return _around(text, find_panels(text, unfinished=True)).rstrip()


def gap_after_panel(so_far: str, more: str) -> str:
    """What keeps a continuation out of the last value of a panel, if `so_far` ends in one."""
    panels = find_panels(so_far)
    if not panels or so_far[panels[-1].end :].strip():
        return ""
    if panels[-1].closed:
        return "\n\n"
    first, _, rest = more.partition("\n")
    if cells(first) or first.startswith(("</", "```")):
        return "\n"
    broken_off = first[:1].islower() or cells(rest.partition("\n")[0]) or rest.startswith("</")
    # With story after it, it takes a rule to show that it is still a panel.
    return "" if broken_off else "\n\n---\n\n" if panels[-1].unmarked else "\n\n"


def open_panel(so_far: str) -> str:
    """The panel that a text ends in, if a continuation could be more of it."""
    last = find_panels(so_far)[-1:]
    ends_in_it = last and not (last[0].closed or so_far[last[0].end :].strip())
    return so_far[last[0].start :] if ends_in_it else ""


def added_to(so_far: str, text: str) -> str:
    """What a continuation adds, with the whole of any panel that it completes."""
    if not (so_far and text.startswith(so_far)):
        return text
    completed = (one.start for one in find_panels(text) if one.start < len(so_far) < one.end)
    return text[next(completed, len(so_far)) :].lstrip()


def _around(text: str, panels: Sequence[Panel]) -> str:
    if not panels:
        return text
    starts, ends = [0, *(one.end for one in panels)], [*(one.start for one in panels), len(text)]
    pieces = (text[start:end].strip() for start, end in zip(starts, ends, strict=True))
    return "\n\n".join(filter(None, pieces))
