"""Finds who a text names, and tells speaking to someone from speaking of them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from engine.cards.card import Card
from engine.names import name_key
from engine.world.matching import telling_words

_HAN = "\u3040-\u30ff\u3400-\u9fff"
_IN_HAN = re.compile(f"[{_HAN}]+")
_LETTER = r"a-z0-9\u00c0-\u024f\u0370-\u052f"
_TWO_CHARACTER_SURNAMES = ("欧阳", "司马", "上官", "诸葛", "慕容", "东方", "令狐", "南宫", "公孙")
_HONORIFICS = (
    *("先生", "小姐", "姑娘", "老师", "老板", "掌柜", "大人", "师傅", "师父"),
    *("大哥", "公子", "医生", "队长", "姐", "哥", "叔", "姨"),
)
# Words of a name that are far more often just words.
_COMMON = re.compile(
    "old|young|little|big|and|in|at|on|to|from|with|de|la|le|van|von"
    "|long|good|one|man|woman|girl|boy|you|no|so|do|he|she|game|master"
)
# Given names that are words too. Only its capital or its place tells which one is.
_NAME_OR_WORD = re.compile(
    r"\b(?:will|may|mark|hope|grace|rose|dawn|bill|faith|joy|pat|rob|chase|drew|hunter)\b", re.I
)
_ALIASES = re.compile(
    r"(?:\b(?:nicknames?|alias(?:es)?)\W{0,3}[:=(]|\b(?:goes by|nicknamed|a\.?k\.?a\b\.?)"
    r"|(?:别名|昵称|外号|小名|绰号)[:：是叫]?)\s*([^\n.;。；)\]]{1,80})",
    re.IGNORECASE,
)
_BETWEEN_ALIASES = re.compile(r"[,，、/+]|\b(?:or|and)\b")
_ALIAS = re.compile(rf"[A-Z][\w'-]*(?: [A-Z][\w'-]*)?|[{_HAN}]{{2,4}}")
_ALIASES_WITHIN = 4_000

QUOTED = re.compile(r'"[^"\n]*"|“[^“”\n]*”|「[^「」\n]*」')
_ACTED = re.compile(r"\*[^*\n]*\*|（[^（）\n]*）|\([^()\n]*\)")
_TALK = re.compile(r"[?？]|\b(?:you|your|please|thanks?|sorry)\b|[你您吗呢吧]", re.IGNORECASE)
_DEED = re.compile(
    r"(?:I|we) (?!(?:am|are|was|were|have|had|do|did|can|could|will|would|should|must|think|know"
    r"|want|need|feel|hope|wish|like|love|hate|agree|see|mean|guess|believe|never|\w+n['’]t)\b)"
    r"|我们?(?![是想觉不没也要叫很]|们|知道|喜欢)",
    re.IGNORECASE,
)

_OPENER = r"(?:hey|hi|hello|oh|ok|okay|so|well|yes|no|now|and|but|please|thanks|thank you|sorry"
_OPENER += r"|morning|evening|night|listen|look|dear|about you|喂|嘿|嗨|你好|谢谢|请问|那|对了)"
_TITLE = r"(?:(?:mr|mrs|ms|miss|dr|sir|lady|lord|captain|master)\.? )?"
_BREAK = r"""(?:^|[.!?,;:…—~。、"“”「」『』*()]|\s-)"""
_BEFORE_CALL = re.compile(rf"{_BREAK}\s*(?:{_OPENER}[\s,]*){{0,2}}{_TITLE}$|\b{_OPENER} $")
_SENTENCE_OPENS = re.compile(r"""(?:^|[.!?…\n"“*(])\s*$""")
# After a name, and not after the verb of "Will you row?" or "Mark my words".
_AFTER_NAME = re.compile(
    r"""\s*(?:[,.!?:…—~。，！？"”*]|$)|['’]s\b|\s*[^\x00-\u2e7f]"""
    r"| (?:wh(?:at|ere|en|y|o)s?|hows?|please|and|had|can|could|will|would|left|went|said"
    r"|(?!(?:this|his|its|us|things)\b)[a-z]+(?:s|ed))\b"
)
_AFTER_CALL = re.compile(
    r"""(?:-?(?:san|chan|kun|sama)|さん|ちゃん|[啊呀])?\s*(?:[,.!?:…—~。"”」』]|-\s|$|[你您]"""
    r"|(?:(?:what|where|when|why|how|who)s?|please|tell me|come|help|you|u|let'?s|don'?t)\b"
    r"|(?:run|stop|wait|listen|look|hide|hurry|get|go|move|stay|hold|follow|duck|quiet|calm)\b"
    r"|(?:do|did|are|were|can|could|will|would|have) (?:you|u|we|i)\b)"
)
_TURNED_TO = re.compile(
    r"(?:@|\b(?:ask|asks|asked|tell|tells|greet|greets|answer|answers|hug|hugs|kiss|nudge|thank"
    r"|hand|give|offer|show|(?:turn|say|whisper|shout|call|nod|wave|bow|speak|talk)(?:s|ed|ing)? to"
    r"|(?:look|smile|glance|wink|nod|wave|point)s? at) (?:the )?|问|看[向着]|转向|告诉|递给|对着?)"
    + _TITLE
    + "$"
)
# "Don't tell Bram" and "did you ask Bram" are said to someone else.
_OF_ANOTHER = re.compile(r"(?:\b(?:don't|not|never|you|please)|别|不要|你)\s?\S*\s?$")
_JOINED = re.compile(r"\s*(?:,|、|&|,? ?and|和|跟|与)\s*" + _TITLE)
_EVERYONE = re.compile(
    r"\b(?:you (?:two|three|both|all|guys|lot)|(?:both|all|each|any|either|two) of you|y'all)\b"
    r"|大家|各位|诸位|你们|两位|二位|皆さん|みんな"
)
_ALL_CALLED = re.compile(r"\b(?:every(?:one|body)|guys|folks|friends|all)\b")
# How far around a name the patterns above are tried, which keeps a long text cheap.
_REACH = 40


@dataclass(frozen=True, slots=True)
class Found:
    who: int
    start: int
    end: int


class Names:
    """What each of several people may be called. A short form that two share names neither."""

    def __init__(self, people: Mapping[int, Sequence[str]]) -> None:
        self._who, self._pattern = _forms(tuple((n, tuple(of)) for n, of in people.items()))

    def key(self, text: str) -> str:
        """Its `name_key`, in which the verb of "I will" is no longer anyone's name."""

        def masked(word: re.Match[str]) -> str:
            longest = self._pattern.match(text[word.start() : word.end() + _REACH].casefold())
            alone = word[0].lower() in self._who and longest and longest[0] == word[0].lower()
            return f"{word[0]}x" if alone and _is_word(word) else word[0]

        return name_key(_NAME_OR_WORD.sub(masked, text))

    def found_in(self, text: str) -> list[Found]:
        """The text is a `key`."""
        matches = self._pattern.finditer(text) if self._who else ()
        return [Found(self._who[match[0]], *match.span()) for match in matches]

    def mentioned(self, text: str) -> list[int]:
        return list(dict.fromkeys(found.who for found in self.found_in(self.key(_stopped(text)))))

    def addressed(self, text: str, *, aloud: bool = False) -> list[int]:
        """In order. `aloud` takes only a call by name, and not "turns to Oda"."""
        text, called = self.key(_stopped(text)), list[int]()
        for run in _runs(self.found_in(text), text):
            before = text[max(0, run[0].start - _REACH) : run[0].start]
            cut = "x" if run[0].start > _REACH else ""
            if not aloud and _is_turned_to(run, text):
                called += [found.who for found in run]
            elif _BEFORE_CALL.search(cut + before):
                called += _called(run, text)
        return list(dict.fromkeys(called))

    def turned_to(self, text: str) -> list[int]:
        runs = _runs(self.found_in(text := self.key(_stopped(text))), text)
        return [found.who for run in runs if _is_turned_to(run, text) for found in run]


def names_of(card: Card) -> tuple[str, ...]:
    """With those that its description gives, as in "Nickname: Tilly" or "goes by Red"."""
    return card.speaker, card.name, *_aliases(card.description[:_ALIASES_WITHIN])


def speech_in(text: str, *, narrated: bool = False) -> str:
    """What is in quotes. A character who uses none says all that is not marked as an action."""
    quoted = QUOTED.findall(text)
    return "\n".join(quoted) if quoted or narrated else _ACTED.sub("\n", text)


def is_speech(text: str) -> bool:
    """Whether a player says something, and does not only act, as in "I open the door"."""
    words = speech_in(text).strip()
    return bool(words) and bool(_TALK.search(words) or not _DEED.match(words))


def calls_everyone(text: str) -> bool:
    text = name_key(_stopped(text))
    return bool(_EVERYONE.search(text)) or any(
        _BEFORE_CALL.search(text[max(0, match.start() - _REACH) : match.start()])
        and _AFTER_CALL.match(text, match.end())
        for match in _ALL_CALLED.finditer(text)
    )


@lru_cache(256)
def _aliases(description: str) -> tuple[str, ...]:
    listed = (
        one for found in _ALIASES.findall(description) for one in _BETWEEN_ALIASES.split(found)
    )
    bare = (one.strip(" *\"'“”「」") for one in listed)
    return tuple(one for one in bare if _ALIAS.fullmatch(one))


def _is_turned_to(run: Sequence[Found], text: str) -> bool:
    before = text[max(0, run[0].start - _REACH) : run[0].start]
    if not (turned := _TURNED_TO.search(before)) or text.startswith(("'s", "的"), run[-1].end):
        return False
    return not _OF_ANOTHER.search(before[: turned.start()])


def _stopped(text: str) -> str:
    return text.replace("\n", " . ")


def _is_word(word: re.Match[str]) -> bool:
    before = word.string[max(0, word.start() - _REACH) : word.start()]
    if word[0].istitle() and not _SENTENCE_OPENS.search(before):
        return False
    if _TURNED_TO.search(before.lower()):
        return False
    return not (_BEFORE_CALL.search(before.lower()) and _AFTER_NAME.match(word.string, word.end()))


def _runs(names: Sequence[Found], text: str) -> list[list[Found]]:
    """Names that stand together, as in "Oda, Bram and Tilly"."""
    runs: list[list[Found]] = []
    for found in names:
        if runs and _JOINED.fullmatch(text, runs[-1][-1].end, found.start):
            runs[-1].append(found)
        else:
            runs.append([found])
    return runs


def _called(run: Sequence[Found], text: str) -> list[int]:
    """In "Oda, Bram is lying" the call ends at the comma."""
    ends = [n for n, found in enumerate(run) if _AFTER_CALL.match(text, found.end)]
    return [found.who for found in run[: ends[-1] + 1]] if ends else []


@lru_cache(64)
def _forms(
    people: tuple[tuple[int, tuple[str, ...]], ...],
) -> tuple[dict[str, int], re.Pattern[str]]:
    bearers: dict[str, set[int]] = defaultdict(set)
    for who, names in people:
        for form in (form for name in names for form in _short_forms(name)):
            bearers[form].add(who)
    forms = {form: min(whose) for form, whose in bearers.items() if len(whose) == 1}
    forms |= {name_key(name): who for who, names in people for name in names if name_key(name)}
    # One character's alias never takes the name that another speaks under.
    forms |= {name_key(name): who for who, names in people for name in names[:1] if name_key(name)}
    longest_first = sorted(forms, key=len, reverse=True)
    return forms, re.compile("|".join(map(_bounded, longest_first)))


def _bounded(form: str) -> str:
    """Scripts without spaces join a name to the words around it."""
    before = "" if _IN_HAN.match(form[0]) else f"(?<![{_LETTER}])"
    after = "" if _IN_HAN.match(form[-1]) else f"(?![{_LETTER}])"
    return before + re.escape(form) + after


def _short_forms(name: str) -> Iterator[str]:
    for word in telling_words(name):
        if not _IN_HAN.fullmatch(word):
            if len(word) > 1 and not _COMMON.fullmatch(word):
                yield word
            continue
        if len(word) > 1:
            yield word
        if 2 <= len(word) <= 4:
            split = 2 if word.startswith(_TWO_CHARACTER_SURNAMES) else 1
            surname, given = word[:split], word[split:]
            yield from (word[-2:], *([given] if len(given) > 1 else []))
            yield from (f"小{surname}", f"老{surname}", f"小{word[-1]}", f"阿{word[-1]}")
            yield from (surname + honorific for honorific in _HONORIFICS)
