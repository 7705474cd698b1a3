"""Budgets, the turn limit and allowed servers, as players and admins meet them."""

from dataclasses import replace

import pytest

from engine.errors import NotAllowed
from engine.play import budgeting
from engine.store.schema import metadata
from engine.story.settings import put_server_defaults
from tests.support.clock import at
from tests.support.list_stage import host_at
from tests.support.model_server import Script
from tests.support.play import notices, press, story
from tests.support.table import Table, said


def costing(tokens: int, text: str = "Oda rows.") -> Script:
    return Script(text, usage={"prompt_tokens": tokens - 10, "completion_tokens": 10})


async def set_budget(table: Table, whose: str, amount: str, period: str = "day") -> str:
    given = {"whose": whose, "period": period, "amount": amount}
    return said(await table.host.slash(table.channel, "admin budget set", **given))


async def turn(table: Table, tokens: int, player=None) -> None:
    table.lead.will(costing(tokens))
    await (player or table.ada).send(table.channel, "I row.")


async def test_a_server_is_warned_once_then_refused_and_all_catches_up_at_its_midnight(table):
    await table.start()
    async with table.env.bot.engine.db.write() as tx:
        await put_server_defaults(tx, str(table.guild.id), {"time_zone": "Asia/Tokyo"})
    table.clock.advance(61)
    for tokens in (4_100_000, 100_000, 900_000):
        await turn(table, tokens)
    await table.ada.send(table.channel, "And on?")

    warning, refusal = notices(table)[-2:]
    midnight = f"<t:{at('2031-01-07 00:00+09:00'):.0f}:f>"
    assert "daily budget of 5,000,000 tokens is 82% used" in warning
    assert sum("% used" in one for one in notices(table)) == 1
    assert "is used up" in refusal
    assert midnight in refusal
    assert "What you said is kept" in refusal
    assert (len(table.lead.requests), len(table.scribe.requests)) == (3, 2)

    await table.wait_until("2031-01-07 00:01+09:00")
    assert len(table.scribe.requests) == 3
    await press(table.ada, table.last_post(), "retry")
    assert "And on?" in table.lead.last_prompt


async def test_a_day_that_a_budget_holds_up_is_written_whole_once_it_is_raised(table):
    await table.start()
    await set_budget(table, "this chat", "50k")
    await turn(table, 60_000)
    await table.host.slash(table.channel, "day end")
    told = notices(table)
    for hour in (13, 14, 15, 16):
        await table.wait_until(f"2031-01-06 {hour}:00")
    assert notices(table) == told
    assert not any(model.requests for model in table.server.days.values())

    await set_budget(table, "this chat", "off")
    await table.env.bot.engine.idle()
    await table.env.settle()
    assert len(table.server.days["summary"].requests) == 1
    assert "Day 1" in notices(table)[-1]


async def test_a_plans_outline_waits_for_the_budget_and_is_not_made_without_the_model(table):
    await table.start()
    await set_budget(table, "server", "50k")
    await turn(table, 60_000)
    await table.host.slash(table.channel, "day plan", text="Mend the gate")
    assert "will be written later" in notices(table)[-1]
    await set_budget(table, "server", "1M")
    await table.env.bot.engine.idle()
    assert len(table.server.days["outline"].requests) == 1


async def test_admins_cannot_pass_the_ceiling_and_members_cannot_set_anything(table):
    assert "at most 5,000,000 tokens" in await set_budget(table, "server", "6M")
    assert "not an amount" in await set_budget(table, "server", "20")
    assert "counts money in $" in await set_budget(table, "server", "€5")
    assert "5,000,000" in await set_budget(table, "server", "off")
    assert "no price for lead" in await set_budget(table, "server", "$5", "month")
    with pytest.raises(NotAllowed):
        seat = replace(host_at("1"), manages_server=False)
        await budgeting.set_budget(table.env.bot.engine, seat, "server", "day", "1M")


async def test_one_players_allowance_holds_up_no_one_else(table):
    await table.start()
    await set_budget(table, "each player", "10k")
    await turn(table, 11_000)
    assert len(table.scribe.requests) == 1
    await table.ada.send(table.channel, "More!")
    assert "Your daily allowance of 10,000 tokens is used up" in notices(table)[-1]
    await turn(table, 2_000, table.bob)
    assert len(story(table)) == 3
    assert "of 10,000 tokens" in said(await table.bob.slash(table.channel, "play allowance"))


async def test_the_cheaper_model_writes_near_the_end_and_only_while_it_is_listed(table):
    await table.restart_bot(models="small")
    await table.start()
    refused = await table.host.slash(table.channel, "admin budget cheaper", model="dearest")
    assert "Choose lead, small, side or off" in said(refused)
    await table.host.slash(table.channel, "admin budget cheaper", model="small")
    await turn(table, 4_100_000)
    await turn(table, 100)
    await table.restart_bot(models="")
    await turn(table, 100)
    await turn(table, 100)
    assert [body["model"] for body in table.lead.requests] == ["lead", "small", "lead", "lead"]


async def test_messages_swipes_and_questions_share_one_limit_for_each_player(table):
    await table.restart_bot(turns_per_minute=3)
    await table.start()
    await table.ada.send(table.channel, "One.")
    await table.ada.slash(table.channel, "swipe")
    await table.ada.slash(table.channel, "play btw", question="Who is Oda?")
    await table.ada.send(table.channel, "Four.")
    assert len(table.lead.requests) == 3
    assert "3 turns a minute" in notices(table)[-1]
    table.clock.advance(61)
    await press(table.ada, table.last_post(), "retry")
    assert "Four." in table.lead.last_prompt


async def test_elsewhere_the_bot_says_so_and_stores_nothing(table):
    await table.restart_bot(servers="1")
    assert "not allowed it to play" in said(await table.start())
    await table.ada.send(table.channel, "Just chatting.")
    before = len(notices(table))
    for _ in range(2):
        await table.ada.send(table.channel, f"<@{table.env.bot.user.id}> hello")
    assert len(notices(table)) == before + 1
    assert "servers that my operator allows" in said(await table.ada.user.slash("start", card="x"))
    privacy = await table.ada.slash(table.channel, "chat privacy notice")
    assert "not allowed it to play" not in said(privacy)
    async with table.env.bot.engine.db.read() as tx:
        for name in ("cards", "chats", "inputs", "model_calls"):
            assert not await tx.rows(metadata.tables[name].select())

    await table.restart_bot(servers=f"1,{table.guild.id}")
    await table.start()
    assert len(story(table)) == 1
