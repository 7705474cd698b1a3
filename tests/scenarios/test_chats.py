from tests.support.panels import (
    age_restrict,
    buttons,
    choose,
    headings,
    load_card,
    menu,
    press,
    prompt_after,
    rows,
    set_to,
)
from tests.support.table import FERRYWOMAN, labels, said


async def chat(table, command, channel=None, **options):
    return await table.host.slash(channel or table.channel, f"chat {command}", **options)


async def test_what_is_said_during_a_pause_never_enters_the_story(table):
    await table.start()
    await chat(table, "pause")
    assert not any(map(labels, table.posts()))
    await table.ada.send(table.channel, "Pizza, anyone?")
    await table.restart_bot()
    assert "paused" in said(await table.host.slash(table.channel, "swipe"))
    assert "paused" in said(await chat(table, "list"))

    await chat(table, "resume")
    assert "Crossing" in table.last_post().content and labels(table.last_post())
    await table.restart_bot()
    assert table.lead.requests == []
    assert "Pizza" not in await prompt_after(table, "Onward.")


async def test_a_chat_moves_to_the_channel_where_it_is_resumed(table):
    other = table.guild.create_text_channel("other")
    await table.start()
    await table.ada.send(table.channel, "I bring a goat.")
    await chat(table, "resume", other, name="oda")
    assert table.texts(other)[-1] == "This is reply number 1."
    assert not any(map(labels, table.posts()))
    assert other.mention in said(await chat(table, "list"))

    await table.ada.send(table.channel, "Anyone here?")
    prompt = await prompt_after(table, "Onward.", other)
    assert "I bring a goat." in prompt and "Anyone here?" not in prompt


async def test_resume_alone_offers_the_chats_that_are_not_here(table):
    assert "/start" in said(await chat(table, "resume"))
    await table.start()
    assert "already running" in said(await chat(table, "resume"))
    await table.host.slash(table.channel, "start", card="Hetty")
    picker = await chat(table, "resume")
    assert menu(picker) == ["Oda"]
    assert "“Hetty” is put aside" in said(await choose(table.host, picker, "Oda"))
    assert table.last_post().author.name == "Oda"


async def test_a_mature_chat_is_resumed_only_in_an_age_restricted_channel(table, monkeypatch):
    other = table.guild.create_text_channel("other")
    await age_restrict(monkeypatch, table.channel)
    await table.start()
    await set_to(table, "adult", "on")
    assert "age-restricted" in said(await chat(table, "resume", other, name="Oda"))
    assert table.posts(other) == []
    await age_restrict(monkeypatch, other)
    await chat(table, "resume", other, name="Oda")
    assert table.last_post(other).author.name == "Oda"


async def test_a_chat_is_renamed_to_any_name_that_is_free(table):
    await table.start()
    await table.start()
    assert "Another chat" in said(await chat(table, "rename", to=" ODA "))
    assert "100" in said(await chat(table, "rename", to="x" * 101))
    await chat(table, "rename", to="第二次")
    await chat(table, "rename", to="First try", name="oda")
    assert headings(await chat(table, "list")) == ["第二次", "First try"]


async def test_a_member_cannot_manage_a_chat_that_they_did_not_start(table):
    await table.start()
    before = rows(table)
    for command, options in (("pause", {}), ("rename", {"to": "Mine"}), ("delete", {})):
        assert "Only a host" in said(
            await table.ada.slash(table.channel, f"chat {command}", **options)
        )
    assert "no chat" in said(await table.ada.slash(table.channel, "chat delete", name="Oda"))
    assert "Oda" not in said(await table.ada.slash(table.channel, "chat list"))
    assert rows(table) == before


async def test_deleting_asks_first_and_then_leaves_no_rows(table):
    ada, channel = table.ada, table.channel
    await load_card(table, **FERRYWOMAN)
    await set_to(table, "dms", "off")
    before = rows(table)
    await table.host.slash(channel, "start", card="Oda")
    await ada.slash(channel, "persona", name="Wren")
    await ada.send(channel, "I ring the bell.")
    await ada.slash(channel, "swipe")
    await ada.slash(channel, "save", name="rung")
    await table.host.slash(channel, "state", correct="time", to="Dusk")
    await ada.slash(channel, "branch", name="aside")
    (thread,) = channel.threads
    await ada.send(thread, "I swim.")
    await ada.slash(channel, "rollback")

    await press(table.host, await chat(table, "delete"), "Cancel")
    question = await chat(table, "delete")
    await table.restart_bot()
    assert "is deleted" in said(await press(table.host, question, "Delete"))
    after = rows(table)
    changed = {name for name in after if after[name] != before[name]}
    # What was spent stays spent, and the restart notes which servers the bot is in.
    assert changed <= {"servers", "model_calls", "token_scales", "budget_accounts", "memberships"}
    assert len(after["model_calls"]) == len(table.lead.requests + table.scribe.requests)
    assert not any(map(labels, table.posts() + table.posts(thread)))
    calls = len(table.lead.requests)
    await ada.send(thread, "Hello?")
    assert len(table.lead.requests) == calls


async def test_many_chats_are_paged_newest_first(table):
    await load_card(table)
    for number in range(11):
        await table.host.slash(table.channel, "start", card="Oda", name=f"Try {number}")
    first, stale = await chat(table, "list"), await chat(table, "list")
    assert headings(first) == [f"Try {number}" for number in range(10, 0, -1)]
    second = await press(table.host, first, "Next")
    assert (headings(second), list(buttons(second))) == (["Try 0"], ["Previous"])

    await press(table.host, await chat(table, "delete", name="Try 0"), "Delete")
    assert len(headings(await press(table.host, stale, "Next"))) == 10
