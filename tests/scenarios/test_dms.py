from tests.support.panels import (
    choose,
    load_card,
    menu,
    other_server,
    press,
    rows,
    set_to,
    suggested,
)
from tests.support.table import said

OFF = "DMs is off"


async def start_in_dm(table):
    await load_card(table)
    await set_to(table, "dms", "on")
    await table.ada.user.slash("start", card="Oda")
    return table.ada.user


async def test_dms_are_off_until_a_server_allows_them(table):
    ada = table.ada.user
    assert OFF in said(await ada.slash("start", card="Hetty"))
    assert await ada.autocomplete("start", "card", "") == []
    await ada.send_dm("Hello?")
    assert OFF in table.texts(ada.dm_channel)[-1]
    assert table.lead.requests == []


async def test_a_dm_uses_the_servers_library_and_its_player_is_host(table):
    ada = await start_in_dm(table)
    await table.restart_bot()
    await ada.slash("settings", setting="temperature", value="0.2")
    await ada.send_dm("Just the two of us.")
    assert table.lead.requests[-1]["temperature"] == 0.2
    assert "This is reply number 1." in table.texts(ada.dm_channel)[-1]
    assert "Dusk" in said(await ada.slash("state", correct="time", to="Dusk"))

    before = rows(table)["servers"]
    for options in ({"setting": "starters"}, {"setting": "rules", "scope": "server"}):
        assert "in that server" in said(await ada.slash("settings", value="everyone", **options))
    assert rows(table)["servers"] == before


async def test_a_servers_admin_cannot_see_or_take_a_members_dm(table):
    await start_in_dm(table)
    assert await suggested(table.host, table.channel, "chat resume", "name") == []
    assert "no chat" in said(await table.host.slash(table.channel, "chat resume", name="Oda"))
    assert "no chat" in said(await table.host.user.slash("chat delete", name="Oda"))


async def test_turning_dms_off_stops_play_and_keeps_the_chat(table):
    ada = await start_in_dm(table)
    await ada.send_dm("Before.")
    await set_to(table, "dms", "off")
    await ada.send_dm("Meanwhile.")
    assert OFF in table.texts(ada.dm_channel)[-1]
    assert OFF in said(await ada.slash("swipe"))
    assert len(table.lead.requests) == 1

    await set_to(table, "dms", "on")
    await ada.send_dm("After.")
    assert "Before." in table.lead.last_prompt and "Meanwhile." not in table.lead.last_prompt


async def test_a_player_can_delete_their_chat_after_dms_were_turned_off(table):
    ada = await start_in_dm(table)
    await set_to(table, "dms", "off")
    await press(ada, await ada.slash("chat delete"), "Delete")
    assert rows(table)["chats"] == []


async def test_someone_who_is_not_a_member_cannot_play(table):
    ada = await start_in_dm(table)
    assert OFF in said(await table.env.create_user("Stranger").slash("start", card="Oda"))
    table.guild.remove_member(table.ada)
    await table.restart_bot()
    await ada.send_dm("Remember me?")
    assert OFF in table.texts(ada.dm_channel)[-1]
    assert table.lead.requests == []


async def test_with_two_servers_each_card_is_offered_once(table):
    ada = await start_in_dm(table)
    admin, general = await other_server(table)
    admin.guild.add_member(ada)
    await admin.slash(general, "settings", setting="dms", value="on")
    picker = await ada.slash("start")
    assert menu(picker) == ["Hetty", "The Long Ebb", "半升镇", "Oda"]
    assert "has begun" in said(await choose(ada, picker, "Hetty"))


async def test_a_member_is_found_among_many_servers_that_allow_dms(table):
    for number in range(11):
        admin, general = await other_server(table, f"Server {number}")
        await admin.slash(general, "settings", setting="dms", value="on")
    assert "has begun" in said(await admin.user.slash("start", card="Hetty"))
