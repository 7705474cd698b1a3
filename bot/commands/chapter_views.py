"""How a chapter's plan, checks, record and review are laid out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from bot.commands.views import Button, View, bullets
from engine.adventure.chapter_proposals import Proposal
from engine.adventure.plans import Need, Plan
from engine.adventure.reports import Check, Fault, Report
from engine.files import one_line
from engine.locales import sentences, tr, tr_later, trc, trn
from engine.names import shorten
from engine.story.outbox import Notice

NEEDS: dict[Need, tuple[str, str]] = {
    "premise": (tr_later("The premise"), tr_later("Where and when is this, and what is it about?")),
    "characters": (
        tr_later("Your characters"),
        tr_later("Who do you play, and what do they want?"),
    ),
    "others": (
        tr_later("The key others"),
        tr_later("Who else matters: an ally, a rival, a stranger?"),
    ),
}

_CHECKS: dict[Check, str] = {
    "agency": tr_later("Agency"),
    "continuity": tr_later("Continuity"),
    "style": tr_later("Style"),
    "repetition": tr_later("Repetition"),
    "change": tr_later("Something changed"),
    "open_end": tr_later("Something left open"),
}
_FAILED: dict[Check, str] = _CHECKS | {
    "change": tr_later("Nothing changed"),
    "open_end": tr_later("Nothing left open"),
}
_HEATS = {"cold": "❄️", "warm": "🌤️", "hot": "🔥"}
# A notice has no attachment to spill into, so its lists are cut to fit a field.
_LINE_LENGTH = 120
_LINES = 7
_FAULTS = 6
_SETUP_LENGTH = 400

Fields = list[tuple[str, str]]


def card_view(notice: Notice, buttons: Sequence[Button]) -> View:
    details = notice.details
    match details["card"]:
        case "plan":
            view = _plan_view(details)
        case "faults":
            fields = _report_fields(Report.model_validate(details["report"]))
            text = tr(
                "Go back to play and mend it with a swipe or a rollback, or close it as it is."
            )
            view = View(text, title=f"⚠️ {notice.text}", fields=fields)
        case "end":
            view = record_view(notice.text, details)
        case "review":
            view = _review_view(notice)
        case _:
            view = View(footer=f"📖 {notice.text}")
    return replace(view, buttons=buttons)


def record_view(summary: str, details: Mapping[str, Any]) -> View:
    changes, more = details["changes"], details["more_changes"]
    heading = (
        (tr("What changed ({number} of {total})", number=len(changes), total=len(changes) + more))
        if more
        else tr("What changed")
    )
    return View(
        summary,
        title=tr("📕 End of chapter {number}", number=details["number"]),
        fields=[
            *[(tr("Anchor"), details["anchor"])] * bool(details["anchor"]),
            *([(heading, bullets([_line(one) for one in changes]))] if changes else []),
            *_listed(tr("Where you left the plan"), details["departures"][-3:]),
            *_report_fields(Report.model_validate(details["report"])),
        ],
        footer=" ".join(
            [
                trn("{count:,} turn.", "{count:,} turns.", details["turns"]),
                *map(tr, details["shortfalls"]),
            ]
        ),
    )


def _plan_view(details: Mapping[str, Any]) -> View:
    proposal, number = Proposal.model_validate(details["proposal"]), details["number"]
    assert proposal.plan is not None
    fields = _plan_fields(proposal.plan)
    if details["open"] or (number == 1 and not details["under_way"]):
        given = [(tr(NEEDS[need][0]), getattr(proposal.setup, need)) for need in NEEDS]
        fields += [(label, shorten(text, _SETUP_LENGTH)) for label, text in given if text]
    title = tr(
        "📖 Chapter {number}: a new plan" if details["under_way"] else "📖 Chapter {number}",
        number=number,
    )
    if not details["open"]:
        return View(
            title=title, fields=fields, footer=(tr("Confirmed by {name}.", name=details.get("by")))
        )
    fields += _listed(tr("It follows where you left the last plan"), proposal.departures)
    if proposal.needs:
        asked = bullets(
            [
                tr("{topic}. {question}", topic=tr(NEEDS[n][0]), question=tr(NEEDS[n][1]))
                for n in proposal.needs
            ]
        )
        fields.append(
            (tr("The card does not say"), tr("{asked}\nAnswer, or find out in play.", asked=asked))
        )
    source = (
        ""
        if proposal.by_model
        else tr("The side model gave no usable plan, so this is a plain one.")
    )
    source = (
        tr("Edited by {edited_by}.", edited_by=proposal.edited_by) if proposal.edited_by else source
    )
    return View(
        title=title,
        fields=fields,
        footer=(sentences(source, tr("A plan is a guide: you may leave it."))),
    )


def _plan_fields(plan: Plan) -> Fields:
    curve = " → ".join(f"{_HEATS[step]} {trc('pitch', step)}" for step in plan.curve)
    return [
        (tr("Direction"), plan.direction),
        (tr("It must achieve"), plan.goal),
        (tr("Temperature"), curve),
    ]


def _review_view(notice: Notice) -> View:
    details = notice.details
    return View(
        details["health"]
        or tr("The side model gave no opinion, so this is what could be measured."),
        title=f"🔎 {notice.text}",
        fields=[
            (tr("It must achieve"), details["plan"]["goal"]),
            *(_listed(tr("Risks"), details["risks"], 200) or [(tr("Risks"), tr("None found."))]),
            *_listed(tr("Still open"), details["threads"]),
            *_listed(tr("Where you left the plan"), details["departures"]),
        ],
        footer=details["measures"],
    )


def _report_fields(report: Report) -> Fields:
    faulted = {fault.check for fault in report.faults}
    passed = [
        tr(label) for one, label in _CHECKS.items() if one not in (*faulted, *report.unchecked)
    ]
    unchecked = [tr(_CHECKS[one]) for one in report.unchecked if one not in faulted]
    worst_first = sorted(report.faults, key=lambda fault: not fault.grave)
    return [
        *map(_fault_field, worst_first[:_FAULTS]),
        *[(tr("✅ Passed"), " · ".join(passed))] * bool(passed),
        *[(tr("❔ Could not be checked"), " · ".join(unchecked))] * bool(unchecked),
    ]


def _fault_field(fault: Fault) -> tuple[str, str]:
    quotes = (f"“{quote.replace('*', '')}”" for quote in fault.quotes)
    return f"{'⛔' if fault.grave else '⚠️'} {tr(_FAILED[fault.check])}", "\n".join(
        [tr(fault.text), *quotes]
    )


def _listed(heading: str, lines: Sequence[str], length: int = _LINE_LENGTH) -> Fields:
    most = _LINES * _LINE_LENGTH // length
    if len(lines) > most:
        heading = tr(
            "{heading} ({most} of {number})", heading=heading, most=most, number=len(lines)
        )
    return [(heading, bullets([_line(one, length) for one in lines[:most]]))] if lines else []


def _line(text: str, length: int = _LINE_LENGTH) -> str:
    return shorten(one_line(text), length)
