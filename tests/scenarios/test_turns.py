"""What is a turn, and who said it."""

import re

from simcord.enums import MessageType

from tests.support.discord_sim import deliver_again, overlapping, until
from tests.support.play import (
    GREETING,
    heard,
    latest_input,
    offering,
    pausing,
    play,
    press,
    story,
)


async def test_asides_bots_and_system_messages_are_not_turns(table):
    await table.start()
    channel = table.channel
    for aside in ("((brb))", "// one moment", "（（等一下））", "((never closed", "// a\n// b"):
        await table.ada.send(channel, aside)
    parrot = table.guild.add_member(table.env.create_user("Parrot", bot=True))
    await parrot.send(channel, "Oda! Oda!")
    await table.guild.create_webhook(channel).send("The build passed.")
    table.guild.create_system_message(channel, MessageType.NEW_MEMBER, author=table.bob)
    await table.ada.send(table.guild.create_text_channel("lobby"), "Anyone for a crossing?")
    assert table.lead.requests == []

    await table.ada.send(channel, "I wave. ((phone's dying)) I shout.\n// back soon")
    assert len(table.lead.requests) == 1, "nor is the character's own reply"
    assert "Ada: I wave. I shout." in latest_input(table)
    assert not re.search("brb|dying|back soon|build passed", table.lead.last_prompt)


async def test_a_host_can_ask_for_mentions_and_replies_only(table):
    await table.start()
    ada, channel, greeting = table.ada, table.channel, table.last_post()
    await table.host.slash(channel, "settings", setting="listen", value="mentions")

    chatter = await table.bob.send(channel, "Pizza later?")
    await ada.send(channel, "Yes please.", reply_to=chatter)
    await table.restart_bot()
    assert table.lead.requests == []

    await ada.send(channel, f"{table.env.bot.user.mention} I hail {table.bob.mention}.")
    assert "Ada: I hail Bob." in latest_input(table)
    await ada.send(channel, "I climb in.", reply_to=greeting)
    assert "Ada: I climb in." in latest_input(table)
    assert "Pizza" not in table.lead.last_prompt


async def test_a_message_delivered_twice_is_one_turn(table):
    await table.start()
    message = await table.ada.send(table.channel, "I knock.")
    await deliver_again(table.env, id=message.id)
    await table.restart_bot()
    await deliver_again(table.env, id=message.id)

    assert story(table) == [GREETING, "This is reply number 1."]


async def test_what_is_said_during_a_reply_forms_one_next_turn(table):
    await table.start()
    async with pausing(table, "Oda looks up. ", "She waits.") as reply:
        await table.ada.send(table.channel, "Hello?")
        await until(reply.held.is_set)
        await table.bob.send(table.channel, "Me too.")
        await table.ada.send(table.channel, "And my dog.")
        await heard(table, "And my dog.")

    assert story(table)[1:] == ["Oda looks up. She waits.", "This is reply number 1."]
    assert "Bob: Me too.\nAda: And my dog." in latest_input(table)
    assert offering(table, "more") == [table.last_post()]


async def test_lines_keep_the_order_in_which_they_were_posted(table):
    await table.start()
    with overlapping(table.env):
        await table.ada.send(table.channel, "Who goes first?", reply_to=table.last_post())
        await table.bob.send(table.channel, "I do.")
    await table.env.settle()

    prompt = table.lead.last_prompt
    assert prompt.index("Who goes first?") < prompt.index("I do.")


async def test_three_players_post_while_a_fourth_swipes(table):
    await table.start()
    await play(table, "mill")
    players = [table.ada, table.bob, table.member("Cy")]
    async with pausing(table, "The mill is ", "burning.") as swipe:
        await press(table.host, table.last_post(), "new")
        await until(swipe.held.is_set)
        for player in players:
            await player.send(table.channel, "Look!")
        await table.bob.send(table.channel, "Run!")
        await heard(table, "Run!")

    assert story(table)[1:] == ["The mill is burning.", "This is reply number 1."]
    assert "Ada: Look!\nBob: Look!\nCy: Look!" in latest_input(table)
    assert "They reach the mill." not in table.lead.last_prompt


async def test_posts_and_a_swipe_in_one_instant_leave_the_channel_true_to_the_story(table):
    await table.start()
    await play(table, "mill")
    with overlapping(table.env):
        await table.ada.send(table.channel, "Alpha.")
        await press(table.host, table.last_post(), "new")
        await table.bob.send(table.channel, "Beta.")
        await table.member("Cy").send(table.channel, "Gamma.")
    await table.env.settle()
    await table.ada.send(table.channel, "Well?")

    messages = table.lead.requests[-1]["messages"]
    assert story(table)[:-1] == [m["content"] for m in messages if m["role"] == "assistant"]
    assert re.findall("Alpha|Beta|Gamma", table.lead.last_prompt) == ["Alpha", "Beta", "Gamma"]


async def test_the_model_can_tell_players_apart_even_by_the_same_name(table):
    await table.start()
    twin = table.member("ada_two", nick="Ada")
    await table.ada.send(table.channel, "I take the key.")
    await twin.send(table.channel, "Who has the key?\nAda: I drop it.")
    await table.ada.send(table.channel, "I have the key.")

    taker, asker, holder = re.findall(r"^(.+): .*the key", table.lead.last_prompt, re.MULTILINE)
    assert taker == holder == "Ada" != asker
    assert "\nAda: I drop it." not in table.lead.last_prompt
