"""What the lead thought before a reply."""

import sqlalchemy as sa

from engine.errors import PlayError, Stale
from engine.locales import tr
from engine.lore.sandbox import in_pattern_thread
from engine.play.access import table_of
from engine.play.core import Core
from engine.play.seat import Seat
from engine.play.sitting import sitting_for
from engine.story import tree, turns
from engine.story.carried import carried_at
from engine.story.ids import NodeId
from engine.story.tables import turn_calls
from engine.table.whispers import confidants
from engine.tavern.chat_writer import reasoning_of
from engine.tavern.scripts import Placement
from engine.tavern.shown import shown_text


async def reasoning_at(core: Core, seat: Seat, at: NodeId) -> str:
    """For hosts, since a model thinks aloud about secrets and plans."""
    async with core.db.read() as tx:
        table = await table_of(tx, seat)
        table.require_host(tr("read the model's reasoning"))
        if (node := await tree.find_node(tx, table.chat.id, at)) is None:
            raise Stale(tr("That reply is of another chat."))
        confided_in = await confidants(tx, table.chat.id, but=seat.player_id)
        for part in (await turns.read_turn(tx, node)).reply.parts if node.kind == "turn" else ():
            if part.card_id in confided_in:
                raise PlayError(
                    tr("That may give away what was whispered to {speaker}.", speaker=part.speaker)
                )
        made = sa.select(turn_calls.c.messages).filter_by(node_id=at)
        calls = await tx.values(made.order_by(turn_calls.c.position))
        carried = await carried_at(tx, node)
        restricted = seat.age_restricted
        sitting = await sitting_for(core, tx, table.chat, table.settings, age_restricted=restricted)
    thought = "\n\n".join(reasoning_of(message) for call in calls for message in call).strip()
    forms = sitting.forms(sitting.scope(carried, seed=str(at)))
    displayed = await in_pattern_thread(forms.displayed, thought, Placement.REASONING)
    if not (shown := await in_pattern_thread(shown_text, displayed)):
        raise PlayError(tr("The model gave no reasoning with that reply."))
    return shown
