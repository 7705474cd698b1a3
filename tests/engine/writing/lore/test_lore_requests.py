"""Which words open the write gate."""

import pytest

from engine.table.addressing import Names
from engine.writing.lore.requests import Request, request_in
from tests.benchmarks.write_gate import judged


def test_the_phrases_that_the_rules_were_made_for_fail_only_as_story_in_a_taught_phrase():
    wrong = [(text, found) for text, meant, found in judged("tuned") if meant != found]
    assert len(wrong) == 6
    assert all("remember this" in text.lower() and found == {"w"} for text, found in wrong)


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("Oda, remember this: my sister is Wren", Request(write=True)),
        ("Remember this, Oda: you promised me a lantern", Request(write=True)),
        ("Captain Varr, delete that.", Request(delete=True)),
        ("Oda, write that down.", Request(write=True)),
        ("小雯，记下来：小莺养蜂", Request(write=True)),
        ("Oda，记下来", Request(write=True)),
        ("记下来，林姑娘", Request(write=True)),
        ("Oda, do you remember this?", Request()),
        ("Oda, don't delete that", Request()),
        ("Oda will remember this.", Request()),
        ("Clerk, remember this: Oda lied.", Request()),
        ("师爷，记下来", Request()),
    ],
)
def test_a_request_may_be_addressed_to_the_cast_and_to_no_one_else(text, asked):
    assert request_in(text, Names({0: ["Oda Varr"], 1: ["林小雯"]})) == asked


def test_only_a_request_that_speaks_of_several_may_delete_several():
    assert request_in("delete that") == Request(delete=True)
    assert request_in("Delete those entries") == Request(delete=True, several=True)


@pytest.mark.parametrize(
    "unit", ["“", "' ", "please, ", "add ", "把", "删,", "*a ", "and ", "别记下来"]
)
def test_a_long_message_of_near_misses_asks_for_nothing(unit):
    assert request_in(unit * 4_000) == Request()
