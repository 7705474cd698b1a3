"""History is read when it must be, and only then, whatever fails meanwhile."""

import asyncio
import sqlite3
from contextlib import closing

import aiohttp
import pytest

from bot.discord import missed, setbacks
from bot.discord.client import Greenroom
from engine.outages import NoConnection
from engine.play import places, recovery, screen
from engine.play.table import proxying
from engine.store.database import address
from tests.support.discord_sim import overlapping, until
from tests.support.play import GREETING, latest_input, open_dm, play, reached, story


def reads(table, since: int = 0) -> list[str]:
    made = table.env.http_requests[since:]
    return [one.path for one in made if one.method == "GET" and one.path.endswith("/messages")]


def raising(fault: Exception):
    async def fail(*_, **__):
        raise fault

    return fail


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr(recovery, "FIRST_WAIT_SECONDS", 0.01)
    monkeypatch.setattr(setbacks, "FIRST_RETRY_SECONDS", 0.01)


@pytest.mark.parametrize("fault", [aiohttp.ClientError(), TimeoutError(), KeyError("id")], ids=repr)
async def test_what_a_failed_read_passed_over_outlasts_a_restart(table, monkeypatch, logs, fault):
    await table.start()
    await table.kill_bot()
    await table.ada.send(table.channel, "Missed.")
    with monkeypatch.context() as patch:
        patch.setattr(missed, "said_since", raising(fault))
        patch.setattr(setbacks.Setbacks, "retry", lambda *_: None)
        await table.start_bot()
        await table.ada.send(table.channel, "/roll nonsense")
        await table.ada.send(table.channel, "Live.")
        assert "Ada: Live." in latest_input(table)
        logs.clear()
        await table.kill_bot()
    shown = len(table.posts())
    await table.start_bot(), await table.restart_bot()

    assert "Ada: Missed." in latest_input(table) and "Live." not in latest_input(table)
    assert (len(table.lead.requests), len(table.posts())) == (2, shown + 1)
    assert int((await places.last_heard(table.env.bot.engine)).popitem()[1]) > next(
        one.id for one in table.channel.history() if one.content == "Missed."
    )


async def test_history_that_hangs_holds_up_no_message_twice(table, monkeypatch):
    await table.start()
    await table.kill_bot()
    tries = []

    async def hang(*_, **__):
        tries.append(1)
        yield await asyncio.Event().wait()

    monkeypatch.setattr("discord.TextChannel.history", hang)
    monkeypatch.setattr(missed, "PATIENCE_SECONDS", 0.02)
    monkeypatch.setattr(setbacks.Setbacks, "retry", lambda *_: None)
    await table.start_bot()
    await play(table, "mill", "weir")

    assert (story(table), len(tries)) == ([GREETING, *reached("mill", "weir")], 1)


async def test_an_idle_channel_costs_no_request_at_a_start_and_an_idle_dm_one(table, monkeypatch):
    monkeypatch.setattr(missed, "_READ_BACK_ANYWAY", 0)
    await table.start()
    ada = await open_dm(table)
    await play(table, "mill")
    await ada.send_dm("Hello.")
    await table.env.bot.drain()
    so_far = len(table.env.http_requests)
    await table.restart_bot()
    assert [path.split("/")[-2] for path in reads(table, so_far)] == [str(ada.dm_channel.id)]

    await table.kill_bot()
    await ada.send_dm("Anyone there?")
    await table.start_bot()
    assert "Anyone there?" in latest_input(table)


async def test_an_outage_costs_channels_with_no_chat_nothing(table, monkeypatch, logs, hasty):
    bystanders = table.guild.create_text_channel("general")
    await table.start()
    so_far = len(table.env.http_requests)
    with overlapping(table.env), monkeypatch.context() as patch:
        patch.setattr(proxying, "known_in", raising(NoConnection()))
        patch.setattr(recovery.Recovery, "_probe", lambda _: asyncio.sleep(0, NoConnection()))
        await table.bob.send(bystanders, "Pizza?")
        await table.ada.send(table.channel, "I knock.")
        await until(lambda: "my database" in table.texts()[-1])
    await until(lambda: table.lead.requests and "my database" not in "".join(table.texts()))

    assert "Ada: I knock." in latest_input(table)
    assert not table.posts(bystanders)
    assert {path.split("/")[-2] for path in reads(table, so_far)} == {str(table.channel.id)}
    logs.clear()


async def test_a_fault_of_ours_is_told_only_where_there_is_a_chat(table, monkeypatch, logs):
    bystanders = table.guild.create_text_channel("general")
    await table.start()
    monkeypatch.setattr(proxying, "known_in", raising(ZeroDivisionError()))
    await table.bob.send(bystanders, "Pizza?")
    await table.ada.send(table.channel, "I knock.")

    assert len(table.posts()) == 2 and not table.posts(bystanders)
    assert sum(line["log_level"] == "error" for line in logs) == 2
    logs.clear()


async def test_an_apology_made_before_a_restart_is_taken_back(table, monkeypatch):
    await table.start()
    monkeypatch.setattr(recovery.Recovery, "afterwards", lambda *_: None)
    await table.env.bot.engine.stage.apologise(str(table.channel.id), "full")
    await table.env.settle()
    assert "no room" in table.texts()[-1]
    await table.restart_bot()
    assert table.texts() == [GREETING]


@pytest.mark.sqlite
async def test_a_restore_takes_down_only_the_reply_with_buttons(table):
    await table.start()
    path = address(table.config.database_url).database
    with closing(sqlite3.connect(path)) as live, closing(sqlite3.connect(":memory:")) as backup:
        live.backup(backup)
        await play(table, "mill", "weir")
        forgotten = table.posts()[1:]
        await table.kill_bot()
        with backup:
            now = forgotten[-1].created_at.timestamp() + 0.001
            backup.execute("INSERT INTO restores (restored_at) VALUES (?)", [now])
        backup.backup(live)
    await table.start_bot()

    showing = {one.id for one in table.posts()}
    assert [one.id in showing for one in forgotten] == [True, False]


async def test_a_twin_left_by_a_look_that_failed_is_looked_for_again(table, monkeypatch):
    await table.start()
    record_posts, cut, retries = screen.record_posts, [], []

    async def die_at_the_reply(core, posts):
        if any(post.kind in ("draft", "reply") and post.status == "live" for post in posts):
            cut.extend(posts)
            await asyncio.Event().wait()
        await record_posts(core, posts)

    with overlapping(table.env), monkeypatch.context() as patch:
        patch.setattr(screen, "record_posts", die_at_the_reply)
        await table.ada.send(table.channel, "Hello.")
        await until(lambda: cut)
        await table.kill_bot()
    with overlapping(table.env), monkeypatch.context() as patch:
        patch.setattr(missed, "posted_since", raising(aiohttp.ClientError()))
        patch.setattr("bot.discord.backlog.Backlog.catch_up", lambda *_: asyncio.sleep(0))
        patch.setattr(setbacks.Setbacks, "retry", lambda *given: retries.append(given[-1]))
        await table.start_bot()
        await until(lambda: len(table.posts()) == 3)
    await retries[0]()
    assert len(table.posts()) == 2
    assert str(table.last_post().id) != cut[0].message_id


async def test_a_start_that_fails_to_take_up_its_work_tries_again(table, monkeypatch, logs, hasty):
    resume, faults = Greenroom._resume, [ZeroDivisionError()]

    async def failing_once(client):
        if faults:
            raise faults.pop()
        await resume(client)

    monkeypatch.setattr(Greenroom, "_resume", failing_once)
    await table.restart_bot()
    assert await until(lambda: table.env.bot.engine.served.places("1")) and not faults
    logs.clear()
