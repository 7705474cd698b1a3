"""`/chat cast promote`: someone who appears in play gets a card."""

import json

import pytest

from engine.cards.picture import plain_picture
from engine.memory import indexing_turns
from engine.search.tables import passages
from engine.story.tables import nodes
from engine.story.tree import Node
from tests.support.discord_sim import picture_of
from tests.support.model_server import Script
from tests.support.panels import buttons, load_card, press, rows, suggested, words
from tests.support.presets import preset
from tests.support.table import patch

PORTRAYAL = json.dumps({"description": "Tilly Reed is a lamplighter.", "personality": "Brisk."})
TILLY = {"character": "Tilly Reed"}


@pytest.fixture
async def quay(table):
    """Tilly comes, hears one thing, goes, misses another, and comes back."""
    await table.start()
    about = {"op": "describe_character", **TILLY}
    comes, goes = {"op": "enter", **TILLY}, {"op": "leave", **TILLY}
    table.lead.will_say(
        'Tilly Reed lifts a lamp. "Oil is {{user}}\'s problem, dearie."\nOda nods. "Evening."',
        "Tilly Reed takes her lamp indoors.",
        "Oda grins. Tilly Reed will never find the jetty.",
        "Tilly Reed comes back out.",
    )
    table.scribe.will_say(
        patch(
            comes,
            about | {"aspect": "goals", "text": "to buy the lighthouse"},
            about | {"aspect": "secret", "text": "she waters the oil"},
        ),
        patch(goes),
        patch(),
        patch(comes),
    )
    for text in ("Who is that?", "My boat is the Heron.", "The gold is under the jetty.", "Hush."):
        await table.ada.send(table.channel, text)
    return table


async def promote(table, name="tilly", **more):
    return await table.host.slash(table.channel, "chat cast promote", name=name, **more)


async def test_she_keeps_her_words_and_what_she_witnessed_and_speaks_for_herself(quay):
    assert await suggested(quay.host, quay.channel, "chat cast promote", "name") == ["Tilly Reed"]
    quay.scribe.will_say(PORTRAYAL)
    shown = words(await promote(quay, picture=("tilly.png", plain_picture("Tilly"))))
    asked = quay.scribe.last_prompt

    assert "lifts a lamp" in asked and "buy the lighthouse" in asked
    assert not any(text in asked + shown for text in ("jetty", "waters the oil", "Evening"))
    assert "is a lamplighter" in shown and "dearie" in shown and "Remembers 1 turn" in shown

    await quay.ada.send(quay.channel, "Tilly, what is my boat called?")
    sent, post = quay.lead.last_prompt, quay.last_post()
    assert post.author.name == "Tilly Reed" and picture_of(quay.env, post)
    assert "is a lamplighter" in sent and "Heron" in sent and "jetty" not in sent
    assert "Oil is Ada's" not in sent
    await quay.ada.send(quay.channel, "Oda, row.")
    assert "Heron" in quay.lead.last_prompt and "jetty" in quay.lead.last_prompt


async def test_promoted_again_she_is_written_without_what_was_forgotten(quay):
    quay.scribe.will_say(PORTRAYAL)
    assert "dearie" in words(await promote(quay))
    asked = await quay.host.slash(quay.channel, "chat memory forget", words="dearie")
    await press(quay.host, asked, "Forget it all")
    await quay.host.slash(quay.channel, "chat cast remove", name="Tilly Reed")
    quay.scribe.will_say(PORTRAYAL)
    assert "is a lamplighter" in words(await promote(quay))
    await quay.host.slash(quay.channel, "chat cast back", name="Tilly Reed")

    await quay.ada.send(quay.channel, "Tilly, hello.")
    assert quay.last_post().author.name == "Tilly Reed" and "dearie" not in quay.lead.last_prompt


async def test_a_newcomer_who_joins_with_her_is_not_told_what_she_is(quay):
    quay.scribe.will_say(PORTRAYAL)
    await promote(quay)
    await load_card(quay, "Bram")
    await quay.host.slash(quay.channel, "chat cast add", card="Bram")
    await quay.ada.send(quay.channel, "Tilly, Bram, hello.")

    assert quay.last_post().author.name == "Bram"
    assert "lamplighter" not in quay.lead.last_prompt and "Heron" not in quay.lead.last_prompt


async def test_without_a_model_the_card_is_made_of_the_story_and_goes_with_the_chat(quay):
    quay.scribe.will(Script(status=401))
    shown = words(await promote(quay))

    assert "lifts a lamp" in shown and "No model wrote this card" in shown
    assert "Tilly" not in words(await quay.host.slash(quay.channel, "card list"))
    asking = await quay.host.slash(quay.channel, "chat delete")
    await press(quay.host, asking, next(iter(buttons(asking))))
    assert "dearie" not in repr(rows(quay))


async def test_an_admin_can_put_the_card_in_the_library(quay):
    quay.scribe.will_say(PORTRAYAL)
    await press(quay.host, await promote(quay), "Put in the library")
    await quay.host.slash(quay.channel, "start", card="Tilly Reed")

    assert quay.last_post().author.name == "Tilly Reed"


async def test_refusals_cost_no_model_call(quay):
    calls = len(quay.scribe.requests)

    assert "Those without a card: Tilly Reed" in words(await promote(quay, "Zebedee"))
    assert "already in the cast" in words(await promote(quay, "Oda"))
    assert "no picture" in words(await promote(quay, picture=("tilly.png", b"words")))
    assert len(quay.scribe.requests) == calls


async def test_with_a_preset_she_remembers_at_once(quay):
    await quay.host.slash(
        quay.channel,
        "admin preset load",
        file=("Mine.json", json.dumps(preset("chatHistory")).encode()),
    )
    await quay.host.slash(quay.channel, "chat preset use", name="Mine")
    await quay.ada.send(quay.channel, "My dog is Biscuit.")
    quay.scribe.will_say(PORTRAYAL)
    await promote(quay)
    await quay.ada.send(quay.channel, "Tilly, what is my boat called?")

    assert "<character>" not in (sent := quay.lead.last_prompt)
    assert "Heron" in sent and "Biscuit" in sent and "jetty" not in sent


async def test_what_she_witnessed_is_indexed_as_hers(quay):
    async def hers():
        async with quay.env.bot.engine.db.read() as tx:
            found = await tx.rows(passages.select().filter_by(kind="input"))
        return {row.text for row in found if len(row.audience or ()) == 3}, len(found)

    async def index():
        engine = quay.env.bot.engine
        async with engine.db.read() as tx:
            head = await tx.first(Node, nodes.select().order_by(nodes.c.id.desc()))
        async with engine.db.write() as tx:
            await indexing_turns.index_stale(tx, head.chat_id)
            await indexing_turns.index_next(tx, head, most=50)

    await index()
    assert await hers() == (set(), 4)
    quay.scribe.will_say(PORTRAYAL)
    await promote(quay)
    await index()

    assert await hers() == ({"My boat is the Heron."}, 4)


async def test_she_is_not_told_a_closed_days_scene_that_she_saw_only_the_end_of(table):
    await table.start()
    await table.host.slash(table.channel, "chat cast narrator")
    table.lead.will_say("Hush.", "Tilly Reed lifts a lamp.")
    table.scribe.will_say(patch(), patch({"op": "enter", **TILLY}), patch())
    for text in ("The gold is under the jetty.", "Who is that?", "Good night."):
        await table.ada.send(table.channel, text)
    await table.host.slash(table.channel, "day end")
    await table.ada.send(table.channel, "My boat is the Heron.")
    shown = words(await promote(table))
    await table.ada.send(table.channel, "Tilly, hello.")

    assert "Remembers 1 turn" in shown and table.last_post().author.name == "Tilly Reed"
    assert "Heron" in table.lead.last_prompt and "jetty" not in table.lead.last_prompt


async def test_someone_of_a_storytellers_card_keeps_its_line_on_them(table):
    await table.host.slash(table.channel, "start", card="半升镇")
    await table.host.slash(table.channel, "state", correct="present", to="老裘")
    table.scribe.will(Script(status=401))
    shown = words(await promote(table, "麻桂香"))
    assert any("away for now" in text for text in table.texts())
    await table.host.slash(table.channel, "chat cast back", name="桂香")
    await table.ada.send(table.channel, "桂香，豆腐多少钱？")

    assert "六十二，开豆腐坊" in shown and "推不动磨" not in shown
    assert table.last_post().author.name == "麻桂香"
    await table.ada.send(table.channel, "我走到桥头。")
    assert table.last_post().author.name == "半升镇"
