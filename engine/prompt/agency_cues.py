"""What can be seen of a sentence that may give a player words or deeds, for `agency_odds`."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from engine.prompt.agency_echo import Said, content_words, roots, stem
from engine.prompt.agency_english_verbs import verb_class
from engine.prompt.agency_lines import Span
from engine.prompt.agency_moves import MARKS, YOU
from engine.prompt.agency_names import Names
from engine.prompt.agency_speech import Paragraph

# In a sentence's tokens, a player and anyone else who is named.
_PLAYER, _OTHER = "P", "S"
_TOKEN = re.compile(r"[a-z]+|[\u3400-\u9fff]|[PS]|[,，:：?？]")
_MARK = re.compile(f"[{MARKS}]")
_SECOND_PERSON = re.compile(r"\byou(r)?\b|[你您]们?")
_THIRD_PERSON = frozenset([_OTHER, "he", "she", "his", "her", "他", "她"])
_FIRST_PERSON = frozenset(["i", "me", "my", "we", "我"])
_PRONOUNS = frozenset(["he", "she", "他", "她"])
_OWN = ("player", "later", "pronoun")
_PRONOUN_WITHIN = 6
# A sentence that calls itself a reflex or an accident is left to the grammar.
_REFLEX = re.compile("accident|instinct|reflex|involuntar|下意识|本能|不由|不自觉|不小心|不慎")
_LONGEST_READ = 300
_WORDS_AFTER_PLAYER = 3
_WORDS_OF_TAG = 8


class Cues:
    """Reads the paragraphs of one reply, in order.

    Narration is judged by what came before it, and by whether speech follows. Speech is judged by
    the sentence after it too. `Paragraph.settled` waits for as much.
    """

    def __init__(self, names: Names, said_by: Callable[[str], Said]) -> None:
        self._names, self._said_by = names, said_by
        self._stage, self._above, self._elsewhere, self._chatting = "first", "none", 0, False
        self._topic, self._subject_above = False, ""

    def of(self, marked: str, paragraph: Paragraph) -> Iterator[tuple[Span, set[str]]]:
        spans = paragraph.spans
        texts = [marked[span.start : span.end][:_LONGEST_READ] for span in spans]
        tokens = [self._tokens(text) for text in texts]
        subjects = []
        for at, text in enumerate(texts):
            subjects.append(self._subject(paragraph, at, tokens[at]))
            if subjects[at] == "pronoun":
                tokens[at] = _with_pronoun_resolved(tokens[at])
            elif subjects[at] != "quote":
                self._follow_topic(text, tokens[at], subjects[at])
        padded = ["none", *subjects, "none"]
        for at, span in enumerate(spans):
            before, after = padded[at], padded[at + 2]
            if span.quoted:
                if after != "another" if before == "none" else after in _OWN:
                    tag = () if after in ("none", "quote") else tokens[at + 1]
                    yield span, self._of_speech(texts[at], before, after, tag)
                self._stage = "spoken"
                continue
            self._chatting = self._chatting or not _FIRST_PERSON.isdisjoint(tokens[at])
            concerned = subjects[at] == "pronoun" or paragraph.mentions_players(at)
            if concerned and not _REFLEX.search(texts[at]):
                cues = self._of_narration(paragraph, at, texts[at], subjects[at], before, after)
                yield span, cues.union(_wording(tokens[at], own=subjects[at] in _OWN))
            self._elsewhere += subjects[at] not in _OWN
            if self._stage in ("first", "early"):
                self._stage = "early" if self._elsewhere < 2 else "late"
        if quotes := [text for text, span in zip(texts, spans, strict=True) if span.quoted]:
            self._above = f"speech {_asks(quotes[-1])} {spans[-1].quoted}"
            self._subject_above = (
                f"{_asks(quotes[-1])} {_PLAYER in self._tokens(quotes[-1])} {len(spans) > 1}"
            )
        elif spans:
            self._subject_above = subjects[-1]
            self._above, self._stage = "narration", self._stage.replace("early", "late")

    def _tokens(self, text: str) -> Sequence[str]:
        """A player's "you" and a player's name are alike."""
        is_player = self._names.is_player
        text = _MARK.sub(
            lambda mark: f" {_PLAYER if is_player(mark[0]) else _OTHER} ", text.lower()
        )
        return _tokens(text, _PLAYER if is_player(YOU) else _OTHER)

    def _subject(self, paragraph: Paragraph, at: int, tokens: Sequence[str]) -> str:
        if paragraph.spans[at].quoted:
            return "quote"
        first, second, *_ = *tokens, "", ""
        if first == _PLAYER:
            return "player's" if second in ("s", "的") else "player"
        if any(self._names.is_player(one.who) for one in paragraph.clauses[at]):
            return "later"
        if (
            self._topic
            and not _PRONOUNS.isdisjoint(tokens[:_PRONOUN_WITHIN])
            and _PLAYER not in tokens
        ):
            return "pronoun"
        return "another" if first in _THIRD_PERSON else "object" if _PLAYER in tokens else "thing"

    def _follow_topic(self, text: str, tokens: Sequence[str], subject: str) -> None:
        """A pronoun may be for a player who was named last, with no one else told of since."""
        if any(map(self._names.is_player, _MARK.findall(text))):
            self._topic = subject != "another"
        elif not _THIRD_PERSON.isdisjoint(tokens) or subject != "thing":
            self._topic = False

    def _of_speech(self, text: str, before: str, after: str, tag: Sequence[str]) -> set[str]:
        around = f"quote {before} {after}"
        words = self._tokens(text)
        addressed = any(map(self._names.is_player, _MARK.findall(text)))
        return {
            around,
            f"quote before {after}",
            f"{around} under {self._above}",
            f"{around} {self._stage}",
            f"quote asks {_asks(text)} {after}",
            f"quote names a player {addressed}",
            f"quote subject {_FIRST_PERSON.isdisjoint(words)} {_PLAYER in words} {after}",
            f"quote length {min(len(words) // 5, 4)} {after}",
            f"{around} above {self._subject_above}",
            *(f"says {word}" for word in words[:2]),
            f"quote echoes {self._said_by(YOU).has_line(text)}",
            *(f"tag {word}" for word in tag[:_WORDS_OF_TAG]),
        }

    def _of_narration(
        self, paragraph: Paragraph, at: int, text: str, subject: str, before: str, after: str
    ) -> set[str]:
        own = [one for one in paragraph.clauses[at] if self._names.is_player(one.who)]
        said, tokens = self._said_by(own[0].who if own else YOU), self._tokens(text)
        content, last = content_words(text), text.rstrip(" *")[-1:]
        echoed = min(len(said.affirmed.intersection(content)), 2)
        shared = roots(said.affirmed).intersection(roots(content))
        speech_follows = after == "quote"
        facts = [
            "",
            self._stage,
            f"echoes {echoed}",
            f"echoes {echoed} {self._stage}",
            f"shares {min(len(shared), 3)}",
            f"shares {min(len(shared), 3)} {self._stage}",
            f"silent {not said.words}",
            f"clauses {min(sum(one.manner in ('', 'gesture') for one in own), 3)}",
            f"between {before} {speech_follows}",
            f"before speech {speech_follows}",
            f"under {self._above} {at == 0}",
            f"ends {last if last in ',，:：?？' else '.'}",
            f"after a deed {said.acts} {self._stage}",
            f"after words {said.talks or said.asks} {self._stage}",
            f"chatting {self._chatting}",
            f"length {min(len(tokens) // 6, 4)}",
        ]
        cues = {f"{subject} {fact}".strip() for fact in facts}
        for number, clause in enumerate(own):
            kind = f"clause {clause.manner or '-'} {clause.move.weight if clause.move else '-'}"
            cues |= {f"{kind} {fact}" for fact in (number > 0, self._stage, f"echoes {echoed}")}
            cues.add(f"{kind} before speech {speech_follows}")
            if clause.words[:1].isascii() and clause.words:
                cues.add(f"verb {verb_class(clause.words.split()[0])} {self._stage == 'first'}")
        return cues


def _with_pronoun_resolved(tokens: Sequence[str]) -> tuple[str, ...]:
    at = next(at for at, word in enumerate(tokens) if word in _PRONOUNS)
    return (*tokens[:at], _PLAYER, *tokens[at + 1 :])


def _asks(speech: str) -> bool:
    return "?" in speech or "？" in speech


@lru_cache(maxsize=1_024)
def _tokens(text: str, you: str) -> tuple[str, ...]:
    text = _SECOND_PERSON.sub(lambda found: f" {you} s " if found[1] else f" {you} ", text)
    return tuple(map(stem, _TOKEN.findall(text)))


@lru_cache(maxsize=256)
def _wording(tokens: tuple[str, ...], *, own: bool) -> frozenset[str]:
    cues = {f"word {word}" for word in tokens} | {f"own {word}" for word in tokens if own}
    cues |= {f"pair {one} {two}" for one, two in pairwise(("^", *tokens))}
    for at in (at for at, word in enumerate(tokens) if word == _PLAYER):
        cues |= {f"does {word}" for word in tokens[at + 1 : at + 1 + _WORDS_AFTER_PLAYER]}
    return frozenset(cues)
