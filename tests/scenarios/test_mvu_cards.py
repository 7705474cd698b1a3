"""A card that keeps variables the MVU way, from its greeting to a host's correction."""

import json

from tests.support.lighthouse import LIGHTHOUSE, entry
from tests.support.panels import boxes, choose, menu, press, prompt_after, words
from tests.support.table import patch


def update(how, path, value=""):
    return {"op": "update_value", "path": path, "how": how, "value": value}


async def variables(table, who=None):
    who = who or table.host
    return await press(who, await who.slash(table.channel, "state"), "Variables")


async def test_the_scribe_keeps_the_variables_and_the_lead_hears_of_changes(table):
    await table.start(LIGHTHOUSE)
    assert table.texts() == ["The lamp is out."]

    table.lead.will_say("She nods.\n<UpdateVariable>_.set('Maren.trust', 99);</UpdateVariable>")
    table.scribe.will_say(
        patch(update("add", "Maren.trust", "3"), update("remove", "Ada.bag.rope"))
    )
    first = await prompt_after(table, "I tie up the lamp.")

    assert table.texts()[-1] == "She nods."
    assert "Variable Maren.trust = 10" in first and "A gale is coming." in first
    assert not any(word in first for word in ("Rises by", "UpdateVariable", "stat_data", "awake:"))
    assert "when Ada helps Maren with the lamp" in table.scribe.last_prompt
    assert "update_value" in json.dumps(table.scribe.requests[-1]["response_format"])

    await prompt_after(table, "Is that better?")
    before, after = (request["messages"] for request in table.lead.requests[-2:])
    assert after[: len(before)] == before
    assert [line for line in after[-1]["content"].splitlines() if "Variable" in line] == [
        "Variable Maren.trust = 13",
        "Variable Ada.bag = {}",
        "Variable Ada.bag.rope is gone",
    ]
    assert "trust: 13" in words(await variables(table, table.ada))

    await table.host.slash(table.channel, "rollback", turns=2)
    assert "trust: 10" in words(await variables(table))
    await table.host.slash(table.channel, "swipe")
    assert table.texts()[0] == "You again!"
    assert "trust: 55" in words(await variables(table))


async def test_a_books_variables_join_a_chat_and_a_host_corrects_them(table):
    await table.start()
    await prompt_after(table, "Hello.")
    assert "update_value" not in json.dumps(table.scribe.requests[-1])

    stock = "Stock:\n" + "".join(f"  crate {n}: {n}\n" for n in range(20))
    book = json.dumps({"name": "Stores", "entries": [entry("[initvar]", stock, enabled=False)]})
    loaded = await table.host.slash(table.channel, "lore load", file=("s.json", book.encode()))
    assert "MVU variables" in words(loaded)
    await table.host.slash(table.channel, "lore attach", book="Stores")
    await prompt_after(table, "What is in the shed?")

    assert menu(await variables(table, table.ada)) == []
    second_page = await press(table.host, await variables(table), "Next")
    form = await choose(table.host, second_page, "Stock.crate 15")
    assert boxes(form) == {"text": "15"}
    assert "crate 15: 7" in words(await table.host.submit_modal(form, {"text": "7"}))
    refused = await table.host.slash(table.channel, "state", correct="stock.crate 1", to="many")
    assert "is not a number" in words(refused)
    assert "Variable Stock.crate 15 = 7" in await prompt_after(table, "Count them.")


async def test_a_variable_is_named_as_it_is_shown_or_by_its_end(table):
    initial = "玛伦:\n  好感度: 10\n  mood: wary\nTom:\n  mood: glad\n"
    await table.start(LIGHTHOUSE | {"character_book": {"entries": [entry("[initvar]", initial)]}})

    async def correct(name, to):
        return words(await table.host.slash(table.channel, "state", correct=name, to=to))

    assert "好感度: 40" in await correct("好感度", "40")
    assert "mood: sour" in await correct("tom › mood", "sour")
    assert "“玛伦.mood”, “Tom.mood”" in await correct("mood", "calm")
