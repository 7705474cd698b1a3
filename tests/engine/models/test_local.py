import os
import subprocess
import sys
from dataclasses import replace
from importlib.resources import files

import jinja2
import pytest

from engine.config import Config
from engine.errors import PlayError
from engine.models.local import local_model, local_runtime_installed
from engine.models.provider import Provider
from engine.models.request import Request, Round, Tool

needs_runtime = pytest.mark.skipif(not local_runtime_installed(), reason="needs the local extra")


def start(name):
    with local_model(Config(_env_file=None, local_model=str(name))):
        pass


def test_a_missing_runtime_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    assert not local_runtime_installed()
    with pytest.raises(PlayError, match=r"\[local\]"):
        start("any")


@needs_runtime
def test_a_failed_download_names_the_fix(server, tmp_path):
    # The hub's client reads its address when it is imported.
    hub = {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    program = "from engine.models.local_files import model_file; model_file('nobody/nothing')"
    run = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | hub, capture_output=True, text=True
    )
    assert "PlayError: The try-out model nobody/nothing could not be downloaded" in run.stderr


@needs_runtime
def test_a_file_that_is_missing_or_no_model_is_named(tmp_path, capfd):
    path = tmp_path / "notes.gguf"
    with pytest.raises(PlayError, match="There is no file"):
        start(path)
    path.write_text("Not a model")
    with pytest.raises(PlayError, match="did not start"):
        start(path)
    assert capfd.readouterr() == ("", "")


@needs_runtime
def test_a_failed_conversion_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json"):
        (tmp_path / name).write_text('{"model_type": "gpt2"}')
    with pytest.raises(PlayError, match="not a SmolLM2"):
        start(tmp_path)
    assert not list(tmp_path.rglob("*.gguf"))


def test_without_tools_the_template_adds_nothing():
    template = jinja2.Template(files("engine.models").joinpath("local_chat.jinja").read_text())
    messages = [
        {"role": role, "content": " 河\n"} for role in ("system", "user", "assistant", "user")
    ]

    prompt = template.render(messages=messages, add_generation_prompt=True)

    turns = "".join(f"<|im_start|>{one['role']}\n 河\n<|im_end|>\n" for one in messages)
    assert prompt == f"{turns}<|im_start|>assistant\n"


@needs_runtime
@pytest.mark.real_model
async def test_the_try_out_model_calls_a_tool_and_is_sent_its_result():
    roll = Tool(
        "roll", "Roll dice.", {"type": "object", "properties": {"dice": {"type": "string"}}}
    )
    asking = [{"role": "user", "content": "Call the roll tool with the dice 1d20."}]
    with local_model(Config(_env_file=None)) as config:
        provider = Provider(config)
        request = Request(config.model, asking, 60, temperature=0, tools=[roll])
        try:
            called = await provider.complete(request, on_call=lambda *_: None)
            told = await provider.complete(replace(request, rounds=[Round(called, ("17",))]))
        finally:
            await provider.close()

    assert [call.name for call in called.calls] == ["roll"]
    assert told.text and told.usage.prompt_tokens > called.usage.prompt_tokens
