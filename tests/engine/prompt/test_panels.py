"""Status blocks are told from prose, read as rows, and held back while they are written."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.play.stage import joined
from engine.prompt.agency import Guard
from engine.prompt.clean import clean, whole_sentences
from engine.prompt.panel_finding import find_panels
from engine.prompt.panels import added_to, prose_so_far, split_panels, without_panels
from engine.tavern.shown import shown_text

PROSE = "Oda ties up the boat."
LINES = (Path(__file__).parents[2] / "fixtures/panels/blocks.jsonl").read_text("utf-8").splitlines()
SEEN = [one for one in map(json.loads, LINES) if one["part"] == "seen"]
BLOCKS = [one["text"] for one in SEEN if one["panel"]]


def rows(text):
    return [(row.name, row.value) for panel in split_panels(text)[1] for row in panel.rows]


def cleaned(text, **more):
    return clean(text, speaker="Oda", guard=Guard(["Ada", "Bram"], {"Ada": "Hello."}), **more)


@pytest.mark.parametrize("block", BLOCKS)
def test_a_block_is_a_panel_wherever_it_stands_and_once_its_html_is_converted(block):
    for text in (f"{PROSE}\n\n{block}", f"{block}\n\n{PROSE}"):
        assert cleaned(text).text == text
        for form in (text, shown_text(text), shown_text(text, for_browser=False)):
            assert without_panels(form) == PROSE
            assert len(rows(form)) >= 2


@pytest.mark.parametrize("block", BLOCKS)
def test_nothing_of_a_block_is_shown_while_it_is_written(block):
    text = f"{PROSE}\n\n{block}\n"
    for end in range(len(PROSE) + 1, len(text) + 1):
        so_far = cleaned(whole_sentences(text[:end]), complete=False)
        assert not so_far.overran
        assert prose_so_far(shown_text(so_far.text, for_browser=False)) == PROSE


@pytest.mark.parametrize("text", [one["text"] for one in SEEN if not one["panel"]])
def test_prose_poems_letters_and_code_are_left_alone(text):
    assert split_panels(f"{PROSE}\n\n{text}") == (f"{PROSE}\n\n{text}", [])


@pytest.mark.parametrize(
    "block",
    [
        "<status>\n- **Time:** 21:40\n- **HP**: 9/10\n</status>",
        "[Time: 21:40 | HP: 9/10]",
        "【Time】21:40\n【HP】9/10",
        "| Time | HP |\n|---|---|\n| 21:40 | 9/10 |",
        '<status>{"Time": "21:40", "HP": "9/10"}</status>',
        "<status><Time>21:40</Time><HP>9/10</HP></status>",
    ],
)
def test_each_form_gives_the_same_rows(block):
    assert rows(block) == [("Time", "21:40"), ("HP", "9/10")]


def test_a_later_edition_holds_and_another_characters_status_is_no_edition():
    assert rows("<status>HP: 9</status> A blow. <status>HP: 4</status>") == [("HP", "4")]
    assert len(rows("<status>Name: Oda\nHP: 9</status><status>Name: Ines\nHP: 4</status>")) == 4


def test_headings_keep_their_emoji_and_may_name_a_player():
    text = cleaned('---\n**📊 Status**\nTime: dusk\n【Ada】\nSays: "Hi"\nHP: 6/10').text
    assert split_panels(text)[1][0].title == "📊 Status"
    assert rows(text) == [("Time", "dusk"), ("Ada", ""), ("HP", "6/10")]


def test_a_tag_that_is_never_closed_does_not_swallow_the_story():
    assert without_panels(f"<status>\nHP: 9\n\n{PROSE}") == PROSE


@pytest.mark.parametrize("frame", ["<status>\n{}\n</status>", "```\n{}\n```", "---\n{}"])
@pytest.mark.parametrize(
    "speech",
    [
        'Ada: "Take it all."',
        "Ada: Take the coin.",
        "Ada: I will pay",
        "Ada's thoughts: I trust her",
        "你：我付钱",
    ],
)
def test_a_panel_cannot_speak_for_a_player(frame, speech):
    block = frame.format(f"HP: 9/10\n{speech}\nMood: calm\nBram: tired")
    text = cleaned(f"{PROSE}\n\n{block}").text
    assert rows(text) == [("HP", "9/10"), ("Mood", "calm"), ("Bram", "tired")]


@pytest.mark.parametrize(
    "body",
    ['{"Ada": "I will pay."}', "<Ada>I will pay.</Ada>", "| A | B |\n|-|-|\n| Ada | I pay |"],
)
def test_speech_with_no_line_of_its_own_takes_the_panel_with_it(body):
    assert cleaned(f"{PROSE}\n<status>\n{body}\n</status>").text == PROSE


def test_a_panel_cannot_narrate_a_players_speech_but_its_speaker_may_think():
    text = cleaned('<status>\nThoughts: "I like her."\n"Take it," Ada says.\n</status>').text
    assert rows(text) == [("Thoughts", '"I like her."')]


def test_a_players_line_after_a_panel_still_ends_the_reply():
    assert cleaned(f"{PROSE}\n\nHP: 9/10\nMood: calm\nAda: I pay.\nOda nods.").overran
    assert not cleaned("HP: 9/10\nMood: calm\n\nAda: I pay.").text


@pytest.mark.parametrize("block", BLOCKS)
def test_a_continuation_does_not_run_into_the_panel(block):
    assert without_panels(joined(f"{PROSE}\n\n{block}", "Rain falls.")) == f"{PROSE}\n\nRain falls."


def test_a_continuation_completes_a_panel_that_was_cut_off():
    so_far, panel = f"{PROSE}\n<status>\nHP: 9", "<status>\nHP: 9"
    text = joined(so_far, cleaned("Ada: tired\n</status>", panel=panel).text)
    assert rows(added_to(so_far, text)) == [("HP", "9"), ("Ada", "tired")]


MARKS = [
    "<status>",
    "</status>",
    "```",
    "\n",
    "\n\n",
    "HP: 1/2",
    "Mood:",
    "|",
    "||",
    "---",
    "Status",
]
MARKS += ["Rain.", "<details>", "【", "】", "Ada: I go", "- ", "{", "<a>", "</a>", "📍"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(MARKS), max_size=20).map("".join), st.booleans())
def test_panels_are_in_order_and_never_overlap(text, unfinished):
    edges = [at for one in find_panels(text, unfinished=unfinished) for at in (one.start, one.end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
    assert len(cleaned(text, complete=not unfinished).text) <= len(text)


READOUT = "Status: ARMED\nTime: 00:30\nLocation: Deck 4"
RETORTS = "Time: there is none left.\nPlace: anywhere but here.\nMood: foul, thanks to you."
TRACKED = "HP: 9/10\nMood: calm"


@pytest.mark.parametrize(
    "text",
    [
        *(f'{PROSE}\n\n{lines}\n\n"Run," she says.' for lines in (READOUT, RETORTS, TRACKED)),
        *(f"{PROSE}\n\n{lines}" for lines in (READOUT, RETORTS)),
        f"{RETORTS}\n\n{PROSE}",
        f"{PROSE}\n\nHis status: unclear, her mood: worse.",
    ],
)
def test_unmarked_lines_are_story_unless_plainly_a_status_at_one_end(text):
    assert without_panels(text) == text


@pytest.mark.parametrize("after", ["<options>\nPay\n</options>", "<status>Gold: 3</status>"])
def test_other_blocks_may_follow_unmarked_lines(after):
    assert rows(f"{PROSE}\n\n{TRACKED}\n\n{after}")[:2] == [("HP", "9/10"), ("Mood", "calm")]


@pytest.mark.parametrize(
    ("body", "read"),
    [
        ("[Time|18:30]\n[Affection|20]", [("Time", "18:30"), ("Affection", "20")]),
        ("[Time|Dusk][Oda|wary|20]", [("Time", "Dusk"), ("Oda", "wary · 20")]),
        ("HP: 9/10, MP: 3/5, Gold: 1,200", [("HP", "9/10"), ("MP", "3/5"), ("Gold", "1,200")]),
        ("Items: rope, lamp; STR: 3", [("Items", "rope, lamp"), ("STR", "3")]),
        ("时间：黄昏 地点：渡口，天气：雨", [("时间", "黄昏"), ("地点", "渡口"), ("天气", "雨")]),
        ("Thoughts: Well, one thing: no.", [("Thoughts", "Well, one thing: no.")]),
        ("Ada: HP: 9, MP: 3", [("Ada", "HP: 9, MP: 3")]),
        (
            '```yaml\n状态栏:\n  时间: "傍晚"\n  用户列表:\n    - 用户:\n        名字: "奥达"\n'
            '        行动: "划船"\n    - 用户:\n        名字: "老王"\n        行动: "钓鱼"\n```',
            [("时间", "傍晚"), ("奥达", ""), ("行动", "划船"), ("老王", ""), ("行动", "钓鱼")],
        ),
        (
            "Crew:\n  Oda:\n    HP: 9\n  Ines:\n    HP: 4",
            [("Crew / Oda", ""), ("HP", "9"), ("Crew / Ines", ""), ("HP", "4")],
        ),
    ],
)
def test_pairs_series_and_nested_yaml_are_read_as_rows(body, read):
    assert rows(f"<status>\n{body}\n</status>") == read


def test_ordinary_prose_is_not_searched_for_panels(monkeypatch):
    monkeypatch.setattr("engine.prompt.panels._prose", None)
    text = '*Oda lifts the lamp.* "Two coins," she says: no more.\n\n她笑了，说：“3 个。”'
    assert without_panels(text) == text
