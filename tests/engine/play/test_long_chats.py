import pytest

from engine.play import playing, rewinding, state, swipes
from engine.play.access import table_of
from engine.search.view import View
from engine.story import outbox, tree
from engine.story.witness import Viewpoint
from tests.support.adventures import start_adventure_in
from tests.support.evenings import HERE, open_evenings
from tests.support.list_stage import ListStage, host_at
from tests.support.long_chat import most_work, scans, start_long_chat, statements
from tests.support.model_server import ModelServer
from tests.support.table import make_config

pytestmark = pytest.mark.sqlite  # They count the instructions of its query plans.

TURNS = 3000


async def test_no_query_of_ordinary_play_reads_the_whole_chat(tmp_path):
    seat, stage = host_at("channel", event_id="message"), ListStage()
    with ModelServer() as server:
        engine = await stage.start_engine(make_config(tmp_path, server))
        await start_long_chat(engine, seat, TURNS)
        await engine.idle()  # The clock's first round looks at every branch.
        with statements() as seen:
            await playing.say(engine, seat, "I ring the bell.")
            await engine.idle()
            await swipes.swipe(engine, seat)
            await playing.rewrite(engine, ["message"], "I hide the bell.")
            await rewinding.roll_back(engine, seat, 2)
            await rewinding.undo(engine, seat)
            await engine.idle()
            sheet = await state.show_state(engine, seat)
        await engine.close()
    assert (sheet.turn_number, sheet.turns_behind) == (TURNS + 1, 0)
    assert len(seen) > 30
    assert scans(tmp_path / "greenroom.db", seen) == []
    # An index can match every row too. Visiting a row takes more than three instructions.
    hundreds, statement = most_work(tmp_path / "greenroom.db", seen)
    assert hundreds * 100 < 3 * TURNS, statement


async def test_an_adventures_turn_does_not_read_its_old_notices(tmp_path):
    async with open_evenings(tmp_path) as game:
        await start_adventure_in(game, chapter_length=300)
        game.server.lead.will_say(" ".join(f"w{n}" for n in range(300)))
        await game.turn()
        async with game.engine.db.write() as tx:
            branch = (await table_of(tx, host_at(HERE))).branch
            for _ in range(TURNS):
                await outbox.mark_posted(tx, await outbox.announce(tx, branch.id, "table", "Go."))
        with statements() as seen:
            await game.turn()

    hundreds, statement = most_work(tmp_path / "greenroom.db", seen)
    assert hundreds * 100 < 3 * TURNS, statement


async def test_what_a_latecomer_knows_is_bounded_without_reading_it(tmp_path):
    seat, marks = host_at("channel"), [0, *range(335, 350), 3000, 10_000]
    with ModelServer() as server:
        engine = await ListStage().start_engine(make_config(tmp_path, server))
        await start_long_chat(engine, seat, TURNS)
        await engine.idle()
        async with engine.db.read() as tx:
            head = (await table_of(tx, seat)).head
            line = await tree.line(tx, head, from_depth=0)
            with statements() as seen:
                views = [await View.of(tx, head, None, None, Viewpoint(1, n, "gap")) for n in marks]
        await engine.close()

    for view in views:
        assert view.known_depth == max((n.depth for n in line if n.id <= view.known_to), default=1)
    hundreds, statement = most_work(tmp_path / "greenroom.db", seen)
    assert hundreds * 100 < TURNS, statement
