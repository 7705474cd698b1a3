from tests.support.company import OPTIONS, card, do, later, read, seated, showing, the, turns
from tests.support.discord_sim import until
from tests.support.model_server import Script
from tests.support.panels import set_to, words
from tests.support.play import latest_input
from tests.support.table import labels


async def test_by_default_those_who_joined_are_answered_at_once(table):
    await seated(table, "Ada", "Bob")
    await table.ada.send(table.channel, "I wave.")
    assert turns(table) == 1 and not showing(table, "⏳")


async def test_a_quiet_gathers_a_burst_of_talk_into_one_turn(table):
    await seated(table, turns="after a quiet", quiet_seconds="60s")
    await table.ada.send(table.channel, "I wave.")
    await later(table, 40)
    await table.bob.send(table.channel, "I bow.")
    await table.restart_bot()
    await later(table, 40)
    assert turns(table) == 0 and showing(table, "fall quiet")
    await later(table, 21)
    assert turns(table) == 1 and "Ada: I wave.\nBob: I bow." in latest_input(table).replace(
        "\n\n", "\n"
    )
    assert not showing(table, "⏳")


async def test_talk_that_never_falls_quiet_is_answered_all_the_same(table):
    await seated(table, turns="quiet", quiet_seconds="1 min")
    for number in range(6):
        assert turns(table) == 0
        await table.ada.send(table.channel, f"Thought {number}.")
        await later(table, 51)
    assert turns(table) == 1


async def test_a_deadline_rings_by_itself(table):
    await seated(table, turns="quiet", quiet_seconds="1")
    await table.ada.send(table.channel, "I wave.")
    await until(lambda: turns(table))
    assert "I wave." in latest_input(table)


async def test_a_round_waits_for_everyone_who_has_joined(table):
    ada, bob, cy = await seated(table, "Ada", "Bob", "Cy", turns="in rounds")
    await ada.send(table.channel, "I wave.")
    await table.member("Guest").send(table.channel, "I look on.")
    line = the(table, "Waiting for Bob and Cy.")
    assert "<t:" in line.content and "Ready: Ada" in line.content
    await bob.send(table.channel, "I bow.")
    assert the(table, "Waiting for Cy.").id == line.id and turns(table) == 0

    await table.restart_bot()
    await cy.send(table.channel, "I sit.")
    assert turns(table) == 1 and not showing(table, "⏳")
    places = [
        latest_input(table).index(text) for text in ("I wave.", "I look on.", "I bow.", "I sit.")
    ]
    assert places == sorted(places)


async def test_a_round_times_out_once_even_if_the_bot_was_down(table):
    ada, _ = await seated(table, "Ada", "Bob", turns="in rounds", round_seconds="2 min")
    await later(table, 600)
    await ada.send(table.channel, "I wave.")
    await later(table, 100)
    assert turns(table) == 0
    await table.kill_bot()
    table.clock.advance(30)
    await table.start_bot()
    await later(table, 0)
    assert turns(table) == 1
    await table.restart_bot()
    await later(table, 600)
    assert turns(table) == 1
    assert labels(the(table, "Time is up, so the story goes on without Bob.")) == []


async def test_words_posted_in_time_while_the_bot_was_down_make_the_round(table):
    ada, bob = await seated(table, "Ada", "Bob", turns="in rounds")
    await ada.send(table.channel, "I wave.")
    await table.kill_bot()
    await bob.send(table.channel, "I bow.")
    table.clock.advance(3600)
    await table.start_bot()
    await later(table, 0)
    assert (
        turns(table) == 1 and "I bow." in latest_input(table) and not showing(table, "Time is up")
    )


async def test_a_round_waits_for_no_one_who_passes_steps_away_or_leaves(table):
    ada, bob, cy, di = await seated(table, "Ada", "Bob", "Cy", "Di", turns="in rounds")
    await ada.send(table.channel, "I wave.")
    await ada.click(card(table), label="Leave")
    await bob.click(the(table, "⏳"), label="Pass")
    await cy.click(the(table, "⏳"), label="Away")
    assert the(table, "Waiting for Di.") and turns(table) == 0
    await di.click(card(table), label="Leave")
    assert turns(table) == 1 and "I wave." in latest_input(table)

    await cy.send(table.channel, "I am back.")
    assert the(table, "Waiting for Bob.") and "Playing\nBob, Cy" in read(card(table))


async def test_three_timeouts_in_a_row_mark_a_player_away(table):
    ada, _ = await seated(table, "Ada", "Bob", turns="in rounds")
    for number in range(3):
        await ada.send(table.channel, f"Step {number}.")
        assert turns(table) == number
        await later(table, 301)
    assert the(table, "Bob has missed 3") and "Away\nBob" in read(card(table))
    await ada.send(table.channel, "Alone at last.")
    assert turns(table) == 4


async def test_only_a_host_goes_on_without_waiting(table):
    ada, _ = await seated(table, "Ada", "Bob", turns="in rounds")
    await ada.send(table.channel, "I wave.")
    assert "Only a host" in words(await ada.click(the(table, "⏳"), label="Go on (host)"))
    await table.host.click(the(table, "⏳"), label="Go on (host)")
    assert turns(table) == 1 and the(table, "A host moved things on")
    assert "no longer waiting" in words(await do(table, table.host, "go-on"))


async def test_a_round_follows_edits_deletions_and_a_change_of_rules(table):
    ada, bob = await seated(table, "Ada", "Bob", turns="in rounds")
    await ada.delete(await ada.send(table.channel, "I shout."))
    await later(table, 301)
    assert turns(table) == 0 and not showing(table, "⏳")

    await bob.edit(await bob.send(table.channel, "I bwo."), "I bow.")
    await set_to(table, "turns", "at once")
    assert (
        turns(table) == 1 and "I bow." in latest_input(table) and "shout" not in latest_input(table)
    )
    assert not showing(table, "⏳")


async def test_in_a_round_each_player_takes_one_option(table):
    ada, bob = await seated(table, "Ada", "Bob", turns="in rounds")
    table.lead.will_say(OPTIONS)
    await ada.send(table.channel, "I wave.")
    await bob.send(table.channel, "I bow.")
    await ada.click(the(table, "Oda waits."), label="Pay")
    assert "already chosen" in words(await ada.click(the(table, "Oda waits."), label="Swim"))
    echo = the(table, "Pay")
    await bob.click(the(table, "Oda waits."), label="Swim")
    assert (
        turns(table) == 2
        and "Ada: Pay" in latest_input(table)
        and "Bob: Swim" in latest_input(table)
    )
    assert the(table, "Pay").id == echo.id


async def test_a_swipe_keeps_a_rounds_words_and_a_rollback_sets_them_aside(table):
    ada, bob, cy = await seated(table, "Ada", "Bob", "Cy", turns="in rounds")
    table.lead.will_say(OPTIONS)
    await ada.send(table.channel, "I wave.")
    await do(table, table.host, "go-on")
    await ada.click(the(table, "Oda waits."), label="Pay")
    await bob.send(table.channel, "I bow.")
    await table.host.slash(table.channel, "swipe")
    assert the(table, "what Ada had ready") and the(table, "Waiting for Ada and Cy.")

    await table.host.slash(table.channel, "rollback")
    assert the(table, "went back, so what Bob had ready") and not showing(table, "⏳")
    await cy.send(table.channel, "I sit.")
    await later(table, 301)
    assert (
        "I sit." in latest_input(table)
        and "I bow." not in latest_input(table)
        and "Pay" not in latest_input(table)
    )


async def test_a_failed_round_is_retried_without_waiting_again(table):
    ada, bob = await seated(table, "Ada", "Bob", turns="in rounds")
    table.lead.will(Script(status=400, error="No."))
    await ada.send(table.channel, "I wave.")
    await later(table, 301)
    await later(table, 301)
    assert turns(table) == 1
    await bob.click(the(table, "⚠️"), label="Retry")
    assert turns(table) == 2 and "I wave." in latest_input(table)


async def test_a_deadline_that_falls_in_a_pause_starts_again(table):
    ada, _ = await seated(table, "Ada", "Bob", turns="in rounds")
    await ada.send(table.channel, "I wave.")
    await table.host.slash(table.channel, "chat pause")
    await later(table, 3600)
    await table.host.slash(table.channel, "chat resume")
    assert turns(table) == 0 and the(table, "Waiting for Bob.")
    await later(table, 301)
    assert turns(table) == 1


async def test_in_order_each_gets_a_reply_and_early_words_are_kept(table):
    ada, bob, cy = await seated(table, "Ada", "Bob", "Cy", turns="in order")
    await cy.send(table.channel, "I sit.")
    assert turns(table) == 0 and "Kept for their turn: Cy" in the(table, "It is Ada's turn").content
    table.lead.will_say(OPTIONS)
    await ada.send(table.channel, "I wave.")
    assert turns(table) == 1 and "I sit." not in latest_input(table)

    await table.restart_bot()
    assert "It is Bob's turn" in words(await ada.click(the(table, "Oda waits."), label="Pay"))
    assert "not your turn" in words(await ada.click(the(table, "⏳"), label="Pass"))
    await bob.click(the(table, "Oda waits."), label="Swim")
    assert (
        turns(table) == 3 and "I sit." in latest_input(table) and "Swim" not in latest_input(table)
    )
    assert the(table, "⏳").id == table.last_post().id == the(table, "It is Ada's turn").id


async def test_the_order_rewinds_and_passes_over_whoever_is_gone(table):
    ada, bob, cy = await seated(table, "Ada", "Bob", "Cy", turns="in order")
    await ada.send(table.channel, "I wave.")
    await bob.send(table.channel, "I bow.")
    await bob.slash(table.channel, "swipe")
    assert the(table, "It is Cy's turn")
    await bob.slash(table.channel, "rollback")
    assert the(table, "It is Bob's turn")
    await do(table, bob, "away")
    await do(table, bob, "join")
    assert the(table, "It is Cy's turn")
    await do(table, cy, "leave")
    assert "It is Bob's turn" in the(table, "⏳").content


async def test_an_order_that_no_one_answers_goes_round_once_and_rests(table):
    _, bob = await seated(table, "Ada", "Bob", turns="in order")
    await later(table, 301)
    assert the(table, "passes on from Ada") and the(table, "It is Bob's turn")
    await later(table, 301)
    posts = len(table.posts())
    await later(table, 3600)
    assert len(table.posts()) == posts and not showing(table, "⏳")
    await bob.send(table.channel, "Anyone there?")
    assert turns(table) == 1 and the(table, "It is Ada's turn")


async def test_speaking_at_a_table_in_order_takes_a_seat(table):
    await seated(table, turns="in order")
    await table.ada.send(table.channel, "I wave.")
    await table.bob.send(table.channel, "I bow.")
    assert turns(table) == 2 and "Ada → Bob" in read(card(table))
    assert the(table, "It is Ada's turn")


async def test_a_thread_has_the_chats_players_and_a_round_of_its_own(table):
    ada, bob = await seated(table, "Ada", "Bob", turns="in rounds")
    await ada.send(table.channel, "I wave.")
    await bob.slash(table.channel, "branch", name="aside")
    thread = table.channel.threads[-1]
    await bob.send(thread, "I slip off.")
    assert showing(table, "Waiting for Ada.", thread) and the(table, "Waiting for Bob.")

    await ada.send(thread, "I follow.")
    assert turns(table) == 1 and "I wave." not in table.lead.last_prompt
    assert not showing(table, "⏳", thread) and the(table, "Waiting for Bob.")


async def test_a_roll_in_a_round_is_shown_at_once_and_played_as_it_fell(table):
    ada, bob = await seated(table, "Ada", "Bob", turns="in rounds")
    await ada.slash(table.channel, "play roll", dice="20d100")
    shown = the(table, "🎲")
    await table.restart_bot()
    await bob.send(table.channel, "I watch.")
    assert (the(table, "🎲").id, the(table, "🎲").content) == (shown.id, shown.content)
    assert f"got {shown.content.split('**')[-2]}." in latest_input(table)


async def test_a_chat_that_is_put_aside_takes_its_round_to_where_it_resumes(table):
    ada, bob = await seated(table, "Ada", "Bob", turns="in rounds")
    await ada.send(table.channel, "I wave.")
    await table.host.slash(table.channel, "start", card="Hetty")
    await later(table, 3600)
    assert turns(table) == 0 and not showing(table, "⏳") and not showing(table, "The table is")
    await table.host.slash(table.channel, "chat resume", name="Oda")
    assert turns(table) == 0 and the(table, "Waiting for Bob.")

    inn = table.guild.create_text_channel("inn")
    await table.host.slash(inn, "chat resume", name="Oda")
    assert showing(table, "Waiting for Bob.", inn) and not showing(table, "⏳")
    await bob.send(inn, "I bow.")
    assert turns(table) == 1 and "I wave." in latest_input(table)
