"""The pieces of a text by which it is known again, and which of them could give its writer away."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

from engine.search.vocabulary import IRREGULAR, STOP_CHARACTERS, STOP_WORDS

Span = tuple[int, int, str]
"""Where a phrase is, and its form in any case and with any punctuation."""

# A quotation is so many words in a row, or characters of a script that has no spaces.
RUN_WORDS, RUN_CHARACTERS = 4, 7
SHORT_WORD, _LONG_NUMBER = 3, 5

_HAN = "\u3400-\u9fff\U00020000-\U0002ffff"
_UNSPACED = f"\u0e00-\u0e7f\u3040-\u30ff{_HAN}"
_PICTURES = "\u2600-\u27bf\U0001f000-\U0001faff"
TOKEN = re.compile(f"[{_UNSPACED}{_PICTURES}]|[^\\W_{_UNSPACED}]+")
CHINESE = re.compile(f"[{_HAN}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64})+", re.ASCII)
_NUMBER = re.compile(r"\d(?:[ ().-]{0,2}\d){5,}")
_IS_COUNT = re.compile(r"\d*d\d+|\d+(?:st|nd|rd|th|am|pm|ft|gp)").fullmatch
_ENDINGS = ("", "s", "es", "er", "r", "ers", "est", "y", "ness")
_INFLECTED = re.compile("(.{2,}?)(?:ing|edly|ed|ly)").fullmatch
# With one of these a text is English, however many of its words are rare.
_ENGLISH = frozenset(("the", "and", "my", "have", "with", "she", "you", "from", "that", "this"))
_FILLERS = STOP_WORDS | STOP_CHARACTERS | {"s", "t", "d", "ll", "m", "re", "ve", "don", "didn"}


@cache
def _everyday() -> frozenset[str]:
    """Words and characters that any story has. No illness, surname or real place is among them."""
    listed = files(__package__).joinpath("everyday.txt").read_text(encoding="utf-8")
    return frozenset(TOKEN.findall(listed)) | _FILLERS | IRREGULAR.keys()


def is_everyday(word: str) -> bool:
    word = word.casefold()
    return any(word.removesuffix(ending) in _everyday() for ending in _ENDINGS)


def _is_inflected(word: str) -> bool:
    """Whether it is made from an everyday word, as "grinned" is and "miscarried" is not."""
    if not (match := _INFLECTED(word)):
        return False
    stem = match[1]
    undoubled = stem[:-1] if stem[-1] == stem[-2] else stem
    forms = (stem, undoubled, f"{stem}e", f"{stem}le", re.sub("i$", "y", stem))
    return any(map(is_everyday, forms)) or _is_inflected(stem)


def is_identifier(phrase: str) -> bool:
    """A number, a code or an address, which no story makes its own by using it."""
    return " " not in phrase and ("@" in phrase or any(map(str.isdigit, phrase)))


def spans_in(text: str) -> Iterator[Span]:
    tokens = list(TOKEN.finditer(text))
    yield from ((*one.span(), one[0].casefold()) for one in tokens)
    yield from _longer(text, tokens)
    yield from _chinese_words(text)


def phrases_in(text: str) -> set[str]:
    return {phrase for _, _, phrase in spans_in(text)}


def telling_phrases(text: str) -> set[str]:
    """Quotations, identifiers and words that are not everyday ones."""
    tokens = list(TOKEN.finditer(text))
    found = {phrase for _, _, phrase in _longer(text, tokens)}
    found.update(word for _, _, word in _chinese_words(text) if not all(map(is_everyday, word)))
    words = [one for one in tokens if not _IS_UNSPACED(one[0])]
    # In another language every word would seem rare.
    foreign = len(words) > RUN_WORDS and sum(is_everyday(one[0]) for one in words) * 3 < len(words)
    foreign = foreign and _ENGLISH.isdisjoint(one[0].casefold() for one in words)
    for match in words:
        word, before = match[0].casefold(), text[max(0, match.start() - 2) : match.start()]
        if len(word) < (_LONG_NUMBER if word.isdigit() else SHORT_WORD) or _IS_COUNT(word):
            continue
        is_name = match[0][0].isupper() and (before[:1].isalnum() or before[:1] == ",")
        is_noun = not (foreign or _is_inflected(word))
        if is_identifier(word) or ((is_name or is_noun) and not is_everyday(word)):
            found.add(word)
    return found


def name_parts(name: str) -> list[str]:
    """What someone with a longer name is called for short."""
    words = TOKEN.findall(name)
    return [one for one in words if len(one) >= SHORT_WORD and one[0].isupper() and one != name]


def _longer(text: str, tokens: Sequence[re.Match[str]]) -> Iterator[Span]:
    words = [one[0].casefold() for one in tokens]
    for start, first in enumerate(words):
        end = start + (RUN_CHARACTERS if _IS_UNSPACED(first) else RUN_WORDS)
        if end <= len(words) and sum(word not in _FILLERS for word in words[start:end]) > 1:
            yield tokens[start].start(), tokens[end - 1].end(), " ".join(words[start:end])
    if "@" in text:
        yield from ((*one.span(), one[0].casefold()) for one in _ADDRESS.finditer(text))
    yield from ((*one.span(), re.sub(r"\D", "", one[0])) for one in _NUMBER.finditer(text))


def _chinese_words(text: str) -> Iterator[Span]:
    """Any two or three characters may be one."""
    for stretch in CHINESE.finditer(text):
        for size in (2, 3):
            for at in range(stretch.start(), stretch.end() - size + 1):
                if STOP_CHARACTERS.isdisjoint(word := text[at : at + size]):
                    yield at, at + size, word
