"""Which words open the write gate."""

import pytest

from engine.writing.lore.requests import Request, request_in
from tests.benchmarks.write_gate import judged


def test_the_phrases_that_the_rules_were_made_for_are_judged_rightly_but_for_one():
    wrong = [text for text, meant, found in judged("tuned") if meant != found]
    assert wrong == ["I grab his collar. Remember this. Next time I won't be kind."]


def test_only_a_request_that_speaks_of_several_may_delete_several():
    assert request_in("delete that") == Request(delete=True)
    assert request_in("Delete those entries") == Request(delete=True, several=True)


@pytest.mark.parametrize("unit", ["“", "' ", "please, ", "add ", "把", "删,", "*a ", "and "])
def test_a_long_message_of_near_misses_asks_for_nothing(unit):
    assert request_in(unit * 4_000) == Request()
