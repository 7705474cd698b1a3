"""Branches in threads, forum posts and DMs."""

from tests.support.discord_sim import (
    archive,
    delete_channel,
    deny_bot,
    open_forum_post,
    open_thread,
    until,
)
from tests.support.model_server import Script
from tests.support.play import (
    GREETING,
    latest_input,
    notices,
    offering,
    open_dm,
    pausing,
    play,
    press,
    reached,
    shows,
    story,
)
from tests.support.table import said


async def branch_off(table, name="aside", channel=None):
    await table.ada.slash(channel or table.channel, "branch", name=name)
    return table.channel.threads[-1]


async def test_a_branch_from_an_old_reply_inherits_that_turn_and_leaves_the_parent_alone(table):
    await table.start()
    await play(table, "mill", "weir", "sea")
    before, weir = table.texts(), table.posts()[2]
    await table.restart_bot()
    for _ in range(2):
        result = await table.bob.context_menu(table.channel, "Branch from here", weir)
    first, second = table.channel.threads
    assert second.mention in said(result)
    assert first.name != second.name

    assert story(table, first) == reached("weir")
    assert "weir landing" in notices(table, first)[0]
    await play(table, "marsh", channel=first)
    assert "They reach the mill." in table.lead.last_prompt
    assert "the sea" not in table.lead.last_prompt
    assert "weir landing" in await table.state(second)
    assert "sea landing" in await table.state()
    assert table.texts() == before


async def test_a_branch_from_a_thread_is_its_sibling(table):
    await table.start()
    first = await branch_off(table)
    await play(table, "marsh", channel=first)
    second = await branch_off(table, "deeper", first)

    assert second.name == "deeper"
    assert story(table, second) == reached("marsh")
    assert story(table) == [GREETING]


async def test_a_branch_can_swipe_and_roll_back_past_where_it_began(table):
    await table.start()
    await play(table, "mill", "weir")
    thread = await branch_off(table)
    await table.ada.slash(thread, "swipe")
    assert story(table, thread) == ["This is reply number 1."]
    await table.ada.slash(thread, "rollback")

    assert story(table, thread) == reached("mill")
    assert story(table)[1:] == reached("mill", "weir")


async def test_a_branch_plays_while_its_parent_waits_for_a_reply(table):
    await table.start()
    thread = await branch_off(table)
    async with pausing(table, "Slowly. ", "At last."):
        await table.ada.send(table.channel, "Hello.")
        await shows(table, "Slowly.")
        await table.bob.send(thread, "Hello.")
        await shows(table, "reply number 1", thread)

    assert story(table) == [GREETING, "Slowly. At last."]


async def test_in_a_forum_a_branch_is_a_new_post(table):
    forum = table.guild.create_forum_channel("tales")
    post = await open_forum_post(table.host, forum, "The ferry", "Let us begin.")
    await table.start(channel=post)
    await play(table, "mill", channel=post)
    await table.ada.slash(post, "branch", name="aside")

    _, other = forum.threads
    await play(table, "marsh", channel=other)
    assert story(table, other) == reached("mill", "marsh")
    assert story(table, post)[1:] == reached("mill")


async def test_in_a_dm_a_branch_switches_in_place_and_back(table):
    ada = await open_dm(table)
    dm = ada.dm_channel
    await ada.send_dm("To the mill.")
    await ada.slash("branch", name="aside")
    await ada.send_dm("To the marsh.")
    assert "To the mill." in table.lead.last_prompt
    await table.restart_bot()

    await ada.slash("branch", name="main")
    assert table.last_post(dm).content.endswith("reply number 1.")
    assert offering(table, "more", dm) == [table.last_post(dm)]
    await ada.send_dm("To the sea.")
    assert "marsh" not in table.lead.last_prompt


async def test_going_back_to_a_branch_offers_to_retry_what_had_no_reply(table):
    ada = await open_dm(table)
    table.lead.will(Script(status=500))
    await ada.send_dm("To the mill.")
    await ada.slash("branch", name="aside")
    assert not offering(table, "retry", ada.dm_channel)
    await ada.slash("branch", name="main")

    await press(ada, table.last_post(ada.dm_channel), "retry")
    assert "To the mill." in latest_input(table)


async def test_an_archived_thread_plays_on_after_a_restart(table):
    await table.start()
    thread = await branch_off(table)
    archive(thread)
    await table.restart_bot()
    await play(table, "marsh", channel=thread)

    assert story(table, thread) == [GREETING, *reached("marsh")]
    assert offering(table, "more", thread) == [table.last_post(thread)]


async def test_a_branch_whose_thread_is_deleted_mid_reply_can_be_opened_again(table):
    await table.start()
    thread = await branch_off(table)
    await play(table, "marsh", channel=thread)
    async with pausing(table, "The reeds part. ", "Never seen.") as reply:
        await table.ada.send(thread, "Onward.")
        await shows(table, "The reeds part.", thread)
        await delete_channel(thread)
        await until(reply.ended.is_set)

    again = await branch_off(table)
    assert story(table, again) == ["The reeds part."]
    assert "marsh landing" in await table.state(again)


async def test_a_branch_whose_thread_was_deleted_while_the_bot_was_down_is_not_lost(table):
    await table.start()
    thread = await branch_off(table)
    await play(table, "marsh", channel=thread)
    await table.kill_bot()
    await delete_channel(thread)
    await table.start_bot()

    assert story(table, await branch_off(table)) == reached("marsh")


async def test_a_missing_permission_is_named_and_no_branch_is_left_half_made(table):
    await table.start()
    for permission, name in [
        ("create_public_threads", "Create Public Threads"),
        ("send_messages_in_threads", "Send Messages in Threads"),
    ]:
        deny_bot(table.channel, permission)
        assert name in said(await table.ada.slash(table.channel, "branch", name="aside"))
    deny_bot(table.channel)
    table.env.inject_error("POST", "*/threads", status=400, code=160006)
    assert "too many" in said(await table.ada.slash(table.channel, "branch", name="aside"))
    assert table.channel.threads == []

    assert (await branch_off(table)).name == "aside"


async def test_a_thread_that_a_player_opens_on_a_reply_offers_to_be_a_branch(table):
    await table.start()
    await play(table, "mill", "weir")
    chatter = await table.bob.send(table.channel, "((snacks?))")
    assert table.posts(await open_thread(table.bob, table.channel, "Snacks", on=chatter)) == []

    thread = await open_thread(table.bob, table.channel, "What if", on=table.posts()[1])
    await table.bob.send(thread, "Just talking.")
    assert len(table.lead.requests) == 2
    await table.restart_bot()

    (offer,) = table.posts(thread)
    await press(table.bob, offer, "adopt")
    assert "already" in said(await press(table.ada, offer, "adopt"))
    await play(table, "marsh", channel=thread)
    assert story(table, thread) == reached("mill", "marsh")
    assert "weir" not in table.lead.last_prompt
    assert "Just talking" not in table.lead.last_prompt


async def test_only_a_reply_can_be_branched_from(table):
    await table.start()
    message = await table.ada.send(table.channel, "Hello.")
    result = await table.ada.context_menu(table.channel, "Branch from here", message)

    assert "not a finished reply" in said(result)
    assert table.channel.threads == []
