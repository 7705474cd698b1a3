"""The phrases that players are taught: "remember this", "delete that" and 记下来.

They count in any sentence, unless they are negated, asked about, said to someone outside the cast,
or are what someone in the story does, as in "I remember this road".
"""

import re

from engine.search.terms import stem
from engine.writing.lore import requests_chinese as chinese
from engine.writing.lore import requests_english as english

# How far to either side of a phrase its sentence is read.
_REACH = 60
_PHRASE = re.compile(r"(?<![a-z])(?:remember this|delete that)(?![a-z])|[记記]下[来來]")
_BREAK = re.compile(r"([,;:—–、。.!?~…]| - )")

_NEGATED = re.compile(
    r"(?:n't|\b(?:not|never|dont|cannot|no need|no reason))"
    r"(?: (?:to|you|ever|have|need|want|really|even|go|and|please|just|try|bother))* $"
    r"|(?:(?<![特区分告])别|(?<![能可要])不|[没勿甭]|无[需须])(?:可以|[给帮]我|[要用必需准许能想有再])*"
    r"(?:[把将].{1,20})?$"
)
_ASKED_ABOUT = re.compile(
    r"\b(?:do|did|does|why|how|when|whether|if)(?: \w+)? (?:you|u|i|we)(?: still| even| just)? $"
    r"|为什么|为何|有没有|是不是|是否|要不要"
)
_NARRATED = re.compile(
    r"(?:\b(?:i|s?he|they|who|(?<!can )(?<!could )we)(?:'ll|'d)?|\b(?!you\b)\w+ (?:will|would))"
    r"(?: (?:will|shall|can|do|still|always|also|just|\w+ly))* $"
    r"|^[我他她]们?(?:$|[把将会已掏拿取用]|默默|悄悄|偷偷|认真|[让叫]我)[^你请帮]*$"
)
_DONE = re.compile("了(?:[吗么没]|$)|没")
_TITLE = re.compile(
    "mr|mrs|ms|miss|sir|lord|lady|master|captain|sergeant|doctor|old|young|little|my|dear|you"
)
_NO_NAME = re.compile(
    r"\w+ly|anyways?|listen|look|hi|hello|h+m+|u+[hm]+|a+h+|o+h+|wow|lol|haha|well|sure|fine|ps|fyi"
    r"|first|second|third|next|last|again|however|meanwhile|besides|plus|note|true|wrong|ugh"
    r"|forever|always|later|today|tonight|though|instead|quick|whoops|nah|thx|ty|cheers|everyone"
    r"|maybe|perhaps|otherwise|anyhow|understood|agreed|done|correction|reminder|interesting"
)


def asks(sentence: str, *, aside: bool) -> tuple[bool, bool]:
    """To write, and to delete. The sentence is folded. An `aside` is out of character."""
    asked = {
        found[0] == "delete that"
        for found in _PHRASE.finditer(sentence)
        if _is_meant(
            sentence[max(0, found.start() - _REACH) : found.start()],
            sentence[found.end() : found.end() + _REACH],
            in_english=found[0].isascii(),
            aside=aside,
        )
    }
    return False in asked, True in asked


def _is_meant(before: str, after: str, *, in_english: bool, aside: bool) -> bool:
    *_, previous, opener, lead = "", "", *_BREAK.split(before.translate(chinese.SIMPLIFIED))
    rest, closer, following, *_ = *_BREAK.split(after.translate(chinese.SIMPLIFIED)), "", ""
    lead = lead.lstrip()
    if _NEGATED.search(lead) or _ASKED_ABOUT.search(lead) or _NARRATED.search(lead):
        return False
    if _DONE.match(rest):
        return False
    nicely = (english.ASKS_NICELY if in_english else chinese.NICELY).search(lead + rest)
    if (closer == "?" or rest.endswith("吗")) and not nicely and len(rest.split()) < 3:
        return False
    beside = [previous] * (opener == ",") + [following] * (closer == "," and not rest.strip())
    return aside or not any(map(_is_a_stranger, beside))


def _is_a_stranger(clause: str) -> bool:
    """A clause that only calls someone. The cast's names have been replaced by now."""
    if not re.search("[a-z]", clause):
        return chinese.is_a_call(clause.strip())
    words = english.without_lead_in(clause.strip()).split()
    if not words or words[-1] == english.THE_BOT:
        return False
    if len(words) == 1:
        return words[0].isalpha() and bool(stem(words[0])) and not _NO_NAME.fullmatch(words[0])
    return len(words) == 2 and bool(_TITLE.fullmatch(words[0])) and words[1] not in ("bad", "know")
