"""The folder `cast`, which an ensemble's world has from format version 4."""

from collections.abc import Iterator

from engine.archive import layout, shapes
from engine.archive.desk import Desk
from engine.archive.dossier_files import dossier_files, listed, read_dossier
from engine.archive.world import Cast, Dossier, Role, Step, World
from engine.archive.yaml_text import to_yaml
from engine.files import quoted
from engine.names import name_key
from engine.table.cast import MAX_CHARACTERS


def folders_of(world: World) -> dict[str, Dossier]:
    others = world.cast.others if world.cast else []
    return {layout.FIRST_CARD: world.dossier} | {_folder(role): dossier for role, dossier in others}


def card_files(world: World) -> Iterator[tuple[str, str]]:
    for folder, dossier in folders_of(world).items():
        yield from dossier_files(folder, dossier)
    if cast := world.cast:
        others = [shapes.CastCard(**dict(role), **dict(listed(its))) for role, its in cast.others]
        yield layout.CAST, to_yaml(shapes.CastIndex(first=cast.first, others=others))


def read_cast(desk: Desk) -> Cast | None:
    if not (index := desk.yaml(layout.CAST, shapes.CastIndex)):
        return None
    if len({one.id for one in (index.first, *index.others)}) <= len(index.others):
        desk.problem(layout.CAST, "has an id twice.")
        return None
    others = []
    for one in index.others:
        if dossier := read_dossier(desk, _folder(one), one, listed_in=layout.CAST):
            others.append((Role(**dict(one)), dossier))
    return Cast(index.first, others)


def check_cast(desk: Desk, world: World) -> None:
    roles = world.cast.roles if world.cast else []
    cards = (dossier.card for dossier in folders_of(world).values())
    playing = [card.speaker for role, card in zip(roles, cards, strict=False) if not role.left]
    if roles and not 0 < len(playing) <= MAX_CHARACTERS:
        fault = f"has {len(playing)} who have not left, and a cast has 1 to {MAX_CHARACTERS}."
        desk.problem(layout.CAST, fault)
    elif len(set(map(name_key, playing))) < len(playing):
        desk.problem(layout.CAST, "has two characters who speak under one name.")
    ids = {role.id for role in roles}
    for path, number, step in world.numbered_steps:
        for unknown in sorted(_named_in(step) - ids):
            fault = f"names {quoted(unknown)}, who is not in {layout.CAST}."
            desk.problem(path, f"step {number} {fault}")
        if step.witnesses is not None and not (roles and step.turn is not None):
            fault = "has witnesses, which only a turn of a chat with a cast can have."
            desk.problem(path, f"step {number} {fault}")
    summaries = world.kept.summaries.summaries if world.kept else []
    handed = world.tavern.handed if world.tavern else []
    for path, named in (
        ("current.yaml", {one for said in world.unanswered for one in said.witnesses or ()}),
        (layout.SUMMARIES, {of for one in summaries for of in one.own_stories or ()}),
        (layout.HANDED, {one.of for one in handed if one.of}),
    ):
        for unknown in sorted(named - ids):
            desk.problem(path, f"names {quoted(unknown)}, who is not in {layout.CAST}.")


def _named_in(step: Step) -> set[str]:
    speakers = (one.cast_id for one in (*step.reply, step.whisper) if one)
    return {*filter(None, speakers), *(step.witnesses or ())}


def _folder(role: Role) -> str:
    return f"cast/{role.id}"
