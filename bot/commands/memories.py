"""`/chat memory`: search, pin, edit and forget."""

from dataclasses import replace
from typing import Annotated

from bot.commands import rewinding
from bot.commands.kit import Arg, Context, action, command
from bot.commands.memory_views import (
    CARRIED,
    brief,
    choices,
    origin,
    paragraphs,
    what_goes,
    what_stays,
)
from bot.commands.views import Answer, Blank, Button, Choice, Form, Menu, View
from engine.errors import PlayError, Stale
from engine.files import quoted
from engine.locales import tr, trn
from engine.play import forgetting, memories, pinning
from engine.play.forgetting_plan import Loss
from engine.play.memories import PINNED, Found, Which
from engine.play.pinning import MAX_PIN_LENGTH

_LIST_LENGTH = 3_400


async def _pin_labels(context: Context) -> list[str]:
    pinned = await pinning.pins_here(context.engine, context.seat)
    return [memories.label(number, pin.text) for number, pin in enumerate(pinned, start=1)]


@command("chat memory search")
async def search(
    context: Context, words: Annotated[str, Arg("A few words, or a question", verbatim=True)]
) -> Answer:
    """Find what the character can recall, to pin, edit or forget it"""
    which, found = await memories.search(context.engine, context.seat, words)
    return await _with_carried(context, words, _results(words, which.lookup_id, found))


@command("chat memory add")
async def add(
    context: Context, text: Annotated[str, Arg("What must never be forgotten", verbatim=True)]
) -> Answer:
    """Pin a memory, which the character then has in mind on every turn"""
    return _pinned(await pinning.add(context.engine, context.seat, text))


@command("chat memory edit")
async def edit(
    context: Context,
    memory: Annotated[str, Arg("A pin's number, or words to look for", _pin_labels, one_word=True)],
    text: Annotated[str, Arg("What it should say")] = "",
) -> Answer:
    """Correct a pin, or have something else forgotten and its correction pinned"""
    engine, seat = context.engine, context.seat
    if not (which := await memories.named_pin(engine, seat, memory)):
        every, found = await memories.search(engine, seat, memory, correction=text)
        if len(found) != 1:
            listed = _results(
                memory, every.lookup_id, found, prompt=tr("Choose the one to correct")
            )
            return await _with_carried(context, memory, listed)
        which = found[0].which
    return await (_correct(context, which, text) if text.strip() else _detail(context, which))


@command("chat memory forget")
async def forget(
    context: Context,
    words: Annotated[str, Arg("Words that it has, or a pin's number", _pin_labels, verbatim=True)],
) -> Answer:
    """Have something forgotten for good, on every branch. You see what will go first"""
    engine, seat = context.engine, context.seat
    if which := await memories.named_pin(engine, seat, words):
        loss = await forgetting.preview(engine, seat, which)
        return await _forget(context, which) if loss.is_one_pin else _question(which, loss)
    which, found = await memories.search(engine, seat, words.strip('"“”'))
    loss = await forgetting.preview(engine, seat, which)
    menu = Menu(tr("Or choose just one memory"), doomed.id(which.lookup_id), choices(found))
    if not loss.is_empty:
        asked = replace(_question(which, loss), menu=menu if found else None)
        return await _with_carried(context, words, asked)
    if not found:
        remedy = tr(CARRIED) if await memories.is_carried(engine, seat, words) else ""
        raise PlayError(
            tr("Nothing that is remembered here mentions {words}.", words=quoted(words)),
            remedy=remedy,
        )
    closest = View(
        tr("No sentence has all of {words}. These come closest.", words=quoted(words)),
        fields=[(origin(one), brief(one.memory.text)) for one in found],
        menu=replace(menu, prompt=tr("Choose one to forget")),
    )
    return await _with_carried(context, words, closest)


@command("chat memory list")
async def list_pins(context: Context) -> Answer:
    """Show the pinned memories"""
    board = await pinning.list_pins(context.engine, context.seat)
    if not board.pins:
        return View(tr("Nothing is pinned here. `/chat memory add` pins a memory."))
    numbered, length = list(enumerate(board.pins, start=1)), _LIST_LENGTH // len(board.pins)
    listed = [Choice(f"{n}. {brief(pin.text, 60)}", str(pin.id), pin.name) for n, pin in numbered]
    return View(
        "\n".join(f"{number}. {brief(pin.text, length)}" for number, pin in numbered),
        title=tr("Pinned memories"),
        footer=tr(
            "About {tokens:,} of the {room_tokens:,} tokens that pins may take",
            tokens=board.tokens,
            room_tokens=board.room_tokens,
        ),
        menu=Menu(tr("Choose one to change"), chosen.id(PINNED), listed),
    )


@action("memories")
async def back(context: Context, lookup_id: int) -> Answer:
    if lookup_id == PINNED:
        return await list_pins.run(context)
    lookup, found = await memories.found_by(context.engine, context.seat, lookup_id)
    return _results(lookup.words, lookup_id, found)


@action("memory")
async def chosen(context: Context, lookup_id: int) -> Answer:
    which = _choice(context, lookup_id)
    lookup, _ = await memories.look_at(context.engine, context.seat, which)
    text = lookup.correction
    return await (_correct(context, which, text) if text else _detail(context, which))


@action("memory-doomed")
async def doomed(context: Context, lookup_id: int) -> Answer:
    return await ask.run(context, lookup_id, _choice(context, lookup_id).position)


@action("memory-pin")
async def pin(context: Context, lookup_id: int, position: int) -> Answer:
    which = Which(lookup_id, position)
    return _pinned(await memories.pin_found(context.engine, context.seat, which))


@action("memory-unpin")
async def unpin(context: Context, pin_id: int) -> Answer:
    removed = await pinning.unpin(context.engine, context.seat, pin_id)
    return View(tr("Unpinned, on every branch: {text}", text=removed.text))


@action("memory-edit", opens_form=True)
async def open_form(context: Context, lookup_id: int, position: int) -> Answer:
    _, found = await memories.look_at(context.engine, context.seat, Which(lookup_id, position))
    now = brief(found.memory.text, MAX_PIN_LENGTH)
    blank = Blank(
        "text", tr("What it should say"), now, "", MAX_PIN_LENGTH, long=True, required=True
    )
    return Form(tr("Correct a memory"), written.id(lookup_id, position), [blank])


@action("memory-edited")
async def written(context: Context, lookup_id: int, position: int) -> Answer:
    return await _correct(context, Which(lookup_id, position), context.values.get("text", ""))


@action("memory-ask")
async def ask(context: Context, lookup_id: int, position: int) -> Answer:
    which = Which(lookup_id, position)
    return _question(which, await forgetting.preview(context.engine, context.seat, which))


@action("memory-forget")
async def forget_one(context: Context, lookup_id: int, position: int) -> Answer:
    return await _forget(context, Which(lookup_id, position))


@action("memory-forget-all")
async def forget_all(context: Context, lookup_id: int) -> Answer:
    return await _forget(context, Which(lookup_id))


async def _with_carried(context: Context, words: str, view: View) -> View:
    carried = await memories.is_carried(context.engine, context.seat, words)
    return replace(view, text=paragraphs(view.text, tr(CARRIED))) if carried else view


def _choice(context: Context, lookup_id: int) -> Which:
    value = context.values.get("choice", "")
    if not (value.isdecimal() and len(value) < 19):
        raise Stale(tr("That menu no longer works."))
    return Which(lookup_id, int(value))


def _results(words: str, lookup_id: int, found: list[Found], prompt: str = "") -> View:
    if not found:
        return View(tr("Nothing that is remembered here matches {words}.", words=quoted(words)))
    return View(
        title=(
            trn(
                "{count:,} memory of {words}",
                "{count:,} memories of {words}",
                len(found),
                words=quoted(words),
            )
        ),
        fields=[(origin(one), brief(one.memory.text)) for one in found],
        menu=Menu(prompt or tr("Pin, edit or forget one"), chosen.id(lookup_id), choices(found)),
    )


def _pinned(number: int) -> View:
    return View(
        tr(
            "Pinned, as number {number}. The character has it in mind from the next reply or"
            " swipe.",
            number=number,
        ),
        footer=tr("It goes if the turn before it is rolled back."),
    )


async def _detail(context: Context, which: Which) -> View:
    _, found = await memories.look_at(context.engine, context.seat, which)
    at, pin_id = (which.lookup_id, which.position), found.memory.pin_id
    buttons = [
        Button(tr("Unpin"), unpin.id(pin_id)) if pin_id else Button(tr("Pin"), pin.id(*at), "main"),
        Button(tr("Edit"), open_form.id(*at)),
        Button(tr("Forget"), ask.id(*at), "danger"),
        Button(tr("Back"), back.id(which.lookup_id)),
    ]
    return View(found.memory.text, title=origin(found), buttons=buttons)


async def _correct(context: Context, which: Which, text: str) -> View:
    engine, seat = context.engine, context.seat
    if pin_id := (await memories.look_at(engine, seat, which))[1].memory.pin_id:
        await pinning.reword(engine, seat, pin_id, text)
        return View(
            tr("The pin now says, on every branch: {text}", text=brief(text, MAX_PIN_LENGTH))
        )
    which = await memories.with_correction(engine, seat, which, text)
    return _question(which, await forgetting.preview(engine, seat, which))


def _question(which: Which, loss: Loss) -> View:
    title, label = tr("Forget this?"), tr("Forget")
    go_ahead = forget_one.id(which.lookup_id, which.position)
    if which.position is None:
        title, label = (
            tr("Forget everything that mentions {words}?", words=quoted(loss.words)),
            tr("Forget it all"),
        )
        go_ahead = forget_all.id(which.lookup_id)
    elif loss.correction:
        title, label = tr("Forget this, and pin the correction?"), tr("Correct it")
    instead = loss.correction and tr(
        "Pinned in its place: {correction}", correction=loss.correction
    )
    return View(
        paragraphs(what_goes(loss), instead, what_stays(loss)),
        title=title,
        footer=tr(
            "It holds on every branch, and cannot be undone. Posted messages keep their text."
        ),
        buttons=[Button(label, go_ahead, "danger"), Button(tr("Cancel"), rewinding.cancel.id())],
    )


async def _forget(context: Context, which: Which) -> View:
    loss = await forgetting.forget(context.engine, context.seat, which)
    instead = loss.correction and tr(
        "Pinned in its place: {correction}", correction=loss.correction
    )
    return View(paragraphs(what_goes(loss), instead, what_stays(loss)), title=tr("Forgotten"))
