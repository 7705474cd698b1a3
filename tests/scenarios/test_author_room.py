"""Getting into and out of author mode, and talking to the co-author."""

import threading

import discord
import pytest

from tests.support.authoring import Study, editing, open_study, reading, writing
from tests.support.databases import sql
from tests.support.discord_sim import (
    archive,
    delete_channel,
    deny_bot,
    open_forum_post,
    overlapping,
    purge,
    until,
)
from tests.support.model_server import Script
from tests.support.panels import buttons
from tests.support.play import open_dm
from tests.support.table import answer, labels, said, text_of


@pytest.fixture
async def study(table):
    return await open_study(table)


async def test_what_is_said_in_the_private_thread_never_enters_the_story(table, study):
    assert table.env.bot.get_channel(study.thread.id).type == discord.ChannelType.private_thread
    story = table.texts()
    table.lead.will_say("@everyone, I would cut the eels. " * 150)
    await table.host.send(study.thread, "What would you cut?")
    await table.host.send(study.thread, "// between ourselves")

    tools = [one["function"]["name"] for one in table.lead.requests[-1]["tools"]]
    assert tools == ["list", "read", "search", "edit", "write"]
    _, *parts = table.posts(study.thread)
    assert len(parts) == 3 and not any(post.mention_everyone for post in parts)
    assert sum(post.content.count("eels") for post in parts) == 150
    assert table.texts() == story
    await study.plays("I row.", "Splash.")
    assert "cut" not in table.lead.last_prompt and "tools" not in table.lead.requests[-1]


async def test_only_hosts_open_it_and_a_second_joins_the_same_thread(table, study):
    for command in ("open", "history", "restore", "close"):
        assert "Only a host" in said(await table.ada.slash(table.channel, f"chat author {command}"))
    archive(study.thread)
    other = table.member("Ines", roles=[table.admins])
    assert str(study.thread.id) in said(await other.slash(table.channel, "chat author open"))
    assert len(table.channel.threads) == 1
    assert "open here" in await study.runs("open")
    assert "for author mode" in said(await table.host.slash(study.thread, "start", card="Oda"))


async def test_where_players_can_read_the_card_and_lore_are_closed(table, study):
    await study.calls(reading("card/description"), asking="The secret is that she is a ghost.")
    await delete_channel(study.thread)
    deny_bot(table.channel, "create_private_threads")
    await table.host.slash(table.channel, "chat author open")
    study.thread = table.channel.threads[-1]
    assert "Players can read this thread" in table.texts(study.thread)[0]

    card, listed, found = await study.calls(
        reading("card/description"), ("list", {}), ("search", {"query": "night ferry eels"})
    )
    assert "deny" in card and "card/" not in listed and "Nothing was found" in found
    assert "ghost" not in table.lead.last_prompt

    calls = len(table.lead.requests)
    await table.ada.send(study.thread, "Make me rich.")
    await table.ada.send(study.thread, "Please.")
    assert len(table.lead.requests) == calls
    assert sum("Only a host" in text for text in table.texts(study.thread)) == 1


async def test_a_forum_gets_a_new_post_and_a_branch_a_thread_of_its_own(table, study):
    forum = table.guild.create_forum_channel("tales")
    post = await open_forum_post(table.host, forum, "The ferry", "Let us begin.")
    await table.start(channel=post)
    await table.host.slash(post, "chat author open")
    assert "Crossing" in await Study(table, forum.threads[-1]).text()

    await table.ada.slash(table.channel, "branch", name="aside")
    aside = table.channel.threads[-1]
    await table.host.slash(aside, "chat author open")
    await Study(table, table.channel.threads[-1]).calls(editing("black", "green"))
    assert len(table.channel.threads) == 3


async def test_a_dm_changes_its_mode_and_changes_back(table):
    ada = await open_dm(table)
    await ada.slash("chat author open")
    table.lead.will_call(writing("card/description", "Mine."), writing("notes/plan", "Sink it."))
    table.lead.will_say("**Noted**\nIt is in the plan.")
    await ada.send_dm("Note that we sink the ferry.")
    card, note = table.lead.last_results
    assert "deny" in card and "allow" in note
    assert "It is in the plan" in table.last_post(ada.dm_channel).content

    await ada.slash("chat author close")
    await table.restart_bot()
    await ada.send_dm("I step aboard.")
    assert "I step aboard." in table.lead.last_prompt and "sink" not in table.lead.last_prompt


async def test_messages_that_arrive_while_it_works_form_its_next_turn(table, study):
    table.lead.will_call(reading())
    slow = table.lead.will(Script("First.", gate=threading.Event()), Script("Second."))
    with overlapping(table.env):
        await table.host.send(study.thread, "One.")
        await until(slow.held.is_set)
        assert "Reading…" in table.last_post(study.thread).content
        await table.host.send(study.thread, "Two.")
        await table.host.send(study.thread, "Three.")
        stored = "SELECT id FROM author_lines WHERE text = 'Three.'"
        await until(lambda: sql(table.config.database_url, stored))
        slow.gate.set()
    await table.env.settle()
    *_, first, second = table.lead.requests[-1]["messages"]
    assert (first["content"], second["content"]) == ("First.", "Hana: Two.\nHana: Three.")
    assert [text.split("\n")[-1] for text in table.texts(study.thread)[1:]] == ["First.", "Second."]
    await table.host.send(study.thread, "Four.")
    assert "One.\nFirst.\nHana: Two.\nHana: Three.\nSecond." in table.lead.last_prompt


async def test_a_restart_answers_what_was_under_way_and_what_was_missed(table, study):
    table.lead.will_call(editing("black", "green"))
    slow = table.lead.will(Script("Lost.", gate=threading.Event()))
    with overlapping(table.env):
        await table.host.send(study.thread, "Make it green.")
        await until(slow.held.is_set)
    await table.kill_bot()
    slow.gate.set()
    await table.host.send(study.thread, "And is it good?")
    await table.start_bot()

    asked = table.lead.last_prompt
    assert "Make it green." in asked and "is it good?" in asked and "Checkpoint 1" in asked
    assert not any("…" in text for text in table.texts(study.thread))
    assert "green" in await study.book()


async def test_a_failure_is_shown_and_retried(table, study):
    table.lead.will(Script(status=401), Script("Here I am."))
    await table.host.send(study.thread, "Hello?")
    await table.restart_bot()
    failure = table.last_post(study.thread)
    assert "did not accept" in failure.content and labels(failure) == ["Retry"]
    await table.host.click(failure, label="Retry")
    assert "Hello?" in table.lead.last_prompt
    assert [text.split("\n")[-1] for text in table.texts(study.thread)[1:]] == ["Here I am."]


async def test_a_model_without_tools_is_named_as_the_trouble(table, study):
    table.lead.will(Script(status=400, error="lead does not support tools"))
    await table.host.send(study.thread, "Hello?")
    assert "needs a model that can call tools" in table.last_post(study.thread).content


async def test_it_can_be_stopped_and_stops_by_itself_after_twenty_rounds(table, study):
    slow = table.lead.will(Script("Never.", gate=threading.Event()))
    with overlapping(table.env):
        await table.host.send(study.thread, "Think.")
        await until(slow.held.is_set)
        await table.host.click(table.last_post(study.thread), label="Stop")
        await until(lambda: "Stopped" in table.last_post(study.thread).content)
    slow.gate.set()
    await table.env.settle()

    before = len(table.lead.requests)
    table.lead.default = lambda _: Script(calls=[reading()])
    await table.host.send(study.thread, "Read for ever.")
    assert len(table.lead.requests) - before == 20
    assert "reached its limit" in table.last_post(study.thread).content


async def test_a_closed_thread_is_not_heard_until_it_is_opened_again(table, study):
    await table.host.send(study.thread, "Remember the heron.")
    await study.runs("close")
    await table.host.send(study.thread, "Anyone?")
    assert "not open" in await study.runs("close")
    await study.runs("open")
    await table.restart_bot()
    await table.host.send(study.thread, "Well?")
    assert "heron" in table.lead.last_prompt and "Anyone?" not in table.lead.last_prompt


async def test_a_hosts_deleted_message_leaves_the_conversation_with_its_answer(table, study):
    table.lead.will_call(writing("notes/a", "One."))
    table.lead.will_say("So you live in Elm Street.")
    message = await table.host.send(study.thread, "I live in Elm Street.")
    await purge(table.env, message)
    await study.calls(reading("history/1"), asking="Where were we?")
    assert "Where were we?" in table.lead.last_prompt and "Elm" not in table.lead.last_prompt


async def test_deleting_the_chat_ends_author_mode(table, study):
    await study.calls(editing("black", "green"), writing("card/scenario", "Fog."))
    asked = await table.host.slash(table.channel, "chat delete")
    await table.host.click(answer(asked), label=next(iter(buttons(asked))))
    (proposal,) = study.proposals()
    assert "card/scenario" in text_of(proposal)
    assert "No chat" in said(await table.host.click(proposal, label="Approve 1"))
