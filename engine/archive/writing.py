"""A world as files. Those that it is read from are written here, and their views join them."""

from collections.abc import Iterator
from typing import cast

from engine.archive import layout, logs, prose, shapes, state_files, views
from engine.archive.author_files import author_files
from engine.archive.canon_use import CanonUses
from engine.archive.cast_files import card_files, folders_of
from engine.archive.chapter_files import chapter_pages
from engine.archive.dossier_files import book_checksum, listed
from engine.archive.gathering import Gathered
from engine.archive.kept_files import kept_files
from engine.archive.tavern_files import tavern_files
from engine.archive.world import World, WorldDay, key_of
from engine.archive.yaml_text import to_yaml
from engine.days.record import Event

File = tuple[str, str]


def files_of(gathered: Gathered) -> dict[str, bytes]:
    """By path. The same world always gives the same bytes."""
    world = gathered.world
    ids = state_files.ids_of(world)
    sources = dict(_sources(gathered)) | dict(state_files.files(gathered.state, ids))
    shown = dict(views.files(gathered, ids)) | dict(logs.files(gathered))
    shown.update(chapter_pages(world))
    for day, played in zip(world.days, gathered.events, strict=True):
        # Until a settlement seals them, events are worked out from the turns.
        for one in played:
            (sources if day.record else shown).update(_event(day.meta.day, one.event))
    checksums = {path: prose.checksum(text) for path, text in sorted(shown.items())}
    checksums.update(book_checksum(at, dossier.card) for at, dossier in folders_of(world).items())
    sources[layout.CHECKSUMS] = to_yaml(shapes.Checksums(views=checksums))
    return {path: text.encode() for path, text in sorted((sources | shown).items())}


def _sources(gathered: Gathered) -> Iterator[File]:
    world = gathered.world
    tavern = dict(tavern_files(world.tavern)) if world.tavern else {}
    yield from tavern.items()
    if world.kept:
        yield from kept_files(world.kept)
    if world.authored:
        yield from author_files(world.authored)
    needs = {
        6: world.is_written_up,
        5: world.canons,
        4: world.is_shared,
        3: world.kept,
        2: tavern or gathered.state.values,
    }
    version = next((number for number, needed in needs.items() if needed), 1)
    manifest = shapes.Manifest(
        format=layout.FORMAT, format_version=version, id=world.id, name=world.name
    )
    yield layout.MANIFEST, to_yaml(manifest)
    current = shapes.Current(
        day=len(world.days),
        event=len(gathered.events[-1]),
        turn=world.last_turn,
        unanswered=world.unanswered,
        offered=world.offered,
    )
    yield "current.yaml", to_yaml(current)
    configuration = shapes.Configuration(
        **dict(listed(world.dossier)),
        cast=True if world.cast else None,
        table=True if world.seating else None,
        canons=True if world.canons else None,
        author=True if world.authored else None,
        preset=world.tavern.preset.name if world.tavern and world.tavern.preset else None,
        tavern=[cast(shapes.TavernFile, path.partition("/")[2]) for path in tavern] or None,
        age_restricted=world.age_restricted,
        settings=world.settings,
    )
    yield layout.CONFIG, to_yaml(configuration)
    everyone = shapes.Players(started_by=world.started_by, players=world.members)
    yield "players.yaml", to_yaml(everyone)
    if world.seating:
        yield layout.TABLE, to_yaml(world.seating)
    if world.canons:
        yield layout.CANONS, to_yaml(CanonUses(canons=world.canons))
    yield from card_files(world)
    latest = world.last_remembered
    for day in world.days:
        yield from _day(day, is_latest=day is latest)
    long_term = latest.memory.long_term if latest and latest.memory else ""
    yield layout.LONG_TERM, prose.page("Long-term memory", long_term)
    yield layout.FACTS, to_yaml(_facts(world))
    yield layout.CALLS, "".join(f"{call.model_dump_json()}\n" for call in world.calls)


def _day(day: WorldDay, *, is_latest: bool) -> Iterator[File]:
    number, folder = day.meta.day, layout.day_folder(day.meta.day)
    yield f"{folder}/meta.yaml", to_yaml(day.meta)
    yield f"{folder}/story.yaml", to_yaml(shapes.Story(steps=day.steps), brief=True)
    yield f"{folder}/day_outline.yaml", to_yaml(shapes.Outlines(outlines=day.outlines))
    if not (record := day.record):
        return
    yield f"{folder}/summary.md", prose.page(f"Day {number}", record.summary)
    folder += "/ending"
    headings = prose.headings(diary.name for diary in record.diaries)
    entries = map(prose.section, headings, (diary.text for diary in record.diaries))
    yield f"{folder}/diary.md", prose.page(f"Diary, day {number}", *entries)
    yield f"{folder}/state_patch.yaml", to_yaml(shapes.Patch(changes=record.changes))
    seeds = shapes.Seeds(seeds=record.seeds, meanwhile=record.meanwhile)
    yield f"{folder}/next_day_seed.yaml", to_yaml(seeds)
    diarists = [shapes.Diarist(player_id=one.player_id, name=one.name) for one in record.diaries]
    ending = shapes.Ending(written_at=day.written[-1].written_at, diarists=diarists, **dict(record))
    yield f"{folder}/record.yaml", to_yaml(ending)
    yield f"{folder}/superseded.yaml", to_yaml(shapes.Superseded(superseded=day.written[:-1]))
    if memory := day.memory:
        text = None if is_latest else memory.long_term
        long_term = shapes.LongTerm(long_term_day=memory.long_term_day, long_term=text)
        yield f"{folder}/memory.yaml", to_yaml(long_term)


def _event(day: int, event: Event) -> Iterator[File]:
    folder = layout.event_folder(day, event.number)
    head = shapes.EventHead(id=layout.event_id(event.number), **dict(event))
    yield f"{folder}/event.yaml", to_yaml(head)
    yield f"{folder}/result.yaml", to_yaml(shapes.EventResult(**dict(event)))


def _facts(world: World) -> shapes.Facts:
    facts = (fact for day in world.days if day.record for fact in day.record.facts)
    dated = ((fact, world.ended_on.get(key_of(fact))) for fact in facts)
    listed = [shapes.ListedFact(**dict(fact), holds=not end, ended_on=end) for fact, end in dated]
    return shapes.Facts(facts=listed)
