"""The state as a model reads it: a line for each fact, so that only changed lines are sent."""

from engine.prompt.budget import fit
from engine.prompt.offers import Moment, Offer
from engine.prompt.transcript import as_text
from engine.store.database import Database
from engine.story.turns import Section
from engine.world.snapshots import state_at
from engine.world.state import WorldState, item_text

STATE_SHARE = 0.25


def state_lines(state: WorldState, *, budget_tokens: int) -> list[Section]:
    """Most important first. What does not fit is left out."""
    lines = {
        "time": f"Time: {state.time}" if state.time else "",
        "place": f"Place: {state.place}" if state.place else "",
        "present": f"Present: {', '.join(state.present) or 'only the players'}",
    }
    for player_id, player in state.players.items():
        items = "; ".join(item_text(item, count) for item, count in player.inventory.items())
        lines[f"inventory {player_id}"] = f"{player.name} carries: {items or 'nothing of note'}"
    lines |= {f"character {name}": _character(state, name) for name in state.present}
    lines["threads"] = f"Open threads: {'; '.join(state.threads) or 'none'}"
    flags = "; ".join(f"{flag} = {value}" for flag, value in state.flags.items())
    lines["flags"] = f"Flags: {flags or 'none'}"
    away = [name for name in reversed(state.roster) if name not in state.present]
    lines["away"] = f"Elsewhere: {', '.join(away) or 'no one yet'}"
    lines |= {f"character {name}": _character(state, name) for name in away}
    sections = (Section("state", key, as_text(text)) for key, text in lines.items() if text)
    return fit(sections, budget_tokens=budget_tokens)


def _character(state: WorldState, name: str) -> str:
    character = state.roster[name]
    facts = [character.status] if character.status else []
    facts += [
        f"affinity for {state.players[player_id].name} {affinity:+d}"
        for player_id, affinity in character.affinity.items()
    ]
    # Not "Name: ...", which a model would take for a line of dialogue.
    return f"{name} ({'; '.join(facts)})" if facts else ""


class WorldSource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        async with self._db.read() as tx:
            known = await state_at(tx, moment.parent)
        for said in moment.inputs:
            known.state.admit(said.player_id, said.name)
        # A line that is no longer true of anything has no newer line to replace it.
        true = {line.key for line in state_lines(known.state, budget_tokens=2**31)}
        behind = f"the scribe has {known.turns_behind} more turn(s) to record"
        return Offer(
            current=state_lines(known.state, budget_tokens=int(moment.spare_tokens * STATE_SHARE)),
            withdrawn=lambda section: section.kind == "state" and section.key not in true,
            reasons=[("World state", behind)] if known.turns_behind else [],
        )
