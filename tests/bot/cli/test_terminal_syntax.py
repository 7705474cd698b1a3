from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.cli.styling import prose, safe
from bot.cli.syntax import find_command, read_arguments, with_short_names
from bot.commands.catalogue import COMMANDS
from engine.errors import PlayError


def read(line):
    return read_arguments(*find_command(line, COMMANDS))


@pytest.mark.parametrize(
    ("line", "arguments"),
    [
        ("/SAVE  my name", {"name": "my name"}),
        ("/save name: my name", {"name": "my name"}),
        ('/save "name: odd"', {"name": "name: odd"}),
        ("/save 'Tis Ada's", {"name": "'Tis Ada's"}),
        ('/swipe "No," she says, "never"', {"note": '"No," she says, "never"'}),
        ("/rollback turns:2", {"turns": 2}),
        ("/start The Long Ebb", {"card": "The Long Ebb"}),
        ("/start “The Long Ebb” day one", {"card": "The Long Ebb", "name": "day one"}),
        ("/start name:tea card:Hetty", {"card": "Hetty", "name": "tea"}),
        ("/state time Dusk, 19:30", {"correct": "time", "to": "Dusk, 19:30"}),
        ('/state flags ""', {"correct": "flags", "to": ""}),
        ('/settings rules "Duck" is banned', {"setting": "rules", "value": '"Duck" is banned'}),
        ("/settings dms on scope:Server", {"setting": "dms", "value": "on", "scope": "server"}),
        ("/lore edit River The bell", {"book": "River", "entry": "The bell"}),
        ("/lore edit River lore entry:Bell", {"book": "River lore", "entry": "Bell"}),
        ('/lore attach "River lore" detach', {"book": "River lore", "detach": True}),
        ("/lore attach River detach:no", {"book": "River", "detach": False}),
        (
            "/persona Bo description:Her name: secret",
            {"name": "Bo", "description": "Her name: secret"},
        ),
    ],
)
def test_a_line_is_read_as_it_was_meant(line, arguments):
    assert read(line) == arguments


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("/save", "needs its name"),
        ("/rollback two", "takes a whole number"),
        ("/saves please", "has no use for “please”"),
        ("/settings scope:world", "takes chat or server"),
        ("/lore", "`/lore load`"),
        ("/resume", "`/chat resume`"),
        ("/regenerate", "Did you mean `/swipe`?"),
        ("/card load .", "cannot be opened"),
        (r"/card load C:\My Cards\new.png", r"no file “C:\My Cards\new.png”"),
        (r'/card load file:"C:\My Cards\new.png"', r"no file “C:\My Cards\new.png”"),
    ],
)
def test_a_mistake_is_named(line, words):
    with pytest.raises(PlayError) as refusal:
        read(line)
    assert words in str(refusal.value)


NESTED = with_short_names(
    {
        name: replace(COMMANDS["save"], name=name)
        for name in (
            *("load", "card load", "chat note", "chat preset use", "chat preset show"),
            *("admin preset load", "admin preset show"),
        )
    }
)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("/Chat  preset USE it", "chat preset use"),
        ("/preset use it", "chat preset use"),
        ("/preset load it", "admin preset load"),
        ("/note it", "chat note"),
        ("/load it", "load"),
    ],
)
def test_groups_nest_and_a_first_word_may_be_left_out(line, name):
    found, rest = find_command(line, NESTED)
    assert (found.name, rest) == (name, "it")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("/preset show", "`/chat preset show` or `/admin preset show`"),
        ("/chat preset", "is a group"),
        ("/chat preset uze it", "Did you mean `/chat preset use`?"),
    ],
)
def test_an_unclear_command_is_not_guessed(line, words):
    with pytest.raises(PlayError) as refusal:
        find_command(line, NESTED)
    assert words in str(refusal.value)


def test_a_file_that_was_dropped_on_the_window_is_found(folder):
    Path("my card.json").write_text("{}")
    assert read(r"/card load my\ card.json")["file"].data == b"{}"


def test_actions_are_styled_and_other_stars_are_kept():
    styled = prose("*She **never** waits.* 2 * 3 is 6, and so is 2*3.")
    slanted = "".join(styled.plain[s.start : s.end] for s in styled.spans if s.style.italic)
    assert styled.plain == "She never waits. 2 * 3 is 6, and so is 2*3."
    assert slanted == "She never waits."


@given(st.text("\x1b\x9b\x9d\x07\r\x08\u202e[]0;m\\P*a\n"))
def test_no_control_code_is_left(text):
    assert all(character.isprintable() or character == "\n" for character in safe(text))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [("prefill OFF", {"prompt": "prefill", "on": False}), ("Lights off", {"prompt": "Lights off"})],
)
def test_a_known_name_may_be_followed_by_a_bare_switch(typed, expected):
    known = ["Prefill", "Lights", "Lights off"]
    assert read_arguments(COMMANDS["chat preset toggle"], typed, known) == expected
