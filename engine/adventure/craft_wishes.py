"""The pace and the temperature of the next reply, and what players have asked of them.

A wish is a correction, so it rewinds and is exported with the tree.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from engine.adventure.chapters import Chapter, length_so_far
from engine.adventure.density import density_for
from engine.adventure.plans import Temperature, temperatures_in
from engine.prompt.offers import Moment
from engine.store.database import Tx
from engine.story import tree
from engine.story.inputs import Input
from engine.story.tree import Node
from engine.world.corrections import Correction, corrected
from engine.world.snapshots import correction_at, state_at
from engine.world.state import Density

HASTENED = "dense_move"
"""The carried value that holds the `Pace.stretch` in which a move has made the pace dense."""

_OF_PACE = ("pressure", "density", "temperature")
# No turns are read of a chapter that is past its length even with replies as short as this.
_LEAST_REPLY_LENGTH = 20


@dataclass(frozen=True, slots=True)
class Pitch:
    pressure: int
    density: Density
    density_asked: bool
    temperature: Temperature
    temperature_asked: bool
    carries: Mapping[str, Any]


async def wishes_at(tx: Tx, head: Node) -> list[Correction]:
    """Those made since the last turn, oldest first."""
    if head.kind in ("turn", "root"):
        return []
    since = await tree.line(tx, head, from_depth=(await tree.last_turn(tx, head)).depth + 1)
    made = [await correction_at(tx, node) for node in since if node.kind == "correction"]
    return [one for one in made if one.field.kind in _OF_PACE]


async def later_wishes(tx: Tx, moment: Moment) -> list[Correction]:
    """For a swipe, those that followed the take which it replaces."""
    if moment.trigger != "swipe" or not moment.branch:
        return []
    return await wishes_at(tx, await tree.get_node(tx, moment.branch.head_id))


async def pitch_after(
    tx: Tx,
    chapter: Chapter | None,
    parent: Node,
    carried: Mapping[str, Any],
    *,
    inputs: Sequence[Input] = (),
    later: Sequence[Correction] = (),
) -> Pitch:
    """For a reply to these inputs. `later` are the wishes that followed the take it replaces."""
    state = (await state_at(tx, parent)).state
    assists = (said for said in inputs if said.kind == "assist" and said.text)
    moved = any((said.details or {}).get("dense") for said in assists)
    move = {"stretch": state.pace.stretch} if moved else carried.get(HASTENED)
    for wish in later:
        state = corrected(state, wish)
    hastened = move == {"stretch": state.pace.stretch}
    asked = "dense" if hastened else state.pace.density
    wished = [
        w.text for w in (*await wishes_at(tx, parent), *later) if w.field.kind == "temperature"
    ]
    chosen = temperatures_in(wished[-1]) if wished else []
    return Pitch(
        pressure=state.pressure,
        density=asked or density_for(state.pressure),
        density_asked=asked is not None,
        temperature=chosen[0] if chosen else await _on_curve(tx, chapter, parent),
        temperature_asked=bool(chosen),
        carries={HASTENED: move if hastened else None},
    )


async def _on_curve(tx: Tx, chapter: Chapter | None, head: Node) -> Temperature:
    """Each step has an equal share of the chapter's length, and the last runs on to its end."""
    if chapter is None:
        return "warm"
    curve, full = chapter.plan.curve, max(chapter.settings.chapter_length, 1)
    step = await length_up_to(tx, chapter, head, full) * len(curve) // full
    return curve[min(step, len(curve) - 1)]


async def length_up_to(tx: Tx, chapter: Chapter, head: Node, most: int) -> int:
    """The chapter's length or `most`, at a cost that stops growing if it is never closed."""
    if (head.turn_number - chapter.opened.turn_number) * _LEAST_REPLY_LENGTH >= most:
        return most
    return min(await length_so_far(tx, chapter, head), most)
