"""A reply's options, as buttons."""

from rich.cells import cell_len, set_cell_size

from bot.commands import replies
from bot.commands.views import Button
from engine.story.turns import Turn

# A phone cuts a longer label short, so longer options are listed in full above their buttons.
_READABLE_LABEL_WIDTH = 34


def option_buttons(turn: Turn) -> tuple[list[str], list[Button]]:
    """The lines to show above the buttons, in Markdown, if their labels cannot say it all."""
    at, options, listed = turn.node.id, turn.reply.options, []
    labels = [option.replace("*", "") for option in options]
    if any(cell_len(label) > _READABLE_LABEL_WIDTH for label in labels):
        listed = [f"**{number}.** {option}" for number, option in enumerate(options, start=1)]
        labels = [f"{number}. {_opening(label)}" for number, label in enumerate(labels, start=1)]
    choices = [Button(label, replies.option.id(at, n), "main") for n, label in enumerate(labels)]
    if choices:
        choices.append(Button("Something else…", replies.free_answer.id(at)))
    return listed, choices


def _opening(label: str) -> str:
    """As much of a label as a phone shows, ending with a whole word where there are words."""
    width = _READABLE_LABEL_WIDTH - 4
    if cell_len(label) <= width:
        return label
    start = set_cell_size(label, width)
    return (start.rpartition(" ")[0] or start).rstrip(" ,，") + "…"
