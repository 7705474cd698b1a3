"""The file `canons.yaml`, and the Sources in a story that refer to it."""

from engine.archive import layout
from engine.archive.canon_use import CanonUse, CanonUses
from engine.archive.desk import Desk
from engine.archive.world import World
from engine.files import one_line, quoted
from engine.names import name_key


def read_canon_uses(desk: Desk) -> list[CanonUse]:
    listed = desk.yaml(layout.CANONS, CanonUses) or CanonUses()
    for use in listed.canons:
        use.name = one_line(use.name)
    return listed.canons


def check_canon_uses(desk: Desk, world: World) -> None:
    others = {role.id for role, _ in world.cast.others} if world.cast else set()
    keys = set[str]()
    for use in world.canons:
        name, key = quoted(use.name), name_key(use.name)
        if not key or key in keys:
            desk.problem(layout.CANONS, f"has {name} twice." if key else "gives a canon no name.")
        keys.add(key)
        ids = [card.cast_id for card in use.cards]
        if len(set(ids)) < len(ids):
            desk.problem(layout.CANONS, f"{name} has a card twice.")
        for unknown in sorted(set(filter(None, ids)) - others):
            fault = f"names {quoted(unknown)}, who is not among the others in {layout.CAST}."
            desk.problem(layout.CANONS, f"{name} {fault}")
    for path, number, step in world.numbered_steps:
        if step.sources and step.turn is None:
            desk.problem(path, f"step {number} has sources, which only a turn can have.")
        for one in step.sources or ():
            if name_key(one.canon) not in keys:
                fault = f"has sources from {quoted(one.canon)}, which is not in {layout.CANONS}."
                desk.problem(path, f"step {number} {fault}")
