from types import SimpleNamespace

import discord
import pytest

from bot.discord.access import PERMISSIONS, invite_url
from tests.support.loopback import APPLICATION_ID, BOT_ID, TOKEN
from tests.support.model_server import Script

EVERYONE = 1000
BOT_ROLE = 1001


@pytest.fixture(autouse=True)
def healthy(greenroom, models, monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", TOKEN)
    monkeypatch.setenv("OPENAI_BASE_URL", models.url)
    monkeypatch.setenv("OPENAI_API_KEY", models.api_key)
    monkeypatch.setenv("GREENROOM_MODEL", "lead")


@pytest.fixture
def chats_in(monkeypatch):
    def hold(*place_ids):
        async def report(url):
            places = [("1000", str(place_id)) for place_id in place_ids]
            return SimpleNamespace(where=url, places=[*places, ("a server it left", "9")])

        monkeypatch.setattr("bot.cli.doctor.check_database", report)

    return hold


def faults(outcome):
    found = [line[6:] for line in outcome.out.splitlines() if line.startswith("FAIL")]
    assert outcome.code == (1 if found else 0)
    return found


def test_a_healthy_install_has_nothing_to_fix(greenroom, models):
    done = greenroom("doctor")

    assert faults(done) == []
    assert "note" not in done.out
    assert TOKEN not in done.text and models.api_key not in done.text


@pytest.mark.parametrize(
    ("name", "value", "problem", "fix"),
    [
        ("DISCORD_TOKEN", "", "no Discord token", "New Application"),
        ("DISCORD_TOKEN", "hunter2-token", "refused the token", "Reset Token"),
        ("GREENROOM_DISCORD_API", "{dead}", "Could not reach Discord", "connection"),
        ("OPENAI_BASE_URL", "{dead}/v1", "Could not reach the model", "Start its server"),
        ("OPENAI_API_KEY", "sk-hunter2", "(OPENAI_API_KEY) was refused", "Copy it again"),
        ("GREENROOM_MODEL", "", "which model", "greenroom setup"),
        ("GREENROOM_PROVIDER", "olama", "not a known provider", "ollama"),
        ("GREENROOM_CONTEXT_TOKENS", "lots", '"lots"', "32k"),
        ("GREENROOM_DATABASE_URL", "sqlite:///{folder}", "unable to open", "DATABASE_URL"),
    ],
)
def test_a_fault_is_named_with_its_fix(
    greenroom, monkeypatch, dead_url, folder, name, value, problem, fix
):
    monkeypatch.setenv(name, value.format(dead=dead_url, folder=folder))

    done = greenroom("doctor")

    [found] = faults(done)
    assert problem in found
    assert fix in done.out
    assert "hunter2" not in done.text


def test_one_run_finds_every_fault(greenroom, discord_rest, models, monkeypatch):
    discord_rest.application.update(
        flags=0, bot_require_code_grant=True, interactions_endpoint_url="https://example.com"
    )
    discord_rest.servers.clear()
    models.models[0]["context_length"] = 8_192
    monkeypatch.setenv("GREENROOM_SIDE_MODEL", "sied")
    models.lead.will(Script("Hello."), Script(status=404))

    done = greenroom("doctor")

    expected = ["intent is off", "code grant", "web address", "no server", "most 8,192", '"sied"']
    assert all(words in found for words, found in zip(expected, faults(done), strict=True))
    assert invite_url(APPLICATION_ID) in done.out
    assert "Did you mean side?" in done.out


def test_a_reviewed_applications_intent_counts_as_on(greenroom, discord_rest):
    discord_rest.application["flags"] = 1 << 18
    assert faults(greenroom("doctor")) == []


def test_a_permission_missing_in_the_last_of_many_servers(greenroom, discord_rest):
    *_, last = (discord_rest.add_server(f"Server {n}") for n in range(250))
    last.permissions = PERMISSIONS ^ discord.Permissions(manage_webhooks=True)

    assert faults(greenroom("doctor")) == ["In Server 249, the bot's roles lack Manage Webhooks."]


def test_overwrites_count_in_channels_that_hold_chats(greenroom, discord_rest, chats_in):
    names = ("tavern", "allowed-again", "no-chat-here", "docks", "forum", "hidden")
    tavern, allowed, unused, docks, forum, hidden = (
        discord_rest.servers[EVERYONE].add_channel(name, id=n) for n, name in enumerate(names, 1)
    )
    forum.kind = discord.ChannelType.forum.value
    for muted in (tavern, allowed, unused):
        discord_rest.overwrite(muted, EVERYONE, send_messages=False)
    discord_rest.overwrite(allowed, BOT_ID, send_messages=True)
    discord_rest.overwrite(docks, BOT_ROLE, send_messages_in_threads=False)
    discord_rest.overwrite(forum, EVERYONE, create_public_threads=False)
    discord_rest.overwrite(hidden, EVERYONE, view_channel=False)
    for number, parent in ((41, docks), (42, docks), (51, forum)):
        discord_rest.add_thread(parent, "a branch", id=number, archived=True)
    chats_in(1, 2, 41, 42, 51, 6, 404)

    assert faults(greenroom("doctor")) == [
        f"In The Lantern, {channel} holds a chat but denies the bot {permission}."
        for channel, permission in [
            ("#tavern", "Send Messages"),
            ("#docks", "Send Messages in Threads"),
            ("https://discord.com/channels/1000/6", "View Channel"),
        ]
    ]


def test_slips_in_the_file_are_noted(greenroom, folder):
    (folder / ".env").write_text(
        "GREENROOM_MODEL=side\nGREENROOM_CONTEXT_TOKEN=8k\n\nOPENAI_API_KEY: hunter2\nTZ=UTC\n"
    )

    done = greenroom("doctor")

    assert faults(done) == []
    assert "Did you mean GREENROOM_CONTEXT_TOKENS?" in done.out
    assert "Line 4 of .env is ignored" in done.out
    assert "GREENROOM_MODEL is set in the environment too" in done.out
    assert "TZ" not in done.out and "hunter2" not in done.text


def test_with_tools_on_a_call_and_its_result_are_tried(greenroom, models, monkeypatch):
    monkeypatch.setenv("GREENROOM_TOOLS", "Lead, laed")
    models.lead.will(Script("Hello."), Script(calls=[("get_weather", {"city": "Oslo"})]))

    done = greenroom("doctor")

    assert faults(done) == []
    assert "lead called a tool" in done.out and "names laed" in done.out
    assert models.lead.last_results == ["Light rain."]


def test_ignored_tools_are_a_note_and_refused_ones_a_fault(greenroom, models, monkeypatch):
    monkeypatch.setenv("GREENROOM_TOOLS", "on")
    ignored = greenroom("doctor")
    models.refused_params.add("tools")
    [refused] = faults(greenroom("doctor"))

    assert faults(ignored) == [] and "made no tool call" in ignored.out
    assert "GREENROOM_TOOLS" in refused


def test_the_fallback_is_tried_even_when_the_first_model_fails(greenroom, models, monkeypatch):
    monkeypatch.setenv("GREENROOM_FALLBACK_MODEL", "side")
    monkeypatch.setenv("GREENROOM_FALLBACK_API_KEY", "sk-hunter2")
    done = greenroom("doctor")
    (fault,) = faults(done)
    assert "(GREENROOM_FALLBACK_API_KEY) was refused" in fault
    assert "hunter2" not in done.text

    monkeypatch.setenv("GREENROOM_FALLBACK_API_KEY", models.api_key)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-hunter2")
    done = greenroom("doctor")
    assert len(faults(done)) == 1
    assert "side answered." in done.out
