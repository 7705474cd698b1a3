"""What the fitted ranker cannot have learnt, since its questions came from outside the talk.

In play, a question is asked by one of the speakers, and then becomes a passage itself.
"""

import numpy as np
from numpy.typing import NDArray

from engine.search.candidates import Numbers
from engine.search.cues import Cue
from engine.search.matching import Matching
from engine.search.terms import terms, unspaced

# In the ranker's units, which are logarithms of odds.
_OWN_WORDS, _ANOTHERS_WORDS = 1.0, -2.0
_REPLY_BEHIND, _ASKING_BEHIND = 0.5, 3.0
_STATED_SHARE = 0.25
_MOST_OTHER_TERMS, _MOST_OTHER_UNSPACED = 2, 8


def corrected(m: Matching, scores: Numbers) -> Numbers:
    asking = _only_asks(m)
    return _behind_statements(m, asking, scores + _whose(m, asking))


def _whose(m: Matching, asking: NDArray[np.bool_]) -> Numbers:
    """Bob's "my mother" is in his own words, and not in what Ada says of herself."""
    if not (meant := m.query.meant):
        return np.zeros(m.size)
    own = np.array([speaker in meant for speaker in m.speakers])
    named = sum((m.holding(f" {term} ") for term in terms(" ".join(meant))), np.zeros(m.size))
    of_another = ~own & ~m.narrated & (m.cue(Cue.OWN) > 0) & (named == 0)
    states = m.counts.any(axis=1) & ~asking
    return np.asarray(_OWN_WORDS * (own & states) + _ANOTHERS_WORDS * of_another)


def _only_asks(m: Matching) -> NDArray[np.bool_]:
    """Whether it has the query's terms only in a question, and has little else.

    The asker's own question counts whatever narration is around it.
    """
    found = np.zeros(m.size, np.bool_)
    for at in np.flatnonzero(m.counts.any(axis=1)).tolist():
        if asked := m.asked[at].split():
            counts = dict(zip(m.terms, m.counts[at].tolist(), strict=True))
            whole = asked if m.speakers[at] in m.query.askers else m.held[at].split()
            most = _MOST_OTHER_UNSPACED if unspaced(asked[0]) else _MOST_OTHER_TERMS
            brief = len(set(whole) - counts.keys()) <= most
            found[at] = brief and all(asked.count(term) >= counts[term] for term in counts)
    return found


def _behind_statements(m: Matching, asking: NDArray[np.bool_], scores: Numbers) -> Numbers:
    """An asking of what had been stated ranks behind that, as does what is found only beside it.

    Its reply stays close, since that may add something.
    """
    cover = m.window()
    stating = ~asking & (cover * m.known_share >= _STATED_SHARE)
    if not stating.any():
        return scores
    asking = asking & (np.arange(m.size) > stating.argmax())
    if not asking.any():
        return scores
    near = sum((m.beside(asking * cover, step) for step in (-2, -1, 1, 2)), np.zeros(m.size))
    beside = ~asking & ~stating & (near > cover)
    best, scores = scores[stating].max(), scores.copy()
    for some, behind in ((asking, _ASKING_BEHIND), (beside, _REPLY_BEHIND)):
        scores[some] -= max(scores[some].max(initial=-np.inf) - best + behind, 0)
    return scores
