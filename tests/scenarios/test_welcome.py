from tests.support.discord_sim import deny_bot, invite_bot
from tests.support.panels import choose, menu, other_server
from tests.support.table import answer, labels, said


async def test_a_new_server_is_welcomed_once_and_starts_from_the_button(table):
    admin, general = await other_server(table)
    await table.restart_bot()
    (welcome,) = table.posts(general)
    assert labels(welcome) == ["Start"]

    picker = await admin.click(welcome, label="Start")
    assert answer(picker).ephemeral
    assert menu(picker) == ["Hetty", "The Long Ebb", "半升镇"]
    await choose(admin, picker, "Hetty")
    assert table.last_post(general).author.name == "Hetty"
    assert labels(table.posts(general)[0]) == ["Start"]


async def test_a_server_that_was_joined_while_offline_is_welcomed_at_the_next_start(table):
    await table.kill_bot()
    general = table.env.create_guild("Late").create_text_channel("general")
    await table.start_bot()
    await table.restart_bot()
    assert [labels(post) for post in table.posts(general)] == [["Start"]]


async def test_the_welcome_goes_where_the_bot_may_post(table):
    await table.kill_bot()
    guild = table.env.create_guild("Strict")
    rules, lobby = guild.create_text_channel("rules"), guild.create_text_channel("lobby")
    deny_bot(rules, "send_messages")
    await table.start_bot()
    assert (len(table.posts(rules)), len(table.posts(lobby))) == (0, 1)


async def test_a_welcome_that_discord_refused_is_posted_at_the_next_start(table):
    table.env.inject_error("POST", "/channels/*/messages", status=403, code=50013)
    general = (await invite_bot(table.env)).channels["general"]
    assert table.posts(general) == []
    await table.restart_bot()
    assert len(table.posts(general)) == 1


async def test_a_member_who_may_not_start_is_told_before_choosing_a_card(table):
    admin, general = await other_server(table)
    member = admin.guild.add_member(table.ada.user)
    refusal = await member.click(table.last_post(general), label="Start")
    assert "Only a host" in said(refusal)
    assert menu(refusal) == []
