"""What is said about the side model's reading of a canon: its cost, its progress and its audit."""

from bot.commands.pages import Part, listed
from bot.commands.usage import money
from bot.commands.views import counted
from engine.canon.extraction.auditing import Audit, FailedStretch, Failure, Merge
from engine.canon.extraction.estimating import Estimate
from engine.canon.extraction.ledger import Progress, State
from engine.canon.recall.telling import lines_of
from engine.names import shorten

_STATES: dict[State, str] = {
    "not begun": "The side model has not read it",
    "running": "The side model is reading it",
    "halted": "The reading has halted",
    "stopped": "The reading is stopped",
    "changed": "It has changed since the side model read it",
    "done": "The side model has read it",
}
_KINDS = {"event": "Events", "memory": "Memories", "relation": "Relations"}


def estimate_text(estimate: Estimate) -> str:
    if not estimate.calls:
        return "All that the side model would be asked is answered already, so it costs nothing."
    cost = (
        "No price is set for that model (`GREENROOM_PRICES`)."
        if estimate.cost is None
        else f"The estimated cost is {money(estimate.cost, estimate.currency)}."
    )
    return (
        f"The side model, {estimate.model}, can draw events, memories and relations from"
        f" {'the rest' if estimate.done else 'it'}. The estimate is"
        f" {counted(estimate.calls, 'call')}, with {estimate.tokens_in:,} tokens in and"
        f" {estimate.tokens_out:,} out. {cost}"
    )


def progress_text(progress: Progress) -> str:
    if not progress.total:
        return f"{_STATES[progress.state]}. {progress.problem}".strip()
    failed = f", and {progress.failed:,} failed" if progress.failed else ""
    return (
        f"{_STATES[progress.state]}: {progress.done:,} of"
        f" {counted(progress.total, 'stretch', 'stretches')}{failed}."
        f" {counted(progress.kept, 'claim')} kept, {progress.refused:,} refused. {progress.problem}"
    ).strip()


def audit_text(audit: Audit) -> str:
    lines = ["It has no claims to check."]
    if audit.total:
        share = audit.passed * 100 // audit.total
        lines = [f"{audit.passed:,} of {counted(audit.total, 'claim')} pass the check ({share}%)."]
        kinds = audit.kinds.items()
        lines += [f"{_KINDS[kind]}: {t.passed:,} of {t.total:,}" for kind, t in kinds if t.total]
    if not (play := audit.recalls).recalls:
        return "\n".join([*lines, "No reply has drawn on it yet."])
    in_play = (
        f"In play: {counted(play.recalls, 'recall')} with {counted(play.hits, 'hit')}."
        f" {play.with_no_hit:,} found nothing, and {play.partial:,} had partial cover."
        f" Of {counted(play.people_asked, 'person', 'people')} asked about,"
        f" {play.people_covered:,} had evidence."
    )
    return "\n".join([*lines, in_play])


def audit_parts(audit: Audit) -> list[Part]:
    failures = (f"{_where(one)}: “{shorten(one.text, 200)}” {one.cause}" for one in audit.failures)
    merges = (f"{one.one} and {one.other} ({_where(one)})" for one in audit.merges)
    return [
        listed("May be one person. If so, merge them", merges),
        listed("Not read", (f"{_where(one)}: {one.cause}" for one in audit.failed_stretches)),
        listed("Failed, and kept out of play", failures),
    ]


def _where(one: Failure | FailedStretch | Merge) -> str:
    return f"{one.path}, {lines_of(one.first, one.last)}"
