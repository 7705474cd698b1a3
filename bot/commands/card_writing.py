"""`/card create` and `/card edit`."""

from collections.abc import Awaitable, Sequence
from dataclasses import replace
from typing import Annotated

from bot.commands import card_writing_views as views
from bot.commands.cards import card_names, card_view
from bot.commands.kit import PREFIX, Arg, Context, action, command, explain
from bot.commands.views import (
    MENU_SIZE,
    Answer,
    Blank,
    Button,
    Choice,
    Form,
    Menu,
    View,
    page_buttons,
    page_of,
)
from engine.errors import NotAllowed, PlayError, Stale
from engine.files import one_line
from engine.locales import tr, trc
from engine.models.request import ModelError
from engine.names import shorten
from engine.play import cards
from engine.play.room import card_saving, card_writing
from engine.play.room.card_writing import MOST_SAID, Desk
from engine.writing.cardwright.by_hand import find_leaf, leaves
from engine.writing.cardwright.drafts import Exchange
from engine.writing.cardwright.interview import MOST_QUESTIONS


@command("card create")
async def create(
    context: Context, idea: Annotated[str, Arg("Who it is about, in a line", verbatim=True)] = ""
) -> Answer:
    """Answer a few questions, and get a new card with a lorebook"""
    others = [] if idea else await _ways_back(context, None)
    desk = await card_writing.create(context.engine, context.seat, idea)
    return await _shown(context, desk, others)


@command("card edit")
async def edit(
    context: Context,
    name: Annotated[str, Arg("Which card", card_names, one_word=True)],
    instruction: Annotated[str, Arg("What to change. Leave it out to edit by hand")] = "",
) -> Answer:
    """Change a card or its lore, by instruction or by hand"""
    desk = await card_writing.edit(context.engine, context.seat, name, instruction)
    if desk.draft.body.owed:
        return await _shown(context, desk)
    view = _parts(desk, 0)
    others = await _ways_back(context, desk.draft.body.card_id)
    return replace(view, buttons=[*view.buttons, *others])


@action("cw-show")
async def resume(context: Context, draft_id: int) -> Answer:
    return await _shown(context, await card_writing.look(context.engine, context.seat, draft_id))


@action("cw-pick")
async def suggested(context: Context, draft_id: int, number: int) -> Answer:
    return await _answered(context, draft_id, number, context.picked_number)


@action("cw-skip")
async def skip(context: Context, draft_id: int, number: int) -> Answer:
    return await _answered(context, draft_id, number, "")


@action("cw-own", opens_form=True)
async def own_words(context: Context, draft_id: int, number: int) -> Answer:
    body = (await card_writing.look(context.engine, context.seat, draft_id)).draft.body
    if not (asked := body.open_question) or number != len(body.interview):
        return await resume.run(context, draft_id)
    blank = Blank(
        "answer", tr("Your answer"), "", asked.question, MOST_SAID, long=True, required=True
    )
    return Form(tr("Question {number}", number=number), answered.id(draft_id, number), [blank])


@action("cw-answer")
async def answered(context: Context, draft_id: int, number: int) -> Answer:
    said = context.values.get("answer", "")
    storing = card_writing.answer(context.engine, context.seat, draft_id, number, said)
    return await _typed(context, draft_id, storing)


@action("cw-now")
async def draft_now(context: Context, draft_id: int) -> Answer:
    desk = await card_writing.draft_now(context.engine, context.seat, draft_id)
    return await _shown(context, desk)


@action("cw-parts")
async def parts(context: Context, draft_id: int, page: int) -> Answer:
    desk = await card_writing.look(context.engine, context.seat, draft_id)
    return await _shown(context, desk) if desk.draft.body.saved else _parts(desk, page)


@action("cw-ask", opens_form=True)
async def ask(context: Context, draft_id: int) -> Answer:
    await card_writing.look(context.engine, context.seat, draft_id)
    hint = tr("Make her older, and add lore on the harbour.")
    blank = Blank(
        "instruction", tr("What should change?"), "", hint, MOST_SAID, True, required=True
    )
    return Form(tr("Change something"), instructed.id(draft_id), [blank])


@action("cw-change")
async def instructed(context: Context, draft_id: int) -> Answer:
    said = context.values.get("instruction", "")
    storing = card_writing.instruct(context.engine, context.seat, draft_id, said)
    return await _typed(context, draft_id, storing)


@action("cw-open", opens_form=True)
async def open_part(context: Context, draft_id: int) -> Answer:
    desk = await card_writing.look(context.engine, context.seat, draft_id)
    leaf = find_leaf(desk.sheet, context.values.get("choice", ""))
    return Form(leaf.label, written.id(draft_id, leaf.key, leaf.mark), views.blanks_of(leaf))


@action("cw-write")
async def written(context: Context, draft_id: int, key: str, mark: int) -> Answer:
    engine, seat = context.engine, context.seat
    storing = card_writing.write_by_hand(engine, seat, draft_id, key, mark, context.values)
    return await _typed(context, draft_id, storing)


@action("cw-undo")
async def undo(context: Context, draft_id: int, step: int) -> Answer:
    desk = await card_writing.undo(context.engine, context.seat, draft_id, step)
    return await _shown(context, desk)


@action("cw-save")
async def save(context: Context, draft_id: int, step: int, numbered: bool) -> Answer:
    engine, seat = context.engine, context.seat
    try:
        desk = await card_saving.save(engine, seat, draft_id, step, numbered=numbered)
    except card_saving.NameTaken as taken:
        buttons = [
            Button(tr("Save as “{free}”", free=taken.free), save.id(draft_id, step, 1), "main"),
            Button(tr("Rename"), rename.id(draft_id)),
            Button(tr("Back"), resume.id(draft_id)),
        ]
        return View(taken.problem, buttons=buttons)
    return await _shown(context, desk)


@action("cw-rename", opens_form=True)
async def rename(context: Context, draft_id: int) -> Answer:
    return await open_part.run(replace(context, values={"choice": "name/0"}), draft_id)


@action("cw-discard")
async def discard(context: Context, draft_id: int) -> Answer:
    await card_writing.discard(context.engine, context.seat, draft_id)
    return View(tr("Discarded. The library is as it was."))


def draft_of(action_ids: Sequence[str]) -> int | None:
    """The draft that any of these buttons belongs to."""
    return next(
        (int(one.split(":")[2]) for one in action_ids if one.startswith(f"{PREFIX}:cw-")), None
    )


async def say(context: Context, draft_id: int, words: str) -> Answer:
    """Words that came in no form: the answer to the open question, or else an instruction."""
    engine, seat = context.engine, context.seat
    body = (await card_writing.look(engine, seat, draft_id)).draft.body
    if body.open_question:
        desk = await card_writing.answer(engine, seat, draft_id, len(body.interview), words)
    else:
        desk = await card_writing.instruct(engine, seat, draft_id, words)
    return await _shown(context, desk)


async def _answered(context: Context, draft_id: int, number: int, said: str | int) -> View:
    try:
        desk = await card_writing.answer(context.engine, context.seat, draft_id, number, said)
    except Stale:  # A second tap, or an old message: show where the draft has got to.
        desk = await card_writing.look(context.engine, context.seat, draft_id)
    return await _shown(context, desk)


async def _typed(context: Context, draft_id: int, storing: Awaitable[Desk]) -> View:
    """A form closes for good, so one that is refused gives back what was typed in it."""
    try:
        desk = await storing
    except NotAllowed:
        raise
    except PlayError as refusal:
        typed = "\n\n".join(filter(None, context.values.values()))
        file = ("what-you-typed.txt", typed) if typed else None
        return View(refusal.message, file=file, buttons=[Button(tr("Back"), resume.id(draft_id))])
    return await _shown(context, desk)


async def _shown(context: Context, desk: Desk, others: list[Button] | None = None) -> View:
    """Where an answer can be replaced, it says what the model is doing meanwhile."""
    if not desk.draft.body.owed:
        return await _view(context, desk)
    if not (context.redraw and card_writing.needs_model(desk)):
        view = await _worked(context, desk)
        return replace(view, buttons=[*view.buttons, *(others or ())])
    context.engine.meanwhile.start(_redraw_when_done(context, desk))
    return _at_work(desk)


async def _redraw_when_done(context: Context, desk: Desk) -> None:
    assert context.redraw
    try:
        view = await _worked(context, desk)
    except Stale as gone:
        view = explain(gone)
    except Exception as error:
        view = replace(explain(error), buttons=[Button(tr("Try again"), resume.id(desk.draft.id))])
    await context.redraw(view)


async def _worked(context: Context, desk: Desk) -> View:
    engine, seat, draft_id = context.engine, context.seat, desk.draft.id

    async def tell(now: Desk) -> None:
        # A redraw waits for the answer, so only work in the background can make one.
        if context.redraw and card_writing.needs_model(desk):
            await context.redraw(_at_work(now))

    try:
        return await _view(context, await card_writing.carry_on(engine, seat, draft_id, tell))
    except ModelError as error:
        desk = await card_writing.look(engine, seat, draft_id)
        buttons = [Button(tr("Try again"), resume.id(draft_id), "main")]
        if desk.sheet.name:
            buttons.append(Button(tr("Go on without it"), undo.id(draft_id, desk.draft.step)))
        elif desk.draft.body.owed == ["question"]:
            buttons.append(Button(tr("Draft it now"), draft_now.id(draft_id)))
        return View(
            tr("{error}\nAll that you have said is kept.", error=error.message),
            buttons=[*buttons, _bin(desk)],
        )


async def _view(context: Context, desk: Desk) -> View:
    draft, body = desk.draft, desk.draft.body
    if body.saved and desk.stored:
        sheet = await cards.show_card(context.engine, context.seat, desk.stored.name)
        return card_view(
            sheet, tr("Saved. Its chats go on with it.") if sheet.chats else tr("Saved.")
        )
    if asked := body.open_question:
        return _question(desk, asked)
    buttons = [
        Button(
            trc("verb", "Save"), save.id(draft.id, draft.step, 0), "main", disabled=not body.patch
        ),
        Button(tr("Change something"), parts.id(draft.id, 0)),
        *([Button(tr("Undo"), undo.id(draft.id, draft.step))] if body.earlier is not None else []),
        _bin(desk),
    ]
    return replace(views.preview(desk), buttons=buttons)


def _question(desk: Desk, asked: Exchange) -> View:
    draft_id, number = desk.draft.id, len(desk.draft.body.interview)
    choices = [Choice(text, str(at)) for at, text in enumerate(asked.suggestions)]
    return View(
        asked.question,
        footer=tr(
            "Question {number} of at most {most_questions}",
            number=number,
            most_questions=MOST_QUESTIONS,
        ),
        menu=Menu(tr("Pick an answer"), suggested.id(draft_id, number), choices),
        buttons=[
            Button(tr("My own answer"), own_words.id(draft_id, number), "main"),
            Button(tr("You decide"), skip.id(draft_id, number)),
            Button(tr("Draft it now"), draft_now.id(draft_id)),
            _bin(desk),
        ],
    )


def _parts(desk: Desk, page: int) -> View:
    draft_id = desk.draft.id
    found = [leaf for part in desk.sheet.parts() for leaf in leaves(part)]
    choices = [views.choice_of(leaf) for leaf in page_of(found, page, MENU_SIZE)]
    return View(
        tr("Say what should change, or pick a part to edit by hand."),
        title=tr("Change {name}", name=desk.sheet.name),
        menu=Menu(tr("Edit a part by hand"), open_part.id(draft_id), choices),
        buttons=[
            Button(tr("Say what to change"), ask.id(draft_id), "main"),
            *page_buttons(len(found), page, lambda to: parts.id(draft_id, to), MENU_SIZE),
            *([Button(tr("Back"), resume.id(draft_id))] if desk.sheet.patch else []),
        ],
    )


def _at_work(desk: Desk) -> View:
    """The button is for after a restart, when nothing is left to replace this."""
    draft_id, task = desk.draft.id, desk.draft.body.owed[0]
    now = [Button(tr("Draft it now"), draft_now.id(draft_id))] if task == "question" else []
    return View(
        tr(views.DOING[task]),
        buttons=[Button(trc("how far it has got", "Check"), resume.id(draft_id)), *now, _bin(desk)],
    )


def _bin(desk: Desk) -> Button:
    return Button(tr("Discard"), discard.id(desk.draft.id), "danger")


async def _ways_back(context: Context, card_id: int | None) -> list[Button]:
    """Discord drops a private message when the app is reloaded."""
    buttons = []
    for draft in (await card_writing.unfinished(context.engine, context.seat, card_id))[:3]:
        about = shorten(one_line(draft.body.admins_words), 30) or tr("unsaved changes")
        buttons.append(Button(tr("Resume: {about}", about=about), resume.id(draft.id)))
    return buttons
