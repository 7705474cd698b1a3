"""Draws a reply's status panels in a terminal."""

import rich.panel
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from bot.cli.styling import prose, safe
from engine.prompt.panel_finding import Panel


def boxed(panel: Panel) -> RenderableType:
    blocks: list[RenderableType] = []
    for row in panel.rows:
        if not (row.name and row.value):
            blocks.append(Text(safe(row.name), "bold") if row.name else prose(row.value))
            continue
        if not (blocks and isinstance(table := blocks[-1], Table)):
            blocks.append(table := Table.grid(padding=(0, 2)))
            table.add_column(style="green", overflow="fold")
            table.add_column(overflow="fold")
        table.add_row(Text(safe(row.name)), prose(row.value))
    title = Text(safe(panel.title), "bold") if panel.title else None
    return rich.panel.Panel.fit(Group(*blocks), title=title, title_align="left", border_style="dim")


def listed(panel: Panel) -> str:
    """For a transcript, whose width is not known."""
    rows = (": ".join(filter(None, (row.name, row.value))) for row in panel.rows)
    return "\n".join([f"┌ {panel.title}".rstrip(), *(f"│ {row}" for row in rows), "└"])
