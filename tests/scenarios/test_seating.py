import random
import re

import pytest

from engine.play.table import seating
from tests.support.company import OPTIONS, card, do, later, read, seated, showing, the, turns
from tests.support.discord_sim import deny, overlapping
from tests.support.panels import press, press_id, rows, set_to, words
from tests.support.play import (
    controls,
    heard,
    latest_input,
    open_dm,
    pausing,
    shows,
    story,
    written,
)
from tests.support.table import answer, labels


def pings(table) -> list[list[int]]:
    """Whom each post or edit so far was allowed to ping."""
    allowed = [body["allowed_mentions"] for body in written(table) if "allowed_mentions" in body]
    assert not any(one["parse"] for one in allowed)
    return [list(map(int, one["users"])) for one in allowed if one.get("users")]


async def test_the_card_keeps_the_list_of_players_through_a_restart(table):
    await table.start()
    await table.ada.slash(table.channel, "play table")
    assert labels(card(table))[:4] == ["Join", "Away", "Leave", "Ping me"]
    assert "no seat" in words(await table.ada.click(card(table), label="Away"))
    for player in (table.bob, table.ada, table.bob):
        await player.click(card(table), label="Join")
    assert "Playing\nBob, Ada" in read(card(table))

    await table.restart_bot()
    await table.bob.click(card(table), label="Away")
    assert "Playing\nAda\nAway\nBob" in read(card(table))
    await table.ada.click(card(table), label="Leave")
    await table.bob.send(table.channel, "I am back.")
    await table.bob.slash(table.channel, "play table")
    assert read(table.last_post()) == read(card(table)) and "Ada" not in read(card(table))
    assert "Playing\nBob" in read(card(table))


async def test_a_full_table_and_a_silenced_member_are_refused(table, monkeypatch):
    monkeypatch.setattr(seating, "MAX_SEATS", 2)
    await seated(table, "Ada", "Bob", turns="in rounds")
    assert "All 2 seats" in words(await do(table, table.member("Cy"), "join"))
    deny(muted := table.member("Di"), table.channel, "send_messages")
    assert "may post" in words(await muted.click(card(table), label="Join"))


async def test_a_spectator_of_a_closed_table_cannot_move_the_story(table):
    await seated(table, "Ada", "Bob", options_go="vote")
    table.lead.will_say(OPTIONS)
    await table.bob.send(table.channel, "I wave.")
    await do(table, table.bob, "leave")
    await set_to(table, "table", "closed")
    await table.ada.click(the(table, "Oda waits."), label="Pay")
    table.lead.will_say(OPTIONS.replace("waits", "nods"))
    await table.host.slash(table.channel, "swipe")
    before, asked = rows(table), turns(table)

    reply = the(table, "Oda nods.")
    for button in controls(reply):
        if ":more:" not in button:
            assert "table is closed" in words(await press_id(table.bob, table.channel, button))
    for name, options in {
        "swipe": {},
        "continue": {},
        "rollback": {},
        "branch": {},
        "save": {"name": "x"},
        "load": {"name": "x"},
        "day plan": {"text": "Rest"},
        "day end": {},
        "play roll": {"dice": "d20"},
        "play whisper": {"to": "Oda", "text": "Psst"},
        "play table": {"do": "pass"},
    }.items():
        assert "table is closed" in words(await table.bob.slash(table.channel, name, **options))
    for action in ("table-admit-all", f"table-admit:{table.bob.id}", "table-people"):
        assert "Only a host" in words(await press_id(table.bob, table.channel, f"gr:{action}"))
    await table.bob.send(table.channel, "I steal the boat.")
    await table.bob.send(table.channel, "/roll d20")
    after = rows(table)
    assert turns(table) == asked and all(before[t] == after[t] for t in ("nodes", "inputs"))


async def test_a_spectator_is_told_once_a_day_and_can_be_let_in(table):
    await table.start()
    await set_to(table, "table", "closed")
    for text in ("Hello?", "Anyone?", "((lol))"):
        await table.bob.send(table.channel, text)
    await table.restart_bot()
    await table.bob.send(table.channel, "Still here.")
    told = the(table, "what Bob says here is not part")
    await later(table, 25 * 3600)
    await table.bob.send(table.channel, "A new day.")
    assert len(showing(table, "what Bob says")) == 2

    assert "asked for a seat" in words(await table.bob.click(told, label="Ask for a seat"))
    await table.bob.send(table.channel, "Now?")
    assert turns(table) == 0 and "Asking for a seat\nBob" in read(card(table))
    await table.host.click(card(table), label="Let them in (host)")
    await do(table, table.bob, "away")
    await table.bob.send(table.channel, "I board.")
    assert turns(table) == 1 and "Hello?" not in table.lead.last_prompt

    assert "Did you mean “Bob”" in words(await do(table, table.host, "remove", player="bo"))
    await do(table, table.host, "remove", player="bob")
    await table.bob.send(table.channel, "I stay.")
    assert turns(table) == 1


async def test_a_host_removes_a_player_by_mention_and_the_table_is_told_what_is_lost(table):
    ada, bob = await seated(table, "Ada", "Bob", turns="in rounds")
    await set_to(table, "table", "closed")
    await bob.send(table.channel, "I steal the boat.")
    assert "has not been at" in words(await do(table, table.host, "remove", player="<@1>"))

    assert "can only watch" in words(await do(table, table.host, "remove", player=f"<@{bob.id}>"))
    assert the(table, "what they had ready is set aside")
    await ada.send(table.channel, "I wave.")
    assert "steal" not in table.lead.last_prompt


async def test_an_awaited_player_who_asked_is_pinged_once_and_no_one_else_ever(table):
    ada, bob = await seated(table, "Ada", "Bob", turns="in rounds")
    cy = table.member("Cy", nick=f"@everyone <@{ada.id}>")
    await do(table, cy, "join")
    await bob.click(card(table), label="Ping me")
    first = await ada.send(table.channel, "I wave.")
    assert pings(table) == [[bob.id]] and f"<@{bob.id}>" in the(table, "waiting for you").content

    await ada.delete(first)
    await ada.send(table.channel, "I wave again.")
    await table.restart_bot()
    await cy.send(table.channel, "I sit.")
    await table.host.slash(table.channel, "swipe")
    await later(table, 301)
    assert pings(table) == [[bob.id]]

    await bob.send(table.channel, "I bow.")
    await later(table, 301)
    assert pings(table) == [[bob.id]]
    await ada.send(table.channel, "I row.")
    await later(table, 301)
    assert pings(table) == [[bob.id]] * 2
    await do(table, bob, "no-ping")
    await ada.send(table.channel, "I rest.")
    assert pings(table) == [[bob.id]] * 2


@pytest.mark.parametrize("why", ["your turn", "a vote to cast", "choice is yours"])
async def test_a_turn_a_vote_and_a_choice_each_ping(table, why):
    rules = {"your turn": {"turns": "in order"}, "a vote to cast": {"options_go": "vote"}}
    (ada,) = await seated(table, "Ada", **rules.get(why, {}))
    await press(table.bob, await do(table, table.bob, "join"), "Ping me when awaited")
    if why not in rules:
        await do(table, table.host, "chooser", player="Bob")
    table.lead.will_say(OPTIONS)
    await ada.send(table.channel, "I wave.")
    await ada.click(the(table, "Oda waits."), label="Pay")
    assert pings(table) == [[table.bob.id]] and the(table, why)


async def test_nothing_waits_in_a_dm(table):
    ada = await open_dm(table)
    for setting, value in {"turns": "quiet", "options_go": "vote", "table": "closed"}.items():
        await ada.slash("settings", setting=setting, value=value)
    table.lead.will_say(OPTIONS)
    await ada.send_dm("I wave.")
    await ada.click(the_dm_reply := table.last_post(ada.dm_channel), label="Pay")
    assert turns(table) == 2 and "Oda waits." in the_dm_reply.content
    assert answer(await ada.slash("play table")).ephemeral


@pytest.mark.parametrize("mode", ["at once", "in rounds"])
async def test_three_players_post_while_a_fourth_swipes(table, mode):
    ada, *others = await seated(table, "Ada", "Bob", "Cy", "Di", turns=mode)
    await ada.send(table.channel, "I wave.")
    await later(table, 301)
    async with pausing(table, "Oda frowns. ", "She spits."):
        await ada.slash(table.channel, "swipe")
        await shows(table, "Oda frowns.")
        for number, player in enumerate(others):
            await player.send(table.channel, f"Shout {number}.")
        if mode == "at once":
            await heard(table, "Shout 2.")
        table.lead.will_say("Oda hushes them all.")
    if mode == "in rounds":
        assert turns(table) == 2
        await ada.click(the(table, "Waiting for Ada."), label="Pass")

    assert turns(table) == 3 and "Oda frowns. She spits." in table.lead.last_prompt
    said = re.findall(r"^(\w+): Shout (\d)", latest_input(table), re.MULTILINE)
    assert said == [("Bob", "0"), ("Cy", "1"), ("Di", "2")]
    assert story(table)[1:] == ["Oda frowns. She spits.", "Oda hushes them all."]


async def test_three_players_post_while_a_fourth_swipes_at_a_table_in_order(table):
    ada, *others = await seated(table, "Ada", "Bob", "Cy", "Di", turns="in order")
    await ada.send(table.channel, "I wave.")
    async with pausing(table, "Oda frowns. ", "She spits."):
        await ada.slash(table.channel, "swipe")
        await shows(table, "Oda frowns.")
        for player in reversed(others):
            await player.send(table.channel, "Ahoy.")

    assert re.findall(r"^(\w+): Ahoy", table.lead.last_prompt, re.MULTILINE) == ["Bob", "Cy", "Di"]
    assert turns(table) == 5 and story(table)[1] == "Oda frowns. She spits."
    assert the(table, "It is Ada's turn")


@pytest.mark.parametrize("seed", [1, 2])
async def test_whatever_a_table_does_each_line_is_played_once_in_its_speakers_order(
    table, seed, monkeypatch
):
    # Only `later` lets time pass, or settling would sit out each quiet spell as it really ran.
    monkeypatch.setattr(table.env.bot.engine.timekeeper, "_set_alarm", lambda *_: None)
    dice = random.Random(seed)
    players = await seated(table, "Ada", "Bob", "Cy", turns="in rounds")
    lines: dict[str, list[str]] = {player.user.name: [] for player in players}
    for step in range(40):
        player, roll = dice.choice(players), dice.random()
        if roll < 0.5:
            with overlapping(table.env):
                for number, one in enumerate(dice.sample(players, dice.randint(1, 2))):
                    lines[one.user.name].append(f"Line {step}-{number}.")
                    await one.send(table.channel, lines[one.user.name][-1])
            await table.env.settle()
        elif roll < 0.75:
            await do(table, player, dice.choice(["join", "join", "away", "leave", "pass"]))
        elif roll < 0.88:
            await set_to(table, "turns", dice.choice(["once", "quiet", "rounds", "order"]))
        else:
            await later(table, dice.choice([5, 301]))
        assert len(showing(table, "⏳")) <= 1
    for _ in range(len(players) + 1):
        await later(table, 301)

    assert len(rows(table)["turn_inputs"]) == sum(map(len, lines.values()))
    for name, own in lines.items():
        assert re.findall(rf"^{name}: (Line .*)", table.lead.last_prompt, re.MULTILINE) == own
