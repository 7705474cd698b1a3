"""Pins, forgetting and a preset's switches in piped play."""

import json

import pytest

from tests.support.presets import preset, prompt


@pytest.fixture
def play(greenroom, with_model):
    def play(*lines, flags=()):
        return greenroom("play", "Hetty", "--as", "Ada", *flags, answers=lines).out

    return play


def test_memory_commands_read_from_a_pipe(play, models):
    out = play(
        *("/memory add The key is under the mat", "/memory add 猫叫小白", "/memory add Tea: black"),
        "I sit. My boat is the Heron. I owe Tom six shillings.",
        *("/memory edit 1 The key is in the pot", "/memory forget 3"),
        *("/memory forget heron", "yes"),
        *("/memory edit shillings I owe Tom nothing", "/yes", "/memory list", "Well?"),
    )

    assert "1. The key is in the pot\n2. 猫叫小白\n3. I owe Tom nothing" in out
    assert out.index("• Ada: My boat is the Heron.") < out.rindex("Forgotten")
    sent = models.lead.last_prompt
    assert all(text in sent for text in ("in the pot", "猫叫小白", "Tom nothing", "Ada: I sit.\n"))
    assert not any(text in sent for text in ("the mat", "Tea: black", "Heron", "shillings"))


def test_a_prompt_is_switched_by_its_name(play, models, folder):
    file = preset("chatHistory Prefill", prompt("Prefill", "Certainly:"))
    (folder / "mine.json").write_text(json.dumps(file))

    play("Hello.", "/preset toggle prefill off", "Again.", flags=("--preset", "mine.json"))

    assert ["Certainly:" in str(body) for body in models.lead.requests] == [True, False]
