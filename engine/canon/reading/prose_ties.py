"""The ties that prose states in so many words, between two people whom it names."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from engine.canon.bonds import ROLE_OF_WORD, ROLES
from engine.canon.reading.prose_chinese_words import ADDRESSED, OFFICE, any_of, surname_of
from engine.canon.reading.prose_layout import HAN, Paragraph
from engine.canon.reading.prose_people import Mention
from engine.canon.reading.standing import ROLE_WORDS
from engine.canon.reading.words import gender_of_word
from engine.canon.work import Tie

# These are clear between two names, though too short to be a role's word elsewhere.
_ROLE_OF = ROLE_OF_WORD | {
    word: role
    for role, words in {
        "son": "子 幼子 少子",
        "daughter": "女 长女 次女",
        "brother": "胞弟 亲弟 胞兄",
        "follower": "副将 健将 骁将 大将 牙将",
        "grandson": "孙",
        "grandfather": "祖",
        "nephew": "甥",
        "cousin": "从兄",
        "relative": "婿",
        "wife": "浑家",
        "mentor": "师",
        "servant": "丫头",
    }.items()
    for word in words.split()
}
_ZH = f"({any_of(' '.join(word for word in _ROLE_OF if not word.isascii()))})"
_EN = (
    r"(?:(?:own|eldest|elder|oldest|older|younger|youngest|little|only|old|dear|best|late) ){0,2}"
    f"({any_of(' '.join(word for word in _ROLE_OF if word.isascii()))})"
)
_H = f"[{HAN}]"
_ENDS = re.compile(rf"(?!['’]s|[之的]|{_ZH}(?!{_H}))")
# What comes between "X" and "Y" when Y is the role of X, and when X is the role of Y.
_OWNS = re.compile(rf"(?:[之的]|手下|帐下|部下|有)?{_ZH}(?:名叫|名唤|名)?|['’]s {_EN},? ")
_IS_OF = re.compile(rf"(?:,| was| is) (?:the |a |an )?{_EN} (?:of|to) ")
_IS = re.compile(
    rf"(?:，字{_H}{{2}})?，?(?:乃|即|是|本|便是|乃是)(?:{_H}{{0,3}}?{OFFICE})?|,? (?:was |is )?"
)
_OF_AFTER = re.compile(rf"[之的]{_ZH}(?=也|(?!{_H}))|['’]s {_EN}(?=[,.;!?])")
_TAKES_AS = re.compile(f"为({any_of('义父 义母 义子 义女 养子 养女 义兄 义弟 师 妻')})(?!{_H})")
_HIS = re.compile(
    rf"(?:其|[他她]的?|(?<=[令遣命使与同])(?!女)){_ZH}\Z|\b([Hh]is|[Hh]er) {_EN},? \Z"
)
_SWORN = re.compile("[^。．！？“”]{0,12}?(?:结为|结拜为|结义为|拜为)(?:异姓)?(兄弟|姐妹|夫妻|夫妇)")
_AND = re.compile("、|[与和同]|, | and ")
_MARRIED = re.compile(r" (?:had )?married | was married to |娶了?|嫁给了?")
_DOUBT = re.compile(r"[欲愿若如非不假诈岂莫]|\b(?:if|not|never|would|might|whether|wish\w*|like)\b")
_STOP = re.compile(r"[。．！？；“”;]|(?<!Mr)(?<!Mrs)(?<!Dr)[.!?] ")
_PREPOSITION = re.compile(r"\b(?:to|of|with|for|from|by|at|on) \Z")
_APPOSITION = re.compile(r"\A(?: \([^()]*\))?(?:, \d+s?)?(?:, (?:an?|the) [^,.]*,)?")
_STRANGER = re.compile(r"[a-z,] (?!\w+day\b|I\b)[A-Z]")

_ADOPTS = re.compile("[请愿]拜[你您公]?为(义父|义母|师)[。！．]?”")
# Between men of two surnames, these words are a courtesy or an oath.
_SAME_SURNAME = ("brother", "father", "son")

_Found = tuple[Mention, str, Mention]


def ties_in(paragraph: Paragraph, mentions: Sequence[Mention]) -> Iterator[Tie]:
    text = paragraph.text
    for who, role, other in (
        *_stated(text, mentions),
        *_sworn(text, mentions),
        *_adopted(paragraph, mentions),
    ):
        start, end = min(who.start, other.start), max(who.end, other.end)
        gender = ROLES[role].gender
        if who.person is other.person or (gender and who.person.gender not in (gender, "")):
            continue
        if role in _SAME_SURNAME and _surnames_differ(who, other):
            continue
        if _DOUBT.search(re.split("[，。,.“]", text[max(start - 16, 0) : start])[-1]):
            continue
        yield Tie(
            who.label,
            role,
            other.label,
            paragraph.path,
            paragraph.line_at(start),
            paragraph.line_at(min(end + 3, len(text) - 1) if paragraph.chinese else end - 1),
            basis="reported" if paragraph.is_quoted(start) else "direct",
        )


def _surnames_differ(one: Mention, two: Mention) -> bool:
    names = one.person.name, two.person.name
    surnames = {"" if ADDRESSED.fullmatch(name) else surname_of(name) for name in names}
    return len(surnames) == 2 and all(surnames)


def _adopted(paragraph: Paragraph, mentions: Sequence[Mention]) -> Iterator[_Found]:
    """A speaker who asks to be someone's son or pupil, and whoever at once responds."""
    told = [each for each in mentions if not paragraph.is_quoted(each.start)]
    speaker = None
    for each in told:
        plea = _ADOPTS.search(paragraph.text, max(each.start - 10, 0), each.start)
        refuses = re.search("[不怒辞]", paragraph.text[each.end : each.end + 4])
        if speaker and plea and plea.end() == each.start and not refuses:
            yield each, _role(plea), speaker
        speaker = each if each.speaks else speaker


def _role(found: re.Match[str]) -> str:
    return _ROLE_OF[found[found.lastindex or 0]]


def _stated(text: str, mentions: Sequence[Mention]) -> Iterator[_Found]:
    for at, (one, two) in enumerate(pairwise(mentions)):
        gap = text[one.end : two.start]
        if len(gap) > 160:
            continue
        is_whole = _ENDS.match(text, two.end)
        if (found := _OWNS.fullmatch(gap)) and is_whole:
            yield two, _role(found), one
        elif ((found := _IS_OF.fullmatch(gap)) and is_whole) or (
            _IS.fullmatch(gap) and (found := _OF_AFTER.match(text, two.end))
        ):
            yield one, _role(found), two
        elif gap.endswith(("拜", "认", "收", "娶")) and (found := _TAKES_AS.match(text, two.end)):
            if len(gap) <= 3 and not _DOUBT.search(gap):
                yield two, _role(found), one
        elif _MARRIED.fullmatch(gap) and is_whole:
            yield one, "spouse", two
        elif (found := _HIS.search(gap)) and is_whole and _is_near(text, one, found):
            # With two people before it in the sentence, "his" may be either's.
            earlier = mentions[at - 1] if at else None
            alone = not earlier or earlier.person is one.person
            alone = alone or bool(earlier and _STOP.search(text, earlier.end, one.start))
            if alone and _is_owner(text, one, found):
                yield two, _role(found), one


def _is_near(text: str, one: Mention, his: re.Match[str]) -> bool:
    """In their own sentence, or in the next if they open theirs and no one else could be meant."""
    between = his.string[: his.start()]
    stops = len(_STOP.findall(between))
    if not stops:
        return len(his.string) <= 80
    before = text[max(one.start - 3, 0) : one.start]
    opens = not before or before.endswith((". ", "! ", "? ", "” "))
    if stops > 1 or not his[2] or not opens or re.search('[“”"]', between):
        return False
    other = "male" if his[2].lower() == "her" else "female"
    people = (
        gender_of_word(word) or (ROLES[ROLE_OF_WORD[word]].gender if word in ROLE_OF_WORD else "")
        for word in re.findall("[a-z]+", _APPOSITION.sub("", between).lower())
        if word in ROLE_OF_WORD or word in ROLE_WORDS or gender_of_word(word)
    )
    return all(gender == other for gender in people) and not _STRANGER.search(between)


def _is_owner(text: str, one: Mention, his: re.Match[str]) -> bool:
    before = text[max(one.start - 8, 0) : one.start]
    if not his[2]:
        return not before[-1:].isalpha() and his.start() <= 12
    gender = "female" if his[2].lower() == "her" else "male"
    others = re.search(r"\b(?:he|she)\b", his.string)
    return one.person.gender in (gender, "") and not _PREPOSITION.search(before) and not others


def _sworn(text: str, mentions: Sequence[Mention]) -> Iterator[_Found]:
    """ "X、Y与Z结为兄弟" ties each to the others."""
    group: list[Mention] = []
    for each in mentions:
        joined = group and _AND.fullmatch(text, group[-1].end, each.start)
        group = [*group[-7:], each] if joined else [each]
        oath = _SWORN.match(text, each.end)
        if oath and not _DOUBT.search(oath[0]) and oath[0][0] not in "、与和同":
            role = "spouse" if oath[1][0] == "夫" else "sworn-sibling"
            for at, one in enumerate(group):
                yield from ((one, role, other) for other in group[at + 1 :])
