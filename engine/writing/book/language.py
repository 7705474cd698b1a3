"""The language that a book is in, and its own few words: English, or Chinese."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import regex

from engine.names import name_key

# By tag: the names that a host may have given it, and its commonest words.
_LANGUAGES = {
    "en": ("english|英[语語文]", "the and you of to is she he it with"),
    "es": ("spanish|español|espanol", "el los las y una con por pero está del"),
    "fr": ("french|français|francais", "le les et est une vous dans pas elle du"),
    "de": ("german|deutsch", "der und das ist nicht sie ein ich mit den"),
    "pt": ("portuguese|português|portugues", "não uma você com os ela ele em do é"),
    "it": ("italian", "il che di è non per gli della sono lei"),
    "nl": ("dutch|nederlands", "het een van niet ik zijn op dat ze naar"),
    "pl": ("polish|polski", "się nie na jest że z w jak ale jej"),
    "ru": ("russian|русск", "и не что она он это как ты с но"),
    "uk": ("ukrainian|українськ", "і що це вона він як ти з але та"),
    "ja": ("japanese|日本語|日[语語文]", ""),
    "ko": ("korean|한국어|[韩韓][语語文]", ""),
    "zh": ("chinese|mandarin|cantonese|中文|[汉漢华華][语語]|[简簡繁正][体體]", ""),
}
_SCRIPTS = {
    "zh": r"\p{Han}",
    "ja": r"[\p{Hiragana}\p{Katakana}]",
    "ko": r"\p{Hangul}",
    "th": r"\p{Thai}",
    "ar": r"\p{Arabic}+",
    "he": r"\p{Hebrew}+",
    "el": r"\p{Greek}+",
    "": r"[\p{Latin}\p{Cyrillic}]+",
}
_TAG = re.compile(r"[a-z]{2}(?:-(?:[a-z]{2}|[a-z]{4}))?")
_SIMPLIFIED, _TRADITIONAL = "这们说来个时为没过还对会着里见", "這們說來個時為沒過還對會著裡見"
_DIGITS = "零一二三四五六七八九"


@dataclass(frozen=True, slots=True)
class Words:
    day: str = "Day {}"
    chapter: str = "Chapter {}"
    prologue: str = "Prologue"
    continued: str = "{} (continued)"
    volume: str = "Volume {}"
    cover: str = "Cover"
    contents: str = "Contents"
    cast: str = "Cast"
    characters: str = "Characters"
    players: str = "Players"
    needed: str = "needed {}"
    success: str = "success"
    failure: str = "failure"
    comma: str = ", "
    han_numbers: bool = False

    def numbered(self, pattern: str, number: int) -> str:
        if not self.han_numbers or not 0 < number < 100:
            return pattern.format(number)
        tens, units = divmod(number, 10)
        return pattern.format(
            _DIGITS[tens] * (tens > 1) + "十" * (tens > 0) + _DIGITS[units] * (units > 0)
        )


_HANS = Words(
    *("第{}天", "第{}章", "序章", "{}（续）", "第{}卷", "封面", "目录", "登场人物", "角色", "玩家"),
    *("难度 {}", "成功", "失败", "、"),
    han_numbers=True,
)
_HANT = replace(
    _HANS, continued="{}（續）", contents="目錄", cast="登場人物", needed="難度 {}", failure="失敗"
)


def words_in(language: str) -> Words:
    if not language.startswith("zh"):
        return Words()
    return _HANT if language == "zh-Hant" else _HANS


def language_of(sample: str, setting: str = "") -> str:
    """A BCP 47 tag. The hosts' story language outranks the text, if it is one that we know."""
    setting = name_key(setting)
    named = (tag for tag, (names, _) in _LANGUAGES.items() if re.search(names, setting))
    tag = next(named, "") or (setting[:2] if _TAG.fullmatch(setting) else _guessed(sample))
    if tag != "zh":
        return tag
    traditional = sum(map(sample.count, _TRADITIONAL)) > sum(map(sample.count, _SIMPLIFIED))
    return "zh-Hant" if traditional or re.search("繁|tradition|hant|tw|hk", setting) else "zh-Hans"


def _guessed(sample: str) -> str:
    counts = {tag: len(regex.findall(letters, sample)) for tag, letters in _SCRIPTS.items()}
    counts["ja"] *= 3  # It may have more Han than kana.
    if (tag := max(counts, key=counts.__getitem__)) and counts[tag]:
        return tag
    used = Counter(re.findall(r"\w+", sample.casefold()))
    return max(_LANGUAGES, key=lambda tag: sum(used[word] for word in _LANGUAGES[tag][1].split()))
