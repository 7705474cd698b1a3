"""The package works away from its checkout, with its cards, prompts and migrations inside."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.model_server import ModelServer

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[1]
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
UV = (sys.executable, "-m", "uv", "--quiet", "--system-certs")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def repository(tmp_path):
    """The work tree as it stands, less what git ignores, as a repository of its own."""
    copy = tmp_path / "source"
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.com")
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "Copy"]):
        run(*git, *step, cwd=copy)
    return copy


def wheel(repository):
    run(*UV, "build", "--python", sys.executable, cwd=repository)
    return next((repository / "dist").glob("*.whl"))


def git_url(repository):
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_greenroom_plays_a_turn(source, repository, tmp_path):
    home = tmp_path / "elsewhere"
    run(*UV, "venv", "--python", sys.executable, home)
    run(*UV, "pip", "install", "--python", home, source(repository), cwd=home)
    repository.rename(tmp_path / "gone")
    assert run(home / SCRIPTS / "greenroom", "--version").startswith("greenroom ")

    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("GREENROOM_", "OPENAI_", "DISCORD_", "PYTHONPATH"))
    }
    with ModelServer() as server:
        server.lead.will_say("The kettle is already on.")
        settings = {
            "OPENAI_BASE_URL": server.url,
            "GREENROOM_MODEL": "lead",
            "GREENROOM_DATABASE_URL": f"sqlite+aiosqlite:///{home / 'play.db'}",
            "PYTHONUTF8": "1",
        }
        shown = run(
            home / SCRIPTS / "greenroom",
            "play",
            input="Is anyone home?\n",
            cwd=home,
            env=inherited | settings,
        )

    assert "Is anyone home?" in server.lead.last_prompt
    assert "The kettle is already on." in shown
