"""Two or three directions that a move could take, for its player to choose from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator

from engine.adventure.assists import Manner
from engine.adventure.steering_tables import assist_offers
from engine.models.calls import Occasion
from engine.models.shapes import Most
from engine.names import name_key
from engine.prompt.budget import tail
from engine.prompt.templates import render
from engine.prompt.transcript import as_text, spoken_lines, spoken_reply
from engine.settlement.answers import Answer, Line, Some
from engine.settlement.asking import Side
from engine.store.database import Tx
from engine.story.ids import BranchId, NodeId, PlayerId
from engine.story.turns import Turn

_STORY_TOKENS = 1200


def _different(directions: list[str]) -> list[str]:
    kept = list({name_key(one): one for one in directions}.values())
    if len(kept) < 2:
        raise ValueError("there is nothing to choose between")
    return kept


class _Directions(Answer):
    directions: Annotated[Some[Line], Most(3), AfterValidator(_different)]


@dataclass(frozen=True, slots=True)
class AssistOffer:
    id: int
    node_id: NodeId
    """The turn that its directions answer."""
    player_id: PlayerId
    manner: str
    directions: list[str]


async def think_up(
    side: Side,
    occasion: Occasion,
    story: Sequence[Turn],
    *,
    name: str,
    manner: Manner,
    wish: str,
    limits: str,
) -> list[str]:
    """From what the whole table has read, and so from no whisper or secret."""
    name = as_text(name)
    rules = render(__package__, "assist_directions", name=name, move=manner.described(name))
    lines = (text for one in story for text in (spoken_lines(one.inputs), spoken_reply(one.reply)))
    told = tail("\n".join(filter(None, lines)), budget_tokens=_STORY_TOKENS)
    wanted = f" {name} has this in mind: {as_text(wish)}" if wish else ""
    question = f"The story:\n{told}\n\nWhat could {name} do now?{wanted}"
    answer = await side.ask(_Directions, occasion, f"{rules}\n{limits}", question, temperature=0.9)
    return answer.directions


async def put_offer(
    tx: Tx, branch_id: BranchId, at: NodeId, player_id: PlayerId, manner: Manner, found: list[str]
) -> AssistOffer:
    """In the place of the player's last."""
    whose = {"branch_id": branch_id, "player_id": player_id}
    await tx.run(assist_offers.delete().filter_by(**whose))
    row_id = await tx.insert(
        assist_offers, **whose, node_id=at, manner=manner.name, directions=found
    )
    return AssistOffer(row_id, at, player_id, manner.name, found)


async def find_offer(tx: Tx, branch_id: BranchId, offer_id: int) -> AssistOffer | None:
    query = assist_offers.select().filter_by(id=offer_id, branch_id=branch_id)
    return await tx.first(AssistOffer, query)


async def drop_offer(tx: Tx, offer: AssistOffer) -> None:
    await tx.run(assist_offers.delete().filter_by(id=offer.id))
