def test_a_reply_is_edited_revised_and_asked_about(greenroom, models, with_model):
    models.lead.will_say("Two coins.", "Thirty.", "It was ten, then thirty.")
    lines = [
        *("How much?", "/play edit", "/fill text:Ten coins.\\nNo less.", "/revise shorter"),
        *("/btw what's the fare?", "/prev", "/help edit"),
    ]

    out = greenroom("play", "--as", "Ada", answers=lines).out

    assert "take 2 of 2" in out and "take 3 of 3" in out and "take 2 of 3" in out
    assert "No less." in out and "It was ten, then thirty." in out
    assert "/lore edit" in out
