"""A roll as a player types it: dice or a score, then perhaps a difficulty and a reason."""

import re
import unicodedata
from itertools import takewhile

from engine.errors import PlayError
from engine.files import one_line, quoted
from engine.locales import commas, tr
from engine.names import check_length
from engine.table.dice import CHECK_DIE, HOW_TO_ROLL, Throw, check_die, expression
from engine.table.sheets import Scores, listed, score_called

MAX_REQUEST_LENGTH = 300
MAX_DIFFICULTY = 9_999

_DIFFICULTY = re.compile(
    r"(?:(?<![a-z])(?:dc|vs\.?|against|difficulty)|难度|難度|>=)\s*:?\s*(?:dc\s*)?([0-9]+)", re.I
)
_EDGE = re.compile(
    r"\b(?:with )?(?P<worse>dis)?adv(?:antage)?\b|优势|優勢|(?P<poorer>劣势|劣勢)", re.I
)
_ADDED_SCORE = re.compile(r"(?<=[+-])\s*([^\W\d]{2,})(?![\w%])")
_PART_OF_DICE = re.compile(r".*[0-9%]|[-+*/×x÷−–(),]+\Z")
# Where a space is left out: "stealth+2", "1d100侦查" and "力量检定".
_JOINS = re.compile(r"(?<=[^\W\d])(?=[+-][0-9])|(?<=[0-9])(?=[\u3400-\u9fff])|(?=检定|檢定)")
_FIRST_STOP = re.compile(r"(?P<head>[^,:;.!?。、]*)[,:;.!?。、]++(?!\s*d?[0-9])", re.I)
_CHECK_WORD = re.compile(r"\A(?:check|检定|檢定)(?:\s+|\Z)", re.I)


def read_request(typed: str, scores: Scores) -> tuple[Throw, str]:
    """What to roll, and the reason that followed it. Nothing at all is a d20."""
    check_length(typed, MAX_REQUEST_LENGTH, of="A roll")
    text = one_line(unicodedata.normalize("NFKC", typed))
    difficulty = None
    if found := _DIFFICULTY.search(text):
        difficulty = int(found[1])
        text = f"{text[: found.start()]} {text[found.end() :]}"
    die, text = _with_edge(_without_stop(text, scores), scores)
    words = _JOINS.sub(" ", text).split()
    score, rest = _leading_score(words, scores)
    if score or not words:
        dice = check_die(scores.get(score, 0), die)
        if rest and rest[0].isdecimal() and difficulty is None:
            difficulty, rest = int(rest[0]), rest[1:]
        elif extra := list(takewhile(_PART_OF_DICE.match, rest)):
            dice, rest = expression(" ".join([dice, *extra])), rest[len(extra) :]
    else:
        dice, rest = _leading_dice(words, scores, die)
    if difficulty is not None and not 1 <= difficulty <= MAX_DIFFICULTY:
        raise PlayError(
            tr("A difficulty runs from 1 to {max_difficulty:,}.", max_difficulty=MAX_DIFFICULTY)
        )
    reason = _CHECK_WORD.sub("", " ".join(rest)).lstrip("#:-,.。 ")
    return Throw(dice=dice, score=score, difficulty=difficulty), reason


def _without_stop(text: str, scores: Scores) -> str:
    """Without one that ends the dice or the score, as in "stealth, to hide"."""
    if found := _FIRST_STOP.match(text):
        _, rest = _leading_score(_JOINS.sub(" ", found["head"]).split(), scores)
        if all(_PART_OF_DICE.match(word) or _CHECK_WORD.match(word) for word in rest):
            return f"{found['head']} {text[found.end() :]}"
    return text


def _with_edge(text: str, scores: Scores) -> tuple[str, str]:
    """The d20 as it is rolled with advantage or disadvantage, and the text without that word."""
    found = _EDGE.search(text)
    before = _JOINS.sub(" ", text[: found.start()]).split() if found else []
    _, rest = _leading_score(before, scores)
    # After other words, as in "to press my advantage", it is part of the reason.
    others = (word for word in rest if not _CHECK_WORD.match(word))
    if not found or not all(map(_PART_OF_DICE.match, others)):
        return CHECK_DIE, text
    die = "2d20kl1" if found["worse"] or found["poorer"] else "2d20kh1"
    return die, f"{text[: found.start()]} {text[found.end() :]}"


def _leading_score(words: list[str], scores: Scores) -> tuple[str, list[str]]:
    """The score that the words begin with, if any, and the words after it."""
    for count in range(len(words), 0, -1):
        if score := score_called(scores, " ".join(words[:count]), exactly=count > 1):
            return score, words[count:]
    return "", words


def _leading_dice(words: list[str], scores: Scores, die: str) -> tuple[str, list[str]]:
    def value(found: re.Match[str]) -> str:
        score = score_called(scores, found[1])
        return found[0] if score is None else str(scores[score])

    words = _ADDED_SCORE.sub(value, " ".join(words)).split()
    if not (parts := list(takewhile(_PART_OF_DICE.match, words))):
        has = tr("Yours has {items}.", items=commas(listed(scores))) if scores else tr(HOW_TO_ROLL)
        raise PlayError(
            tr("{words} is neither dice nor a score on your sheet.", words=quoted(words[0])),
            remedy=has,
        )
    typed = " ".join(parts)
    if re.fullmatch(r"[+-] ?-?[0-9]+", typed):
        typed = CHECK_DIE + typed
    dice = expression(typed)
    if die != CHECK_DIE:
        dice, changed = re.subn(r"\A1?d20(?![0-9a-z])", die, dice)
        if not changed:
            raise PlayError(
                tr("Advantage and disadvantage are for one d20."), remedy=tr(HOW_TO_ROLL)
            )
    return expression(dice), words[len(parts) :]
