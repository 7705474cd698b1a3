"""Checks a chapter that has ended. The model is believed only where it can quote the story."""

import re
from collections.abc import Sequence
from typing import Annotated

from engine.adventure import chapter_faults
from engine.adventure.chapter_faults import quotes_of
from engine.adventure.chapter_material import Material
from engine.adventure.reports import Check, Fault, Report
from engine.days import evidence
from engine.locales import speaking, tr_later
from engine.models.request import ModelError
from engine.models.shapes import Most
from engine.names import name_key
from engine.prompt.budget import head
from engine.prompt.templates import render
from engine.settlement.answers import Answer, Line, Some
from engine.settlement.asking import Side
from engine.story.turns import Turn
from engine.table.addressing import QUOTED

_MARKS = str.maketrans("", "", '*_"“”「」')
_FEWEST_TERMS = 2


class Contradiction(Answer):
    earlier: Line
    later: Line


class Findings(Answer):
    contradictions: Annotated[Some[Contradiction], Most(2)]
    style_breaks: Annotated[Some[Line], Most(2)] = []
    played_for_players: Annotated[Some[Line], Most(2)] = []


async def check(side: Side, material: Material) -> Report:
    """Never raises ModelError: what the model could not judge is reported as unchecked."""
    with speaking("en"):  # The report is stored.
        faults = chapter_faults.faults_in(material)
    found, unchecked = await _judged(side, material)
    if not chapter_faults.has_changed(material):
        if material.recorded:
            faults.append(
                Fault(check="change", text=tr_later("Nothing lasting is on record as changed."))
            )
        else:
            unchecked.append("change")
    if not chapter_faults.is_left_open(material):
        if material.recorded:
            faults.append(
                Fault(check="open_end", text=tr_later("No thread or question is left open."))
            )
        else:
            unchecked.append("open_end")
    # What code is sure of needs no second opinion beside it.
    if any(fault.check == "agency" for fault in faults):
        found = [fault for fault in found if fault.check != "agency"]
    return Report(faults=(*faults, *found), unchecked=tuple(unchecked))


def still_quoted(report: Report, told: Sequence[Turn]) -> Report:
    """Without the quotes that these turns' replies do not hold."""
    replies = _plain("\n".join(turn.reply.text for turn in told))
    faults = []
    for fault in report.faults:
        quotes = tuple(one for one in fault.quotes if _plain(one.rstrip("…")) in replies)
        faults.append(fault.model_copy(update={"quotes": quotes}))
    return report.model_copy(update={"faults": tuple(faults)})


async def _judged(side: Side, material: Material) -> tuple[list[Fault], list[Check]]:
    assert material.chapter is not None
    chosen = material.chapter.settings
    style = f"{chosen.style_rules}\n{chosen.dialogue_rules}".strip()
    rules = material.rules("check", style=style, players=list(material.players))
    room = side.room(rules)
    facts = "\n".join(
        filter(None, (*reversed(material.anchors), *material.setup.model_dump().values()))
    )
    given = {
        "style": head(style, budget_tokens=room // 8),
        "known": head(facts, budget_tokens=room // 4),
    }
    room = side.room(rules, render(__package__, "prompts/chapter_check", **given, story=""))
    story, _ = material.story(budget_tokens=room)
    question = render(__package__, "prompts/chapter_check", **given, story=story)
    try:
        found = await side.ask(
            Findings, material.occasion("check"), rules, question, temperature=0.1
        )
    except ModelError:
        return [], ["continuity", "style"] if style else ["continuity"]
    replies = _plain("\n".join(turn.reply.text for turn in material.told))
    claimed, known = found.contradictions, _plain(facts)
    sound = [one for one in claimed if _stands(one, known, replies)]
    faults = [
        Fault(
            check="continuity",
            text=tr_later("These may not both be true."),
            quotes=quotes_of([one.earlier, one.later]),
            # A model that also made some up is no judge of what is grave.
            grave=sound == claimed,
        )
        for one in sound
    ]
    if breaks := [one for one in found.style_breaks if style and _is_quoted(one, replies)]:
        text = tr_later("This may break the host's rules of style.")
        faults.append(Fault(check="style", text=text, quotes=quotes_of(breaks)))
    # A small model fills the list with any sentences, and some begin with "you" by chance.
    if (usurped := found.played_for_players) and all(_plays_for(one, material) for one in usurped):
        text = tr_later("This may speak or decide for a player.")
        faults.append(Fault(check="agency", text=text, quotes=quotes_of(usurped)))
    return faults, ["continuity"] if claimed and not sound else []


def _plain(text: str) -> str:
    return name_key(text.translate(_MARKS)).rstrip(".。!！?？,，")


def _is_quoted(quote: str, source: str) -> bool:
    return len(evidence.terms(quote)) >= _FEWEST_TERMS and _plain(quote) in source


def _plays_for(quote: str, material: Material) -> bool:
    """It is narration that begins with a player, in a turn where no one asked for a move."""
    return not quote.endswith(("?", "？")) and any(
        _is_quoted(quote, _plain(QUOTED.sub("\n", turn.reply.text)))
        for turn, guard in material.guarded
        if _begins_with(quote, (*guard.players, "you", "你"))
        and not any(
            one.kind == "assist" or _retells(quote, one.text, material) for one in turn.inputs
        )
    )


def _begins_with(quote: str, names: Sequence[str]) -> bool:
    subjects = "|".join(re.escape(name_key(name)) for name in names)
    return bool(re.match(rf"(?:{subjects})(?![a-z'’的])", _plain(quote)))


def _retells(quote: str, said: str, material: Material) -> bool:
    claim = evidence.telling(quote, material.names)
    return evidence.support(claim, evidence.terms(said)) >= evidence.ENOUGH


def _stands(claim: Contradiction, known: str, replies: str) -> bool:
    """Both are really there, in that order, and they say different things of the same matter."""
    if not _is_quoted(claim.later, replies):
        return False
    before = replies[: replies.rindex(_plain(claim.later))]
    if not _is_quoted(claim.earlier, f"{known}\n{before}"):
        return False
    earlier, later = claim.earlier, claim.later
    if evidence.restates(earlier, later) or evidence.restates(later, earlier):
        return False
    return bool(evidence.terms(earlier) & evidence.terms(later))
