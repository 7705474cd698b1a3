"""The input that an option makes, with the dice of its check."""

from typing import Any

from engine.play.access import Table
from engine.store.database import Tx
from engine.story.ids import PlayerId
from engine.story.inputs import InputKind
from engine.table import dice, sheets
from engine.table.choices import read_option


async def chosen_input(
    tx: Tx, table: Table, player_id: PlayerId, option: str
) -> tuple[InputKind, str, dict[str, Any] | None]:
    """The kind, text and details of the input that an option makes for this player.

    A check reads their sheet now, and a score that it lacks adds nothing.
    """
    chosen = read_option(option)
    details: dict[str, Any] = {}
    if chosen.kind:
        details["option"] = chosen.kind
    if check := chosen.check:
        scores = await sheets.sheet_of(tx, table.chat.id, player_id)
        score = sheets.score_called(scores, check.score) or check.score
        die = dice.check_die(scores.get(score, 0))
        details |= dice.Throw(dice=die, score=score, difficulty=check.difficulty).details
    return "choice", chosen.text, details or None
