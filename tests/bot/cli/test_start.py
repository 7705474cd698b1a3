"""When start.py installs, and what. pip itself is stood in for; CI runs the real thing."""

import subprocess
import sys

import pytest

import start


@pytest.fixture
def checkout(folder, monkeypatch):
    class Checkout:
        pip_status = 0

        def start(self, *arguments):
            """What pip was asked to install on the way to running this command."""
            self.installed = []
            start.main(list(arguments))
            return self.installed

        def call(self, command, **options):
            if "pip" not in command:
                return 0
            self.installed.append(command[-1])
            return self.pip_status

    checkout = Checkout()
    (folder / "pyproject.toml").write_text("")
    monkeypatch.setenv("PYTHONPATH", str(start.ROOT))
    monkeypatch.setattr(start, "ROOT", folder)
    monkeypatch.setattr(start, "VENV", folder / ".venv")
    monkeypatch.setattr(start, "RECEIPT", folder / "receipt.json")
    monkeypatch.setattr(start, "PYTHON", start.Path(sys.executable))
    monkeypatch.setattr(start.subprocess, "call", checkout.call)
    monkeypatch.setattr(start, "hand_over", lambda command: setattr(checkout, "ran", command))
    return checkout


def test_it_installs_again_only_when_the_project_changes(checkout, folder):
    assert checkout.start("doctor") == ["."]
    assert checkout.start("test", "-k", "lore") == [".[dev,local]"]
    assert checkout.ran[-2:] == ["-k", "lore"]
    assert checkout.start("play") == []

    (folder / "pyproject.toml").write_text("# changed")
    assert checkout.start("doctor") == [".[dev,local]"]


def test_a_failed_install_is_tried_again_without_the_extra_that_failed(checkout):
    checkout.start("doctor")
    checkout.pip_status = 1
    with pytest.raises(SystemExit, match="install failed"):
        checkout.start("install", "local")
    checkout.pip_status = 0
    assert checkout.start("doctor") == ["."]


def test_the_local_runtime_is_installed_only_when_it_is_about_to_be_used(checkout, folder):
    assert checkout.start("run") == ["."]  # With no token, this only prints advice.
    (folder / ".env").write_text("GREENROOM_MODEL=lead\n")
    assert checkout.start("play") == []
    (folder / ".env").unlink()
    assert checkout.start("play", "--help") == []
    assert checkout.start() == [".[local]"]


def test_a_python_without_venv_gets_the_package_name(checkout, monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(SystemExit, match=r"apt install python3\.\d+-venv"):
        checkout.start()


def test_an_old_python_is_told_so():
    program = f"import runpy, sys; sys.version_info = (3, 9, 0); runpy.run_path({start.__file__!r})"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("Greenroom needs Python 3.11 or newer, and this is 3.9.")
