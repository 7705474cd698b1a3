"""A status block is a box under its reply."""

from bot.cli.display import Display, GrowingReply

REPLY = "Hetty pours.\n<status>\n[Status]\nTea: 2/3\n心情：平静 [red]\n</status>\nIt rains."


def test_a_transcript_lists_a_panel_after_the_prose(greenroom, with_model, models):
    models.lead.will_say(REPLY)

    out = greenroom("play", "Hetty", "--as", "Ada", answers=["I sit."]).out

    assert "Hetty pours.\n\nIt rains.\n┌ Status\n│ Tea: 2/3\n│ 心情: 平静 [red]\n└\n" in out


def test_a_streamed_block_is_printed_once_as_a_box(capsys):
    with GrowingReply(Display(styled=True)) as growing:
        for end in range(len(REPLY)):
            growing.grow(REPLY[:end])
    growing.end(REPLY)

    out = capsys.readouterr().out
    assert out.index("It rains.") < out.index("╭─ Status") < out.index("平静 [red]")
    assert "<status" not in out and "starting over" not in out and out.count("2/3") == 1
