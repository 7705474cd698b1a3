"""Whether lines bear out a relation, as far as their words can show."""

import re
from collections.abc import Sequence

from engine.canon.bonds import ROLES

NO_KINSHIP = "The lines have no word for that kinship."
COURTESY = "The word of kinship is only a form of address."
CATEGORY = "They only share a category."

_FURTHER_WORDS = {
    "parent": ("parents", "sire", "令尊", "令堂", "娘"),
    "child": ("children", "子", "女", "儿"),
    "sibling": ("brethren", "twin", "哥", "姐"),
    "spouse": ("married", "marry", "wed", "wedded", "bride", "夫", "嫁", "娶"),
    "elder": ("auntie", "叔", "伯", "舅", "姑", "姨", "婶"),
    "grandparent": ("grandpa", "grandma", "granny", "外公", "外婆", "祖"),
    "grandchild": ("孙",),
    "fosterer": ("adopted", "foster", "收养"),
    "relative": ("kin", "family", "宗", "族"),
}
# Strangers are called by these, so only a statement counts: "my uncle", and not "Uncle!".
_COURTEOUS = frozenset(
    "uncle aunt auntie grandpa grandma granny 叔 叔叔 伯 伯父 姨 姑 姑姑 婶 爷爷 奶奶"  # noqa: SIM905
    " 哥 哥哥 姐 姐姐 兄 兄长 兄弟 弟 弟弟 妹 妹妹 侄".split()
)
_OWNED = re.compile(
    r"(?:\b(?:my|mine|your|thy|thine|his|her|our|their)|['’]s|s['’]) (?:\w+ )?\Z"
    r"|(?:[的之其乃是亲]|(?<![叫喊称])[我吾你汝他她])[亲二三小大]?\Z",
    re.IGNORECASE,
)
_OF = re.compile(r" (?:of|to) ")
_BEFORE_A_NAME = re.compile(r" [A-Z][a-z]")
_SHARED = re.compile(
    r"\b(?:same|one) (?:species|race|kind|tribe|people|town|village|city|country|nation|trade)\b"
    r"|\b(?:are both|both are|both (?:come|live|belong)|both from|fellow countrym[ae]n)\b"
    r"|同族|同乡|同种|同一?个?(?:种族|物种|村|镇|城|国)|都是|都来自|同为",
    re.IGNORECASE,
)
_VAGUE = ("acquaintance", "companion", "ally", "relative")
_LOOK_BACK = 24


def _pattern(general: str) -> re.Pattern[str]:
    own = (word for role in ROLES.values() if role.general == general for word in role.words)
    words = sorted({*own, *_FURTHER_WORDS.get(general, ())}, key=lambda word: (-len(word), word))
    spaced = "|".join(word for word in words if word.isascii())
    unspaced = "|".join(word for word in words if not word.isascii())
    return re.compile(rf"\b({spaced})s?\b|({unspaced})", re.IGNORECASE)


_KIN = {role.general: _pattern(role.general) for role in ROLES.values() if role.kind == "family"}


def relation_fault(
    role: str, note: str, lines: str, *, inferred: bool, names: Sequence[str] = ()
) -> str:
    """An inferred kinship may rest on any other: two children of one mother are siblings.

    `names` are the names of the one who has the role.
    """
    known = ROLES[role]
    if role in _VAGUE and _SHARED.search(note):
        return CATEGORY
    if known.kind != "family":
        return ""
    wanted = _KIN if inferred or role == "relative" else (known.general, known.converse)
    found = [match for general in wanted for match in _KIN[general].finditer(lines)]
    # 父 is no father in 伯父.
    longer = [m.span() for kin in _KIN.values() for m in kin.finditer(lines) if m[0][1:]]
    inside = {at for start, end in longer for at in range(start, end)}
    found = [match for match in found if match[0][1:] or match.start() not in inside]
    if not found:
        return NO_KINSHIP
    return "" if any(_is_stated(match, lines, names) for match in found) else COURTESY


def _is_stated(match: re.Match[str], lines: str, names: Sequence[str]) -> bool:
    start, end = match.span()
    # A courtesy follows a Chinese name, as in 王叔, and a kinship leads it: 弟王平.
    if match[2] and lines.startswith(tuple(names), end):
        return True
    if _OWNED.search(lines[max(start - _LOOK_BACK, 0) : start]) or _OF.match(lines, end):
        return True
    # As in "Father Brown".
    is_title = match[0][0].isupper() and _BEFORE_A_NAME.match(lines, end)
    return not is_title and (match[1] or match[2]).lower() not in _COURTEOUS
