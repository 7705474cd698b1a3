"""A cast in piped play."""

import re

from tests.support.table import card_file


def test_each_voice_is_printed_once_under_its_name(greenroom, with_model, models, folder):
    (folder / "bram.json").write_bytes(card_file({"name": "Bram", "description": "Mends nets."})[1])
    models.lead.will_say("One mile.", "Too far.", "Fog rolls in.", "Rain falls.")
    lines = (
        *("/card load bram.json", "/cast add bram", "/chat cast narrator The Tide"),
        *("Hetty, Bram, is it far?", "I look out.", "/swipe", "/cast away Bram", "/cast list"),
    )
    out = greenroom("play", "Hetty", "--as", "Ada", answers=lines).out

    voices = re.findall(r"^(Hetty|Bram|The Tide)[^\n]*\n+(\w+ \w+(?: in)?\.)$", out, re.MULTILINE)
    assert voices == [
        ("Hetty", "One mile."),
        ("Bram", "Too far."),
        ("The Tide", "Fog rolls in."),
        ("The Tide", "Rain falls."),
    ]
    assert re.search(r"Away\W+Bram", out)


def test_a_whisper_names_its_listener_as_people_would(greenroom, with_model, models):
    models.lead.will_say("Mum's the word.", "嘘。")
    lines = (
        *("/whisper I took the spoons", "/whisper spoons", "/whisper hetty, I took the spoons"),
        *("/whisper Hetty，勺子是我拿的", "/whisper Hetty"),
    )
    out = greenroom("play", "Hetty", "--as", "Ada", answers=lines).out

    assert out.count("Name the listener first: Hetty.") == 2 and len(models.lead.requests) == 2
    listed = out.partition("Your latest whispers")[2]
    assert re.search(r"I took the spoons\W+Mum's the word.*勺子是我拿的\W+嘘", listed, re.DOTALL)
