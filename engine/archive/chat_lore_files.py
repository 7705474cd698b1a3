"""Holds the lore in a story's steps to the rules that the lead's own writing passes."""

from collections.abc import Iterator, Mapping

from engine.archive.chat_lore import LoreChange
from engine.archive.desk import Desk
from engine.archive.world import World
from engine.files import one_line, quoted
from engine.lore.book import bare_content
from engine.lore.patterns import is_pattern
from engine.names import name_key
from engine.writing.lore.changes import MAX_CHANGES, MAX_ENTRIES, MAX_KEY_LENGTH, MAX_TITLE_LENGTH


def check_chat_lore(desk: Desk, world: World) -> None:
    inputs: dict[int, int] = {}
    entries, changes, last_path = set[str](), 0, ""
    for path, number, step in world.numbered_steps:
        if step.turn is not None:
            inputs[step.turn] = len(step.inputs)
        elif step.lore:
            desk.problem(path, f"step {number} has lore, which only a turn can have.")
        for change in step.lore or ():
            if (changes := changes + 1) > MAX_CHANGES:
                desk.problem(path, f"takes the story past {MAX_CHANGES:,} changes to its lore.")
                return
            _tidy(change)
            for fault in _faults(change, inputs):
                desk.problem(path, f"step {number}: the lore {quoted(change.title)} {fault}.")
            if not change.proposed:
                (entries.discard if change.deleted else entries.add)(name_key(change.title))
                last_path = path
    if len(entries) > MAX_ENTRIES:
        desk.problem(last_path, f"leaves the chat's own lore with over {MAX_ENTRIES} entries.")


def _tidy(change: LoreChange) -> None:
    change.title, change.content = one_line(change.title), bare_content(change.content)
    change.keys = list(filter(None, map(one_line, change.keys)))
    change.displaces = name_key(change.displaces)
    change.only_for = list(map(name_key, change.only_for))
    change.not_for = list(map(name_key, change.not_for))
    if not (change.keys or change.deleted or is_pattern(change.title)):
        change.keys = [change.title]


def _faults(change: LoreChange, inputs: Mapping[int, int]) -> Iterator[str]:
    """`inputs` counts those of each turn so far."""
    if not change.title:
        yield "has no title"
    if change.deleted == bool(change.content):
        yield "should have either content or `deleted: true`"
    # A deletion may name a lorebook's entry, whose title has no such limit.
    if change.content and len(change.title) > MAX_TITLE_LENGTH:
        yield f"has a title of over {MAX_TITLE_LENGTH} characters"
    for key in change.keys:
        if is_pattern(key):
            yield f"has the key {quoted(key)}, and only a lorebook's keys can be regexes"
        elif len(key) > MAX_KEY_LENGTH and name_key(key) != name_key(change.title):
            yield f"has a key of over {MAX_KEY_LENGTH} characters"
    for one in filter(None, (change.asked_in, *change.borrowed)):
        if one.input > inputs.get(one.turn, 0):
            yield f"cites input {one.input} of turn {one.turn}, and there is none such by then"
