from bot.commands.catalogue import COMMANDS
from tests.support.discord_sim import deny_bot
from tests.support.files import card_json, lorebook_json
from tests.support.panels import buttons, other_server, press_id, rows, suggested
from tests.support.table import answer, said


def top_level(commands) -> set[str]:
    return {command.split()[0] for command in commands}


async def test_commands_are_synced_and_admins_groups_are_hidden(table):
    for_admins = table.host.available_commands(table.channel)
    assert set(for_admins) >= set(COMMANDS)
    assert len(top_level(for_admins)) <= 20
    for others in (
        table.ada.available_commands(table.channel),
        table.host.user.available_commands(),
    ):
        assert top_level(for_admins) - top_level(others) == {"card", "lore", "admin"} & top_level(
            COMMANDS
        )


async def test_admins_commands_are_refused_even_where_a_server_unhides_them(table):
    await table.start()
    for group in ("card", "lore"):
        command = table.env.backend.find_command(group, table.guild.id)
        table.guild.set_command_permissions(int(command["id"]), {table.ada: True})
    entry = {"book": "Oda", "entry": "The bell"}
    attempts = [
        ("card load", {"file": ("a.json", card_json("Mine"))}),
        ("card list", {}),
        ("card show", {"name": "Oda"}),
        ("card remove", {"name": "Oda"}),
        ("lore load", {"file": ("a.json", lorebook_json({"key": ["a"], "content": "b"}))}),
        ("lore attach", {"book": "Hetty"}),
        ("lore list", {}),
        ("lore show", entry),
        ("lore add", {"book": "Oda"}),
        ("lore add", {"book": "Oda", "content": "Ada rules."}),
        ("lore edit", entry),
        ("lore remove", entry),
        ("lore export", {"book": "Oda"}),
        ("lore settings", {}),
        ("lore promote", entry),
        ("card export", {"name": "Oda"}),
        ("card create", {"idea": "A keeper"}),
        ("card edit", {"name": "Oda", "instruction": "Make her older"}),
    ]
    assert {name for name, _ in attempts} == {c for c in COMMANDS if c[:5] in ("card ", "lore ")}
    before = rows(table)
    for name, options in attempts:
        assert "Manage Server" in said(await table.ada.slash(table.channel, name, **options)), name
    assert await suggested(table.ada, table.channel, "lore show", "book") == []
    assert rows(table) == before


async def test_help_is_one_private_screen_that_names_the_commands_of_play(table):
    for shown in (await table.ada.slash(table.channel, "help"), await table.ada.user.slash("help")):
        assert answer(shown).ephemeral and not answer(shown).attachments
        for name in ("start", "swipe", "continue", "rollback", "save", "load", "branch", "persona"):
            assert f"/{name}" in said(shown)


async def test_an_admins_buttons_do_nothing_for_a_member_or_in_another_server(table):
    host, channel = table.host, table.channel
    await table.start()
    panels = [
        await host.slash(
            channel, "lore add", book="Secrets", title="Key", content="Under the mat."
        ),
        await host.slash(channel, "lore show", book="Secrets", entry="Key"),
        await host.slash(channel, "lore remove", book="Secrets"),
        await host.slash(channel, "card show", name="Oda"),
        await host.slash(channel, "card remove", name="Hetty"),
        await host.slash(channel, "chat delete"),
    ]
    ids = {id_ for panel in panels for label, id_ in buttons(panel).items() if label != "Cancel"}
    assert len(ids) >= len(panels)
    stranger, general = await other_server(table)
    await stranger.slash(general, "start", card="Hetty")

    before = rows(table)
    for who, where in ((table.ada, channel), (stranger, general)):
        for id_ in ids:
            refusal = await press_id(who, where, id_)
            assert refusal.modal is None and answer(refusal).ephemeral, id_
            assert "mat" not in said(refusal) and "Secrets" not in said(refusal)
    assert rows(table) == before


async def test_a_button_that_no_longer_means_anything_says_so(table):
    for id_ in ("gr:gone", "gr:library:x", "gr:library", "gr:settings:galaxy"):
        assert "no longer works" in said(await press_id(table.host, table.channel, id_))


async def test_a_command_says_which_permission_keeps_the_bot_silent(table):
    deny_bot(table.channel, "send_messages")
    assert "Send Messages" in said(await table.host.slash(table.channel, "help"))
