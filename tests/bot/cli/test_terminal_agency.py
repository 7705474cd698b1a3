"""A terminal prints a reply as it streams, and cannot take a word back."""


def test_a_players_line_is_never_printed_or_remembered(greenroom, with_model, models):
    models.lead.will_say('Hetty pours. "Run," *snaps out Ada* "the boat!" Hetty runs.', "It rains.")

    out = greenroom("play", "Hetty", "--as", "Ada", answers=["I sit.", "Well?"]).out

    assert out.index("Hetty pours.") < out.index("It rains.")
    assert "Hetty pours." in models.lead.last_prompt and len(models.lead.requests) == 2
    for lost in ("Run,", "the boat", "Hetty runs"):
        assert lost not in out + models.lead.last_prompt


def test_a_reply_with_nothing_left_is_asked_for_once_more(greenroom, with_model, models):
    models.lead.will_say("你决定把钱都给她。", "她倒了一杯茶。")

    out = greenroom("play", "Hetty", "--as", "Ada", answers=["多少钱？"]).out

    assert "她倒了一杯茶。" in out and "你决定" not in out
    assert len(models.lead.requests) == 2
