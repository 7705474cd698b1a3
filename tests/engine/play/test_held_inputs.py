import pytest

from engine.errors import Stale
from engine.play import playing, rewinding
from tests.support.list_stage import ListStage, host_at
from tests.support.long_chat import start_long_chat
from tests.support.model_server import ModelServer, Script
from tests.support.table import make_config


async def test_undo_offers_no_retry_for_a_message_that_was_deleted_meanwhile(tmp_path):
    seat, stage = host_at("channel", event_id="message"), ListStage()
    with ModelServer() as server:
        engine = await stage.start_engine(make_config(tmp_path, server))
        try:
            await start_long_chat(engine, seat, 1)
            server.lead.will(Script(status=401))
            await playing.say(engine, seat, "I row.")
            await engine.idle()
            await rewinding.roll_back(engine, seat)
            await playing.rewrite(engine, ["message"], "")
            await rewinding.undo(engine, seat)

            with pytest.raises(Stale):
                await playing.retry(engine, seat)
            assert not any(message.button for message in await stage.messages("channel"))
        finally:
            await engine.close()
