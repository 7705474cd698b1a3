"""What role a few words give someone: "her oldest friend", "mother to him", "他的师父"."""

import re
from dataclasses import dataclass

from engine.canon import bonds
from engine.canon.bonds import ROLE_OF_WORD
from engine.names import name_key

USER = "{{user}}"


@dataclass(frozen=True, slots=True)
class Statement:
    """`who` is the `role` of `other`. Both are names as the text has them, or `USER`."""

    who: str
    role: str
    """One of `bonds.ROLES`, or "" for a listed relation that has no word for it."""
    other: str
    sentence: str
    phrase: str
    """The least of it that states the relation."""
    open_ended: bool = False
    """`who` only begins with the name, if with any, since Chinese does not show where one ends."""


ENGLISH_ROLE = "|".join(sorted((w for w in ROLE_OF_WORD if w.isascii()), key=lambda w: -len(w)))
CHINESE_ROLE = "|".join(
    sorted((w for w in ROLE_OF_WORD if w[1:] and not w.isascii()), key=lambda w: -len(w))
)
# Only words that leave a role what it is. "Former", "would-be" and "imaginary" are not among them.
QUALIFIERS = (
    r"(?:(?:old|older|oldest|elder|eldest|young|younger|youngest|little|big|baby|kid|twin|half|only"
    r"|own|late|dead|dear|dearest|beloved|best|close|closest|good|childhood|lifelong|longtime"
    r"|long-time|loyal|faithful|trusted|devoted|estranged|adopted|adoptive|sworn|bitter|arch|new"
    r"|fellow|business|first|second|personal|widowed|missing|greatest|worst)[ -]){0,3}"
)
CHINESE_QUALIFIERS = "(?:亲生|亲|双胞胎|最好的|唯一的|多年的|已故的|老|好)?"

_ENGLISH = re.compile(
    rf"(?:(?:is|as) )?(?:(?:her|his|their|my|an?|the|{re.escape(USER)}'s) )?{QUALIFIERS}"
    rf"(?P<role>{ENGLISH_ROLE})s?(?: (?P<turned>of|to|for)\b(?P<rest>.*)| (?:who|since|from)\b.*)?"
)
_CHINESE = re.compile(rf"是?(?:[他她我]的?)?{CHINESE_QUALIFIERS}(?P<role>{CHINESE_ROLE})(?:关系)?")
_CLAUSES = re.compile(r"[,;/()。、.!]| and | but | - |[—–]|兼")
_TO_THE_OTHER = re.compile(r" (?:him|her|them)\b")
_CATEGORY = re.compile(
    r"\b(?:same|fellow|both|also an?|another) (?:\w+ )?(?:species|race|kind|clan|tribe|faction"
    r"|guild|nation|country|town|village|hometown|school|class|age|humans?|elf|elves|members?"
    r"|citizens?)\b|同族|同类|同种|同乡|同为|同属|同一?个?(?:种族|阵营|组织|国家)"
)
_NOTHING = re.compile(
    r"none|n/?a|unknown|no one|nobody|strangers?|never met|无|未知|陌生人?|不认识"
)
_LONGEST = 400


def roles_in(note: str) -> list[str]:
    """What the one whom the note is about is to the one whose note it is."""
    found = []
    for clause in map(str.strip, _CLAUSES.split(name_key(note[:_LONGEST]))):
        if english := _ENGLISH.fullmatch(clause):
            role = ROLE_OF_WORD[english["role"]]
            if not english["turned"] or "years" in english["rest"]:
                found.append(role)
            elif _TO_THE_OTHER.match(english["rest"]) or not english["rest"]:
                found.append(bonds.converse(role))
        elif chinese := _CHINESE.fullmatch(clause):
            found.append(ROLE_OF_WORD[chinese["role"]])
    return list(dict.fromkeys(found))


def is_relation(note: str) -> bool:
    """Not if all it says is that two people are of one kind, or that there is nothing to say."""
    clauses = filter(None, map(str.strip, _CLAUSES.split(name_key(note[:_LONGEST]))))
    return any(not (_CATEGORY.search(one) or _NOTHING.fullmatch(one)) for one in clauses)
