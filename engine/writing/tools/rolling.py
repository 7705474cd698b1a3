"""The lead's own dice. The table sees every roll, and no swipe changes one."""

from hashlib import sha256

from pydantic import AliasChoices, Field

from engine.files import one_line
from engine.locales import english, sentences, tr
from engine.models.tools import Arguments, BadCall, function
from engine.names import shorten
from engine.prompt.offers import Moment
from engine.table.dice import CHECK_DIE, Throw, expression, roll_line, thrown
from engine.table.dice_request import MAX_DIFFICULTY
from engine.writing.tools.desk import Desk

MAX_ROLLS = 6
_LONGEST_REASON = 80


class Dice(Arguments):
    dice: str = Field(CHECK_DIE, validation_alias=AliasChoices("dice", "expression", "notation"))
    reason: str = ""
    difficulty: int = Field(
        0, ge=0, le=MAX_DIFFICULTY, validation_alias=AliasChoices("difficulty", "dc")
    )


@function(doing="Rolling dice")
async def roll(desk: Desk, given: Dice) -> str:
    """Roll dice, such as 2d6+1, for the world and not for a player. The table sees it."""
    if desk.rolls == MAX_ROLLS:
        raise BadCall(f"A reply has at most {MAX_ROLLS} rolls. Use those that you have.")
    throw = Throw(dice=expression(given.dice), difficulty=given.difficulty or None)
    if not (result := thrown(throw, _seed(desk.moment, desk.rolls))):
        raise BadCall("Those dice cannot be rolled. Try 2d6+1.")
    desk.rolls += 1
    reason = shorten(one_line(given.reason), _LONGEST_REASON)
    who, line = tr("{speaker} rolls", speaker=desk.speaker), roll_line(result)
    desk.tell(sentences(who, reason and f"({reason})", line))
    return f"{english(line)}. This result is final."


TOOLS = (roll,)


def _seed(moment: Moment, number: int) -> int:
    """Dice belong to the inputs, which every take of a turn shares."""
    own: list[object] = [said.seed for said in moment.inputs] or [
        moment.chat.home_id,
        moment.parent.id,
    ]
    digest = sha256(repr((own, moment.position, moment.trigger == "continue", number)).encode())
    return int.from_bytes(digest.digest()[:7])
