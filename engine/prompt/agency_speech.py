"""Whom a paragraph gives each of its quotations to."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from engine.prompt import agency_chinese, agency_english
from engine.prompt.agency_lines import spans
from engine.prompt.agency_moves import ACT, MARKS, SPEAKER, THEY, VOICE, YOU, Clause

_CHINESE = re.compile("[\u3400-\u9fff]")
_ANOTHER = re.compile(r"\b(?:him|them|her(?! [a-z])|(?:at|to|towards?) (?:the|an?))\b|[他她]")
_THEM = re.compile(
    rf"(?!{SPEAKER})[{MARKS}]|\b(?:[Yy]our?|group|party|pair|both|three of|two of)\b"
    r"|[你您]|[两二三几众行]人"
)
_PRONOUN = re.compile(r"\b(?:[Hh](?:e|is|er)|[Ss]he|[Tt]hey)\b|[他她]")
_LONGEST_BEAT = 200
_LONGEST_KEPT = 400


class Attribution(NamedTuple):
    who: str
    start: int
    """Of the speech, or of the words that lead into it."""
    tagged: bool = True
    """Otherwise it is only whoever acted last."""


class Paragraph:
    """One line of prose, with its names marked."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.spans = list(spans(text))
        self.clauses: list[Sequence[Clause]] = []
        self._beats: list[str] = []
        """For each span, the one whose doing it is, if speech after it would be theirs."""
        topic = ""
        for span in self.spans:
            words = text[span.start : span.end]
            read = [] if span.quoted else _read(words)
            # "She" is a player only after a sentence about that player alone.
            read = [one.of(topic) if one.who == THEY else one for one in read]
            self.clauses.append(read)
            self._beats.append(beat := _beat(words, read))
            if not span.quoted:
                alone = not _ANOTHER.search(words) and all(one.manner == "gesture" for one in read)
                topic = beat if alone and beat != YOU else ""

    def settled(self, *, named: bool) -> int:
        """Speech waits for the sentence after it, and a gesture for what it may introduce.

        `named` if the reply has named a player, for whom "she" could then stand.
        """
        whole = len(self._text) - (not self._text.endswith(("。", "！", "？")))
        ended = [at for at, one in enumerate(self.spans) if one.ends_sentence and one.end <= whole]
        if ended and self._beats[ended[-1]] not in ("", SPEAKER):
            ended.pop()
        while ended and self._may_lead_in(ended[-1], named=named):
            ended.pop()
        return self.spans[ended[-1]].end if ended else 0

    def mentions_players(self, at: int) -> bool:
        span, subjects = self.spans[at], {one.who for one in self.clauses[at]}
        return bool(subjects - {"", SPEAKER} or _THEM.search(self._text, span.start, span.end))

    def _may_lead_in(self, at: int, *, named: bool) -> bool:
        """Whether it may be about a player, and speech follows it or yet could."""
        span, following = self.spans[at], self.spans[at + 1 : at + 2]
        pronoun = named and _PRONOUN.search(self._text, span.start, span.end)
        return bool(pronoun or self.mentions_players(at)) and all(one.quoted for one in following)

    @property
    def opens_untagged(self) -> bool:
        """With speech that it gives to no one."""
        return bool(self.spans) and self.spans[0].quoted and self._tagged(0) is None

    def speaker_of(self, at: int, *, replying: bool) -> Attribution:
        """`replying` if someone spoke in the paragraph before, so that it is another's turn."""
        quote = self.spans[at]
        if not (at and self.clauses[at - 1]):
            if (who := self._tagged(at)) is None and not at:
                return Attribution(self._acting_after(replying), quote.start, tagged=False)
            return Attribution(who or "", quote.start)
        lead, last, beat = self.spans[at - 1], self.clauses[at - 1][-1], self._beats[at - 1]
        start = lead.start + last.start
        if not lead.ends_sentence and (last.manner in ("speech", "gesture") or beat):
            return Attribution(last.who, start, last.manner == "speech")
        if (who := self._tagged(at)) is not None:
            return Attribution(who, start if who == beat else quote.start)
        # No one calls themselves by name.
        if beat and not last.attends and self._text.find(beat, quote.start, quote.end) < 0:
            return Attribution(beat, start, tagged=False)
        return Attribution("", quote.start)

    def _acting_after(self, replying: bool) -> str:
        """A paragraph that opens with speech and a named person's gesture is that person's."""
        if len(self.spans) < 2 or not (after := self.clauses[1]):
            return ""
        who, first = self._beats[1], after[0]
        if replying and first.manner != "passive" and not first.attends:
            doing = first.manner == "gesture" or first.move or who
            return (
                first.who if doing and self._text.find(first.who, 0, self.spans[0].end) < 0 else ""
            )
        gesture = first.manner == "gesture" and first.who == who != YOU and not first.attends
        return who if gesture and self._text.find(who, 0, self.spans[0].end) < 0 else ""

    def _tagged(self, at: int) -> str | None:
        """Whom the words after the quotation give it to, if they give it to anyone."""
        if at + 1 == len(self.spans) or not (after := self.clauses[at + 1]):
            return None
        quote, tag = self.spans[at : at + 2]
        words, stop = self._text[tag.start : tag.end].strip(" *_"), self._text[quote.end - 2]
        chinese = bool(_CHINESE.search(words))
        if stop in ",，" or words[:1].islower():
            thought = after[0].words.startswith("think")
            return "" if after[0].manner == "passive" and not thought else after[0].who
        leads_on = not tag.ends_sentence and at + 2 < len(self.spans)
        if leads_on and (words.endswith((":", "：")) or (stop in "?." and not chinese)):
            return None
        for clause in after[: 3 if chinese else 1]:
            if clause.words == VOICE or (clause.manner == "speech" and not clause.addresses):
                return clause.who
        grammar = agency_chinese if chinese else agency_english
        return "" if not after[0].who and grammar.has_speech(words) else None


def _read(sentence: str) -> Sequence[Clause]:
    return (_read_once if len(sentence) <= _LONGEST_KEPT else _parse)(sentence)


def _parse(sentence: str) -> Sequence[Clause]:
    grammar = agency_chinese if _CHINESE.search(sentence) else agency_english
    return tuple(grammar.clauses(sentence))


# A reply is read again from its start as it grows.
_read_once = lru_cache(maxsize=4_096)(_parse)


def _beat(words: str, read: Sequence[Clause]) -> str:
    """What "you" do is often the scene's setting, so of that only a gesture counts."""
    if not read or len(words) > _LONGEST_BEAT or (last := read[-1]).manner == "passive":
        return ""
    if last.manner:
        return last.who
    alone = len(re.findall(f"[{MARKS}]", words)) == 1 and not _ANOTHER.search(words)
    return last.who if alone and last.who != YOU and last.move in (None, ACT) else ""
