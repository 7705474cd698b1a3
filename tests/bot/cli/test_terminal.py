"""Piped play, through the real command."""

import json
import re
from pathlib import Path

import pytest

from bot.commands.catalogue import COMMANDS
from engine.models.local import local_runtime_installed
from tests.support.model_server import Script

REFUSAL = Script(status=400, error="No.")


@pytest.fixture
def play(greenroom, with_model):
    def run(*lines, args=(), **options):
        return greenroom("play", *args, answers=lines, **options)

    return run


def card_file(name="oda.json", **fields):
    card = {"name": "Oda", "description": "A ferrywoman.", "first_mes": "Oda waits.", **fields}
    Path(name).write_text(json.dumps(card))
    return name


def lore_file(name="river lore.json"):
    entry = {"key": ["bell"], "comment": "The bell", "content": "The bell is cracked."}
    Path(name).write_text(json.dumps({"name": "River lore", "entries": {"0": entry}}))
    return name


def test_a_pipe_gets_a_clean_transcript(play, models):
    long = "*She waits" + ", and waits" * 20 + ".* [bold]Well?[/bold]"
    models.lead.will_say(f"\x1b[2J\x1b]0;title\x07{long}\n<options>\nPay\nSwim\n</options>", "Wet.")

    done = play(args=[card_file(), "--as", "Ada"], piped=b"\xef\xbb\xbfHello.\r\n\r\n  \r\n2")

    assert (done.code, done.err) == (0, "")
    assert done.out.split("\n\n") == [
        "Oda:\nOda waits.",
        "> Hello.",
        f"Oda:\n{long}",
        "  1. Pay\n  2. Swim",
        "> 2",
        "Ada chose: Swim",
        "Oda:\nWet.",
        "To go on with this chat: `greenroom play --chat Oda --as Ada`",
        "",
    ]
    assert (len(models.lead.requests), len(models.side.requests)) == (2, 2)


def test_the_scribe_finishes_before_the_next_line(play, models):
    patch = json.dumps({"ops": [{"op": "set_place", "place": "The far bank"}]})
    models.side.will(Script(patch, delay=0.02))

    done = play("I cross to the far bank.", "/state", args=[card_file()])

    assert "📍 The far bank" in done.out


def test_asides_and_mistyped_commands_never_reach_the_model(play, models):
    done = play("// later", "((brb))", "/rolback", "/card lst", "/", "/7", "7", "/quit", "Hello?")

    assert done.code == 0
    assert "Did you mean `/rollback`?" in done.out
    assert "Did you mean `/card list`?" in done.out
    assert "That reply has 3 options." in done.out
    assert models.lead.requests == []


def test_a_number_is_story_where_it_can_be_no_option(play, models):
    models.lead.will_say("Which year?\n<options>\nGuess\n</options>")
    play("2", "1984", args=[card_file()])
    assert "Traveller: 2" in models.lead.last_prompt
    assert "Traveller: 1984" in models.lead.last_prompt


def test_takes_are_written_flipped_and_continued(play, models):
    models.lead.will_say("She nods.", "She frowns.", "Then she rows.")

    done = play("Hello.", "/swipe a note: be cross", "/prev", "/continue")

    assert "a note: be cross" in json.dumps(models.lead.requests[1])
    assert "Hetty (take 2 of 2):\nShe frowns." in done.out
    assert "Hetty (take 1 of 2):\nShe nods." in done.out
    assert "Hetty (continued):\nThen she rows." in done.out


def test_rolling_back_undoing_saving_and_loading(play, models):
    done = play(
        *("Apples.", "/save my name", "Pears.", "Plums.", "/rollback 2", "/rollback", "no"),
        *("/undo", "/undo", "/saves", "/1", "/1", "Figs."),
    )

    for once in ("rolled back 2 turns", "Nothing was changed", "undid the rollback", "loaded “my"):
        assert done.out.count(once) == 1
    assert "There is no rollback or load to undo." in done.out
    assert "Apples." in models.lead.last_prompt
    assert "Pears." not in models.lead.last_prompt


def test_the_options_come_back_after_a_rollback(play, models):
    done = play("1", "/rollback", "2")
    assert done.out.count("2. Ask why she stole a fish") == 2
    assert "Traveller: Ask why she stole a fish" in models.lead.last_prompt


def test_a_chat_resumes_on_the_branch_last_played(play, models):
    args = [card_file(), "--chat", "The crossing"]
    first = play("Apples.", "/branch side", "Pears.", "/branch main", "/branch side", args=args)
    again = play("Plums.", "/chat list", args=args)

    assert first.out.count("Oda:\nThis is reply number 1.") == 2  # Once more on going back to main.
    assert "--chat 'The crossing'" in first.out
    assert "reply number 2." in again.out and "Oda waits." not in again.out
    assert "The crossing (2)" not in again.out
    assert "Pears." in models.lead.last_prompt


def test_a_failure_is_shown_once_and_answered_on_resuming(play, models):
    models.lead.will(REFUSAL)

    failed = play("Apples.", "/state", args=["--chat", "tea"])
    resumed = play(args=["--chat", "TEA"])

    assert (failed.code, failed.out.count("What you said is kept.")) == (1, 1)
    assert (resumed.code, resumed.out.count("reply number 1.")) == (0, 1)
    assert models.lead.last_prompt.count("Apples.") == 1


def test_a_retry_that_works_leaves_nothing_unanswered(play, models):
    models.lead.will(Script("Half a sentence. And", error="The upstream died"))
    done = play("Apples.", "/retry")
    assert (done.code, done.out.count("reply number 1.")) == (0, 1)
    assert "Half a sentence" not in done.out


@pytest.mark.parametrize(
    "lines", [("/chat pause", "Hello?"), ("/chat delete", "/yes", "Hello?"), ("word " * 30_000,)]
)
def test_words_that_get_no_reply_fail_the_run(play, lines):
    done = play(*lines)
    assert (done.code, done.err) == (1, "An input was left unanswered.\n")


def test_chats_are_started_listed_paused_and_resumed(play, models):
    done = play(
        *("Apples.", "/start", "/2", '/start "Hetty" second', "/chat pause", "/chat list"),
        *("/chat delete The Long Ebb", "y", "/chat resume first", "/chat rename tea", "Pears."),
        args=["--chat", "first"],
    )

    assert done.code == 0
    assert "second\n  Hetty · 0 turns · paused here" in done.out
    assert "“The Long Ebb” is deleted." in done.out
    assert "--chat tea`" in done.out
    assert "Apples." in models.lead.last_prompt


def test_a_card_file_updates_the_card_and_keeps_its_chat(play, models):
    play("Apples.", args=[card_file(), "--chat", "tea"])
    play("Pears.", args=[card_file(description="A lock-keeper."), "--chat", "tea"])

    assert "A lock-keeper." in models.lead.last_prompt
    assert "Apples." in models.lead.last_prompt
    assert "Oda waits." in play(args=["oda"]).out


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["cards/nobody.png"], "There is no file “cards/nobody.png”"),
        (["broken.json"], "not valid JSON"),
        (["Hety"], "Did you mean “Hetty”?"),
        (["oda.json", "--lorebook", "broken.json"], "not valid JSON"),
        (["oda.json", "--lorebook", "none.json"], "There is no file"),
        (["oda.json", "--as", " "], "needs a name"),
    ],
)
def test_a_bad_start_changes_nothing(play, args, words):
    card_file()
    Path("broken.json").write_text('{"name": ')

    done = play("Hello?", args=args)

    assert (done.code, done.out) == (1, "")
    assert words in done.err
    after = play("/card list", "/chat list").out
    assert "Oda" not in after and "Hetty (2)" not in after


def test_a_lorebook_is_loaded_and_attached(play, models):
    play("I ring the bell.", args=["--lorebook", lore_file()])
    assert "The bell is cracked." in models.lead.last_prompt


def test_files_are_loaded_and_lore_is_edited_in_play(play, models):
    done = play(
        *(f"/card load {card_file('my oda.json')}", "/1", f'/lore load "{lore_file()}"', "/1"),
        "/lore edit River lore The bell content:It rings true.",
        "/lore add River lore",
        r"/fill title:Oars keys:oar content:One is short.\nOne is long.",
        "I take an oar and ring the bell.",
    )

    assert done.code == 0
    for words in ("A ferrywoman.", "It rings true.", "One is short.\nOne is long."):
        assert words in models.lead.last_prompt


def test_settings_state_and_persona_reach_the_model(play, models):
    play(
        *("/settings temperature 0.7", "/state place The harbour", "/state Hetty's status asleep"),
        *("/persona", "/fill name:Bo description:Very tall", "Hello."),
    )

    assert models.lead.requests[-1]["temperature"] == 0.7
    for words in ("The harbour", "asleep", "Very tall", "Bo: Hello."):
        assert words in models.lead.last_prompt


def test_a_form_swallows_no_piped_line(play, models):
    play("/persona", "Hello.")
    assert "Traveller: Hello." in models.lead.last_prompt


def test_a_name_is_the_same_player_in_every_run(play, models):
    play("/persona Bo everywhere:yes", args=["--as", "Ada"])
    play("Hello.", args=["--as", "ada"])
    assert "Bo: Hello." in models.lead.last_prompt
    play("Hello.")
    assert "Traveller: Hello." in models.lead.last_prompt


def test_the_inspected_prompt_is_printed_or_saved(play):
    done = play("Apples.", "/inspect", "/file", "/file .", "/file prompt.txt")

    assert "===== system =====" in done.out
    assert "Apples." in Path("prompt.txt").read_text()
    assert "cannot be written" in done.out


def test_help_lists_every_command_and_each_answers(play):
    done = play("/help", "/help lore edit", *(f"/{name}" for name in COMMANDS))

    listed = [name for name in [*COMMANDS, "retry", "quit"] if f"\n  /{name} " in done.out]
    assert listed == [*COMMANDS, "retry", "quit"]
    assert "/lore edit BOOK ENTRY [title:] [keys:] [content:]" in done.out
    assert "Something broke" not in done.out


@pytest.mark.real_model
@pytest.mark.sqlite
@pytest.mark.skipif(not local_runtime_installed(), reason="needs the local extra")
def test_with_no_model_configured_the_try_out_model_replies(greenroom):
    # Sampled, this model now and then speaks only for the player, and both its tries are cut.
    lines = ["/settings temperature 0", "/settings length short", "Hello, who are you?", "/inspect"]
    done = greenroom("play", card_file(), answers=lines)

    assert done.code == 0
    assert "only for trying things out" in done.err
    reply = done.out.partition("who are you?\n\nOda:\n")[2].partition("> /inspect")[0]
    assert any(map(str.isalpha, reply))
    assert re.search(r"scribe( \(length\))?: [\d,]+ in", done.out)


def test_the_default_limits_do_not_hold_here(play, models):
    models.lead.will(
        Script("Oda rows.", usage={"prompt_tokens": 6_000_000, "completion_tokens": 9})
    )
    assert play(*(f"I row {number} times." for number in range(22))).code == 0
    assert len(models.lead.requests) == 22
