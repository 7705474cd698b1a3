from tests.support.adventures import start_adventure
from tests.support.company import OPTIONS, card, do, later, read, seated, showing, the, turns
from tests.support.discord_sim import overlapping
from tests.support.panels import choose, press, press_id, set_to, words
from tests.support.play import controls, latest_input, with_options
from tests.support.table import labels


async def offered(table, *names: str, **settings: str):
    players = await seated(table, *names, **{"options_go": "vote"} | settings)
    table.lead.will_say(OPTIONS)
    await table.ada.send(table.channel, "I wave.")
    return players


def reply(table):
    return the(table, "Oda waits.")


def vote(table):
    return the(table, "What happens next?")


async def test_a_vote_counts_live_can_be_changed_and_ends_when_all_have_voted(table):
    ada, bob, cy = await offered(table, "Ada", "Bob", "Cy")
    await ada.click(reply(table), label="Pay")
    first = vote(table)
    assert "1 vote so far. Waiting for Bob and Cy." in read(first) and "<t:" in read(first)
    await bob.click(vote(table), label="2")
    await bob.click(vote(table), label="2")
    await table.restart_bot()
    await ada.click(vote(table), label="2")
    assert vote(table).id == first.id and turns(table) == 1
    assert "1. Pay\n▱▱▱▱▱▱▱▱ 0\n2. Swim\n▰▰▰▰▰▰▰▰ 2 · Bob, Ada" in read(vote(table))

    await cy.click(reply(table), label="Haggle")
    assert turns(table) == 2 and "Bob: Swim" in latest_input(table)
    assert "Haggle" not in latest_input(table)
    result = the(table, "“Swim” wins, with 2 of 3 votes.")
    assert result.id == first.id and labels(result) == []
    late = await press_id(ada, table.channel, controls(first, "option")[0])
    assert "moved on" in words(late) and turns(table) == 2


async def test_a_deadline_outlives_a_restart_and_a_tie_goes_to_the_earlier_vote(table):
    ada, bob, _ = await offered(table, "Ada", "Bob", "Cy", vote_seconds="2 min")
    await later(table, 600)
    await bob.click(reply(table), label="Haggle")
    await later(table, 90)
    await ada.click(reply(table), label="Pay")
    assert turns(table) == 1
    await table.kill_bot()
    table.clock.advance(31)
    await table.start_bot()
    await later(table, 0)
    await table.restart_bot()
    await later(table, 600)
    assert turns(table) == 2 and "Bob: Haggle" in latest_input(table) and the(table, "a tie")


async def test_talk_during_a_vote_goes_with_the_winner(table):
    ada, bob = await offered(table, "Ada", "Bob")
    await ada.click(reply(table), label="Pay")
    await bob.send(table.channel, "I count my coins.")
    assert turns(table) == 1
    await bob.click(vote(table), label="1")
    assert turns(table) == 2
    assert "I count my coins." in latest_input(table) and "Ada: Pay" in latest_input(table)


async def test_where_no_one_has_joined_a_vote_runs_its_time_or_until_a_host_counts(table):
    await offered(table)
    await table.bob.click(reply(table), label="Swim")
    assert "Only a host" in words(await table.bob.click(vote(table), label="Count now (host)"))
    assert turns(table) == 1
    await table.host.click(vote(table), label="Count now (host)")
    assert turns(table) == 2 and "Bob: Swim" in latest_input(table)


async def test_a_swipe_or_a_rollback_calls_the_vote_off(table):
    ada, bob = await offered(table, "Ada", "Bob")
    await bob.click(reply(table), label="Swim")
    old = vote(table)
    table.lead.will_say("Oda waits.\n<options>\nRow\nSing\n</options>")
    await ada.slash(table.channel, "swipe")
    assert labels(the(table, "The vote is off")) == []
    assert "moved on" in words(await press_id(bob, table.channel, controls(old, "option")[0]))

    await ada.click(reply(table), label="Sing")
    assert "1 vote so far" in read(vote(table))
    await ada.slash(table.channel, "rollback")
    await later(table, 600)
    assert turns(table) == 2 and showing(table, "🗳️") == [the(table, "the story went back")]


async def test_leaving_withdraws_a_vote_and_stepping_away_does_not(table):
    ada, bob, cy, di = await offered(table, "Ada", "Bob", "Cy", "Di")
    await ada.click(reply(table), label="Pay")
    await do(table, ada, "leave")
    assert the(table, "its voters have left")
    await bob.click(reply(table), label="Swim")
    await do(table, bob, "away")
    await cy.click(vote(table), label="1")
    assert turns(table) == 1
    await do(table, di, "away")
    assert turns(table) == 2 and the(table, "“Swim” wins, with 1 of 2")


async def test_votes_cast_at_once_make_one_turn(table):
    players = await offered(table, "Ada", "Bob", "Cy")
    shown = reply(table)
    with overlapping(table.env):
        for player in players:
            await player.click(shown, label="Swim")
    await table.env.settle()
    assert turns(table) == 2 and latest_input(table).count(": Swim") == 1
    assert the(table, "“Swim” wins, with 3 of 3 votes")


async def test_a_change_of_rules_calls_the_vote_off(table):
    ada, bob = await offered(table, "Ada", "Bob")
    await ada.click(reply(table), label="Pay")
    await set_to(table, "options_go", "first click")
    await later(table, 600)
    assert turns(table) == 1 and the(table, "The vote is off")
    await bob.click(reply(table), label="Swim")
    assert turns(table) == 2


async def test_a_vote_uses_up_no_ones_turn_in_order(table):
    ada, bob = await offered(table, "Ada", "Bob", turns="in order")
    await bob.click(reply(table), label="Pay")
    await ada.click(vote(table), label="1")
    assert turns(table) == 2 and the(table, "It is Bob's turn")


async def test_options_can_go_to_one_named_player_or_anyone_while_they_are_away(table):
    ada, bob = await offered(table, "Ada", "Bob", options_go="first click")
    assert "Only a host" in words(await do(table, ada, "chooser", player="Ada"))
    await table.host.slash(table.channel, "play table")
    seats = await table.host.click(card(table), label="Seats (host)")
    await press(table.host, await choose(table.host, seats, "Bob"), "Make chooser")
    await table.restart_bot()
    assert the(table, "Bob chooses.") and "Options go to Bob." in read(card(table))
    assert "Bob chooses" in words(await ada.click(reply(table), label="Pay"))
    table.lead.will_say(OPTIONS.replace("waits", "nods"))
    await bob.click(reply(table), label="Swim")
    assert turns(table) == 2 and "Bob: Swim" in latest_input(table)

    await do(table, bob, "away")
    assert not showing(table, "Bob chooses.")
    await ada.click(the(table, "Oda nods."), label="Pay")
    assert turns(table) == 3


async def test_a_narration_calls_a_vote_off_and_its_own_options_go_to_one(table):
    ada, bob = await offered(table, "Ada", "Bob")
    await ada.click(reply(table), label="Pay")
    await table.host.send(table.channel, "/narrate It rains.\n<options>\nBail\nPray\n</options>")
    assert the(table, "The vote is off")
    for player in (ada, bob):
        await player.click(the(table, "It rains."), label="Bail")
    assert turns(table) == 2 and "Ada: Bail" in latest_input(table)


async def test_a_risk_that_wins_is_rolled_once_on_its_first_voters_sheet(table):
    await start_adventure(table, options_go="vote")
    for player, score in ((table.ada, "Might -20"), (table.bob, "Might +20")):
        await do(table, player, "join")
        await player.slash(table.channel, "play sheet", scores=score)
    table.lead.will_say(with_options("Oda waits.", "Row (risk: a spill) (check: Might 21)", "Rest"))
    await table.ada.send(table.channel, "I wave.")
    await table.bob.click(reply(table), label="1. Row")
    assert "Risk: a spill" in read(vote(table)) and not showing(table, "1d20")
    await table.ada.click(vote(table), label="1")
    assert the(table, "Row” wins")
    assert "+ 20" in read(the(table, "1d20")) and "SUCCESS" in latest_input(table)


async def test_the_winner_may_be_retold_of_each_who_voted_for_it_and_of_no_other(table):
    ada, bob, cy = await offered(table, "Ada", "Bob", "Cy")
    kept = "Ada swims. Bob swims after her. The water is cold."
    table.lead.will_say(f"{kept} Cy decides to swim.")

    for player, label in ((ada, "Swim"), (bob, "Swim"), (cy, "Pay")):
        await player.click(reply(table), label=label)

    assert table.last_post().content == kept
