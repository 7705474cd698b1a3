"""Whom a reply may not speak for."""

from engine.play.take import Prepared, Take
from engine.prompt.agency import Guard


def guard_for(take: Take, prepared: Prepared) -> Guard:
    assisted = {said.name for said in prepared.inputs if said.kind == "assist"}
    return Guard(players=[name for name in prepared.sitting.names if name not in assisted])
