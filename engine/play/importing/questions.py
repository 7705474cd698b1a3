"""Imports as the front ends begin them, and the questions that wait in the database."""

import asyncio
import io
from collections.abc import Callable
from pathlib import Path

import sqlalchemy as sa

from engine.cards import library
from engine.cards.library import StoredCard
from engine.errors import BadFile, Stale
from engine.files import quoted
from engine.locks import Locks
from engine.names import pick
from engine.play.access import require_admin
from engine.play.importing.intake import Intake
from engine.play.importing.job import Destination, Job
from engine.play.importing.parcel import Parcel, Sent, opened
from engine.play.importing.report import Report, SameName
from engine.play.tables import import_questions, waiting_files
from engine.store.database import Tx
from engine.zips import Member

KEPT_DAYS = 7

# One at a time for a server, or two would each add what neither found in the library.
_IMPORTING = Locks()


async def import_now(
    to: Destination,
    source: Path,
    *,
    same_name: SameName | None,
    card: str | None,
    ask: Callable[[Report], SameName | None],
) -> Report:
    """For the operator, who is asked at once. What stays unanswered is left out."""
    async with opened(source) as parcel:
        job = Job(to, Report(source=parcel.name), same_name)
        intake = await Intake.of(job)
        chosen = None if card is None else await _card_called(to, card)
        waiting = await intake.take(parcel, card=chosen)
        if job.report.clashes and (answer := ask(job.report)):
            job.same_name = answer
            await intake.take(Parcel(parcel.name, waiting, parcel.lone))
    return _checked(job.report, parcel)


async def import_files(to: Destination, source: Path | Sent) -> Report:
    """Files that need an answer are stored with the question, so that it outlives a restart."""
    require_admin(to.seat, "import files")
    async with _IMPORTING[to.db, to.server_id], opened(source) as parcel:
        job = Job(to, Report(source=parcel.name))
        await _keep(job, await (await Intake.of(job)).take(parcel))
    return _checked(job.report, parcel)


async def open_question(to: Destination, question_id: int) -> Report:
    """Only for whoever was asked, since the files are theirs."""
    require_admin(to.seat, "import files")
    async with to.db.read() as tx:
        query = sa.select(import_questions.c.report).filter_by(
            id=question_id, server_id=to.server_id, player_id=to.seat.player_id
        )
        stored = await tx.value(query.where(~_expired(tx)))
    if stored is None:
        raise Stale(
            f"That question has been answered, or is over {KEPT_DAYS} days old.",
            remedy="Import the file again to see what is missing.",
        )
    return Report.model_validate(stored | {"question_id": question_id})


async def answer(
    to: Destination, question_id: int, *, same_name: SameName | None = None, card: str = ""
) -> Report:
    """`card` is an id, as from a menu. With no answer given, the files are left out."""
    async with _IMPORTING[to.db, to.server_id]:
        report = await open_question(to, question_id)
        chosen = await _card_numbered(to, card) if card else None
        async with to.db.read() as tx:
            query = sa.select(*waiting_files.c["id", "path"], sa.func.length(waiting_files.c.data))
            rows = await tx.rows(query.where(waiting_files.c.question_id == question_id))
        files = [_stored_file(to, *row) for row in rows]
        if same_name or chosen:
            parcel = Parcel(report.source, files, lone=report.stray is not None)
            files = await (await Intake.of(Job(to, report, same_name))).take(parcel, card=chosen)
        for file in files:
            report.pass_over(file.path, "You chose to leave it out.")
        async with to.db.write() as tx:
            await tx.run(import_questions.delete().filter_by(id=question_id))
    report.clashes, report.waiting_chats, report.stray, report.question_id = [], 0, None, None
    return report


async def _keep(job: Job, waiting: list[Member]) -> None:
    to = job.to
    async with to.db.write() as tx:
        await tx.run(import_questions.delete().where(_expired(tx)))
        if not waiting:
            return
        question_id = job.report.question_id = await tx.insert(
            import_questions,
            server_id=to.server_id,
            player_id=to.seat.player_id,
            report=job.report.model_dump(mode="json"),
            asked_at=tx.now,
        )
    for file in waiting:
        data = await asyncio.to_thread(file.read)
        async with to.db.write() as tx:
            await tx.insert(waiting_files, question_id=question_id, path=file.path, data=data)


def _stored_file(to: Destination, file_id: int, path: str, size: int) -> Member:
    """It is fetched when a worker thread opens it, so that only one is in memory at a time."""
    loop = asyncio.get_running_loop()

    async def fetch() -> io.BytesIO:
        async with to.db.read() as tx:
            return io.BytesIO(await tx.value(sa.select(waiting_files.c.data).filter_by(id=file_id)))

    return Member(path, size, lambda: asyncio.run_coroutine_threadsafe(fetch(), loop).result())


def _expired(tx: Tx) -> sa.ColumnElement[bool]:
    return import_questions.c.asked_at < tx.now - KEPT_DAYS * 86_400


async def _card_called(to: Destination, name: str) -> StoredCard:
    async with to.db.read() as tx:
        by_name = {one.name: one for one in await library.cards_of(tx, to.server_id)}
    return by_name[pick(name, by_name, of="card", remedy="Import its file first.")]


async def _card_numbered(to: Destination, number: str) -> StoredCard:
    async with to.db.read() as tx:
        for card in await library.cards_of(tx, to.server_id):
            if str(card.id) == number:
                return card
    raise Stale("That card is no longer in the library.", remedy="Choose another.")


def _checked(report: Report, parcel: Parcel) -> Report:
    """One file that came to nothing gets a refusal, as it would from `/card load`."""
    name = quoted(parcel.name)
    if not parcel.files:
        raise BadFile(f"{name} has no files in it.")
    if parcel.lone and report.refused:
        raise BadFile(report.refused[0])
    if parcel.lone and report.passed_over:
        raise BadFile(f"{name} was not imported.", remedy=next(iter(report.passed_over)))
    return report
