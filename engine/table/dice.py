"""Real dice. A roll is a pure function of its input's seed and details, so no swipe changes it."""

import re
import threading
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from random import Random
from typing import Any

from pydantic import BaseModel, ValidationError

from engine.errors import PlayError
from engine.files import quoted
from engine.locales import joined, tr, tr_later
from engine.story.inputs import Input

MAX_DICE = 60
"""In one roll, counting those that explode or are rolled again."""
MAX_EXPRESSION_LENGTH = 40
CHECK_DIE = "1d20"
HOW_TO_ROLL = tr_later(
    "Try 2d6+1, 4d6kh3 (keep the highest three), or a score from your `/play sheet`."
)

_DETAIL = "roll"
# d20 also takes labels and comparisons, by which a player could write into the result.
_EXPRESSION = re.compile(r"(?=.*d[0-9%])(?!.*[0-9]{5})(?:[-+*/(),%0-9a-z]|(?<=[a-z])[<>])+")
_TYPED_SIGNS = str.maketrans("×x÷−–", "**/--", " ")
# An expression is accepted if it can be rolled with these. Another seed may still explode too far.
_TRIAL_SEEDS = (0, 1, 2)
_ROLLING = threading.Lock()


class Throw(BaseModel, frozen=True):
    """What an input asks to have rolled. A sheet's score is in `dice` as it then stood."""

    dice: str
    score: str = ""
    difficulty: int | None = None

    @property
    def details(self) -> dict[str, Any]:
        return {_DETAIL: self.model_dump()}


@dataclass(frozen=True, slots=True)
class Roll:
    throw: Throw
    working: str
    """Such as "4d6kh3 (6, 4, 3; dropped 1) + 2"."""
    total: int
    natural: int | None
    """20 or 1, if a lone d20 came up so."""

    @property
    def succeeded(self) -> bool | None:
        """The total must reach the difficulty, if there is one."""
        return None if self.throw.difficulty is None else self.total >= self.throw.difficulty


def check_die(bonus: int, die: str = CHECK_DIE) -> str:
    return f"{die}{bonus:+}" if bonus else die


def expression(typed: str) -> str:
    """The dice that were meant. Raises PlayError unless they can be rolled."""
    dice = unicodedata.normalize("NFKC", typed).lower().strip(" .。!?`")
    if re.search(r"\d\s+\d", dice):
        raise _not_dice(typed)
    # d20's own d% runs from 0 to 90 in tens, and its kh and kl need a number.
    dice = dice.translate(_TYPED_SIGNS).replace("d%", "d100")
    dice = re.sub(r"([kp][hl])(?!\d)", r"\g<1>1", dice)
    # A negative score that is added or taken away.
    dice = re.sub(r"([-+])-", lambda signs: "+" if signs[1] == "-" else "-", dice)
    for seed in _TRIAL_SEEDS:
        _thrown(dice, seed)
    return dice


def roll_of(said: Input) -> Roll | None:
    """None unless the input has dice that can be rolled. Those of an imported chat may not be."""
    if not (said.details and _DETAIL in said.details):
        return None
    with suppress(ValidationError):
        return thrown(Throw.model_validate(said.details[_DETAIL]), said.seed)
    return None


def thrown(throw: Throw, seed: int) -> Roll | None:
    for one in (*range(seed, seed + 4), *_TRIAL_SEEDS[:1]):
        with suppress(PlayError):
            return Roll(throw, *_thrown(throw.dice, one))
    return None


def roll_line(roll: Roll, bold: str = "") -> str:
    throw = roll.throw
    score = f"{throw.score}: " if throw.score else ""
    parts = [f"🎲 {score}{roll.working} = {bold}{roll.total}{bold}"]
    if roll.natural:
        parts.append(tr("natural {natural}", natural=roll.natural))
    if throw.difficulty is not None:
        sign, outcome = ("✅", tr("Success")) if roll.succeeded else ("❌", tr("Failure"))
        parts += [
            tr("needed {difficulty}", difficulty=throw.difficulty),
            f"{sign} {bold}" + outcome + bold,
        ]
    return joined(" · ", parts)


def with_result(said: Input, text: str) -> str:
    """An input's text for an export, whose reader cannot work out its dice."""
    if not (text and (roll := roll_of(said))):
        return text
    needed = "" if roll.succeeded is None else f", needed {roll.throw.difficulty}"
    return f"{text} [🎲 {roll.total}{needed}]"


def _not_dice(typed: str) -> PlayError:
    return PlayError(
        tr("{typed} is not something that I can roll.", typed=quoted(typed)), remedy=tr(HOW_TO_ROLL)
    )


@lru_cache(256)
def _thrown(dice: str, seed: int) -> tuple[str, int, int | None]:
    import d20  # It compiles its grammar on import, which most runs have no use for.

    if len(dice) > MAX_EXPRESSION_LENGTH:
        raise PlayError(
            tr(
                "Dice can be written in at most {max_expression_length} characters.",
                max_expression_length=MAX_EXPRESSION_LENGTH,
            )
        )
    if not _EXPRESSION.fullmatch(dice):
        raise _not_dice(dice)
    try:
        with _ROLLING:
            # d20 takes no generator. Seeding the `random` module would fix everyone's numbers.
            d20.expression.random = Random(seed)
            result = d20.Roller(d20.RollContext(MAX_DICE)).roll(dice, _stringifier())
        natural = {d20.CritType.CRIT: 20, d20.CritType.FAIL: 1}.get(result.crit)
        return result.result, result.total, natural
    except d20.TooManyRolls:
        raise PlayError(
            tr("That takes more than {max_dice} dice.", max_dice=MAX_DICE),
            remedy=tr("Roll fewer at a time."),
        ) from None
    except d20.RollError:
        raise _not_dice(dice) from None


@cache
def _stringifier() -> Any:
    import d20

    class Working(d20.SimpleStringifier):  # type: ignore[misc]
        def _str_expression(self, node: Any) -> str:
            return str(self._stringify(node.roll)).replace("*", "×")

        def _str_dice(self, node: Any) -> str:
            # Sorted, as d20 hands out rerolls in an order that differs from run to run.
            kept, dropped = (
                ", ".join(map(str, sorted(faces, reverse=True)))
                for faces in (
                    [die.number for die in node.values if die.kept],
                    [die.number for die in node.values if not die.kept],
                )
            )
            faces = "; ".join(filter(None, (kept, dropped and f"dropped {dropped}")))
            return f"{node.num}d{node.size}{self._str_ops(node.operations)} ({faces})"

    return Working()
