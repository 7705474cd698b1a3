import threading

from tests.support.discord_sim import open_forum_post, open_thread, overlapping, until
from tests.support.model_server import Script
from tests.support.panels import load_card, prompt_after, rows, set_to
from tests.support.table import labels, said


async def test_a_channel_a_thread_and_a_forum_post_each_hold_their_own_chat(table):
    forum = table.guild.create_forum_channel("stories")
    places = [
        table.channel,
        await open_thread(table.ada, table.channel, "side"),
        await open_forum_post(table.ada, forum, "A crossing", "Who is in?"),
    ]
    for place in places:
        await table.start(channel=place)
        assert table.last_post(place).author.name == "Oda"
    await table.restart_bot()
    for number, place in enumerate(places, start=1):
        prompt = await prompt_after(table, f"Password {number}.", place)
        assert prompt.count("Password") == 1 and "Who is in?" not in prompt
        assert table.texts(place)[1:] == [f"This is reply number {number}."]


async def test_alternate_greetings_are_swipes_and_the_one_showing_is_played(table):
    await table.start()
    await table.host.click(table.last_post(), label="1/3 ▶")
    assert table.texts() == ["*The ferry is adrift.*"]
    prompt = await prompt_after(table, "Hello?")
    assert "adrift" in prompt and "leans on her oar" not in prompt


async def test_only_hosts_start_chats_until_everyone_may(table):
    ada, channel = table.ada, table.channel
    await load_card(table)
    refusal = said(await ada.slash(channel, "start", card="Oda"))
    assert "Only a host" in refusal and "/settings" in refusal
    assert rows(table)["chats"] == []

    await set_to(table, "starters", "everyone")
    await ada.slash(channel, "start", card="oda", name="Ada's crossing")
    assert table.texts() == ["Crossing?"]
    assert "is being played here" in said(await table.bob.slash(channel, "start", card="Hetty"))
    assert "put aside" in said(await ada.slash(channel, "start", card="Hetty"))


async def test_a_mistyped_card_earns_a_suggestion(table):
    assert "“Hetty”" in said(await table.host.slash(table.channel, "start", card="Hety"))
    assert table.posts() == []


async def test_starting_over_puts_the_running_chat_aside_whole(table):
    await table.start()
    await table.ada.send(table.channel, "My first try.")
    assert "“Oda” is put aside" in said(await table.start())
    assert [bool(labels(post)) for post in table.posts()] == [False, False, True]
    assert "My first try." not in await prompt_after(table, "My second try.")

    await table.host.slash(table.channel, "chat resume", name="Oda")
    prompt = await prompt_after(table, "Back again.")
    assert "My first try." in prompt and "My second try." not in prompt


async def test_starting_over_waits_for_a_reply_that_is_being_written(table):
    await table.start()
    script = table.lead.will(Script("Oda answers.", gate=threading.Event()))
    with overlapping(table.env):
        await table.ada.send(table.channel, "Hello?")
        await until(script.held.is_set)
        refusal = await table.host.slash(table.channel, "start", card="Hetty")
        await until(lambda: said(refusal))
        script.gate.set()
    await table.env.settle()
    assert "being written" in said(refusal)
    assert table.texts()[-1] == "Oda answers."
    assert len(rows(table)["chats"]) == 1
