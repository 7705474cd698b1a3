"""`/admin usage` and `/chat cost`."""

from dataclasses import replace
from datetime import date

import pytest

from engine.errors import NotAllowed, PlayError
from engine.models.tables import model_calls
from engine.play import chats, starting, usage
from engine.story.settings import put_server_defaults
from tests.support.clock import at
from tests.support.evenings import open_evenings
from tests.support.list_stage import host_at
from tests.support.model_server import Script
from tests.support.play import open_dm, press
from tests.support.table import answer, labels, said


def spent(prompt, out, cached=0, written=0, **more):
    details = {"cached_tokens": cached, "cache_write_tokens": written}
    counts = {"prompt_tokens": prompt, "completion_tokens": out, "prompt_tokens_details": details}
    return Script("Oda rows on.", usage=counts | more)


async def test_costs_by_chat_and_by_the_servers_days(tmp_path, logs):
    prices = "lead: input 3, cached 0.30, write 3.75, output 15"
    async with open_evenings(tmp_path, prices=prices) as game:
        async with game.engine.db.write() as tx:
            await put_server_defaults(tx, "server", {"time_zone": "Asia/Tokyo", "day_ends": ""})
        game.server.lead.will(spent(100_000, 1_000, 80_000, 10_000))
        await game.turn()
        game.clock.set("2031-01-06 15:01")
        for place, cost in (("attic", 0.5), ("cellar", 0.25)):
            await game.do(starting.start_chat, "Oda", place=place)
            game.server.lead.will(spent(1_000, 10, cost=cost))
            await game.turn(place=place)
        await game.do(chats.delete, confirmed=True, place="cellar")

        seat = replace(host_at("channel"), sees=lambda place: place != "attic")
        report = await usage.of_server(game.engine, seat)

        first = pytest.approx(0.03 + 0.024 + 0.0375 + 0.015)
        assert {(one.kind, one.name): total.cost for one, total in report.by_chat.items()} == {
            ("chat", "Oda"): first,
            ("hidden", ""): 0.5,
            ("deleted", ""): 0.25,
        }
        days = [(day, total.cost) for day, total in report.by_day.items()]
        assert days == [(date(2031, 1, 7), 0.75), (date(2031, 1, 6), first)]
        assert (report.lead.calls, report.lead.cached_share) == (3, 80 / 102)
        assert (report.side.cost, report.total.unpriced) == (None, {"side"})
        assert (await usage.of_server(game.engine, seat, 1)).total.cost == 0.75
        assert (await usage.of_chat(game.engine, seat)).total.cost == first

        member = replace(host_at("channel", name="Bob"), manages_server=False)
        for read in (usage.of_server, usage.of_chat):
            with pytest.raises(NotAllowed):
                await read(game.engine, member)
        with pytest.raises(PlayError, match="1 to 3,660 days"):
            await usage.of_server(game.engine, seat, 10**9)


async def test_what_an_admin_and_a_player_in_a_dm_are_shown(table):
    ada = await open_dm(table)
    assert "No model has been used" in said(await table.host.slash(table.channel, "admin usage"))
    await ada.slash("chat rename", to="Secret crossing")
    table.lead.will(Script("Oda nods.", usage=None), spent(2_000_000, 500, 1_800_000))
    await ada.send_dm("Hello.")
    await table.ada.send(table.channel, "Hello.")

    shown = said(await table.host.slash(table.channel, "admin usage"))
    assert "Chats in DMs\n≈" in shown and "Secret" not in shown
    assert "2.00M in · 90% cached" in shown and "$" not in shown
    assert "`GREENROOM_PRICES`, in the form “lead: input 3" in shown
    assert "1 call with estimated tokens" in shown
    own = said(await ada.slash("chat cost"))
    assert "Secret crossing" in own and "2.00M" not in own
    assert "Only a host" in said(await table.bob.slash(table.channel, "chat cost"))

    await table.restart_bot(prices="lead = 1 / 0.1 / 2")
    async with table.env.bot.engine.db.write() as tx:
        call = (await tx.row(model_calls.select().order_by(model_calls.c.id)))._asdict()
        del call["id"]
        earlier = [call | {"created_at": at(f"2030-12-{day}")} for day in range(20, 30)]
        imported = call | {"server_id": "", "prompt_tokens": 10**9}
        await tx.insert_many(model_calls, [*earlier, imported])
    result = await table.host.slash(table.channel, "admin usage")
    assert "Oda: $0.38+" in said(result) and "2030-12-20" not in said(result)
    assert labels(answer(result).message) == ["All 11 days"]
    assert "2030-12-20" in said(await press(table.host, answer(result), "usage"))
    assert "M in" not in said(await ada.slash("chat cost"))
