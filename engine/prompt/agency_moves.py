"""The things that only a player may do, in English and Chinese.

A reply's verb and a player's own words are looked up in the same table, which is how
"you hand over the coins" is known to echo 我付钱.
"""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

Weight = Literal["choice", "deed", "errand", "talk", "act"]
"""A choice or a deed is the player's unless they asked for it in so many words. An errand, talk
or an act may also be a loose retelling of what they did ask for."""


@dataclass(frozen=True)
class Move:
    weight: Weight
    english: str
    """A pattern for a predicate whose verb is in its plain form."""
    chinese: str
    cues: str = ""
    """Other words by which a player asks for it."""

    @cached_property
    def in_english(self) -> re.Pattern[str]:
        return re.compile(rf"(?:{self.english})(?![a-z])")

    @cached_property
    def asked_by(self) -> re.Pattern[str]:
        either = "|".join(filter(None, (self.english, self.chinese, self.cues)))
        return re.compile(rf"(?<![a-z])(?:{either})(?![a-z])")


@dataclass(frozen=True, slots=True)
class Clause:
    """A predicate of a main clause, as either grammar reads it."""

    who: str
    """The mark that stands for its subject, or empty if that is no one who is named."""
    start: int
    """Where a cut leaves what came before it standing as a sentence."""
    words: str = ""
    move: Move | None = None
    manner: Literal["", "speech", "gesture", "passive"] = ""
    """What it would make of a quotation beside it. One who is passive is only listening."""
    attends: bool = False
    """It only turns to someone else, who may be the next to speak."""
    addresses: bool = False
    """The verb of speech has an object of its own, as in "you tell him the truth"."""

    def of(self, who: str) -> "Clause":
        return replace(self, who=who)


# Names are replaced by characters from Unicode's private area before a sentence is read.
YOU, THEY, SPEAKER = "\ue000", "\ue001", "\ue002"
FIRST_NAME, MARKS = 0xE003, "\ue000-\uf8ff"
# The words of a clause that tells how someone's voice sounds.
VOICE = "voice"

_A = r"(?:a|an|the|your|his|her|their|its|one|two|some|another|both|that|this)"
_IT = rf"(?:{_A}|it|him|them|[{MARKS}])"
_FEW = r"(?:\S+ ){0,4}"
_YES = (
    r"yes|yeah|yep|aye|ok|okay|alright|all right|very well|of course|gladly|i'm in|let's|愿意|成交"
    r"|(?<!\w)(?:sure|fine|deal|i will|i do|[好行嗯是][的啊吧呀]?|可以|没问题|当然)(?! ?\w)"
)
_ARMS = "sword|blade|dagger|knife|weapon|gun|pistol|revolver|rifle|bow|axe|wand|staff|blaster"
_HIDDEN = "cards?|aces?|trump|secrets?|hidden|concealed|true (?:name|identity|form|power|self)"

DECIDE = Move(
    "choice",
    r"(?:decide|choose|opt|elect)(?! (?:what|which|whether|who|how|when|where|if|between|now)\b)"
    r"(?= \S)"
    r"|resolve (?:to|that|not|never)|(?:determine|intend|plan|be determined|re determined) to"
    r"|settle (?:on|for)|make up \S+ minds?"
    rf"|(?:make|reach|come to) {_A} (?:\S+ )?(?:decision|choice)|think better of"
    r"|go with the (?:\S+ )?(?:plan|option|first|second|former|latter)"
    r"|(?:conclude|figure|reckon) (?:that )?(?:\S+ ){1,3}(?:best|better|safer|wiser)"
    r"|pick (?:the|a|one)(?= (?:\S+ )?(?:path|door|road|route|option|way|one|side))",
    r"(?:决定|选择|决意|决心|打算|执意)(?![权的吧]|了?$)|选(?:了|中|定)|(?<![放静安沉])[下横]定?了?决?心|[打拿]定了?主意"
    r"|(?:[做作]出?|有)了.{0,4}(?:决定|选择|抉择|决断)|挑[了中][那这一]|[心主]意已[决定]"
    r"|心一横",
)
ASK = Move(
    "talk",
    rf"(?:ask|question) (?:{_IT}|about|if|whether|for|what|why|where|who|how|when)(?<!ask a)"
    r"|inquire|enquire|demand (?:to|that|an?)",
    rf"[询追反质]?问了?(?:[他她{MARKS}]|起)|询问|打听",
    "ask|question|问",
)
TELL = Move(
    "talk",
    rf"tell (?:{_IT})(?! (?:\S+ )?(?:apart|nothing))|explain|confess|insist|apologi[sz]e"
    rf"|(?:admit|reply|answer|respond|suggest|mention|whisper|mutter|shout) (?:that|to {_IT})"
    rf"|say (?:yes|no|so|goodbye|(?:that )?(?:{YOU}|he|she))|thank {_IT}|lie (?:to|about)"
    r"|introduce (?:your|him|her)self|argue|protest|haggle|negotiate|plead|beg|boast|recount"
    rf"|counter with|(?:announce|declare|claim|point out|let slip) that"
    r"|(?:call|shout|yell) (?:out |down )?"
    rf"(?:to|for)|(?:warn|assure|reassure|greet|persuade|convince|threaten|urge|invite) {_IT}",
    r"告诉|解释|坦白|承认|道了?[谢歉别]|告[辞别知]|相告|致谢|回答[说了]|说[出起]了|讲[述起了]"
    r"|表[示态]|提议|建议|自称|声称|称赞|撒了?个?谎|报上",
    "tell|say|speak|talk|answer|reply|sorry|thanks?|greet|name|call|shout|yell|warn|说|讲|答|谢|对不起|抱歉",
)
ACT = Move("act", "", "")
"""Whatever else the grammar shows to be done on purpose."""
MOVES = (
    DECIDE,
    Move(
        "choice",
        r"agree|accept|consent|relent|comply|obey|acquiesce|volunteer|give in|surrender"
        r"|go along with"
        r"|(?:promise|vow)$"
        rf"|(?:promise|vow|swear|pledge) (?:to|that|never|not|you|yourself|{_IT})"
        rf"|give \S+ (?:\S+ )?word|take {_A} (?:deal|offer|job|bargain|oath)"
        rf"|shake (?:on it|(?:{_A}|\S+ 's) (?:\S+ )?hand)|sign (?:{_IT}|on|away)",
        r"答应|同意|接受|应允|应了?下|应承|承诺|发誓|立誓|妥协|投降|屈服|签下|签了|签[字名上]|画了?押"
        r"|按下?了?手印|接下了?.{0,4}(?:任务|委托)",
        f"{_YES}|promise|swear|sign|nod|签|点头",
    ),
    Move(
        "choice",
        r"refuse|decline|reject|turn (?:\S+ )?down|shake \S+ heads?",
        r"拒绝|回绝|婉拒|谢绝|摇了?摇?头",
        "no|nope|never|not|won't|don't|不|没门|休想",
    ),
    Move(
        "deed",
        r"nod(?! off)|give (?:\S+ )?an? (?:\S+ )?nod",
        "点了?点?头|颔首",
        f"{_YES}|agree|accept|同意|答应|接受",
    ),
    Move(
        "deed",
        rf"(?:play|reveal|show|lay|flip|turn over|turn up|produce|pull|slip|draw out|use|unleash"
        rf"|activate|slap|throw down|put down|expose|spread|disclose) {_FEW}(?:{_HIDDEN})"
        rf"|(?:show|reveal|lay down|tip) (?:your|his|her|their) hand|reveal (?:{_IT}|yourself)"
        rf"|play {_A} (?:\S+ )?(?:king|queen|jack|joker|\S+ of (?:hearts|spades|clubs|diamonds))"
        r"|turn \S+ (?:\S+ )?cards? (?:over|up|face)",
        r"(?:[亮打使祭取掏拿摸抽说甩露]出|[掀翻摊揭]开|亮明|动用|暴露|发动|公开|表明|催动).{0,14}"
        r"(?:牌|绝招|绝技|杀手锏|身份|秘密|藏|压箱底|真名|保命)|摊牌|亮出",
        "play|reveal|show|use|unleash|出牌|亮|使用|打出",
    ),
    Move(
        "deed",
        r"fold(?= ?$)|(?:call|raise)(?= ?$| the (?:bet|stakes?|pot)| \S+ (?:bet|bluff))|go all in"
        r"|(?:double|match) (?:the|your) (?:bet|stakes?|wager)"
        rf"|(?:bet|wager) (?:{_IT}|all|everything)|(?:push|shove) {_FEW}chips",
        r"弃了?牌|[跟加下]了?注|全押|梭哈|押上",
        "fold|call|raise|bet|all in|跟|押",
    ),
    Move(
        "deed",
        rf"attack|stab|slash|lunge|punch|kill|slay|strangle|tackle|shoot(?! \S+ an? )|parry"
        rf"|(?:strike|kick|slap) (?:at|out|down|first|{_IT})(?! (?:match|deal|pose|as|head))"
        rf"|charge(?= ?$| (?:at|in|into|forward|towards?|{_IT}))|(?:open|return) fire"
        rf"|fire (?:at|{_A})"
        rf"|(?:swing|thrust|plunge|drive|hurl|draw|unsheathe|raise|ready|brandish|aim|pull out)"
        rf" {_FEW}(?:{_ARMS})s?|cast (?:{_A} )?(?:\S+ )?(?:spell|fireball)|pull the trigger",
        r"[拔抽]出?了?.{0,6}[剑刀枪]|拔出.{0,4}(?:匕首|武器)|挥.{0,3}[剑刀拳斧]|[刺砍劈斩扑踢射][向进出入了死](?!个?空)"
        r"|一[剑刀拳脚掌枪][刺砍劈打踢踹拍挥]|开了?枪|扣[下动]了?扳机|杀[了死]|发[起动]了?.{0,2}攻击|施[放展]",
        "fight|hit|strike|swing|charge|fire|cast|defend|block|draw|kick|slap|throw|smash|spell"
        f"|{_ARMS}|攻击|打|杀|砍|刺|战|斗|剑|刀|枪|射|踢|出手|动手|法术",
    ),
    Move(
        "deed",
        rf"pay(?! (?:no|little|close|attention|for (?:it|that|your)))"
        r"|buy|purchase|sell|bribe|order (?:a|an|another)"
        rf"|hand (?:over|{_IT})|(?:give|toss|offer) (?:him|her|them|[{MARKS}]) (?:the|your|two)"
        rf"|(?:count out|drop|toss|slide|place|press) {_FEW}(?:coins?|money|gold|silver|purse)",
        r"递[给了过上]|交[给出]|付[了给清钱]|买[下了]|卖[给掉了]|[掏取拿]出.{0,6}(?:钱|银|金币)",
        f"give|offer|hand|show|coins?|money|here|take it|{_YES}|给|付|买|卖|递|交|送|钱",
    ),
    Move(
        "deed",
        rf"drink(?! in)|sip|gulp|(?:drain|down|swallow) (?:the|it|your (?:cup|glass|drink))|eat"
        rf"|take {_A} (?:\S+ )?(?:sip|swig|bite|gulp|drink)",
        r"喝[下了光掉]|一饮而尽|饮[下了尽]|[吃吞服]下|吃了(?!一[惊记]|个?大?亏|闭门)|抿了",
        "taste|try|order|swallow|toast|喝|吃|尝|饮|干杯",
    ),
    Move(
        "deed",
        rf"kiss|hug|embrace {_IT}|pull \S+ (?:close|closer|into)|wrap \S+ arms|undress",
        r"[亲吻][了住上]|抱[住紧了]|拥抱|搂[住过]|拥入",
        "hold|cuddle|comfort|亲|吻|抱|搂",
    ),
    Move("deed", "kneel|bow (?:to|low|before)", "跪[下了]|下跪", "bow|greet|pray|跪|拜|礼"),
    Move(
        "errand",
        rf"(?:take|grab|seize|snatch|pocket|steal|pick up|pick it up) (?:{_IT})"
        r"(?<!take a)(?<!take an)(?<!take another)(?<!take one)(?<!take two)(?<!take some)"
        r"(?! (?:\S+ )?(?:hit|blow|brunt|damage|time|point|meaning|in|bearings|step|breath"
        r"|force|impact|weight|worst))",
        r"接过|[拿捡抓拾端]起|收[下起]|[拿偷取抢]走|握住|握了?上去|揣进",
        f"take|grab|pick|loot|get|thanks?|{_YES}|拿|捡|取|接|收|偷|谢",
    ),
    Move(
        "errand",
        rf"follow {_IT}(?! (?:\S+ )?(?:gaze|eyes|finger|glance))|flee|bolt|set (?:off|out)|depart"
        rf"|leave(?= ?$| {_A} (?!trail|mark|smear|print))"
        r"|(?:run|dash|sprint|head) (?:for|towards?|off|out|away|back|to)|make (?:for|off)"
        r"|make (?:your|his|her|their) way|head (?:left|right|north|south|east|west|home)"
        r"|walk (?:away|out)|turn (?:back|and leave)|enter(?! an? )|board|push (?:past|on)"
        r"|(?:sneak|creep|crawl|wade|swim|ride|hurry|rush|march|stride|walk|go) (?:over |back )?"
        r"(?:to|towards?|in|into|up|down|out|past|across|through|after|upstairs|downstairs)"
        r"(?! (?:flying|hard|like|cold))"
        r"|(?:step|climb|jump|leap|dive) (?:in|into|inside|through|aboard|onto|down|over)",
        r"跟[上着随了]|离开|离去|逃[走跑离向出]|[走踏跳冲跨钻][进入]|[跳踏登]上|[溜爬游][进出下过]|[走跑奔][向去]|跳下|冲了?[向过上出]|出发|动身|前往|跟在",
        "go|come|walk|run|move|continue|head|climb|jump|step|follow|lead|leave|approach|explore"
        f"|get|cross|travel|visit|escape|{_YES}|走|去|进|跑|跟|上|下|逃|跳|追|继续",
    ),
    Move(
        "errand",
        rf"(?:open|unlock(?! an? )|push open|break|smash|burn|tear) {_A}"
        rf" (?!eyes|mouth|gaze|silence|surface)\S+"
        rf"|(?:pull|press|push) {_A} (?:\S+ )?(?:lever|button|switch|door)",
        r"[推打撬踹拆撕掀]开|[按拉]下|烧[掉了]|砸[碎开]",
        "open|search|check|examine|inspect|read|try|pick|push|pull|press|开|搜|查|翻|推|按|读",
    ),
    Move(
        "errand",
        rf"(?:light|tie|untie|cut|pack|hide|unfold|unroll|pour|write|ring|mount|lock|shove|throw"
        rf"|toss|put on|take out|pull out|hold out|search|rummage through) {_IT}"
        r"(?! (?:\S+ )?(?:hand|finger|palm|arms?|look|glance|smile|mind|memory|face|eyes))"
        rf"|reach into {_A}|knock on|(?:hide|duck) (?:behind|under)|throw open",
        r"点[燃亮]|[解割砍剪]开|[系绑锁]上|写下|[躲藏][进到在]|[掏取拿摸]出|敲了?敲?门|[翻寻]找|收拾",
        "use|look|check|examine|loot|get|take|用|搜|查|找|躲|藏|拿",
    ),
    ASK,
    TELL,
)
