"""`greenroom play`: the same play as in Discord, a line at a time."""

import asyncio
import os
import secrets
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from bot.cli.display import Display, can_ask
from bot.cli.interpreter import Interpreter
from bot.cli.keyboard import Pipe, on_signals, without_echo
from bot.cli.opening import Wish, open_chat, take_up_work
from bot.cli.stage import TerminalStage
from bot.commands.kit import Context
from engine.config import Config
from engine.memory.across.circles import ALONE
from engine.names import checked_name, name_key
from engine.play import personas, places
from engine.play.engine import Engine
from engine.play.privacy.keeping import Custodian
from engine.play.seat import Seat
from engine.play.standing import Standing, standing
from engine.story.ids import ChatId, PlaceId, PlayerId, ServerId

SERVER = ServerId("terminal")
DEFAULT_NAME = "Traveller"


async def play(
    config: Config,
    *,
    card: str | None,
    chat: str | None,
    player: str | None,
    lorebook: Path | None,
    preset: str | None = None,
    style: str = "chat",
) -> int:
    """Returns the exit code. Raises PlayError if play cannot begin."""
    seat, wish = seat_of(player), Wish.checked(card, chat, lorebook, preset, style)
    display = Display(styled=can_ask())
    stage = TerminalStage(display, seat.place_id)
    engine = stage.core = await Engine.open(config, stage)
    Custodian(engine)
    sitting = _Sitting(engine, seat, display, stage)
    try:
        with without_echo():
            await sitting.play(wish)
    finally:
        try:
            await engine.stop_work()
            last = await sitting.look()
            await places.forget_place(engine, seat.place_id)
        finally:
            await engine.close()
    if last:
        display.note(f"To go on with this chat: `{resuming(last.chat.name, seat.name)}`")
    if sitting.left_unanswered:
        print("An input was left unanswered.", file=sys.stderr)
    return int(sitting.left_unanswered)


def seat_of(player: str | None) -> Seat:
    name = DEFAULT_NAME if player is None else player
    name = checked_name(name, of="player", limit=personas.MAX_NAME_LENGTH)
    return Seat(
        # Each run is a place of its own, so that two windows can play two chats.
        place_id=PlaceId(f"terminal-{secrets.token_hex(8)}"),
        player_id=PlayerId(f"terminal-{name_key(name)}"),
        name=name,
        servers=(SERVER,),
        manages_server=True,
        age_restricted=True,
        seen_by=ALONE,
    )


def resuming(chat: str, player: str) -> str:
    words = ["greenroom", "play", "--chat", chat, *(["--as", player] * (player != DEFAULT_NAME))]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


class _Sitting:
    """One run of the program, from the greeting to the last line."""

    def __init__(self, engine: Engine, seat: Seat, display: Display, stage: TerminalStage) -> None:
        self._engine, self._seat, self._display = engine, seat, display
        self._interpreter = Interpreter(Context(engine, seat, self._same_place), display, stage)
        self._waiting: set[tuple[ChatId, str]] = set()
        self._refused = False

    @property
    def left_unanswered(self) -> bool:
        # A person has seen a refusal and gone on. A script has only the exit code to tell it.
        return bool(self._waiting) or (self._refused and not self._display.styled)

    async def play(self, wish: Wish) -> None:
        loop, playing = asyncio.get_running_loop(), asyncio.create_task(self._play(wish))
        with on_signals(lambda number, _: loop.call_soon_threadsafe(self._heed, number, playing)):
            await asyncio.wait([playing])
        if not playing.cancelled():
            playing.result()

    async def look(self) -> Standing | None:
        if now := await standing(self._engine, self._seat):
            note = self._waiting.add if now.has_unanswered else self._waiting.discard
            note((now.chat.id, now.branch.name))
        return now

    def _heed(self, number: int, playing: asyncio.Task[None]) -> None:
        writing = [draft for draft in self._engine.drafts.values() if not draft.halt.is_set()]
        working = [halt for halt in self._engine.coauthor.halts.values() if not halt.is_set()]
        if number == signal.SIGINT and writing:
            writing[0].halt.set()
        elif number == signal.SIGINT and working:
            working[0].set()
        else:
            playing.cancel()

    async def _play(self, wish: Wish) -> None:
        interpreter, display = self._interpreter, self._display
        if display.styled:
            display.note("Type to play. `/help` lists the commands, and Ctrl-D leaves.")
        await open_chat(self._engine, self._seat, display, wish)
        await take_up_work(self._engine, self._seat)
        now = await self._settle()
        source = interpreter.keyboard or Pipe()
        while not interpreter.quitting and (line := await source.read()) is not None:
            if not (line := line.strip().removeprefix("\ufeff")):
                continue
            if display.styled:
                display.gap()
            else:
                display.said(line)
            spoken = await interpreter.take(line)
            before, now = now, await self._settle()
            self._refused |= spoken and not _was_kept(before, now)

    async def _settle(self) -> Standing | None:
        """A person waits only for the reply. A pipe waits for the scribe too."""
        if self._display.styled:
            while writing := self._engine.replies.tasks:
                await asyncio.wait(writing)
        else:
            await self._engine.idle()
        return await self.look()

    async def _same_place(self, name: str) -> PlaceId:
        return self._seat.place_id


def _was_kept(before: Standing | None, now: Standing | None) -> bool:
    """Whether a line that was spoken has its reply, or is held for a retry."""
    if not (before and now) or now.chat.paused:
        return False
    return now.has_unanswered or now.branch.head_id != before.branch.head_id
