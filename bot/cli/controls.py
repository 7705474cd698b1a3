"""What stands in a terminal for Discord's buttons, menus and forms."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

from bot.cli.display import Display
from bot.cli.keyboard import Keyboard
from bot.cli.local_file import save_file
from bot.cli.stage import TerminalStage
from bot.cli.syntax import read_arguments, usage
from bot.commands import card_writing, replies, rewinding, steering
from bot.commands.catalogue import find_action
from bot.commands.kit import Arg, Command, Context, Parameter, command
from bot.commands.views import Answer, Button, Form, View
from engine.errors import PlayError
from engine.names import check_length
from engine.story.ids import NodeId


@dataclass(frozen=True, slots=True)
class _Press:
    label: str
    action: str
    values: Mapping[str, str] = field(default_factory=dict)


async def press(context: Context, action_id: str, values: Mapping[str, str]) -> Answer:
    action, arguments = find_action(action_id)
    return await action.press(replace(context, values=values), arguments)


class Controls:
    """Draws answers, and remembers what the latest one offers."""

    def __init__(self, display: Display, stage: TerminalStage, keyboard: Keyboard | None) -> None:
        self._display, self._stage, self._keyboard = display, stage, keyboard
        self._offered: dict[str, _Press] = {}
        self._form: Form | None = None
        self._file: tuple[str, str | bytes] | None = None

    @property
    def commands(self) -> list[Command]:
        return [
            command("prev")(self._previous),
            command("next")(self._next),
            command("retry")(self._retry),
            command("undo")(self._undo),
            command("more")(self._more),
            command("yes")(self._yes),
            command("no")(self._no),
            command("fill")(self._fill),
            command("file")(self._open_file),
        ]

    @property
    def asks_yes_or_no(self) -> bool:
        return "yes" in self._offered

    @property
    def offers_directions(self) -> bool:
        """They are numbered as a reply's options are, and were printed after those."""
        first = self._offered.get("1")
        return first is not None and find_action(first.action)[0] is steering.take_direction

    @property
    def card_draft(self) -> int | None:
        """The draft of a card that is showing, which typed words are for."""
        actions = [one.action for one in self._offered.values()]
        return card_writing.draft_of([self._form.action] if self._form else actions)

    def offers(self, key: str) -> bool:
        return key in self._offered

    def withdraw(self) -> None:
        self._offered, self._form = {}, None

    async def present(self, context: Context, answer: Answer) -> None:
        self.withdraw()
        while isinstance(answer, Form) and self._keyboard:
            answer = await self._ask(context, answer, self._keyboard)
        if isinstance(answer, Form):
            self._describe(answer)
        elif answer:
            self._draw(answer)
        if self.card_draft:
            self._display.note("What you type now is for this card. `/no` goes back to the chat.")

    def offer(self, buttons: Sequence[Button]) -> None:
        """Buttons that came with no answer. They give way to an answer's own."""
        if not self._offered:
            self._offered = _presses(View(buttons=buttons))
            self._display.listing([(f"/{key}", one.label) for key, one in self._offered.items()])

    async def pick(self, context: Context, key: str) -> Answer:
        if (chosen := self._offered.get(key)) is None:
            raise PlayError(f"Nothing is on offer as `/{key}`.")
        return await press(context, chosen.action, chosen.values)

    def _draw(self, view: View) -> None:
        self._display.view(view)
        self._offered = _presses(view)
        rows = [(f"/{key}", one.label) for key, one in self._offered.items()]
        if view.file:
            self._file = view.file
            name, data = view.file
            printed = f"Print {name}, or with a path, save it there"
            rows.append(("/file", printed if isinstance(data, str) else f"Save {name}"))
        self._display.listing(rows)

    async def _ask(self, context: Context, form: Form, keyboard: Keyboard) -> Answer:
        self._display.view(View(title=form.title, footer="Alt-Enter adds a line. Ctrl-C cancels."))
        values = {}
        for blank in form.blanks:
            label = f"{blank.label} ({blank.hint})" if blank.hint else blank.label
            typed: str | None = blank.value
            while (typed := await keyboard.ask(label, typed or "")) is not None:
                if len(typed) > blank.max_length:
                    self._display.note(f"That is more than {blank.max_length:,} characters.")
                elif typed.strip() or not blank.required:
                    break
            if typed is None:
                return await rewinding.cancel.run(context)
            values[blank.key] = typed
        self._display.gap()
        return await press(context, form.action, values)

    def _describe(self, form: Form) -> None:
        """A pipe's next lines were not written as answers, so the form waits for `/fill`."""
        self._form = form
        fields = [(blank.label, blank.value or "(empty)") for blank in form.blanks]
        footer = f"To answer: `{usage(self._filling(form))}`"
        self._display.view(View(title=form.title, fields=fields, footer=footer))

    def _filling(self, form: Form) -> Command:
        blanks = tuple(Parameter(blank.key, str, Arg(blank.label), False) for blank in form.blanks)
        return Command("fill", "", blanks, self._fill, opens_form=False)

    async def _fill(
        self, context: Context, answers: Annotated[str, Arg("As the form shows them")] = ""
    ) -> Answer:
        """Answer a form, when input is piped"""
        if (form := self._form) is None:
            raise PlayError("No form is waiting for an answer.")
        given, values = read_arguments(self._filling(form), answers), {}
        for blank in form.blanks:
            text = blank.value
            if blank.key in given:
                text = str(given[blank.key]).replace("\\n", "\n")
            if blank.required and not text:
                raise PlayError(f"The form needs `{blank.key}:`.")
            check_length(text, blank.max_length, of=blank.label)
            values[blank.key] = text
        return await press(context, form.action, values)

    async def _previous(self, context: Context) -> Answer:
        """Show the last reply's previous take"""
        return await replies.other_take.run(context, self._last_reply(), -1)

    async def _next(self, context: Context) -> Answer:
        """Show the last reply's next take"""
        return await replies.other_take.run(context, self._last_reply(), 1)

    async def _more(self, context: Context) -> Answer:
        """List what can be done with the last reply"""
        return await replies.more.run(context, self._last_reply())

    def _last_reply(self) -> NodeId:
        if self._stage.live is None:
            raise PlayError(
                "No reply is in play.", remedy="Try `/retry`, `/chat resume` or `/start`."
            )
        return self._stage.live.turn.node.id

    async def _retry(self, context: Context) -> Answer:
        """Try again after a failure"""
        return await steering.write_again.run(context, None)

    async def _undo(self, context: Context) -> Answer:
        """Take back a rollback or a load"""
        if (notice := self._stage.notice) is None or notice.kind == "failure":
            raise PlayError(
                "There is no rollback or load to undo.", remedy="`/rollback` takes back a turn."
            )
        return await rewinding.undo.run(context, notice.id)

    async def _yes(self, context: Context) -> Answer:
        """Confirm"""
        return await self.pick(context, "yes")

    async def _no(self, context: Context) -> Answer:
        """Cancel"""
        if self.card_draft:
            return View("The draft is kept. `/card create` or `/card edit NAME` offers it again.")
        return await self.pick(context, "no")

    async def _open_file(
        self, context: Context, path: Annotated[str, Arg("Where to save it")] = ""
    ) -> Answer:
        """Print the file that came with an answer, or save it"""
        if self._file is None:
            raise PlayError("No answer has come with a file.", remedy="`/inspect` gives one.")
        name, data = self._file
        if not path and isinstance(data, str):
            self._display.verbatim(data)
            return None
        return View(f"Saved as {await asyncio.to_thread(save_file, name, data, path)}")


def _presses(view: View) -> dict[str, _Press]:
    buttons = [_Press(one.label, one.action) for one in view.buttons if not one.disabled]
    answers = {}
    if len(buttons) == 2 and buttons[1].action == rewinding.cancel.id():
        answers, buttons = {"yes": buttons[0], "no": buttons[1]}, []
    choices = [
        _Press(
            f"{choice.label}: {choice.detail}" if choice.detail else choice.label,
            view.menu.action,
            {"choice": choice.value},
        )
        for choice in (view.menu.choices if view.menu else ())
        if view.menu
    ]
    return answers | {str(number): one for number, one in enumerate([*choices, *buttons], 1)}
