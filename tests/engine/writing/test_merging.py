"""A draft and the model's loose text become one reply."""

import json
from pathlib import Path

import pytest

from engine.writing.merging import merged

DRAFT = "Oda unties the boat and pushes off into the fog."
STATUS, LATER = "<status>\nHP: 9\n</status>", "<status>\nHP: 4\n</status>"
OPTIONS = "<options>\nPay\nSwim\n</options>"
UPDATE = "<UpdateVariable>\n_.set('hp', 4)\n</UpdateVariable>"
LINES = (Path(__file__).parents[2] / "fixtures/merging/talk.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize(
    "block",
    [
        STATUS,
        OPTIONS,
        UPDATE,
        "<phone>Bram: running late</phone>",
        "<StatusPlaceHolderImpl/>",
        "[Time: dusk | Mood: wary]",
        "```\n时间：戌时\n好感度：35/100\n```",
        "<details><summary>Notes</summary>The tide turns.</details>",
        "<initvar>\nHP: 9/10\nMood: calm\n</initvar>",
    ],
)
def test_only_the_blocks_of_the_rest_join_a_draft_and_only_once(block):
    loose = [f"Writing it now.\n\n{block}", f"{DRAFT}\n<!-- ok -->\n\n{block}\n\nEnjoy!"]
    assert merged(DRAFT, loose) == f"{DRAFT}\n\n{block}"
    assert merged(f"{DRAFT}\n\n{block}", loose) == f"{DRAFT}\n\n{block}"


@pytest.mark.parametrize(
    "noise",
    [
        f"<thinking>Perhaps {STATUS}</thinking>",
        f"<!-- {STATUS} -->",
        "<content>Something else happens.</content>",
        f"<scene>{DRAFT}</scene>",
        "<tool_result>The bell sank.</tool_result>",
        "<think>still open",
        "<summary>Oda rowed.</summary>",
    ],
)
def test_thoughts_comments_and_wrapped_prose_are_no_blocks(noise):
    assert merged(DRAFT, [noise]) == DRAFT


def test_the_later_status_holds_but_every_update_is_kept():
    other = UPDATE.replace("hp", "mp")
    assert merged(f"{DRAFT}\n{STATUS}", [UPDATE, LATER + other]) == "\n\n".join(
        [DRAFT, UPDATE, LATER, other]
    )


def test_one_round_may_give_each_character_a_status():
    both = "<status>Oda: calm</status>\n\n<status>Ines: sore</status>"
    assert merged(DRAFT, [both]) == f"{DRAFT}\n\n{both}"


def test_only_the_last_block_stays_open():
    assert merged(DRAFT, ["<options>\nPay\nSw"]) == f"{DRAFT}\n\n<options>\nPay\nSw"
    assert merged("", ["<options>\nPay", DRAFT]) == f"<options>\nPay\n</options>\n\n{DRAFT}"


@pytest.mark.parametrize(
    ("loose", "reply"),
    [
        (["Oda swings. Let me roll for that.", "It lands."], "Oda swings.\n\nIt lands."),
        (["Let me check the lorebook.", DRAFT, "Done! I've saved that."], DRAFT),
        (["我先查一下设定。", "她解开缆绳。", "好了。"], "她解开缆绳。"),
        (["Oda unties the boat and pushes off into the mist.", DRAFT], DRAFT),
        (
            ["她解开缆绳，把船推进雾里。", "她解开缆绳，把小船推进雾里。"],
            "她解开缆绳，把小船推进雾里。",
        ),
        ([f"Gulls cry.\n\n{DRAFT}", f"{DRAFT} Rain."], f"Gulls cry.\n\n{DRAFT} Rain."),
        (["", f"<tool_response>{{}}</tool_response>\n{DRAFT}"], DRAFT),
        (["Let me check the lorebook."], ""),
    ],
)
def test_with_no_draft_the_rounds_are_told_in_order(loose, reply):
    assert merged("", loose) == reply


@pytest.mark.parametrize(
    "text",
    [
        '"Let me check the ledger," she says.',
        '"Wait. Let me check the lorebook. Sit," the archivist says.',
        "Done.",
        "The folder is marked <plan> in red.",
        f"Row, row.\nRow, row.\n\n*Oda* <b>sings</b>.\n{STATUS}\n{OPTIONS}",
    ],
)
def test_a_plain_reply_is_unchanged(text):
    assert merged("", [text]) == text


def test_every_beginning_of_a_stream_keeps_the_draft():
    text = f"<think>Hm.</think>Here is the reply:<!-- x -->\n```\nHP: 1/2\nMP: 2/2\n```\n{OPTIONS}"
    for end in range(len(text)):
        so_far = merged(DRAFT, [text[:end]])
        assert so_far.startswith(DRAFT) and "Hm" not in so_far and "reply" not in so_far


STORY = [
    "I found the first draft in her desk. It was stained with blood.",
    "I checked the lore about dragons, but the abbot's shelves were bare.",
    "The roll was 3 days old and hard as stone.",
    "The user wants more, the dealer thinks.",
    "Oda nods. Let me check the lorebook. She waits.",
    "Oda nods.\n\nLet me check the lorebook.\n\nShe waits.",
    "我看了看草稿，上面全是血。",
    *(one["text"] for one in map(json.loads, LINES) if one["part"] == "seen" and not one["talk"]),
]


@pytest.mark.parametrize("text", STORY)
def test_the_last_round_loses_no_story(text):
    assert merged("", ["", text]) == text


@pytest.mark.parametrize(
    "talk",
    [
        "Let me look up the bell.",
        "I'll save that for you.",
        "Got it, noting that down.",
        "I need to see what happened earlier with Wren.",
        "我来查一下铃铛。",
        "好的，我记下来。",
    ],
)
def test_an_announcement_gives_way_to_the_story_that_follows(talk):
    assert merged("", [talk, "", DRAFT]) == DRAFT


@pytest.mark.parametrize(
    "story", ["I swing at the troll.", '"I\'ll row," Oda says.', "*I'll row.*", "我拔出剑。"]
)
def test_story_before_a_call_is_kept(story):
    assert merged("", [story, DRAFT]) == f"{story}\n\n{DRAFT}"


@pytest.mark.parametrize(
    "text",
    [
        f"查到了，现在开始写正文。\n\n{DRAFT}",
        f"Good, the bell wakes eels. Now I can write the scene.\n\n{DRAFT}",
        f"Here is the reply:\n{DRAFT}\n\nLet me know if you'd like anything else!",
    ],
)
def test_whole_paragraphs_of_talk_are_dropped_from_the_ends(text):
    assert merged("", ["", text]) == DRAFT
