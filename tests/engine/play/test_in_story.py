import pytest

from engine.play.playing import in_story


@pytest.mark.parametrize(
    ("message", "story"),
    [
        ("((brb))", ""),
        ("((brb", ""),
        ("（（等一下））我上船。", "我上船。"),
        ("I row. ((is that allowed?)) I sing. ((badly))", "I row. I sing."),
        ("I row. ((over\ntwo lines))", "I row."),
        ("((a joke (sorry))) I row.", "I row."),
        ("// dinner\nI row.\n  // back soon", "I row."),
        ("I row\0.", "I row."),
    ],
)
def test_asides_are_left_out(message, story):
    assert in_story(message) == story


@pytest.mark.parametrize(
    "message", ["I row (slowly).", "See https://example.com/map", "So sad :(( I row.", "1 // 2"]
)
def test_what_only_looks_like_an_aside_is_kept(message):
    assert in_story(message) == message


# At the larger size, work that grew with the square of the length would not finish.
@pytest.mark.parametrize("length", [4_000, 400_000])
@pytest.mark.parametrize("piece", ["(", "((a", "(( ", "(()", "（(", ")", " ", "\n", " \n", "\n /"])
def test_a_hostile_message_is_read_in_one_pass(piece, length):
    message = f"I row.{piece * (length // len(piece))}Done."
    assert in_story(message) == message
