import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.models.tokens import estimate_tokens, fewest_tokens

# With the fewest and most tokens among o200k, cl100k, Qwen and DeepSeek.
SAMPLES = [
    (
        'Oda leaned on her pole. "The river is high tonight," she said, '
        '"and the toll has doubled since the bridge fell."',
        28,
        28,
    ),
    ("老船夫看了看天色，慢慢摇头：“今晚河水太急，过不去了，你们先在镇上住一夜吧。”", 25, 52),
    ('def toll(n: int) -> int:\n    return max(0, n * 12 - 305)  # {"coins": [1, 2]}\n', 34, 37),
    ("😀🎲🗡️✨🔥🌙👍🏽", 9, 23),
]


@pytest.mark.parametrize(("text", "fewest", "most"), SAMPLES)
def test_real_counts_lie_between_the_bounds(text, fewest, most):
    assert fewest_tokens(text) <= fewest
    assert most <= estimate_tokens(text) <= 2 * most


def test_a_6000_token_card_cannot_pass_for_4096():
    text, tokens, _ = SAMPLES[0]
    assert fewest_tokens(" ".join([text] * (6_000 // tokens))) > 4_096


@given(st.text(), st.text())
def test_parts_that_fit_a_budget_still_fit_when_joined(first, second):
    assert estimate_tokens(first + second) <= estimate_tokens(first) + estimate_tokens(second)
