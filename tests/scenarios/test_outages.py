"""The real process, while Discord, the disk and the machine fail it."""

import signal
import sys

import psutil
import pytest

from tests.benchmarks import kills
from tests.support.crashes.audit import audit
from tests.support.crashes.forking import hurried
from tests.support.crashes.troupe import open_troupe
from tests.support.databases import database_url
from tests.support.loopback import BOT_ID

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It forks, and limits a process.")


@pytest.fixture
def troupe(tmp_path):
    url, env = database_url(tmp_path), {"GREENROOM_STOP_SECONDS": "600"}
    with open_troupe(tmp_path, url, seed=3, before=hurried, **env) as troupe:
        troupe.begin()
        yield troupe
        assert "Traceback" not in troupe.bot.log


def play(troupe, place=None):
    said = troupe.say(place := place or troupe.places[0])
    return troupe.discord.wait_for(lambda: place.reply_after(said))


def told(place, words):
    return sum(words in post.text for post in place.posts)


def test_kills_lose_and_double_nothing(troupe):
    killer = kills.Killer(troupe, pace=0.15)
    for moment in ("after a post, unanswered", "starting", "asking the side model"):
        killer.kill(moment)
    assert audit(troupe) == []


def test_a_post_that_was_made_as_the_bot_died_is_taken_over_or_the_audit_fails(troupe):
    def die_at_the_post():
        def on_call(call):
            if call.done and call.method == "POST" and "/hook-" in call.path:
                troupe.bot.kill()

        troupe.discord.on_call = on_call
        troupe.say(troupe.places[0])
        troupe.discord.wait_for(lambda: not troupe.bot.running)
        troupe.discord.on_call = lambda call: None
        troupe.bot.start()

    die_at_the_post()
    assert audit(troupe) == []
    troupe.bot.before = unguarded
    die_at_the_post()
    troupe.discord.wait_for(lambda: troupe.places[0].reply_after(troupe.said[-1]))
    assert any("never recorded" in fault for fault in audit(troupe, 0))


def unguarded():
    hurried()
    kills.without_looking()


def test_discord_fails_refuses_and_repeats_itself(troupe):
    discord, (channel,) = troupe.discord, troupe.places
    discord.gateway.repeats = 2
    for status, after in ((502, True), (0, True), (503, False), (429, False)):
        fault = discord.fail("POST", "/hook-", status=status, after=after)
        play(troupe)
        assert fault.hits == 1

    discord.overwrite(channel, BOT_ID, send_messages=False)
    said = troupe.say(channel)
    discord.wait_for(lambda: len(troupe.models.side.requests) == 5)
    discord.wait_until_quiet(0.15)
    assert not channel.reply_after(said)
    discord.overwrite(channel, BOT_ID)
    assert audit(troupe) == []
    assert len(troupe.models.lead.requests) == 5

    # The bot's own posts have a nonce, and so do not depend on history.
    discord.fail("GET", "/messages", status=403, times=None)
    fault = discord.fail("POST", f"/channels/{channel.id}/messages", status=503, after=True)
    troupe.act(channel, "rollback")
    assert discord.wait_for(lambda: fault.hits) and audit(troupe) == []
    assert told(channel, "rolled back") == 1


def test_what_a_reply_is_written_in_is_taken_away(troupe):
    discord, (channel,) = troupe.discord, troupe.places
    gate = troupe.half_written(lambda: troupe.say(channel))
    # A post cannot lose its buttons once its webhook is gone.
    discord.wait_for(lambda: not any(post.ends_a_reply for post in channel.posts))
    discord.delete_message(channel.posts[-1])
    discord.delete_webhook(*discord.webhooks_in(channel))
    gate.set()
    assert audit(troupe) == []

    discord.command(troupe.host, channel, "branch", name="aside").wait()
    (thread,) = (one for one in troupe.server.channels.values() if one.parent)
    for locked in (False, True):
        gate = troupe.half_written(lambda: troupe.say(thread), thread)
        discord.archive(thread, locked=locked)
        gate.set()
        if locked:
            discord.wait_for(lambda: "may not post here" in troupe.bot.log)
            discord.archive(thread, archived=False)
        discord.wait_for(lambda: thread.reply_after(troupe.said[-1]))
        discord.wait_for(lambda: not any(post.is_draft for post in thread.posts))

    gate = troupe.half_written(lambda: troupe.say(thread), thread)
    discord.delete_channel(thread)
    gate.set()
    play(troupe)
    assert audit(troupe) == []


@pytest.mark.sqlite
def test_a_full_disk_is_owned_up_to_and_made_up_for(troupe):
    discord, (channel,) = troupe.discord, troupe.places
    process, unlimited = psutil.Process(troupe.bot.pid), psutil.RLIM_INFINITY
    gate = troupe.half_written(lambda: troupe.say(channel))
    process.rlimit(psutil.RLIMIT_FSIZE, (1, unlimited))
    gate.set()
    for _ in range(3):
        troupe.say(channel)
    discord.wait_for(lambda: told(channel, "no room left"))
    discord.wait_until_quiet(0.3)
    assert told(channel, "no room left") == 1

    process.rlimit(psutil.RLIMIT_FSIZE, (unlimited, unlimited))
    assert audit(troupe) == []
    assert not told(channel, "no room left")
    assert troupe.bot.log.count("has no room") == 1


def test_sigterm_finishes_or_parks_and_a_second_signal_stops_at_once(troupe):
    bot, discord, (channel,) = troupe.bot, troupe.discord, troupe.places
    gate = troupe.half_written(lambda: troupe.say(channel))
    bot.process.terminate()
    discord.wait_for(lambda: "stopping" in bot.log)
    late = troupe.say(channel)
    gate.set()
    assert bot.process.wait(30) == 0
    assert told(channel, "buoy 1x5") and not channel.reply_after(late)
    assert len(troupe.models.lead.requests) == 1

    bot.env["GREENROOM_STOP_SECONDS"] = "0"
    troupe.half_written(bot.start)
    assert bot.terminate() == 0
    assert not any(post.is_draft for post in channel.posts)

    bot.env["GREENROOM_STOP_SECONDS"] = "600"
    troupe.half_written(bot.start)
    for number in (signal.SIGINT, signal.SIGTERM):
        psutil.Process(bot.pid).send_signal(number)
        discord.wait_for(lambda: bot.log.count("ask again to stop") == 3)
    assert bot.process.wait(30) == 0
    bot.start()
    assert audit(troupe) == []

    troupe.half_written(lambda: troupe.act(channel, "swipe"))
    bot.kill()
    bot.start()
    assert audit(troupe) == [] and told(channel, "I was interrupted") == 1
