"""What a query asks for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Self

from engine.search import dates, entries
from engine.search.asking import is_keywords, spelled_out, wants_to_know
from engine.search.focus import Focus
from engine.search.terms import stem, terms, unspaced, words

MOST_CHARACTERS = 2000
MOST_TERMS = 64
_MOST_PERIODS = 2
# What happened on a day is often told a little later, and the index has its dates in UTC.
_DAYS_AROUND = range(-1, 5)

# These frame a question, and are seldom in its answer.
_FRAMING = re.compile(
    r"\b(?:(?:kinds?|types?|sorts?) of|(?:(?:bet )?you (?:\w+ |\w+'t )?)?(?:remember|recall)"
    r"|(?:(?:can|could|will) you )?(?:remind|tell) (?:me|us)|mention(?:ed|s)?|according to|likely"
    r"|you know|i (?:wonder|forg[eo]t)|\Aguess|(?:tell|told) you|how (?:many times|many|much|long"
    r"|often))\b|你?还?(?:记不记得|记得|知不知道)|你知道|你?還?記得|什么时候|为什么|什么|什麼|怎么样?|哪里|哪儿"
    r"|多少|来着|告诉我|我忘了|说说|啥"
)
# These ask for something that none of their words names.
_IDIOMS = {
    "hometown": re.compile(r"\bwhere (?:(?:am|is|are) \w+|\w+'\w+|im|(?:\w+ ){1,2}come) from\b"),
    "job": re.compile(r"\bfor a living\b"),
    "老家": re.compile("哪[里儿]的?人"),
}
_MY, _YOUR = re.compile(r"\b(?:my|mine)\b|我的"), re.compile(r"\byours?\b|[你您]的")
_I, _YOU = re.compile(r"\b(?:i|im|ive|me)\b|我(?![们們])"), re.compile(r"\byou\b|[你您]")
_ASKING_FOR = {
    "time": r"\bwhen (?:did|was|is|were|will|does|do|has|have|are)\b|\Awhen\b|\bhow long\b"
    r"|\b(?:what|which) (?:year|month|day|date|week)\b|什么时候|何时|哪一?[天年]|多久|几月",
    "span": r"\bhow (?:long|many (?:years|months|weeks|days))\b|多久|多长时间|几[年天]",
    "name": r"\b(?:where|which|who|names?|called|city|cities|country|countries|places?|title)\b"
    r"|哪|谁|名字|叫什么",
    "opinion": r"\A(?:why|how (?!many|long))|\b(?:feel|think|say|describe)\b|为什么|觉得|怎么",
    "list": r"\b(?:what|which) (?:\w+ ){0,2}\w+s (?:has|have|does|do|did|are)\b"
    r"|\bwhat (?:are|has|have)\b|\bhow many\b|哪些|几次",
}
_ASKS_FOR = {answer: re.compile(pattern) for answer, pattern in _ASKING_FOR.items()}
_CAPITALISED = re.compile(r"\b[^\W\d_a-z]\w+")
_NAME = r"[A-Z][a-z]+(?: [A-Z][a-z]+)?"
_ADDRESS = re.compile(
    rf"(?:\A\W*|[.!?] )({_NAME})(?=,)(?!, {_NAME}(?:,| and))|, ({_NAME})(?=[.!?]|, [a-z]|\W*\Z)"
    rf"|\b(?i:hi|hey|hello|thanks|thank you|bye|morning|evening|night) ({_NAME})\b(?!['’])"
    r"|\A([\u3400-\u9fff]{2,3})，(?=[你您我早晚])|(?:你好|您好|谢谢你?|早安|晚安|再见)，([\u3400-\u9fff]{2,3})\W*\Z"
)


@dataclass(frozen=True, slots=True)
class Query:
    terms: list[str]
    """In order, each once."""
    wording: dict[str, str]
    """The word that each stem was written as."""
    capitalised: frozenset[str]
    addressed: frozenset[str]
    """The terms that only seem to call someone: "Oda, where is it?" is not about Oda."""
    periods: list[dates.Period]
    asks_for: frozenset[str]
    """Any of "time", "span", "name", "opinion" and "list"."""
    seeks: bool
    """Whether it is a question or bare keywords, for which near words are worth trying."""
    askers: tuple[str, ...]
    meant: tuple[str, ...]
    """The speakers whom its "my" or "your" means, or failing those its "I" or "you"."""
    focus: Focus | None = None

    def focused(self, focus: Focus) -> Self:
        """A source's dates are not those of the days on which it was indexed."""
        wording = {topic.term: topic.word for topic in focus.topics}
        return replace(self, terms=list(wording), wording=wording, periods=[], focus=focus)

    @classmethod
    def read(cls, text: str, askers: Sequence[str] = (), listener: str = "") -> Self:
        """Of a long text, the end counts: that is where a post asks or acts."""
        text = text[-MOST_CHARACTERS:]
        plain = spelled_out(text)
        periods, rest = dates.named(plain)
        implied = [word for word, idiom in _IDIOMS.items() if idiom.search(rest)]
        rest = unframed(rest.replace("for a living", ""))
        held = terms(" ".join([rest, *implied])) or terms(text)
        found = list(dict.fromkeys(held))
        if len(found) > MOST_TERMS:
            found = [term for term in found if len(term) > 1] or found
        called = terms(" ".join(name for names in _ADDRESS.findall(text) for name in names))
        return cls(
            terms=found[-MOST_TERMS:],
            wording={stem(word): word for word in words(plain) if not unspaced(word)},
            capitalised=frozenset(terms(" ".join(_CAPITALISED.findall(text)))),
            addressed=frozenset(t for t in called if called.count(t) >= held.count(t)),
            periods=periods[:_MOST_PERIODS],
            asks_for=frozenset(one for one, form in _ASKS_FOR.items() if form.search(plain)),
            seeks=wants_to_know(text) or is_keywords(text),
            askers=tuple(askers),
            meant=_meant(rest, askers, listener),
        )

    @property
    def date_terms(self) -> list[str]:
        found = []
        for period in self.periods:
            if period.month and period.day:
                first = date(period.year or 2000, period.month, 1)
                days = [first + timedelta(period.day - 1 + later) for later in _DAYS_AROUND]
                found += [entries.date_term(month=day.month, day=day.day) for day in days]
            if period.month:
                found.append(entries.date_term(year=period.year, month=period.month))
        return list(dict.fromkeys(found))


def unframed(text: str) -> str:
    """Without the phrases that only frame a question. It must have been `spelled_out`."""
    return _FRAMING.sub(" ", text)


def _meant(text: str, askers: Sequence[str], listener: str) -> tuple[str, ...]:
    for first, second in ((_MY, _YOUR), (_I, _YOU)):
        found = [*askers] if first.search(text) else []
        found += [listener] if listener and second.search(text) else []
        if found:
            return tuple(found)
    return ()
