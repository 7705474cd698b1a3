"""A reply's options, as buttons and in words."""

from rich.cells import cell_len, set_cell_size

from bot.commands import replies
from bot.commands.views import Button
from engine.locales import tr
from engine.story.turns import Turn
from engine.table.choices import Option, read_option

# A phone cuts a longer label short, so longer options are listed in full above their buttons.
_READABLE_LABEL_WIDTH = 34


def option_buttons(turn: Turn) -> tuple[list[str], list[Button]]:
    """The lines to show above the buttons, in Markdown, if their labels cannot say it all."""
    at, options = turn.node.id, [read_option(option) for option in turn.reply.options]
    labels = [option.text.replace("*", "") for option in options]
    listed = []
    if any(option.check for option in options) or any(
        cell_len(label) > _READABLE_LABEL_WIDTH for label in labels
    ):
        for number, option in enumerate(options, start=1):
            listed.append(f"**{number}.** {with_icon(option)}")
            if option.check:
                listed.append(warning(option))
        labels = [f"{number}. {_opening(label)}" for number, label in enumerate(labels, start=1)]
    choices = [
        Button(label, replies.option.id(at, n), "danger" if one.check else "main", one.icon or None)
        for n, (label, one) in enumerate(zip(labels, options, strict=True))
    ]
    if choices:
        choices.append(Button(tr("Something else…"), replies.free_answer.id(at)))
    return listed, choices


def in_words(stored: str) -> str:
    """On one line, with its icon and its stakes."""
    option = read_option(stored)
    return f"{with_icon(option)} ({warning(option)})" if option.check else with_icon(option)


def with_icon(option: Option) -> str:
    return f"{option.icon} {option.text}".strip()


def warning(option: Option) -> str:
    """Empty unless it is risky."""
    if not option.check:
        return ""
    stakes = tr("Risk: {stakes}", stakes=option.stakes) if option.stakes else tr("This may fail")
    return tr(
        "⚠️ {stakes} · 🎲 {score}, needs {difficulty}",
        stakes=stakes,
        score=option.check.score or tr("Luck"),
        difficulty=option.check.difficulty,
    )


def _opening(label: str) -> str:
    """As much of a label as a phone shows, ending with a whole word where there are words."""
    width = _READABLE_LABEL_WIDTH - 4
    if cell_len(label) <= width:
        return label
    start = set_cell_size(label, width)
    return (start.rpartition(" ")[0] or start).rstrip(" ,，") + "…"
