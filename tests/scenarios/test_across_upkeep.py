"""Memory across chats when chats are long, or are changed while they are played."""

import asyncio
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from engine.memory.across import note, stretches
from engine.memory.across.acquaintances import find_acquaintance
from engine.models.tables import call_texts, model_calls
from engine.play import acquaintance, chats, playing, swipes
from engine.story.chats import held_edition
from tests.scenarios.test_across_chats import DOG, FEAR, Play
from tests.support.evenings import failing, held
from tests.support.long_chat import statements
from tests.support.model_server import prompt_of


@pytest.fixture
def play(game) -> Play:
    return Play(game)


@pytest.fixture
def short_stretches(monkeypatch):
    monkeypatch.setattr(stretches, "STRETCH_NODES", 2)
    monkeypatch.setattr(stretches, "MOST_NODES", 3)
    monkeypatch.setattr(stretches, "MOST_STRETCHES", 3)


async def test_a_long_chat_is_read_from_its_start_at_first_and_after_an_edit(play, short_stretches):
    await play.start("a")
    await play.say("a", DOG)
    await play.say("a", "Helo there.")
    slip = play.message_id
    for text in (*["Hi."] * 5, FEAR):
        await play.say("a", text)
    await play.start("b")
    await play.carry("b")
    assert "Crumpet" in await play.say("b")
    assert len(play.recapper.requests) == stretches.MOST_STRETCHES

    await playing.rewrite(play.game.engine, [slip], "Hello there.")
    await play.game.idle()
    prompt = await play.say("b")
    assert "Crumpet" in prompt
    assert "deep water" in prompt
    assert "Helo" not in prompt
    assert sum(DOG in prompt_of(request) for request in play.recapper.requests) == 2


async def test_erased_words_do_not_return_with_another_take_or_a_late_reply(play):
    await play.start("a")
    await play.carry("a")
    await play.say("a", DOG)
    await play.do(acquaintance.erase, "a", confirmed=True)
    await play.do(swipes.swipe, "a")
    await play.start("b")
    with failing(play.lead):
        assert "Crumpet" not in await play.say("b", FEAR)
    await play.do(acquaintance.erase, "b", confirmed=True)
    await play.do(playing.retry, "b")
    await play.say("b", "I carry a brass lantern home.")

    await play.start("c")
    prompt = await play.say("c")
    assert "brass lantern" in prompt
    assert "deep water" not in prompt


async def test_erasing_clears_what_tools_gave_from_the_log(play):
    await play.left_after(DOG)
    await play.say("b")
    logged = (await play.game.rows("call_texts"))[-1].call_id
    async with play.game.engine.db.write() as tx:
        await tx.update(model_calls, logged, rounds=1)
        await tx.run(call_texts.update().filter_by(call_id=logged).values(prompt="Crumpet, a dog"))
    await play.do(acquaintance.erase, "b", confirmed=True)
    assert logged not in [row.call_id for row in await play.game.rows("call_texts")]


async def test_a_reply_under_way_keeps_no_copy_of_a_chat_that_is_deleted_meanwhile(play):
    await play.left_after(DOG)
    async with held(play.lead, play.say("b")):
        await chats.delete(play.game.engine, play.seat("a"), confirmed=True)

    assert "Crumpet" in play.lead.last_prompt
    assert not await play.tables_holding("Crumpet")
    assert not await play.game.rows("unswept_chats")


@pytest.mark.sqlite
async def test_copies_are_found_without_reading_the_turns_that_hold_none(play):
    await play.left_after(DOG)
    await play.say("b")
    with statements() as seen:
        await chats.delete(play.game.engine, play.seat("a"), confirmed=True)

    with closing(sqlite3.connect(sa.make_url(play.game.engine.db.where).database)) as connection:
        plans = [
            str(connection.execute(f"EXPLAIN QUERY PLAN {sql}", values).fetchall())
            for sql, values in seen.items()
            if "LIKE" in sql
        ]
    assert len(plans) == 2
    assert all("_copies" in plan for plan in plans), plans


async def test_the_handbook_is_searched_only_for_words_that_the_prompt_lacks(play, monkeypatch):
    async def searches(text: str) -> bool:
        seen = []
        indexer = play.game.engine.features.indexer
        with pytest.MonkeyPatch.context() as patch:
            search = indexer.search_shelf
            patch.setattr(
                indexer, "search_shelf", lambda *a, **k: seen.append(a) or search(*a, **k)
            )
            await play.say("c", text)
        return bool(seen)

    monkeypatch.setattr(note, "NOTE_CHATS", 1)
    await play.left_after(DOG)
    await play.say("b", FEAR)
    await play.start("c")
    assert not await searches("Thanks, good night.")
    assert not await searches("I mend the torn sail with tarred twine.")
    assert not await searches("Am I afraid of deep water?")
    assert await searches("Do you remember my dog Crumpet?")
    assert "three-legged" in play.lead.last_prompt
    assert not await searches("Do you remember my dog Crumpet?")


@pytest.mark.postgres
async def test_on_postgres_edits_deletion_and_erasure_do_not_deadlock_with_a_recap(play):
    engine = play.game.engine
    await play.left_after(DOG)
    edited = play.message_id
    assert "Crumpet" in await play.say("b", FEAR)
    assert "deep water" in await play.say("a") + await play.say("a")
    told = max(row.id for row in await play.game.rows("chats"))
    (known,) = await play.game.rows("acquaintances")

    async def against_a_recap(change) -> None:
        async with engine.db.write() as tx:
            await held_edition(tx, told)
            changing = asyncio.create_task(change)
            await asyncio.wait([changing], timeout=0.5)
            await find_acquaintance(tx, known.card_id, known.player_id, lock=True)
        await changing
        await play.game.idle()

    await against_a_recap(playing.rewrite(engine, [edited], "I carry a brass lantern home."))
    assert not await play.tables_holding("Crumpet")
    assert "brass lantern" in await play.say("b")
    await against_a_recap(chats.delete(engine, play.seat("a"), confirmed=True))
    assert not await play.tables_holding("brass lantern")
    await against_a_recap(acquaintance.erase(engine, play.seat("b"), confirmed=True))
    assert not await play.game.rows("recaps")
