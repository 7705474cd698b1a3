from tests.support.discord_sim import open_thread
from tests.support.panels import (
    age_restrict,
    boxes,
    choose,
    menu,
    press,
    press_id,
    prompt_after,
    rows,
    set_to,
    suggested,
    words,
)
from tests.support.table import answer, labels, said

WITH_OPTIONS = "She waits.\n<options>\nPay\nSwim\n</options>"


async def request_after(table, channel=None) -> dict:
    await prompt_after(table, "Go on.", channel)
    return table.lead.requests[-1]


async def system_after(table, channel=None) -> str:
    return (await request_after(table, channel))["messages"][0]["content"]


async def test_the_panel_changes_settings_by_menu_and_by_form(table):
    host = table.host
    await table.start()
    usual = await request_after(table)
    panel = await host.slash(table.channel, "settings")
    panel = await choose(host, await choose(host, panel, "Reply length"), "short")
    await table.restart_bot()
    form = await choose(host, panel, "House rules")
    panel = await host.submit_modal(form, {"choice": "No dragons.\nNo puns."})
    panel = await host.submit_modal(await choose(host, panel, "Story language"), {"choice": "粵語"})
    assert answer(panel).ephemeral and "short" in said(panel)

    request = await request_after(table)
    assert request["max_tokens"] < usual["max_tokens"]
    assert "No dragons.\nNo puns." in table.lead.last_prompt and "粵語" in table.lead.last_prompt

    form = await choose(host, panel, "House rules")
    assert boxes(form) == {"choice": "No dragons.\nNo puns."}
    panel = await host.submit_modal(form, {"choice": ""})
    await press(host, await choose(host, panel, "Reply length"), "Use the default")
    assert (await request_after(table))["max_tokens"] == usual["max_tokens"]
    assert "dragons" not in table.lead.last_prompt


async def test_every_setting_opens_from_the_panel(table):
    await table.start()
    panel = await press(
        table.host, await table.host.slash(table.channel, "settings"), "Server defaults"
    )
    assert len(menu(panel)) >= 12
    for label in menu(panel):
        opened = await choose(table.host, panel, label)
        if not opened.modal:
            assert answer(opened).embeds[0].title == label
            panel = await press(table.host, opened, "Back")


async def test_the_table_and_the_adventure_have_pages_of_their_own(table):
    await table.start()
    panel = await table.host.slash(table.channel, "settings")
    for page in ("Table", "Adventure"):
        panel = await press(table.host, panel, page)
        for label in menu(panel):
            opened = await choose(table.host, panel, label)
            if not opened.modal:
                panel = await press(table.host, opened, "Back")
            assert answer(panel).embeds[0].title.endswith(page.lower())

    assert "Turn timeout: 1 h 30 min" in words(await set_to(table, "turn timeout", "1h30"))
    assert "from 10 s to 7 d" in words(await set_to(table, "turn timeout", "3 weeks"))
    assert "Turn timeout: 1 h 30 min" in words(await set_to(table, "turns", "In-Rounds"))


async def test_a_chat_follows_the_servers_defaults_until_it_overrides_them(table):
    other = table.guild.create_text_channel("other")
    await table.start()
    await table.start(channel=other)
    await set_to(table, "temperature", "0.3")
    await set_to(table, "temperature", "1.4", scope="server")
    await set_to(table, "rules", "No dragons.", scope="server")
    await set_to(table, "rules", "None")
    await table.restart_bot()

    assert (await request_after(table, other))["temperature"] == 1.4
    assert "No dragons." in table.lead.last_prompt
    assert (await request_after(table))["temperature"] == 0.3
    assert "No dragons." not in table.lead.last_prompt and "None" not in table.lead.last_prompt
    await set_to(table, "temperature", "Default")
    assert (await request_after(table))["temperature"] == 1.4


async def test_the_model_and_its_reasoning_are_the_leads_alone(table):
    await table.restart_bot(models="Grand-70B")
    await table.start()
    offered = await suggested(table.host, table.channel, "settings", "value", setting="model")
    assert offered == ["lead", "Grand-70B", "side", "default"]
    assert "Grand-70B" in said(await set_to(table, "model", "gpt-9"))
    await set_to(table, "model", "grand-70b")
    await set_to(table, "reasoning", "high")
    lead, side = await request_after(table), table.scribe.requests[-1]
    assert (lead["model"], lead["reasoning_effort"]) == ("Grand-70B", "high")
    assert (side["model"], side["reasoning_effort"]) == ("side", "none")

    await table.restart_bot(models="")
    assert (await request_after(table))["model"] == "lead"


async def test_options_are_asked_for_and_shown_as_the_host_chose(table):
    await table.start()
    systems = set()
    for choice in ("sometimes", "always", "never"):
        await set_to(table, "options", choice)
        table.lead.will_say(WITH_OPTIONS)
        systems.add(await system_after(table))
        assert table.last_post().content == "She waits."
        assert ("Swim" in labels(table.last_post())) == (choice != "never")
    assert len(systems) == 3


async def test_a_chat_can_listen_only_to_mentions_and_replies(table):
    await table.start()
    await set_to(table, "listen", "mentions")
    await table.ada.send(table.channel, "Just chatting.")
    await table.ada.send(table.channel, f"{table.env.bot.user.mention} Hello.")
    await table.ada.send(table.channel, "And you?", reply_to=table.last_post())
    assert len(table.lead.requests) == 2
    assert "Just chatting." not in table.lead.last_prompt


async def test_mature_content_needs_both_a_hosts_choice_and_an_age_restricted_channel(
    table, monkeypatch
):
    await table.start()
    general = await system_after(table)
    assert "not age-restricted" in said(await set_to(table, "adult", "yes"))
    assert await system_after(table) == general

    await age_restrict(monkeypatch, table.channel)
    assert "not age-restricted" not in said(await table.host.slash(table.channel, "settings"))
    mature = await system_after(table)
    assert mature != general and "minor" in mature
    thread = await open_thread(table.ada, table.channel, "side")
    await table.start(channel=thread)
    assert await system_after(table, thread) == general
    await set_to(table, "adult", "on", thread)
    assert await system_after(table, thread) == mature

    await age_restrict(monkeypatch, table.channel, False)
    await table.ada.slash(table.channel, "swipe")
    assert table.lead.requests[-1]["messages"][0]["content"] == general


async def test_the_role_picker_makes_hosts_who_are_not_admins(table):
    host, channel = table.host, table.channel
    role = table.guild.create_role("Game masters")
    gil = table.member("Gil", roles=[role])
    assert "Only a host" in said(await gil.slash(channel, "settings"))
    picker = await choose(host, await host.slash(channel, "settings"), "Host role")
    assert role.mention in said(await host.select(answer(picker), [role]))
    await table.restart_bot()

    assert "has begun" in said(await gil.slash(channel, "start", card="Hetty"))
    assert "long" in said(await gil.slash(channel, "settings", setting="length", value="long"))
    for setting, value in (("dms", "on"), ("starters", "everyone"), ("host_role", "none")):
        refusal = await gil.slash(channel, "settings", setting=setting, value=value)
        assert "Manage Server" in said(refusal)
    assert "Manage Server" in said(
        await choose(gil, await gil.slash(channel, "settings"), "Host role")
    )

    await set_to(table, "host role", "None", scope="server")
    assert "Only a host" in said(await gil.slash(channel, "settings"))


async def test_a_member_changes_nothing_by_command_or_by_a_hosts_menu(table):
    await table.start()
    before = rows(table)
    refusals = [
        await table.ada.slash(table.channel, "settings", setting="length", value="long"),
        await press_id(table.ada, table.channel, "gr:set:chat:length", "long"),
        await press_id(table.ada, table.channel, "gr:set:server:dms", "on"),
    ]
    assert all("Only a host" in said(refusal) for refusal in refusals)
    assert rows(table) == before


async def test_values_are_read_as_people_type_them(table):
    for setting, typed, shown in [
        ("Temperature", "0,7", "Temperature: 0.7"),
        ("temperature", " １．２ ", "Temperature: 1.2"),
        ("temperature", ".5", "Temperature: 0.5"),
        ("Reply length", "SHORT", "Reply length: short"),
        ("length", "med", "Reply length: medium"),
        ("options", "off", "Options: never"),
        ("listen", "mention", "Listen to: mentions"),
        ("listen", "all", "Listen to: everything"),
        ("DMs", "Yes", "Play in DMs: on"),
        ("reasoning", "none", "Reasoning: off"),
        ("language", '"Français"', "Story language: Français"),
        ("language", "auto", "Story language: as played"),
        ("host_role", table.admins.mention, f"Host role: {table.admins.mention}"),
    ]:
        assert shown in words(await set_to(table, setting, typed))


async def test_a_value_that_cannot_be_used_says_what_can(table):
    await table.start()
    before = rows(table)
    for setting, typed, help_ in [
        ("temperature", "hot", "0 to 2"),
        ("temperature", "nan", "0 to 2"),
        ("temperature", "2.1", "0 to 2"),
        ("length", "epic", "short, medium, long"),
        ("adult", "o", "off, on"),
        ("rules", "x" * 2001, "2,000"),
        ("host_role", "Admins", "/settings"),
        ("lenght", "short", "“length”"),
    ]:
        assert help_ in said(await set_to(table, setting, typed))
    assert "Which setting" in said(await table.host.slash(table.channel, "settings", value="on"))
    assert rows(table) == before


async def test_a_panel_left_open_does_not_change_the_chat_that_took_its_place(table):
    await table.start()
    lengths = await choose(
        table.host, await table.host.slash(table.channel, "settings"), "Reply length"
    )
    await table.host.slash(table.channel, "start", card="Hetty")
    before = rows(table)
    assert "no longer" in said(await choose(table.host, lengths, "short"))
    assert rows(table) == before
