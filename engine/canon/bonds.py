"""What one person can be to another, and the words for it in English and Chinese."""

from dataclasses import dataclass
from typing import Literal

from engine.canon.work import Gender

Kind = Literal["family", "love", "enemy", "friend", "mentor", "service", "ally", "acquaintance"]
KINDS: tuple[Kind, ...] = (
    *("family", "love", "enemy", "friend"),
    *("mentor", "service", "ally", "acquaintance"),
)
"""The closest bond first."""


@dataclass(frozen=True, slots=True)
class Role:
    kind: Kind
    general: str
    """The role without its gender: "parent", for a mother."""
    gender: Gender
    converse: str
    """What the other then is, without a gender."""
    words: tuple[str, ...]


# Each line has a role, its converse, and its words. After a bar come its male and female forms.
_ROLES: dict[Kind, str] = {
    "family": """
        parent child 父母 | father dad papa 父亲 爸爸 父 爹 爸 | mother mom mum mama 母亲 妈妈 母 妈
        child parent 孩子 | son 儿子 长子 次子 | daughter 女儿
        sibling sibling | brother 哥 兄弟 哥哥 弟弟 兄长 兄 弟 | sister 姐 姐妹 姐姐 妹妹 姊 妹
        spouse spouse | husband 丈夫 | wife widow 妻子 老婆 妻
        elder junior | uncle 叔父 叔叔 伯父 舅舅 舅父 | aunt 姑姑 姑母 姨母 姨妈
        junior elder | nephew 侄子 侄儿 外甥 侄 | niece 侄女 外甥女
        grandparent grandchild | grandfather 祖父 爷爷 | grandmother 祖母 奶奶
        grandchild grandparent | grandson 孙子 | granddaughter 孙女
        cousin cousin 堂兄 堂弟 表兄 表弟 表妹 表姐 从弟 族弟
        relative relative kinsman kinswoman in-law 亲戚 岳父 女婿
        fosterer fosterling | stepfather 干爹 义父 养父 继父 | stepmother 义母 养母 继母
        fosterling fosterer | stepson 干儿子 义子 养子 义儿 | stepdaughter 义女 养女
    """,
    "love": """
        lover lover sweetheart beloved boyfriend girlfriend fiance fiancee betrothed 恋人 情人
        suitor courted admirer 追求者
        courted suitor
    """,
    "enemy": """
        enemy enemy foe nemesis 敌人 仇人
        rival rival 对手
    """,
    "friend": """
        friend friend schoolfellow schoolmate classmate confidant 朋友 好友 同学
        sworn-sibling sworn-sibling 结义兄弟 结拜兄弟 义兄 义弟
    """,
    "mentor": """
        mentor pupil teacher tutor guardian 老师 师父 师傅
        pupil mentor student apprentice ward 学生 徒弟 弟子
    """,
    "service": """
        servant master attendant maid page steward nurse valet 仆人 侍女 丫鬟
        master servant mistress 主人
        follower leader subordinate officer lieutenant adviser 部下 部将 手下 谋士
        leader follower boss commander 主公 上司 首领
    """,
    "ally": """
        ally ally 盟友
        companion companion comrade colleague partner 同伴 同事 搭档
    """,
    "acquaintance": "acquaintance acquaintance neighbour neighbor 熟人 邻居",
}
# English has no word for these, so a role takes the words of its two forms.
_WORDLESS = ("elder", "junior", "fosterer", "fosterling", "courted", "sworn-sibling")
_SHOWN = {"courted": "beloved", "sworn-sibling": "sworn sibling"}
_GENDERS: tuple[Gender, ...] = ("male", "female")


def _table() -> dict[str, Role]:
    found = {}
    for kind, lines in _ROLES.items():
        for line in lines.strip().splitlines():
            (general, converse, *words), *forms = map(str.split, line.split("|"))
            own = words if general in _WORDLESS else [general, *words]
            found[general] = Role(kind, general, "", converse, tuple(own))
            for gender, form in zip(_GENDERS, forms, strict=False):
                found[form[0]] = Role(kind, general, gender, converse, tuple(form))
    return found


ROLES = _table()
ROLE_OF_WORD = {word: name for name, role in ROLES.items() for word in role.words}
_FORMS = {(role.general, role.gender): name for name, role in ROLES.items()}


def converse(role: str, gender: Gender = "") -> str:
    """What the other is in return: a mother's is "child", or with a gender "son"."""
    return gendered(ROLES[role].converse, gender)


def gendered(role: str, gender: Gender) -> str:
    """A woman who is a parent is a mother."""
    return _FORMS.get((role, gender), role)


def spelled(role: str) -> str:
    """As it reads after "X is Y's"."""
    if role in _WORDLESS and role not in _SHOWN:
        return " or ".join(_FORMS[role, gender] for gender in _GENDERS)
    return _SHOWN.get(role, role)
