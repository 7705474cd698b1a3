import asyncio

import discord
import pytest

from bot.discord.sender import TEXT_LIMIT, Outgoing, Voice
from bot.discord.split import split_text
from tests.support.discord_sim import (
    archive,
    delete_webhooks,
    deny_bot,
    open_forum_post,
    open_thread,
    picture_of,
)
from tests.support.send_path import ODA, buttons

either_way = pytest.mark.parametrize("voice", [ODA, None], ids=["webhook", "bot"])


async def test_a_character_speaks_under_its_own_name_and_picture(server):
    sent = await server.send("Mind the step.")

    assert server.posts() == [("Oda", "Mind the step.")]
    assert picture_of(server.env, server.channel.last_message) == ODA.picture
    assert sent.webhook_id == server.channel.last_message.webhook_id
    assert not any("avatar_url" in (request.json or {}) for request in server.env.http_requests)


@pytest.mark.parametrize("place", ["thread", "forum post"])
async def test_threads_use_their_parents_webhook_for_the_whole_life_of_a_post(server, place):
    if place == "thread":
        thread = await open_thread(server.ada, server.channel, "What if")
    else:
        forum = server.guild.create_forum_channel("stories")
        thread = await open_forum_post(server.ada, forum, "What if", "Begin.")
    before = server.posts(thread)

    sent = await server.send("One.", to=thread)
    await server.restart()
    assert await server.edit(sent, "Two.", to=thread)
    assert server.posts(thread) == [*before, ("Oda", "Two.")]
    assert await server.delete(sent, to=thread)
    assert server.posts(thread) == before
    assert server.posts() == []


async def test_in_a_dm_the_speaker_is_named_on_send_and_on_edit(server):
    dm, voice = server.ada.user.dm_channel, Voice("*Oda*_")

    sent = await server.send("One.", to=dm, voice=voice)
    assert dm.last_message.content == "**\\*Oda\\*\\_**\nOne."
    assert await server.edit(sent, "Two.", to=dm, voice=voice)
    assert dm.last_message.content == "**\\*Oda\\*\\_**\nTwo."
    assert await server.delete(sent, to=dm)


@pytest.mark.parametrize("name", ["*" * 200, "😀" * 200, "a\nb"])
async def test_the_longest_text_fits_under_any_name_line(server, name):
    dm = server.ada.user.dm_channel
    await server.send("x" * TEXT_LIMIT, to=dm, voice=Voice(name))

    assert len(dm.last_message.content.encode("utf-16-le")) <= 4000
    assert dm.last_message.content.split("\n")[1] == "x" * TEXT_LIMIT


@either_way
async def test_nothing_pings_on_a_send_or_an_edit(server, voice):
    role = server.guild.create_role("Crew", mentionable=True)
    text = f"@everyone @here {role.mention} {server.ada.mention}"

    sent = await server.send(text, voice=voice)
    await server.edit(sent, text + "!", voice=voice)

    bodies = [r.json for r in server.env.http_requests if "content" in (r.json or {})]
    assert [body["allowed_mentions"] for body in bodies] == [{"parse": []}] * 2


@either_way
async def test_an_edit_replaces_everything(server, voice):
    embed = discord.Embed(description="1. Pay")
    sent = await server.send("One.", voice=voice, embed=embed, view=buttons("Pay"))

    await server.edit(sent, "", voice=voice, embed=embed)
    message = server.channel.last_message
    assert (message.content, len(message.embeds), message.components) == ("", 1, [])

    await server.edit(sent, "Two.", voice=voice)
    assert server.channel.last_message.embeds == []


@either_way
async def test_links_get_no_preview_and_a_later_embed_still_shows(server, voice):
    sent = await server.send("See https://example.com/a.", voice=voice)
    assert server.channel.last_message.flags.suppress_embeds

    text = "See https://example.com/a, [this](https://example.com/b) and `https://example.com/c`."
    await server.edit(sent, text, voice=voice, embed=discord.Embed(description="1. Pay"))
    assert not server.channel.last_message.flags.suppress_embeds
    assert server.channel.last_message.content == (
        "See <https://example.com/a>, [this](<https://example.com/b>) and `https://example.com/c`."
    )

    await server.edit(sent, text, voice=voice)
    assert server.channel.last_message.flags.suppress_embeds


@either_way
async def test_buttons_outlive_a_restart_and_leave_nothing_in_the_view_store(server, voice):
    view = buttons("Pay")
    sent = await server.send(voice=voice, view=view)
    await server.edit(sent, "Well?", voice=voice, view=buttons("Pay", "Swim"))

    store = server.env.bot._connection._view_store
    assert not store._views and not store._synced_message_views and not view.is_dispatching()

    await server.restart()
    click = await server.ada.click(server.channel.last_message, label="Swim")
    assert click.response.content == "Picked Swim"


async def test_without_embed_links_the_embed_becomes_text(server):
    deny_bot(server.channel, "embed_links")
    embed = discord.Embed(title="State", description="Dusk").add_field(name="Ada", value="A bell")

    sent = await server.send("Here.", voice=None, embed=embed)
    assert server.channel.last_message.content == "Here.\n\n**State**\nDusk\n**Ada**\nA bell"

    await server.edit(sent, "Here.", voice=None, embed=discord.Embed(description="word " * 800))
    assert "word word" in server.channel.last_message.content
    assert "Embed Links" in server.channel.last_message.content


async def test_a_webhook_does_not_speak_where_the_bot_is_silenced(server):
    await server.send()
    deny_bot(server.channel, "send_messages")

    with pytest.raises(discord.Forbidden):
        await server.send()
    assert len(server.posts()) == 1


@either_way
async def test_a_post_that_is_gone_cannot_be_edited_and_deletes_quietly(server, voice):
    sent = await server.send(voice=voice)
    server.env.backend.delete_message(server.channel.id, sent.message_id)

    assert not await server.edit(sent, "Two.", voice=voice)
    assert await server.delete(sent)


async def test_a_frozen_post_is_deleted_by_the_bot_if_it_may(server):
    sent = await server.send()
    delete_webhooks(server.channel)
    deny_bot(server.channel, "manage_messages")

    assert not await server.edit(sent, "Two.")
    assert not await server.delete(sent)
    deny_bot(server.channel)
    assert await server.delete(sent)
    assert server.posts() == []


@either_way
@pytest.mark.parametrize("status", [400, 429])
async def test_the_cap_on_old_edits_is_reported_and_not_retried(server, voice, status):
    sent = await server.send(voice=voice)
    server.env.inject_error("PATCH", "*", status=status, code=30046, times=None)

    assert not await server.edit(sent, "Two.", voice=voice)
    assert len(server.requests("PATCH", "/messages/")) == 1


@either_way
async def test_an_edit_wakes_an_archived_thread_but_not_a_locked_one(server, voice):
    deny_bot(server.channel, "manage_threads")
    thread = await open_thread(server.ada, server.channel, "What if")
    sent = await server.send("One.", to=thread, voice=voice)

    archive(thread)
    assert await server.edit(sent, "Two.", to=thread, voice=voice)
    archive(thread, locked=True)
    assert not await server.edit(sent, "Three.", to=thread, voice=voice)
    assert thread.last_message.content == "Two."


@either_way
@pytest.mark.parametrize("status", [429, 502])
async def test_edits_and_deletes_ride_out_passing_failures(server, voice, status):
    sent = await server.send(voice=voice)

    server.env.inject_error("PATCH", "*", status=status, times=2)
    assert await server.edit(sent, "Two.", voice=voice)
    server.env.inject_error("DELETE", "*", status=status, times=2)
    assert await server.delete(sent)
    assert server.posts() == []


async def test_a_lasting_failure_is_raised(server):
    sent = await server.send()
    server.env.inject_error("PATCH", "*", status=502, times=None)

    with pytest.raises(discord.HTTPException):
        await server.edit(sent, "Two.")


async def test_a_send_is_repeated_only_when_it_cannot_have_been_made(server):
    server.env.inject_error("POST", "/webhooks/*", status=429)
    await server.send()

    server.env.inject_error("POST", "/webhooks/*", status=502)
    with pytest.raises(discord.HTTPException):
        await server.send()
    assert len(server.posts()) == 1


async def test_three_sibling_threads_stream_through_429s_to_their_whole_text(server):
    threads = [await open_thread(server.ada, server.channel, name) for name in "abc"]
    words = [f"word{number}" for number in range(200)]

    async def stream(thread):
        channel = await server.seen_by_bot(thread)
        sent = await server.send(words[0], to=thread)
        for count in range(20, 201, 20):
            await server.sender.spare_turn(channel, sent)
            if count % 60 == 20 and not server.env.backend.faults:
                server.env.inject_error("PATCH", "/webhooks/*", status=429)
            await server.sender.edit(channel, sent, Outgoing(" ".join(words[:count])), voice=ODA)

    await asyncio.gather(*map(stream, threads))

    assert [server.posts(thread) for thread in threads] == [[("Oda", " ".join(words))]] * 3


async def test_a_long_panel_and_action_are_accepted_part_by_part(server):
    text = "```yaml\n" + "hp: 10 / 10\n" * 420 + "```\n*" + "She rows on. " * 200 + "Home.*"
    parts = split_text(text, TEXT_LIMIT)

    for part in parts:
        await server.send(part)

    assert server.posts() == [("Oda", part) for part in parts]
