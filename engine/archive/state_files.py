"""The state at the head as files that people edit: `state`, `characters`, `scenes` and `arcs`."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from engine.archive import layout, prose, shapes
from engine.archive.desk import Desk
from engine.archive.value_files import read_values, value_files
from engine.archive.world import World
from engine.archive.yaml_text import to_yaml
from engine.world.state import Arc, Calendar, Character, PlayerState, Scene, WorldState

T = TypeVar("T")
E = TypeVar("E", bound=shapes.Entity)
Ids = Mapping[str, Mapping[str, str]]
"""By folder, and then by name."""

_FIELDS = {"characters": "roster", "scenes": "scenes", "arcs": "arcs"}


def ids_of(world: World) -> Ids:
    """Of namesakes, whoever came first in the story has the plainer id, even once forgotten."""
    paths = [edit.at for step in world.steps for edit in step.state if len(edit.at) == 2]
    return {
        folder: layout.ids_for((name for top, name in paths if top == field), folder[:-1])
        for folder, field in _FIELDS.items()
    }


def files(state: WorldState, ids: Ids) -> Iterator[tuple[str, str]]:
    yield "state/world.yaml", to_yaml(shapes.Whereabouts(**state.model_dump()))
    yield "state/calendar.yaml", to_yaml(state.calendar)
    progress = shapes.Progress(threads=state.threads, events_today=state.events)
    yield "state/progress.yaml", to_yaml(progress)
    yield "state/variables.yaml", to_yaml(state.flags)
    yield from value_files(state)
    for kind, field in _FIELDS.items():
        listed = [{"id": ids[kind][name], "name": name} for name in getattr(state, field)]
        yield f"{kind}/index.yaml", to_yaml(listed)
        for entity, one in zip(listed, getattr(state, field).values(), strict=True):
            folder, name, fields = f"{kind}/{entity['id']}", entity["name"], entity | dict(one)
            yield f"{folder}/profile.md", prose.page(name, prose.tidy(one.profile))
            if isinstance(one, Character):
                yield f"{folder}/meta.yaml", to_yaml(shapes.CharacterMeta(**fields))
                sections = (prose.section(*pair) for pair in one.relationships.items())
                yield f"{folder}/relationships.md", prose.page(_relations_of(name), *sections)
            elif isinstance(one, Scene):
                yield f"{folder}/meta.yaml", to_yaml(shapes.SceneMeta(**fields))
                yield f"{folder}/triggers.yaml", to_yaml(shapes.Triggers(**fields))
            else:
                yield f"{folder}/meta.yaml", to_yaml(entity)
                yield f"{folder}/progress.yaml", to_yaml(shapes.ArcProgress(**fields))


def read_state(desk: Desk, recorded: WorldState | None) -> WorldState | None:
    """The state as the files give it. `recorded` is the story's own, if that could be read."""
    where = desk.yaml("state/world.yaml", shapes.Whereabouts)
    dates = desk.yaml("state/calendar.yaml", shapes.Dates)
    progress = desk.yaml("state/progress.yaml", shapes.Progress)
    variables = desk.yaml("state/variables.yaml", shapes.Variables)
    valued = read_values(desk, recorded)
    before = len(desk.problems)
    roster = _entities(desk, "characters", shapes.CharacterMeta, _character)
    whole_roster = len(desk.problems) == before
    scenes = _entities(desk, "scenes", shapes.SceneMeta, _scene)
    arcs = _entities(desk, "arcs", shapes.Entity, _arc)
    if not (where and dates and progress and variables is not None and recorded):
        return None
    if dates.day != (day := recorded.calendar.day):
        desk.problem("state/calendar.yaml", f"gives day {dates.day}, but the story has day {day}.")
    for name in where.present:
        if whole_roster and name not in roster:
            desk.problem("state/world.yaml", f"“{name}” is present, but not in characters/.")
    stated = {
        "players": {key: PlayerState(**dict(one)) for key, one in where.players.items()},
        "calendar": Calendar(**dict(dates)),
        "threads": progress.threads,
        "events": progress.events_today,
        "flags": variables.root,
        "roster": roster,
        "scenes": scenes,
        "arcs": arcs,
    }
    return recorded.model_copy(update=dict(where) | stated | valued)


def _entities(
    desk: Desk, kind: str, shape: type[E], read: Callable[[Desk, str, E], T]
) -> dict[str, T]:
    path, folders = f"{kind}/index.yaml", desk.folders(kind)
    if (index := desk.yaml(path, shapes.Index)) is None:
        return {}
    found: dict[str, T] = {}
    for entity in index.root:
        folder = f"{kind}/{entity.id}"
        if entity.id not in folders:
            desk.problem(folder, f"is missing, though {path} lists it.")
        elif entity.name in found:
            desk.problem(path, f"lists “{entity.name}” twice.")
        elif meta := desk.yaml(f"{folder}/meta.yaml", shape):
            if (meta.id, meta.name) != (entity.id, entity.name):
                desk.problem(f"{folder}/meta.yaml", f"has another id or name than {path} gives.")
            found[entity.name] = read(desk, folder, meta)
            desk.views(folder, "memory.md", "timeline.md", source="the days' own files")
    for unlisted in sorted(folders - {entity.id for entity in index.root}):
        desk.problem(f"{kind}/{unlisted}", f"is not listed in {path}.")
    return found


def _relations_of(name: str) -> str:
    return f"{name}'s relationships"


def _profile(desk: Desk, folder: str, meta: shapes.Entity) -> str:
    return desk.page(f"{folder}/profile.md", meta.name) or ""


def _character(desk: Desk, folder: str, meta: shapes.CharacterMeta) -> Character:
    relationships = desk.sections(f"{folder}/relationships.md", _relations_of(meta.name)) or {}
    return Character(
        **dict(meta), profile=_profile(desk, folder, meta), relationships=relationships
    )


def _scene(desk: Desk, folder: str, meta: shapes.SceneMeta) -> Scene:
    triggers = desk.yaml(f"{folder}/triggers.yaml", shapes.Triggers) or shapes.Triggers()
    return Scene(**dict(meta), **dict(triggers), profile=_profile(desk, folder, meta))


def _arc(desk: Desk, folder: str, meta: shapes.Entity) -> Arc:
    progress = desk.yaml(f"{folder}/progress.yaml", shapes.ArcProgress)
    return Arc(**dict(progress or {}), profile=_profile(desk, folder, meta))
