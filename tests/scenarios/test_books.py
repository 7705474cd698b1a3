"""`/chat export` as a book."""

import re

import pytest

from bot.discord import interactions
from engine.story import branches, tree
from engine.writing.book import manuscript
from tests.scenarios.test_voices import BRAM
from tests.support.adventures import open_chapter, start_adventure
from tests.support.authoring import CHAPTER, Study, open_study, writing
from tests.support.books import pages_of, story_in
from tests.support.long_chat import prose
from tests.support.play import with_options
from tests.support.table import answer, card_file, said


async def exported(table, format="markdown", **options) -> bytes:
    result = await table.host.slash(table.channel, "chat export", format=format, **options)
    (attachment,) = answer(result).attachments
    return await attachment.read()


async def chapters(table, **options) -> list[manuscript.Chapter]:
    db = table.env.bot.engine.db
    async with db.read() as tx:
        branch = await branches.branch_at(tx, str(table.channel.id))
        head = await tree.get_node(tx, branch.head_id)
    return await manuscript.read_chapters(db.read, head, **options)


async def test_the_book_is_what_the_table_read_and_nothing_else(table):
    await table.start()
    table.lead.will_say(
        with_options("*Oda nods.*\n<status>\nMood: wary\nCoin: 3\n</status>", "Pay", "Swim"),
        "I will hide it.",
        "The coin is good.",
        "The boat lurches.",
        "You drown.",
    )
    await table.ada.send(table.channel, "*waves* <b>Hello</b> (OOC: back in five)")
    await table.ada.slash(table.channel, "play whisper", text="The gold is under the jetty.")
    regretted = await table.bob.send(table.channel, "My number is 555.")
    await table.bob.delete(regretted)
    await table.ada.slash(table.channel, "play roll", dice="1d20")
    await table.ada.send(table.channel, "I fall in.")
    await table.ada.slash(table.channel, "rollback")
    await table.host.slash(table.channel, "day end")
    await table.host.slash(table.channel, "play narrate", text="Snow falls.")

    text = (await exported(table, title="The Crossing")).decode().partition("[cover]:")[0]
    assert "# The Crossing\n" in text and "- Oda\n\n**Players**\n\n- Ada\n\n## Contents" in text
    assert "> **Ada**\n>\n> *waves* &lt;b>Hello&lt;/b>\n\n*Oda nods.*\n\nThe coin" in text
    assert re.search(r"🎲 Ada · 1d20: \d+\n\nThe boat lurches.\n\n## Day 2\n\nSnow falls.", text)
    assert not re.search("Swim|wary|five|jetty|hide it|555|Bob|fall in|drown", text)
    story = story_in(await exported(table, "epub"))
    assert '<blockquote class="player"><p class="name"><strong>Ada' in story
    assert '<p class="roll">Ada · 1d20' in story


async def test_only_a_host_gets_one_and_bad_options_are_refused(table):
    await table.start()
    assert "Only a host" in said(await table.ada.slash(table.channel, "chat export", format="epub"))
    assert "Only a book" in said(await table.host.slash(table.channel, "chat export", by="day"))
    long = await table.host.slash(table.channel, "chat export", format="epub", title="x" * 101)
    assert "100 characters" in said(long)
    undivided = await table.host.slash(table.channel, "chat export", format="epub", by="chapter")
    assert "1 day. This story has no chapters." in said(undivided)


async def test_an_adventure_is_in_chapters_with_no_retracted_reply(table, monkeypatch):
    monkeypatch.setattr(manuscript, "_PAGE_NODES", 2)
    await start_adventure(table)
    table.lead.will_say("Oda rows.")
    await table.ada.send(table.channel, "Row.")
    before = await chapters(table)
    await table.host.slash(table.channel, "chapter end")
    await open_chapter(table.env.bot.engine, table.channel.id)
    table.lead.will_say("Oda lands.", "Spiders pour out.")
    await table.ada.send(table.channel, "Land.")
    await table.ada.send(table.channel, "I lift the plank.")
    await table.bob.slash(table.channel, "play safety")

    prologue, first, second = await chapters(table)
    assert [one.key for one in (*before, second)] == ["prologue", "chapter-1", "chapter-2"]
    assert (first.text, second.title) == (before[1].text, "Chapter 2")
    assert (prologue.first.depth, first.last.id) == (1, second.first.parent_id)
    assert second.text.endswith("Oda lands.")
    assert [one.key for one in await chapters(table, by="day")] == ["day-1"]
    assert ">Chapter 2</a>" in pages_of(await exported(table, "epub"))["contents.xhtml"]


async def test_speakers_in_a_cast_are_named(table):
    await table.start()
    await table.host.slash(table.channel, "card load", file=card_file(BRAM))
    await table.host.slash(table.channel, "chat cast add", card="Bram")
    table.lead.will_say("Aye.")
    await table.ada.send(table.channel, "Bram, is it deep?")
    await table.host.slash(table.channel, "play narrate", text="Snow falls.")
    (day,) = await chapters(table)
    assert day.text.endswith("**Bram**\n\nAye.\n\n* * *\n\nSnow falls.")
    assert day.characters == ("Oda", "Bram")


async def test_author_modes_edits_are_in_the_book_and_bring_no_html(table):
    await start_adventure(table)
    table.lead.will_say("Oda rows.")
    await table.ada.send(table.channel, "Row.")
    await table.host.slash(table.channel, "chat author open")
    rewrite = writing("chapters/chapter-1", "Oda *sculls*. <img src=x> ![a](b)\n```")
    await Study(table, table.channel.threads[-1]).calls(rewrite)
    text = (await exported(table)).decode()
    assert "## Chapter 1\n\nOda *sculls*. &lt;img src=x>\n\n```\n\n```" in text
    by_day = await table.host.slash(table.channel, "chat export", format="epub", by="day")
    assert "only in the book by chapter" in said(by_day)


async def test_what_was_forgotten_is_in_the_book_but_not_in_what_models_read(table):
    await table.start()
    await table.ada.send(table.channel, "My sister is Zinnia. I pay.")
    asked = await table.host.slash(table.channel, "chat memory forget", words="Zinnia")
    await table.host.click(answer(asked), label="Forget it all")
    (known,) = await chapters(table)
    assert "Zinnia" not in known.text and "I pay." in known.text
    assert b"Zinnia" in await exported(table)


async def test_a_chinese_story_makes_a_chinese_book(table):
    await table.start({"name": "阿渡", "first_mes": "*她点点头。*“这个时候过河？”"})
    pages = pages_of(await exported(table, "epub"))
    assert "<dc:language>zh-Hans<" in pages["package.opf"] and "目录" in pages["contents.xhtml"]
    assert 'lang="zh-Hans"' in pages["text-0001.xhtml"] and "第一天" in pages["text-0001.xhtml"]


async def test_every_volume_of_a_long_book_is_delivered(table, monkeypatch):
    monkeypatch.setattr(interactions, "_MOST_UPLOAD_BYTES", 40_000)
    await table.start()
    for number in range(4):
        table.lead.will_say(f"Crossing {number}. {prose(str(number), 110)}")
        await table.ada.send(table.channel, "Row.")
    result = await table.host.slash(table.channel, "chat export", format="markdown")
    messages = [one for one in (result.response, *result.followups) if one and one.attachments]
    files = [one.attachments[0] for one in messages]
    assert len(files) > 1 and f"in {len(files)} volumes" in messages[0].content
    assert [one.filename for one in files] == [f"oda_{n + 1}.md" for n in range(len(files))]
    assert all(one.ephemeral for one in messages) and all(one.size <= 40_000 for one in files)
    text = b"".join([await one.read() for one in files]).decode()
    assert re.findall(r"Crossing (\d)", text) == list("0123")


async def test_a_chat_with_no_greeting_is_only_a_cover(table):
    await table.start({"name": "Oda", "description": "She keeps the ferry, and a secret."})
    result = await table.host.slash(table.channel, "chat export", format="epub")
    pages = pages_of(await answer(result).attachments[0].read())
    assert "only a cover" in said(result) and "secret" not in "".join(pages.values())
    assert set(pages) == {"package.opf", "cover.xhtml", "title.xhtml", "contents.xhtml"}


async def test_a_rewrite_can_title_its_chapter_and_is_exported_from_the_thread(table):
    study = await open_study(table)
    text = "# The *Crossing*\n\n{{char}} rows {{User}} over. ||# She lies.||"
    await study.calls(writing(CHAPTER, text))

    result = await table.host.slash(study.thread, "chat export", format="markdown")
    book = (await answer(result).attachments[0].read()).decode()
    assert "\n## The Crossing\n\nOda rows Ada over. # She lies.\n" in book and "Day 1" not in book
    assert "<mark># She lies.</mark>" in story_in(await exported(table, "epub"))
    assert answer(await table.host.slash(study.thread, "chat export")).attachments


@pytest.mark.parametrize(
    ("opening", "printed"),
    [
        ("### Day 1: Fog", "## Day 1: Fog\n\nOda rows."),
        ("**Day 1**", "## Day 1\n\nOda rows."),
        ("### Day 10", "## Day 1\n\n### Day 10\n\nOda rows."),
        ("||# Not a title||", "## Day 1\n\n\\# Not a title\n\nOda rows."),
    ],
)
async def test_a_chapter_has_one_heading(table, opening, printed):
    await table.start({"name": "Oda", "first_mes": f"{opening}\n\nOda rows."})
    assert f")\n\n{printed}\n" in (await exported(table)).decode()


async def test_every_volume_of_a_long_epub_is_a_book_of_its_own(table, monkeypatch):
    await table.start()
    bare = len(await exported(table, "epub"))
    monkeypatch.setattr(interactions, "_MOST_UPLOAD_BYTES", limit := bare + 36_000)
    for number in range(40):
        table.lead.will_say(f"Crossing {number}. {prose(str(number), 110)}")
        await table.ada.send(table.channel, "Row.")
    result = await table.host.slash(table.channel, "chat export", format="epub")
    messages = [one for one in (result.response, *result.followups) if one and one.attachments]
    volumes = [await one.attachments[0].read() for one in messages]
    assert len(volumes) > 1 and max(map(len, volumes)) <= limit
    told = re.findall(r"Crossing (\d+)", "".join(map(story_in, volumes)))
    assert told == [str(number) for number in range(40)]
