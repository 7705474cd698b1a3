"""Pins and forgetting in piped play."""


def test_memory_commands_read_from_a_pipe(greenroom, with_model, models):
    lines = (
        *("/memory add The key is under the mat", "/memory add 猫叫小白", "/memory add Tea: black"),
        "I sit. My boat is the Heron. I owe Tom six shillings.",
        *("/memory edit 1 The key is in the pot", "/memory forget 3"),
        *("/memory forget heron", "yes"),
        *("/memory edit shillings I owe Tom nothing", "/yes", "/memory list", "Well?"),
    )
    out = greenroom("play", "Hetty", "--as", "Ada", answers=lines).out

    assert "1. The key is in the pot\n2. 猫叫小白\n3. I owe Tom nothing" in out
    assert out.index("• Ada: My boat is the Heron.") < out.rindex("Forgotten")
    sent = models.lead.last_prompt
    assert all(text in sent for text in ("in the pot", "猫叫小白", "Tom nothing", "Ada: I sit.\n"))
    assert not any(text in sent for text in ("the mat", "Tea: black", "Heron", "shillings"))
