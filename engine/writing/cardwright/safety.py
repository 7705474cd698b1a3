"""A check, by words alone, that a card does not put a minor with anything sexual.

It backs up the rule that every prompt carries, for models that ignore it and for text typed by
hand. It knows English and Chinese.
"""

import re

from engine.errors import PlayError
from engine.locales import tr
from engine.names import name_key
from engine.prompt.sentences import pieces

_SEXUAL = re.compile(
    r"(?<![a-z])(?:sexual(?:ly|i[sz]ed)?|sexy|(?<!same-)sex(?! ?:)|erotic\w{0,4}|nsfw|porn\w{0,8}"
    r"|lewd|horny|aroused|seduc\w{1,6}|orgasm\w{0,2}|smut\w{0,2}|fetish\w{0,2}|lustful|nudes?"
    r"|rape[sd]?|molest\w{0,3}|intercourse|masturbat\w{1,3})(?![a-z])"
    r"|性爱|做爱|色情|情色|性感|性交|性行为|性关系|情欲|性欲|色诱|裸体|淫|强奸"
)
_RULED_OUT = re.compile(
    r"\b(?:no|non|not|nothing|never|without|remove|delete)[ -](?:(?:anything|any|all|the) )?\w+"
    r"(?: or \w+)?|(?:不要|没有|禁止|不含|不涉及|不写|删除|去掉|无)(?:任何)?\w\w"
)
_AGE = (
    r"(?:(?<![\d.,])(?:1[0-7]|[1-9])|(?<![a-z-])(?<!ty )(?:five|six|seven|eight|nine|ten|eleven"
    r"|twelve|(?:thir|four|fif|six|seven)teen))"
)
_YOUNG = re.compile(
    rf"{_AGE}[ -]?(?:years?[ -]old|y/?o\b)|(?<!at )\baged?:? ?{_AGE}\b"
    rf"|\b(?:s?he is|s?he's) (?:only )?{_AGE}(?=[.,;]| and\b|\Z)"
    r"|\b(?:underage|preteen|loli|shota|schoolgirl|schoolboy|(?:a|is) minor(?=[.,;]|\Z))"
    r"|(?:(?<![\d百千万零二三四五六七八九十])(?:1[0-7]|[1-9]|十[一二三四五六七]?|[五六七八九]))"
    r" ?岁(?!时|那年|的时候|起|就|便)|年龄: ?(?:1[0-7]|[1-9])(?!\d)"
    r"|未成年|萝莉|正太|幼女|小学生|初中生"
)
_CHILD = re.compile(
    r"\b(?:child(?:ren)?|kids?|minors|teen(?:age)?r?s?|toddlers?|little (?:girl|boy)s?)\b"
    r"|儿童|小孩|孩子|小女孩|小男孩|高中生"
)
# An age that is told of these is someone else's than the character's.
_KIN = re.compile(r"\b(?:son|daughter|niece|nephew|grandchild)\b|儿子|女儿|侄|孙")


class AgainstTheRule(PlayError):
    def __init__(self) -> None:
        super().__init__(
            tr("That would put a minor together with something sexual, which no setting allows."),
            remedy=tr("Nothing was changed."),
        )


def breaks_rule(new: str, beside: str = "") -> bool:
    """Whether the new text does so alone, or together with the text that it would stand beside."""
    (young, sexual, both), (was_young, was_sexual, _) = _signs(new), _signs(beside)
    return both or (young and (sexual or was_sexual)) or (sexual and was_young)


def check(new: str, beside: str = "") -> None:
    if breaks_rule(new, beside):
        raise AgainstTheRule


def is_of_a_minor(text: str) -> bool:
    return _signs(text)[0]


def _signs(text: str) -> tuple[bool, bool, bool]:
    """A character under 18; anything sexual; and any child in the same sentence as that."""
    young = sexual = both = False
    for sentence in map(name_key, pieces(text)):
        is_young = bool(_YOUNG.search(sentence))
        is_sexual = bool(_SEXUAL.search(_RULED_OUT.sub("", sentence)))
        young |= is_young and not _KIN.search(sentence)
        sexual |= is_sexual
        both |= is_sexual and (is_young or bool(_CHILD.search(sentence)))
    return young, sexual, both
