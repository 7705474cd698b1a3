"""The model runs the world, and the players run themselves."""

import json

import pytest

from bot.discord import pairing
from engine.story import players
from tests.scenarios.test_proxies import at_once
from tests.support.model_server import Script
from tests.support.presets import preset
from tests.support.proxies import ProxyService
from tests.support.table import labels, said

RULE = "play a card that they have kept hidden"


@pytest.mark.parametrize(
    ("before", "overstep"),
    [
        ('"Two coins."', "\nAda: Take seven."),
        ("*She waits.*", ' "Take seven," you say.'),
        ("She waits.", " You decide to give her seven."),
        ("She deals.", " Ada turns over her hidden cards, seven of spades."),
        ("她等着。", "“给你七枚银币。”你说道。"),
        ("她等着。", "你想了想，决定给她七枚银币。"),
    ],
)
async def test_a_reply_ends_before_a_players_line_and_the_story_never_hears_of_it(
    table, before, overstep
):
    await table.start()
    table.lead.will_say(f"{before}{overstep} She rows.\n<options>\nAsk for change\n</options>")
    await table.ada.send(table.channel, "How much?")
    assert table.last_post().content == before
    assert "Ask for change" not in labels(table.last_post())
    assert len(table.lead.requests) == 1

    await table.ada.send(table.channel, "Well?")
    known = table.lead.last_prompt + table.scribe.last_prompt
    assert before in known and "seven" not in known and "七枚" not in known
    assert RULE in table.lead.last_prompt


async def test_the_rest_of_a_reply_that_was_cut_is_not_waited_for(table):
    await table.start()
    chunks = ["She waits. ", '"Take all my gold. ', 'Every coin,"', " you say. ", "She rows. " * 20]
    table.lead.will(Script(chunks=chunks, stall=True))
    await table.ada.send(table.channel, "How much?")
    assert table.texts()[1:] == ["She waits."]


async def test_an_echo_and_what_happens_to_a_player_are_kept(table):
    await table.start()
    reply = 'You hand over the coins. A wave knocks you flat. "You decide, Ada," she says.'
    table.lead.will_say(reply)
    await table.ada.send(table.channel, "I pay her.")
    assert table.last_post().content == reply


async def test_a_player_who_said_nothing_this_turn_is_guarded_too(table):
    await table.start()
    await table.bob.send(table.channel, "Evening.")
    table.lead.will_say("Ada pays the fare. Bob pays as well.")
    await table.ada.send(table.channel, "I pay her.")
    assert table.last_post().content == "Ada pays the fare."


async def test_with_nothing_left_it_tries_once_more_and_then_says_so(table):
    await table.start()
    table.lead.will_say("You decide to swim. It is cold.", '"I will swim," you say. She laughs.')
    await table.ada.send(table.channel, "How much?")
    assert "a player's lines or decisions" in table.last_post().content
    assert len(table.lead.requests) == 2
    assert "theirs to write" in table.lead.last_prompt


async def test_an_assist_frees_that_player_alone_and_for_that_turn(table):
    await table.start()
    await table.bob.send(table.channel, "Evening.")
    move = 'You decide to bluff. "I am the harbour master," Ada says.'
    table.lead.will_say(f'{move} "So am I," says Bob.', "She squints. You decide to run.")
    await table.ada.slash(table.channel, "play assist", manner="bold")
    assert table.last_post().content == move
    await table.ada.send(table.channel, "Well?")
    assert table.last_post().content == "She squints."


async def test_a_drafted_line_speaks_for_no_other_player(table):
    await table.start()
    await table.bob.send(table.channel, "Evening.")
    table.lead.will_say('I decide to pay. "Me too," says Bob.')
    draft = said(await table.ada.slash(table.channel, "play impersonate"))
    assert "I decide to pay." in draft and "Me too" not in draft


async def test_the_second_try_is_the_reply_and_its_note_is_not_sent_again(table):
    await table.start()
    table.lead.will_say("You decide to swim.", "She names her price.")
    await table.ada.send(table.channel, "How much?")
    assert table.texts()[1:] == ["She names her price."]
    await table.ada.send(table.channel, "Well?")
    assert "theirs to write" not in table.lead.last_prompt


async def test_a_swipe_after_a_restart_is_cut_and_may_still_echo(table):
    await table.start()
    await table.ada.send(table.channel, "I pay her.")
    await table.restart_bot()
    table.lead.will_say("You hand over the coins. She nods. You decide to swim.")
    await table.ada.slash(table.channel, "swipe")
    assert table.texts()[1:] == ["You hand over the coins. She nods."]


async def test_a_whispered_answer_is_cut_and_tried_again_too(table):
    await table.start()
    table.lead.will_say("You decide to swim.", '"Hush." You decide to swim.')
    heard = said(await table.ada.slash(table.channel, "play whisper", text="Who follows us?"))
    assert "Hush." in heard and "swim" not in heard
    assert "theirs to write" in table.lead.last_prompt


async def test_with_a_preset_it_is_the_hosts_choice(table):
    await table.start()
    plain = ("Plain.json", json.dumps(preset("chatHistory")).encode())
    await table.host.slash(table.channel, "admin preset load", file=plain)
    await table.host.slash(table.channel, "chat preset use", name="Plain")
    reply = "She waits. You decide to swim."
    table.lead.will_say(reply, reply)
    await table.ada.send(table.channel, "How much?")
    assert table.last_post().content == reply and RULE not in table.lead.last_prompt

    await table.host.slash(table.channel, "settings", setting="agency", value="on")
    await table.ada.send(table.channel, "Well?")
    assert table.last_post().content == "She waits." and RULE in table.lead.last_prompt


async def test_each_of_a_players_proxies_is_guarded_and_none_is_a_new_name(table, monkeypatch):
    monkeypatch.setattr(pairing, "WAIT_SECONDS", 0.05)
    await table.start()
    proxy = ProxyService(table)
    await proxy.post(table.ada, "Kit", "Hello.")
    monkeypatch.setattr(pairing, "WAIT_SECONDS", 600)
    await at_once(table, proxy.post(table.ada, "Rex", "Good day."))
    table.lead.will_say("Oda nods.\nKit: I will pay for both.")

    await table.bob.send(table.channel, "Well?")
    assert table.last_post().content == "Oda nods."

    await at_once(table, proxy.post(table.ada, "Kit", "I sit."))
    assert "Kit is played by the same person as Rex." in table.lead.last_prompt
    assert "was called Rex" not in table.lead.last_prompt


async def test_earlier_names_are_guarded_up_to_a_limit_and_may_retell_a_move(table, monkeypatch):
    monkeypatch.setattr(players, "MAX_OTHER_NAMES", 2)
    await table.start()
    for name in ("Wren", "Isolde", "Maud", "Lady Ash"):
        await table.ada.slash(table.channel, "persona", name=name)
        await table.ada.send(table.channel, "Hello.")
        await table.ada.slash(table.channel, "rollback")
    kept = "Maud pays the toll. Oda nods.\nWren: Good day."
    table.lead.will_say(f"{kept}\nIsolde: Fine.")

    await table.ada.send(table.channel, "I pay the toll.")

    assert table.last_post().content == kept
