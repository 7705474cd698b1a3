from tests.support.files import card_json
from tests.support.panels import (
    attached,
    buttons,
    choose,
    load_card,
    menu,
    press,
    press_id,
    prompt_after,
    rows,
    suggested,
    words,
)
from tests.support.tavern_folder import chat_file, user_folder, zipped


async def test_a_library_is_imported_over_a_restart_and_played_on(table):
    host, ada, channel = table.host, table.ada, table.channel
    await load_card(table, "Wren", description="The server's own Wren.")
    file = ("backup.zip", zipped(user_folder()))
    asked = await host.slash(channel, "admin import", file=file)
    assert "different cards called “Wren”" in words(asked) and not rows(table)["chats"]

    await table.restart_bot()
    assert "Manage Server" in words(await press_id(ada, channel, buttons(asked)["Replace"]))
    keep_both = buttons(asked)["Keep both"]
    done = await press(host, asked, "Keep both")
    assert "Loaded 2 cards, 4 lorebooks" in words(done) and menu(done) == ["first", "second"]
    assert "40 files in thumbnails/avatar/" in attached(table, done, "import-report.txt")
    assert not rows(table)["waiting_files"]
    assert "has been answered" in words(await press_id(host, channel, keep_both))

    await choose(host, done, "first")
    prompt = await prompt_after(table, "Go on.", who=host)
    assert all(text in prompt for text in ("Sit.", "is flooded", "Herons", "tall cartographer"))
    assert "is dry" not in prompt and "server's own" not in prompt

    assert await suggested(host, channel, "persona", "name") == ["Ada", "Ada, at sea", "Bram"]
    assert await suggested(ada, channel, "persona", "name") == []
    assert "baker" not in words(await ada.slash(channel, "persona", name="Bram"))


async def test_a_chat_with_no_card_asks_for_one_and_a_card_can_be_left_out(table):
    host, channel = table.host, table.channel
    file = ("old.jsonl", chat_file("Het", "Tea?", "Please.", "Here."))
    asked = await host.slash(channel, "admin import", file=file)
    assert menu(asked)[0] == "Hetty"
    assert menu(await choose(host, asked, "Hetty")) == ["old"]

    cards = rows(table)["card_revisions"]
    asked = await host.slash(channel, "admin import", file=("a.json", card_json("Hetty")))
    assert "leave it out" in words(await press(host, asked, "Leave out"))
    assert rows(table)["card_revisions"] == cards
