import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.memory.recall_cues import cue_of
from engine.memory.recall_excerpts import best_of
from engine.models.tokens import estimate_tokens

GULLS = "Gulls wheel over the mudflats. " * 20


@pytest.mark.parametrize(
    ("said", "asks"),
    [
        ("Where is the brass key?", True),
        ("where did i bury the brass key", True),
        ("Oda, what was the toll password.", True),
        ("Remind me of the toll password.", True),
        ("你还记得铜钥匙吗", True),
        ("whats my birthday", True),
        ("you know what terrifies me", True),
        ("ok so wheres the brass key", True),
        ("did i ever mention the brass key", True),
        ("who stole the brass key", True),
        ("我对啥过敏", True),
        ("Want some cheese?", False),
        ("What a fine key this is", False),
        ("I polish the brass key.", False),
        ("When the bell is rung, I polish the key.", False),
        ("A child remembers a narrow bridge.", False),
        ("我擦亮铜钥匙。", False),
    ],
)
def test_a_question_is_told_from_a_mention(said, asks):
    assert cue_of(said, "Oda rows.").asks is asks


def test_only_a_question_that_points_elsewhere_borrows_from_the_last_reply():
    reply = f"{GULLS}The smith waves."
    assert "smith" in cue_of("What was his name again?", reply).query
    assert "铁匠" in cue_of("他叫什么名字来着？", "铁匠挥了挥手。").query
    assert "smith" in cue_of("Who was that man?", reply).query
    assert "smith" not in cue_of("What did that witch tell me?", reply).query
    assert "smith" not in cue_of("Where did she bury the brass key?", reply).query


def test_of_a_long_post_the_question_is_searched_for():
    query = cue_of(f"{GULLS}I think of Wren. What does she keep? {GULLS}").query
    assert query.strip() == "I think of Wren. What does she keep?"


def test_an_excerpt_has_the_sentences_that_matched():
    text = f"{GULLS}The key is brass. {GULLS}It lies under the walnut. {GULLS}"
    told = best_of(text, ["walnut", "key"], budget_tokens=25)
    assert told == "… The key is brass. … It lies under the walnut. …"
    breathless = f"{'河水很浑，' * 50}钥匙在核桃树下，{'绳子在响，' * 50}"
    assert "钥匙在核桃树下" in best_of(breathless, ["钥匙"], budget_tokens=30)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["key ", "gull", ". ", "，", "钥匙", "\n", "x" * 90])),
    st.integers(5, 60),
)
def test_an_excerpt_keeps_to_its_budget_and_to_one_line(parts, budget):
    told = best_of("".join(parts), ["key"], budget_tokens=budget)
    assert estimate_tokens(told) <= budget
    assert "\n" not in told
