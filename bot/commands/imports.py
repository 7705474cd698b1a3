"""`/admin import`."""

import asyncio
from dataclasses import replace
from typing import Annotated, Literal

from bot.commands import chats
from bot.commands.import_report import PRESET_HINT, clash_question, short_view, stray_question
from bot.commands.kit import Arg, Context, OnDisk, Upload, action, command
from bot.commands.views import MENU_SIZE, Answer, Button, Choice, Menu, View, page_buttons, page_of
from engine.errors import Stale
from engine.files import check_size
from engine.locales import sentences, tr
from engine.names import name_key, shorten
from engine.play import cards
from engine.play.access import require_admin
from engine.play.importing import questions
from engine.play.importing.job import Destination
from engine.play.importing.parcel import MAX_SENT_BYTES, Sent
from engine.play.importing.report import Report

_WHAT = "A card, lorebook, preset, regex script or chat, or a zip of them or of a data folder"
_MOST_QUESTIONS = 10


@command("admin import")
async def import_(
    context: Context, file: Annotated[Upload | None, Arg(_WHAT, folders=True)] = None
) -> Answer:
    """Bring in a file or a SillyTavern library. With no file, see your last report again"""
    require_admin(context.seat, tr("import files"))
    if file is None:
        report, asked = await questions.last_import(_to(context))
        view = await _view(context, report)
        others = [
            Button(tr("Answer about {about}", about=shorten(about, 40)), card_page.id(question, 0))
            for question, about in list(asked.items())[:_MOST_QUESTIONS]
        ]
        return replace(view, buttons=[*view.buttons, *others])
    if isinstance(file, OnDisk):
        return await _view(context, await questions.import_files(_to(context), file.path))
    check_size(file.size, file.filename, MAX_SENT_BYTES)
    sent = Sent(file.filename, await file.read())
    return await _view(context, await questions.import_files(_to(context), sent))


@action("import_same_name")
async def settle(
    context: Context, question_id: int, choice: Literal["replace", "both", "neither"]
) -> Answer:
    same_name = None if choice == "neither" else choice
    report = await questions.answer(_to(context), question_id, same_name=same_name)
    return await _view(context, report)


@action("import_cards")
async def card_page(context: Context, question_id: int, page: int) -> Answer:
    return await _view(context, await questions.open_question(_to(context), question_id), page)


@action("import_card")
async def card_picked(context: Context, question_id: int) -> Answer:
    if not (card := context.values.get("choice")):
        raise Stale(tr("No card was chosen."))
    return await _view(context, await questions.answer(_to(context), question_id, card=card))


def _to(context: Context) -> Destination:
    engine = context.engine
    return Destination(engine.db, engine.config, engine.cards, context.seat)


async def _view(context: Context, report: Report, page: int = 0) -> View:
    view, question = await asyncio.to_thread(short_view, report), report.question_id
    if question is None:
        return _with_chats(view, report)
    leave = Button(tr("Leave out"), settle.id(question, "neither"))
    if report.clashes:
        text = tr(
            "{report} A card that is replaced keeps its chats.", report=clash_question(report)
        )
        buttons = [
            Button(tr("Keep both"), settle.id(question, "both"), "main"),
            Button(tr("Replace"), settle.id(question, "replace"), "danger"),
        ]
        return replace(view, text=f"{view.text}\n\n{text}", buttons=[*buttons, leave])
    found, wanted = (
        await cards.list_cards(context.engine, context.seat),
        name_key(report.stray or ""),
    )
    found.sort(key=lambda card: (wanted not in name_key(card.name), name_key(card.name)))
    choices = [Choice(one.name, str(one.id), one.pitch) for one in page_of(found, page, MENU_SIZE)]
    pages = page_buttons(len(found), page, lambda to: card_page.id(question, to), MENU_SIZE)
    return replace(
        view,
        text=tr(
            "{report} Choose its card, or import the card and then the chat.",
            report=stray_question(report),
        ),
        menu=Menu(tr("Choose its card"), card_picked.id(question), choices) if choices else None,
        buttons=[*pages, leave],
    )


def _with_chats(view: View, report: Report) -> View:
    hints = []
    if "persona" in report.loaded:
        hints.append(tr("`/persona` wears a persona by its name."))
    if "preset" in report.loaded:
        hints.append(tr(PRESET_HINT))
    if len(report.chats) > MENU_SIZE:
        hints.append(tr("`/chat resume` lists all the chats."))
    choices = [Choice(name, str(chat_id)) for chat_id, name in report.chats.items()]
    menu = (
        Menu(tr("Resume a chat here"), chats.picked.id(), choices[-MENU_SIZE:]) if choices else None
    )
    if menu:
        hints.insert(0, tr("Choose a chat to go on with it here."))
    return replace(view, text="\n\n".join(filter(None, [view.text, sentences(*hints)])), menu=menu)
