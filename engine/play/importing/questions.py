"""Imports as the front ends begin them, and the questions that wait in the database."""

from collections.abc import Callable
from pathlib import Path

from engine.cards import library
from engine.cards.library import StoredCard
from engine.errors import BadFile, PlayError, Stale
from engine.files import quoted
from engine.locales import tr
from engine.locks import Locks
from engine.names import pick
from engine.play.access import require_admin
from engine.play.importing import waiting
from engine.play.importing.intake import Intake
from engine.play.importing.job import Destination, Job
from engine.play.importing.parcel import Parcel, Sent, opened
from engine.play.importing.report import Report, SameName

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
        await _take_and_ask(job, intake, parcel, ask, chosen)
    return _checked(job.report, parcel)


async def import_card_now(
    to: Destination,
    file: Sent,
    *,
    same_name: SameName | None,
    ask: Callable[[Report], SameName | None],
) -> tuple[Report, StoredCard | None]:
    """The same for one card's file, with the card that it is in the library, if it got there."""
    async with opened(file) as parcel:
        job = Job(to, Report(source=parcel.name), same_name)
        await _take_and_ask(job, intake := await Intake.of(job), parcel, ask, None)
    return _checked(job.report, parcel), intake.card_from(parcel.files[0])


async def import_files(to: Destination, source: Path | Sent) -> Report:
    """Files that need an answer are stored with the question, so that it outlives a restart."""
    require_admin(to.seat, tr("import files"))
    async with _IMPORTING[to.db, to.server_id], opened(source) as parcel:
        job = Job(to, Report(source=parcel.name))
        files = await (await Intake.of(job)).take(parcel)
        await waiting.keep(to, _checked(job.report, parcel), files)
    return job.report


async def last_import(to: Destination) -> tuple[Report, dict[int, str]]:
    """The player's last report, and what their other open questions are about, by id."""
    require_admin(to.seat, tr("import files"))
    if _IMPORTING[to.db, to.server_id].locked():
        raise PlayError(
            tr("An import is still running on this server."), remedy=tr("Ask again later.")
        )
    async with to.db.read() as tx:
        report, asked = await waiting.last_report(tx, to), await waiting.open_questions(tx, to)
    if report is None:
        raise PlayError(
            tr(
                "You have finished no import here in the last {kept_days} days.",
                kept_days=waiting.KEPT_DAYS,
            ),
            remedy=tr("Give `/admin import` a file."),
        )
    return report, {one: about for one, about in asked.items() if one != report.question_id}


async def open_question(to: Destination, question_id: int) -> Report:
    """Only for whoever was asked, since the files are theirs."""
    require_admin(to.seat, tr("import files"))
    async with to.db.read() as tx:
        report = await waiting.question(tx, to, question_id)
    if report is None:
        raise Stale(
            tr(
                "That question was answered, asked anew, or is over {kept_days} days old.",
                kept_days=waiting.KEPT_DAYS,
            ),
            remedy=tr("`/admin import` with no file shows what still waits."),
        )
    return report


async def answer(
    to: Destination, question_id: int, *, same_name: SameName | None = None, card: str = ""
) -> Report:
    """`card` is an id, as from a menu. With no answer given, the files are left out."""
    async with _IMPORTING[to.db, to.server_id]:
        report = await open_question(to, question_id)
        chosen = await _card_numbered(to, card) if card else None
        files = await waiting.files_of(to, question_id)
        if same_name or chosen:
            parcel = Parcel(report.source, files, lone=report.stray is not None)
            files = await (await Intake.of(Job(to, report, same_name))).take(parcel, card=chosen)
        for file in files:
            report.pass_over(file.path, tr("You chose to leave it out."))
        report.clashes, report.waiting_chats, report.stray, report.question_id = [], 0, None, None
        await waiting.close(to, question_id, report)
    return report


async def _take_and_ask(
    job: Job,
    intake: Intake,
    parcel: Parcel,
    ask: Callable[[Report], SameName | None],
    card: StoredCard | None,
) -> None:
    files = await intake.take(parcel, card=card)
    if job.report.clashes and (answer := ask(job.report)):
        job.same_name = answer
        await intake.take(Parcel(parcel.name, files, parcel.lone))


async def _card_called(to: Destination, name: str) -> StoredCard:
    async with to.db.read() as tx:
        by_name = {one.name: one for one in await library.cards_of(tx, to.server_id)}
    return by_name[pick(name, by_name, of="card", remedy=tr("Import its file first."))]


async def _card_numbered(to: Destination, number: str) -> StoredCard:
    async with to.db.read() as tx:
        for card in await library.cards_of(tx, to.server_id):
            if str(card.id) == number:
                return card
    raise Stale(tr("That card is no longer in the library."), remedy=tr("Choose another."))


def _checked(report: Report, parcel: Parcel) -> Report:
    """One file that came to nothing gets a refusal, as it would from `/card load`."""
    name = quoted(parcel.name)
    if not parcel.files:
        raise BadFile(tr("{name} has no files in it.", name=name))
    if parcel.lone and report.refused:
        raise BadFile(report.refused[0])
    if parcel.lone and report.passed_over:
        raise BadFile(
            tr("{name} was not imported.", name=name), remedy=next(iter(report.passed_over))
        )
    return report
