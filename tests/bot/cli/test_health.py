import asyncio
import json
import socket
from types import SimpleNamespace

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families
from structlog.testing import capture_logs

from bot import monitoring
from tests.support.databases import database_url
from tests.support.evenings import open_evenings
from tests.support.freeze import CARD
from tests.support.loopback.process import Bot
from tests.support.loopback.serving import Loopback
from tests.support.loopback.world import wait_for
from tests.support.model_server import ModelServer


@pytest.fixture
def held():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        yield holder


async def test_health_follows_the_process_and_waits_for_its_port(held, tmp_path, monkeypatch):
    monkeypatch.setattr(monitoring, "LOOK_SECONDS", 0.01)
    port, state = held.getsockname()[1], {"connected": True}
    lease = SimpleNamespace(state="acting", lost=asyncio.Event())

    async def until(event):
        async with asyncio.timeout(10):
            while not any(line["event"].startswith(event) for line in logs):  # noqa: ASYNC110
                await asyncio.sleep(0.01)

    async def asked(path="ready"):
        async with aiohttp.request("GET", f"http://127.0.0.1:{port}/health/{path}") as answer:
            return answer.status, (await answer.json())["status"]

    async def serve():
        await until("metrics and health wait")
        held.close()
        await until("serving metrics")
        assert (await asked(), await asked("live")) == ((503, "starting"), (200, "starting"))
        monitoring.attend(game.engine, lease, connected=lambda: state["connected"])
        assert await asked() == (200, "ready")
        lease.state = "standing by"
        assert await asked() == (200, "standing by")
        state["connected"] = False
        assert (await asked(), await asked("live")) == ((503, "unwell"), (200, "unwell"))
        state["connected"], pinged = True, asyncio.Event()

        async def away():
            pinged.set()
            raise ConnectionRefusedError

        monkeypatch.setattr(game.engine.db, "ping", away)
        await pinged.wait()
        assert await asked() == (503, "unwell")
        await game.engine.drain()
        assert await asked() == (503, "draining")

    with capture_logs() as logs:
        async with open_evenings(tmp_path) as game:
            assert not await monitoring.monitored(game.config.changed(monitor=str(port)), serve())
    assert sum(line["log_level"] == "warning" for line in logs) == 1


def test_the_real_bot_is_measured_and_starts_again_after_a_restore(
    greenroom, held, folder, monkeypatch
):
    settings = {"GREENROOM_MONITOR": str(port := held.getsockname()[1])}
    held.close()
    monkeypatch.setattr("engine.store.site.data_folder", lambda: folder)
    monkeypatch.setenv("GREENROOM_MONITOR", str(port))
    monkeypatch.setenv("GREENROOM_DATABASE_URL", url := database_url(folder))
    assert "Nothing answers" in greenroom("health").err
    with Loopback() as discord, ModelServer() as models:
        ada = discord.add_user("Ada")
        channel = discord.add_server("Ferry").add_channel("tales")

        def play(words):
            said = discord.say(ada, channel, words)
            return wait_for(lambda: channel.reply_after(said))

        with Bot(discord, models.url, folder, database_url=url, env=settings) as bot:
            discord.command(
                ada, channel, "start", card=json.loads(CARD.read_bytes())["data"]["name"]
            ).wait()
            play("I feed the canary.")
            well = json.loads(greenroom("health").out)
            assert well == {"status": "ready", "database": True, "gateway": True}
            assert greenroom("backup", "then.db").code == 0
            models.lead.will_say("A reply that the backup never knew.")
            play("I free the canary.")

            counted = asyncio.run(samples(port))
            assert counted["greenroom_turns_total", "replied"] == 2
            assert counted["greenroom_first_text_seconds_count",] == 2
            assert counted["greenroom_model_tokens_total", "prompt", "reply"] > 100
            assert counted["greenroom_discord_requests_total", "POST", "200"] >= 2

            models.lead.will_say("A reply from after the restore.")
            assert greenroom("restore", "then.db", "--yes").code == 0
            wait_for(lambda: any("after the restore" in post.text for post in channel.posts))
            assert models.lead.last_prompt.count("I free the canary.") == 1
            assert "never knew" not in models.lead.last_prompt
            wait_for(lambda: all("never knew" not in post.text for post in channel.posts))
            assert bot.terminate() == 0
    assert "canary" not in bot.log
    assert {json.loads(line)["level"] for line in bot.log.splitlines()} <= {"info", "warning"}


async def samples(port):
    async with aiohttp.request("GET", f"http://127.0.0.1:{port}/metrics") as answer:
        families = text_string_to_metric_families(await answer.text())
    found = (sample for family in families for sample in family.samples)
    return {(one.name, *one.labels.values()): one.value for one in found}
