"""Settings as people write them."""

import logging
import re
from pathlib import Path

import pytest
import structlog

from bot.cli import env_file
from bot.cli.logs import start_logging
from engine.config import Config, load_config, variable
from engine.errors import PlayError

ROOT = Path(__file__).parents[3]
pytestmark = pytest.mark.usefixtures("folder")


@pytest.mark.parametrize(
    ("field", "typed", "meant"),
    [
        ("context_tokens", "32k", 32_000),
        ("context_tokens", "1.5 M", 1_500_000),
        ("context_tokens", "32,768", 32_768),
        ("context_tokens", "32.768", 32_768),
        ("context_tokens", " '32 768 tokens' ", 32_768),
        ("context_tokens", '""', 16_384),
        ("stall_seconds", "2,5s", 2.5),
        ("tool_seconds", "45s", 45),
        ("tool_tokens", "8k", 8_000),
        ("model", " “lead” ", "lead"),
        ("base_url", "http://127.0.0.1:8080/v1/", "http://127.0.0.1:8080/v1"),
        ("base_url", "http://127.0.0.1:8080/v1/chat/completions/", "http://127.0.0.1:8080/v1"),
    ],
)
def test_a_value_is_read_as_it_was_meant(monkeypatch, field, typed, meant):
    monkeypatch.setenv(variable(field), typed)
    assert getattr(load_config(), field) == meant


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        *((on, ["maker/big", "small"]) for on in (True, "true", " 'On' ", "1", "YES")),
        *((off, []) for off in (False, "", "false", "Off", "0", ",")),
        ("BIG", ["maker/big"]),
        ('"other/big"， "small"', ["small"]),
    ],
)
def test_tools_are_a_switch_or_a_list_of_models(typed, offered):
    config = load_config(tools=typed).changed()
    assert [*filter(config.offers_tools, ["maker/big", "small"])] == offered


@pytest.mark.parametrize(
    ("name", "typed", "fix"),
    [
        ("GREENROOM_CONTEXT_TOKENS", "lots", "32768 or 32k"),
        ("GREENROOM_CONTEXT_TOKENS", "32,76", "32768 or 32k"),
        ("GREENROOM_CONTEXT_TOKENS", "32", "512"),
        ("GREENROOM_STALL_SECONDS", "1,000", "number of seconds"),
        ("GREENROOM_TOOLS", "big, off", "names of models"),
        ("GREENROOM_TOOL_TOKENS", "5", "100"),
        ("OPENAI_BASE_URL", "localhost:11434/v1", "http://"),
        ("OPENAI_BASE_URL", "http://localhost:port/v1", "whole address"),
        ("GREENROOM_DISCORD_GATEWAY", "http://127.0.0.1", "ws://"),
    ],
)
def test_a_bad_value_is_named_with_its_fix(monkeypatch, name, typed, fix):
    monkeypatch.setenv(name, typed)
    with pytest.raises(PlayError, match=f'{name} is "{typed}".*{fix}'):
        load_config()


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("DISCORD_TOKEN", "hunter2 hunter2"),
        ("OPENAI_API_KEY", "sk-hunter2…"),
        ("OPENAI_BASE_URL", "ada:hunter2@localhost/v1?key=hunter2"),
        ("OPENAI_BASE_URL", "sk-proj-hunter2hunter2hunter2hunter2"),
    ],
)
def test_a_refusal_shows_no_secret(monkeypatch, name, typed):
    monkeypatch.setenv(name, typed)
    with pytest.raises(PlayError, match=name) as refusal:
        load_config()
    assert "hunter2" not in str(refusal.value)


def test_a_file_from_windows_or_a_shell_script_is_read(folder):
    text = '\ufeffDISCORD_TOKEN = "Bot abc.def"\r\nexport GREENROOM_MODEL=lead  # mine\r\n'
    (folder / ".env").write_bytes(text.encode())
    config = load_config()
    assert (config.discord_token.get_secret_value(), config.model) == ("abc.def", "lead")


def test_a_utf16_file_is_refused_with_the_fix(folder):
    (folder / ".env").write_text("GREENROOM_MODEL=lead\n", "utf-16")
    with pytest.raises(PlayError, match="save it with the encoding UTF-8"):
        load_config()


@pytest.mark.parametrize("model", ["org/name:7b", "C:\\models\\Ada's #1.gguf", "模型"])
def test_a_saved_value_reads_back(model):
    env_file.save({"GREENROOM_MODEL": model})
    assert load_config().model == model


def test_the_log_shows_no_secret(greenroom, capsys):
    key = "sk-" + "hunter2" * 2
    start_logging(load_config(api_key=key), level=logging.WARNING)
    structlog.get_logger().info("Routine")
    try:
        raise OSError(1, f"Refused {key}")
    except OSError:
        structlog.get_logger().exception("Ours", key=key)
        logging.getLogger("discord").exception("Theirs")

    out, err = capsys.readouterr()
    assert not out
    assert err.count("Refused ***") == 2
    assert key not in err
    assert "Routine" not in err


def test_the_manual_explains_each_setting_once_and_the_example_invents_none():
    settings = set(map(variable, Config.model_fields))
    index = (ROOT / "docs/install.md").read_text("utf-8")
    manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    example = (ROOT / ".env.example").read_text("utf-8")
    setting = r"(?:GREENROOM|DISCORD|OPENAI)_[A-Z_]+"
    assert set(re.findall(setting, index)) == settings
    assert sorted(re.findall(rf"(?m)^\| `({setting})` \|", manual)) == sorted(settings)
    assert set(re.findall(setting, example)) <= settings
