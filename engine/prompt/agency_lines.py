"""A reply as lines of prose, and a line as narration and speech."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_ASIDE_TAG = re.compile(
    r"<(/?)(?:[\w-]{0,20}?(?:stat(?:us|s|e)|tracker|panel|info|inventory|sheet|summary|状态|面板)"
    r"[\w-]{0,20}|(?:think|cot\b|思考|思维)[\w~-]{0,30}|details|table|hud)(?: [^<>]{0,200})?>",
    re.IGNORECASE,
)
_PANEL_HEADING = re.compile(
    r"[\W_]{0,12}(?:\w{1,12} ){0,2}(?:status|stats|party|inventory|initiative|scores?|players"
    r"|roster|health|conditions?|affinity|relationships?|turn order|standings)"
    r"(?: \w{1,12})?[^\w.!?\"]{0,12}"
    r"|[\W_]{0,12}\w{0,4}(?:状态|属性|面板|队伍|好感度?|背包|物品|积分)\w{0,2}[^\w。！？”]{0,12}",
    re.IGNORECASE,
)
_QUOTE = re.compile(
    r"""(?<![A-Za-z\d])"[^"“”]*+["”]?|“[^”"]*+[”"]?|「[^」]*+」?|『[^』]*+』?|«[^»]*+»?"""
    r"""|(?<![\w.,!?…*'’])['‘](?=[A-Z\u3400-\u9fff])(?:[^'’]|(?<=\w)['’](?=[\w ]))*+['’]?"""
)
_SENTENCE_END = re.compile(
    r"(?<!\b[MD]r)(?<!\bMrs)(?<!\b[MS][st])(?<![.!?…])[.!?…]++[*_)]*+(?=\s|$)|[。！？]++[*_）]*+"
)
_SPEECH_END = re.compile(r"[.,!?…—~。，！？～-][*_]*.?$")
_SAYS = re.compile(
    r"(?:\b(?:sa(?:y|id)|whisper|mutter|shout|answer|repl[yi])(?:e?[sd])?|[说道问答喊])$"
)
_WORDY = re.compile(r"[^\W_]|[\ue000-\uf8ff]")
_LONGEST_TITLE = 40
_LONGEST_HEADING = 60


@dataclass(frozen=True, slots=True)
class Span:
    """A quotation, or narration up to the next quotation or full stop."""

    start: int
    end: int
    quoted: bool
    ends_sentence: bool = False


def prose_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each with its position. Code, thoughts and status panels are left out."""
    start, fenced, asides, listed = 0, False, 0, None
    for line in text.split("\n"):
        fenced ^= line.count("```") % 2 == 1
        begins, was_aside = 0, asides > 0
        for tag in _ASIDE_TAG.finditer(line):
            asides, begins = max(0, asides - 1) if tag[1] else asides + 1, tag.end()
        if len(line) < _LONGEST_HEADING and _PANEL_HEADING.fullmatch(line):
            listed = 0
        elif not line.strip():
            listed = None if listed else listed
        elif listed is not None and re.search("[:：|]", line) and not re.search('["“「]', line):
            listed += 1
        elif not (fenced or asides or (was_aside and not begins)):
            listed = None
            yield start + begins, line[begins:]
        start += len(line) + 1


def spans(line: str) -> Iterator[Span]:
    at = 0
    for quote in _QUOTE.finditer(line):
        before = line[max(at, quote.start() - 12) : quote.start()].rstrip(" *_")
        inline = bool(before) and before[-1].isalnum() and not _SAYS.search(before)
        # The name of an inn, or a word held at arm's length.
        titled = len(quote[0]) < _LONGEST_TITLE and not _SPEECH_END.search(quote[0])
        if inline and titled and _is_closed(quote[0]):
            continue
        yield from _narration(line, at, quote.start())
        yield Span(quote.start(), quote.end(), quoted=True)
        at = quote.end()
    yield from _narration(line, at, len(line))


def _narration(line: str, start: int, end: int) -> Iterator[Span]:
    for stop in _SENTENCE_END.finditer(line, start, end):
        if _WORDY.search(line, start, stop.start()):
            yield Span(start, stop.end(), quoted=False, ends_sentence=True)
        start = stop.end()
    if _WORDY.search(line, start, end):
        yield Span(start, end, quoted=False)


def open_quote(text: str) -> str:
    """The mark that began a quotation which the text ends inside, if it does."""
    line = text[text.rfind("\n") + 1 :]
    quotes = [found[0] for found in _QUOTE.finditer(line) if found.end() == len(line)]
    return quotes[0][0] if quotes and not _is_closed(quotes[0]) else ""


def _is_closed(quote: str) -> bool:
    return len(quote) > 1 and quote[-1] in "\"”」』»'’"
