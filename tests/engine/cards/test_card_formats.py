import base64
import io

import pytest
from PIL import Image

from engine.cards.reader import read_card
from engine.errors import BadFile
from engine.files import MAX_UNPACKED_BYTES
from tests.support.files import card_dict, json_bytes, picture_file, png, text_chunk, zip_of

PYGMALION = {
    "char_name": "Oda",
    "char_persona": "Keeps the ferry.",
    "char_greeting": "Crossing?",
    "world_scenario": "Dusk.",
    "example_dialogue": "You: How much?\nOda: You: two coins.",
    "mood": "wry",
}


def colour_of(picture):
    with Image.open(io.BytesIO(picture)) as image:
        return max(zip(image.getpixel((0, 0)), ("red", "green", "blue"), strict=False))[1]


def with_icons(*uris):
    names = ["spare", "main"][-len(uris) :]
    assets = [{"type": "icon", "uri": u, "name": n} for u, n in zip(uris, names, strict=True)]
    return card_dict(version=3, assets=assets)


@pytest.mark.parametrize("data", [json_bytes(PYGMALION), png(text_chunk("chara", PYGMALION))])
def test_pygmalion(data):
    card = read_card(data, "x").card

    assert (card.name, card.description, card.scenario) == ("Oda", "Keeps the ferry.", "Dusk.")
    assert card.greetings == ("Crossing?",)
    assert card.example_dialogue == "{{user}}: How much?\nOda: You: two coins."
    assert card.extensions == {"pygmalion": {"mood": "wry"}}


YAML = "name: No\ngreeting: |-\n  Crossing,\n  {{user}}?\ncontext: 21:00\nturn_template: x\n"


@pytest.mark.parametrize(
    "data",
    [
        YAML.encode(),
        YAML.replace("\n", "\r\n").encode("utf-8-sig"),
        f"\n# Mine\n---\n{YAML.replace('name', 'Name')}".encode("utf-16"),
        json_bytes(
            {"name": "No", "greeting": "Crossing,\n{{user}}?", "context": "21:00"}
            | {"turn_template": "x"}
        ),
    ],
)
def test_text_generation_webui(data):
    loaded = read_card(data, "x")

    assert (loaded.card.name, loaded.card.description) == ("No", "21:00")
    assert loaded.card.greetings == ("Crossing,\n{{user}}?",)
    assert loaded.notes == (
        "These fields of the card are kept but have no effect: “turn_template”.",
    )


@pytest.mark.parametrize(
    ("attributes", "description"),
    [
        ({"text": ["Keeps the ferry."]}, "Keeps the ferry."),
        ({"job": ["rower"], "likes": ["eels", "tea"], "x": []}, "job: rower\nlikes: eels, tea"),
    ],
)
def test_agnai(attributes, description):
    memory = {"name": "Bell", "keywords": ["bell"], "entry": "It tolls.", "weight": 7}
    document = {
        "kind": "character",
        "name": "Oda",
        "description": "For night owls.",
        "persona": {"kind": "attributes", "attributes": attributes},
        "greeting": "Crossing?",
        "alternateGreetings": ["Late again."],
        "sampleChat": "{{char}}: Sit.",
        "postHistoryInstructions": "Stay wry.",
        "insert": {"depth": 2, "prompt": "She is tired."},
        "characterBook": {"kind": "memory", "name": "Reeds", "entries": [memory]},
        "prefill": "Well,",
    }

    loaded = read_card(json_bytes(document), "x")

    card, [entry] = loaded.card, loaded.card.book.entries
    assert (card.description, card.creator_notes) == (description, "For night owls.")
    assert card.greetings == ("Crossing?", "Late again.")
    assert (card.example_dialogue, card.post_history_instructions) == (
        "{{char}}: Sit.",
        "Stay wry.",
    )
    assert (card.depth_prompt, card.depth_prompt_depth) == ("She is tired.", 2)
    assert (entry.title, entry.keys, entry.content, entry.order) == (
        "Bell",
        ("bell",),
        "It tolls.",
        7,
    )
    assert card.extensions["agnai"]["prefill"] == "Well,"
    assert "“prefill”" in loaded.notes[0]


@pytest.mark.parametrize("image_format", ["PNG", "JPEG", "WEBP", "GIF", "AVIF"])
def test_a_charx_wears_its_main_icon(image_format):
    raw = with_icons("embeded://assets/a", "embeded://assets/A")
    main = picture_file(image_format, "red")
    files = {"card.json": raw, "assets/A": main, "assets/a": picture_file("PNG", "blue")}

    loaded = read_card(picture_file("JPEG", "green") + zip_of(files), "x")

    assert (loaded.card.raw, loaded.portrait, colour_of(loaded.picture)) == (raw, main, "red")


def test_a_charx_with_no_icon_wears_its_cover():
    cover = picture_file("JPEG", "green")

    loaded = read_card(cover + zip_of({"card.json": with_icons("ccdefault:")}), "x")

    assert (loaded.portrait, colour_of(loaded.picture), loaded.notes) == (cover, "green", ())


def test_an_icon_may_be_written_out_in_the_card():
    uri = f"data:image/png;base64,{base64.b64encode(picture_file('PNG', 'red')).decode()}"

    assert colour_of(read_card(json_bytes(with_icons(uri)), "x").picture) == "red"


@pytest.mark.parametrize(
    ("files", "note"),
    [
        ({}, "“a.png”, is not in the file"),
        ({"a.png": b"RIFF0000WEBP"}, "picture is damaged"),
        ({"module.risum": b""}, "RisuAI module"),
        ({"song.mp3": b""}, "“song.mp3”"),
    ],
)
def test_what_a_charx_holds_in_vain_is_named(files, note):
    loaded = read_card(zip_of({"card.json": with_icons("embeded://a.png"), **files}), "x")

    assert note in " ".join(loaded.notes)


def byaf(**changes):
    character = {
        "name": "Oda",
        "displayName": "Oda of the Reeds",
        "persona": "{character} rows {User}, {{user}}.",
        "loreItems": [{"key": "bell, chime", "value": "{character} rings it."}],
        "images": [{"path": "images/a.jpg"}, {"path": "images/b.jpg"}],
    }
    first = {
        "narrative": "Dusk.",
        "formattingInstructions": "Be brief.",
        "firstMessages": [{"text": "Crossing?"}],
        "exampleMessages": [{"text": "#{user}: How much?"}, {"text": "#{character}: Two."}],
        "messages": [{"type": "human", "text": "Hi"}],
    }
    second = {"narrative": "Dawn.", "firstMessages": [{"text": "Crossing?"}, {"text": "Early."}]}
    files = {
        "manifest.json": {"characters": ["c/1/character.json"], "scenarios": ["1.json", "2.json"]},
        "c/1/character.json": character,
        "c/1/images/a.jpg": picture_file("JPEG", "red"),
        "1.json": first,
        "2.json": second,
    }
    return zip_of(files | {f"{name}.json": value for name, value in changes.items()})


def test_byaf():
    loaded = read_card(byaf(), "x")

    card, [entry] = loaded.card, loaded.card.book.entries
    assert (card.name, card.description) == ("Oda", "{{char}} rows {{user}}, {{user}}.")
    assert (card.scenario, card.system_prompt) == ("Dusk.", "Be brief.")
    assert card.greetings == ("Crossing?", "Early.")
    assert card.example_dialogue == "<START>\n{{user}}: How much?\n{{char}}: Two."
    assert (entry.keys, entry.content) == (("bell", "chime"), "{{char}} rings it.")
    assert card.extensions["backyard"]["scenarios"][1]["narrative"] == "Dawn."
    assert colour_of(loaded.picture) == "red"
    for idle in ("2 pictures", "2 scenarios", "chat history"):
        assert idle in " ".join(loaded.notes)


@pytest.mark.parametrize(
    ("cause", "make"),
    [
        ("lacks its “gone.json”", lambda: byaf(manifest={"characters": ["gone.json"]})),
        ("lists no character", lambda: byaf(manifest={"characters": []})),
        ("x/card.json” is not valid JSON at line 1", lambda: zip_of({"card.json": b"{"})),
        ("no character in", lambda: zip_of({"card.json": {}})),
        ("unpacked” is too big", lambda: zip_of({"card.json": b" " * (MAX_UNPACKED_BYTES + 1)})),
    ],
)
def test_a_broken_zipped_card_is_refused_with_the_cause(cause, make):
    with pytest.raises(BadFile, match=cause):
        read_card(make(), "x")
