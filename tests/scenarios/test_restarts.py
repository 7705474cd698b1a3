"""The bot dies at awkward moments, and the story does not notice."""

import asyncio

import pytest

from bot.discord.listening import Listener
from bot.discord.sender import Sender
from engine.play import screen
from tests.support.discord_sim import archive, overlapping, until
from tests.support.play import (
    GREETING,
    latest_input,
    offering,
    open_dm,
    pausing,
    play,
    press,
    reached,
    shows,
    story,
    with_options,
)
from tests.support.table import said


async def test_an_idle_restart_posts_edits_and_asks_nothing(table):
    await table.start()
    await play(table, "mill", "weir")
    await table.ada.slash(table.channel, "rollback")
    so_far = len(table.env.http_requests)
    await table.restart_bot()

    assert not [r for r in table.env.http_requests[so_far:] if r.method not in ("GET", "PUT")]
    assert len(table.lead.requests) == len(table.scribe.requests) == 2


async def test_what_was_said_while_the_bot_was_down_is_answered_together(table):
    await table.start()
    await table.ada.slash(table.channel, "branch", name="aside")
    (thread,) = table.channel.threads
    captain = table.member("cy1987", nick="Captain")
    await table.kill_bot()
    await table.ada.send(table.channel, "Anyone there?")
    await table.bob.send(table.channel, "((it's down))")
    await captain.send(table.channel, "Ahoy?")
    await table.start_bot()
    assert "Ada: Anyone there?\nCaptain: Ahoy?" in latest_input(table)

    await table.kill_bot()
    await table.ada.send(thread, "Here, then?")
    await table.start_bot()
    assert story(table) == [GREETING, "This is reply number 1."]
    assert story(table, thread) == [GREETING, "This is reply number 2."]


async def test_a_dm_sent_while_the_bot_was_down_is_answered(table):
    ada = await open_dm(table)
    await table.kill_bot()
    await ada.send_dm("Anyone there?")
    await table.start_bot()

    assert table.last_post(ada.dm_channel).content.endswith("This is reply number 1.")


async def test_a_dm_that_was_refused_is_not_refused_again_at_every_restart(table):
    ada = await open_dm(table)
    await table.host.slash(table.channel, "settings", setting="dms", value="off")
    await ada.send_dm("Anyone there?")
    await table.restart_bot()

    _, refusal = table.texts(ada.dm_channel)
    assert "DMs" in refusal


async def test_a_chat_that_moved_keeps_what_was_said_in_its_old_channel(table):
    quay = table.guild.create_text_channel("quay")
    await table.bob.send(quay, "Quiet in here.")
    await table.start()
    await play(table, "mill")
    await table.host.slash(quay, "chat resume", name="Oda")
    await play(table, "weir", channel=quay)
    await table.restart_bot()
    await play(table, "sea", channel=quay)

    assert story(table, quay) == reached("mill", "weir", "sea")
    assert not offering(table, "more")
    assert "To the mill." in table.lead.last_prompt


async def test_a_new_message_does_not_overtake_those_that_were_missed(table, monkeypatch):
    async def busy_with_other_channels(*_):
        pass

    await table.start()
    await table.kill_bot()
    await table.ada.send(table.channel, "I knock.")
    monkeypatch.setattr(Listener, "catch_up", busy_with_other_channels)
    await table.start_bot()
    await table.ada.send(table.channel, "I knock again.")

    assert "Ada: I knock.\nAda: I knock again." in latest_input(table)


async def test_what_was_said_during_a_pause_is_not_played_after_a_restart(table):
    await table.start()
    await table.host.slash(table.channel, "chat pause")
    await table.ada.send(table.channel, "Pizza later?")
    await table.host.slash(table.channel, "chat resume")
    await table.restart_bot()

    assert table.lead.requests == []


@pytest.mark.parametrize("recorded", [True, False], ids=["mid-stream", "as the post is made"])
async def test_a_kill_leaves_one_reply_and_no_half_written_post(table, monkeypatch, recorded):
    await table.start()
    table.lead.will_say(with_options("Well?", "Pay"))
    await table.ada.send(table.channel, "Hello.")
    record_posts, drafts = screen.record_posts, []

    async def watch(core, posts):
        if recorded or all(post.kind != "draft" for post in posts):
            await record_posts(core, posts)
        drafts.extend(post for post in posts if post.kind == "draft")

    monkeypatch.setattr(screen, "record_posts", watch)
    async with pausing(table, "Half of it. ", "The rest."):
        await press(table.ada, table.last_post(), "option")
        await until(lambda: drafts)
        await table.kill_bot()
        monkeypatch.undo()
        await table.start_bot()

    choice, reply = table.texts()[2:]
    assert "Pay" in choice
    assert reply == "This is reply number 1."
    assert table.lead.last_prompt.count("Ada: Pay") == 1
    assert "(interrupted)" in said(await table.host.slash(table.channel, "inspect"))


async def test_a_kill_during_a_swipe_brings_the_old_reply_back(table):
    await table.start()
    await play(table, "mill")
    async with pausing(table, "Half of it. ", "The rest."):
        await press(table.ada, table.last_post(), "new")
        await shows(table, "Half of it.")
        await table.kill_bot()
        await table.start_bot()

    assert story(table) == [GREETING, *reached("mill")]
    assert not offering(table, "stop")
    assert offering(table, "new")


async def test_a_reply_that_was_paid_for_but_not_yet_posted_is_not_written_again(table):
    await table.start()
    table.env.inject_error("POST", "/webhooks/*", status=503, times=None)
    with overlapping(table.env):
        await play(table, "mill")
        await until(lambda: table.scribe.requests)
    await table.kill_bot()
    table.env.backend.faults.clear()
    await table.start_bot()

    assert story(table) == [GREETING, *reached("mill")]
    assert len(table.lead.requests) == 1


async def test_more_missed_messages_than_are_read_back_are_owned_up_to(table, monkeypatch):
    monkeypatch.setattr("bot.discord.missed.MAX_MISSED_MESSAGES", 2)
    await table.start()
    await table.kill_bot()
    for text in ("First.", "Second.", "Third."):
        await table.ada.send(table.channel, text)
    await table.start_bot()
    assert "Third." in table.lead.last_prompt
    assert any("read only the last" in text for text in table.texts())


async def test_a_kill_as_the_evening_card_is_posted_leaves_one_card(table, monkeypatch):
    await table.start()
    await table.ada.send(table.channel, "Hello.")
    record_posts, cards = screen.record_posts, []

    async def die_at_the_card(core, posts):
        if any(post.kind == "notice" for post in posts):
            cards.extend(posts)
            await asyncio.Event().wait()
        await record_posts(core, posts)

    monkeypatch.setattr(screen, "record_posts", die_at_the_card)
    with overlapping(table.env):
        await table.ada.slash(table.channel, "day end")
        await until(lambda: cards)
        await table.kill_bot()
    monkeypatch.undo()
    await table.start_bot()
    await table.env.settle()
    assert [len(post.embeds) for post in table.posts() if not post.webhook_id] == [1]


async def test_places_beyond_those_read_anyway_are_read_if_someone_posted(table, monkeypatch):
    monkeypatch.setattr("bot.discord.missed._READ_BACK_ANYWAY", 0)
    await table.start()
    await table.kill_bot()
    await table.ada.send(table.channel, "Anyone there?")
    await table.start_bot()

    assert "Ada: Anyone there?" in latest_input(table)


async def test_a_message_in_a_thread_that_was_archived_meanwhile_is_answered(table):
    await table.start()
    await table.ada.slash(table.channel, "branch", name="aside")
    (thread,) = table.channel.threads
    await table.kill_bot()
    await table.ada.send(thread, "Here, then?")
    archive(thread)
    await table.start_bot()

    assert story(table, thread) == [GREETING, "This is reply number 1."]


async def test_buttons_that_came_back_as_the_bot_died_go_again_with_the_next_turn(
    table, monkeypatch
):
    await table.start()
    await play(table, "mill", "weir")
    edit, edited = Sender.edit, []

    async def die_after_it(*arguments, **options):
        edited.append(await edit(*arguments, **options))
        await asyncio.Event().wait()

    monkeypatch.setattr(Sender, "edit", die_after_it)
    with overlapping(table.env):
        await table.ada.slash(table.channel, "rollback")
        await until(lambda: edited)
        await table.kill_bot()
    monkeypatch.undo()
    await table.ada.send(table.channel, "To the bridge.")
    await table.start_bot()

    assert story(table)[:-1] == [GREETING, *reached("mill")]
    assert [post.id for post in table.posts() if post.components][-1] == table.last_post().id
    assert not [post for post in table.posts() if post.components and "mill" in post.content]
