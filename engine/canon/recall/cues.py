"""Which words of a post are put to a canon, and how much they ask of it.

Most of a role-play post is about here and now, and a source has something like almost any of it.
"""

import re
from dataclasses import dataclass

from engine.canon.names import plain
from engine.canon.recall.topics import topics_of
from engine.memory import recall_cues
from engine.search.asking import is_keywords, spelled_out, wants_to_know
from engine.search.query import MOST_CHARACTERS
from engine.search.terms import words
from engine.settlement.answers import sentences

_ASIDE = re.compile(
    r"\(\(.*?(?:\)\)|\Z)|[(\[（]\s*ooc\b.*?(?:[)\]）]|\Z)", re.IGNORECASE | re.DOTALL
)
_ACTION = re.compile(r"\*[^*]*+\*")
# "My lord," says nothing of the asker, nor "Now tell me" of the present.
_CALLING = re.compile(
    r"(?:\A|(?<=[\"“*])|(?<=[.!?,*] ))(?:my (?:\w++ )?\w++, |now,? (?=tell|wh|how))"
    r"|, my (?:\w++ )?\w++(?=[,.!?])",
    re.IGNORECASE,
)
_SEQUEL = re.compile(
    r"\W*(?:(?:and |so )?(?:then what(?: happened)?"
    r"|what happened (?:next|then|after(?:wards?| that)?))"
    r"|and (?:then|after that)|(?:然后|后来|接下来|之后)(?:呢|怎么样了?|发生了什么))\W*"
)
_PAST = re.compile(
    r"\b(?:did|didn't|was|were|had|ever|remember|recall|tell me about|(?:have|has) \w+ \w+(?:en|et)"
    r"|(?:who|what|have you) (?:\w+ )?(?:\w{2,}ed|made|won|took|gave|told|sent|stole|brought))\b"
    r"|[^不难]过|当时|当年|当初|那[时次天回年晚]|曾经|以前|后来|记得|回事|时候|了(?:什么|谁|哪)|是.+的\W*\Z"
)
_OPEN = re.compile(r"\b(?:what|where|who|whom|whose|when|which|why|how)\b|什么|哪|谁|怎么|多少|啥")
_NOW = re.compile(r"\b(?:you just|today|tonight|this (?:morning|evening)|now)\b|刚才|现在|今[天晚]")
_OF_THE_ASKER = re.compile(r"\b(?:my|mine)\b|我的")


@dataclass(frozen=True, slots=True)
class Cue:
    own: str
    borrowed: str = ""
    """What came before, if the question only points back to it."""
    is_question: bool = False
    """And not of the present moment or the asker's own affairs."""
    is_open: bool = False
    """As opposed to one for a yes or a no."""
    is_past: bool = False


def asks_what_followed(said: str, listener: str) -> bool:
    """Whether "and then?" is all that it asks."""
    spoken = spelled_out(_ACTION.sub(" ", _CALLING.sub("", said[-MOST_CHARACTERS:])))
    for name in words(listener):
        spoken = re.sub(rf"(?<![a-z]){re.escape(name)}(?![a-z])", "", spoken)
    *earlier, last = sentences(spoken) or [""]
    return _SEQUEL.fullmatch(last) is not None and not wants_to_know("".join(earlier))


def cue_of(said: str, last_reply: str, *, is_search: bool) -> Cue | None:
    """None for small talk. In play, "Deal." is something said; in a search it is looked for."""
    said = plain(said[-MOST_CHARACTERS:])[-MOST_CHARACTERS:]
    said = _CALLING.sub("", _ASIDE.sub(" ", said)).strip()
    if is_search and is_keywords(said):
        return Cue(said, is_question=True, is_open=True)
    spoken = _ACTION.sub(" ", said)
    parts = sentences(spoken if wants_to_know(spoken) else said)
    asking = [at for at, one in enumerate(parts) if wants_to_know(one)]
    if not asking:
        return Cue(said) if recall_cues.cue_of(said) else None
    question = "".join(parts[at] for at in asking).strip()
    before = "".join(parts[max(asking[0] - 1, 0) : asking[0]])
    if before and not topics_of(question):
        question, before = before + question, ""
    if not (found := recall_cues.cue_of(question, before or last_reply)):
        return None
    asked, borrowed = spelled_out(question), found.query.removesuffix(question)
    is_ours = _NOW.search(asked) or _OF_THE_ASKER.search(
        asked + spelled_out(before * bool(borrowed))
    )
    return Cue(
        question, borrowed, not is_ours, bool(_OPEN.search(asked)), bool(_PAST.search(asked))
    )
