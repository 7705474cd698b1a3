"""The try-out model: downloaded once, and run on the CPU while the program lasts."""

import importlib.util
import json
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import SecretStr

from engine.config import Config
from engine.errors import PlayError

_RUNTIME = ("gguf", "huggingface_hub", "numpy", "xllamacpp")
_TEMPLATE = Path(__file__).with_name("local_chat.jinja")
_SERVED_TOKENS = 8_192  # As much as SmolLM2 was trained to read.
# Its small vocabulary spends up to a quarter more on Chinese than `estimate_tokens` allows.
_CONTEXT_TOKENS = 6_400
# A slow CPU reads a full context for minutes before it writes a word.
_STALL_SECONDS = 900


def local_runtime_installed() -> bool:
    return all(importlib.util.find_spec(name) for name in _RUNTIME)


@contextmanager
def local_model(config: Config) -> Iterator[Config]:
    """Serve `config.local_model` on loopback, and yield the config pointed at it."""
    if not local_runtime_installed():
        raise PlayError(
            "No model is configured, and the try-out model's runtime is not installed.",
            remedy="Run `greenroom setup` to choose a provider, or install Greenroom again with "
            "its `local` extra: `pip install '.[local]'` in its folder.",
        )
    from engine.models.local_files import model_file

    path = model_file(config.local_model)
    # Any other program on this computer, a web page too, can reach a loopback port.
    key = secrets.token_urlsafe()
    # A GGUF file may be any model, and keeps its own template.
    template = "" if Path(config.local_model).suffix == ".gguf" else _TEMPLATE.read_text("utf-8")
    with _server(path, key, template) as url:
        yield config.model_copy(
            update={
                "provider": "local",
                "base_url": f"{url}/v1",
                "api_key": SecretStr(key),
                "model": path.stem,
                "side_model": "",
                "models": "",
                "context_tokens": min(config.context_tokens, _CONTEXT_TOKENS),
                "stall_seconds": max(config.stall_seconds, _STALL_SECONDS),
            }
        )


@contextmanager
def _server(path: Path, key: str, template: str) -> Iterator[str]:
    """In a process of its own, llama.cpp cannot write to our terminal or crash us."""
    script = Path(__file__).with_name("local_server.py")
    orders = {
        "path": str(path),
        "model": path.stem,
        "key": key,
        "context_tokens": _SERVED_TOKENS,
        "template": template,
    }
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            [sys.executable, "-P", str(script)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            bufsize=0,
            # Ctrl-C is for us to handle, and we may have a reply to finish first.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        ) as process,
    ):
        assert process.stdin and process.stdout
        try:
            with suppress(BrokenPipeError):
                process.stdin.write(json.dumps(orders).encode() + b"\n")
            if not (ready := process.stdout.readline()):
                log.seek(0)
                said = log.read().decode(errors="replace").strip().splitlines()
                raise PlayError(
                    f"The try-out model did not start: {said[-1] if said else 'it crashed'}.",
                    remedy=f"If {path} is damaged, delete it. "
                    "Otherwise run `greenroom setup` to choose a provider.",
                )
            yield ready.decode().strip()
        finally:
            process.kill()
