"""The bot is no way around a channel's own permissions, and deleted words are gone."""

from tests.support.discord_sim import deny
from tests.support.panels import rows, set_to, suggested
from tests.support.play import with_options
from tests.support.table import said


async def test_a_host_cannot_reach_a_chat_in_a_channel_that_is_hidden_from_them(table):
    role = table.guild.create_role("Hosts")
    gil = table.member("Gil", roles=[role])
    await set_to(table, "host_role", str(role.id))
    staff = table.guild.create_text_channel("staff")
    await table.start(channel=staff)
    await table.env.settle()
    assert await suggested(gil, table.channel, "chat delete", "name") == ["Oda"]

    deny(gil, staff, "view_channel")
    await table.env.settle()
    assert await suggested(gil, table.channel, "chat delete", "name") == []
    assert "no chat of yours" in said(await gil.slash(table.channel, "chat resume", name="Oda"))
    assert table.posts() == []


async def test_someone_who_may_only_read_cannot_play_by_button(table):
    await table.start()
    table.lead.will_say(with_options("Well?", "Pay"))
    await table.ada.send(table.channel, "How much?")
    deny(table.bob, table.channel, "send_messages")
    await table.env.settle()
    assert "may post here" in said(await table.bob.click(table.last_post(), label="Pay"))
    assert len(table.lead.requests) == 1


async def test_someone_who_may_not_open_threads_cannot_branch(table):
    await table.start()
    deny(table.bob, table.channel, "create_public_threads")
    await table.env.settle()
    assert "may open threads" in said(await table.bob.slash(table.channel, "branch"))
    assert not table.channel.threads


async def test_a_deleted_message_is_left_nowhere_in_the_database(table):
    await table.start()
    secret = await table.ada.send(table.channel, "My password is swordfish.")
    await table.ada.slash(table.channel, "branch", name="aside")
    await table.ada.send(table.channel.threads[0], "Forget that.")
    assert "swordfish" in repr(rows(table))
    await table.ada.delete(secret)
    assert "swordfish" not in repr(rows(table))
