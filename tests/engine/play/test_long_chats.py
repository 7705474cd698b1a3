from engine.play import playing, rewinding, state, swipes
from tests.support.list_stage import ListStage, host_at
from tests.support.long_chat import most_work, scans, start_long_chat, statements
from tests.support.model_server import ModelServer
from tests.support.table import make_config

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
