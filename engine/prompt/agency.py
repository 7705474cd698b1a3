"""Finds where the lead has begun to speak or decide for a player."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from engine.prompt.agency_cues import Cues
from engine.prompt.agency_echo import Said, read_said
from engine.prompt.agency_lines import Span, prose_lines
from engine.prompt.agency_moves import ACT, DECIDE, FIRST_NAME, MARKS, SPEAKER, TELL, YOU, Clause
from engine.prompt.agency_names import Names
from engine.prompt.agency_odds import is_likely
from engine.prompt.agency_speech import Paragraph

_LABEL = re.compile(
    rf"[ \t*]*+(?P<listed>(?:[->•] )?)\**+(?P<bracket>[\[【<])?"
    rf"(?P<who>[{MARKS}]|(?i:you|user|player|\{{\{{user\}}\}})|你|玩家|用户)[ *]*+"
    rf"(?:(?:and|[&和与、]) *+[{MARKS}][ *]*+)*+(?:[(（][^()（）]{{0,40}}[)）][ *]*+)?"
    r"(?:[\]】>]?\**+[:：]|(?(bracket)[\]】>]|[—–-] (?=(?:I|We)\b)))\**+"
)
_PERSONAL = re.compile(r"\bI\b|\b[Ww]e\b|[我咱]|[吧吗呢啊][。！？]|[!！]")
# What follows a name in a list of conditions, or when the game master turns to that player.
_ABOUT_THEM = re.compile(
    r"(?:(?:badly|lightly) )?(?:poisoned|prone|stunned|unhurt|unharmed|wounded|injured|healthy"
    r"|unconscious|bleeding|exhausted|中毒|[受轻重]伤|倒地|无恙|健康|昏迷|正常)[^.!?。！？]*$"
    r"|what (?:do|will) you do\?|(?:it's )?your (?:move|turn)\b|roll (?:for|a)\b|轮到你",
    re.IGNORECASE,
)
_FIGURES = re.compile(
    r"\d ?/ ?\d|\d%|\||(?<!\w)[+-]\d|(?<![a-z])(?:hp|mp|xp|ac|lv)(?![a-z])|生命值|体力|好感|[❤♥]"
    r"|^(?!.*(?:\b(?:i|we|you)\b|[我你.!?。！？])).*\d",
    re.IGNORECASE,
)
_OFFERED = re.compile(r"\s*(?:[-•+|]|\* |\(?(?:\d{1,2}|[A-E])[.)、）]|#)")
_FIRST_PERSON = re.compile(r"[^:：]*?(?:\b(?:I|[Mm]e|[Mm]y)\b|我)")
_NAME_ALONE = re.compile(rf"[\s*#>\[【]*+([{MARKS}])[\s*\]】:：]*+")
_CHATTY = re.compile(r"[!！]\W{0,4}$|[呀啦嘛哦啊呢吧]\W{0,4}$|\b(?:[Ww]e|[Oo]ur|us)\b")
_EMOTE = re.compile(r"\s*\*(?!you)[a-z]+s\b[^*]{0,80}\*")
_QUESTION = re.compile(r"[?？][!！*_)）\s]*$")
# The first half of such a sentence gives the player's reasons, and goes with the deed.
_REASONS = re.compile(
    r"[\s*（(]*(?:(?:But |And )?(?:[Ii]t(?:['’]s| is| was| takes| took)|[Tt]here(?:['’]s| is| was)"
    r"|[Yy]our|Curiosity|Something (?:in|about))\b"
    r"|虽[然说]|尽管|犹豫|思[来前]|权衡|事[到已]|想[到了来]|既然)"
)
# Its other findings are only cues.
_SURE = ("label", "tag", "decision")
_FIGURES_READ = 120
_OTHER_SENTENCES = 2


@dataclass(frozen=True)
class Guard:
    players: Sequence[str]
    """Those whom the reply may not speak for."""
    said: Mapping[str, str] = field(default_factory=dict)
    """What each of them gave this turn, which the reply may retell."""
    assisted: Sequence[str] = ()
    """Those who asked to have their move played. "You" is then one of them."""
    labels_only: bool = False
    """A preset may want the player written for. Even so, a reply holds no message of theirs."""

    @cached_property
    def echoes(self) -> dict[str, Said]:
        """By name, and all together for "you"."""
        texts = {**self.said, YOU: "\n".join(self.said.values())}
        read = {text: read_said(text) for text in set(texts.values())}
        return {name: read[text] for name, text in texts.items()}

    def names(self, speaker: str, others: Sequence[str] = ()) -> Names:
        return _names(tuple(self.players), speaker, tuple(others), tuple(self.assisted))


@lru_cache(maxsize=1_024)
def _names(
    players: tuple[str, ...], speaker: str, others: tuple[str, ...], free: tuple[str, ...]
) -> Names:
    return Names(players, speaker=speaker, others=others, free=free)


@dataclass(frozen=True, slots=True)
class Overstep:
    start: int
    line_end: int
    repeats: bool = False
    """A labelled line that the rest of the reply can stand without."""


@dataclass(frozen=True, slots=True)
class Suspect:
    """A line, a sentence or a quotation that may overstep."""

    overstep: Overstep
    end: int
    cues: set[str] | None = None
    """None if the grammar is sure of it."""


class _Finding(NamedTuple):
    """What the grammar makes of a sentence or a quotation."""

    start: int
    kind: str


def label(names: Sequence[str]) -> str:
    """A pattern for "Name:" at the start of a line, in bold or not."""
    either = "|".join(map(re.escape, names))
    return rf"(?:\*\*(?:{either})(?:\*\*[:：]|[:：]\*\*)|(?:{either})[:：])"


def oversteps(
    text: str, guard: Guard, *, speaker: str = "", others: Sequence[str] = ()
) -> Iterator[Overstep]:
    """In order. `others` of the cast may be told of, but given no words."""
    for one in suspects(text, guard, speaker=speaker, others=others):
        if one.cues is None or is_likely(one.cues):
            yield one.overstep


def suspects(
    text: str, guard: Guard, *, speaker: str = "", others: Sequence[str] = ()
) -> Iterator[Suspect]:
    reader = _Reader(guard, guard.names(speaker, others))
    for start, line in prose_lines(text):
        if line.strip():
            yield from reader.read(line, start)


def settled(text: str, guard: Guard, *, others: Sequence[str] = ()) -> int:
    """How much of an unfinished reply nothing that follows could give to a player."""
    names = guard.names("", others)
    earlier, _, line = text.rpartition("\n")
    if length := Paragraph(names.marked(line)).settled(named=names.names_a_player(text)):
        return len(text) - len(line) + length
    above = earlier.rstrip().rfind("\n") + 1
    return above if _NAME_ALONE.fullmatch(names.marked(earlier[above:])) else len(text) - len(line)


class _Reader:
    """Reads the lines of one reply, in order."""

    def __init__(self, guard: Guard, names: Names) -> None:
        self._guard, self._names, self._cues = guard, names, Cues(names, self._said)
        self._opening, self._answering, self._begun = True, False, False
        self._replying, self._chatting, self._elsewhere = False, False, 0
        self._heading: tuple[str, int] | None = None
        """A name that stood alone on the line above, and where."""

    def read(self, line: str, offset: int) -> list[Suspect]:
        marked, heading, end = self._names.marked(line), self._heading, offset + len(line)
        alone = _NAME_ALONE.fullmatch(marked)
        self._heading = (alone[1], offset) if alone else None
        if found := self._labelled(line, marked, 0):
            return [Suspect(Overstep(offset, end, found.repeats), end)]
        if self._guard.labels_only or _OFFERED.match(line):
            return []
        paragraph = Paragraph(marked)
        if heading and self._is_voiced(heading[0]) and paragraph.opens_untagged:
            return [Suspect(Overstep(heading[1], end, self._said(heading[0]).has_line(line)), end)]
        spans = paragraph.spans
        findings: dict[Span, list[_Finding]] = defaultdict(list)
        for finding in self._in_prose(line, marked, paragraph):
            at = bisect_right(spans, finding.start, key=lambda span: span.end)
            findings[spans[at]].append(finding)
        self._begun, self._replying = True, any(span.quoted for span in spans)
        # The odds were fitted to replies, and know no scene that answers no one.
        cued = dict(self._cues.of(marked, paragraph)) if any(self._guard.said.values()) else {}
        suspected = []
        for span in (one for one in spans if one in findings or one in cued):
            start = min((one.start for one in findings[span]), default=span.start)
            cues = _with_findings(cued.get(span), findings[span])
            suspected.append(Suspect(Overstep(offset + start, end), offset + span.end, cues))
        return suspected

    def _labelled(self, line: str, marked: str, at: int) -> Overstep | None:
        if not (found := _LABEL.match(marked, at)):
            return None
        who = found["who"] if found["who"] in self._names.by_mark else YOU
        if found["who"] == SPEAKER or not self._is_voiced(who):
            return None
        words = line[found.end() : found.end() + _FIGURES_READ].strip()
        spoken = words.startswith(('"', "“", "「"))
        tabular = found["listed"] or _FIGURES.search(words) or _ABOUT_THEM.match(words)
        if tabular and not (spoken or _PERSONAL.search(words)):
            return None
        lenient = self._guard.labels_only or not self._names.is_player(who)
        repeats = not at and (lenient or self._said(who).has_line(line[found.end() :]))
        return Overstep(at, len(line), repeats)

    def _in_prose(self, line: str, marked: str, paragraph: Paragraph) -> Iterator[_Finding]:
        # With no quotation marks, one who says "I" is talking to the player, not narrating.
        # So is one who opens with *grins*.
        talking, stars = bool(_EMOTE.match(line)), 0
        for at, span in enumerate(parts := paragraph.spans):
            words = line[span.start : span.end]
            if span.quoted:
                who, start, tagged = paragraph.speaker_of(at, replying=self._replying)
                voiced = self._is_voiced(who) if tagged else self._names.is_player(who)
                # A reply's first words are its speaker's, unless they are given to another.
                voiced = voiced and (tagged or self._begun or at > 0)
                if voiced and not self._said(who).has_line(words):
                    yield _Finding(
                        start, "tag" if tagged or not self._names.is_player(who) else "beat"
                    )
                if not self._names.is_player(who):
                    self._opening, self._answering = False, True
                continue
            follows_stop = at and (parts[at - 1].ends_sentence or parts[at - 1].quoted)
            if follows_stop and self._labelled(line, marked, span.start):
                yield _Finding(span.start, "label")
            talking = talking or bool(_FIRST_PERSON.match(words))
            acted = (stars + words.lstrip().startswith("*")) % 2 == 1
            self._chatting = self._chatting or talking or bool(_CHATTY.search(words))
            # Only narration tells of deeds, and a reply with neither stars nor quotes may be chat.
            narrated = acted or self._answering or not self._chatting
            stars += words.count("*")
            quotes = any(one.quoted for one in parts[max(at - 1, 0) : at + 2])
            # The words that it announces are on the next line.
            announces = at + 1 == len(parts) and words.rstrip(" *_").endswith((":", "："))
            for clause in () if _QUESTION.search(words[-20:]) else paragraph.clauses[at]:
                if announces and clause.manner == "speech":
                    clause = replace(clause, move=clause.move or TELL)
                if clause.move is ACT and not narrated:
                    clause = replace(clause, move=None)
                if self._decides(clause, talking=talking and not acted, quotes=quotes):
                    assert clause.move
                    start = span.start + clause.start * (not _REASONS.match(words))
                    yield _Finding(
                        start, "decision" if clause.move is DECIDE else clause.move.weight
                    )
                self._opening = self._opening and self._names.is_player(clause.who)
            self._elsewhere += not any(
                self._names.is_player(one.who) for one in paragraph.clauses[at]
            )

    def _decides(self, clause: Clause, *, talking: bool, quotes: bool) -> bool:
        if not (clause.move and self._names.is_player(clause.who)):
            return False
        if talking and clause.who == YOU and clause.move is not DECIDE:
            return False
        if quotes and clause.manner == "speech" and not clause.addresses:
            return False
        # A scene that answers no one has to put the players somewhere.
        prompted = self._answering or any(self._guard.said.values())
        if not prompted and clause.move.weight in ("errand", "act"):
            return False
        said = self._said(clause.who)
        # A reply retells a move first, and then goes on to what comes of it.
        moved_on = self._answering or self._elsewhere >= _OTHER_SENTENCES
        return not said.has_move(clause, opening=self._opening, moved_on=moved_on)

    def _is_voiced(self, who: str) -> bool:
        """Whether its words are for someone else to write."""
        return self._names.is_player(who) or (bool(who) and ord(who) >= FIRST_NAME)

    def _said(self, who: str) -> Said:
        return self._guard.echoes.get(self._names.by_mark.get(who, who)) or _SILENCE


def _with_findings(cues: set[str] | None, found: Sequence[_Finding]) -> set[str] | None:
    """None where the grammar has the last word."""
    if cues is None or any(one.kind in _SURE for one in found):
        return None
    return {*cues, *(f"found {one.kind}" for one in found), f"findings {min(len(found), 2)}"}


_SILENCE = read_said("")
