"""The write gate in a terminal."""


def test_a_proposal_is_approved_listed_and_removed(greenroom, with_model, models, monkeypatch):
    monkeypatch.setenv("GREENROOM_TOOLS", "true")
    models.lead.will_call(("lorebook_write", {"title": "Wren", "content": "Has [b]bees[/b]."}))
    lines = ("I row.", "/approve", "/approve", "/chat lore list", "How is Wren?")
    done = greenroom("play", answers=(*lines, "/chat lore remove wren"))

    assert "proposes to write “Wren”" in done.out and "`/approve` accepts this" in done.out
    assert "Approved." in done.out and "Nothing is waiting" in done.out
    assert "1 of at most 200 entries" in done.out and "Removed, on every branch." in done.out
    assert "Wren: Has [b]bees[/b]." in models.lead.last_prompt
