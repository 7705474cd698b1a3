"""Tells a model's talk about its task from the story, by where it stands before what it says.

In doubt it is the story's: to lose that is worse than to keep talk.
"""

import re

from engine.prompt.sentences import pieces

_LONGEST_TALK = 200

_STORY_MARK = re.compile(r'[*"“”「」『』<`]')
_ASSENT = r"ok(?:ay)?|alright|got it|sure|great|good|perfect|understood|noted"
_LEAD_IN = rf"(?:(?:{_ASSENT}|now|first|next|so)\b[,.!:—\s-]*+){{0,3}}"
_LEAD_IN_ZH = r"(?:(?:好的?|明白了?|收到|那么?|现在|首先|接下来|下面)[，,。！]?){0,2}"
_WILL = r"(?:let me|i(?:'ll| will| should| need to|'m going to| am going to| can)|time to)"
_FOR_YOU_ZH = r"(?:[帮为][你您])"

# The first person, about what it will do or has just done. "I swing at him" is a narrator's.
_ANNOUNCES = re.compile(
    rf"{_LEAD_IN}(?:{_WILL}|i(?:'ve| have| want to| must|(?:'m| am) \w+ing))\b"
    r"|(?:got it|understood|noted|sure|okay)[,.!]"
    rf"|{_LEAD_IN_ZH}(?:让我|我(?:先|来|这就|需要|得|会|将|已|记下|查|搜|{_FOR_YOU_ZH}))",
    re.IGNORECASE,
)
# These words have no use in a story, as "draft", "lore" and "roll" have.
_OURS = (
    r"\b(?:lore ?book|world state|lore entr(?:y|ies)|tool (?:call|result)s?"
    r"|(?:previous|last) (?:reply|response))\b"
)
_HANDS_OVER = re.compile(
    rf"{_LEAD_IN}(?:{_WILL}(?: now)? (?:write|draft|continue) (?:the|my) (?:reply|response|scene)"
    r"|here(?:'s| is) the (?:\w+ )?(?:reply|response|scene|continuation))(?: now)?\W*$"
    r"|(?:[^，。]{1,8}，)?(?:现在|接下来|下面|开始|我来)++(?:撰写|续写|写)(?:正文|回复)\W*$"
    r"|(?:好的?，)?(?:以下|下面)是[^，。]{0,4}(?:回复|正文|续写)\W*$",
    re.IGNORECASE,
)
_PLAINLY = re.compile(
    rf"{_LEAD_IN}(?:(?:{_WILL}|i(?:'ve| have)|checking|searching|according to)\b.*|the ){_OURS}"
    r"|.*\b(?:draft_(?:write|append|edit|read|seal)|lorebook_[a-z]+|(?:memory|canon)_search)\b"
    rf"|{_LEAD_IN}(?:i(?:'ve| have) (?:saved|recorded)|i'll (?:save|record)) that(?: for you)?\W*$"
    rf"|{_LEAD_IN}{_WILL} (?:roll for that|look that up|save the game|seal the draft)\W*$"
    r"|(?:the )?(?:draft|reply)(?: is| has been)? sealed\W*$"
    r"|let me know if you(?:'d like| want| would like| need) (?:any(?:thing else| changes| edits)"
    r"|me to (?:change|revise|adjust|continue))"
    rf"|{_LEAD_IN}the user (?:wants|asked|is asking) (?:me|for|an?|to know)\b"
    rf"|{_LEAD_IN_ZH}(?:让?我|已|先|根据).{{0,20}}(?:世界书|世界状态|上一条回复)"
    rf"|{_LEAD_IN_ZH}让?我?[先来]*(?:查|搜索|检索)一下(?:相关)?设定\W*$"
    rf"|{_LEAD_IN_ZH}我?已经?{_FOR_YOU_ZH}(?:记下来?|保存)了?\W*$"
    r"|(?:草稿|回复|正文)已经?(?:提交|封存)\W*$",
    re.IGNORECASE,
)
# A character may say these too, so it takes other signs to drop them.
_FILLER = re.compile(rf"(?:{_ASSENT}|(?:all )?done|saved|好的|好了|完成了?|收到|搞定)\W*", re.I)


def is_task_talk(text: str) -> bool:
    """Whether all of it is plainly about the work of writing."""
    return bool(text.strip()) and not without_talk(text, at_work=True)


def is_announcement(text: str) -> bool:
    """Whether a round that the story follows only says what the model is about to do."""
    return _is_plain(text) and bool(_ANNOUNCES.match(_as_read(text)))


def without_talk(text: str, *, at_work: bool) -> str:
    """Without the paragraphs at either end that are plainly talk.

    A model that is `at_work` has called a tool, so a lone "Done!" is no character's.
    """
    if at_work and _is_plain(text) and all(map(_FILLER.fullmatch, _sentences(text))):
        return ""
    lines = text.strip().split("\n")
    first, last = 0, len(lines)
    while first < last and _is_talk(lines[first], leads=first < last - 1):
        first += 1
    while first < last and _is_talk(lines[last - 1], leads=False):
        last -= 1
    return "\n".join(lines[first:last]).strip()


def without_last_words(text: str) -> str:
    """A round that the story follows may end by announcing its call: "Let me roll for that"."""
    *story, last = pieces(text) or [""]
    quoted = any("".join(story).count(mark) % 2 for mark in '"*')
    return "".join(story).rstrip() if not quoted and _is_talk(last, leads=False) else text


def _is_talk(paragraph: str, *, leads: bool) -> bool:
    if not paragraph.strip():
        return True
    if not _is_plain(paragraph) or not (sentences := _sentences(paragraph)):
        return False
    if leads and _HANDS_OVER.match(sentences[-1]):
        return True
    telling = [one for one in sentences if not _FILLER.fullmatch(one)]
    return bool(telling) and all(_PLAINLY.match(one) or _HANDS_OVER.match(one) for one in telling)


def _is_plain(text: str) -> bool:
    return len(text) <= _LONGEST_TALK and not _STORY_MARK.search(text)


def _sentences(text: str) -> list[str]:
    return list(filter(None, map(_as_read, pieces(text))))


def _as_read(text: str) -> str:
    return text.strip().lstrip("(（[").replace("’", "'")
