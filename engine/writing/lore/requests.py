"""Whether a player's message asks for something to be written down, or deleted.

A request that is missed costs the player a press on Approve. One that is imagined lets the model
change the lore, so words that could as well be said to a character do not count,
but for the phrases that players are taught.
"""

import re
from dataclasses import dataclass

from engine.prompt.sentences import pieces
from engine.search.terms import folded, unspaced
from engine.table.addressing import Names
from engine.writing.lore import requests_chinese, requests_english, requests_taught

_LONGEST_SPEECH = 2_000
# What a character says or does. Its place is kept, since "call it “Wren”" still has an object.
_IN_STORY = re.compile(
    "|".join(
        f"{left}[^{left}{right}]{{1,{_LONGEST_SPEECH}}}+{right}"
        for left, right in ('""', "“”", "「」", "『』", "‘’", (r"\*", r"\*"))
    )
    + r"|(?<![\w'])'(?:[^'\n]|(?<=\w)'(?=\w)){1,300}+'(?!\w)|^>.*",
    re.MULTILINE,
)
_EMPHASIS = re.compile(r"\*\*|__|`")
_BRACKET = re.compile(r"[()\[\]【】]")
_OUT_OF_CHARACTER = re.compile(r"\booc\b|^ooc|out of character|场外|場外|题外话|戏外")
_TAKEN_BACK = re.compile(
    r"\b(?:never ?mind|just kidding|jk|on second thoughts?|actually,? (?:no|don't)|no,? wait)\b"
    r"|(?<![打计结就])算了|开玩笑的|还是别|还是不要"
)
_SEVERAL = re.compile(
    r"\b(?:those|these|them|both|all|every\w*|entries|notes|and)\b|这些|那些|都|全|所有|两|三|几|和"
)


@dataclass(frozen=True, slots=True)
class Request:
    write: bool = False
    delete: bool = False
    several: bool = False
    """Whether it speaks of more than one thing to delete."""


def request_in(text: str, cast: Names | None = None) -> Request:
    """A request may be addressed to one of the `cast`."""
    own_words = folded(_IN_STORY.sub(" § ", _EMPHASIS.sub("", text)))
    aside = bool(_OUT_OF_CHARACTER.search(own_words))
    write = delete = several = False
    for piece in pieces(_BRACKET.sub("\n", own_words).replace("!", "! ").replace("?", "? ")):
        sentence = " ".join(piece.split())
        found = [
            rules.asks(reading, aside=aside)
            for reading in {sentence, _to_the_bot(sentence, cast)}
            for rules in (requests_taught, requests_english, requests_chinese)
        ]
        writes, deletes = map(any, zip(*found, strict=True))
        write, delete = write or writes, delete or deletes
        several = several or (deletes and bool(_SEVERAL.search(sentence)))
        # After a request's colon, such words are part of the fact.
        own = sentence.partition(":")[0] if writes else sentence
        if _TAKEN_BACK.search(own[-30:]) and len(sentence) < 60:
            write = delete = several = False
    return Request(write, delete, several)


def _to_the_bot(sentence: str, cast: Names | None) -> str:
    """To speak to one of the cast is to speak to the model that plays them."""
    parts, end = [], 0
    for found in cast.found_in(sentence) if cast else ():
        around = sentence[max(0, found.start - 3) : found.end + 3]
        language = requests_chinese if any(map(unspaced, around)) else requests_english
        parts += [sentence[end : found.start], language.THE_BOT]
        end = found.end
    return "".join(parts) + sentence[end:]
