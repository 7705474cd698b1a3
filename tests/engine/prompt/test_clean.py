import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.prompt.agency import Guard
from engine.prompt.clean import MAX_OPTIONS, clean, whole_sentences


def cleaned(raw, complete=True):
    guard = Guard(["Ada", "小满"], {"Ada": "How much?"})
    return clean(raw, speaker="Oda", guard=guard, complete=complete)


@pytest.mark.parametrize(
    "raw", ["[No player spoke]\nShe waits.", "She waits.\n\n**[no player spoke]**"]
)
def test_a_marker_copied_from_the_prompt_is_left_out(raw):
    assert cleaned(raw).text == "She waits."


@pytest.mark.parametrize(
    "block",
    [
        "<options>\nPay\nSwim\n</options>",
        "<OPTIONS>\r\n1. Pay\r\n2) Swim\r\n</OPTIONS>",
        "<options>\n- Pay\n\n- **Swim**\n- pay\n</options>\n",
        "<options><option>Pay</option><option>Swim</option></options>",
        "```xml\n<options>\nA) Pay\nB) Swim\n</options>\n```",
        "**<options>**\n1、Pay\n2、Swim\n**</options>**",
        "<options>\nPay\nSwim",
    ],
)
def test_options_are_read_however_the_model_lays_them_out(block):
    result = cleaned(f"She waits.\n\n{block}")
    assert (result.text, result.options) == ("She waits.", ("Pay", "Swim"))


def test_an_option_may_begin_with_a_number_or_an_action():
    options = cleaned("Well?<options>\n1.5 coins, no more\n*Nod*\n3 knocks\n</options>").options
    assert options == ("1.5 coins, no more", "*Nod*", "3 knocks")


def test_an_option_that_was_cut_off_is_dropped():
    assert cleaned("Well?\n<options>\nPay\nSwi", complete=False).options == ("Pay",)


@pytest.mark.parametrize("end", ["</options>", "</OPTIONS>", "< / options >"])
def test_a_closing_tag_with_no_block_is_not_shown(end):
    assert cleaned(f"She waits.\n{end}").text == "She waits."


def test_options_are_limited():
    block = "\n".join(f"Door {number}" for number in range(30))
    assert len(cleaned(f"Well?<options>{block}</options>").options) == MAX_OPTIONS


def test_our_own_notes_are_not_shown_when_the_model_copies_them():
    assert cleaned("<state>\nTime: dusk\n</state>\n\nShe rows.\n<lore>\nThe").text == "She rows."


@pytest.mark.parametrize("name", ["Oda: ", "**Oda:** ", "**Oda**: ", "Oda："])
def test_the_speakers_label_is_dropped(name):
    assert cleaned(f"{name}Get in.").text == "Get in."


@pytest.mark.parametrize(
    "line",
    [
        "Ada: I will.",
        "**Ada:** I will.",
        '"What kind?" asks Ada.',
        '"It was here," Ada replies, turning away.',
        'Ada says, "Fine."',
        "小满：好的。",
        "小满说：“好的。”",
        "“好的。”小满说。",
    ],
)
def test_a_reply_ends_where_it_speaks_for_a_player(line):
    result = cleaned(f"She waits.\n\n{line}\n\nShe rows.\n<options>\nPay\n</options>")
    assert (result.text, result.options, result.overran) == ("She waits.", (), True)


@pytest.mark.parametrize(
    "line",
    [
        '"Get in, Ada," says Oda.',
        '"Why?" asks Ada\'s mother.',
        '"Why?" asks Adam.',
        "Ada said that she would pay, and Oda remembers.",
        "```\nAda: 10 coins\n```",
        "周婶对小满说：“好的。”",
    ],
)
def test_talk_to_or_about_a_player_is_kept(line):
    assert cleaned(f"She waits.\n\n{line}").text == f"She waits.\n\n{line}"


@pytest.mark.parametrize(
    "speech", ['"One," says Ada.', 'Then Ada says, "One."', "“好的。”小满说。", "小满说：“好的。”"]
)
def test_what_came_before_in_the_same_paragraph_is_kept(speech):
    before = '"Two coins." *She waits.* ' if speech.isascii() else "“两文。”她等着。"
    assert cleaned(f"{before}{speech} She rows.").text == before.strip()


def test_a_reply_that_opens_by_repeating_the_player_keeps_the_rest():
    result = cleaned("Ada: How much?\nOda: Two coins.")
    assert (result.text, result.overran) == ("Two coins.", False)


@settings(derandomize=True, database=None)
@given(st.data())
def test_a_stream_never_shows_what_the_whole_reply_would_not(data):
    raw = 'Oda: She waits. "Two coins. No less."\n\n"Too dear. One," says Ada.\n<options>\nPay.\n'
    so_far = raw[: data.draw(st.integers(0, len(raw)))]
    assert cleaned(raw).text.startswith(cleaned(whole_sentences(so_far), complete=False).text)


def test_sentences_are_released_as_they_end():
    assert whole_sentences("She rows. The fog") == "She rows."
    assert whole_sentences("她撑着船。雾") == "她撑着船。"
    assert whole_sentences("word " * 100).split() == ["word"] * 100
