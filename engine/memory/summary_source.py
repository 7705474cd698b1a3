"""Tells the lead of today's turns that have left the context."""

from collections.abc import Sequence

from engine.locales import trc_later
from engine.memory import summaries
from engine.memory.summaries import Piece, turns_called
from engine.prompt.budget import fit
from engine.prompt.offers import Moment, Offer
from engine.prompt.transcript import SUMMARY, as_text
from engine.store.database import Database
from engine.story.turns import Section

# The most of the spare context. The summariser keeps them well below it, unless the card is huge.
SUMMARY_SHARE = 0.3

_INSPECTED = trc_later("inspection", "left out, and yet to be summarised")


class SummarySource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        told = [section.key for section in moment.told if section.kind == SUMMARY]
        if not (told or moment.context_from or moment.carried.get(summaries.WANTED)):
            return Offer()
        async with self._db.read() as tx:
            first_turn = await summaries.first_turn_today(tx, moment.parent)
            every = await summaries.enough_for(tx, moment.parent, [moment.viewpoint], first_turn)
        rows = summaries.known_to(every, moment.viewpoint)
        sound = summaries.by_key(rows, first_turn)
        pieces = summaries.chain(rows, first_turn)
        due = [piece for piece in pieces if piece.first_depth < moment.context_from]
        heard = summaries.in_order(sound[key] for key in told if key in sound)
        # A piece that was merged from those in the prompt waits for the next compaction.
        unheard = [one for one in due if summaries.gaps(heard, one.first_turn, one.last_turn)]
        newest_first = [_section(piece) for piece in reversed(unheard)]
        current = fit(newest_first, budget_tokens=int(moment.spare_tokens * SUMMARY_SHARE))
        summarised = max(every[0].last_turn if every else -1, first_turn - 1)
        return Offer(
            current=current,
            withdrawn=lambda section: section.kind == SUMMARY and section.key not in sound,
            reasons=_reasons(moment, due, first_turn, summarised),
            summarised=summarised,
        )


def _section(piece: Piece) -> Section:
    text = f"Summary of {turns_called(piece.first_turn, piece.last_turn)}: {piece.text}"
    return Section(SUMMARY, piece.key, as_text(text), order=piece.last_turn)


def _reasons(
    moment: Moment, due: Sequence[Piece], first_turn: int, summarised: int
) -> list[tuple[str, str]]:
    reasons = [("Summary", f"covers the turns up to {due[-1].last_turn}")] if due else []
    covered = due[-1].last_turn if due else max(first_turn - 1, 0)
    if not moment.viewpoint.knows_all:
        covered = max(covered, summarised)
    if moment.history and (left := moment.history[0].node.turn_number - 1) > covered:
        reasons.append(
            (turns_called(covered + 1, left).capitalize(), "left out, and yet to be summarised")
        )
    return reasons
