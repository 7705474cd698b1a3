"""A reply that was made for a browser, as Discord can show it."""

import re

from engine.models.visible import VisibleText
from engine.names import shorten
from engine.prompt.markup import html_to_markdown
from engine.prompt.panel_finding import find_panels
from engine.prompt.update_blocks import without_updates

MAX_SHOWN_LENGTH = 24_000

# An extension draws a whole page that stands in a code block. We have only its words to show.
_FENCED_PAGE = re.compile(
    r"```\w*+\s*+(<(?:!doctype html|html|head|body)\b(?:[^`]|`(?!``))*+)(?:```|\Z)", re.IGNORECASE
)
# Presets give their thinking tags names of their own, to keep them apart from the model's.
_OWN_THOUGHT = re.compile(
    r"<((?:think|cot\b|思考|思维)[\w~-]{0,30})>.*?(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL
)
_CODE_OR_TAG = re.compile(r"```.*?(?:```|\Z)|`[^`\n]++`|<(/?)(\w[\w-]{0,40})( [^<>\n]*+)?>", re.S)


def without_thoughts(text: str) -> str:
    visible = VisibleText()
    visible.add(text)
    visible.end(complete=True)
    return _OWN_THOUGHT.sub("", visible.text)


def has_page(text: str) -> bool:
    return _FENCED_PAGE.search(text) is not None


def shown_text(text: str, *, for_browser: bool = True) -> str:
    """Unless it is `for_browser`, unknown tags and pages in code blocks are meant to be seen."""
    if "<" in text:
        text = without_updates(text)
        text = html_to_markdown(_FENCED_PAGE.sub(r"\1", text) if for_browser else text)
        text = _unwrapped(text) if for_browser else text
    return shorten(text.strip(), MAX_SHOWN_LENGTH)


def _unwrapped(text: str) -> str:
    """A browser hides tags that it does not know. Those of a status stay, to mark its panel."""
    tags = [found for found in _CODE_OR_TAG.finditer(text) if found[2]]
    paired = {tag[2] for tag in tags if tag[1]} & {tag[2] for tag in tags if not tag[1]}
    if not paired:
        return text
    in_panels = {at for one in find_panels(text) if one.tag for at in range(one.start, one.end)}
    hidden = {tag.start() for tag in tags if tag[2] in paired} - in_panels
    bare = _CODE_OR_TAG.sub(lambda found: "" if found.start() in hidden else found[0], text)
    return re.sub(r"\n{3,}", "\n\n", bare)
