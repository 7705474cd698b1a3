"""How long a text is, in the measure that suits its language."""

import regex

CHARACTERS_A_WORD = 5 / 3

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_CHARACTER = regex.compile(_UNSPACED)
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_LETTERS = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]+"
_WORD = regex.compile(rf"{_LETTERS}(?:['’-]{_LETTERS})*", regex.V1)
_CHINESE = regex.compile(
    r"chinese|mandarin|cantonese|^zh\b|中文|[汉漢华華国國粤粵][语語]|[简簡繁][体體中]|普通话"
)
_JAPANESE = regex.compile(r"japanese|^ja\b|日本[語语]|日[语語文]")


def characters_and_words(text: str) -> tuple[int, int]:
    """Those of scripts that have no spaces, and those of the others. Punctuation is neither."""
    return len(_CHARACTER.findall(text)), len(_WORD.findall(text))


def story_length(text: str) -> int:
    """In Chinese characters. A word counts as one and two thirds."""
    characters, words = characters_and_words(text)
    return characters + round(words * CHARACTERS_A_WORD)


def in_words(length: int) -> int:
    return round(length / CHARACTERS_A_WORD)


def counts_characters(text: str, language: str = "") -> bool:
    """Whether the story is measured in characters. The hosts' language outranks the text."""
    if language := language.strip().casefold():
        return bool(_CHINESE.search(language) or _JAPANESE.search(language))
    characters, words = characters_and_words(text)
    return characters > words * CHARACTERS_A_WORD


def is_chinese(text: str, language: str = "") -> bool:
    if language := language.strip().casefold():
        return bool(_CHINESE.search(language))
    return counts_characters(text) and len(_KANA.findall(text)) * 10 < len(text)
