import json
import re

import pytest

from engine.files import MAX_FILE_BYTES
from engine.resources import CARDS
from tests.support.discord_sim import picture_of
from tests.support.files import card_json, card_png, lorebook_json, png
from tests.support.panels import (
    buttons,
    choose,
    headings,
    load_card,
    menu,
    other_server,
    press,
    prompt_after,
    rows,
    suggested,
    words,
)
from tests.support.table import FERRYWOMAN, labels, open_table, said

BUNDLED = ["Hetty", "The Long Ebb", "半升镇"]


async def test_each_server_has_the_bundled_cards_and_a_library_of_its_own(table):
    admin, general = await other_server(table)
    await load_card(table)
    await table.host.slash(table.channel, "card remove", name="hetty")
    await table.restart_bot()

    assert headings(await table.host.slash(table.channel, "card list")) == [*BUNDLED[1:], "Oda"]
    assert headings(await admin.slash(general, "card list")) == BUNDLED
    assert await suggested(table.host, table.channel, "card show", "name", "OD") == ["Oda"]
    assert await suggested(table.ada, table.channel, "start", "card", "镇") == ["半升镇"]
    assert await suggested(admin, general, "start", "card", "od") == []
    assert "no card called" in said(await admin.slash(general, "start", card="Oda"))


@pytest.mark.parametrize("stem", ["companion", "adventure", "town"])
async def test_a_bundled_card_plays_with_its_opening_state_and_its_lore(table, stem):
    card = json.loads((CARDS / f"{stem}.json").read_bytes())["data"]
    opening = card["extensions"]["greenroom"]["openings"][0]
    entry = [e for e in card["character_book"]["entries"] if not e.get("secondary_keys")][-1]
    fact = max(re.split(r"\{\{.*?\}\}|\n", entry["content"]), key=len)

    await table.host.slash(table.channel, "start", card=card["name"])
    assert picture_of(table.env, table.last_post())
    assert "{{" not in "".join(table.texts())
    assert opening["place"] in await table.state()

    prompt = await prompt_after(table, entry["keys"][0])
    assert fact in prompt and opening["time"] in prompt and opening["inventory"][0] in prompt
    assert "{{" not in prompt
    assert table.texts()[-1] == "This is reply number 1."
    assert "left out" not in said(await table.host.slash(table.channel, "inspect"))


async def test_loading_again_updates_the_card_in_its_chats_and_keeps_its_picture(table):
    host, channel = table.host, table.channel
    loaded = await host.slash(channel, "card load", file=("oda.png", card_png()))
    await press(host, loaded, "Start here")
    assert "Keeps the ferry." in await prompt_after(table, "Evening.")

    assert "Updated" in said(await load_card(table, "oda", description="Sold the ferry."))
    await table.restart_bot()
    prompt = await prompt_after(table, "Still here?")
    assert "Sold the ferry." in prompt and "Keeps the ferry." not in prompt
    assert "Evening." in prompt
    assert picture_of(table.env, table.last_post())
    assert headings(await host.slash(channel, "card list")) == [*BUNDLED, "oda"]


async def test_a_removed_card_plays_on_in_its_chat_and_can_be_put_back(table):
    host, channel = table.host, table.channel
    await table.start()
    removed = await host.slash(channel, "card remove", name="Oda")
    assert "Silver wakes the eels." in await prompt_after(table, "I ring the bell.")
    assert "no card called" in said(await host.slash(channel, "start", card="Oda"))

    await table.restart_bot()
    await press(host, removed, "Undo")
    assert "Oda" in headings(await host.slash(channel, "card list"))
    assert "The bell" in headings(await host.slash(channel, "lore show", book="Oda"))


async def test_a_removal_is_not_undone_over_a_newer_card_of_that_name(table):
    await load_card(table)
    removed = await table.host.slash(table.channel, "card remove", name="Oda")
    await load_card(table, description="Another Oda.")
    assert "Another card" in said(await press(table.host, removed, "Undo"))
    assert headings(await table.host.slash(table.channel, "card list")) == [*BUNDLED, "Oda"]


async def test_a_bad_file_is_refused_with_its_cause_and_changes_nothing(table):
    await table.start()
    before = rows(table)
    for name, data, cause in [
        ("oda.json", card_json()[:-9], "not valid JSON"),
        ("oda.json", b"", "empty"),
        ("oda.png", png(), "no character data"),
        ("oda.png", card_png()[:60], "cut short"),
        ("oda.json", lorebook_json({"key": ["a"], "content": "b"}), "lorebook"),
        ("oda.json", b" " * (MAX_FILE_BYTES + 1), "too big"),
    ]:
        refusal = said(await table.host.slash(table.channel, "card load", file=(name, data)))
        assert cause in refusal and name in refusal
    assert rows(table) == before


async def test_a_file_that_cannot_be_fetched_is_to_be_sent_again(table, monkeypatch):
    monkeypatch.setattr(table.env.backend.cdn, "get", lambda url: None)
    assert "Attach it again" in said(await load_card(table))


@pytest.mark.parametrize(
    "name", ["Clyde", "here", "**_Oda_** `@everyone`", "Oda of " * 28 + "Aske"]
)
async def test_a_card_with_an_odd_name_is_found_by_autocomplete_and_plays(table, name):
    await load_card(table, name)
    offered = (await suggested(table.host, table.channel, "start", "card"))[-1]
    assert offered[:90] == name[:90]
    assert offered in words(await table.host.slash(table.channel, "card show", name=offered))
    await table.host.slash(table.channel, "start", card=offered)
    await table.ada.send(table.channel, "Hello.")
    assert table.texts() == ["Crossing?", "This is reply number 1."]
    assert table.last_post().webhook_id
    await table.host.slash(table.channel, "start", card=offered)
    assert len(set(await suggested(table.host, table.channel, "chat resume", "name"))) == 2


async def test_a_card_with_no_name_is_called_after_its_file(table):
    await table.host.slash(table.channel, "card load", file=("Mara.json", card_json("")))
    assert "Mara" in headings(await table.host.slash(table.channel, "card list"))


async def test_a_card_too_big_for_the_context_gets_the_numbers(tmp_path, logs):
    async with open_table(tmp_path, context_tokens=4096) as table:
        await table.start()
        loaded = await load_card(table, "Tome", description="The river is long. " * 1200)
        assert "4,096" in said(loaded)
        refusal = said(await press(table.host, loaded, "Start here"))
        assert re.search(r"too big.*\d,\d{3} tokens.*4,096", refusal)
        assert "night ferry" in await prompt_after(table, "Are you still there?")
        assert len(rows(table)["chats"]) == 1


async def test_the_cards_own_instructions_are_used_and_its_notes_are_not(table):
    await table.start()
    role = (await prompt_after(table, "Hello.")).split("\n")[0]
    fields = {
        "system_prompt": "Speak in riddles. {{original}} Never lie.",
        "post_history_instructions": "End on a question to {{user}}.",
        "personality": "Dour.",
        "scenario": "Fog on the water.",
        "mes_example": "<START>\n{{char}}: Coin first.",
        "creator_notes": "Made for a jam.",
        "tags": ["jamtag"],
    }
    assert "Made for a jam." in said(await load_card(table, **FERRYWOMAN | fields))
    prompt = await prompt_after(table, "Hello again.")
    assert prompt.startswith(f"Speak in riddles. {role}")
    for text in (
        "Never lie.",
        "question to Ada.",
        "Dour.",
        "Fog on the water.",
        "Oda: Coin first.",
    ):
        assert text in prompt
    assert "jam" not in prompt + table.scribe.last_prompt


async def test_notes_written_as_a_web_page_are_shown_as_words(table):
    notes = "<style>\np {color: red}\n</style><h1>The <b>night</b> ferry</h1><p>Meet {{char}}.</p>"
    shown = words(await load_card(table, creator_notes=notes))
    listed = words(await table.host.slash(table.channel, "card list"))
    assert "The night ferry" in listed and "Meet Oda." in shown
    assert not re.search("<|color", shown + listed)


async def test_a_card_with_no_greeting_waits_for_the_player(table):
    await table.start({"name": "Oda", "description": "Rows.", "first_mes": ""})
    assert "Oda" in table.last_post().content
    await table.ada.send(table.channel, "Anyone there?")
    assert [m["role"] for m in table.lead.requests[-1]["messages"]] == ["system", "user"]
    assert table.texts()[-1] == "This is reply number 1."


async def test_a_greeting_keeps_tags_that_look_like_our_own(table):
    await table.start({"name": "Oda", "first_mes": "<note>Pay first.</note> She waits."})
    assert table.texts() == ["<note>Pay first.</note> She waits."]


async def test_an_html_greeting_is_shown_as_formatting(table):
    greeting = "<style>b {color: red}</style><div><b>Halt</b>, {{user}}.<script>x()</script></div>"
    await table.start(
        {"name": "Oda", "first_mes": greeting, "alternate_greetings": ["<img src=a>"]}
    )
    assert table.texts() == ["**Halt**, Hana."]
    await table.host.click(table.last_post(), label=labels(table.last_post())[1])
    assert "waiting" in table.last_post().content


async def test_a_big_library_is_paged_in_the_list_and_in_the_picker(table):
    host, channel = table.host, table.channel
    names = [f"Card {number:02}" for number in range(24)]
    for name in names:
        await load_card(table, name, creator_notes="_*" * 200)
    page = await host.slash(channel, "card list")
    seen = headings(page)
    while "Next" in buttons(page):
        page = await press(host, page, "Next")
        seen += headings(page)
    assert seen == BUNDLED + names
    assert len(await suggested(host, channel, "start", "card")) == 25

    stale = await host.slash(channel, "start")
    last = await press(host, await host.slash(channel, "start"), "Next")
    assert menu(last) == names[-2:]
    await choose(host, last, "Card 23")
    assert table.last_post().author.name == "Card 23"

    for name in names[-2:]:
        await host.slash(channel, "card remove", name=name)
    assert menu(await press(host, stale, "Next")) == BUNDLED + names[:-2]


async def test_a_card_with_too_many_greetings_is_refused(table):
    result = await load_card(table, first_mes="Hi.", alternate_greetings=[*map(str, range(200))])
    assert "201 greetings" in said(result)


async def test_a_name_without_a_card_is_not_dropped_in_silence(table):
    await table.start()
    assert "/chat rename" in said(await table.host.slash(table.channel, "start", name="Crossing"))
    assert "/chat rename" not in said(await table.host.slash(table.channel, "start"))
