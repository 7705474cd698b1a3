"""How a command or a button is declared, once, for every front end."""

import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Protocol, get_args

from pydantic import TypeAdapter, ValidationError

from bot.commands.views import Answer, View
from engine.errors import PlayError, Stale, reported
from engine.locales import tr
from engine.play.branching import OpenPlace
from engine.play.engine import Engine
from engine.play.room.authoring import OpenVenue
from engine.play.seat import Seat

PREFIX = "gr"
# As for a command's numbers in Discord. A database could not be asked about much more.
_LARGEST = 2**53


class Upload(Protocol):
    @property
    def filename(self) -> str: ...

    @property
    def size(self) -> int: ...

    async def read(self) -> bytes: ...


@dataclass(frozen=True, slots=True)
class OnDisk:
    """What a terminal gives in the place of an `Upload`, to a parameter that takes folders."""

    path: Path


@dataclass(frozen=True, slots=True)
class Context:
    engine: Engine
    seat: Seat
    open_place: OpenPlace
    values: Mapping[str, str] = field(default_factory=dict)
    """What was picked in a menu, or typed in a form or in a command's other arguments."""
    redraw: Callable[[View], Awaitable[bool]] | None = None
    """Replaces the answer, where a front end can. False if it is no longer there to replace."""
    upload_bytes: int | None = None
    """The largest file that an answer can carry here, if there is a limit."""
    open_venue: OpenVenue | None = None
    """Where a front end has threads."""

    @property
    def picked_number(self) -> int:
        choice = self.values.get("choice", "")
        if not choice.isdecimal() or len(choice) >= len(str(_LARGEST)):
            raise Stale(tr("That menu no longer works."))
        return int(choice)


Handler = Callable[..., Awaitable[Answer]]
Names = Callable[[Context], Awaitable[Sequence[str]]]


@dataclass(frozen=True, slots=True)
class Arg:
    """Describes a parameter, as `Annotated[type, Arg(...)]`."""

    help: str
    names: Names | None = None
    """Lists the values to suggest."""
    one_word: bool = False
    """In a terminal it takes one word, or a quoted phrase, and leaves the rest to the next."""
    verbatim: bool = False
    """For a lone parameter: in a terminal it is the rest of the line, quotes and all."""
    bare: bool = False
    """For a choice: in a terminal, one of its words alone is not text for the parameter before."""
    least: int = 1
    """The smallest number that Discord offers."""
    folders: bool = False
    """For an `Upload`: in a terminal it is an `OnDisk`, which may be a folder."""


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    kind: Any
    """str, int, bool, Upload or a Literal of texts."""
    arg: Arg
    required: bool


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    """With its group, if it has one: "card load"."""
    help: str
    parameters: tuple[Parameter, ...]
    run: Handler
    opens_form: bool


@dataclass(frozen=True, slots=True)
class Action:
    """What a button, menu or form does. Its id holds all its state, so it outlives a restart.

    An id can be forged, so the engine checks the player and the ids again on every press.
    """

    name: str
    run: Handler
    opens_form: bool

    def id(self, *arguments: object) -> str:
        return ":".join(map(str, (PREFIX, self.name, *arguments)))

    async def press(self, context: Context, arguments: Sequence[str]) -> Answer:
        parameters = list(inspect.signature(self.run).parameters.values())[1:]
        # Buttons that were posted before an argument was added go without it.
        if all(one.default is not one.empty for one in parameters[len(arguments) :]):
            parameters = parameters[: len(arguments)]
        try:
            typed = [
                _reader(parameter.annotation).validate_python(argument)
                for parameter, argument in zip(parameters, arguments, strict=True)
            ]
        except (ValidationError, ValueError) as error:
            raise Stale(tr("That button no longer works.")) from error
        if any(isinstance(one, int) and abs(one) > _LARGEST for one in typed):
            raise Stale(tr("That button no longer works."))
        return await self.run(context, *typed)


@cache
def _reader(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def command(name: str, *, opens_form: bool = False) -> Callable[[Handler], Command]:
    """The docstring is its help. Discord needs a form at once, so one that may open a form must
    be quick."""

    def declare(run: Handler) -> Command:
        parameters = []
        for parameter in list(inspect.signature(run).parameters.values())[1:]:
            kind, arg = get_args(parameter.annotation)
            if type(None) in get_args(kind):
                kind = get_args(kind)[0]
            required = parameter.default is inspect.Parameter.empty
            parameters.append(Parameter(parameter.name, kind, arg, required))
        return Command(name, inspect.getdoc(run) or "", tuple(parameters), run, opens_form)

    return declare


def action(name: str, *, opens_form: bool = False) -> Callable[[Handler], Action]:
    """The name is in buttons that were posted long ago, so it never changes."""
    return lambda run: Action(name, run, opens_form)


def explain(error: Exception) -> View:
    """What to tell the player. Every command, button, menu and form ends here when it fails."""
    refusal = error if isinstance(error, PlayError) else reported(error, "a command failed")
    return View(refusal.message.strip())
