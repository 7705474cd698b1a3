"""`/saves` in a terminal."""


def test_the_lines_are_drawn_in_characters_and_a_save_can_be_branched_from(
    greenroom, with_model, models
):
    done = greenroom(
        "play",
        answers=(
            *("Apples.", "Pears.", "/save $x$ [b]", "/rollback", "Plums.", "/save 渡口"),
            *("/saves", "/2", "/2", "Figs."),
        ),
    )

    assert (
        "├─╮\n"
        "│ ● 1. 渡口 — Turn 2 · Day 1 · Line 2, from turn 1\n"
        "│ ◎ You are here — Turn 2 · Day 1 · Line 2\n"
        "● 2. $x$ [b] — Turn 2 · Day 1 · Line 1\n"
    ) in done.out
    assert "opened the branch “$x$ [b]”" in done.out
    assert "Pears." in models.lead.last_prompt
    assert "Plums." not in models.lead.last_prompt
