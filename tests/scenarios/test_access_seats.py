"""The walk hands the commands seats. Here they are made from what Discord sends."""

import discord
from simcord.builders import ChannelHandle

from bot.commands.catalogue import ADMIN_GROUPS, COMMANDS
from tests.support.access.moves import CONTEXT_MENUS
from tests.support.discord_sim import deny, open_thread, until
from tests.support.panels import other_server, press_id, set_to, suggested
from tests.support.play import answered, controls, offering, pausing, with_options
from tests.support.table import said


async def test_the_walk_knows_every_context_menu(table):
    menus = table.env.bot.tree.get_commands()
    names = {one.name for one in menus if isinstance(one, discord.app_commands.ContextMenu)}
    assert names == CONTEXT_MENUS.keys()


async def test_admins_commands_refuse_a_member_to_whom_discord_shows_them(table):
    await table.start()
    for command in await table.env.bot.tree.fetch_commands():
        table.guild.set_command_permissions(command.id, {table.ada: True})
    lists = [one for one in COMMANDS if one.split()[0] in ADMIN_GROUPS and one.endswith(" list")]
    assert len(lists) > 3
    for name in lists:
        assert "Manage Server" in said(await table.ada.slash(table.channel, name)), name
    assert await suggested(table.ada, table.channel, "card show", "name") == []
    assert "Oda" in await suggested(table.host, table.channel, "card show", "name")


async def test_a_host_reaches_only_the_chats_of_places_that_they_can_see(table):
    env, role = table.env, table.guild.create_role("Hosts")
    ned, hidden = table.member("Ned", roles=[role]), table.guild.create_text_channel("hidden")
    deny(ned, hidden, "view_channel")
    await table.start()
    await set_to(table, "host_role", str(role.id), scope="server")
    private = env.backend.create_thread(table.channel.id, "private", table.host.id, type=12)
    places = {
        "Hidden": hidden,
        "Hidden thread": await open_thread(table.host, hidden, "thread"),
        "Private thread": ChannelHandle(env, table.guild, private),
        "Open thread": await open_thread(table.host, table.channel, "thread"),
    }
    for name, place in places.items():
        await table.host.slash(place, "start", card="Oda", name=name)

    async def chats_of(who) -> set[str]:
        return places.keys() & await suggested(who, table.channel, "chat delete", "name")

    assert await chats_of(table.host) >= {"Hidden", "Hidden thread", "Open thread"}
    assert await chats_of(ned) == {"Open thread"}
    assert await chats_of(table.ada) == set()


async def test_a_member_who_can_press_but_not_post_changes_nothing_in_the_channel(table):
    await table.start()
    table.lead.will_say(with_options("Wick waits on the jetty.", "Pay", "Swim"))
    await table.ada.send(table.channel, "I look for Wick.")
    onlooker = table.member("Wick")
    deny(onlooker, table.channel, "send_messages")
    await table.env.settle()
    before = table.texts()
    assert "may post here" in said(await onlooker.click(table.last_post(), label="Pay"))
    assert "The table is open" in said(await onlooker.slash(table.channel, "play table"))
    # His name is a character's, and his erasure must not take it out of the story.
    await onlooker.slash(table.channel, "chat memory search", words="jetty")
    await press_id(onlooker, table.channel, "gr:privacy-erase:True")
    assert [text for text in table.texts() if text != "A control"] == before
    await table.ada.send(table.channel, "I wave.")
    assert "Wick waits on the jetty." in table.lead.last_prompt


async def test_a_reply_that_is_being_written_cannot_be_cut_off_from_another_server(table):
    await table.start()
    admin, general = await other_server(table)
    await admin.slash(general, "start", card="Hetty")
    async with pausing(table, "Oda rows on, and the far bank comes nearer. ", "They land."):
        await table.ada.send(table.channel, "I row.")
        (stop,) = controls((await until(lambda: offering(table, "stop")))[0], "stop")
        assert "Only a host" in await answered(await press_id(table.bob, table.channel, stop))
        for action in ("stop", "interrupt", "safety-draft"):
            await press_id(admin, general, stop.replace("stop", action, 1))
        assert "already ended" in await answered(await press_id(admin, general, stop))
    assert any(text.endswith("They land.") for text in table.texts())
