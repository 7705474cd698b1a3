"""Whether a reply only retells what a player has just said or done."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from engine.prompt.agency_chinese import simplified
from engine.prompt.agency_english_verbs import plain, word_set
from engine.prompt.agency_moves import ACT, ASK, DECIDE, MOVES, Clause, Move
from engine.prompt.sentences import pieces

_WORD = re.compile(r"[\u3400-\u9fff]+|[^\W_\u3400-\u9fff]+(?:'[a-z]+)?")
_SLIGHT = word_set(
    "i me my you your he him his she her it its we us our they them their a an the to of in on at"
    " for with and but that this be do have will i'll i'm so up out"
)
_SLIGHT_CHINESE = re.compile("[我你他她它们的了着地得把将就也都还这那个一是在]")
_DENIED = re.compile(
    r"(?:\b(?:not|never|refuse to)\b|n't|拒绝|[不别没](?![过错问]))"
    r".{0,40}?(?=[,.;!，。；！]|\bbut\b|$)"
)
_IDLE = re.compile(
    r"\b(?:wait|look|listen|watch|stay|stand|sit|shrug|think|study|nothing)\b|等|看|听|坐|不动|打量|想"
    r"|^\W*(?:(?:hello|hi|hey|greetings|(?:good ?)?(?:morning|evening|day|night))\b|.{1,4}好\W*$)"
)
_OWN_DEED = re.compile(r"^\W*(?:i|we)\b|^\s*\*|^\W*我")
_DECIDING = re.compile(rf"(?:{DECIDE.english})\b|{DECIDE.chinese}")
_QUOTED_SHARE = 0.6


@dataclass(frozen=True, slots=True)
class Said:
    """One player's inputs to the turn."""

    words: frozenset[str]
    affirmed: frozenset[str]
    """Without those that were denied, so that "I won't pay" is no leave to pay."""
    moves: frozenset[Move]
    acts: bool
    stirs: bool
    """They told of something that they do, if only to look or wait."""
    asks: bool
    talks: bool

    def has_line(self, speech: str) -> bool:
        words = content if len(content := content_words(speech)) > 1 else _words(speech)
        return bool(words) and _share(words, self.words) >= _QUOTED_SHARE

    def has_move(self, clause: Clause, *, opening: bool, moved_on: bool) -> bool:
        """`opening` until the reply tells of anyone else, and `moved_on` once that is its topic."""
        assert clause.move
        if clause.move is DECIDE:
            decided = _DECIDING.sub("", clause.words, count=1)
            words = content_words(decided)
            known = self.words if _DENIED.search(decided) else self.affirmed
            if not words:
                return opening and (self.acts or self.talks)
            if words[0] in known or _share(words, known) > (0 if opening else 0.5):
                return True
            moves = (move for move in self.moves if opening or move.weight != "errand")
            return any(move.asked_by.match(_plainly(decided)) for move in moves)
        if clause.move in self.moves or _share(content_words(clause.words), self.affirmed) > 0.5:
            return True
        if clause.move is ACT:
            retelling = (self.acts or (self.stirs and opening)) and not moved_on
            return retelling or self._touches_on(clause.words)
        if clause.move is ASK and self.asks and not moved_on:
            return True
        if clause.move.weight == "talk":
            return opening and self.talks
        return clause.move.weight == "errand" and self.acts and not moved_on

    def _touches_on(self, words: str) -> bool:
        if any(move.weight == "deed" and move.asked_by.search(words) for move in self.moves):
            return True
        return not roots(content_words(words)).isdisjoint(roots(self.affirmed))


def read_said(text: str) -> Said:
    sentences = [piece.strip() for piece in pieces(_folded(text))]
    stated = [one for one in sentences if not re.search(r"[?？]\W*$", one)]
    whole, affirmed = "\n".join(stated), "\n".join(_DENIED.sub(" not ", one) for one in stated)
    plainly = _plainly(affirmed)
    moves = {move for move in MOVES if move.asked_by.search(plainly)}
    deeds = [one for one in stated if _OWN_DEED.match(one)]
    return Said(
        words=frozenset(_words(text) + content_words(text)),
        affirmed=frozenset(content_words(affirmed)),
        moves=frozenset(moves),
        acts=any(not _IDLE.search(one) for one in stated),
        stirs=bool(deeds),
        asks=len(stated) < len(sentences),
        talks=len(deeds) < len(sentences) or bool(re.search('["“「]', whole)),
    )


def _folded(text: str) -> str:
    return simplified(unicodedata.normalize("NFKC", text)).lower().replace("’", "'")


def _plainly(text: str) -> str:
    text = re.sub("[a-z']+", lambda word: plain(word[0]), text)
    return re.sub(r"^\s*(?:to|on) ", "", text).strip()


def _words(text: str) -> list[str]:
    """Chinese is taken by pairs of characters."""
    words = []
    for word in _WORD.findall(_folded(text)):
        if "\u3400" <= word[0] <= "\u9fff":
            words += ["".join(pair) for pair in pairwise(word)] or [word]
        else:
            words.append(stem(word))
    return words


def content_words(text: str) -> list[str]:
    text = _SLIGHT_CHINESE.sub("", _folded(text))
    return _words(" ".join(word for word in _WORD.findall(text) if plain(word) not in _SLIGHT))


def roots(words: Iterable[str]) -> set[str]:
    """Chinese is taken by single characters."""
    return {root for word in words for root in ([word] if word.isascii() else word)}


@lru_cache(maxsize=8_192)
def stem(word: str) -> str:
    return re.sub(r"(?<=...)(?:ing|ed|es|s|e)$", "", plain(word))


def _share(words: list[str], known: frozenset[str]) -> float:
    return sum(word in known for word in words) / max(len(words), 1)
