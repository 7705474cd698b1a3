import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import discord
import pytest

from tests.support.loopback import TOKEN


@pytest.fixture
def trial_model(models, monkeypatch):
    """Stands the loopback server in for the downloaded model, and records each start."""
    starts = []

    @contextmanager
    def local_model(config):
        starts.append(config)
        yield config.changed(base_url=models.url, api_key=models.api_key, model="lead")

    monkeypatch.setattr("engine.models.local.local_model", local_model)
    return starts


def test_help_loads_nothing_heavy():
    program = "import sys, bot.cli.app; print({'discord', 'openai', 'sqlalchemy'} & {*sys.modules})"
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, cwd=Path(__file__).parents[3]
    )
    assert done.stdout.strip() == b"set()"


def test_with_nothing_set_it_explains_and_plays_on_the_trial_model(greenroom, models, trial_model):
    models.lead.will_say("The kettle is already on.")

    done = greenroom(answers=["Is anyone home?"])

    assert done.code == 0
    assert "Reset Token" in done.err
    assert "only for trying things out" in done.err
    assert "The kettle is already on." in done.out


def test_a_named_chat_is_resumed(greenroom, models, with_model):
    greenroom("play", "--chat", "tea", "--as", "Ada", answers=["I bring a quince."])
    done = greenroom("play", "--chat", "tea", "--as", "Ada", answers=["And then?"])

    assert (done.code, done.err) == (0, "")
    assert "I bring a quince." in models.lead.last_prompt


def test_run_without_a_token_says_how_to_get_one(greenroom):
    done = greenroom("run")
    assert done.code == 1
    assert "New Application" in done.err


@pytest.mark.parametrize("arguments", [(), ("run",)])
def test_a_bad_token_is_explained(greenroom, with_model, monkeypatch, arguments):
    monkeypatch.setenv("DISCORD_TOKEN", "hunter2-token")

    done = greenroom(*arguments)

    assert done.code == 1
    assert "Discord refused the token" in done.err
    assert "hunter2" not in done.text and "Traceback" not in done.text


def test_a_bad_token_is_found_before_the_trial_model_downloads(greenroom, trial_model, monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "hunter2-token")
    assert greenroom("run").code == 1
    assert trial_model == []


def test_an_unreachable_discord_is_explained(greenroom, with_model, monkeypatch, dead_url):
    monkeypatch.setenv("DISCORD_TOKEN", TOKEN)
    monkeypatch.setenv("GREENROOM_DISCORD_API", dead_url)

    done = greenroom("run")

    assert done.code == 1
    assert f"Could not reach Discord at {dead_url}" in done.err


def test_an_intent_that_is_off_is_explained(greenroom, with_model, monkeypatch):
    async def refused(config):
        raise discord.PrivilegedIntentsRequired(0)

    monkeypatch.setenv("DISCORD_TOKEN", TOKEN)
    monkeypatch.setattr("bot.discord.client.run_bot", refused)

    done = greenroom("run")

    assert done.code == 1
    assert "turn on Message Content Intent" in done.err


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("OPENAI_API_KEY", "sk-hunter2", "GREENROOM_MODEL does not say"),
        ("GREENROOM_MODEL", "lead", "OPENAI_API_KEY is not set"),
        ("GREENROOM_CONTEXT_TOKENS", "lots", "such as 32768"),
    ],
)
def test_settings_that_cannot_work_stop_play_at_once(greenroom, monkeypatch, name, value, words):
    monkeypatch.setenv(name, value)

    done = greenroom("play")

    assert done.code == 1
    assert words in done.err
