"""Telling which sentences quote or restate the words that were taken out of some turns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from engine.prompt.sentences import pieces, strike
from engine.prompt.traces import Trace, marks, telling, term_set, weight
from engine.search.terms import folded, words
from engine.story.tombstones import Tombstone
from engine.writing.author.aligning import are_alike
from engine.writing.diffs import WORD, hunks

# In words. Fewer than these are a slip that was mended, or too common to be anyone's.
_LEAST_DELETED, _LEAST_EDITED_OUT = 2, 3
# Half of a short sentence is only two words, which many an innocent one has.
_LEAST_SHARED = 2.5
_MENDED = 0.75
# A capital within a sentence, or a long number.
_NAME = re.compile(r"(?<=[a-z,;] )[A-Z][a-z]{2,}\b|\b[0-9]{4,}\b")


@dataclass(frozen=True, slots=True)
class _Claim:
    quoted: str
    """The sentence, if all of it went."""
    terms: frozenset[str]
    trace: Trace

    def is_in(self, sentence: str) -> bool:
        if self.quoted and self.quoted in _plain(sentence):
            return True
        shared = self.terms & term_set(sentence)
        enough = shared == self.terms or weight(marks(shared)) >= _LEAST_SHARED
        return enough and self.trace.is_restated_by(sentence, in_part=False)


@dataclass(frozen=True, slots=True)
class _Cut:
    """Words that were edited out of a sentence, however few."""

    sentence: str
    terms: frozenset[str]
    context: frozenset[str]
    """Its other telling words, if nothing was put in their place."""

    def is_in(self, sentence: str, found: frozenset[str]) -> bool:
        if weight(marks(self.terms & found)) < 1:
            return False
        return weight(marks(self.context & found)) >= 1 or are_alike(self.sentence, sentence)


@dataclass(frozen=True, slots=True)
class Removed:
    claims: Sequence[_Claim]
    names: frozenset[str]
    cuts: Sequence[_Cut]

    def __bool__(self) -> bool:
        return bool(self.claims or self.names or self.cuts)

    def is_in(self, sentence: str) -> bool:
        found = term_set(sentence)
        if any(one.is_in(sentence, found) for one in self.cuts):
            return True
        likely = (one for one in self.claims if len(one.terms & found) > 1)
        return not self.names.isdisjoint(found) or any(one.is_in(sentence) for one in likely)

    def but_for(self, standing: Sequence[str]) -> "Removed":
        """Without what these texts still tell."""
        texts = [(text, folded(text)) for text in standing]

        def having(terms: Iterable[str], least: int) -> list[str]:
            # A stem is the start of its word, but for its last letter. This is the quick test.
            starts = [one[:-1] if len(one) > 3 else one for one in terms]
            return [text for text, plain in texts if sum(map(plain.__contains__, starts)) >= least]

        claims = []
        for claim in self.claims:
            near = having(claim.terms, max(2, len(claim.terms) // 2))
            retold = [one for text in near for one in pieces(text) if claim.is_in(one)]
            if not (claim.quoted and any(claim.quoted in _plain(one) for one in retold)):
                claims.append(replace(claim, trace=Trace(claim.trace.tombstone, retold)))

        def untold(terms: Iterable[str]) -> frozenset[str]:
            return frozenset(i for i in terms if not any(i in term_set(t) for t in having([i], 1)))

        cuts = [replace(one, terms=untold(one.terms)) for one in self.cuts]
        return Removed(claims, untold(self.names), cuts)


def removed_from(turns: Iterable[tuple[str, str]]) -> Removed:
    """Each is a turn's text as it was, and as it is."""
    claims, names, cuts = {}, set[str](), []
    for was, now in turns:
        left, before = term_set(now), term_set(was)
        fresh = [one for one in pieces(now) if one.strip() not in was]
        reworded, added = term_set(" ".join(fresh)), sorted(left - before)
        replaced = set(WORD.findall(folded(now))) - set(WORD.findall(folded(was)))
        for sentence in (one for one in pieces(was) if one.strip() not in now):
            own = telling(sentence)
            taken = frozenset(one for one in own - left if not _is_mended(one, added))
            whole = 2 * len(own & reworded) < len(own) and taken == own - left
            names |= taken & term_set(" ".join(_NAME.findall(sentence)))
            terms = own if whole else taken
            if taken and fresh:
                cuts.append(_Cut(sentence, taken, frozenset() if replaced else own & left))
            if taken and weight(marks(terms)) >= (_LEAST_EDITED_OUT if fresh else _LEAST_DELETED):
                trace = Trace(Tombstone(sentences=(tuple(marks(terms)),)))
                claims[terms] = _Claim(_plain(sentence) * whole, terms, trace)
    return Removed(list(claims.values()), frozenset(names), cuts)


def struck(text: str, doomed: set[str], *, played: str = "") -> str:
    """Where all that stood in place of some played text is doomed, that text comes back."""
    if not any(one in text for one in doomed):
        return text
    if not played:
        return strike(text, doomed.__contains__)
    base = pieces(played)
    for hunk in reversed(hunks(base, pieces(text))):
        new = "".join(hunk.new)
        if (kept := strike(new, lambda one: one in doomed and one not in played)) == new:
            base[hunk.start : hunk.end] = hunk.new
        elif kept := kept or "".join(base[hunk.start : hunk.end]).strip():
            base[hunk.start : hunk.end] = [kept + new[len(new.rstrip()) :]]
    return "".join(base).strip()


def _is_mended(term: str, added: Sequence[str]) -> bool:
    swapped = sorted(term) in map(sorted, added)
    return term.isascii() and (swapped or bool(get_close_matches(term, added, 1, _MENDED)))


def _plain(sentence: str) -> str:
    return " ".join(words(sentence))
