"""The files of summaries and of what was forgotten, which a world has from format version 3."""

from collections.abc import Iterator

from engine.archive import layout
from engine.archive.desk import Desk
from engine.archive.kept import Forgettings, Kept, Summaries
from engine.archive.world import World
from engine.archive.yaml_text import to_yaml


def kept_files(kept: Kept) -> Iterator[tuple[str, str]]:
    yield layout.SUMMARIES, to_yaml(kept.summaries)
    yield layout.FORGOTTEN, to_yaml(Forgettings(forgotten=kept.forgotten))


def read_kept(desk: Desk) -> Kept:
    """Both must be there, or the loss of a file would bring back what was forgotten."""
    summaries = desk.yaml(layout.SUMMARIES, Summaries) or Summaries()
    listed = desk.yaml(layout.FORGOTTEN, Forgettings)
    return Kept(summaries, listed.forgotten if listed else [])


def check_kept(desk: Desk, world: World, kept: Kept) -> None:
    last_turn, before = world.last_turn, -1
    for one in kept.summaries.summaries:
        name = f"the summary of turns {one.first_turn} to {one.last_turn}"
        if not one.first_turn <= one.first_read <= one.last_turn <= last_turn:
            fault = f"is of no stretch of the story, which ends at turn {last_turn}."
            desk.problem(layout.SUMMARIES, f"{name} {fault}")
        elif one.last_turn <= before:
            desk.problem(layout.SUMMARIES, f"{name} should end after the one before it.")
        before = one.last_turn
    count = len(world.messages)
    for number, item in enumerate(kept.forgotten, start=1):
        if item.after_message > count or not all(0 < at <= count for at in item.retold_in):
            fault = f"names a message that is not in the story, where players wrote {count:,}."
            desk.problem(layout.FORGOTTEN, f"item {number} {fault}")
