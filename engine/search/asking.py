"""Whether words ask something. People leave out apostrophes and question marks."""

import re

from engine.search.small_talk import PLEASANTRIES, among
from engine.search.terms import folded, stem, terms, unspaced, words
from engine.search.vocabulary import STOP_CHARACTERS

_MOST_KEYWORDS = 4
_DETERMINERS = frozenset({"a", "an", "the", "my", "our", "your", "of"})

_SENTENCE = re.compile(r"[^.!?。！？\n]+[.!?。！？\n]*")
_RUN_TOGETHER = re.compile(r"\b(what|where|who|when|why|how)'?([sd])\b")
_SHORTHAND = {"u": "you", "ya": "you", "ur": "your", "wat": "what", "wut": "what"}
_SHORT = re.compile(rf"\b(?:{'|'.join(_SHORTHAND)})\b")

_WH = "(?:who|whom|whose|what|when|where|which|why|how)"
_VERB = "(?:am|is|are|was|were|do|does|did|has|have|had|can|could|would)(?:n'?t)?"
_OPENING = (
    r"(?:\A|[*\"“])\W{0,8}(?:\w+, )?(?:(?:and|so|but|hey|ok|okay|wait|oh|um|btw|sorry),? ){0,2}"
)
_UNENDED = r"[^.!,*]{0,200}\Z"
# "When the bell is rung, I row" asks nothing, and nor does "What a night it was!"
_QUESTION = re.compile(
    rf"\?|{_OPENING}(?:{_WH} (?:{_VERB}|happened)\b"
    rf"|{_WH} (?!an? |the |i |we |you )(?:\w+ ){{1,3}}{_VERB}\b{_UNENDED}"
    rf"|(?:who|what) (?!an? |the |i |we |you )\w+ {_UNENDED}"
    rf"|(?:(?:am|do|did|have|was|were|are)(?:n'?t)? (?:i|we|you)|(?:is|was|does|did) (?:my|your))"
    rf" {_UNENDED})"
    r"|[吗嗎]\W*\Z|什么|什麼|哪|谁|誰|啥|多少|多久|几[岁点号月]"
)
_REMINDING = re.compile(
    r"\b(?:(?:you|to) (?:still |can'?t |don'?t |even )?(?:remember|recall)|remind (?:me|us)"
    rf"|tell (?:me|us) (?:again|about|my|your|the|{_WH})|i (?:forg[eo]t|(?:can|don)'?t remember)"
    rf"|(?:you know|i wonder) {_WH}|(?:do|did) you know)\b"
    rf"|{_OPENING}(?:remember|guess (?:my|{_WH})|(?:name|say) my)\b"
    r"|记得|記得|来着|來著|告诉我|告訴我|我忘了|知不知道|说说|說說"
)
_PROPOSAL = re.compile(
    rf"{_OPENING}(?:(?:do |would )?you (?:want|need|mind)|would you like|want|wanna|need|fancy"
    r"|care (?:for|to)|mind if|(?:shall|can|could|may|should) (?:i|we)|(?:will|can|could) you"
    rf"|how about|why (?:not|don'?t))\b(?!.*\b{_WH}\b)|要不要"
)


def spelled_out(text: str) -> str:
    """Folded, with "whats" and "what's" as "what is", and "u" as "you"."""
    text = _SHORT.sub(lambda found: _SHORTHAND[found[0]], folded(text))
    return _RUN_TOGETHER.sub(lambda found: found[1] + (" is" if found[2] == "s" else " did"), text)


def is_question(sentence: str) -> bool:
    return _QUESTION.search(spelled_out(sentence).strip()) is not None


def wants_to_know(text: str) -> bool:
    """Whether it has a question or a "remind me". "Want some cheese?" only makes an offer."""
    return any(
        _REMINDING.search(one) or (_QUESTION.search(one) and not _PROPOSAL.search(one))
        for one in map(str.strip, _SENTENCE.findall(spelled_out(text)))
    )


def questions_of(text: str) -> list[str]:
    """Its sentences that have a question mark, and the last if it asks without one."""
    *earlier, last = _SENTENCE.findall(text.rstrip('"”」*_ ')) or [""]
    marked = [one for one in earlier if "?" in one or "？" in one]
    asks = "?" in last or "？" in last or wants_to_know(last)
    return [*marked, last] if asks else marked


def is_keywords(text: str) -> bool:
    """Whether it only names a thing, as one does in a search box: "the silver locket"."""
    named = [word for word in words(text) if word not in _DETERMINERS]
    if not 0 < len(named) <= _MOST_KEYWORDS or "*" in text or "!" in text:
        return False
    return all(map(_is_keyword, named))


def _is_keyword(word: str) -> bool:
    if not unspaced(word):
        return bool(stem(word)) and stem(word) not in PLEASANTRIES
    pleasant = all(among(term, PLEASANTRIES) for term in terms(word) if len(term) == 1)
    return len(word) <= _MOST_KEYWORDS and STOP_CHARACTERS.isdisjoint(word) and not pleasant
