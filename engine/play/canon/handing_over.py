"""Has a worker read and store a canon's file, which takes seconds of a processor."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter

from engine.errors import PlayError, reported
from engine.fleet.tables import handovers
from engine.locales import Locale, speaking, spoken, tr
from engine.play.access import require_admin
from engine.play.canon import loading
from engine.play.canon.loading import Existing, Loaded, WouldLoseWork
from engine.play.engine import Engine
from engine.play.importing.parcel import Sent
from engine.play.seat import Seat
from engine.story.ids import PlaceId, PlayerId, ServerId

_LOADED = TypeAdapter(Loaded)


@dataclass(frozen=True, slots=True)
class _Request:
    place_id: PlaceId
    player_id: PlayerId
    filename: str
    name: str
    existing: Existing | None
    locale: Locale


_REQUEST = TypeAdapter(_Request)


async def load(
    engine: Engine,
    seat: Seat,
    given: Path | Sent,
    name: str = "",
    *,
    existing: Existing | None = None,
) -> Loaded:
    """As `loading.load`, which does it here if there is no worker."""
    server_id = require_admin(seat, tr("load a canon"))
    if engine.crew.size and isinstance(given, Sent):
        request = _Request(seat.place_id, seat.player_id, given.filename, name, existing, spoken())
        if answer := await _ask(engine, server_id, request, given.data):
            return _unpacked(answer)
    return await loading.load(engine, seat, given, name, existing=existing)


async def _ask(
    engine: Engine, server_id: ServerId, request: _Request, data: bytes
) -> dict[str, Any] | None:
    async with engine.db.write() as tx:
        row_id = await tx.insert(
            handovers,
            server_id=server_id,
            request=_REQUEST.dump_python(request, mode="json"),
            data=data,
            created_at=tx.now,
        )
    # A canon's name is its admin's words, so the lock is the server's.
    outcome = await engine.crew.run("load", lock=f"canons of {server_id}", handover_id=row_id)
    async with engine.db.write() as tx:
        answer: dict[str, Any] | None = await tx.value(
            sa.select(handovers.c.answer).filter_by(id=row_id)
        )
        await tx.run(handovers.delete().filter_by(id=row_id))
    if outcome == "failed" and not answer:
        raise PlayError(
            tr("That file could not be read to its end."),
            remedy=tr("Load it in smaller parts, or tell whoever runs me."),
        )
    return answer


async def answer(engine: Engine, handover_id: int) -> None:
    """The worker's part."""
    async with engine.db.read() as tx:
        row = await tx.row(handovers.select().filter_by(id=handover_id))
    if row is None or row.answer:
        return
    request = _REQUEST.validate_python(row.request)
    # The gateway has checked that this is an admin.
    seat = Seat(
        place_id=request.place_id,
        player_id=request.player_id,
        name="",
        servers=(row.server_id,),
        manages_server=True,
    )
    given = Sent(request.filename, row.data)
    with speaking(request.locale):
        try:
            loaded = await loading.load(
                engine, seat, given, request.name, existing=request.existing
            )
            result = {"loaded": _LOADED.dump_python(loaded, mode="json")}
        except Exception as fault:
            result = _refusal(fault)
    async with engine.db.write() as tx:
        await tx.update(handovers, handover_id, answer=result, data=b"")


def _refusal(fault: Exception) -> dict[str, Any]:
    error = fault if isinstance(fault, PlayError) else reported(fault, "a canon's load failed")
    if isinstance(error, WouldLoseWork):
        return {"problem": error.problem, "for_good": error.for_good}
    return {"problem": error.problem, "remedy": error.remedy}


def _unpacked(answer: dict[str, Any]) -> Loaded:
    if "loaded" in answer:
        return _LOADED.validate_python(answer["loaded"])
    if "for_good" in answer:
        raise WouldLoseWork(answer["problem"], for_good=answer["for_good"])
    raise PlayError(answer["problem"], remedy=answer["remedy"])
