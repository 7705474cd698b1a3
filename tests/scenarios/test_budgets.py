"""Budgets, the turn limit and allowed servers, as players and admins meet them."""

from dataclasses import replace

import pytest

from engine.budgets.accounts import Holder, read_accounts
from engine.config import Config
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
    assert "money or tokens" in await set_budget(table, "server", "20")
    assert "no play or no limit" in await set_budget(table, "server", "0")
    assert "a day or a month" in await set_budget(table, "server", "5M a week")
    assert "not an amount" in await set_budget(table, "server", "lots")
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


def day_calls(table: Table) -> int:
    return sum(len(model.requests) for model in table.server.days.values())


async def spent_by(table: Table, player) -> int:
    holder = Holder(str(table.guild.id), "player", str(player.id))
    async with table.env.bot.engine.db.read() as tx:
        return (await read_accounts(tx, [holder]))[holder].day_tokens


async def in_a_closed_day(table: Table):
    await table.start()
    message = await table.ada.send(table.channel, "I board.")
    await table.host.slash(table.channel, "day end")
    await table.env.bot.engine.idle()
    return message


async def edit(table: Table, message, text: str) -> None:
    await table.ada.edit(message, text)
    await table.env.settle()
    await table.env.bot.engine.idle()


async def test_an_edit_is_paid_for_by_its_writer_and_past_the_turn_limit_is_rebuilt_later(table):
    await table.restart_bot(turns_per_minute=2)
    message = await in_a_closed_day(table)
    each, ada, host = day_calls(table), *[await spent_by(table, p) for p in (table.ada, table.host)]
    for number in range(5):
        await edit(table, message, f"I board {number} times.")
    assert day_calls(table) == 2 * each
    assert await spent_by(table, table.ada) > ada
    assert await spent_by(table, table.host) == host > 0

    await table.wait_until("2031-01-06 13:00")
    assert day_calls(table) == 3 * each
    assert "I board 4 times." in table.server.days["summary"].last_prompt


async def test_with_no_allowance_an_edit_holds_at_once_and_its_rebuilding_waits(table):
    message = await in_a_closed_day(table)
    await set_budget(table, "each player", "50k")
    await turn(table, 60_000)
    each = day_calls(table)
    await edit(table, message, "I wade.")
    await table.restart_bot()
    await edit(table, message, "I swim.")
    await turn(table, 100, table.bob)
    assert "I swim." in table.lead.last_prompt
    assert "I board." not in table.lead.last_prompt
    assert any("over their limit" in one for one in notices(table))
    assert "is used up" in said(await table.ada.slash(table.channel, "day plan", text="Row"))
    assert day_calls(table) == each

    await table.wait_until("2031-01-06 15:10")
    assert day_calls(table) == 2 * each


async def test_a_host_need_not_wait_for_another_players_allowance(table):
    message = await in_a_closed_day(table)
    await set_budget(table, "each player", "50k")
    await turn(table, 60_000)
    await edit(table, message, "I swim.")
    await table.host.slash(table.channel, "day rebuild")
    assert "I swim." in table.server.days["summary"].last_prompt


async def test_the_cheaper_model_writes_the_first_reply_after_a_restart(table):
    await table.start()
    await table.host.slash(table.channel, "admin budget cheaper", model="side")
    await turn(table, 4_100_000)
    await table.restart_bot()
    await table.ada.send(table.channel, "And on.")
    async with table.env.bot.engine.db.read() as tx:
        calls = metadata.tables["model_calls"]
        replies = await tx.rows(calls.select().filter_by(purpose="reply").order_by(calls.c.id))
    assert [one.model for one in replies] == ["lead", "side"]


async def test_a_budget_that_is_nearly_used_when_it_is_set_warns_at_once(table):
    await table.start()
    await turn(table, 900_000)
    await set_budget(table, "server", "1M")
    assert "1,000,000 tokens is 90% used" in notices(table)[-1]


async def test_by_default_a_players_21st_turn_in_a_minute_is_refused(table):
    # The fixture lifts it.
    await table.restart_bot(turns_per_minute=Config.model_fields["turns_per_minute"].default)
    await table.start()
    for _ in range(20):
        await table.ada.slash(table.channel, "play btw", question="Who is Oda?")
    await table.ada.send(table.channel, "One more.")
    assert len(table.lead.requests) == 20
    assert "20 turns a minute" in notices(table)[-1]


async def test_with_no_allowance_a_narration_is_recorded_only_with_the_next_turn(table):
    await table.start()
    await set_budget(table, "each player", "50k")
    await turn(table, 60_000, table.host)
    await table.host.slash(table.channel, "play narrate", text="Fog falls.")
    assert len(table.scribe.requests) == 1
    await turn(table, 100)
    assert len(table.scribe.requests) == 3
