"""Whom a reply may not speak for."""

from collections.abc import Sequence

from engine.play.sitting import Sitting
from engine.play.take import Prepared, Take
from engine.prompt.agency import Guard
from engine.story.inputs import Input
from engine.table.votes import words_by_name


def guard_for(take: Take, prepared: Prepared) -> Guard:
    names = prepared.recent_names
    return guard_of(prepared.sitting, prepared.inputs, others=take.others, recent_names=names)


def guard_of(
    sitting: Sitting, inputs: Sequence[Input], *, others: Sequence[str], recent_names: Sequence[str]
) -> Guard:
    """Everyone at the table, by every name that they have used, but one who is assisted."""
    # A name that two have used is the one's who has it now.
    bearers = {name: one.player_id for one in sitting.players for name in one.names}
    bearers |= {one.name: one.player_id for one in sitting.players}
    bearers |= {said.name: said.player_id for said in inputs}
    assisted = {said.player_id for said in inputs if said.kind == "assist" and said.text}
    free = {name for name, bearer in bearers.items() if bearer in assisted}
    spared = {*free, sitting.card.speaker, *others}
    # The names in use come last, so that a short form which several share is theirs.
    known = (*recent_names, *bearers, *sitting.names, *(said.name for said in inputs))
    players = [name for name in dict.fromkeys(reversed(known)) if name not in spared][::-1]
    words = words_by_name(inputs)
    # A reply may retell a player's move under any of their names.
    by_player = {bearers.get(name): text for name, text in words.items()}
    retold = {name: by_player[bearer] for name, bearer in bearers.items() if bearer in by_player}
    return Guard(
        players=players,
        said=retold | words,
        assisted=sorted(free),
        labels_only=sitting.kit.exact is not None and sitting.settings.agency == "off",
    )
