import json

import pytest

from engine.errors import BadFile
from engine.tavern.preset import MAX_PROMPTS, read_preset
from engine.tavern.shown import shown_text
from tests.support.presets import preset, prompt


def read(file):
    return read_preset(json.dumps(file).encode(), "Mine.json")


def test_a_preset_as_people_save_it_is_the_same_preset():
    clean = preset("a -b", prompt("a", "A\n", depth=2, role="user"), prompt("b", "B"))
    text = json.dumps(clean, indent=2).replace("\n", "\r\n\r\n")
    for old, new in [
        ("100001", '"100001"'),
        (": 2", ': "2"'),
        ("true", '"True"'),
        ("user", "User"),
    ]:
        text = text.replace(old, new)
    saved = read_preset(
        text.replace("prompt_order", "Prompt_Order").encode("utf-8-sig"), "Mine.json"
    )
    assert saved.preset.entries == read(clean).preset.entries


def test_addresses_and_passwords_are_not_kept_and_that_is_said():
    loaded = read(preset("main", proxy_password="hunter2", reverse_proxy="https://proxy.invalid"))
    assert "hunter2" not in json.dumps(loaded.preset.raw)
    assert "proxy.invalid" not in json.dumps(loaded.preset.raw)
    assert any("passwords were left out" in note for note in loaded.notes)


def test_what_will_not_work_is_named():
    file = preset(
        "a odd",
        prompt("a", "{{sim_tracker}}"),
        prompt("odd", "Lost", system_prompt=True),
        top_k=40,
        extensions={"tavern_helper": {"scripts": [{"content": "alert(1)"}]}},
    )
    notes = "\n".join(read(file).notes)
    for named in ("sim_tracker", "“odd”", "top_k", "tavern_helper", "chat history is off"):
        assert named in notes
    assert read(preset("main chatHistory")).notes == ()


def test_an_order_that_sillytavern_ignores_is_reported_and_can_be_chosen():
    file = preset("a", prompt("a", "A"))
    file["prompt_order"][0]["character_id"] = 100000
    loaded = read(file)
    assert "100001" in loaded.notes[0]
    assert [e.identifier for e in loaded.preset.arranged({}, own_order=True).entries] == ["a"]


def test_too_many_prompts_are_refused():
    with pytest.raises(BadFile, match="the limit is 5,000"):
        read({"prompts": [{}] * (MAX_PROMPTS + 1)})


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("<b>Hot</b> tea", "**Hot** tea"),
        ("<content>\nRain.\n</content>\n<衣着>湿</衣着>", "Rain.\n\n湿"),
        ("<content>Rain.</content>\n<状态>湿</状态>", "Rain.\n<状态>湿</状态>"),
        ("He typed <START> and `<x>y</x>`", "He typed <START> and `<x>y</x>`"),
        ("```html\n<!DOCTYPE html><body><p>HP 3</p><script>go()</script></body>\n```", "HP 3"),
    ],
)
def test_text_for_a_browser_is_shown_as_its_words(written, shown):
    assert shown_text(written) == shown
