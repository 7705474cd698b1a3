"""Whether a speaker's label is a name, and if it is not, what it is."""

import re
from functools import lru_cache

from engine.canon.bonds import ROLE_OF_WORD
from engine.canon.reading.words import ORDINALS, is_han, singular, word_set
from engine.canon.work import Standing
from engine.names import name_key

ROLE_WORDS = word_set("""
    man woman boy girl child kid baby person youth lady gentleman gentlewoman lord noble stranger
    king queen prince princess duke duchess emperor empress messenger servant servingman attendant
    guard soldier officer captain sergeant lieutenant general commander sentinel sentry watchman
    watch herald page porter clown fool citizen senator tribune commoner plebeian peasant villager
    townsman sailor mariner boatswain pirate player actor musician singer prologue epilogue chorus
    priest monk nun friar doctor nurse ambassador murderer thief bandit robber outlaw assassin
    thug mercenary knight squire witch wizard ghost spirit apparition fairy soothsayer poet
    painter merchant shopkeeper vendor innkeeper host hostess bartender waiter waitress maid
    butler footman valet cook driver pilot clerk cashier receptionist secretary reporter anchor
    announcer cop policeman detective agent operator scientist researcher worker farmer fisherman
    hunter student teacher professor customer guest passenger passerby passer-by bystander
    neighbour neighbor prisoner gaoler jailer keeper judge lawyer beggar traveller traveler voice
    system computer npc apothecary gardener groom shepherd scout courtier follower gravedigger
    grave-digger member leader chief manager boss staff resident civilian refugee mayor workman
    postman landlord landlady enemy
""")
_QUALIFIERS = word_set("""
    a an the another other old young little elderly tall short fat thin drunk angry frightened
    male female royal city town village palace gate security police head english french roman
    """).union(ORDINALS)
_CHINESE_ROLES = word_set("""
    士兵 卫兵 守卫 侍卫 护卫 警卫 军官 军士 兵 路人 行人 村民 市民 居民 平民 难民 百姓 商人
    店员 店主 老板 掌柜 伙计 小二 仆人 侍女 丫鬟 侍者 侍从 随从 服务员 信使 使者 警察 巡警
    医生 护士 学生 老师 记者 司机 工人 农民 客人 顾客 茶客 乘客 男人 女人 男子 女子 男孩
    女孩 少年 少女 青年 老人 老者 老头 老妇 妇人 小孩 孩子 干员 成员 队员 队长 佣兵 强盗
    土匪 刺客 杀手 研究员 工作人员 广播 系统 声音 男声 女声 国王 王后 太监 宫女 大臣 和尚
    道士 乞丐 打手
""")
_EVERYONE = word_set("""
    all both everyone everybody omnes together crowd others several many voices
    众人 众 大家 所有人 全体 全员 二人 两人 三人 齐声 合 群众 众声
    """)
_NARRATORS = word_set("narrator narration 旁白 叙述 叙述者 解说 画外音")
_PLAYERS = word_set("player you protagonist mc 玩家 主角 你")
_SURNAMES = word_set(
    "king queen prince duke page knight hunter cook porter shepherd priest lord noble child"
)
_COURTESIES = word_set("mr mrs miss ms dr sir master mistress uncle aunt")

_PLACEHOLDER = re.compile(r"\{[^{}]*\}|<[^<>]+>|\[[^\[\]]+\]|%\w+%|\$\w+")
_UNKNOWN = re.compile(
    r"[?\s.…*_-]+\w?|unknown\b.*|(?:mysterious|strange|unfamiliar|familiar|masked|hooded) \w+"
    r"|someone|somebody|(?:神秘|陌生|未知|不明|蒙面|熟悉)的?.{0,3}|某人"
)
_QUOTED = re.compile(r"[\"“'‘「『].+[\"”'’」』]")
_NUMBERED = re.compile(r"(?: #?[a-z]| ?#?\d{1,3}| one| two| three)\Z")
_CHINESE_NUMBERED = re.compile(r" ?(?:[甲乙丙丁戊己庚辛a-z一二三四五六们]|\d{1,3}号?)\Z")
_ASIDE = re.compile(r" ?\([^()]*\)\Z")


@lru_cache(maxsize=8192)
def is_everyone(label: str) -> bool:
    """Whether it is like "All", "Both" and 众人, who speak but are nobody in particular."""
    key = name_key(label).rstrip(".").removeprefix("the ")
    return key in _EVERYONE or key.startswith(("all ", "both ", "众"))


@lru_cache(maxsize=8192)
def is_narrator(label: str) -> bool:
    return name_key(label) in _NARRATORS


@lru_cache(maxsize=8192)
def standing_of(label: str) -> Standing:
    """What the label's own words show. Only a whole source can tell that "Danes" is a group."""
    key = _ASIDE.sub("", name_key(label)) or name_key(label)
    if _PLACEHOLDER.search(key) or key in _PLAYERS:
        return "player"
    if not key or _UNKNOWN.fullmatch(key.strip("\"“”'‘「」『』")):
        return "unknown"
    if _QUOTED.fullmatch(key):
        return "named"
    if _is_relative(key):
        return "relative"
    if is_everyone(key) or is_narrator(key) or _is_role(key):
        return "role"
    return "named"


def _is_relative(key: str) -> bool:
    words = key.split()
    if any(word.endswith(("'s", "s'")) for word in words[:-1]):
        return singular(words[-1]) in ROLE_OF_WORD
    words = [word for word in words if word not in _QUALIFIERS]
    if len(words) > 2 and words[1] in ("of", "to"):
        return words[0] in ROLE_OF_WORD
    owner, mark, kin = key.replace("之", "的").rpartition("的")
    if owner and mark:
        return kin in ROLE_OF_WORD
    return len(words) == 1 and words[0] in ROLE_OF_WORD and not _is_role(key)


def _is_role(key: str) -> bool:
    if is_han(key):
        bare = _CHINESE_NUMBERED.sub("", key)
        if not bare or bare in _CHINESE_ROLES or key in _CHINESE_ROLES:
            return True
        if bare != key and key[-1] in "甲乙丙丁" and len(bare) > 1:
            return True
        # 王医生 and 老王掌柜 are names, and 巡逻的士兵 and 帝国士兵 are not.
        role = max((r for r in _CHINESE_ROLES if len(r) > 1 and bare.endswith(r)), default="")
        rest = bare.removesuffix(role)
        return bool(role) and (rest in ("男", "女", "老", "小") or len(rest.lstrip("老小")) > 1)
    bare = _NUMBERED.sub("", key)
    words = bare.split()
    if not words or words[0] in ORDINALS or (words[0][0].isdigit() and len(words) > 1):
        return True
    if bare != key and key[-1].isdigit() and key[len(bare)] in " #":
        return True
    if len(words) > 2 and words[1] in ("in", "with", "at", "on") and words[0] in ROLE_WORDS:
        return True
    if words[0] in ("a", "an", "some", "several", "various") or words[:2] == ["voice", "of"]:
        return len(words) > 1
    if singular(words[-1].rpartition("-")[2]) not in ROLE_WORDS and words[-1] not in ROLE_WORDS:
        return False
    # "Martin King" and "Anne Page" are names, and "Imperial Guard" is not.
    is_surname = words[-1] in _SURNAMES or words[0].rstrip(".") in _COURTESIES or "the" in words[1:]
    return not is_surname or all(w in _QUALIFIERS or w in ROLE_WORDS for w in words[:-1])
