"""The safety button, intensity, and the topics that hosts keep out."""

import json
from dataclasses import replace

import pytest

from engine.adventure import marking
from engine.play import days, impersonating, presets, rewinding, settings, swipes
from engine.play.adventure import intensifying, safety
from engine.play.adventure.chapters import adventure_of
from engine.play.preset_library import load_preset
from engine.play.preset_settings import change_preset_setting
from engine.play.table.whispering import whisper
from engine.store.schema import metadata
from tests.scenarios.test_voices import BOTH, add_bram
from tests.support.adventures import open_chapter, start_adventure, start_adventure_in
from tests.support.company import do, later, showing
from tests.support.evenings import HERE
from tests.support.list_stage import host_at
from tests.support.model_server import Script, prompt_of
from tests.support.panels import age_restrict
from tests.support.play import (
    GREETING,
    answered,
    gains,
    latest_input,
    notices,
    offering,
    pausing,
    press,
    shows,
    story,
    with_options,
)
from tests.support.presets import preset
from tests.support.table import answer, labels, said, text_of

GRIM, ELSEWHERE = "Spiders pour from the hull. ", "gentler direction"


async def stored(table) -> str:
    async with table.env.bot.engine.db.read() as tx:
        return repr([await tx.rows(one.select()) for one in metadata.tables.values()])


async def test_a_reply_in_mid_flow_is_retracted_and_nothing_names_who_pressed(table, logs):
    await start_adventure(table)
    quiet = table.member("Quilla")
    async with pausing(table, GRIM, "They bite."):
        await table.ada.send(table.channel, "I lift the plank.")
        pressed = await press(quiet, await shows(table, "Spiders"), "safety-draft")
        assert "No one is told" in await answered(pressed)

    assert story(table) == [GREETING] and len(table.lead.requests) == 1
    assert "Someone pressed the safety button" in notices(table)[-1]
    public = [post for post in table.posts() if not post.flags.ephemeral]
    assert all(post.interaction_metadata is None for post in public)
    everything = f"{[text_of(post) for post in public]} {logs} {await stored(table)}"
    assert str(table.ada.id) in everything
    assert "Quilla" not in everything and str(quiet.id) not in everything

    await table.restart_bot()
    await table.bob.click(offering(table, "rewrite")[0], label="Write another")
    assert ELSEWHERE in latest_input(table) and "Spiders" not in table.lead.last_prompt
    await table.ada.send(table.channel, "I row on.")
    assert ELSEWHERE not in latest_input(table)


async def test_a_finished_reply_goes_with_all_its_messages_and_all_that_came_of_it(table):
    await start_adventure(table)
    table.lead.will_say("Oda nods.", with_options(GRIM * 90, "Eat the spiders", "Flee"))
    await table.ada.send(table.channel, "Hello.")
    table.scribe.will_say(gains("spider egg"))
    await table.ada.send(table.channel, "I lift the plank.")
    assert len(story(table)) == 4 and "spider egg" in await table.state()
    reply = offering(table, "safety")[0]

    assert answer(await press(table.bob, reply, "safety")).ephemeral
    assert "already" in said(await table.host.slash(table.channel, "play safety"))

    assert story(table) == [GREETING, "Oda nods."]
    assert sum("safety button" in text for text in notices(table) if "Someone" in text) == 1
    assert "spider" not in (await table.state()).lower()
    assert "No prompt" in said(await table.host.slash(table.channel, "inspect"))
    await table.ada.send(table.channel, "I put it back.")
    assert "spider" not in table.lead.last_prompt.lower() and ELSEWHERE in latest_input(table)
    assert latest_input(table).endswith("Ada: I lift the plank.\nAda: I put it back.")
    assert "▶" in labels(offering(table, "more")[0])


async def test_a_press_that_comes_just_late_takes_that_reply_and_the_one_begun_on_it(table):
    await start_adventure(table)
    async with pausing(table, GRIM, "They bite.") as first:
        table.lead.will(Script("More come. Run", stall=True))
        await table.ada.send(table.channel, "I lift the plank.")
        await shows(table, "Spiders")
        (draft,) = table.env.bot.engine.drafts.values()
        await table.bob.send(table.channel, "I scream.")
        first.gate.set()
        await shows(table, "More come.")
        seat = replace(host_at(str(table.channel.id)), servers=(str(table.guild.id),))
        await safety.press_safety(table.env.bot.engine, seat, draft_id=draft.id)
    assert story(table) == [GREETING]

    await table.bob.click(table.last_post(), label="Write another")
    assert latest_input(table).endswith("Ada: I lift the plank.\nBob: I scream.")
    assert table.lead.last_prompt.count("I scream.") == 1


async def test_a_press_that_stops_the_next_reply_offers_to_take_back_the_last_and_no_more(table):
    await start_adventure(table)
    table.lead.will_say("Oda nods.", GRIM)
    await table.ada.send(table.channel, "Hello.")
    await table.ada.send(table.channel, "I lift the plank.")

    async def stop_the_next():
        async with pausing(table, "Oda shrugs. ", "She rows."):
            await table.ada.send(table.channel, "Ugh.")
            await shows(table, "Oda shrugs.")
            pressed = await table.bob.slash(table.channel, "play safety")
            assert "was being written is taken back" in await answered(pressed)
        return answer(pressed)

    offer = await stop_the_next()
    assert offer.ephemeral and story(table)[-1] == GRIM.strip()
    await table.bob.click(offer, label="Take back the last reply too")
    assert story(table) == [GREETING, "Oda nods."]
    assert not labels(await stop_the_next())


async def test_at_a_table_in_order_no_one_is_late_while_the_story_is_paused(table):
    await start_adventure(table, turns="in order")
    for player in (table.ada, table.bob):
        await do(table, player, "join")
    await table.ada.send(table.channel, "I lift the plank.")
    await table.bob.slash(table.channel, "play safety")
    for _ in range(2):
        await later(table, 400)
    assert not any("Time is up" in text for text in notices(table))

    await table.bob.click(offering(table, "rewrite")[0], label="Write another")
    await later(table, 400)
    assert any("passes on from Bob" in text for text in notices(table))


async def test_in_order_any_message_restarts_the_clock_of_one_whose_move_was_dropped(table):
    await start_adventure(table, turns="in order")
    for player in (table.ada, table.bob):
        await do(table, player, "join")
    await table.ada.send(table.channel, "帮回黑暗2")
    await table.bob.slash(table.channel, "play safety")
    await table.bob.send(table.channel, "I look at the stars.")
    assert showing(table, "It is Ada's turn. It passes on")

    await later(table, 400)
    assert latest_input(table).endswith("Bob: I look at the stars.")


async def test_a_retracted_move_is_not_asked_for_again(table):
    await start_adventure(table)
    await table.ada.send(table.channel, "帮回黑暗2 feed her to the spiders")
    await table.bob.slash(table.channel, "play safety")
    await press(table.ada, offering(table, "rewrite")[0], "rewrite")

    assert ELSEWHERE in latest_input(table) and len(story(table)) == 2
    assert "spiders" not in table.lead.last_prompt and "ruthless" not in table.lead.last_prompt


async def test_the_instruction_for_a_reply_that_is_stopped_goes_with_it(table):
    await start_adventure(table)
    async with pausing(table, "Oda casts off. ", "The bank nears."):
        table.lead.will(Script(f"{GRIM}They", stall=True))
        await table.ada.send(table.channel, "I pay.")
        await shows(table, "casts off")
        await table.ada.send(table.channel, "wait")
        await shows(table, "cut in")
        await table.ada.send(table.channel, "Bring on the spiders")
        await answered(await press(table.bob, await shows(table, "pour from"), "safety-draft"))
    await press(table.ada, offering(table, "rewrite")[0], "rewrite")

    assert latest_input(table).endswith("Ada: I pay.") and ELSEWHERE in latest_input(table)
    assert "spiders" not in table.lead.last_prompt.lower()


async def test_a_retraction_keeps_the_dice(table):
    await start_adventure(table)
    await table.ada.slash(table.channel, "play roll", dice="20d100")
    rolled = latest_input(table).partition("<dice>")[2].partition("</dice>")[0]
    await table.ada.slash(table.channel, "play safety")
    await press(table.ada, offering(table, "rewrite")[0], "rewrite")

    assert rolled and rolled in latest_input(table) and len(table.lead.requests) == 2


@pytest.mark.parametrize("finished", [True, False])
async def test_the_stakes_of_a_failed_check_are_neither_ordered_nor_quoted_again(table, finished):
    await start_adventure(table)
    risky = "Row (risk: the child drowns) (check: Might 30)"
    table.lead.will_say(with_options("Oda waits.", risky, "Rest"))
    await table.ada.send(table.channel, "Hello.")
    if finished:
        await press(table.ada, offering(table, "option")[0], "option")
        await table.bob.slash(table.channel, "play safety")
    else:
        async with pausing(table, GRIM, "They bite."):
            await press(table.ada, offering(table, "option")[0], "option")
            await answered(await press(table.bob, await shows(table, "Spiders"), "safety-draft"))
    assert "drowns" in table.lead.last_prompt and "risked happens" in latest_input(table)

    await table.ada.send(table.channel, "I rest instead.")
    assert "FAILURE" in latest_input(table) and "no harm" in latest_input(table)
    await table.ada.send(table.channel, "I sleep.")
    assert "drowns" not in table.lead.last_prompt and "risked" not in table.lead.last_prompt


async def test_a_press_after_an_interrupt_offers_the_last_reply_and_does_not_take_it(table):
    await start_adventure(table)
    table.lead.will_say("Oda nods.")
    await table.ada.send(table.channel, "Hello.")
    async with pausing(table, GRIM, "They bite."):
        await table.ada.send(table.channel, "帮回黑暗2 feed her to the spiders")
        await shows(table, "pour from")
        await table.bob.send(table.channel, "wait")
        await shows(table, "cut in")

    offer = answer(await table.bob.slash(table.channel, "play safety"))
    assert "already" in said(await table.ada.slash(table.channel, "play safety"))
    assert offer.ephemeral and story(table) == [GREETING, "Oda nods."]
    await table.bob.click(offer, label="Take back the last reply too")
    assert story(table) == [GREETING]

    await table.ada.send(table.channel, "I row.")
    assert ELSEWHERE in latest_input(table) and "spiders" not in table.lead.last_prompt.lower()


async def test_a_scene_is_retracted_once_however_often_it_is_pressed(table):
    await table.start()
    table.lead.will_say("Oda nods.", GRIM, "The sun rises.")
    await table.ada.send(table.channel, "Hello.")
    await table.host.slash(table.channel, "day end")
    await table.host.slash(table.channel, "day begin")
    for _ in range(2):
        more = answer(await press(table.bob, offering(table, "more")[0], "more"))
        await table.bob.click(more, label="Safety")
    assert story(table) == [GREETING, "Oda nods."]

    await press(table.ada, offering(table, "rewrite")[0], "rewrite")
    assert story(table)[-1] == "The sun rises." and ELSEWHERE in latest_input(table)


async def test_a_closed_day_is_not_opened_but_the_story_is_steered(game):
    await game.turn()
    await game.do(days.end)

    assert await game.do(safety.press_safety) == "steered"
    assert await game.closed() == ["whole"]
    await game.turn()
    assert ELSEWHERE in game.server.lead.last_prompt


async def test_a_reply_that_a_save_brings_back_is_retracted_again(game):
    game.server.lead.will_say(GRIM)
    await game.turn()
    await game.do(rewinding.save, "grim")
    await game.do(safety.press_safety)
    await game.do(rewinding.load, "grim")
    assert GRIM.strip() in await game.shown("reply")

    assert await game.do(safety.press_safety) == "retracted"
    assert GRIM.strip() not in await game.shown("reply")


async def test_a_chapters_last_reply_is_retracted_once_it_is_back_in_play(game):
    await start_adventure_in(game)
    game.server.lead.will_say(GRIM)
    await game.turn()
    for mark in (marking.freeze, marking.reopen):
        async with game.engine.db.write() as tx:
            table, chapter = await adventure_of(tx, host_at(HERE))
            await mark(tx, table.branch, table.head, chapter, by=table.seat.player_id)

    assert await game.do(safety.press_safety) == "retracted"
    assert GRIM.strip() not in await game.shown("reply")


async def test_every_voice_of_a_reply_is_retracted(game):
    await add_bram(game)
    before = await game.shown("reply")
    await game.turn(BOTH)
    assert len(game.server.lead.requests) == 2

    assert await game.do(safety.press_safety) == "retracted"
    assert await game.shown("reply") == before


async def test_a_vote_on_its_options_goes_with_it(table):
    await start_adventure(table, options_go="vote")
    table.lead.will_say(with_options(GRIM, "Eat the spiders", "Flee"))
    await table.ada.send(table.channel, "I lift the plank.")
    await press(table.ada, offering(table, "option")[0], "option")
    assert len(table.lead.requests) == 1 and any("Eat the spiders" in n for n in notices(table))

    await table.bob.slash(table.channel, "play safety")

    assert not any(
        "spiders" in text_of(post).lower() for post in table.posts() if not post.flags.ephemeral
    )


async def test_spectators_of_a_closed_table_cannot_press_it(table):
    await start_adventure(table)
    await table.ada.send(table.channel, "I pay.")
    await table.host.slash(table.channel, "settings", setting="table", value="closed")
    for command, given in [("play safety", {}), ("chapter intensity", {"to": "yellow"})]:
        assert "closed" in said(await table.bob.slash(table.channel, command, **given))

    assert len(story(table)) == 2


async def raised(table, level, channel=None) -> str:
    return said(await table.ada.slash(channel or table.channel, "chapter intensity", to=level))


async def told(table, channel=None) -> str:
    """The intensity that the lead was last told of, in a new turn."""
    await table.ada.send(channel or table.channel, "I row.")
    return table.lead.last_prompt.rpartition("Intensity is ")[2].partition(":")[0]


async def test_intensity_only_rises_until_the_next_chapter(table):
    await start_adventure(table)
    assert await told(table) == "green"
    assert "is yellow" in await raised(table, "黄色")
    assert any("Ada raised the intensity to yellow" in text for text in notices(table))
    assert "only rises" in await raised(table, "Green")
    assert "green, yellow or red" in await raised(table, "purple")

    await table.host.slash(table.channel, "rollback")
    await table.restart_bot()
    assert await told(table) == "yellow"

    await open_chapter(table.env.bot.engine, table.channel.id)
    assert await told(table) == "green"


async def test_every_branch_in_the_chapter_is_told_of_a_rise(game):
    await start_adventure_in(game)
    for name in ("aside", "ahead"):
        await game.thread(name)
    await open_chapter(game.engine, "ahead")

    await game.do(intensifying.raise_intensity, "yellow", place="aside")

    for place, level, notes in [(HERE, "yellow", 1), ("aside", "yellow", 1), ("ahead", "green", 0)]:
        assert (await game.do(intensifying.show_intensity, place=place)).level == level
        assert len(await game.shown("steering", place)) == notes


async def test_it_never_passes_the_ceiling_and_red_needs_an_age_restricted_channel(
    table, monkeypatch
):
    await start_adventure(table)
    assert "ceiling here is yellow" in await raised(table, "red")
    await table.host.slash(table.channel, "settings", setting="ceiling", value="red")
    assert "age-restricted" in await raised(table, "red")

    den = table.guild.create_text_channel("den")
    await age_restrict(monkeypatch, den)
    await start_adventure(table, channel=den, ceiling="red")
    await raised(table, "red", den)
    assert await told(table, den) == "red"

    await table.host.slash(den, "settings", setting="ceiling", value="green")
    assert await told(table, den) == "green" and "Intensity is red" not in table.lead.last_prompt


@pytest.mark.parametrize("extras", [None, "yes", "no"])
async def test_topics_to_keep_out_reach_every_prompt_that_writes_story(game, extras):
    await game.turn()
    if extras:
        await game.do(load_preset, json.dumps(preset("chatHistory")).encode(), "Mine.json")
        await game.do(presets.use_preset, "Mine")
        await game.do(change_preset_setting, "extras", extras)
    await game.do(settings.change, "keep_out", "spiders\n\n 溺水 ", "chat")

    await game.turn()
    await game.do(swipes.swipe)
    await game.do(swipes.continue_reply)
    await game.do(impersonating.impersonate)
    await game.do(whisper, "Psst.")
    await game.do(days.end)
    await game.do(days.plan, "Mend the boat.")
    await game.do(days.begin)

    requests = [*game.server.lead.requests[1:], *game.side["outline"].requests]
    assert len(requests) == 7
    assert all(prompt_of(one).count("spiders; 溺水") == 1 for one in requests)
