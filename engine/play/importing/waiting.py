"""What an import leaves for whoever made it: its report, its question and the files that wait."""

import asyncio
import io
from itertools import accumulate

import sqlalchemy as sa

from engine.files import MEGABYTE
from engine.locales import tr, tr_later
from engine.play.importing.job import Destination
from engine.play.importing.report import Report
from engine.play.tables import import_questions, last_imports, waiting_files
from engine.store.database import Database, Tx
from engine.zips import Member

KEPT_DAYS = 7
MAX_WAITING_BYTES = 256 * MEGABYTE
"""For a server's files that wait, with the reports that go with them."""

_SOURCE = import_questions.c.report["source"].as_string()
_NO_ROOM = tr_later(
    "It needs an answer, and there is no room for it to wait: a server has {megabytes} MB. Answer"
    " the open questions, and import it again."
)


async def keep(to: Destination, report: Report, files: list[Member]) -> None:
    """Takes the place of the player's question about an earlier file of the same name."""
    await purge(to.db)
    async with to.db.write() as tx:
        earlier = import_questions.delete().filter_by(**_whose(to))
        await tx.run(earlier.where(_SOURCE.in_([report.source])))
        room = MAX_WAITING_BYTES - await _bytes_waiting(tx, to)
        if files := _that_fit(report, files, room):
            report.question_id = await tx.insert(
                import_questions,
                **_whose(to),
                report=report.model_dump(mode="json"),
                asked_at=tx.now,
            )
    for file in files:
        data = await asyncio.to_thread(file.read)
        async with to.db.write() as tx:
            await tx.insert(
                waiting_files, question_id=report.question_id, path=file.path, data=data
            )
    async with to.db.write() as tx:
        await _put_last(tx, to, report)


async def close(to: Destination, question_id: int, report: Report) -> None:
    async with to.db.write() as tx:
        await tx.run(import_questions.delete().filter_by(id=question_id))
        await _put_last(tx, to, report)


async def question(tx: Tx, to: Destination, question_id: int) -> Report | None:
    query = sa.select(import_questions.c.report).filter_by(id=question_id, **_whose(to))
    stored = await tx.value(query.where(import_questions.c.asked_at >= _oldest(tx)))
    return Report.model_validate(stored | {"question_id": question_id}) if stored else None


async def open_questions(tx: Tx, to: Destination) -> dict[int, str]:
    """What each of the player's is about, by id, the newest first."""
    query = sa.select(import_questions.c.id, _SOURCE).filter_by(**_whose(to))
    query = query.where(import_questions.c.asked_at >= _oldest(tx))
    return {row[0]: str(row[1]) for row in await tx.rows(query.order_by(-import_questions.c.id))}


async def last_report(tx: Tx, to: Destination) -> Report | None:
    query = sa.select(last_imports.c.report).filter_by(**_whose(to))
    stored = await tx.value(query.where(last_imports.c.finished_at >= _oldest(tx)))
    return Report.model_validate(stored) if stored else None


async def files_of(to: Destination, question_id: int) -> list[Member]:
    query = sa.select(*waiting_files.c["id", "path"], sa.func.length(waiting_files.c.data))
    query = query.where(waiting_files.c.question_id == question_id).order_by(waiting_files.c.id)
    async with to.db.read() as tx:
        return [_stored_file(to, *row) for row in await tx.rows(query)]


async def purge(db: Database) -> None:
    """Delete what has expired, on every server. It takes no write lock if there is nothing."""
    for when in (import_questions.c.asked_at, last_imports.c.finished_at):
        async with db.read() as tx:
            found = await tx.value(sa.select(sa.exists().where(when < _oldest(tx))))
        if found:
            async with db.write() as tx:
                await tx.run(when.table.delete().where(when < _oldest(tx)))


def _that_fit(report: Report, files: list[Member], room: int) -> list[Member]:
    """The cards come first, one for each clash, so no chat is kept without its card."""
    if not files:
        return []
    room -= len(report.model_dump_json())
    count = sum(total <= room for total in accumulate(file.size for file in files))
    for file in files[count:]:
        report.pass_over(file.path, tr(_NO_ROOM, megabytes=MAX_WAITING_BYTES // MEGABYTE))
    report.clashes = report.clashes[:count]
    report.waiting_chats = min(report.waiting_chats, count - len(report.clashes))
    report.stray = report.stray if count else None
    return files[:count]


async def _bytes_waiting(tx: Tx, to: Destination) -> int:
    here = import_questions.c.server_id == to.server_id
    files = sa.select(sa.func.sum(sa.func.length(waiting_files.c.data)))
    reports = sa.select(sa.func.sum(sa.func.length(sa.cast(import_questions.c.report, sa.Text))))
    queries = (files.select_from(waiting_files.join(import_questions)), reports)
    return sum([int(await tx.value(query.where(here)) or 0) for query in queries])


async def _put_last(tx: Tx, to: Destination, report: Report) -> None:
    stored = report.model_dump(mode="json")
    await tx.put(last_imports, **_whose(to), report=stored, finished_at=tx.now)


def _stored_file(to: Destination, file_id: int, path: str, size: int) -> Member:
    """It is fetched when a worker thread opens it, so that only one is in memory at a time."""
    loop = asyncio.get_running_loop()

    async def fetch() -> io.BytesIO:
        async with to.db.read() as tx:
            return io.BytesIO(await tx.value(sa.select(waiting_files.c.data).filter_by(id=file_id)))

    return Member(path, size, lambda: asyncio.run_coroutine_threadsafe(fetch(), loop).result())


def _whose(to: Destination) -> dict[str, str]:
    return {"server_id": to.server_id, "player_id": to.seat.player_id}


def _oldest(tx: Tx) -> float:
    return tx.now - KEPT_DAYS * 86_400
