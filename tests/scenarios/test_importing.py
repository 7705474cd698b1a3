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
    assert "was answered" in words(await press_id(host, channel, keep_both))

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


async def test_reports_and_questions_can_be_called_back_and_are_kept_within_bounds(
    table, monkeypatch
):
    host, channel = table.host, table.channel

    async def send(name, description):
        file = (name, card_json("Hetty", description=description))
        return await host.slash(channel, "admin import", file=file)

    assert "no import" in words(await host.slash(channel, "admin import"))
    await send("a.json", "First.")
    await send("a.json", "Second.")
    assert len(rows(table)["waiting_files"]) == 1

    monkeypatch.setattr("engine.play.importing.waiting.MAX_WAITING_BYTES", 5000)
    full = await send("b.json", "Long. " * 1000)
    assert "no room" in words(full) and len(rows(table)["waiting_files"]) == 1

    await table.restart_bot()
    last = await host.slash(channel, "admin import")
    assert "no room" in words(last)
    await press(host, await press(host, last, "Answer about a.json"), "Keep both")
    assert "Hetty (2)" in words(await host.slash(channel, "admin import"))

    await send("c.json", "Third.")
    assert "Replace" in buttons(await host.slash(channel, "admin import"))
    monkeypatch.setattr("engine.play.importing.waiting.KEPT_DAYS", -1)
    await table.restart_bot()
    assert not rows(table)["waiting_files"] and not rows(table)["last_imports"]
