"""The files that show a world to a reader. Nothing is read back from them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from operator import itemgetter

from engine.archive import layout
from engine.archive.gathering import Gathered
from engine.archive.prose import headings, listing, page, quote, section, tidy, verbatim
from engine.archive.state_files import Ids
from engine.archive.world import Said, World, WorldDay
from engine.archive.yaml_text import to_yaml
from engine.days.events import Played
from engine.days.memory import Memory
from engine.days.open_threads import unresolved
from engine.days.record import Event
from engine.days.timeline import Subject
from engine.files import one_line
from engine.story.inputs import Input
from engine.table.dice import with_result
from engine.world.changes import Change

File = tuple[str, str]

_OF_A_CHARACTER = ("character", "status", "profile", "goals", "secret", "relationship", "affinity")


def files(gathered: Gathered, ids: Ids) -> Iterator[File]:
    world, latest = gathered.world, gathered.world.last_remembered
    memory = (latest and latest.memory) or Memory()
    yield from _dossier(world)
    for day, played in zip(world.days, gathered.events, strict=True):
        yield from _day(day, played)
    yield from _entities(gathered, ids, memory)
    recent = (section(f"Day {one.day}", one.text) for one in memory.recent)
    yield "memory/short_term.md", page("Short-term memory", *recent)
    important = [fact.model_dump(exclude={"kind"}) for fact in memory.important]
    yield "memory/important_events.yaml", to_yaml({"events": important})
    since = gathered.changes[latest.meta.day if latest else 0 :]
    changes = (change for day in since for step in day for change in step)
    closed = [one.subject for one in changes if one.kind == "thread" and not one.after]
    threads = [asdict(one) for one in unresolved(gathered.state, memory, closed=closed)]
    yield "memory/unresolved_threads.yaml", to_yaml({"threads": threads})


def _dossier(world: World) -> Iterator[File]:
    card = world.dossier.card
    pages = {
        "premise": {"Description": card.description, "Scenario": card.scenario},
        "rules": {
            "System prompt": card.system_prompt,
            "Character's note": card.depth_prompt,
            "Post-history instructions": card.post_history_instructions,
            "House rules": world.settings.get("rules", ""),
        },
        "style": {"Personality": card.personality, "Example dialogue": card.example_dialogue},
    }
    for name, parts in pages.items():
        sections = (section(heading, text) for heading, text in parts.items() if text)
        yield f"canon/{name}.md", page(name.title(), *sections)
    roles = (section(one_line(one.name), one.persona or "") for one in world.members)
    opening = f"The players' part is what the card says of {{{{user}}}}, opposite {card.speaker}."
    yield "canon/user_role.md", page("The players' role", opening, *roles)


def _day(day: WorldDay, played: Sequence[Played]) -> Iterator[File]:
    number, folder = day.meta.day, layout.day_folder(day.meta.day)
    yield f"{folder}/morning_plan.md", page(f"Plans, day {number}", *_by_player(day.plans))
    blocks = [listing("Events", (_told(one.event) for one in played))]
    if record := day.record:
        blocks += [
            listing("Key events", (f"{f.text} (event {f.event})" for f in record.key_events)),
            listing("Changes in people", (f"{note.name}: {note.text}" for note in record.people)),
            listing("Loose ends", (f"{f.text} (event {f.event})" for f in record.loose_ends)),
        ]
    yield f"{folder}/timeline.md", page(f"Timeline, day {number}", *blocks)
    for one in played:
        for name, text in _event(one).items():
            yield f"{layout.event_folder(number, one.event.number)}/{name}", text


def _by_player(said: Iterable[Said | Input]) -> Iterator[str]:
    own: dict[str, list[Said | Input]] = defaultdict(list)
    for one in said:
        if one.text:
            own[one.player_id].append(one)
    names = headings(words[-1].name for words in own.values())
    for name, words in zip(names, own.values(), strict=True):
        yield from (f"## {name}", *(verbatim(one.text) for one in words))


def _told(event: Event) -> str:
    where = ", ".join(filter(None, (event.time, event.place)))
    result = event.result or ("" if event.ended else "unfinished")
    title = f"{layout.event_id(event.number)}, {event.title}{f' ({where})' if where else ''}"
    return f"{title}: {result}" if result else title


def _event(played: Played) -> dict[str, str]:
    event, turns = played.event, played.turns
    facts = {"Time": event.time, "Place": event.place, "People": ", ".join(event.people)}
    setting = listing("", (f"{label}: {text}" for label, text in facts.items() if text))
    dialogue = []
    for turn in turns:
        dialogue.append(f"## Turn {turn.node.turn_number}")
        lines = [(one.name, with_result(one, one.text)) for one in turn.inputs]
        lines += [(part.speaker, part.text) for part in turn.reply.parts]
        dialogue += [f"**{one_line(who)}**\n\n{quote(text)}" for who, text in lines if tidy(text)]
    choices = [
        {
            "turn": turn.node.turn_number,
            "chosen": [{"by": i.name, "text": i.text} for i in turn.inputs if i.kind == "choice"],
            "offered": list(turn.reply.options),
        }
        for turn in turns
        if turn.reply.options or any(one.kind == "choice" for one in turn.inputs)
    ]
    patch = {
        "ops": [op.model_dump() for op in played.patch],
        "changes": [one.model_dump(exclude_defaults=True) for one in played.changes],
    }
    actions = _by_player(one for turn in turns for one in turn.inputs)
    return {
        "scene.md": page(event.title, setting, tidy(turns[0].reply.text)),
        "dialogue.md": page(event.title, *dialogue),
        "user_action.md": page(event.title, *actions),
        "choices.yaml": to_yaml({"choices": choices}),
        "state_patch.yaml": to_yaml(patch),
    }


def _entities(gathered: Gathered, ids: Ids, memory: Memory) -> Iterator[File]:
    state = gathered.state
    events = [(day, one.event) for day, played in enumerate(gathered.events, 1) for one in played]
    changed: dict[tuple[str, str], list[tuple[int, str]]] = defaultdict(list)
    for day, steps in enumerate(gathered.changes, start=1):
        for change in (change for step in steps for change in step):
            changed[_kind_of(change), change.subject].append((day, change.text))
    for subject in (
        *(Subject("character", name) for name in state.roster),
        *(Subject("scene", name) for name in state.scenes),
        *(Subject("arc", name) for name in state.arcs),
    ):
        name, kind = subject.name, subject.kind
        folder = f"{kind}s/{ids[f'{kind}s'][name]}"
        lines = [(day, _told(event)) for day, event in events if subject.is_in(event)]
        by_day = groupby(sorted(lines + changed[kind, name], key=itemgetter(0)), itemgetter(0))
        days = (listing(f"Day {day}", (text for _, text in told)) for day, told in by_day)
        yield f"{folder}/timeline.md", page(f"{name}: timeline", *days)
        if kind != "arc":
            kept = (f"Day {one.day}: {one.text}" for one in subject.remembers(memory))
            yield f"{folder}/memory.md", page(f"{name}: memory", listing("", kept))


def _kind_of(change: Change) -> str:
    return "character" if change.kind in _OF_A_CHARACTER else change.kind.partition("_")[0]
