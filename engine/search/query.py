"""What a query asks for."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self

from engine.search import dates, entries
from engine.search.terms import folded, terms

MOST_CHARACTERS = 2000
MOST_TERMS = 64
_MOST_PERIODS = 2
# What happened on a day is often told a little later, and the index has its dates in UTC.
_DAYS_AROUND = range(-1, 5)
_WHEN = re.compile(
    r"\bwhen (?:did|was|is|were|will|does|do|has|have|are)\b|^when\b|\bhow long\b"
    r"|\b(?:what|which) (?:year|month|day|date|week)\b|时候|何时|哪天|哪一?年|多久|几月"
)
# These frame a question, and are seldom in its answer.
_FRAMING = re.compile(
    r"\b(?:(?:kinds?|types?|sorts?) of|remember|recall|remind me|mention(?:ed|s)?|according to"
    r"|likely|how (?:many times|many|much|long|often))\b"
    r"|还?记不记得|还?记得|什么时候|为什么|什么|怎么样?|哪里|哪儿|多少|来着"
)


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    """Folded."""
    terms: list[str]
    """In order, each once."""
    periods: list[dates.Period]
    asks_when: bool

    @classmethod
    def read(cls, text: str) -> Self:
        """Of a long text, the end counts: that is where a post asks or acts."""
        text = folded(text[-MOST_CHARACTERS:])
        periods, rest = dates.named(text)
        found = list(dict.fromkeys(terms(_FRAMING.sub(" ", rest)) or terms(text)))
        if len(found) > MOST_TERMS:
            found = [term for term in found if len(term) > 1] or found
        return cls(text, found[-MOST_TERMS:], periods[:_MOST_PERIODS], bool(_WHEN.search(text)))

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
