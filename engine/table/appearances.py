"""What the story shows of someone who has no card: where they were, and what they said."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story import tree, turns
from engine.story.ids import NodeId
from engine.story.knowing import by_audience
from engine.story.tables import inputs, nodes, reply_parts
from engine.story.tree import Node
from engine.story.turns import Turn
from engine.story.witness import NARRATOR
from engine.table.addressing import QUOTED, Names
from engine.world.tables import world_states

MAX_NODES_READ = 200
_THEM, _ANOTHER = 0, 1


@dataclass(frozen=True, slots=True)
class Appearances:
    witnessed: Sequence[Turn]
    """The turns that began with them in the scene, and that they can be given."""
    passages: Sequence[str]
    """The paragraphs in which they act or speak. What is said behind their back is left out."""
    lines: Sequence[str]
    """Their own words, in quotes."""


async def appearances_of(tx: Tx, head: Node, name: str, others: Collection[str]) -> Appearances:
    """`name` is spelled as the state has it. `others` are all who could be speaking instead."""
    from_depth = max(head.depth - MAX_NODES_READ, 0)
    scenes = await tx.rows(
        sa.select(nodes.c.id, world_states.c.state["present"])
        .join_from(nodes, world_states)
        .where(nodes.c.id.in_(tree.line_ids(head, from_depth=from_depth)))
    )
    there = {node_id for node_id, present in scenes if name in present}
    names = Names({_ANOTHER: sorted(others), _THEM: [name]})
    told = await turns.read_turns(tx, head, from_depth=from_depth)
    witnessed, passages, lines = set[NodeId](), [], []
    for turn in told:
        if saw := turn.node.turn_number > 0 and turn.node.parent_id in there:
            witnessed.add(turn.node.id)
        for paragraph in turn.reply.text.splitlines():
            actors = names.mentioned(QUOTED.sub(" ", paragraph))
            said = QUOTED.findall(paragraph) if actors == [_THEM] else []
            if _THEM in actors and (saw or said or turn.node.id in there):
                passages.append(paragraph.strip())
                lines += [" ".join(said)] if said else []
    witnessed -= _in_scenes_partly_missed(told, witnessed, today=head.today)
    own = [turn for turn in told if turn.node.id in witnessed]
    return Appearances(own, passages, list(dict.fromkeys(lines)))


def _in_scenes_partly_missed(
    told: Sequence[Turn], witnessed: set[NodeId], *, today: int
) -> set[NodeId]:
    """An ensemble's closed day is written up by scenes, and to have part of one is to have all."""
    barred = set[NodeId]()
    for day, of_day in groupby(told, lambda turn: turn.node.day):
        runs = by_audience(turn for turn in of_day if turn.node.turn_number > 0)
        # The first that was read may have begun earlier.
        cut = bool(runs) and runs[0][0] is told[0]
        if day == today or not (cut or any(run[0].reply.audience for run in runs)):
            continue
        for run in runs:
            ids = {turn.node.id for turn in run}
            if not ids <= witnessed or (cut and run is runs[0]):
                barred |= ids
    return barred


async def add_witness(tx: Tx, witnessed: Sequence[Turn], card_id: int, *, first_id: int) -> None:
    """Their new card joins those turns' audiences. One that had none was seen by the first card."""
    for turn in witnessed:
        audience = (*(turn.reply.audience or (NARRATOR, first_id)), card_id)
        await tx.run(reply_parts.update().filter_by(node_id=turn.node.id).values(audience=audience))
        for said in turn.inputs:
            await tx.update(inputs, said.id, audience=audience)
