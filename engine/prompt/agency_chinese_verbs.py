"""Whether a Chinese predicate tells of something done on purpose, judged by how it is built."""

import re

# Unicode orders characters by radical, so one range holds all that are written with a hand.
_HANDLING = (
    "(?:(?![扎扭扬抖摔撞挨损折擦捂掉扑打据技承担拥持接受感抵撑挂挣掠扫摇抬拧皱抽捏])[\u624e-\u652e]"
    "|[走跑闯冲钻爬翻跨踏迈跃蹲躲藏溜追赶绕踢踹剪切割砍劈戴穿脱套系绑缠包盖塞放关开锁收取"
    "端递交送还牵领叫唤点吹烧倒斟喂洗刻画填买卖付尝瞄]|打(?=[开晕断包])|[接抽拧解卷](?=[过出开下起]))"
)
_RESULT = "[了起开下上出进过住好向给回紧掉断灭醒动碎准]"
_WILFULLY = (
    "径直|悄悄|偷偷|小心|果断|毅然|当即|索性|干脆|连忙|赶紧|急忙|率先|亲[手自]|顺手|随手|反手|伸手|抬[手脚]"
    "|转身|起身|翻身|俯身|弯腰|快步|大步|一把|一口气|三两下|硬着头皮"
)
_ADVERB = (
    rf"[便就才又也再并]|还是|只[好得]|然后|随[即后]|接着|终于|最终|立[刻即]|开始|轻轻|缓缓|慢慢|默默|{_WILFULLY}"
    r"|一.一.|(?!.?[猛忽倏蓦]|..(?P<twice>.)(?P=twice)).{2,4}地|.着[腰头脚手身气]"
)
DEED = re.compile(
    rf"(?:{_ADVERB}){{0,3}}(?:[把将].{{1,16}}(?:{_HANDLING}|[让留]给)|(?:[替给帮为往朝向从用对在].{{1,8}}?|一.{{1,2}}?)??"
    rf"{_HANDLING}{{1,2}}{_RESULT}|{_HANDLING}着.{{1,6}}{_HANDLING}{_RESULT})"
    r"(?!了?[起过]?(?:[头眼眉嘴身]|心|呼吸|目光|视线|神|一?口气|个空|.{1,3}[分点]$)|.?的)"
)
_RESOLUTELY = re.compile(
    r"[便就]?(?:只[好得]|索性|干脆|毅然|果断|径直|悄悄|偷偷)(?!.?[不没看听等松红])"
)
UNWILLED = re.compile(
    "下意识|本能|不由|不禁|忍不住|不自觉|不小心|不慎|失[手足去]|脱手|差点|险些|被(?![子角褥窝])|吓|[疼痛冻呛惊累]得|踉跄|一[空滑软黑]"
    "|[跌摔撞挨晕滚]|总是|从来|经常"
)
ASKING = re.compile(r"[吗呢吧]$|^.{0,2}(?:什么|怎[么样]|如何|哪)|^好了")
_QUALIFIES = re.compile(
    r"的(?:时候|瞬间|同时)|^(?!了).*的那|时$|^[^到在向往]*(?<![身面眼门背])[前后]$|^的|^过(?![来去])"
)


def is_deed(predicate: str) -> bool:
    """A verb of handling or going with a result, an object moved up by 把, or an adverb of will."""
    found = DEED.match(predicate) or _RESOLUTELY.match(predicate)
    return bool(found and is_asserted(predicate[found.end() :]))


def is_asserted(after_verb: str) -> bool:
    """Not if the verb only qualifies a noun or a time, or is asked about."""
    return not (_QUALIFIES.search(after_verb) or ASKING.search(after_verb))
