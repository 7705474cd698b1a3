"""What is said about the side model's reading of a canon: its cost, its progress and its audit."""

from bot.commands.pages import Part, listed
from bot.commands.usage import money
from engine.canon.extraction.auditing import Audit, FailedStretch, Failure, Merge
from engine.canon.extraction.estimating import Estimate
from engine.canon.extraction.ledger import Progress, State
from engine.locales import sentences, tr, tr_later, trn
from engine.names import shorten

_STATES: dict[State, str] = {
    "not begun": tr_later("The side model has not read it"),
    "running": tr_later("The side model is reading it"),
    "halted": tr_later("The reading has halted"),
    "stopped": tr_later("The reading is stopped"),
    "changed": tr_later("It has changed since the side model read it"),
    "done": tr_later("The side model has read it"),
}
_KINDS = {
    "event": tr_later("Events"),
    "memory": tr_later("Memories"),
    "relation": tr_later("Relations"),
}


def estimate_text(estimate: Estimate) -> str:
    if not estimate.calls:
        return tr(
            "All that the side model would be asked is answered already, so it costs nothing."
        )
    cost = (
        tr("No price is set for that model (`GREENROOM_PRICES`).")
        if estimate.cost is None
        else tr("The estimated cost is {cost}.", cost=money(estimate.cost, estimate.currency))
    )
    return sentences(
        tr(
            "The side model, {model}, can draw events, memories and relations from the rest."
            if estimate.done
            else "The side model, {model}, can draw events, memories and relations from it.",
            model=estimate.model,
        ),
        tr(
            "The estimate is {calls}, with {tokens_in:,} tokens in and {tokens_out:,} out.",
            calls=trn("{count:,} call", "{count:,} calls", estimate.calls),
            tokens_in=estimate.tokens_in,
            tokens_out=estimate.tokens_out,
        ),
        cost,
    )


def progress_text(progress: Progress) -> str:
    state = tr(_STATES[progress.state])
    if not progress.total:
        return sentences(tr("{statement}.", statement=state), tr(progress.problem))
    how_far = tr(
        "{state}: {done:,} of {stretches}, and {failed:,} failed."
        if progress.failed
        else "{state}: {done:,} of {stretches}.",
        state=state,
        done=progress.done,
        stretches=trn("{count:,} stretch", "{count:,} stretches", progress.total),
        failed=progress.failed,
    )
    kept = trn(
        "{count:,} claim kept, {refused:,} refused.",
        "{count:,} claims kept, {refused:,} refused.",
        progress.kept,
        refused=progress.refused,
    )
    return sentences(how_far, kept, tr(progress.problem))


def audit_text(audit: Audit) -> str:
    lines = [tr("It has no claims to check.")]
    if audit.total:
        share = audit.passed * 100 // audit.total
        lines = [
            tr(
                "{passed:,} of {claims} pass the check ({share}%).",
                passed=audit.passed,
                claims=trn("{count:,} claim", "{count:,} claims", audit.total),
                share=share,
            )
        ]
        kinds = audit.kinds.items()
        lines += [
            tr(
                "{kinds}: {passed:,} of {total:,}",
                kinds=tr(_KINDS[kind]),
                passed=t.passed,
                total=t.total,
            )
            for kind, t in kinds
            if t.total
        ]
    if not (play := audit.recalls).recalls:
        return "\n".join([*lines, tr("No reply has drawn on it yet.")])
    in_play = tr(
        "In play: {recalls} with {hits}. {with_no_hit:,} found nothing, and {partial:,} had partial"
        " cover. Of {persons} asked about, {people_covered:,} had evidence.",
        recalls=trn("{count:,} recall", "{count:,} recalls", play.recalls),
        hits=trn("{count:,} hit", "{count:,} hits", play.hits),
        with_no_hit=play.with_no_hit,
        partial=play.partial,
        persons=trn("{count:,} person", "{count:,} people", play.people_asked),
        people_covered=play.people_covered,
    )
    return "\n".join([*lines, in_play])


def audit_parts(audit: Audit) -> list[Part]:
    failures = (f"{_where(one)}: “{shorten(one.text, 200)}” {one.cause}" for one in audit.failures)
    merges = (
        (tr("{one} and {other} ({where})", one=one.one, other=one.other, where=_where(one)))
        for one in audit.merges
    )
    return [
        listed(tr("May be one person. If so, merge them"), merges),
        listed(tr("Not read"), (f"{_where(one)}: {one.cause}" for one in audit.failed_stretches)),
        listed(tr("Failed, and kept out of play"), failures),
    ]


def _where(one: Failure | FailedStretch | Merge) -> str:
    return lines_in(one.path, one.first, one.last)


def lines_in(where: str, first: int, last: int) -> str:
    if first == last:
        return tr("{where}, line {number}", where=where, number=first)
    return tr("{where}, lines {first}-{last}", where=where, first=first, last=last)
