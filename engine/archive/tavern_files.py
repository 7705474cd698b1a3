"""The files in `tavern`. A chat that uses none of what they hold has no such folder."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from engine.archive import layout, shapes
from engine.archive.desk import Desk
from engine.archive.tavern import DAY_KINDS, Handed, Tavern, Window
from engine.archive.world import World
from engine.archive.yaml_text import to_json, to_yaml
from engine.errors import BadFile
from engine.files import MEGABYTE, one_line, parse_json, quoted
from engine.tavern.options import MAX_TOKENS, ChatOptions
from engine.tavern.preset import Preset, read_preset
from engine.tavern.scripts import read_scripts

# These name rows of one database, or have a file of their own.
_ELSEWHERE = {"preset_id", "own_scripts"}


def tavern_files(tavern: Tavern) -> Iterator[tuple[str, str]]:
    yield layout.OPTIONS, to_yaml(tavern.options.model_dump(mode="json", exclude=_ELSEWHERE))
    if tavern.preset:
        yield layout.PRESET, to_json(tavern.preset.raw)
    if tavern.scripts:
        yield layout.SCRIPTS, to_json(tavern.scripts)
    if tavern.handed:
        lines = (one.model_dump(exclude_defaults=True) for one in tavern.handed)
        yield layout.HANDED, "".join(f"{json.dumps(one, ensure_ascii=False)}\n" for one in lines)
    if tavern.window:
        yield layout.WINDOW, to_yaml(tavern.window, brief=True)


def read_tavern(desk: Desk, config: shapes.Configuration, last_turn: int | None) -> Tavern | None:
    """Only what config.yaml lists is read. `last_turn` is None if the story cannot be followed."""
    listed = {f"{layout.TAVERN}/{name}" for name in config.tavern or ()}
    if (layout.PRESET in listed) != bool(one_line(config.preset or "")):
        fault = "should both name a `preset` and list preset.json under `tavern`, or do neither."
        desk.problem("config.yaml", fault)
    if not listed:
        return None
    tavern = Tavern(options=_options(desk) if layout.OPTIONS in listed else ChatOptions())
    if layout.PRESET in listed:
        tavern.preset = _preset(desk, one_line(config.preset or ""))
    if tavern.preset:
        _check_prompts(desk, tavern.options, tavern.preset)
    if layout.SCRIPTS in listed:
        tavern.scripts = _scripts(desk)
    if layout.HANDED in listed:
        before = len(desk.problems)
        tavern.handed = desk.lines(layout.HANDED, Handed)
        if not tavern.handed and len(desk.problems) == before:
            desk.problem(layout.HANDED, "is empty. If that is meant, take it out of config.yaml.")
        _check_handed(desk, tavern.handed, last_turn, cast=bool(config.cast))
    if layout.WINDOW in listed and (window := desk.yaml(layout.WINDOW, Window)):
        _check_window(desk, window, last_turn)
        tavern.window = window
    return tavern


def forget_edited_days(desk: Desk, world: World) -> None:
    """So that a summary or a fact that was edited does not reach the lead in its old words."""
    window = world.tavern.window if world.tavern else None
    if window and window.memory_checksum != world.memory_checksum:
        kept = [told for told in window.told if told.kind not in DAY_KINDS]
        if len(kept) < len(window.told):
            desk.note(layout.WINDOW, "what it tells of the days is left out, as those were edited.")
        window.told = kept


def _options(desk: Desk) -> ChatOptions:
    path = layout.OPTIONS
    if (document := desk.document(path)) is None:
        return ChatOptions()
    if isinstance(document, dict):
        for name in sorted(_ELSEWHERE & document.keys()):
            desk.problem(path, f"{name} is not a field of this file.")
        if isinstance(document.get("seed"), int):
            document["seed"] = str(document["seed"])
    options = desk.shaped(path, ChatOptions, document) or ChatOptions()
    for name in ("context_tokens", "reply_tokens"):
        if not 0 <= getattr(options, name) <= MAX_TOKENS:
            desk.problem(path, f"{name} should be up to {MAX_TOKENS:,}, or 0 for the preset's own.")
    return options


def _preset(desk: Desk, name: str) -> Preset | None:
    if (data := desk.data(layout.PRESET)) is None:
        return None
    try:
        loaded = read_preset(data, layout.PRESET)
    except BadFile as refusal:
        desk.refused(layout.PRESET, refusal)
        return None
    for note in loaded.notes:
        desk.note(layout.PRESET, note)
    return replace(loaded.preset, name=name)


def _check_prompts(desk: Desk, options: ChatOptions, preset: Preset) -> None:
    """No problem, since a preset that is loaded again may lose a prompt that a chat switched."""
    known = {entry.identifier for entry in (*preset.entries, *preset.other_entries)}
    if unknown := [name for name in options.toggles | options.sorting if name not in known]:
        names = ", ".join(map(quoted, unknown[:20]))
        desk.note(layout.OPTIONS, f"the preset's order has no prompt with the identifier {names}.")


def _scripts(desk: Desk) -> list[dict[str, Any]]:
    if (data := desk.data(layout.SCRIPTS)) is None:
        return []
    try:
        if parse_json(data, layout.SCRIPTS) == []:
            return []
        loaded = read_scripts(data, layout.SCRIPTS)
    except BadFile as refusal:
        desk.refused(layout.SCRIPTS, refusal)
        return []
    for note in loaded.notes:
        desk.note(layout.SCRIPTS, note)
    return [script.raw for script in loaded.scripts]


def _check_handed(
    desk: Desk, handed: Sequence[Handed], last_turn: int | None, *, cast: bool
) -> None:
    """A line holds only what changed, but the database holds all the values for each.

    With a cast it may hold them for every turn.
    """
    sizes: dict[tuple[str | None, str, str], int] = {}
    given: set[tuple[int, str | None]] = set()
    before, now_bytes, all_bytes = -1, 0, 0
    for one, until in zip(handed, [*(one.turn for one in handed[1:]), None], strict=False):
        for kind, new, gone in one.changes():
            now_bytes -= sum(sizes.pop((one.of, kind, name), 0) for name in gone | new.keys())
            for name, value in new.items():
                sizes[one.of, kind, name] = len(json.dumps({name: value}))
                now_bytes += sizes[one.of, kind, name]
        end = (last_turn or 0) + 1 if until is None else until
        all_bytes += now_bytes * (max(end - one.turn, 0) if cast else 1)
        if one.turn < before or (one.turn, one.of) in given:
            fault = f"comes after turn {before}. Give each turn once, in order."
        elif last_turn is not None and one.turn > last_turn:
            fault = f"is not in the story, which ends at turn {last_turn}."
        elif all_bytes > layout.MAX_ALL_HANDED_BYTES:
            fault = f"takes all turns' values past {layout.MAX_ALL_HANDED_BYTES // MEGABYTE:,} MB."
        else:
            before = one.turn
            given.add((one.turn, one.of))
            continue
        desk.problem(layout.HANDED, f"turn {one.turn} {fault}")
        return


def _check_window(desk: Desk, window: Window, last_turn: int | None) -> None:
    turns = [told.turn for told in window.told]
    latest = max(window.history_from_turn, window.told_from_turn, *turns)
    if last_turn is not None and latest > last_turn:
        desk.problem(layout.WINDOW, f"has turn {latest}, but the story ends at turn {last_turn}.")
    if turns and min(turns) < window.told_from_turn:
        desk.problem(layout.WINDOW, f"tells of turn {min(turns)}, which is before told_from_turn.")
