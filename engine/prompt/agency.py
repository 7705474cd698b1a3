"""Finds where the lead has begun to speak or decide for a player."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from engine.prompt.agency_echo import Said, read_said
from engine.prompt.agency_lines import prose_lines
from engine.prompt.agency_moves import ACT, DECIDE, FIRST_NAME, MARKS, SPEAKER, TELL, YOU, Clause
from engine.prompt.agency_names import Names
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
        return {name: read_said(text) for name, text in texts.items()}


@dataclass(frozen=True, slots=True)
class Overstep:
    start: int
    line_end: int
    repeats: bool = False
    """A labelled line that the rest of the reply can stand without."""


def label(names: Sequence[str]) -> str:
    """A pattern for "Name:" at the start of a line, in bold or not."""
    either = "|".join(map(re.escape, names))
    return rf"(?:\*\*(?:{either})(?:\*\*[:：]|[:：]\*\*)|(?:{either})[:：])"


def oversteps(
    text: str, guard: Guard, *, speaker: str = "", others: Sequence[str] = ()
) -> Iterator[Overstep]:
    """The first in each line. `others` of the cast may be told of, but given no words."""
    reader = _Reader(
        guard, Names(guard.players, speaker=speaker, others=others, free=guard.assisted)
    )
    for start, line in prose_lines(text):
        if found := reader.overstep(line, start):
            yield found


def settled(text: str, guard: Guard, *, others: Sequence[str] = ()) -> int:
    """How much of an unfinished reply nothing that follows could give to a player."""
    names = Names(guard.players, others=others, free=guard.assisted)
    earlier, _, line = text.rpartition("\n")
    if length := Paragraph(names.marked(line)).settled:
        return len(text) - len(line) + length
    above = earlier.rstrip().rfind("\n") + 1
    return above if _NAME_ALONE.fullmatch(names.marked(earlier[above:])) else len(text) - len(line)


class _Reader:
    """Reads the lines of one reply, in order."""

    def __init__(self, guard: Guard, names: Names) -> None:
        self._guard, self._names = guard, names
        self._opening, self._answering, self._begun = True, False, False
        self._replying, self._chatting, self._elsewhere = False, False, 0
        self._heading: tuple[str, int] | None = None
        """A name that stood alone on the line above, and where."""

    def overstep(self, line: str, offset: int) -> Overstep | None:
        if not line.strip():
            return None
        marked, heading, end = self._names.marked(line), self._heading, offset + len(line)
        alone = _NAME_ALONE.fullmatch(marked)
        self._heading = (alone[1], offset) if alone else None
        if found := self._labelled(line, marked, 0):
            return Overstep(offset, end, found.repeats)
        if self._guard.labels_only or _OFFERED.match(line):
            return None
        paragraph = Paragraph(marked)
        if heading and self._is_voiced(heading[0]) and paragraph.opens_untagged:
            return Overstep(heading[1], end, self._said(heading[0]).has_line(line))
        start = self._in_prose(line, marked, paragraph)
        self._begun, self._replying = True, any(span.quoted for span in paragraph.spans)
        return None if start is None else Overstep(offset + start, end)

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
        lenient = self._guard.labels_only or not self._is_player(who)
        repeats = not at and (lenient or self._said(who).has_line(line[found.end() :]))
        return Overstep(at, len(line), repeats)

    def _in_prose(self, line: str, marked: str, paragraph: Paragraph) -> int | None:
        # With no quotation marks, one who says "I" is talking to the player, not narrating.
        # So is one who opens with *grins*.
        talking, stars = bool(_EMOTE.match(line)), 0
        for at, span in enumerate(parts := paragraph.spans):
            words = line[span.start : span.end]
            if span.quoted:
                who, start, tagged = paragraph.speaker_of(at, replying=self._replying)
                voiced = self._is_voiced(who) if tagged else self._is_player(who)
                # A reply's first words are its speaker's, unless they are given to another.
                voiced = voiced and (tagged or self._begun or at > 0)
                if voiced and not self._said(who).has_line(words):
                    return start
                if not self._is_player(who):
                    self._opening, self._answering = False, True
                continue
            follows_stop = at and (parts[at - 1].ends_sentence or parts[at - 1].quoted)
            if follows_stop and self._labelled(line, marked, span.start):
                return span.start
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
                    return span.start + clause.start
                self._opening = self._opening and self._is_player(clause.who)
            self._elsewhere += not any(self._is_player(one.who) for one in paragraph.clauses[at])
        return None

    def _decides(self, clause: Clause, *, talking: bool, quotes: bool) -> bool:
        if not (clause.move and self._is_player(clause.who)):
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

    def _is_player(self, who: str) -> bool:
        if who == YOU:
            return bool(self._guard.players) and not self._guard.assisted
        return self._names.by_mark.get(who) in self._names.players

    def _is_voiced(self, who: str) -> bool:
        """Whether its words are for someone else to write."""
        return self._is_player(who) or (bool(who) and ord(who) >= FIRST_NAME)

    def _said(self, who: str) -> Said:
        return self._guard.echoes.get(self._names.by_mark.get(who, who)) or _SILENCE


_SILENCE = read_said("")
