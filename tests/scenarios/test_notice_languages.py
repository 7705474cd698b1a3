"""Notices in a chat that is in Chinese, while its players' Discord is in English."""

from tests.support.authoring import open_study
from tests.support.company import later, seated, the
from tests.support.table import text_of


async def _in_chinese(table) -> None:
    await table.host.slash(table.channel, "settings", setting="locale", value="chinese")


async def test_the_table_waits_and_goes_on_in_the_chats_language(table):
    ada, _, _ = await seated(table, "Ada", "Bob", "Cy", turns="in rounds")
    await _in_chinese(table)
    await ada.send(table.channel, "I wave.")
    assert "Waiting" not in the(table, "⏳").content

    await later(table, 301)

    assert "时间到，故事不等Bob和Cy了。" in the(table, "⌛").content


async def test_author_mode_closes_in_the_chats_language(table):
    study = await open_study(table)
    await _in_chinese(table)

    await table.host.slash(table.channel, "chat author close")

    assert "关闭了作者模式" in text_of(table.posts(study.thread)[-1])
