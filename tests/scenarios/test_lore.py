from tests.support.files import card_json, lorebook_json
from tests.support.panels import (
    attached,
    boxes,
    buttons,
    headings,
    load_card,
    press,
    prompt_after,
    rows,
    suggested,
    words,
)
from tests.support.table import FERRYWOMAN, open_table, said

EELS = "Silver wakes the eels."
MILL = {"comment": "The mill", "key": ["mill"], "content": "The mill grinds salt."}


async def load(table, *entries):
    file = ("valley.json", lorebook_json(*entries, name="Valley"))
    return await table.host.slash(table.channel, "lore load", file=file)


async def play_with(table, *entries):
    await table.start()
    await press(table.host, await load(table, *entries), "Attach to this chat")


async def lore(table, command, **options):
    return await table.host.slash(table.channel, f"lore {command}", **options)


async def test_constants_are_always_sent_and_the_rest_are_indexed_until_they_fire(table):
    await play_with(
        table,
        {"comment": "Switched off", "key": ["hello"], "content": "Never told.", "disable": True},
        {"comment": "Keyless", "key": [], "content": "Never told."},
    )
    prompt = await prompt_after(table, "Hello, I have a bellyache.")
    assert "The Aske runs north." in prompt and "The bell" in prompt
    for absent in (EELS, "Never told.", "Switched off", "Keyless"):
        assert absent not in prompt
    assert EELS in await prompt_after(table, "我摇了摇铃铛。")
    assert (await prompt_after(table, "The BELL again!")).count(EELS) == 1
    reasons = words(await table.host.slash(table.channel, "inspect"))
    assert "constant" in reasons and "“bell”" in reasons


async def test_keys_are_looked_for_in_the_last_three_messages_and_the_input(table):
    await table.start()
    table.lead.will_say("A heron.", "An otter.")
    await table.ada.send(table.channel, "A vole?")
    await table.ada.send(table.channel, "A toad?")
    animals = ("vole", "heron", "toad", "otter", "newt")
    await load(table, *({"key": [name], "content": f"Fact: {name}."} for name in animals))
    await lore(table, "attach", book="valley")
    prompt = await prompt_after(table, "A newt?")
    assert [name for name in animals if f"Fact: {name}." in prompt] == list(animals[1:])


async def test_a_secondary_key_must_come_up_too(table):
    await play_with(table, MILL | {"keysecondary": ["night"]})
    assert "grinds salt" not in await prompt_after(table, "I walk to the mill.")
    assert "grinds salt" in await prompt_after(table, "I wait for night.")
    assert "“mill” with “night”" in words(await table.host.slash(table.channel, "inspect"))


async def test_constant_entries_are_read_in_their_order(table):
    orders = {"Last.": 300, "First.": 1, "Second.": 50, "Third.": 50}
    await play_with(
        table, *({"constant": True, "content": text, "order": n} for text, n in orders.items())
    )
    prompt = await prompt_after(table, "Hello.")
    assert sorted(orders, key=prompt.index) == ["First.", "Second.", "Third.", "Last."]


async def test_the_higher_order_wins_a_short_budget_and_inspect_says_who_lost(tmp_path, logs):
    async with open_table(tmp_path, context_tokens=4096) as table:
        await play_with(
            table,
            MILL | {"comment": "Minor", "order": 1, "content": "Dust lies here. " * 190},
            MILL | {"comment": "Major", "order": 9, "content": "Gold lies here. " * 190},
        )
        prompt = await prompt_after(table, "The mill.")
        assert "Gold lies" in prompt and "Dust lies" not in prompt
        reasons = words(await table.host.slash(table.channel, "inspect")).splitlines()
        assert ["Minor" in line for line in reasons if "left out" in line] == [True]

        await lore(table, "edit", book="Valley", entry="Minor", order=20)
        assert "Dust lies" in await prompt_after(table, "The mill again.")


async def test_a_book_counts_only_in_the_chats_that_it_is_attached_to(table):
    other = table.guild.create_text_channel("other")
    await table.start(channel=other)
    await play_with(table, MILL)
    await table.restart_bot()
    assert "grinds salt" in await prompt_after(table, "The mill.")
    assert "grinds salt" not in await prompt_after(table, "The mill.", other)
    assert "used here" in said(await lore(table, "list"))

    await lore(table, "attach", book="Valley", detach=True)
    assert "grinds salt" not in await prompt_after(table, "The mill.")
    assert "does not use" in said(await lore(table, "attach", book="Valley", detach=True))


async def test_a_removed_cards_book_can_still_be_detached(table):
    await table.start()
    await lore(table, "attach", book="Hetty")
    await table.host.slash(table.channel, "card remove", name="Hetty")
    assert "Hetty" in await suggested(table.host, table.channel, "lore attach", "book")
    await lore(table, "attach", book="Hetty", detach=True)
    assert "Hetty" not in await prompt_after(table, "Hello.")


async def test_an_entry_is_written_and_changed_in_forms(table):
    host = table.host
    await table.start()
    form = await lore(table, "add", book="Notes", title="Toll")
    typed = {"keys": "toll，fare、 price", "also": "", "content": "The toll is a song."}
    added = await host.submit_modal(form, boxes(form) | typed)
    assert "new lorebook" in said(added)
    await press(host, added, "Attach to this chat")
    assert "The toll is a song." in await prompt_after(table, "What is the fare?")

    shown = await lore(table, "show", book="notes", entry="toll")
    form = await press(host, shown, "Edit")
    assert boxes(form)["keys"] == "toll, fare, price"
    late = await lore(table, "edit", book="Notes", entry="Toll")
    await table.restart_bot()
    await host.submit_modal(form, boxes(form) | {"content": "The toll is a secret."})
    assert "changed or removed" in said(await host.submit_modal(late, boxes(late)))
    prompt = await prompt_after(table, "Pardon?")
    assert "The toll is a secret." in prompt and "a song" not in prompt


async def test_an_entry_is_written_changed_and_removed_by_arguments(table):
    await table.start()
    await lore(table, "add", book="Oda", content="It always rains.")
    await lore(table, "edit", book="Oda", entry="The bell", keys="gong", secondary="strike")
    prompt = await prompt_after(table, "A bell, and a gong.")
    assert "It always rains." in prompt and EELS not in prompt
    assert EELS in await prompt_after(table, "I strike it.")

    assert await suggested(
        table.host, table.channel, "lore remove", "entry", "the", book="Oda"
    ) == [
        "The river",
        "The bell",
    ]
    await lore(table, "remove", book="Oda", entry="The bell")
    await lore(table, "remove", book="Oda", entry="The river")
    prompt = await prompt_after(table, "I strike the gong.")
    assert EELS not in prompt and "Aske" not in prompt


async def test_editing_an_entry_too_long_for_a_form_keeps_its_content(table):
    await play_with(table, MILL | {"content": "Salt. " * 800 + "The end."})
    form = await lore(table, "edit", book="Valley", entry="The mill")
    changed = await table.host.submit_modal(form, boxes(form) | {"keys": "wheel"})
    assert "The end." in attached(table, changed, "in-full.txt")
    assert "The end." in await prompt_after(table, "The wheel.")


async def test_loading_again_replaces_the_files_entries_and_keeps_those_added_by_hand(table):
    await play_with(table, MILL)
    await lore(table, "add", book="Valley", content="It always rains.")
    await lore(table, "add", book="Oda", content="Oda hums.")
    await table.ada.send(table.channel, "The mill, and the bell.")

    updated = await load(table, MILL | {"content": "The mill grinds bones."})
    assert "Updated" in said(updated) and not buttons(updated)
    await load_card(table, **FERRYWOMAN | {"character_book": None})
    prompt = await prompt_after(table, "Well?")
    assert all(text in prompt for text in ("grinds bones", "It always rains.", "Oda hums."))
    assert "grinds salt" not in prompt and EELS not in prompt


async def test_removing_a_whole_book_asks_first(table):
    await play_with(table, MILL)
    await press(table.host, await lore(table, "remove", book="Valley"), "Cancel")
    assert "grinds salt" in await prompt_after(table, "The mill.")
    await press(table.host, await lore(table, "remove", book="Valley"), "Remove")
    assert "grinds salt" not in await prompt_after(table, "The mill.")
    assert "Valley" not in headings(await lore(table, "list"))
    assert "part of a card" in said(await lore(table, "remove", book="Oda"))


async def test_what_is_not_a_lorebook_changes_nothing(table):
    await table.start()
    before = rows(table)
    assert "card" in said(await lore(table, "load", file=("oda.json", card_json())))
    assert "JSON" in said(await lore(table, "load", file=("a.json", b'{"entries": {')))
    assert "content" in said(await lore(table, "add", book="New", content=" "))
    assert rows(table) == before


async def test_a_big_book_is_paged_and_inspect_attaches_what_it_cannot_show(table):
    title = "A *very* long title " * 12
    await play_with(table, *(MILL | {"comment": title, "content": f"Fact {n}."} for n in range(32)))
    page = await lore(table, "show", book="Valley")
    seen = headings(page)
    while "Next" in buttons(page):
        page = await press(table.host, page, "Next")
        seen += headings(page)
    assert len(set(seen)) == 32
    (last,) = await suggested(
        table.host, table.channel, "lore show", "entry", "[32]", book="Valley"
    )
    assert "Fact 31." in said(await lore(table, "show", book="Valley", entry=last))

    await table.ada.send(table.channel, "The mill.")
    inspected = await table.host.slash(table.channel, "inspect")
    assert attached(table, inspected, "in-full.txt").count("“mill”") == 32
    assert "Ada: The mill." in attached(table, inspected, "prompt.txt")
    assert "Only a host" in said(await table.ada.slash(table.channel, "inspect"))


async def test_entries_that_fire_are_read_in_their_order(table):
    late = {"key": ["mill"], "content": "Read last.", "order": 900}
    await play_with(table, late, {"key": ["mill"], "content": "Read first.", "order": 1})
    prompt = await prompt_after(table, "Is that the mill?")
    assert prompt.index("Read first.") < prompt.index("Read last.")


async def test_an_entry_is_switched_on_and_off(table):
    await play_with(table, MILL | {"disable": True})
    await lore(table, "edit", book="Valley", entry="The mill", enabled=True)
    assert MILL["content"] in await prompt_after(table, "Is that the mill?")
    await lore(table, "edit", book="Valley", entry="The mill", enabled=False)
    assert MILL["content"] not in await prompt_after(table, "The mill, I said.")
