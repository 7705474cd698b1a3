"""What each release stored and exported opens whole in this one, and plays on."""

import pytest

from engine.play import playing, rewinding, state
from engine.store import backups
from engine.store.site import file_site
from tests.support.evenings import Evenings
from tests.support.frozen import FOLDER, FORMATS, rows_in, thaw
from tests.support.list_stage import host_at
from tests.support.model_server import ModelServer
from tests.support.table import make_config
from tests.support.worlds import bring_in, take_up
from tests.support.written_worlds import book_of

pytestmark = pytest.mark.parametrize("format", FORMATS)


@pytest.mark.sqlite
async def test_an_upgrade_keeps_every_value(format, tmp_path):
    old = thaw(format, tmp_path / "old.db")
    await backups.copy_database(file_site(old), file_site(tmp_path / "new.db"))
    before, after = rows_in(old), rows_in(tmp_path / "new.db")
    assert len(before) > 50
    for name, rows in before.items():
        kept = [{column: row[column] for column in rows[0]} for row in after[name]]
        assert sorted(kept, key=repr) == rows, name


async def test_the_database_plays_on(format, tmp_path, logs):
    with ModelServer() as server:
        game = Evenings(make_config(tmp_path, server), server)
        if game.config.database_url.startswith("sqlite"):
            thaw(format, tmp_path / "greenroom.db")
        else:
            old = file_site(thaw(format, tmp_path / "old.db"))
            await backups.copy_database(old, backups.site_at(game.config.database_url))
        game.clock.set("2031-01-07 12:00")
        await game.start()
        try:
            assert "The water is green." in await book_of(game, "Written")
            server.lead.will_say("Oda waves from the jetty.")
            await playing.say(game.engine, host_at("thread", event_id="new"), "I call across.")
            await game.idle()
            assert "I stay ashore." in server.lead.last_prompt
            assert (await game.shown("reply", "thread"))[-1] == "Oda waves from the jetty."
            await game.do(rewinding.load, "Ashore", place="thread")
            assert "Oda waves from the jetty." not in await game.shown("reply", "thread")
        finally:
            await game.kill()


async def test_the_world_plays_on(format, game):
    await take_up(game, await bring_in(game, FOLDER / format / "world.zip"))
    known = (await game.do(state.show_state)).state
    assert known.calendar.day == 4
    assert known.players["ada"].inventory == {"coin": 10, "rope": 1}
    await game.turn("I row on.")
    assert "The heron leaves." in game.server.lead.last_prompt
