"""Reads a world from its files, going on past each fault so as to name them all."""

from collections.abc import Callable, Mapping
from typing import Any

from engine.archive import layout, shapes
from engine.archive.author_files import read_authored
from engine.archive.canon_use_files import check_canon_uses, read_canon_uses
from engine.archive.cast_files import check_cast, read_cast
from engine.archive.chapter_files import check_chapters
from engine.archive.chat_lore_files import check_chat_lore
from engine.archive.desk import Desk
from engine.archive.dossier_files import read_dossier
from engine.archive.kept_files import check_kept, read_kept
from engine.archive.logs import trace
from engine.archive.prose import checksum
from engine.archive.reading_days import count_events, read_days
from engine.archive.reading_memory import read_memory
from engine.archive.replay import Replay
from engine.archive.seating import read_seating
from engine.archive.state_files import read_state
from engine.archive.tavern_files import forget_edited_days, read_tavern
from engine.archive.world import LoggedCall, World
from engine.files import one_line

Checker = Callable[[Desk, str, Mapping[str, Any]], dict[str, Any]]
"""Holds the settings in a file to the rules of play, and returns those to keep."""


def read_manifest(desk: Desk) -> shapes.Manifest | None:
    """A later version's is not held to this one's shape."""
    path = layout.MANIFEST
    if (document := desk.document(path)) is None:
        return None
    if not isinstance(document, dict) or document.get("format") != layout.FORMAT:
        desk.problem(path, f"does not say `format: {layout.FORMAT}`, so this is no world of ours.")
        return None
    version = document.get("format_version")
    if isinstance(version, int) and version > layout.FORMAT_VERSION:
        desk.problem(
            path,
            f"has format version {version}, and this Greenroom reads up to"
            f" {layout.FORMAT_VERSION}. Update Greenroom.",
        )
        return None
    return desk.shaped(path, shapes.Manifest, document)


def read_world(desk: Desk, check: Checker) -> World | None:
    """None if the desk has any problem."""
    if not (manifest := read_manifest(desk)):
        return None
    if not one_line(manifest.name):
        desk.problem(layout.MANIFEST, "gives the chat no name.")
    if checksums := desk.yaml(layout.CHECKSUMS, shapes.Checksums):
        desk.checksums = checksums.views
    current = desk.yaml("current.yaml", shapes.Current)
    config = desk.yaml(layout.CONFIG, shapes.Configuration)
    players = desk.yaml("players.yaml", shapes.Players)
    if players and len({one.player_id for one in players.players}) < len(players.players):
        desk.problem("players.yaml", "lists a player twice.")
    settings = check(desk, layout.CONFIG, config.settings if config else {})
    dossier = config and read_dossier(desk, layout.FIRST_CARD, config, listed_in=layout.CONFIG)
    desk.views(layout.FIRST_CARD, "premise.md", "rules.md", "style.md", source=layout.CARD)
    desk.views(layout.FIRST_CARD, "user_role.md", source="players.yaml")
    cast = read_cast(desk) if config and config.cast else None
    seating = read_seating(desk) if config and config.table else None
    canons = read_canon_uses(desk) if config and config.canons else []
    replay = Replay(desk)
    days = read_days(desk, replay, current.day if current else None)
    if current and replay.state and (today := days[-1]):
        reached = (replay.last_turn, count_events(today.steps))
        if (current.turn, current.event) != reached:
            desk.problem(
                "current.yaml",
                f"gives turn {current.turn} and event {current.event}, but the story ends at turn"
                f" {reached[0]} and event {reached[1]}.",
            )
    ended_on = read_memory(desk, days)
    stated = read_state(desk, replay.state)
    last_turn = replay.last_turn if all(days) else None
    tavern = read_tavern(desk, config, last_turn) if config else None
    authored = read_authored(desk, last_turn) if config and config.author else None
    kept = read_kept(desk) if manifest.format_version >= 3 else None
    calls = _calls(desk)
    views = ("state_changes.jsonl", "generation_trace.md", "errors.md")
    desk.views("logs", *views, source="the days' own files")
    if desk.problems or not (current and config and players and dossier and stated):
        return None
    world = World(
        name=one_line(manifest.name),
        started_by=players.started_by,
        age_restricted=config.age_restricted,
        settings=settings,
        dossier=dossier,
        members=players.players,
        days=[day for day in days if day],
        unanswered=current.unanswered,
        calls=calls,
        ended_on=ended_on,
        tavern=tavern,
        kept=kept,
        cast=cast,
        seating=seating,
        offered=current.offered,
        canons=canons,
        authored=authored,
    )
    for path, _, step in world.numbered_steps:
        if opening := step.chapter and step.chapter.opening:
            opening.settings = check(desk, path, opening.settings)
    check_chapters(desk, world)
    check_cast(desk, world)
    check_canon_uses(desk, world)
    check_chat_lore(desk, world)
    if kept:
        check_kept(desk, world, kept)
    forget_edited_days(desk, world)
    replay.correct(world, stated)
    if manifest.id != world.id:
        desk.note(layout.MANIFEST, f"its id comes from how the chat began, and is {world.id}.")
    for path in sorted(desk.unread):
        desk.note(path, "is not read, as nothing in this world calls for it.")
    return None if desk.problems else world


def _calls(desk: Desk) -> list[LoggedCall]:
    before = len(desk.problems)
    calls = desk.lines(layout.CALLS, LoggedCall)
    emptied = not calls and len(desk.problems) == before
    if emptied and desk.checksums.get(layout.TRACE) not in (None, checksum(trace([]))):
        desk.note(layout.CALLS, f"is empty, so the calls in {layout.TRACE} are not imported.")
    return calls
