"""Whom a reply may not speak for."""

from engine.play.take import Prepared, Take
from engine.prompt.agency import Guard


def guard_for(take: Take, prepared: Prepared) -> Guard:
    """Everyone at the table, by every name that they have lately used, but one who is assisted."""
    sitting, inputs = prepared.sitting, prepared.inputs
    names = {player.player_id: player.name for player in sitting.players}
    assisted = [said for said in inputs if said.kind == "assist"]
    free = {name for said in assisted for name in (said.name, names.get(said.player_id, ""))}
    cast = {sitting.card.speaker, *take.others}
    known = (*sitting.names, *(said.name for said in inputs), *prepared.recent_names)
    players = [name for name in dict.fromkeys(known) if name not in free | cast]
    said: dict[str, list[str]] = {}
    for one in inputs:
        said.setdefault(one.name, []).append(one.text)
    return Guard(
        players=players,
        said={name: "\n".join(texts) for name, texts in said.items()},
        assisted=sorted(free - {""}),
        labels_only=sitting.kit.exact is not None and sitting.settings.agency == "off",
    )
