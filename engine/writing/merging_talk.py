"""Tells a model's talk about its task from the story. In doubt, a sentence is the story's."""

import re
from collections.abc import Iterator

from engine.prompt.agency_lines import spans
from engine.prompt.sentences import pieces

_LONGEST_TALK = 400

_OURS = (
    r"lore(?: ?books?)?|world[ -](?:state|info)|canon|(?:memory|lore) (?:search|entr(?:y|ies))"
    r"|(?:the|my|this|previous) (?:\w+ )?draft|(?<=up the )[\w' ]{1,40} entry"
    r"|(?:previous|last|earlier) (?:reply|response|turns?)|(?:tool|function) calls?"
    r"|status (?:block|panel|bar)|(?:story|chat|conversation) (?:history|so far)|save point"
    r"|(?:the|my|this) (?:\w+ )?(?:narration|narrative|roleplay|response)"
)
# "The lore keeper" and "the canon of the cathedral" are in the story.
_ALONE = (
    r"(?=\W*$|[,:]? (?:for|about|on|to|before|first|now|and|so|with|in|as|entr(?:y|ies)|quickly)\b)"
)
_WORK = (
    r"check|search|look|consult|verify|confirm|read|review|pull|fetch|query|see|find|get|write|draft"
    r"|seal|save|record|add|update|edit|revise|fix|delete|remove|append|finali[sz]e|continue|use"
    r"|call|create|store|note|craft|compose|narrate|list|make"
)
_LEAD_IN = (
    r"(?:(?:ok(?:ay)?|alright|now|first|next|so|then|good|great|sure|perfect)\b[,:—\s-]*+){0,3}"
)
_WILL = (
    rf"{_LEAD_IN}(?:let me|let's|i(?:'ll| will| should| need to|'m going to| am going to| can)"
    r"|time to)(?: (?:just|first|now|quickly|also|go ahead and)){0,2} (?:double-)?"
)
_HAVE = rf"{_LEAD_IN}i(?:'ve| have)?(?: (?:just|now|also))? "
_CHECK = r"(?:\w+ ){1,2}(?<!a )(?:check|save|saving throw|test|roll)\b|initiative|damage|\d*d\d+"
_ENGLISH = (
    rf"{_WILL}(?:{_WORK})\b.*\b(?:{_OURS}){_ALONE}",
    rf"{_WILL}(?:roll|make) (?:(?:for|an?|the|your|some) )?(?:{_CHECK})",
    rf"{_WILL}roll(?: (?:for (?:that|it|this|[a-z]+\W*$)|the dice for|to see)|\W*$)",
    rf"{_WILL}(?:write|draft|continue|narrate|craft|compose|seal|finali[sz]e|revise)"
    r"(?: up| out)? (?:the|my|this|a|an|\w+'s) (?:\w+ )?(?:scene|reply|story|outcome|turn)"
    + _ALONE,
    r"the (?:search|look-?up) (?:returned|shows|gave)\b",
    rf"{_WILL}(?:search|query) (?:the |my )?memor(?:y|ies)\b",
    rf"{_WILL}(?:save|add|commit|write) .*\bto (?:the )?(?:long-term )?memory\W*$",
    rf"{_WILL}(?:save the game|make a save|create a save)",
    rf"{_HAVE}(?:saved|recorded|added|updated|sealed|written|drafted|edited|revised|deleted|removed"
    rf"|checked|searched|found|noted|made|created|appended|couldn't find)\b.*\b(?:{_OURS}){_ALONE}",
    rf"{_HAVE}(?:saved|recorded|updated) (?:that|this|the (?:entry|game))(?: for you)?\W*$",
    rf"{_LEAD_IN}(?:checking|searching|consulting|looking|writing|sealing|saving|updating|drafting"
    rf"|reading|adding)\b[^,]*\b(?:{_OURS})\b[^,]*$",
    r"(?:according to|based on|per) the (?:lorebook|world state|search results?|tool results?)",
    r"(?:the |no |nothing in the )?(?:lorebook|world state|search results?|tool (?:call|result)"
    r"|lore entr(?:y|ies))\b",
    r"(?:the )?(?:draft|reply|response|entry)(?: is| has been| was)?(?: now)? "
    r"(?:sealed|complete|ready|written|saved|updated|done)\W*$",
    r"(?:saved|added) to (?:the )?(?:lore|memory)",
    rf"{_LEAD_IN}here(?:'s| is) (?:the|my|your) (?:(?:next|revised|updated|final) )?"
    r"(?:reply|response|scene|draft|continuation|narration)\b",
    rf"{_LEAD_IN}the user (?:wants|asked|is asking|has asked|said|says|requested)\b",
    rf"{_LEAD_IN}the player (?:wants|asked|is asking|has asked) (?:me|about|to know)\b",
    rf"{_LEAD_IN}i (?:now )?have (?:enough|all the|the) (?:context|information|details) "
    r"(?:i need|to (?:write|continue))",
    r"let me know if you(?:'d like| want| would like) (?:any (?:changes|edits|revisions)"
    r"|me to (?:change|revise|adjust|continue))",
    r"(?:the )?roll (?:came up|was|is|result)\W+(?:an? )?\d",
)
_OURS_ZH = (
    "设定|世界书|草稿|世界状态|词条|条目|记忆库|原作"
    "|状态栏|正文|上一条回复|存档|前文|上下文|之前的剧情"
)
_WILL_ZH = (
    r"(?:(?:好的?|那么?|现在|首先|接下来|下面)[，,]?){0,2}(?:让我|我)?"
    r"(?:先|来|再|这就|需要|将|会|得|去|现在|正在|开始)*+"
)
_CHINESE = (
    rf"{_WILL_ZH}(?:查|搜|检索|翻|看|确认|核对|读|更新|修改|写|撰写|保存|记录|把|提交|创建)"
    rf"[^，。]{{0,20}}(?<![你他她]的)(?:{_OURS_ZH})(?![的好了在为成])",
    rf"{_WILL_ZH}(?:搜索|检索)[^，。]{{0,12}}记忆",
    rf"{_WILL_ZH}(?:[掷投]|进行|做|过)[^，。]{{0,10}}(?:检定|判定)",
    rf"{_WILL_ZH}[掷投](?:个|一下|一次)骰子?\W*$",
    rf"{_WILL_ZH}(?:撰写|续写|写|继续写?)(?:这[一段个]*|本[轮次]|下一段)?(?:回复|剧情|场景)",
    rf"(?:好的?[，,])?我?已经?(?:[为帮][你您])?(?:[将把]|保存|记|写|更新|删除|添加|提交|创建)"
    rf"[^。]{{0,30}}(?:{_OURS_ZH})",
    r"(?:好的?[，,])?(?:草稿|回复|正文|设定|词条|条目|世界书|存档)已经?(?:完成|写好|提交|封存|保存|更新|删除|创建)",
    r"(?:好的?[，,])?已(?:保存|记录|更新|封存|提交)(?:完毕|好了)?\W*$",
    r"(?:好的?[，,])?已经?[帮为][你您](?:记|保存)[^，。]{0,4}\W*$",
    r"根据(?:世界书|设定|(?:搜索|检索|查询|掷骰)结果)|世界书[里中](?:没有|提到|写|说)",
    r"(?:好的?[，,])?(?:以下|下面)是[^，。]{0,8}(?:回复|正文|续写|剧情)",
    r"(?:用户|玩家)(?:想要?|希望|要求|让我|询问)",
)
_TALK = re.compile("|".join((*_ENGLISH, *_CHINESE)), re.IGNORECASE)
_TOOL = re.compile(
    r"\b(?:(?:previous_)?draft_(?:write|append|edit|read|seal)|lorebook_[a-z]+|world_state_get"
    r"|(?:memory|canon)_search)\b"
)
# A character may say these too, so it takes other signs to drop them.
_FILLER = re.compile(
    r"(?:(?:all )?done|ok(?:ay)?|got it|sure|great|good|perfect|alright|understood|noted|saved"
    r"|(?:one|just a) moment|let me (?:check|look)(?: (?:that|this|it))?(?: up)?(?: first)?"
    r"|好的?|好了|完成了?|明白了?|收到|搞定|稍等|(?:让我|我)先?查一?[下查])\W*",
    re.IGNORECASE,
)


def is_task_talk(text: str) -> bool:
    """Whether all of it is about the work of writing, and none of it the story."""
    return bool(text.strip()) and not without_talk(text, at_work=True).strip()


def without_talk(text: str, *, at_work: bool) -> str:
    """A model that is `at_work` has called a tool, so a lone "Done!" is no character's."""
    sentences = [one for line in text.splitlines(keepends=True) for one in _sentences(line)]
    talk = [not quoted and _is_talk(one) for one, quoted in sentences]
    filler = [
        not one.strip() or (not quoted and bool(_FILLER.fullmatch(one.strip())))
        for one, quoted in sentences
    ]
    if at_work and all(filler):
        return ""
    for order in (range(1, len(talk)), range(len(talk) - 2, -1, -1)):
        for at in order:
            talk[at] = talk[at] or (filler[at] and talk[at - order.step])
    if not any(talk):
        return text
    kept = (
        one[len(one.rstrip("\n")) :] if dropped else one
        for (one, _), dropped in zip(sentences, talk, strict=True)
    )
    return re.sub(r"\n{3,}", "\n\n", "".join(kept)).strip()


def _sentences(line: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it begins or ends within someone's speech."""
    quoted = {at for one in spans(line) if one.quoted for at in range(one.start, one.end)}
    start = 0
    for sentence in pieces(line):
        last = start + len(sentence.rstrip()) - 1
        opens = start + len(sentence) - len(sentence.lstrip(" *_"))
        yield sentence, opens in quoted or last in quoted
        start += len(sentence)


def _is_talk(sentence: str) -> bool:
    sentence = sentence.strip().lstrip("(（[*_").replace("’", "'")
    return len(sentence) <= _LONGEST_TALK and bool(_TALK.match(sentence) or _TOOL.search(sentence))
