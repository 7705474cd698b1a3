"""Personas, which are kept for whoever brought them."""

from collections.abc import Sequence

from engine.files import quoted
from engine.locales import tr
from engine.names import MAX_NAME_LENGTH, name_key, shorten, unused_name
from engine.play import personas
from engine.play.importing.job import Destination, Job
from engine.play.importing.tavern_settings import TavernPersona
from engine.play.personas import Kept
from engine.play.tables import kept_personas
from engine.store.database import Tx
from engine.story import players
from engine.story.players import Persona


async def take_personas(job: Job, found: Sequence[TavernPersona]) -> None:
    to, report, new = job.to, job.report, []
    async with to.db.write() as tx:
        known = await at_hand(tx, to)
        labels = {name_key(kept.label) for kept in known}
        held = {(kept.name, kept.description): kept for kept in known}
        for one in found:
            name = shorten(one.name, personas.MAX_NAME_LENGTH)
            description = shorten(one.description, personas.MAX_IMPORTED_LENGTH)
            if kept := held.get((name, description)):
                report.had("persona", kept.label)
            else:
                label = _label(name, one.title, labels)
                kept = held[name, description] = Kept(label, name, description)
                labels.add(name_key(label))
                new.append({"label": label, "name": name, "description": description})
                report.load("persona", label, [*one.notes, *_cuts(one, kept)])
            if one.is_default:
                await _wear_if_bare(tx, job, kept)
        keeper = {"server_id": to.server_id, "player_id": to.keeper}
        await tx.insert_many(kept_personas, [keeper | row for row in new])


async def at_hand(tx: Tx, to: Destination) -> list[Kept]:
    """The importer's own, and then the hosts', since an admin is a host."""
    keepers = dict.fromkeys([to.keeper, None])
    return [kept for one in keepers for kept in await personas.kept_by(tx, to.server_id, one)]


def _label(name: str, title: str, taken: set[str]) -> str:
    if name_key(name) not in taken:
        return name
    label = shorten(f"{name}, {title}", MAX_NAME_LENGTH) if title else name
    return unused_name(label, taken)


def _cuts(given: TavernPersona, kept: Kept) -> list[str]:
    notes = []
    if given.name != kept.name:
        limit = personas.MAX_NAME_LENGTH
        notes.append(tr("A persona's name is cut to {limit:,} characters.", limit=limit))
    if given.description != kept.description:
        limit = personas.MAX_IMPORTED_LENGTH
        notes.append(tr("A persona's description is cut to {limit:,} characters.", limit=limit))
    return notes


async def _wear_if_bare(tx: Tx, job: Job, kept: Kept) -> None:
    server_id, player_id = job.to.server_id, job.to.seat.player_id
    if job.to.has_player and not await players.personas_of(tx, server_id, None, [player_id]):
        worn = Persona(player_id, kept.name, kept.description)
        await players.put_persona(tx, server_id, None, worn)
        job.report.changes.append(
            tr("You now play as {label}, your default persona.", label=quoted(kept.label))
        )
