"""Freezes today's format as fixtures that every later version must open.

Run `python -m tests.support.freeze` once, when a new migration is released, and commit the folder
that it names. A frozen folder is never written again.
"""

import asyncio
import gzip
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from os import environ
from pathlib import Path

from engine.play import rewinding, starting
from tests.support.evenings import open_evenings
from tests.support.frozen import FOLDER
from tests.support.model_server import ModelServer
from tests.support.worlds import export_of, play_everything
from tests.support.written_worlds import write_up

CARD = FOLDER.parents[2] / "cards" / "companion.json"
CHAT = "Crossing"
CANON = "Lamp"
SAID = ("I hid the ledger under the third stair.", "/save Stairs", "我们走吧。", "/day end")
SCRIPT = """\
INT. THE LAMP ROOM - NIGHT

MAREN
The spare wick is behind the barometer.

TOBIAS
Then I will fetch it before the tide turns.

EXT. THE JETTY - DAWN

TOBIAS
I sold the brass key to the pedlar.

ILSE
Maren must never hear of it. 渡口见。
"""


async def _play(folder: Path) -> None:
    """Four days with swipes and saves; then written lore, a manuscript and a thread."""
    async with open_evenings(folder) as play:
        await play_everything(play)
        await (await export_of(play)).save(folder / "world.zip")
        await play.do(starting.start_chat, "Oda", name="Written")
        await write_up(play)
        await play.thread("thread")
        await play.turn("I stay ashore.", place="thread")
        await play.do(rewinding.save, "Ashore", place="thread")


def _use_terminal(folder: Path, server: ModelServer) -> None:
    def greenroom(*arguments: object, typed: str = "") -> None:
        settings = {
            "GREENROOM_DATABASE_URL": f"sqlite:///{folder / 'greenroom.db'}",
            "OPENAI_BASE_URL": server.url,
            "OPENAI_API_KEY": "none",
            "GREENROOM_MODEL": "lead",
            "GREENROOM_SIDE_MODEL": "side",
        }
        program = [sys.executable, "-c", "from bot.cli.app import main; main()"]
        command = [*program, *map(str, arguments)]
        subprocess.run(command, input=typed.encode(), env={**environ, **settings}, check=True)

    (folder / "lamp.fountain").write_text(SCRIPT, encoding="utf-8")
    greenroom("canon", "import", folder / "lamp.fountain", "--name", CANON, "--no-model")
    greenroom("canon", "export", CANON, "--to", folder / "canon.zip")
    greenroom("play", CARD, "--chat", CHAT, "--as", "Ada", typed="\n".join(SAID))
    greenroom("chat", "export", CHAT, "--to", folder / "chat.jsonl")


def freeze() -> Path:
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        asyncio.run(_play(work))
        with ModelServer() as server:
            _use_terminal(work, server)
        with closing(sqlite3.connect(work / "greenroom.db")) as database:
            frozen = FOLDER / database.execute("SELECT * FROM alembic_version").fetchone()[0]
            database.execute("VACUUM")
        frozen.mkdir(parents=True)
        packed = gzip.compress((work / "greenroom.db").read_bytes(), mtime=0)
        (frozen / "greenroom.db.gz").write_bytes(packed)
        for name in ("world.zip", "chat.jsonl", "canon.zip"):
            (frozen / name).write_bytes((work / name).read_bytes())
    return frozen


if __name__ == "__main__":
    print(freeze())
