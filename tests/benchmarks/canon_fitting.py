"""Fits the weights of canon's ranker, and those that say whether its hits are evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.canon.recall import lines
from engine.canon.recall.inquiry import Inquiry, Said, inquire
from engine.canon.recall.searches import CANDIDATES
from engine.canon.recall.weighing import Scales, is_unspaced, signs
from engine.search import candidates, focus_features
from engine.search.finding import search
from engine.search.query import Query
from engine.search.traces import Traces
from engine.search.view import View
from engine.store.database import Database, Tx
from tests.benchmarks import locomo_fitting
from tests.benchmarks.canon_cases import Case
from tests.benchmarks.locomo_fitting import Example

FALSE_HITS = 0.15
"""The bar is set where this share of the absent questions pass it."""
# A question whose answer the ranker misses says little of what evidence looks like.
_MISSED = 0.2
_BEST = 12


@dataclass(frozen=True)
class Asked:
    case: Case
    inquiry: Inquiry
    example: Example | None


async def asked_of(db: Database, cases: Sequence[Case]) -> list[Asked]:
    found = []
    async with db.read() as tx:
        for case in (one for one in cases if one.standpoint and one.kind != "not_witnessed"):
            if inquiry := await inquire(tx, case.standpoint, Said(case.question)):
                found.append(Asked(case, inquiry, await _example(tx, case, inquiry)))
    return found


def _answers(case: Case, span: Sequence[int]) -> bool:
    opened = case.standpoint.opened
    first, last = opened.orders.searchsorted([span[0], span[-1]])
    return case.is_touched(opened.firsts[first], opened.lasts[last])


async def _example(tx: Tx, case: Case, inquiry: Inquiry) -> Example | None:
    opened, focus = case.standpoint.opened, inquiry.focus
    view = replace(await View.of(tx, None, None, None, None), within=focus.within)
    query = Query.read(inquiry.text).focused(focus)
    if not (pool := await candidates.survey(tx, opened.canon.text_shelf, query, view, None)):
        return None
    traces = Traces(focus, pool)
    orders = traces.promising()
    credit = np.array(
        [
            _answers(case, [order])
            + _answers(case, lines.around(opened, order, focus.within, set())) / 2
            for order in orders.tolist()
        ]
    )
    if not credit.any():
        return None
    return Example(focus_features.measure(traces, traces.strips(orders)), credit / credit.sum())


async def fit(db: Database, asked: Sequence[Asked]) -> Scales:
    scales = Scales(locomo_fitting.fit([one.example for one in asked if one.example]), {}, {})
    rows = {False: [], True: []}
    async with db.read() as tx:
        for one in (one for one in asked if one.inquiry.topics):
            case, focus = one.case, one.inquiry.focus
            shelf = case.standpoint.opened.canon.text_shelf
            hits = await search(
                tx, shelf, one.inquiry.text, top=CANDIDATES, focus=focus, ranker=scales.ranker
            )
            if hits:
                found = any(_answers(case, [hit.passage.order]) for hit in hits[:_BEST])
                weight = _MISSED if case.is_answerable and not found else 1
                rows[is_unspaced(focus)].append((signs(focus, hits), case.is_answerable, weight))
    return replace(scales, spaced=_bar(rows[False]), unspaced=_bar(rows[True]))


def _bar(rows) -> dict[str, float]:
    from sklearn.linear_model import LogisticRegression

    found, answerable, weights = zip(*rows, strict=True)
    names = [name for name in found[0] if name != "always"]
    x, answerable = np.array([[one[name] for name in names] for one in found]), np.array(answerable)
    spread = np.where(x.std(axis=0) > 0, x.std(axis=0), 1)
    model = LogisticRegression(C=0.5, max_iter=1000).fit(x / spread, answerable, np.array(weights))
    slopes = model.coef_[0] / spread
    bar = np.quantile(x[~answerable] @ slopes, 1 - FALSE_HITS)
    return dict(zip(["always", *names], np.append(-bar, slopes).round(4).tolist(), strict=True))
