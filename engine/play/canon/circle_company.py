"""Whose company a character has kept on this line of the story, and how much of it the reader's."""

from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from engine.names import name_key
from engine.play.canon.circle_people import Someone
from engine.play.canon.circle_sources import Setting
from engine.store.database import Tx
from engine.story import tree
from engine.story.tables import inputs, nodes, reply_parts, turn_inputs
from engine.table.whisper_tables import whispers
from engine.world.tables import world_states

LATELY_TURNS = 20
COUNTED_NODES = 500

_SPOKE = sa.exists().where(
    turn_inputs.c.node_id == nodes.c.id,
    inputs.c.id == turn_inputs.c.input_id,
    inputs.c.player_id == sa.bindparam("player_id"),
    inputs.c.text != "",
)
_ANSWERED = sa.exists().where(
    reply_parts.c.node_id == nodes.c.id, reply_parts.c.card_id == sa.bindparam("card_id")
)
_WHISPERED = sa.exists().where(
    whispers.c.node_id == sa.func.coalesce(nodes.c.take_of, nodes.c.id),
    whispers.c.player_id == sa.bindparam("player_id"),
    whispers.c.card_id == sa.bindparam("card_id"),
)
_TALKED = sa.or_(sa.and_(_SPOKE, _ANSWERED), _WHISPERED)


@dataclass(frozen=True, slots=True)
class Acquaintance:
    """How a character stands to the player who is asking."""

    trust: int
    """Its affinity for them."""
    turns: int
    lately: int
    out_of: int
    """They spoke in `lately` of this many latest turns."""

    @property
    def figure(self) -> str:
        return f"{self.trust:+}" if self.trust else "0"


async def company_of(
    tx: Tx, setting: Setting, centre: Someone
) -> tuple[Counter[Someone], Acquaintance | None]:
    """The turns spent in a scene with each other person, and the reader's if they ever spoke."""
    head, player_id = setting.table.head, setting.table.seat.player_id
    line = tree.line_ids(head, from_depth=head.depth - COUNTED_NODES)
    query = (
        sa.select(
            *nodes.c["kind", "turn_number"],
            world_states.c.state["present"].label("present"),
            _SPOKE.label("spoke"),
            _TALKED.label("talked"),
        )
        .select_from(nodes.outerjoin(world_states))
        .where(nodes.c.id.in_(line), nodes.c.depth > 1)
        .order_by(nodes.c.depth)
    )
    pair = {"player_id": player_id, "card_id": centre.card_id or 0}
    known = {name_key(name): setting.people.named(name) for name in setting.state.roster}
    together, spoken = Counter[Someone](), set[int]()
    for row in await tx.rows(query, **pair):
        names = setting.state.present if row.present is None else row.present
        there = {known[key] for key in map(name_key, names) if key in known}
        if row.kind == "turn" and centre in there:
            together.update(there - {centre})
        # One who has no card speaks through another's.
        if row.talked or (row.spoke and centre.card_id is None and centre in there):
            spoken.add(row.turn_number)
    own = [one for name, one in setting.state.roster.items() if known[name_key(name)] is centre]
    trust = next((one.affinity[player_id] for one in own if player_id in one.affinity), None)
    if not spoken and trust is None:
        is_long = centre.card_id is not None and head.depth > COUNTED_NODES
        if not (is_long and await tree.nearest(tx, head, _TALKED, **pair)):
            return together, None
    out_of = max(min(head.turn_number, LATELY_TURNS), 1)
    lately = sum(number > head.turn_number - out_of for number in spoken)
    return together, Acquaintance(trust or 0, len(spoken), lately, out_of)
