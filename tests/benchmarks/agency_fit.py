"""Fits the weights of the agency filter to labelled replies. It needs the extra `fitting`.

    python -m tests.benchmarks.agency_fit [--write]

Without `--write`, it prints what each threshold gives in cross-validation.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from engine.prompt import agency_odds
from engine.prompt.agency import suspects
from tests.benchmarks.agency import MARK, Case, cases, score_of

# Log-odds in hundredths, so that a sum is the same in any order.
SCALE = 100
THRESHOLD = -50
THRESHOLDS = (-100, THRESHOLD, 0)
# How much a reply of each set counts. The grammar was fitted to the short ones, and flatters them.
FITTED_TO = {"natural": 1.0, "hard": 1.0, "short": 0.3}
LEAST_SEEN, LEAST_WEIGHT, STRENGTH, FOLDS = 3, 6, 0.5, 5


def sentences(case: Case) -> Iterator[tuple[set[str], bool]]:
    """The cues of each up to the first overstep, and whether it is that."""
    mark = case.reply.find(MARK)
    for one in suspects(case.text, case.guard, speaker=case.speaker):
        harmless = mark < 0 or one.end <= mark
        late = any(map(str.isalnum, case.text[mark : one.overstep.start]))
        if one.cues is not None and (harmless or not late):
            yield one.cues, not harmless
        if not harmless:
            return


def fitted(sets: dict[str, list[Case]]) -> dict[str, int]:
    rows = [
        (*row, FITTED_TO[name]) for name in sets for case in sets[name] for row in sentences(case)
    ]
    cues, labels, weights = zip(*rows, strict=True)
    counter = CountVectorizer(analyzer=list, min_df=LEAST_SEEN)
    model = LogisticRegression(C=STRENGTH, max_iter=1_000)
    model.fit(counter.fit_transform(cues), labels, sample_weight=weights)
    found = zip(counter.get_feature_names_out(), model.coef_[0] * SCALE, strict=True)
    kept = {cue: round(weight) for cue, weight in found if abs(weight) >= LEAST_WEIGHT}
    return {agency_odds.BIAS: round(model.intercept_[0] * SCALE), **kept}


def cut_with(case: Case, weights: dict[str, int], threshold: int) -> int | None:
    for one in suspects(case.text, case.guard, speaker=case.speaker):
        if one.cues is None or agency_odds.odds(one.cues, weights) > threshold:
            return one.overstep.start
    return None


def cross_validate(sets: dict[str, list[Case]]) -> None:
    verdicts = {(name, threshold): Counter() for name in sets for threshold in THRESHOLDS}
    for fold in range(FOLDS):
        weights = fitted(
            {
                name: [one for at, one in enumerate(some) if at % FOLDS != fold]
                for name, some in sets.items()
            }
        )
        for (name, threshold), tally in verdicts.items():
            held_out = sets[name][fold::FOLDS]
            tally.update(one.verdict_on(cut_with(one, weights, threshold)) for one in held_out)
    print("| Set | Threshold | Precision | Recall |\n|---|---|---|---|")
    for (name, threshold), tally in verdicts.items():
        got = score_of(tally)
        print(f"| {name} | {threshold} | {got.precision:.1%} | {got.recall:.1%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the weights in the engine")
    sets = {name: cases(name) for name in FITTED_TO}
    if not parser.parse_args().write:
        cross_validate(sets)
        return
    weights = fitted(sets)
    weights[agency_odds.BIAS] -= THRESHOLD
    path = Path(agency_odds.__file__).with_name(agency_odds.WEIGHTS_FILE)
    path.write_text(json.dumps(weights, ensure_ascii=False, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main()
