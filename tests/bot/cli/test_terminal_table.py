"""A terminal has one player, so nothing waits for others."""

import re


def test_the_tables_rules_hold_nothing_up(greenroom, with_model, models):
    models.lead.will_say("Hetty pours.\n<options>\nDrink\nRefuse\n</options>", "Hetty beams.")
    lines = ["/settings turns in rounds", "/settings options_go vote", "/play table join"]
    lines += ["I sit.", "1", "/play table"]

    out = greenroom("play", "Hetty", "--as", "Ada", answers=lines).out

    assert "You are at the table, as Ada." in out
    assert out.index("Hetty pours.") < out.index("Ada chose: Drink") < out.index("Hetty beams.")
    assert "You play alone here" in out.partition("The table is open")[2]


def test_a_sheet_a_roll_and_a_narration(greenroom, with_model, models):
    lines = ["/sheet Stealth +2", "/narrate Rain falls.", "/roll stealth vs 3 to hide"]

    out = greenroom("play", "Hetty", "--as", "Ada", answers=lines).out

    assert "Narrator:\nRain falls." in out and len(models.lead.requests) == 1
    assert re.search(r"🎲 Stealth: 1d20 \(\d+\) \+ 2 = \d+ .*needed 3 · ✅ Success", out)
    assert "Rain falls." in models.lead.last_prompt and "SUCCESS" in models.lead.last_prompt
