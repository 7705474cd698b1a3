"""Whether an instruction is plainly about the whole reply, as no list of edits could be."""

import re

from engine.names import name_key

_LONGEST = 80
_IT = r"(?:it|this|that|everything|it all|(?:the|this) (?:whole )?(?:reply|text|thing))"
_A_BIT = r"(?:(?:a (?:bit|little|lot)|much|slightly|way) )?"
_TONGUE = (
    "english|chinese|mandarin|japanese|korean|french|german|spanish|italian|portuguese|russian"
)
_MANNER = rf"(?:the )?(?:(?:past|present|future) tense|(?:first|second|third)[ -]person|{_TONGUE})"
_WHOLE = re.compile(
    rf"(?:please )?(?:(?:make {_IT} )?{_A_BIT}(?:shorter|longer|simpler)"
    rf"|make {_IT} {_A_BIT}(?:more|less) \w+"
    rf"|(?:shorten|lengthen|expand|condense|tighten|simplify)(?: {_IT})?"
    rf"|(?:(?:put|write|rewrite|change|switch|make|say|use) (?:{_IT} )?)?(?:(?:in|into|to) )?"
    rf"{_MANNER}|translate(?: {_IT})?(?: (?:in|into|to) [\w ]+)?)(?:,? please)?"
    r"|请?(?:把?(?:它|全文|整段|整个回复|这段)?(?:再?[写改]得?|再)?更?(?:简?短|长|简洁|精简|缩短)"
    r"(?:一?[点些]儿?)?|把?(?:它|全文|整段|这段)?(?:翻译(?:[成为]\w+)?"
    r"|(?:改[成为用]|换成|用)(?:第[一二三]人称|过去时|现在时|[中英日韩法德俄][文语])(?:来?写)?))"
)
_TRANSLATES = re.compile(
    rf"translat|翻译|译成|(?:^|\b(?:in|into|to) )(?:{_TONGUE})\b|[成为用][中英日韩法德俄][文语]"
)


def is_translation(instruction: str) -> bool:
    return _TRANSLATES.search(name_key(instruction)) is not None


def is_of_the_whole(instruction: str) -> bool:
    words = name_key(instruction).rstrip(".!。 ")
    return len(words) <= _LONGEST and _WHOLE.fullmatch(words) is not None
