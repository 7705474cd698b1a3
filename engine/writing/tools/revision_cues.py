"""Whether a player's words could be asking for a change to the last reply.

The model decides whether they are. This only keeps it from taking a move in the story for such a
request, since the request does not enter the story.
"""

import re

from engine.prompt.agency_lines import spans
from engine.settlement.answers import sentences

ANSWERED = "revised"
"""Among the details of an input whose request has been met."""

_IN_THE_STORY = re.compile(r"\*[^*\n]{1,500}\*")
_OF_THE_TEXT = re.compile(
    r"\b(?:(?:last|previous|that|your|the) (?:reply|response|post|paragraph|sentence|wording)"
    r"|(?:last|previous) (?:message|line|answer|bit|part|one)|you (?:just )?wrote|typos?|misspel\w+"
    r"|re-?(?:write|word|phrase)|revise|retcon|ooc|I meant)\b"
    r"|上一?(?:条|段|句|轮)|[刚剛]才[那的]|回[复覆]|错别字|錯字|[写寫][错錯]|改[写寫]|重[写寫]|润色",
    re.IGNORECASE,
)
_OF_A_CHANGE = re.compile(
    r"\b(?:edit|fix|correct(?:ion)?|change|replace|swap|remove|delete|drop|cut|shorten|soften"
    r"|take out|leave out|tone down|make|instead|actually|shorter|longer"
    r"|add (?:a|an|some|more|that)|should(?:n't)?|supposed to|wrong|mistake)\b|, not \w"
    r"|改|换成|換成|[删刪去]掉|[删刪]除|[应應][该該]|不是.{1,20}是|不[对對]|[错錯]了|才[对對]"
    r"|[短长長]一[点點些]|加一[句段]",
    re.IGNORECASE,
)
_OWN_DEED = re.compile(
    r"\W*(?:(?:then|and|so|now|anyway),? )?(?:I|we)(?:'ll)? "
    r"(?!(?:want|would|think|thought|said|asked|need you|prefer|like|hate|do(?:n.t| not) like)\b)"
    r"|\W*(?:然[后後]|接[着著])?我(?!想|要你|希望|觉得|覺得|不?喜[欢歡]|[说說]的)",
    re.IGNORECASE,
)


def asks_for_revision(text: str) -> bool:
    text = " ".join(
        line[one.start : one.end]
        for line in text.splitlines(keepends=True)
        for one in spans(line)
        if not one.quoted
    )
    if _OF_THE_TEXT.search(text):
        return True
    spoken = sentences(_IN_THE_STORY.sub(" ", text))
    return any(_OF_A_CHANGE.search(one) and not _OWN_DEED.match(one) for one in spoken)


def also_plays(text: str) -> bool:
    """Whether a request comes with a move in the story, which wants a reply of its own."""
    return any(
        (_OWN_DEED.match(one) or one.lstrip().startswith(tuple('*"“「')))
        and not asks_for_revision(one)
        for one in sentences(text)
    )
