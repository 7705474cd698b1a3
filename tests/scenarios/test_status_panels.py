"""A status block is an embed under its reply, and no part of later prompts."""

import pytest

from tests.scenarios.test_cast import BOTH, BRAM, cast, load
from tests.scenarios.test_preset_play import ORDER, use
from tests.support.discord_sim import deny_bot
from tests.support.evenings import open_evenings
from tests.support.model_server import Script
from tests.support.play import controls, with_options
from tests.support.presets import preset
from tests.support.recalling import CONTEXT_TOKENS, drift, search
from tests.support.remembering import forget_all
from tests.support.table import FERRYWOMAN, text_of

PROSE = "Oda ties up the boat."
BLOCK = "<status>\nLamp oil: 7/10\nAda: tired\n</status>"
REPLY = f"{PROSE}\n\n{BLOCK}"
FIELDS = [("Lamp oil", "7/10"), ("Ada", "tired")]


def fields(post):
    return [(field.name, field.value) for embed in post.embeds for field in embed.fields]


async def reply(table, text, said="Hello."):
    table.lead.will_say(text)
    await table.ada.send(table.channel, said)
    return table.last_post()


@pytest.mark.parametrize("tools", ["", "lead"])
async def test_a_panel_is_drawn_and_only_the_scribe_reads_it(table, tools):
    await table.restart_bot(tools=tools)
    await table.start()
    post = await reply(table, REPLY)
    assert (post.content, fields(post)) == (PROSE, FIELDS)
    assert "Lamp oil: 7/10" in table.scribe.last_prompt

    await reply(table, "Rain.")
    assert PROSE in table.lead.last_prompt and "Lamp oil" not in table.lead.last_prompt
    assert fields(table.posts()[-2]) == FIELDS


async def test_a_greetings_folded_block_is_a_panel(table):
    greeting = "船来了。\n\n<details><summary>状态栏</summary>\n地点：渡口<br>好感度：5</details>"
    await table.start(FERRYWOMAN | {"first_mes": greeting})
    post = table.last_post()
    assert (post.content, post.embeds[0].title) == ("船来了。", "状态栏")
    assert fields(post) == [("地点", "渡口"), ("好感度", "5")]
    await reply(table, "Rain.")
    assert "好感度" not in table.lead.last_prompt and "好感度" in table.scribe.last_prompt


async def test_a_panel_alone_shows_and_its_input_stays_in_the_history(table):
    await table.start()
    post = await reply(table, BLOCK, "Show my sheet.")
    assert (post.content, fields(post)) == ("", FIELDS)
    await reply(table, "Rain.")
    assert "Show my sheet." in table.lead.last_prompt and "Lamp oil" not in table.lead.last_prompt


async def test_no_draft_shows_the_markup(table):
    await table.start()
    table.lead.will(Script(f"{REPLY}\nRain falls. It is cold. "))
    await table.ada.send(table.channel, "Hello.")
    sent = str(list(table.env.http_requests))
    assert "Rain falls." in sent and "<status" not in sent


async def test_long_options_and_a_panel_both_show(table):
    await table.start()
    options = [f"Take road {n}, " + "past the old mill " * 8 for n in range(3)]
    post = await reply(table, with_options(REPLY, *options))
    assert fields(table.posts()[-2]) == FIELDS
    assert "Take road 2" in text_of(post) and len(controls(post, "option")) == 3
    await reply(table, "Rain.")
    assert fields(table.posts()[1]) == FIELDS and len(table.posts()) == 3


@pytest.mark.parametrize("denied", [(), ("manage_webhooks",), ("manage_webhooks", "embed_links")])
async def test_a_huge_panel_loses_nothing_and_its_text_stays_text(table, denied):
    deny_bot(table.channel, *denied)
    await table.start()
    lines = [f"Item {n}: {'🪢 rope ' * 12}end{n}" for n in range(26)]
    lines += ["Note: [a](http://x.test) <@1>", "Long: " + "word " * 250 + "last"]
    await reply(table, "Waves. " * 260 + "\n<status>\n" + "\n".join(lines) + "\n</status>")
    shown = "\n".join(text_of(post) + str(fields(post)) for post in table.posts())
    assert all(f"end{n}" in shown for n in range(26)) and "word last" in shown
    assert "\\[a]" in shown and "\\<@1>" in shown and "Embed Links" not in shown


async def test_each_of_a_cast_has_their_own_panel(table):
    await table.start()
    await load(table, BRAM)
    await cast(table, "add", card="Bram")
    table.lead.will_say(REPLY, "Bram shrugs.\n\n[Mood: sour | Gold: 2]")
    await table.ada.send(table.channel, BOTH)
    assert list(map(fields, table.posts()[-2:])) == [FIELDS, [("Mood", "sour"), ("Gold", "2")]]
    assert PROSE in table.lead.last_prompt and "Lamp oil" not in table.lead.last_prompt


async def test_a_continued_reply_has_one_panel_under_all_its_prose(table):
    await table.start()
    await reply(table, REPLY)
    table.lead.will_say(f"Rain falls.\n{BLOCK.replace('7', '6')}")
    await table.ada.slash(table.channel, "continue")
    post = table.last_post()
    assert post.content == f"{PROSE}\n\nRain falls."
    assert fields(post) == [("Lamp oil", "6/10"), ("Ada", "tired")]


async def test_a_presets_request_keeps_the_block_until_it_is_forgotten(game):
    await use(game, preset(ORDER))
    game.server.lead.will_say(f"{PROSE}\n<status>\nPassword: swordfish\nHP: 9\n</status>")
    await game.turn()
    await game.turn()
    assert "<status>\nPassword: swordfish\nHP: 9\n</status>" in game.server.lead.last_prompt
    await forget_all(game, "swordfish")
    await game.turn()
    assert "<status>\nHP: 9\n</status>" in game.server.lead.last_prompt


async def test_summaries_and_recall_hold_no_panel(tmp_path, logs):
    async with open_evenings(tmp_path, context_tokens=CONTEXT_TOKENS) as game:
        game.server.lead.will_say(REPLY)
        await game.turn()
        await drift(game)
        await drift(game)
        summarised = str(game.side["summary"].requests)
        assert PROSE in summarised and "Lamp oil" not in summarised
        assert (await search(game, "ties up the boat"))[0] == PROSE
