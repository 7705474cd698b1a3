import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.models.visible import VisibleText


def shown(pieces, **options):
    screen = []
    visible = VisibleText(on_text=screen.append, on_restart=screen.clear, **options)
    for piece in pieces:
        visible.add(piece)
    visible.end(complete=True)
    assert all(screen)
    assert "".join(screen) == visible.text
    return visible.text


@pytest.mark.parametrize(
    ("text", "visible"),
    [
        ("<Thought>a</THOUGHT>\nHi", "Hi"),
        ("One. <reasoning>a</reasoning>Two.", "One. Two."),
        ("<think>a<thinking>b</thinking>c</think>Hi", "Hi"),
        ("[THINK]a[/THINK]Hi", "Hi"),
        ("<|channel>thought\na<channel|>Hi", "Hi"),
        ("a</think>Hi", "Hi"),
        ("Hi<think>a", "Hi"),
        ("I <3 you, a < b, <options> [thin] <thinker> <", None),
    ],
)
def test_thoughts_are_dropped_and_nothing_else(text, visible):
    assert shown([text]) == shown(text) == (visible or text)


def test_a_stop_string_inside_a_thought_stops_nothing():
    assert shown("<think>\nAda: hm</think>Hi\nAda: no", stop=["\nAda:"]) == "Hi"


FRAGMENTS = ["<think>", "</think>", "</Thought>", "<thought>", "<", "thi", "\n", "Ada:", " ", "好"]


@settings(deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS)).map("".join), st.integers(1, 9), st.booleans())
def test_the_result_is_the_same_however_the_text_is_split(text, size, doubting):
    options = {"stop": ["\nAda:"], "may_be_thinking": doubting}
    pieces = [text[start : start + size] for start in range(0, len(text), size)]
    assert shown(pieces, **options) == shown([text], **options)
