from dataclasses import replace

from engine.play import cards, playing, starting, timekeeper
from tests.support.evenings import open_evenings
from tests.support.list_stage import host_at
from tests.support.table import FERRYWOMAN, card_file


async def test_a_quiet_servers_day_does_not_wait_for_all_of_a_busy_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(timekeeper, "REST_SECONDS", 0)
    async with open_evenings(tmp_path, settlements_at_once=1) as game:
        filename, data = card_file(FERRYWOMAN)
        for number, server in enumerate(("busy", "busy", "quiet", "busy", "busy")):
            seat = replace(host_at(f"place {number}"), servers=(server,))
            await cards.load_card(game.engine, seat, data, filename)
            await starting.start_chat(game.engine, seat, FERRYWOMAN["name"])
            await playing.say(game.engine, seat, "I row.")
            await game.idle()
        await game.until("2031-01-07 05:00")
        calls = sorted(await game.rows("model_calls"))
    settled = [row.server_id for row in calls if row.purpose == "summary"]
    assert settled == ["busy", "quiet", "busy", "busy", "busy"]
