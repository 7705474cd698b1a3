"""A model's plain output as prose and format blocks, without what no reader should see."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from engine.names import name_key
from engine.prompt.panel_finding import STATUS_TAG, find_panels
from engine.tavern.shown import without_thoughts

_UNSEEN = re.compile(
    r"<!--.*?(?:-->|\Z)"
    r"|<(?P<tag>reasoning|scratchpad|(?<=^<)plan(?:ning)?"
    r"|(?:tool|function)[_-]?(?:calls?|use|results?"
    r"|responses?|outputs?)|search_results?)(?: [^<>\n]{0,200})?>.*?(?:</(?P=tag)>|\Z)"
    r"|^\[?(?:(?:tool|function) (?:call|result|response|output)|工具(?:调用|结果|返回))"
    r"[\]:：][^\n]*+",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_TAG = re.compile(r"<(?P<closes>/?)(?P<name>[^\W\d][\w-]{0,40})(?: [^<>\n]{0,200})?(?P<empty>/?)>")
_FENCE_BEFORE = re.compile(r"```\w{0,20}\n\Z")
_OF_PROSE = re.compile(
    r"content|draft|reply|response|answer|story|narrati(?:ve|on)|main_?text|text|output|正文"
    r"|[abipqsu]|br|hr|em|strong|span|font|small|img"
    # HTML that is drawn as bare words, which no reader could tell from the story.
    r"|summary|center|section|article|main|header|footer|aside|blockquote|h[1-6]",
    re.IGNORECASE,
)
_OF_FORMAT = re.compile(r"options|details|update\w{0,10}|initvar|json_?patch", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    is_block: bool = False
    kind: str = ""
    """Of a block that a later one of its kind replaces."""
    closer: str = ""
    """What an open block lacks."""


def pieces_of(text: str) -> list[Piece]:
    """Joined, they are the text that is meant to be seen."""
    text = _UNSEEN.sub("", without_thoughts(text) if "<" in text else text)
    found, at = [], 0
    for panel in find_panels(text):
        found.append((panel.start, panel.end, name_key(panel.tag or panel.kind[0]) or "status"))
    # The variables that an update block sets may look like a status.
    tagged = list(_tagged(text))
    spans = sorted([*found, *tagged], key=lambda span: (span[0], -span[1], not span[2]))
    pieces = []
    for start, end, kind in spans:
        if start >= at:
            block = text[start:end]
            pieces += [Piece(text[at:start]), Piece(block, True, kind, _closer(block))]
            at = end
    return [piece for piece in (*pieces, Piece(text[at:])) if piece.text]


def _tagged(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each element begins and ends, and its kind."""
    opened: dict[str, list[re.Match[str]]] = {}
    for tag in _TAG.finditer(text):
        name = tag["name"].lower()
        if _OF_PROSE.fullmatch(name):
            continue
        if tag[0].endswith("/>"):
            yield *tag.span(), ""
        elif not tag["closes"]:
            opened.setdefault(name, []).append(tag)
        elif opened.get(name):
            start, end = opened[name].pop().start(), tag.end()
            fence = _FENCE_BEFORE.search(text, max(start - 24, 0), start)
            if fence and text.startswith("\n```", end):
                start, end = fence.start(), end + 4
            yield start, end, _kind(name)
    for name, tags in opened.items():
        if tags and _OF_FORMAT.fullmatch(name):
            yield tags[0].start(), len(text), _kind(name)


def _kind(tag: str) -> str:
    return tag if tag == "options" or STATUS_TAG.fullmatch(tag) else ""


def _closer(block: str) -> str:
    if block.count("```") % 2:
        return "\n```"
    tag = _TAG.search(block)
    if not tag or tag[0].endswith("/>") or f"</{tag['name']}".lower() in block.lower():
        return ""
    return f"\n</{tag['name']}>"
