from tests.support.card_writing import LORE, PROFILE, VOICE, edits, plan, question, will_answer


def test_a_card_is_written_changed_and_exported_in_piped_play(
    greenroom, with_model, models, folder
):
    will_answer(models, question("What does she owe?", "Her life", "A boat"), PROFILE, VOICE, LORE)
    will_answer(models, plan(("First message", "touch up")), edits("door", "hatch"))
    lines = (
        *("/card create", "/5", "/fill A lighthouse keeper", "/5", "/1"),
        *("/card edit Mira make the door a hatch", "/1", "/card export Mira json", "/file"),
    )

    out = greenroom("play", "Hetty", "--as", "Ada", answers=lines).out

    assert "Who is this card about?" in out and "What does she owe?" in out
    assert "First message, after" in out and out.count("Saved.") == 2
    assert "bars the hatch" in (folder / "mira.json").read_text("utf-8")
