"""Decides what a line is: a command, a pick, an aside, or the player's part in the story."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from bot.cli.author_stage import TerminalAuthorStage
from bot.cli.controls import Controls
from bot.cli.display import Display
from bot.cli.keyboard import Keyboard
from bot.cli.stage import TerminalStage
from bot.cli.syntax import find_command, read_arguments, usage, with_namesakes, with_short_names
from bot.commands import author, card_writing, replies, steering
from bot.commands.catalogue import COMMANDS
from bot.commands.kit import Arg, Command, Context, command, explain
from bot.commands.views import Answer, View
from engine.adventure.assists import asked_by
from engine.errors import PlayError
from engine.play import hearing, playing
from engine.play.room import authoring
from engine.play.standing import standing
from engine.privacy.notice import recipients

_COMMAND = re.compile(r"[/／](?![/／])")
_SHORT_FOR = {
    "/chat author open": re.compile(r"[/／](?:chat\s+)?author", re.IGNORECASE),
    "/play approve decline": re.compile(r"[/／](?:play\s+)?decline", re.IGNORECASE),
}
_PICK = re.compile(r"[/／](\d{1,3})")
# A reply has at most nine options, so a longer number is meant for the story.
_OPTION = re.compile(r"([1-9１-９])[.)]?")
_CONFIRMATIONS = {"y": "yes", "yes": "yes", "n": "no", "no": "no"}

_HOW_TO_PLAY = View(
    title="How to play",
    text="Type what you say or do, or the number of an option. ((Asides)) and lines that start"
    " with // stay out of the story. Ctrl-C stops a reply that is being written. Days end"
    " by the clock or with `/day end`, and `/day show` looks back on them.",
)
_HOW_TO_TYPE = (
    'Give any parameter as `name:value`, and quote a "phrase" to leave the rest to the next.'
    " `/help COMMAND` shows those that “…” stands for. A command's first word may be left out"
    " where no other ends the same way."
)


class Interpreter:
    def __init__(self, context: Context, display: Display, stage: TerminalStage) -> None:
        self._context, self._display, self._stage = context, display, stage
        self.keyboard = Keyboard(lambda: self._commands) if display.styled else None
        self._controls = Controls(display, stage, self.keyboard)
        own = [*self._controls.commands, command("help")(self._help), command("quit")(self._quit)]
        self._own = {one.name: one for one in own}
        self._named = COMMANDS | self._own | {"exit": self._own["quit"]}
        self._commands = with_short_names(self._named)
        self._author_stage = TerminalAuthorStage(context.engine, display, context.seat.place_id)
        context.engine.coauthor.draw = self._author_stage.show
        self._authoring = False
        self.quitting = False

    async def take(self, line: str) -> bool:
        """Act on a line, or say why not. Returns whether it was words for the story."""
        context, spoken = self._context, False
        line = next((whole for whole, short in _SHORT_FOR.items() if short.fullmatch(line)), line)
        try:
            if (draft_id := self._controls.card_draft) and not _COMMAND.match(line):
                await self._take_for_card(draft_id, line)
            elif self._authoring:
                await self._take_as_author(line)
            elif asked_by(line) and await hearing.is_phrase(context.engine, context.seat, line):
                # As a command's answer, its directions can be picked by number.
                await self._controls.present(context, await steering.assist.run(context, line))
            elif meant := await self._as_command(line):
                await self._controls.present(self._context, await self._run(meant))
            elif (option := _OPTION.fullmatch(line)) and self._controls.offers_directions:
                await self._controls.present(context, await self._run(f"/{int(option[1])}"))
            elif option and self._has_options():
                await self._choose(int(option[1]) - 1)
            elif spoken := bool(playing.in_story(line)):
                self._controls.withdraw()
                spoken = await self._hear(line)
        except Exception as error:
            self._display.view(explain(error), style="yellow")
        await self._hear_out_coauthor()
        return spoken

    async def _take_for_card(self, draft_id: int, line: str) -> None:
        if _PICK.fullmatch(pick := f"/{line}") and self._controls.offers(str(int(line))):
            await self._controls.present(self._context, await self._run(pick))
        elif words := playing.in_story(line):
            answer = await card_writing.say(self._context, draft_id, words)
            await self._controls.present(self._context, answer)

    async def _take_as_author(self, line: str) -> None:
        context = self._context
        if line.lower() == "/retry":
            await self._controls.present(context, await author.retry_author.run(context))
        elif meant := await self._as_command(line):
            await self._controls.present(context, await self._run(meant))
        else:
            self._controls.withdraw()
            await hearing.hear(context.engine, context.seat, line)

    async def _hear_out_coauthor(self) -> None:
        """Its buttons are numbered once it has finished."""
        engine, seat = self._context.engine, self._context.seat
        while working := engine.coauthor.tasks:
            await asyncio.wait(working)
        if buttons := self._author_stage.take_buttons():
            self._controls.offer(buttons)
        self._authoring = await authoring.is_open_at(engine, seat)
        if self.keyboard:
            self.keyboard.mode = "author" * self._authoring

    async def _hear(self, line: str) -> bool:
        """What a phrase asks for is done before the next line is read."""
        engine = self._context.engine
        before = set(engine.meanwhile.tasks)
        spoken = await hearing.hear(engine, self._context.seat, line)
        if deeds := set(engine.meanwhile.tasks) - before:
            await asyncio.wait(deeds)
        return spoken

    async def _as_command(self, line: str) -> str | None:
        if self._controls.asks_yes_or_no and line.lower() in _CONFIRMATIONS:
            return f"/{_CONFIRMATIONS[line.lower()]}"
        if not _COMMAND.match(line):
            return None
        now = await standing(self._context.engine, self._context.seat)
        self._commands = with_short_names(self._named, adventure=bool(now and now.adventure))
        try:
            find_command(line, self._commands)
        except PlayError:
            if await hearing.is_phrase(self._context.engine, self._context.seat, line):
                return None
        return line

    def _has_options(self) -> bool:
        return bool(self._stage.live and self._stage.live.turn.reply.options)

    async def _choose(self, position: int) -> None:
        assert self._stage.live is not None
        await replies.option.run(self._context, self._stage.live.turn.node.id, position)
        self._controls.withdraw()

    async def _run(self, line: str) -> Answer:
        if picked := _PICK.fullmatch(line):
            key = str(int(picked[1]))
            if not self._controls.offers(key) and self._has_options():
                raise PlayError(
                    f"Nothing is on offer as `/{key}`.",
                    remedy="For one of the reply's options, type its number with no slash.",
                )
            return await self._controls.pick(self._context, key)
        found, rest = find_command(line, self._commands)
        try:
            arguments = read_arguments(found, rest, await self._known_names(found) if rest else ())
            return await found.run(self._context, **arguments)
        except PlayError as error:
            raise with_namesakes(error, line, COMMANDS) from error.__cause__

    async def _known_names(self, found: Command) -> Sequence[str]:
        if len(found.parameters) > 1 and (names := found.parameters[0].arg.names):
            with suppress(PlayError):  # The command itself will say what is wrong.
                return await names(self._context)
        return ()

    async def _help(
        self, context: Context, topic: Annotated[str, Arg("A command, or a group of them")] = ""
    ) -> Answer:
        """Show this, or explain one command"""
        topic = " ".join(topic.removeprefix("/").lower().split())
        if group := [one for name, one in COMMANDS.items() if f" {topic} " in f" {name}"]:
            self._list(group)
        elif topic:
            found, _ = find_command(f"/{topic}", self._commands)
            fields = [(one.name, one.arg.help) for one in found.parameters]
            return View(found.help, title=usage(found), fields=fields)
        else:
            self._display.view(_HOW_TO_PLAY)
            self._list([one for name, one in COMMANDS.items() if name not in self._own])
            numbered = ("/1 /2 …", "Pick from the menu or the buttons under an answer")
            self._display.listing([numbered, *map(_row, self._own.values())])
            self._display.note(_HOW_TO_TYPE)
            self._display.note(recipients(context.engine.config))
        return None

    def _list(self, commands: Sequence[Command]) -> None:
        self._display.listing([*map(_row, commands)])

    async def _quit(self, context: Context) -> Answer:
        """Leave, as Ctrl-D does. The chat is kept"""
        self.quitting = True
        return None


def _row(found: Command) -> tuple[str, str]:
    words = usage(found).split()
    plain = [word for word in words if ":" not in word]
    return " ".join(plain if plain == words else [*plain, "…"]), found.help
