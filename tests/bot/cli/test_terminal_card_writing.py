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


def test_what_is_typed_under_a_draft_is_for_the_card_until_it_is_left(
    greenroom, with_model, models
):
    will_answer(models, question("What does she owe?", "Her life", "A boat"))
    will_answer(models, question("Who saved her?", "A smuggler", "A nun"))
    will_answer(models, question("Why was that?", "Guilt", "Love"), PROFILE, VOICE, LORE)
    will_answer(models, plan(("First message", "touch up")), edits("door", "hatch"))
    lines = ("/card create A keeper", "A silver spoon", "2", "/5", "Make the door a hatch")

    out = greenroom("play", "Hetty", answers=(*lines, "/no", "I sit.")).out

    assert all(words in str(models.side.requests[2]) for words in ("A silver spoon", "A nun"))
    assert "bars the hatch" in out and "The draft is kept." in out
    assert len(models.lead.requests) == 1 and "spoon" not in models.lead.last_prompt
