"""The numbers in headings and in files' names, however they are written."""

import re
from itertools import pairwise

from engine.amounts import han_in_digits
from engine.names import name_key

_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
_SMALL = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {
    word: number * step
    for words, start, step in ((_SMALL, 1, 1), (_ORDINALS, 1, 1), (_TENS, 2, 10))
    for number, word in enumerate(words.split(), start)
}
_WORD = "|".join(_WORDS)
_UNIT = "act|scene|chapter|ch|book|part|volume|vol|episode|ep|season|canto|stave|letter"
_ROMAN_NUMBER = "(?=[ivxlc])c{0,3}(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
_SPELLED = rf"(?:(?:{'|'.join(_TENS.split())})[ _-])?(?:{_WORD})"
# Only where a number is expected, since "I" and "one" are words too.
_AFTER_UNIT = re.compile(
    rf"(?<![a-z])({_UNIT})[ ._-]{{1,3}}(?:the )?({_ROMAN_NUMBER}|{_SPELLED})(?![a-z'])"
)
_BEFORE_UNIT = re.compile(rf"\b({'|'.join(_ORDINALS.split())}) ({_UNIT})\b")
_ALONE = re.compile(rf"(?:\A|(?<=\.)|(?<=, )){_ROMAN_NUMBER}(?=[.:]|\Z)")
_DIGIT_BY_DIGIT = re.compile("[一二三四五六七八九][〇○一二三四五六七八九]{1,3}")
_DIGITS = str.maketrans("〇○一二三四五六七八九", "00123456789")
_NUMBER = re.compile(r"(\d{1,18})")
_OPENING = re.compile(r"(?:prologue|preface|foreword|introduction)\b|序|楔子|引子|前言")
_CLOSING = re.compile(r"(?:epilogue|afterword|appendix)\b|尾声|终章|后记|番外")
_VOLUME = re.compile(r"[上中下](?=[卷部册篇集]|\)?\Z)")


def in_digits(text: str) -> str:
    """Its `name_key`, with "Act IV", "Act Four" and "第四幕" as "act 4" and "第4幕"."""
    text = _DIGIT_BY_DIGIT.sub(lambda found: found[0].translate(_DIGITS), name_key(text))
    text = _AFTER_UNIT.sub(lambda found: f"{found[1]} {_value(found[2])}", han_in_digits(text))
    text = _BEFORE_UNIT.sub(lambda found: f"{found[2]} {_value(found[1])}", text)
    return _ALONE.sub(lambda found: str(_value(found[0])), text)


def story_order(path: str) -> tuple[object, ...]:
    """A key that sorts files as a reader would: a prologue, 2, 10, an epilogue."""
    *folders, file = path.split("/")
    return [_order(part) for part in (*folders, file.rpartition(".")[0] or file)], path


def _order(name: str) -> tuple[int, list[str | int]]:
    text = _VOLUME.sub(lambda found: str("上中下".index(found[0]) + 1), in_digits(name))
    end = -1 if _OPENING.match(text) else int(bool(_CLOSING.match(text)))
    pieces = enumerate(_NUMBER.split(text))
    return end, [int(piece) if at % 2 else piece.strip(" ._-") for at, piece in pieces]


def _value(number: str) -> int:
    if (words := re.split("[ _-]", number))[0] in _WORDS:
        return sum(_WORDS[word] for word in words)
    values = [_ROMAN[letter] for letter in number]
    return sum(-one if one < later else one for one, later in pairwise([*values, 0]))
