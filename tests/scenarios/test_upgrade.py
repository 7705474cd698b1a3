"""A database from before there were days opens whole, and plays on."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command

from engine.play import rewinding, state
from engine.store.migrate import alembic_config
from tests.support.evenings import HERE, Evenings
from tests.support.model_server import ModelServer
from tests.support.table import make_config

ROWS = Path(__file__).with_name("format_0001.sql")


def write_old_database(path: Path) -> None:
    database = sa.create_engine(f"sqlite:///{path}")
    with database.begin() as connection:
        command.upgrade(alembic_config(connection), "0001")
    database.dispose()
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(ROWS.read_text(encoding="utf-8"))


@pytest.mark.sqlite
async def test_an_old_chat_is_on_day_one_and_settles_once_it_is_played(tmp_path, logs):
    write_old_database(tmp_path / "greenroom.db")
    with ModelServer() as server:
        game = Evenings(make_config(tmp_path, server), server)
        for place in (HERE, "thread"):
            await game.stage.messages(place)
        await game.start()
        try:
            await game.until("2031-01-07 04:01")
            assert (await game.closed(), game.calls, server.side.requests) == ([], {}, [])
            known = (await game.do(state.show_state)).state
            assert (known.calendar.day, known.time) == (1, "dusk")
            assert known.players["ada"].inventory == {"oar": 1}

            await game.turn()
            assert "I push off." in server.lead.last_prompt
            await game.until("2031-01-08 04:01")
            summary = (await game.days())[0].record.summary
            assert "Oda promises a second crossing." in summary
            assert "The boat leaks." not in summary
            assert (await game.cards(), await game.closed("thread")) == ([1], [])

            await game.do(rewinding.load, "midstream")
            assert (await game.closed(), await game.cards()) == ([], [])
        finally:
            await game.kill()
