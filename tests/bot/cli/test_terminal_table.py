"""A terminal has one player, so nothing waits for others."""


def test_the_tables_rules_hold_nothing_up(greenroom, with_model, models):
    models.lead.will_say("Hetty pours.\n<options>\nDrink\nRefuse\n</options>", "Hetty beams.")
    lines = ["/settings turns in rounds", "/settings options_go vote", "/play table join"]
    lines += ["I sit.", "/1", "/play table"]

    out = greenroom("play", "Hetty", "--as", "Ada", answers=lines).out

    assert "You play alone here" in out and "You are at the table, as Ada." in out
    assert out.index("Hetty pours.") < out.index("Hetty beams.") < out.index("The table is open")
