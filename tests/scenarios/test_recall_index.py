"""Search sees the line that is showing, as its text now stands."""

import asyncio
from typing import NamedTuple

import pytest

from engine.play import days, playing, rewinding, swipes
from engine.play.access import table_of
from engine.search import index
from engine.story import branches, tree
from tests.support.chronicler import reading
from tests.support.evenings import HERE, before_each_statement, open_evenings
from tests.support.list_stage import host_at
from tests.support.recalling import CONTEXT_TOKENS, drift, exchange, search
from tests.support.tavern_chats import bring_in, long_talk


class Words(NamedTuple):
    kept: str
    swiped: str
    undone: str
    edited: str
    instead: str
    deleted: str
    aside: str


ENGLISH = Words("lantern", "otter", "walnut", "dagger", "spoon", "ledger", "comet")
CHINESE = Words("灯笼", "水獭", "核桃", "匕首", "汤勺", "账本", "彗星")


async def found(game, words, **options) -> set[str]:
    texts = [text for word in words for text in await search(game, word, **options)]
    return {word for word in words if any(word in text for text in texts)}


@pytest.mark.parametrize("words", [ENGLISH, CHINESE], ids=["English", "Chinese"])
async def test_text_that_left_the_line_never_returns(game, words):
    await exchange(game, words.kept)
    edited, deleted = await exchange(game, words.edited), await exchange(game, words.deleted)
    await game.thread("aside")
    await exchange(game, words.aside, place="aside")
    await exchange(game, "Go on.", words.swiped)
    assert await found(game, words) == {words.kept, words.edited, words.deleted, words.swiped}
    await game.do(swipes.swipe)
    await exchange(game, words.undone)
    assert await found(game, [words.swiped, words.undone]) == {words.undone}
    await game.do(rewinding.roll_back, 1)
    await exchange(game, "Go on.")
    await playing.rewrite(game.engine, [edited], words.instead)
    await playing.rewrite(game.engine, [deleted], "")
    stored = str([*await game.rows("passages"), *await game.rows("term_pages")])
    assert words.edited not in stored
    assert words.deleted not in stored
    for _ in range(2):
        assert await found(game, words) == {words.kept, words.instead}
        assert await found(game, words, place="aside") == {words.kept, words.instead, words.aside}
        await game.restart()


async def test_an_edit_that_comes_while_its_turn_is_being_indexed_holds(game, monkeypatch):
    message_id = await exchange(game, "I hide the dagger.")
    add, editing = index.add, []

    async def add_late(tx, passages):
        if not editing:
            edit = playing.rewrite(game.engine, [message_id], "I hide the spoon.")
            editing.append(asyncio.create_task(edit))
            await asyncio.wait(editing, timeout=0.05)
        await add(tx, passages)

    monkeypatch.setattr(index, "add", add_late)
    await asyncio.gather(search(game, "hide"), search(game, "hide"))
    await editing[0]
    assert await search(game, "hide", kinds=["input"]) == ["I hide the spoon."]


async def test_a_day_that_is_written_again_takes_the_place_of_the_old(game):
    async def records(word, kinds=("day", "fact")):
        return [text for text in await search(game, word, kinds=kinds) if word in text]

    message_id = await exchange(game, "I show my dagger.", "Oda weighs the blade.")
    game.side["summary"].will_say(reading("Ada showed a dagger, and Oda weighed the blade."))
    await game.until("2031-01-07 05:00")
    assert await records("dagger")
    await playing.rewrite(game.engine, [message_id], "I show my spoon.")
    assert "dagger" not in str(await game.rows("passages"))
    await game.idle()
    assert await records("dagger") == []
    assert await records("blade", ["fact"]) == ["Oda weighs the blade."]

    game.side["summary"].will_say(reading("Ada showed a spoon, and Oda weighed the blade."))
    await game.do(days.rebuild, 1)
    assert await records("blade") == ["Ada showed a spoon, and Oda weighed the blade."]


async def test_a_summary_is_searched_until_its_turns_are_edited(tmp_path, logs):
    async with open_evenings(tmp_path, context_tokens=CONTEXT_TOKENS) as game:
        message_id = await exchange(game, "I show my dagger.")
        game.side["summary"].will_say(reading("Ada showed a dagger as the ferry rope creaked."))
        await drift(game)
        assert await search(game, "dagger", kinds=["summary"])
        await playing.rewrite(game.engine, [message_id], "")
        assert await search(game, "dagger") == []
        await game.idle()


async def test_turns_are_indexed_in_batches_and_a_turn_waits_for_no_backlog(game):
    await exchange(game, "I row.")
    async with game.engine.db.read() as tx:
        table = await table_of(tx, host_at(HERE))
    indexer, seen = game.engine.features.indexer, []
    with before_each_statement(seen.append):
        await indexer.catch_up(table.branch, table.head)
    assert seen == []

    imported = await bring_in(game.engine, host_at("elsewhere"), *long_talk(80))
    async with game.engine.db.read() as tx:
        branch = await branches.get_branch(tx, imported.branch_id)
        head = await tree.get_node(tx, branch.head_id)
    assert await indexer.search(head, "post 77", top=1, seconds=0) == []
    assert indexer.is_behind(head)
    await indexer.catch_up(branch, head)
    (hit,) = await indexer.search(head, "pass post 77", top=1, seconds=0)
    assert (hit.passage.text, hit.passage.order) == ("I pass post 77.", 2 * 77 - 1)
    rows = [row for row in await game.rows("passages") if row.shelf == hit.passage.shelf]
    assert sorted(row.order for row in rows) == list(range(161))
