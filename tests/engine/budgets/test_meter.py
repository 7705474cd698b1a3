import asyncio
import threading
from contextlib import AsyncExitStack

import pytest

from engine.budgets.accounts import TOTAL, Holder, read_accounts
from engine.budgets.meter import Budgets
from engine.budgets.pace import acting, excused
from engine.budgets.rules import read_rules
from engine.models.calls import Models, Occasion
from engine.models.provider import Provider
from engine.models.request import ModelError, OverBudget, Request
from engine.store.database import Database
from engine.story.settings import put_server_defaults
from tests.support.clock import Clock, at
from tests.support.model_server import ModelServer, Script, wait_until
from tests.support.table import make_config

REQUEST = Request("lead", [{"role": "user", "content": "word " * 180}], 100)
SERVER = Holder("1", "server")


class Bank:
    """Each call costs 300 tokens."""

    def __init__(self, folder, server, stack) -> None:
        self.folder, self.server, self.stack, self.clock = folder, server, stack, Clock()
        usage = {"prompt_tokens": 200, "completion_tokens": 100}
        server.lead.default = lambda _: Script("Yes.", usage=usage)

    async def process(self, **settings) -> Models:
        self.config = config = make_config(self.folder, self.server, **settings)
        self.db = await Database.open(config.database_url, clock=self.clock)
        self.stack.push_async_callback(self.db.close)
        models = Models(Provider(config), self.db, Budgets(config, self.db))
        self.stack.push_async_callback(models.close)
        return models

    async def account(self, holder: Holder = SERVER):
        async with self.db.read() as tx:
            return (await read_accounts(tx, [holder]))[holder]


@pytest.fixture
async def bank(tmp_path):
    with ModelServer() as server:
        async with AsyncExitStack() as stack:
            yield Bank(tmp_path, server, stack)


def call(models: Models, server: str = "1", *players: str, purpose: str = "reply"):
    return models.call(REQUEST, Occasion(purpose, server, None, None, (), shared_by=players))


async def test_200_calls_at_once_overshoot_by_less_than_one(bank):
    models = await bank.process(server_budget="10k a day")
    ends = await asyncio.gather(*(call(models) for _ in range(200)), return_exceptions=True)
    assert (await bank.account()).day_tokens == 10_200
    assert sum(isinstance(end, OverBudget) for end in ends) == 200 - 34


async def test_two_processes_share_the_counters(bank):
    both = [await bank.process(server_budget="1k a day") for _ in range(2)]
    for models in (*both, *both):
        await call(models)
    with pytest.raises(OverBudget):
        await call(both[1])
    assert (await bank.account()).day_tokens == 1_200


async def test_the_cap_counts_every_server_and_a_model_with_no_price(bank):
    models = await bank.process(monthly_cap="$0.01")
    for server in ("1", "2", "terminal"):
        await call(models, server)
    assert (await bank.account(TOTAL)).month_money == pytest.approx(0.0105)
    with pytest.raises(OverBudget, match="monthly cap is used up") as refusal:
        await call(models, "3")
    assert refusal.value.until == at("2031-02-01 00:00")
    bank.clock.set("2031-02-01 00:01")
    await call(models, "3")


async def test_the_terminal_has_no_budget_and_no_turn_limit(bank):
    models = await bank.process(server_budget="1k a day", turns_per_minute=1)
    for _ in range(6):
        with acting(["ada"]):
            await call(models, "terminal")
    assert len(bank.server.lead.requests) == 6


async def test_a_turn_is_counted_once_and_not_at_all_after_an_outage(bank):
    models = await bank.process(turns_per_minute=1)
    with acting(["ada"]):
        await call(models)
        await call(models)
    with excused(), acting(["ada"]):
        await call(models)
    with acting(["ada", "bob"]):
        await call(models)
    with acting(["bob"]), pytest.raises(OverBudget):
        await call(models)


async def test_a_shared_turn_is_split_to_the_token(bank):
    players = list("abcdefg")
    await call(await bank.process(), "1", *players, "a")
    shares = [(await bank.account(Holder("1", "player", one))).day_tokens for one in players]
    assert (sum(shares), set(shares)) == (300, {42, 43})


async def test_broken_and_interrupted_calls_and_embeddings_are_charged(bank):
    models, spent = await bank.process(), [0]
    occasion = Occasion("reply", "1", None, None, ())
    bank.server.lead.will(Script("Half of", drop=True))
    with pytest.raises(ModelError):
        await models.call(REQUEST, occasion, on_text=lambda _: None)
    spent.append((await bank.account()).day_tokens)
    script = bank.server.lead.will(Script("Late.", gate=threading.Event()))
    task = asyncio.create_task(call(models))
    await wait_until(script.held)
    task.cancel()
    await asyncio.wait([task])
    spent.append((await bank.account()).day_tokens)
    await models.embed("vectors", ["some words"], occasion)
    spent.append((await bank.account()).day_tokens)
    assert spent == sorted(set(spent))


async def test_a_new_time_zone_brings_no_early_reset(bank):
    models = await bank.process()
    await call(models)
    async with bank.db.write() as tx:
        await put_server_defaults(tx, "1", {"time_zone": "Atlantic/Azores"})
    bank.clock.set("2031-01-07 00:10")
    await call(models)
    account = await bank.account()
    assert (account.day_tokens, account.month_tokens) == (300, 600)
    assert account.day_ends == at("2031-01-08 01:00")


async def test_the_forecast_goes_by_the_periods_pace(bank):
    await call(await bank.process(server_budget="450 tokens a day"))
    account, noon = await bank.account(), at("2031-01-06 12:00")
    async with bank.db.read() as tx:
        (standing,) = (await read_rules(tx, bank.config, "1")).standings({SERVER: account}, noon)
    assert standing.forecast(noon) == pytest.approx(600)
    assert standing.runs_out_at(noon) == pytest.approx(at("2031-01-06 18:00"))


async def test_a_quiet_server_waits_for_one_call_of_a_busy_one(bank):
    models, order = await bank.process(calls_at_once=2), []

    async def noted(server: str) -> None:
        await call(models, server)
        order.append(server)

    await asyncio.gather(noted("1"), noted("2"))
    order.clear()
    await asyncio.gather(*(noted("1") for _ in range(30)), noted("2"))
    assert order.index("2") < 10


@pytest.mark.parametrize("purpose", ["sorting", "portrait", "chapter review", "scribe"])
async def test_what_a_command_alone_sets_off_needs_its_players_allowance(bank, purpose):
    models = await bank.process(player_budget="300 tokens a day")
    await call(models, "1", "ada")
    with acting(["ada"]), pytest.raises(OverBudget, match="Your daily allowance"):
        await call(models, "1", "bob" if purpose == "scribe" else "ada", purpose=purpose)


async def test_an_interrupted_stream_is_charged_for_what_it_wrote(bank, monkeypatch):
    async def cut_off(request, *, on_text, **_):
        on_text("word " * 1_000)
        raise asyncio.CancelledError

    models = await bank.process()
    monkeypatch.setattr(models.provider, "complete", cut_off)
    with pytest.raises(asyncio.CancelledError):
        await models.call(REQUEST, Occasion("reply", "1", None, None, ()), on_text=lambda _: None)
    assert (await bank.account()).day_tokens > 1_000
