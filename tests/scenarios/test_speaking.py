"""How a character's words reach the channel."""

import discord
import pytest

from bot.discord import setbacks
from tests.support.discord_sim import (
    delete_webhooks,
    deny_bot,
    overlapping,
    picture_of,
    purge,
)
from tests.support.model_server import Script
from tests.support.play import (
    GREETING,
    controls,
    offering,
    open_dm,
    pausing,
    play,
    press,
    reached,
    shows,
    story,
    with_options,
    written,
)
from tests.support.table import FERRYWOMAN, card_file, said


def saga(word: str, paragraphs: int) -> str:
    """Each paragraph needs a message of its own."""
    return "\n\n".join(f"{word} {n}." + " The river runs on." * 60 for n in range(paragraphs))


async def test_a_character_speaks_under_its_own_name_and_picture(table):
    choices = await table.host.autocomplete(table.channel, "start", "card", "")
    await table.host.slash(table.channel, "start", card=choices[0]["value"])
    greeting = table.last_post()
    await table.restart_bot()
    await table.ada.send(table.channel, "Hello.")

    reply = table.last_post()
    assert reply.webhook_id == greeting.webhook_id is not None
    assert reply.author.name == greeting.author.name != table.env.bot.user.name
    assert picture_of(table.env, reply) == picture_of(table.env, greeting) is not None


async def test_names_that_discord_refuses_still_get_a_voice(table):
    for name in ("Clyde", "Discordia", "here", "O" * 81):
        channel = table.guild.create_text_channel("stage")
        await table.host.slash(channel, "card load", file=card_file(FERRYWOMAN | {"name": name}))
        choices = await table.host.autocomplete(channel, "start", "card", name[:4])
        await table.host.slash(channel, "start", card=choices[0]["value"])
        assert table.last_post(channel).webhook_id, name


async def test_in_a_dm_the_bot_speaks_for_the_character(table):
    ada = await open_dm(table)
    table.lead.will_say("The tide is out.", "The tide is in.")
    await ada.send_dm("Hello.")
    await table.restart_bot()
    await press(ada, table.last_post(ada.dm_channel), "new")

    _, reply = table.posts(ada.dm_channel)
    assert "Oda" in reply.content
    assert reply.content.endswith("The tide is in.")


async def test_without_leave_to_use_webhooks_the_bot_speaks_for_the_character(table):
    deny_bot(table.channel, "manage_webhooks")
    await table.start()
    await play(table, "mill")

    assert story(table) == []
    assert "Oda" in table.last_post().content
    assert table.last_post().content.endswith("They reach the mill.")


async def test_a_silenced_bot_says_why_and_catches_up_once_it_may_speak(table):
    await table.start()
    deny_bot(table.channel, "send_messages")
    await play(table, "mill")
    assert "Send Messages" in said(await table.ada.slash(table.channel, "saves"))

    deny_bot(table.channel)
    await play(table, "weir")
    assert story(table) == [GREETING, *reached("mill", "weir")]


@pytest.mark.parametrize("mishap", ["webhook", "reply"])
async def test_a_swipe_outlives_a_deleted_webhook_or_reply(table, mishap):
    await table.start()
    table.lead.will_say(with_options("Well?", "Pay", "Swim"), "She nods.")
    await table.ada.send(table.channel, "Hello.")
    await press(table.ada, table.last_post(), "option")
    if mishap == "webhook":
        delete_webhooks(table.channel)
    else:
        await purge(table.env, table.last_post())

    async with pausing(table, "She frowns. ", "No."):
        await table.ada.slash(table.channel, "swipe")
        await shows(table, "She frowns.")

    choice, reply = table.texts()[2:]
    assert "Pay" in choice
    assert reply == "She frowns. No."
    assert controls(table.last_post(), "more")


async def test_a_reply_grows_in_one_post_and_never_pings(table):
    await table.start()
    shout = f"@everyone, {table.admins.mention}, {table.bob.mention}!"
    async with pausing(table, f"{shout} Half a sen", "tence."):
        await table.ada.send(table.channel, "Call them.")
        draft = await shows(table, "everyone")
        assert "Half" not in draft.content
        assert controls(draft) == controls(draft, "stop") != []
    assert table.last_post().id == draft.id
    assert table.last_post().content.endswith("Half a sentence.")

    table.lead.will_say(with_options(f"Again: {shout}", shout))
    await table.ada.slash(table.channel, "swipe")
    await press(table.ada, table.last_post(), "option")
    shouts = [body for body in written(table) if "everyone" in body["content"]]
    assert len(shouts) >= 4
    assert all(body["allowed_mentions"] == {"parse": []} for body in shouts)


async def test_reasoning_is_in_no_post_edit_or_later_prompt(table):
    await table.start()
    thought = "She is a spy. I must hide it. "
    split_tag = ["<thi", "nk>", thought, thought, "</thi", "nk>", "Oda smiles. ", "She rows."]
    table.lead.will(
        Script(chunks=split_tag, delay=0.02),
        Script("Oda hums. She rows.", reasoning=thought, delay=0.02),
    )
    for _ in range(3):
        await table.ada.send(table.channel, "Who are you?")

    assert story(table)[1:3] == ["Oda smiles. She rows.", "Oda hums. She rows."]
    assert not any("spy" in body["content"] or "<thi" in body["content"] for body in written(table))
    assert "a spy" not in table.lead.last_prompt


async def test_a_long_reply_grows_and_shrinks_across_swipes(table):
    await table.start()
    await table.host.slash(table.channel, "settings", setting="length", value="long")
    two, three = saga("Dusk", 2), saga("Dawn", 3)
    table.lead.will(Script(chunks=[two]), Script("Short."), Script(chunks=[three]))

    def showing() -> str:
        assert offering(table, "more") == [table.last_post()]
        return "\n\n".join(story(table)[1:])

    await table.ada.send(table.channel, "Tell me all.")
    assert showing() == two
    await press(table.ada, table.last_post(), "new")
    assert showing() == "Short."
    await press(table.ada, table.last_post(), "new")
    assert showing() == three
    await table.restart_bot()
    await press(table.ada, table.last_post(), "take", 1)
    assert showing() == two


async def test_every_part_of_a_long_panel_and_action_renders_alone(table):
    await table.start()
    await table.host.slash(table.channel, "settings", setting="length", value="long")
    panel = "```\n" + "eel and oar and rope\n" * 240 + "```"
    action = "*" + " ".join(["she rows on"] * 210) + "*"
    table.lead.will(Script(chunks=[panel, "\n\n", action]))
    await table.ada.send(table.channel, "Status?")

    parts = story(table)[1:]
    assert "".join(parts).count("rope") == 240
    assert "".join(parts).count("rows") == 210
    assert all(part.count("```") == 2 for part in parts if "rope" in part)
    assert all(part.count("*") == 2 for part in parts if "rows" in part)


async def test_three_threads_stream_through_rate_limits_to_their_whole_text(table):
    await table.start()
    for name in "abc":
        await table.ada.slash(table.channel, "branch", name=name)
    text = " ".join(f"Stroke {n}." for n in range(40))
    table.lead.default = lambda _: Script(text, delay=0.005)
    table.env.inject_error("PATCH", "/webhooks/*", status=429, times=3)
    with overlapping(table.env):
        for thread in table.channel.threads:
            await table.ada.send(thread, "Row.")
    await table.env.settle()

    assert [story(table, thread) for thread in table.channel.threads] == [[GREETING, text]] * 3


async def test_a_reply_that_discord_could_not_take_is_posted_when_it_recovers(table, monkeypatch):
    # Settling sits out any wait of under 30 seconds.
    monkeypatch.setattr(setbacks, "FIRST_RETRY_SECONDS", 40)
    await table.start()
    table.env.inject_error("POST", "/webhooks/*", status=503, times=None)
    await play(table, "mill")
    assert story(table) == [GREETING]

    table.env.backend.faults.clear()
    await table.env.advance_time(60)
    assert story(table) == [GREETING, *reached("mill")]


async def test_a_reply_that_discord_took_twice_shows_once(table, monkeypatch):
    await table.start()
    send = discord.Webhook.send

    async def send_twice(webhook, *args, **options):
        await send(webhook, *args, **options)
        return await send(webhook, *args, **options)

    monkeypatch.setattr(discord.Webhook, "send", send_twice)
    await table.ada.send(table.channel, "Hello.")
    assert table.texts()[1:] == ["This is reply number 1."]
