"""Who of the cast answers next."""

from collections.abc import Sequence

from engine.story.inputs import Input
from engine.story.turns import Part, Turn
from engine.table.company import Company, Member
from engine.world.matching import mentioned


def next_speaker(
    company: Company,
    inputs: Sequence[Input],
    written: Sequence[Part],
    recent: Sequence[Turn],
    *,
    most: int,
) -> Member | None:
    """Someone always begins. `written` is this reply so far, and `recent` the turns before it."""
    if len(written) >= most:
        return None
    here = [one for one in company.characters if one.present]
    heard = " ".join([*(said.text for said in inputs), *(part.text for part in written)])
    spoken = {part.card_id for part in written}
    named = [one for one in here if one.id not in spoken and mentioned(one.name, heard)]
    return next(iter(named if written else [*named, *here, company.narrator]), None)
