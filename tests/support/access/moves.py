"""One use of a command, button, menu, form, context menu or autocomplete, and its forgeries."""

import asyncio
import inspect
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal, get_args, get_origin

from bot.commands.branches import branch_from_message
from bot.commands.catalogue import ACTIONS, COMMANDS, find_action
from bot.commands.kit import Context
from bot.commands.views import Form, View
from bot.discord.slash import BRANCH_FROM_HERE
from engine.play.room.authoring import Venue

CONTEXT_MENUS = {BRANCH_FROM_HERE: branch_from_message}
# The second is the largest that Discord sends, and the third is a row of nearly every table.
_NONSENSE = (-7, 2**53 - 1, 1)


@dataclass(frozen=True)
class File:
    filename: str
    data: bytes = field(repr=False)

    @property
    def size(self) -> int:
        return len(self.data)

    async def read(self) -> bytes:
        return self.data


@dataclass(frozen=True)
class Move:
    name: str
    """An action's or a context menu's, "/command", or "/command?parameter" for its suggestions."""
    arguments: dict = field(default_factory=dict)
    values: dict = field(default_factory=dict)

    async def make(self, engine, seat):
        context = Context(
            engine,
            seat,
            lambda _: asyncio.sleep(0, f"{seat.place_id} thread"),
            self.values,
            open_venue=lambda *_: asyncio.sleep(0, Venue(f"{seat.place_id} room", private=True)),
        )
        if self.name in CONTEXT_MENUS:
            return await CONTEXT_MENUS[self.name](context, **self.arguments)
        if self.name in ACTIONS:
            return await ACTIONS[self.name].press(context, list(map(str, self.arguments.values())))
        name, _, typing = self.name[1:].partition("?")
        if not typing:
            return await COMMANDS[name].run(context, **self.arguments)
        (parameter,) = (one for one in COMMANDS[name].parameters if one.name == typing)
        return list(await parameter.arg.names(context))

    def but(self, **arguments) -> "Move":
        return replace(self, arguments=self.arguments | arguments)


def every_name() -> set[str]:
    suggestions = (
        f"/{name}?{one.name}"
        for name, command in COMMANDS.items()
        for one in command.parameters
        if one.arg.names
    )
    return {*ACTIONS, *CONTEXT_MENUS, *(f"/{name}" for name in COMMANDS), *suggestions}


def kinds_of(name: str) -> dict:
    """The types of a command's or an action's parameters, by name."""
    if name in ACTIONS:
        parameters = list(inspect.signature(ACTIONS[name].run).parameters.values())[1:]
        return {one.name: one.annotation for one in parameters}
    command = COMMANDS.get(name[1:])
    return {one.name: one.kind for one in command.parameters} if command else {}


def offered(answer) -> Iterator[Move]:
    """What can be pressed, picked or filled in on an answer."""
    if isinstance(answer, Form):
        yield _pressing(answer.action, {one.key: one.value or "Fog" for one in answer.blanks})
    elif isinstance(answer, View):
        yield from (_pressing(button.action, {}) for button in answer.buttons)
        choices = answer.menu.choices if answer.menu else ()
        for choice in (*choices[:1], *choices[1:][-1:]):
            yield _pressing(answer.menu.action, {"choice": choice.value})


def _pressing(action_id: str, values: dict) -> Move:
    action, arguments = find_action(action_id)
    return Move(action.name, dict(zip(kinds_of(action.name), arguments, strict=False)), values)


def switched(move: Move) -> Iterator[Move]:
    """With each other value of each switch, such as `with_secrets` or `scope`."""
    for name, kind in kinds_of(move.name).items():
        literals = [one for one in (kind, *get_args(kind)) if get_origin(one) is Literal]
        words = [word for literal in literals for word in get_args(literal)]
        for value in (True, False) if kind is bool else words:
            if str(value) != str(move.arguments.get(name)):
                yield move.but(**{name: value})


def garbled(move: Move) -> Iterator[Move]:
    """With nonsense for each number in turn, and for what was picked."""
    for name, value in move.arguments.items():
        if str(value).isdecimal():
            # Discord itself holds a command's numbers to their least.
            numbers = _NONSENSE if move.name in ACTIONS else _NONSENSE[1:2]
            yield from (move.but(**{name: type(value)(n)}) for n in numbers if str(n) != str(value))
    if "choice" in move.values:
        for choice in ("-7", "9" * 20, "²", "%.\0"):
            yield replace(move, values={"choice": choice})
    elif move.values and move.name in ACTIONS:
        yield replace(move, values={})
