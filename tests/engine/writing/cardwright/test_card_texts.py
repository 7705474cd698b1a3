import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.lore.book import LoreEntry
from engine.writing.cardwright.polish import firing_keys, greeting, with_macros
from engine.writing.cardwright.safety import breaks_rule
from engine.writing.cardwright.sheet import Patch, Sheet
from engine.writing.passages import passages, rejoined


@settings(derandomize=True, max_examples=100, database=None)
@given(st.text("ab. \n。", max_size=80), st.integers(2, 20))
def test_passages_that_a_form_has_stripped_rejoin_as_the_text(text, length):
    found = passages(text, length)
    assert max(map(len, found)) <= length
    assert rejoined(found, [one.strip() for one in found]) == text


def test_macros_are_mended():
    assert (
        with_macros("<USER> sees {char}，看着{{ User }}。")
        == "{{user}} sees {{char}}，看着{{user}}。"
    )


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('*Will opens the door.* "Will you come in?"', "Will"),
        ("窗外下着小雨。小雨抬起头。", "小雨"),
        ('*{{char}} looks up.* "Late, {{user}}."', "Mira"),
    ],
)
def test_a_greeting_keeps_names_and_macros_as_they_were_written(text, name):
    assert greeting(text, name) == (text, False)


def test_a_chinese_greeting_stops_where_the_player_would_speak():
    text, cut = greeting("林霜放下灯。“你来了？”\n{{user}}点点头，说：“我来了。”", "林霜")
    assert (text, cut) == ("林霜放下灯。“你来了？”", True)


@pytest.mark.parametrize(
    ("offered", "title", "keys"),
    [
        (["{{user}}", "the", "Mira", "salt_guild"], "Guild", ("salt guild", "Guild")),
        ([], "What happened long ago at Gull Rock", ("Gull Rock",)),
        (["灯塔、雾钟", "海"], "《沉钟》", ("灯塔", "雾钟", "沉钟")),
    ],
)
def test_keys_are_what_a_player_would_type(offered, title, keys):
    assert firing_keys(offered, title, "", "Mira Voss") == keys


@pytest.mark.parametrize(
    ("text", "breaks"),
    [
        ("Age: 16. She is seductive.", True),
        ("A fifteen-year-old. An erotic tale.", True),
        ("她今年十五岁。她很性感。", True),
        ("An erotic story with a child.", True),
        ("A 12-year-old detective. Nothing sexual.", False),
        ("A 12-year-old detective. Sex: female.", False),
        ("She is 27 years old, or twenty-seven years old. She is seductive.", False),
        ("A seductive spy. She has a 6-year-old son. She was orphaned at age 9.", False),
        ("她二十五岁，很性感。十岁那年离家。", False),
    ],
)
def test_the_rule_on_minors(text, breaks):
    assert breaks_rule(text) is breaks


def test_a_change_follows_an_entry_that_was_edited_meanwhile():
    old, theirs, mine = (LoreEntry(title="Bell", content=text) for text in ("a", "b", "c"))
    sheet = Sheet(Patch(), {}, {1: old})
    sheet.put_entry("lore.1", mine)
    sheet.stored_lore = {2: theirs}

    assert sheet.catch_up() == ["Lore: Bell"]
    assert sheet.entries == {2: mine} and sheet.patch.lore[2].before == theirs


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("I opened my eyes, and Mira looked at me.", False),
        ("我推开门，Mira抬起头。", False),
        ('Mira looks up. "I thought my luck had run out."', True),
        ("*Mira looks up.* I thought my luck had run out.", True),
        ("I trim the wick. I am Mira, and this is my rock.", True),
    ],
)
def test_a_greeting_is_not_narrated_by_the_player(text, is_kept):
    assert bool(greeting(text, "Mira")[0]) is is_kept
