"""The words of a text, in the form in which they are indexed and asked for.

The index holds these forms, so a change here needs a migration that empties it.
"""

import re
import threading
import unicodedata
from functools import lru_cache

import regex
import Stemmer

from engine.search import vocabulary

LONGEST = 40
"""Characters of a word that count."""

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"
_UNSPACED += "\uac00-\ud7af\U00020000-\U000323af"
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
_WORD = regex.compile(rf"[{_UNSPACED}]+|{_LETTER}+(?:'{_LETTER}+)*", regex.VERSION1)
_PLAIN_WORD = re.compile(r"[a-z0-9]+(?:'[a-z0-9]+)*")
_ACCENT = re.compile("[\u0300-\u036f]")
_CLITIC = re.compile(r"'(?:s|m|d|re|ve|ll)\Z")
_STEMMER = Stemmer.Stemmer("english", 0)
# A stemmer keeps the word that it is working on.
_STEMMING = threading.Lock()


def folded(text: str) -> str:
    """Without differences of case, width or style of apostrophe."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def words(text: str) -> list[str]:
    """Folded words, and whole runs of the scripts that have no spaces."""
    text = folded(text)
    return (_PLAIN_WORD if text.isascii() else _WORD).findall(text)


def terms(text: str) -> list[str]:
    """In order: stems without stop words, and for unspaced scripts pairs and single characters."""
    found: list[str] = []
    for word in words(text):
        if not word.isascii() and unspaced(word):
            found += _pairs_and_singles(word)
        elif term := stem(word):
            found.append(term)
    return found


def unspaced(term: str) -> bool:
    return _IS_UNSPACED.match(term) is not None


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Empty for a stop word."""
    word = _CLITIC.sub("", word[:LONGEST])
    if word in vocabulary.STOP_WORDS or word.endswith("n't"):
        return ""
    if not word.isascii():
        word = _ACCENT.sub("", unicodedata.normalize("NFD", word))
    with _STEMMING:
        return str(_STEMMER.stemWord(vocabulary.IRREGULAR.get(word, word)))


def _pairs_and_singles(run: str) -> list[str]:
    stop = vocabulary.STOP_CHARACTERS
    pairs = [
        run[at : at + 2]
        for at in range(len(run) - 1)
        if not (run[at] in stop and run[at + 1] in stop)
    ]
    return pairs + [character for character in run if character not in stop]
