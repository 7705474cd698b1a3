"""An adventure's style, which is compiled as each chapter opens."""

import json

import pytest

from tests.support.adventures import (
    chapter_in,
    open_chapter,
    play_chapter,
    start_adventure,
    start_adventure_in,
)
from tests.support.chronicler import question
from tests.support.evenings import HERE
from tests.support.panels import boxes, press, set_to, words

SAMPLE = (
    "The rain had stopped. Mara counted the spoons again, six, always six, and put them back in"
    ' the drawer that would not shut.\n\n"You could sit," her brother said. She did not sit.'
)
TRAITS = json.dumps({"tone": "dry and patient", "diction": "homely", "imagery": "household things"})


async def next_chapter(table) -> None:
    await open_chapter(table.env.bot.engine, table.channel.id, style=None)
    await table.env.settle()


async def test_a_change_waits_for_the_next_chapter_and_the_host_is_told(table):
    await start_adventure(table, style=None, style_rules="No adverbs")
    changed = await set_to(table, "style_rules", "Name every dog")
    await set_to(table, "dialogue_rules", "No semicolons")
    assert "next chapter" in words(changed)

    await table.restart_bot()
    await table.ada.send(table.channel, "I row.")
    assert "No adverbs" in table.lead.last_prompt and "dog" not in table.lead.last_prompt
    shown = words(await table.host.slash(table.channel, "chapter style"))
    assert "No adverbs" in shown and "take effect with the next chapter" in shown

    await next_chapter(table)
    await table.ada.send(table.channel, "I row on.")
    latest = table.lead.last_prompt.rpartition("Style:")[2]
    assert "Name every dog" in latest and "No semicolons" in latest and "adverbs" not in latest
    assert "next chapter" not in words(await table.host.slash(table.channel, "chapter style"))


async def test_a_sample_is_read_once_a_chapter_and_its_profile_comes_first(table):
    await start_adventure(table, style_rules="No adverbs")
    file = ("mine.txt", SAMPLE.replace("\n", "\r\n").encode("utf-16"))
    given = await table.host.slash(table.channel, "chapter style", sample=file)
    assert f"{len(SAMPLE)} characters" in words(given)
    assert boxes(await press(table.host, given, "Writing sample")) == {"sample": SAMPLE}

    table.scribe.will_say(TRAITS)
    await next_chapter(table)
    await table.ada.send(table.channel, "I row.")
    await table.ada.send(table.channel, "I row on.")

    voice, rules, _ = (await chapter_in(table.env.bot.engine, table.channel.id)).style.splitlines()
    assert voice.startswith("Voice (outranks the rest)") and "Dry and patient." in voice
    assert voice in table.lead.last_prompt and rules in table.lead.last_prompt
    assert "spoons" not in table.lead.last_prompt
    assert sum("spoons" in question(body) for body in table.scribe.requests) == 1


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"Too few words.", "too short"),
        (b" \r\n", "is empty"),
        (b"PK\x03\x04\x14\x00\x06\x00", "not plain text"),
        ("雨停了。".encode("gbk") * 20, "not UTF-8"),
    ],
)
async def test_a_file_that_shows_no_style_is_refused_and_the_old_sample_stays(table, data, problem):
    await start_adventure(table, writing_sample=SAMPLE)

    refusal = await table.host.slash(table.channel, "chapter style", sample=("mine.txt", data))
    assert problem in words(refusal)
    kept = await table.host.slash(table.channel, "chapter style")
    assert f"{len(SAMPLE)} characters" in words(kept)


async def test_a_long_sample_is_cut_and_only_hosts_give_one(table):
    await start_adventure(table)
    file = ("novel.txt", f"{SAMPLE}\n\n".encode() * 100)

    assert "host" in words(await table.ada.slash(table.channel, "chapter style", sample=file))
    assert "None" in words(await table.host.slash(table.channel, "chapter style"))
    given = await table.host.slash(table.channel, "chapter style", sample=file)
    assert "The first 3," in words(given)
    form = await press(table.host, given, "Writing sample")
    assert "None" in words(await table.host.submit_modal(form, {"sample": ""}))


async def test_every_fifth_turn_of_a_chapter_restates_the_rules(game):
    async def restating(turns: int) -> list[int]:
        for _ in range(turns):
            await game.turn()
        asked = map(question, game.server.lead.requests[-turns:])
        return [n for n, text in enumerate(asked, 1) if "No adverbs" in text and "Never" in text]

    await start_adventure_in(game, style="No adverbs.")
    assert await restating(12) == [1, 5, 10]
    await open_chapter(game.engine, HERE, style="No adverbs.")
    assert await restating(5) == [1, 5]


async def test_every_fifth_turn_restates_the_anchors(game):
    await start_adventure_in(game)
    await play_chapter(game, "Oda rows Ada over the river, and keeps the silver bell as her fare.")
    for _ in range(6):
        await game.turn()

    asked = map(question, game.server.lead.requests[-6:])
    assert [n for n, text in enumerate(asked, 1) if "Anchor of chapter 1" in text] == [1, 5]
