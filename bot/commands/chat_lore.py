"""`/chat lore`, `/play approve` and `/lore promote`: the lore that the lead writes for one chat."""

from collections.abc import Sequence
from typing import Annotated

from bot.commands.author import decide_all_here
from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import (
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
from engine.files import one_line, quoted
from engine.locales import commas, sentences, tr, tr_later
from engine.names import MAX_NAME_LENGTH, shorten
from engine.play import lorebooks
from engine.play.room import chat_lore
from engine.story.outbox import Notice
from engine.writing.lore.changes import MAX_ENTRIES, Change

_BRIEF_LENGTH = 150
_HIDDEN = tr_later("A lorebook's entry, hidden in this chat.")


async def _titles(context: Context) -> list[str]:
    lore = await chat_lore.lore_here(context.engine, context.seat)
    return [one.title for one in (*lore.entries, *lore.hidden)]


async def _books(context: Context) -> list[str]:
    return [one.book.name for one in await lorebooks.list_lorebooks(context.engine, context.seat)]


Entry = Annotated[str, Arg("Which of this chat's entries", _titles)]


def notice_card(notice: Notice) -> View:
    details = notice.details
    if not details.get("open"):
        return View(f"📖 {notice.text}")
    return View(
        "\n".join(filter(None, (f"📖 {notice.text}", details["content"]))),
        footer=_keys(details["keys"]),
        buttons=_answers(details["change_id"]),
    )


@command("play approve")
async def approve_all(
    context: Context, decline: Annotated[bool, Arg("Turn them down instead")] = False
) -> Answer:
    """Approve the changes to this chat's lore that the model has proposed"""
    if decided := await decide_all_here(context, approve=not decline):
        return decided
    answer = chat_lore.decline if decline else chat_lore.approve
    answered = await answer(context.engine, context.seat)
    return View(
        tr("Declined.") if decline else tr("Approved."),
        fields=[
            (one.title, _brief(one) if one.content else tr("Its deletion.")) for one in answered
        ],
    )


@action("lore-approve")
async def approve(context: Context, change_id: int) -> Answer:
    await chat_lore.approve(context.engine, context.seat, change_id)
    return None


@action("lore-decline")
async def decline(context: Context, change_id: int) -> Answer:
    await chat_lore.decline(context.engine, context.seat, change_id)
    return None


@command("chat lore list")
async def list_(context: Context, entry: Entry = "") -> Answer:
    """List the lore that was written for this chat alone, or read one entry"""
    if not entry:
        return await list_page.run(context, 0)
    return _entry_view(context, await chat_lore.open_entry(context.engine, context.seat, entry))


@action("own-lore")
async def list_page(context: Context, page: int) -> Answer:
    lore = await chat_lore.lore_here(context.engine, context.seat)
    if not (every := [*lore.waiting, *reversed(lore.entries), *lore.hidden]):
        return View(
            tr(
                "This chat has no lore of its own. Where the model has tools, say “remember this”"
                " and what it is to keep."
            )
        )
    shown = page_of(every, page)
    choices = [Choice(shorten(_heading(one), MAX_NAME_LENGTH), str(one.id)) for one in shown]
    return View(
        title=tr("This chat's lore"),
        fields=[(_heading(one), _brief(one)) for one in shown],
        footer=tr(
            "{number} of at most {max_entries} entries",
            number=len(lore.entries),
            max_entries=MAX_ENTRIES,
        ),
        menu=Menu(tr("Choose one to read or change"), chosen.id(), choices),
        buttons=page_buttons(len(every), page, list_page.id),
    )


@action("own-entry")
async def chosen(context: Context) -> Answer:
    change_id = context.picked_number
    lore = await chat_lore.lore_here(context.engine, context.seat)
    found = next((one for one in lore.waiting if one.id == change_id), None)
    found = found or await chat_lore.open_entry(context.engine, context.seat, change_id)
    return _entry_view(context, found)


@command("chat lore remove")
async def remove(context: Context, entry: Entry) -> Answer:
    """Remove one of this chat's entries for good, or show a hidden one again"""
    return _removed(await chat_lore.remove(context.engine, context.seat, entry))


@action("own-remove")
async def remove_chosen(context: Context, change_id: int) -> Answer:
    return _removed(await chat_lore.remove(context.engine, context.seat, change_id))


@command("lore promote")
async def promote(
    context: Context,
    entry: Entry,
    book: Annotated[str, Arg("Which lorebook, or a name for a new one", _books)],
) -> Answer:
    """Copy an entry of this chat's own lore into a lorebook of the server's"""
    return await _promote(context, entry, book)


@action("own-promote", opens_form=True)
async def promote_form(context: Context, change_id: int) -> Answer:
    here = await lorebooks.books_here(context.engine, context.seat)
    name = here[0].name if here else ""
    blank = Blank(
        "book", tr("Lorebook"), name, tr("Or a name for a new one"), MAX_NAME_LENGTH, required=True
    )
    return Form(tr("Promote to a lorebook"), promote_filled.id(change_id), [blank])


@action("own-promoted")
async def promote_filled(context: Context, change_id: int) -> Answer:
    return await _promote(context, change_id, context.values.get("book", ""))


async def _promote(context: Context, which: str | int, book: str) -> View:
    entry, stored = await chat_lore.promote(context.engine, context.seat, which, book)
    return View(
        tr(
            "{title} is now in {name}, for every chat that uses that lorebook. No rollback takes it"
            " out: `/lore remove` does.",
            title=quoted(entry.title),
            name=quoted(stored.name),
        )
    )


def _entry_view(context: Context, entry: Change) -> View:
    if entry.status == "proposed":
        buttons = _answers(entry.id)
    elif entry.content:
        buttons = [Button(tr("Remove"), remove_chosen.id(entry.id), "danger")]
        if context.seat.manages_server and not context.seat.direct:
            buttons.append(Button(tr("Promote"), promote_form.id(entry.id)))
    else:
        buttons = [Button(tr("Show it again"), remove_chosen.id(entry.id))]
    return View(
        entry.content or _brief(entry),
        title=_heading(entry),
        footer=tr("Always in the prompt") if entry.constant else _keys(entry.keys),
        buttons=[*buttons, Button(tr("Back"), list_page.id(0))],
    )


def _removed(entry: Change) -> View:
    if not entry.content:
        return View(tr("{title} is no longer hidden in this chat.", title=quoted(entry.title)))
    back = tr("The lorebook's own entry holds again.") * bool(entry.displaces)
    # Its text is given back, so that a slip loses nothing.
    return View(
        (sentences(tr("Removed, on every branch."), back)), fields=[(entry.title, entry.content)]
    )


def _answers(change_id: int) -> list[Button]:
    return [
        Button(tr("Approve"), approve.id(change_id), "main"),
        Button(tr("Decline"), decline.id(change_id)),
    ]


def _heading(change: Change) -> str:
    return (
        tr("Proposed: {title}", title=change.title) if change.status == "proposed" else change.title
    )


def _brief(change: Change) -> str:
    if change.content:
        return shorten(one_line(change.content), _BRIEF_LENGTH)
    return tr("To be deleted.") if change.status == "proposed" else tr(_HIDDEN)


def _keys(keys: Sequence[str]) -> str:
    return tr("Comes up with: {items}", items=commas(keys)) if keys else ""
