"""`/card create` and `/card edit`: an admin's draft, from the first question to the preview.

What the admin says is stored at once. `carry_on` then has the model do what the draft is owed.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass

from engine.cards.library import StoredCard
from engine.errors import PlayError, Stale
from engine.files import storable_text
from engine.locales import sentences, tr, tr_later, trc
from engine.locks import Locks
from engine.models.calls import Occasion
from engine.names import check_length, shorten
from engine.play.access import require_admin
from engine.play.cards import find_card
from engine.play.core import Core
from engine.play.room.card_sheets import sheet_of
from engine.play.seat import Seat
from engine.prompt.keep_out import with_keep_out
from engine.prompt.templates import render
from engine.settlement.asking import Side
from engine.store.database import Tx
from engine.story.settings import settings_for
from engine.writing.cardwright import by_hand, changing, drafting, drafts, interview, safety
from engine.writing.cardwright.drafts import Body, Draft, Task
from engine.writing.cardwright.polish import occurs
from engine.writing.cardwright.sheet import Patch, Sheet
from engine.writing.cardwright.storing import check_changes
from engine.writing.cardwright.writer import PURPOSE, Writer

MOST_SAID = 2_000

_WRITERS = {
    "profile": drafting.write_profile,
    "voice": drafting.write_voice,
    "lore": drafting.write_lore,
}
_WRITING: list[Task] = ["profile", "voice", "lore"]
_NO_CHANGE = tr_later("The model changed nothing. Say it another way, or edit the part by hand.")
# By draft, so that a second press waits for the first one's calls and does not repeat them.
_AT_WORK = Locks()


@dataclass(frozen=True, slots=True)
class Desk:
    """A draft, and the card as it would be saved."""

    draft: Draft
    sheet: Sheet
    stored: StoredCard | None


async def create(core: Core, seat: Seat, idea: str) -> Desk:
    return await _begin(
        core, seat, Body(idea=_said(idea, trc("noun", "An idea")), owed=["question"])
    )


async def edit(core: Core, seat: Seat, name: str, instruction: str) -> Desk:
    stored = await find_card(core, seat, name)
    instruction = _said(instruction, trc("noun", "An instruction"))
    body = Body(card_id=stored.id, instruction=instruction, owed=["change"] if instruction else [])
    return await _begin(core, seat, body)


async def unfinished(core: Core, seat: Seat, card_id: int | None) -> list[Draft]:
    """The admin's own drafts of this card, or of new ones, that have something in them."""
    server_id = require_admin(seat, tr("write cards"))
    async with core.db.read() as tx:
        found = await drafts.begun_by(tx, server_id, seat.player_id)
    return [
        draft
        for draft in found
        if draft.body.card_id == card_id and not draft.body.saved
        if draft.body.patch or draft.body.admins_words or draft.body.instruction
    ]


async def look(core: Core, seat: Seat, draft_id: int) -> Desk:
    async with core.db.read() as tx:
        return await desk_at(core, tx, seat, draft_id)


async def desk_at(core: Core, tx: Tx, seat: Seat, draft_id: int) -> Desk:
    draft = await drafts.get(tx, require_admin(seat, tr("write cards")), draft_id)
    return Desk(draft, *await sheet_of(core, tx, draft))


async def answer(core: Core, seat: Seat, draft_id: int, number: int, said: str | int) -> Desk:
    """In the admin's words, or by a suggestion's place. With no words the question is skipped."""
    async with _changing(core, seat, draft_id) as desk:
        body = desk.draft.body
        if not (asked := body.open_question) or number != len(body.interview):
            raise Stale(tr("That question has been answered."))
        if isinstance(said, int) and not 0 <= said < len(asked.suggestions):
            raise Stale(tr("That is not one of the suggestions."))
        words = asked.suggestions[said] if isinstance(said, int) else said
        asked.answer = _said(words, trc("noun", "An answer"), beside=body.admins_words)
        body.owed = ["question"]
    return desk


async def draft_now(core: Core, seat: Seat, draft_id: int) -> Desk:
    async with _changing(core, seat, draft_id) as desk:
        body = desk.draft.body
        if body.open_question or body.owed == ["question"]:
            body.interview = [one for one in body.interview if one.answer is not None]
            body.owed = [*_WRITING]
    return desk


async def instruct(core: Core, seat: Seat, draft_id: int, instruction: str) -> Desk:
    async with _changing(core, seat, draft_id, written=True) as desk:
        if not (instruction := _said(instruction, trc("noun", "An instruction"))):
            raise PlayError(tr("Say what should change."))
        desk.draft.body.instruction, desk.draft.body.owed = instruction, ["change"]
    return desk


async def write_by_hand(
    core: Core, seat: Seat, draft_id: int, key: str, mark: int, values: Mapping[str, str]
) -> Desk:
    async with _changing(core, seat, draft_id, written=True) as desk:
        before, speaker = desk.sheet.patch.model_copy(deep=True), desk.sheet.speaker
        by_hand.fill(desk.sheet, by_hand.find_leaf(desk.sheet, key, mark), values)
        _check(desk, before)
        desk.draft.body.earlier, desk.draft.body.notes = before, _left_behind(desk.sheet, speaker)
    return desk


async def undo(core: Core, seat: Seat, draft_id: int, step: int) -> Desk:
    """Take back the last change to the draft, or give up what the model failed to do."""
    async with _changing(core, seat, draft_id) as desk:
        body = desk.draft.body
        if step != desk.draft.step:
            raise Stale(tr("The draft has changed since that button was shown."))
        if body.owed and desk.sheet.name:
            body.owed, body.instruction = [], ""
        elif body.earlier is not None:
            body.patch = desk.sheet.patch = body.earlier
            body.earlier, body.notes = None, []
    return desk


async def discard(core: Core, seat: Seat, draft_id: int) -> None:
    async with core.db.write() as tx:
        draft = await drafts.get(tx, require_admin(seat, tr("write cards")), draft_id)
        _require_unsaved(draft)
        await drafts.discard(tx, draft)


def needs_model(desk: Desk) -> bool:
    """Before the admin has said anything, the question is a stock one."""
    return desk.draft.body.owed != ["question"] or bool(desk.draft.body.admins_words)


async def carry_on(
    core: Core, seat: Seat, draft_id: int, on_next: Callable[[Desk], Awaitable[None]]
) -> Desk:
    """Each task's result is stored as it comes, so after a ModelError this goes on from there."""
    begun = False
    async with _AT_WORK[core, draft_id]:
        while (desk := await look(core, seat, draft_id)).draft.body.owed:
            if begun and needs_model(desk):
                await on_next(desk)
            begun = True
            await _do(await _writer(core, seat, desk.draft), desk)
            try:
                async with core.db.write() as tx:
                    await drafts.keep(tx, desk.draft)
            except Stale:
                continue  # The admin pressed something meanwhile, and that stands.
    return desk


async def _do(writer: Writer, desk: Desk) -> None:
    body, sheet = desk.draft.body, desk.sheet
    task, before = body.owed.pop(0), sheet.patch.model_copy(deep=True)
    if task == "question":
        if asked := await interview.next_question(writer, body):
            body.interview.append(asked)
        else:
            body.owed = [*_WRITING]
        return
    if task == "change":
        body.notes = await changing.change(writer, sheet, body.instruction)
        body.instruction = ""
        if sheet.patch == before:
            body.notes.append(tr(_NO_CHANGE))
        else:
            body.earlier = before
    else:
        body.notes += await _WRITERS[task](writer, body, sheet)
    try:
        _check(desk, before)
    except safety.AgainstTheRule as refusal:
        body.patch = sheet.patch = before
        body.notes = [sentences(tr("The model's text was left out."), refusal.problem)]
        if task == "profile":
            body.owed = []
            sheet.put("name", drafting.UNNAMED)


def _left_behind(sheet: Sheet, old_name: str) -> list[str]:
    """A name may be a word too, as Will and 小雨 are, so it is never replaced blindly."""
    if sheet.speaker == old_name:
        return []
    texts = (part for part in sheet.parts() if part.key not in ("name", "nickname"))
    labels = shorten(", ".join(one.label for one in texts if occurs(old_name, one.text)), 300)
    note = tr(
        "“{old_name}” is still in: {labels}. “Change something” can mend that.",
        old_name=old_name,
        labels=labels,
    )
    return [note] if labels else []


def _check(desk: Desk, before: Patch) -> None:
    check_changes(desk.sheet, since=before, said=desk.draft.body.admins_words)


async def _writer(core: Core, seat: Seat, draft: Draft) -> Writer:
    """A card is prose that every later reply imitates, so the lead's model writes it."""
    async with core.db.read() as tx:
        settings = await settings_for(tx, draft.server_id, None)
    lead = settings.model if settings.model in core.config.lead_choices else core.config.model
    rule = render("engine.play", "content", adult=settings.adult == "on" and seat.age_restricted)
    return Writer(
        Side(core.models, core.config.model_copy(update={"side_model": lead})),
        Occasion(PURPOSE, draft.server_id, None, seat.player_id, ()),
        with_keep_out(rule, settings),
        settings.language,
    )


async def _begin(core: Core, seat: Seat, body: Body) -> Desk:
    server_id = require_admin(seat, tr("write cards"))
    async with core.db.write() as tx:
        draft = await drafts.begin(tx, server_id, seat.player_id, body)
        return Desk(draft, *await sheet_of(core, tx, draft))


@asynccontextmanager
async def _changing(
    core: Core, seat: Seat, draft_id: int, *, written: bool = False
) -> AsyncIterator[Desk]:
    async with core.db.write() as tx:
        desk = await desk_at(core, tx, seat, draft_id)
        _require_unsaved(desk.draft)
        if written and (desk.draft.body.owed or desk.draft.body.open_question):
            raise Stale(tr("The model has not finished with this draft."))
        yield desk
        await drafts.keep(tx, desk.draft)


def _require_unsaved(draft: Draft) -> None:
    if draft.body.saved:
        raise Stale(tr("That draft has been saved."), remedy=tr("`/card edit` changes the card."))


def _said(text: str, what: str, *, beside: str = "") -> str:
    check_length(text, MOST_SAID, of=what)
    safety.check(text := storable_text(text).strip(), beside)
    return text
