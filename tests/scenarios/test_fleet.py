"""Several real processes on one database, seen from Discord."""

import threading

import pytest

from tests.support.databases import database_url, postgres_url
from tests.support.fleet import open_fleet
from tests.support.loopback import BOT_ID
from tests.support.model_server import Script

PLAY = (
    b"ACT I\n\nSCENE I. A ferry.\n\n" + b"ODA.\nThe river is high.\n\nBRAM.\nThen we wait.\n\n" * 9
)


def test_shards_split_the_servers_and_a_deploy_answers_everything_once(tmp_path):
    with open_fleet(tmp_path, database_url(tmp_path)) as fleet:
        discord, ada = fleet.discord, fleet.ada
        near, far = (discord.add_server(name).add_channel(name) for name in ("near", "far"))
        idle = near.server.add_channel("idle")
        old = fleet.gateway().wait_until_ready()
        new = [fleet.gateway("--shards", one, "--shard-count", "2") for one in "01"]
        for channel in (near, far):
            fleet.begin(channel)
        discord.command(ada, far, "settings", setting="dms", value="on").wait()
        for one in new:
            assert "standing by" in one.wait_until_ready().log
        assert sum(call.method == "PUT" for call in discord.calls if call.status) == 2

        fleet.reply_to(fleet.say(near))
        slow = fleet.models.lead.will(Script("Oda lifts the pole.", gate=threading.Event()))
        in_flight = fleet.say(far)
        assert slow.held.wait(30)
        old.process.terminate()
        discord.wait_for(lambda: fleet.rows("SELECT id FROM leases WHERE leaving"))
        in_the_gap, asked = fleet.say(near), discord.command(ada, near, "state")
        refused = discord.say(ada, idle, f"<@{BOT_ID}> Hello?")
        discord.wait_for(lambda: asked.response)
        assert old.running and not near.reply_after(in_the_gap)
        slow.gate.set()

        assert old.process.wait(30) == 0
        fleet.reply_to(in_flight)
        fleet.reply_to(in_the_gap)
        assert "restarting" not in asked.wait().text
        # The DM arrives on shard 0, and the only server that allows it is on shard 1.
        assert "has begun" in discord.command(ada, discord.dm(ada), "start", card="Oda").wait().text
        fleet.reply_to(fleet.say(discord.dm(ada)))
        discord.wait_until_quiet()
        assert fleet.faults([near, far, discord.dm(ada)], days=0) == []
        assert len(fleet.models.lead.requests) == len(fleet.said)
        assert [post.id > refused.id for post in idle.posts] == [True]


@pytest.mark.postgres
def test_two_gateways_and_two_workers_with_one_of_each_killed_settle_each_day_once(tmp_path):
    with open_fleet(tmp_path, postgres_url(tmp_path)) as fleet:
        discord, ada, summaries = fleet.discord, fleet.ada, fleet.models.days["summary"]
        channel = discord.add_server("The Lantern").add_channel("ferry")
        gateways = [fleet.gateway(), fleet.gateway()]
        workers = [fleet.worker(quick=True), fleet.worker(quick=True)]
        for one in fleet.everyone:
            one.wait_until_ready()
        gateways.sort(key=lambda one: "standing by" in one.log)
        fleet.begin(channel)
        fleet.reply_to(fleet.say(channel))

        stuck = summaries.will(Script("{}", gate=threading.Event()))
        discord.command(ada, channel, "day end").wait()
        assert stuck.held.wait(30)
        workers.sort(key=lambda one: "settling" not in one.log)
        assert "settling" in workers[0].log
        workers[0].kill()
        discord.wait_for(lambda: fleet.evenings(channel))
        assert "settling again" in workers[1].log

        gateways[0].kill()
        fleet.reply_to(fleet.say(channel))
        loaded = discord.command(ada, channel, "admin canon load", file=("ferry.txt", PLAY)).wait()
        assert "It can be used now" in loaded.text and "loading a canon" in workers[1].log
        assert fleet.rows("SELECT id FROM handovers") == []
        discord.press(ada, loaded.original, "Begin reading").wait()
        discord.wait_for(lambda: fleet.rows("SELECT 1 FROM canon_extractions WHERE state = 'done'"))
        assert "reading a canon" in workers[1].log

        assert workers[1].terminate() == 0
        discord.command(ada, channel, "day end").wait()
        discord.wait_for(lambda: len(fleet.evenings(channel)) > 1)
        discord.wait_until_quiet()
        assert fleet.faults([channel], days=2) == []
        assert len(summaries.requests) == 3
        assert not any("herons" in one.log or "ferry" in one.log for one in workers)
