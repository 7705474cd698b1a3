"""Making text that was cut short stand by itself."""

import re
from collections import Counter

_TAG = re.compile(r"<(/?)(\w[\w-]{0,40})(?: [^<>\n]{0,200})?>")
_EMPTY_TAGS = ("br", "hr", "img")
_MARKUP = re.compile(r"\*\*|(?<!^)\*|\*(?! )|~~|\|\||(?<!\w)_(?=\w)|(?<=\S)_(?!\w)|[()（）]")
_CLOSERS = {"(": ")", "（": "）"}
_STOPS = {",": ".", ";": ".", "，": "。", "；": "。"}


def rounded_off(text: str, *, mid_sentence: bool = False) -> str:
    """With a full stop, and whatever emphasis, brackets and tags it leaves open closed."""
    head, newline, line = text.rstrip().rpartition("\n")
    opened: list[re.Match[str]] = []
    for mark in _MARKUP.finditer(line):
        if opened and _CLOSERS.get(opened[-1][0], opened[-1][0]) == mark[0]:
            opened.pop()
        elif mark[0] not in _CLOSERS.values():
            opened.append(mark)
    end = len(line)
    while opened and not line[opened[-1].end() : end].strip():
        end = opened.pop().start()
    line = line[:end].rstrip() if line[:end].strip("> ") else ""
    if line[-1:] in _STOPS:
        line = line[:-1] + _STOPS[line[-1]]
    elif mid_sentence and line[-1:].isalnum():
        line += "." if line[-1].isascii() else "。"
    closers = "".join(_CLOSERS.get(mark[0], mark[0]) for mark in reversed(opened))
    return _with_tags_closed((head + newline + line + closers).strip())


def _with_tags_closed(text: str) -> str:
    opened: list[re.Match[str]] = []
    counts = Counter[str]()
    for tag in _TAG.finditer(text):
        if not tag[1] and tag[2].lower() not in _EMPTY_TAGS:
            opened.append(tag)
            counts[tag[2]] += 1
        elif counts[tag[2]]:
            while (name := opened.pop()[2]) != tag[2]:
                counts[name] -= 1
            counts[name] -= 1
    end = len(text)
    while opened and not text[opened[-1].end() : end].strip():
        end = opened.pop().start()
    return text[:end].rstrip() + "".join(f"</{tag[2]}>" for tag in reversed(opened))
