import os
import stat

import pytest

from bot.discord.access import invite_url
from engine.config import load_config
from tests.support.loopback import APPLICATION_ID, MESSAGE_CONTENT, TOKEN
from tests.support.model_server import Script

KEY = "sk-the-right-key"
ENTER = ""


def test_a_first_timer_ends_with_private_settings_and_an_invite(greenroom, folder, models):
    models.models = [{"id": "lead", "context_length": 200_000}, {"id": "side"}]
    models.lead.will_say("Well met!")

    done = greenroom("setup", answers=[f"Bot {TOKEN}", "other", models.url, KEY, "1", ENTER])

    assert done.code == 0
    assert "New Application" in done.out
    assert "Well met!" in done.out
    assert invite_url(APPLICATION_ID) in done.out.splitlines()
    assert TOKEN not in done.text and KEY not in done.text
    assert (folder / ".env").read_text().splitlines() == [
        f"DISCORD_TOKEN={TOKEN}",
        f"OPENAI_BASE_URL={models.url}",
        f"OPENAI_API_KEY={KEY}",
        "GREENROOM_MODEL=lead",
        "GREENROOM_CONTEXT_TOKENS=32768",
    ]
    if os.name == "posix":
        assert stat.S_IMODE((folder / ".env").stat().st_mode) == 0o600


def test_every_wrong_answer_is_explained_and_asked_again(greenroom, discord_rest, models, dead_url):
    def switch_on_for_the_third_look_up(_):
        reads = sum(
            "applications/@me" in call.path and call.status == 200 for call in discord_rest.calls
        )
        discord_rest.application["flags"] = MESSAGE_CONTENT if reads >= 4 else 0  # Two reads each.

    discord_rest.on_call = switch_on_for_the_third_look_up
    models.models = [{"id": "lead", "context_length": 8_192}]
    models.lead.will(Script(status=404, error="No such model"))
    answers = [
        *("the-client-secret", "two words", TOKEN, ENTER, ENTER),
        *("99", "other", "localhost", dead_url, models.url.removesuffix("/v1")),
        *("sk-the-wrong-key", KEY),
        *("laed", "laed", "lead"),
        *("plenty", "32k", "8k"),
    ]

    done = greenroom("setup", answers=answers)

    assert done.code == 0
    for words in (
        "Discord refused the token",
        "holds a space",
        "Type a number",
        "starting with https://",
        "Could not reach the model",
        "(OPENAI_API_KEY) was refused",
        "Did you mean lead?",
        "such as 32768 or 32k",
        "Give 8,192 or less",
    ):
        assert words in done.out
    assert done.out.count("intent is off") == 2
    assert "the-client-secret" not in done.text and "the-wrong-key" not in done.text
    config = load_config()
    assert (config.base_url, config.model, config.context_tokens) == (models.url, "lead", 8_000)


def test_a_second_run_keeps_every_value_and_every_other_line(greenroom, folder, models):
    lines = [
        "# Ada's bot",
        f"DISCORD_TOKEN={TOKEN}",
        "TZ=Asia/Taipei",
        "GREENROOM_PROVIDER=openrouter",
        f"OPENAI_BASE_URL={models.url}",
        f"OPENAI_API_KEY={KEY}",
        "GREENROOM_MODEL=side",
        "GREENROOM_SIDE_MODEL=lead",
        "GREENROOM_CONTEXT_TOKENS=50000",
    ]
    (folder / ".env").write_bytes("\r\n".join(lines).encode("utf-8-sig"))

    done = greenroom("setup", answers=[ENTER] * 5)

    assert done.code == 0
    assert (folder / ".env").read_text().splitlines() == lines
    assert "chmod" not in done.out


def test_a_new_provider_never_gets_the_old_ones_key_or_models(greenroom, folder, models, dead_url):
    (folder / ".env").write_text(
        f"OPENAI_BASE_URL={dead_url}\nOPENAI_API_KEY={KEY}\nGREENROOM_SIDE_MODEL=old\n"
        "GREENROOM_CONTEXT_TOKENS=lots\n"
    )

    done = greenroom("setup", answers=[ENTER, ENTER, models.url, KEY, "lead", ENTER])

    assert "This server wants a key." in done.out
    assert (load_config().side_model, load_config().context_tokens) == ("", 16_384)


def test_a_long_list_is_searched(greenroom, models):
    models.models = [{"id": f"maker/model-{number}"} for number in range(300)]
    models.models += [{"id": "Quill/Story-small"}, {"id": "Quill/Story-large"}]

    done = greenroom("setup", answers=[ENTER, "other", models.url, KEY, "story quill", "2", ENTER])

    assert "and 282 more" in done.out
    assert load_config().model == "Quill/Story-large"


def test_a_key_that_fails_only_on_a_real_call_is_asked_for_again(greenroom, models):
    models.api_key = None
    models.lead.will(Script(status=401))

    greenroom("setup", answers=[ENTER, "other", models.url, "lead", KEY, ENTER])

    assert load_config().api_key.get_secret_value() == KEY


@pytest.mark.parametrize(("loaded", "suggested"), [(None, 4_096), (16_384, 16_384)])
def test_ollamas_small_default_is_warned_of(greenroom, models, loaded, suggested):
    models.api_key = None
    models.pages["/api/ps"] = {"models": [{"name": "lead", "context_length": loaded}]}

    done = greenroom("setup", answers=[ENTER, "Ollama", models.url, "lead", ENTER])

    assert ("OLLAMA_CONTEXT_LENGTH" in done.out) == (loaded is None)
    assert (load_config().provider, load_config().context_tokens) == ("ollama", suggested)


def test_a_key_in_the_environment_that_would_win_is_pointed_out(greenroom, models, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-from-the-shell")
    done = greenroom("setup", answers=[ENTER, "other", models.url, KEY, "lead", ENTER])
    assert "Another OPENAI_API_KEY is set" in done.out


def test_stopping_halfway_keeps_the_token_that_discord_shows_only_once(greenroom):
    done = greenroom("setup", answers=[TOKEN])

    assert done.code == 1
    assert "run `greenroom setup` again" in done.err
    assert load_config().discord_token.get_secret_value() == TOKEN


def test_both_steps_can_be_left_for_later(greenroom, folder):
    done = greenroom("setup", answers=[ENTER, "other", "back", "0"])

    assert done.code == 0
    assert "greenroom play" in done.out
    assert not (folder / ".env").exists()


def test_the_monthly_cap_is_asked_for_until_it_is_clear(greenroom, models):
    models.models = [{"id": "lead", "context_length": 8_192}]

    done = greenroom("setup", answers=[TOKEN, "other", models.url, KEY, "1", ENTER, "20", "$20"])

    assert "money or tokens" in done.out
    assert "GREENROOM_PRICES" in done.out
    assert load_config().monthly_cap == "$20"
