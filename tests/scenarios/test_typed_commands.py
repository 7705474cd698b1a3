"""Commands that are sent as plain messages."""

import pytest

from bot.discord import pairing
from tests.scenarios.test_proxies import at_once
from tests.support.adventures import start_adventure
from tests.support.company import do, seated, showing, the, turns
from tests.support.discord_sim import purge, until
from tests.support.panels import rows, set_to
from tests.support.play import latest_input, notices, pausing, shows, story
from tests.support.proxies import ProxyService, input_rows, stored

STORM = "A storm breaks."


async def next_prompt(table) -> str:
    await table.host.send(table.channel, "And then?")
    return table.lead.last_prompt


async def test_a_command_in_a_message_is_no_story_and_the_real_one_is_named(table):
    await table.start()
    meant = {
        "/whisper Oda the secret": "play whisper",
        "/w Oda the secret": "play whisper",
        "／Wisper Oda the secret": "play whisper",
        "/play whisper to:Oda text:the secret": "play whisper",
        "/swipe": "swipe",
        "/sheet Might +1": "play sheet",
        "/density high": "chapter density",
        "/chapter end": "chapter end",
        "/cast": "chat cast",
    }
    for typed, name in meant.items():
        await table.ada.send(table.channel, typed)
        assert f"`/{name}`" in notices(table)[-1].replace("\\", "")
    told = notices(table)
    await table.restart_bot()

    assert notices(table) == told and "secret" not in str(told) and not await stored(table)
    for emote in ("/me waves", "/set down the oar", "/cast off", "/leave the boat"):
        await table.ada.send(table.channel, emote)
        assert latest_input(table).endswith(emote)


@pytest.mark.parametrize("waiting", [f"/narrate {STORM}", "落盘"])
async def test_stop_cuts_the_reply_that_a_phrase_is_waiting_for(table, waiting):
    await start_adventure(table)
    await table.ada.send(table.channel, "Hello.")
    async with pausing(table, "Oda casts off. ", "The bank nears."):
        await table.ada.send(table.channel, "I pay.")
        await shows(table, "Oda casts off.")
        await table.host.send(table.channel, waiting)
        await until(lambda: table.env.bot.engine.meanwhile.tasks)
        await table.ada.send(table.channel, "stop")
        await until(lambda: not table.env.bot.engine.drafts)
    await table.restart_bot()

    assert "The bank nears." not in str(story(table))
    assert [text for _, text in await stored(table)] == ["Hello.", "I pay."]
    assert story(table).count(STORM) == (STORM in waiting)


async def test_confirm_is_no_story_while_a_chapter_is_ending(table):
    await start_adventure(table)
    await table.ada.send(table.channel, "Hello.")
    await table.kill_bot()
    for words in ("落盘", "confirm"):
        await table.ada.send(table.channel, words)
    await table.start_bot()

    assert await stored(table) == [("Ada", "Hello.")]


async def test_a_message_that_is_edited_into_a_command_leaves_the_story(table):
    await table.start()
    message = await table.ada.send(table.channel, "whisper Oda the secret")
    await table.ada.edit(message, "/whisper Oda the secret")

    assert "secret" not in await next_prompt(table)


async def test_a_missed_roll_keeps_its_place_and_counts_in_a_round_that_is_overdue(table):
    ada, bob, cy = await seated(table, "Ada", "Bob", "Cy", turns="in rounds")
    await ada.send(table.channel, "I wave.")
    await table.kill_bot()
    await bob.send(table.channel, "/roll d20")
    await cy.send(table.channel, "I duck.")
    table.clock.advance(3600)
    await table.start_bot()

    assert latest_input(table).endswith("Ada: I wave.\nBob: rolls d20\nCy: I duck.")
    assert turns(table) == 1 and not showing(table, "Time is up")


async def test_a_narration_that_waits_for_a_reply_outlives_a_restart(table):
    await table.start()
    async with pausing(table, "Oda nods. ", "She rows."):
        await table.ada.send(table.channel, "Hello.")
        await shows(table, "Oda nods.")
        await table.host.send(table.channel, f"/narrate {STORM}")
        await table.bob.send(table.channel, "I bail.")
        await table.kill_bot()
    await table.start_bot()
    await table.restart_bot()

    assert story(table).count(STORM) == 1
    assert table.lead.last_prompt.index(STORM) < table.lead.last_prompt.index("I bail.")


async def test_a_rolls_reason_follows_its_message_and_its_dice_stand(table):
    await table.start()
    message = await table.ada.send(table.channel, "/roll 20d100 to rob Hildegard")
    (before,) = await input_rows(table)
    await table.ada.edit(message, "/roll 1d4+99 to hide")
    assert await stored(table) == [("Ada", "rolls 20d100 (to hide)")]
    await purge(table.env, message)

    (after,) = await input_rows(table)
    assert (after.text, after.seed, after.details) == ("rolls 20d100", before.seed, before.details)
    assert "Hildegard" not in await next_prompt(table)


async def test_an_assist_follows_its_message(table):
    await table.start()
    message = await table.ada.send(table.channel, "/帮回主动1 grab the oar")
    await table.ada.edit(message, "/帮回主动1 grab the lamp")
    assert await stored(table) == [("Ada", "a bold move: grab the lamp")]
    await purge(table.env, message)
    assert await stored(table) == [("Ada", "")]


@pytest.mark.parametrize("away", [False, True])
async def test_a_narration_follows_its_message(table, away):
    await table.start()
    edited = await table.host.send(table.channel, "/narrate Hildegard drowns.")
    deleted = await table.host.send(table.channel, "/narrate Hildegard is buried.")
    await table.ada.send(table.channel, "I bail.")
    if away:
        await table.kill_bot()
    await table.host.edit(edited, f"/narrate {STORM}")
    await purge(table.env, deleted)
    if away:
        await table.start_bot()

    assert story(table)[1:3] == [STORM, "…"]
    assert STORM in await next_prompt(table)
    assert "Hildegard" not in str(rows(table))


@pytest.mark.parametrize("away", [False, True])
async def test_a_spectators_edit_only_takes_their_message_out(table, away):
    await seated(table, "Ada", "Bob")
    players = (table.ada, table.bob, table.host)
    messages = [await one.send(table.channel, "I wave.") for one in players]
    await do(table, table.host, "join")
    for one in (table.bob, table.host):
        await do(table, one, "leave")
    await set_to(table, "table", "closed")
    if away:
        await table.kill_bot()
    for one, message in zip(players, messages, strict=True):
        await one.edit(message, "I sink the boat.")
    if away:
        await table.start_bot()

    assert [text for _, text in await stored(table)] == ["I sink the boat.", "", "I sink the boat."]
    assert the(table, "what Bob says here is not part")


FIRST_PROXIED = {
    "/roll d20 to hide": [("Kit", "rolls d20 (to hide)")],
    "/帮回主动1": [("Kit", "a bold move")],
    "((brb))": [],
    "/whisper Oda the secret": [],
    f"/narrate {STORM}": [],
}


@pytest.mark.parametrize("text", FIRST_PROXIED)
async def test_a_first_proxied_command_waits_for_its_copy(table, monkeypatch, text):
    monkeypatch.setattr(pairing, "WAIT_SECONDS", 600)
    await table.start()
    await at_once(table, ProxyService(table).post(table.host, "Kit", text))

    assert await stored(table) == FIRST_PROXIED[text]
    assert turns(table) == len(FIRST_PROXIED[text])
    assert (STORM in story(table)) == (STORM in text)


@pytest.mark.parametrize("order", ["ocd", "odc"])
@pytest.mark.parametrize("tags", ["k: {}", "{}"])
async def test_a_command_whose_copy_comes_late_is_done_once(table, monkeypatch, tags, order):
    monkeypatch.setattr(pairing, "WAIT_SECONDS", 0.05)
    await table.start()
    proxy = ProxyService(table)
    for text in FIRST_PROXIED:
        await proxy.post(table.host, "Kit", text, tags=tags, order=order)

    standing = [one for one in await stored(table) if one[1]]
    assert standing == [one for expected in FIRST_PROXIED.values() for one in expected]
    assert story(table).count(STORM) == 1 and len(showing(table, "/play whisper")) == 1
