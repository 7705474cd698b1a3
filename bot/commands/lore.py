"""`/lore`."""

from typing import Annotated

from bot.commands.cards import download
from bot.commands.kit import Arg, Context, Upload, action, command
from bot.commands.rewinding import confirm
from bot.commands.views import (
    Answer,
    Blank,
    Button,
    Form,
    View,
    bullets,
    counted,
    page_buttons,
    page_of,
)
from engine.lore.book import DEFAULT_ORDER, LoreEntry
from engine.lore.library import StoredBook
from engine.names import MAX_NAME_LENGTH, shorten
from engine.play import lorebooks


async def _books(context: Context) -> list[str]:
    return [one.book.name for one in await lorebooks.list_lorebooks(context.engine, context.seat)]


async def _books_or_in_use(context: Context) -> list[str]:
    in_use = await lorebooks.books_here(context.engine, context.seat)
    return [*await _books(context), *(book.name for book in in_use)]


async def _entries(context: Context) -> list[str]:
    name = context.values.get("book", "")
    return list((await lorebooks.open_lorebook(context.engine, context.seat, name)).entries)


Book = Annotated[str, Arg("Which lorebook", _books)]
Entry = Annotated[str, Arg("Which entry", _entries)]
Title = Annotated[str | None, Arg("The entry's title")]
Keys = Annotated[str | None, Arg("Words that bring it up, with commas between")]
Content = Annotated[str | None, Arg("What the model is told")]
Secondary = Annotated[str | None, Arg("If any are given, one of these words must come up too")]
Order = Annotated[int | None, Arg("The higher is kept when room is short. Usually 100")]


@command("lore load")
async def load(
    context: Context, file: Annotated[Upload, Arg("A lorebook or World Info file, as JSON")]
) -> Answer:
    """Add a lorebook to this server, or update it"""
    data = await download(context, file)
    opened, notes = await lorebooks.load_lorebook(context.engine, context.seat, data, file.filename)
    outcome = "Updated" if opened.book.revision else "Loaded"
    use, buttons = await _use_here(context, opened.book)
    return View(
        f"{outcome}, with {_entries_count(len(opened.entries))}. {use}",
        title=opened.book.name,
        fields=[("Worth knowing", bullets(notes))] if notes else [],
        buttons=buttons,
    )


@command("lore attach")
async def attach(
    context: Context,
    book: Annotated[str, Arg("Which lorebook", _books_or_in_use)],
    detach: Annotated[bool, Arg("Stop using it instead")] = False,
    to: Annotated[
        lorebooks.Users, Arg("This chat, every chat with its card, or every chat on the server")
    ] = "chat",
) -> Answer:
    """Use a lorebook in this chat, or stop using it"""
    stored = await lorebooks.attach(context.engine, context.seat, book, on=not detach, to=to)
    if to == "chat":
        return View(f"This chat {'no longer' if detach else 'now'} uses “{stored.name}”.")
    chats = "every chat with this card" if to == "card" else "every chat on this server"
    return View(f"“{stored.name}” is {'no longer' if detach else 'now'} attached to {chats}.")


@action("attach")
async def attach_here(context: Context, book_id: int) -> Answer:
    return await attach.run(context, book_id)


@command("lore list")
async def list_(context: Context) -> Answer:
    """List this server's lorebooks"""
    return await list_page.run(context, 0)


@action("books")
async def list_page(context: Context, page: int) -> Answer:
    found = await lorebooks.list_lorebooks(context.engine, context.seat)
    found = [one for one in found if one.entries or not one.book.belongs_to_card]
    fields = []
    for one in page_of(found, page):
        facts = [_entries_count(one.entries)]
        facts += ["part of a card"] * one.book.belongs_to_card + ["used here"] * one.attached_here
        facts += ["used in every chat"] * one.everywhere
        fields.append((one.book.name, " · ".join(facts)))
    return View(
        "" if found else "There are none. `/lore load` or `/lore add` makes one.",
        title="Lorebooks",
        fields=fields,
        buttons=page_buttons(len(found), page, list_page.id),
    )


@command("lore show")
async def show(context: Context, book: Book, entry: Entry = "") -> Answer:
    """List a lorebook's entries, or read one"""
    opened = await lorebooks.open_lorebook(context.engine, context.seat, book)
    if not entry:
        return await book_page.run(context, opened.book.id, 0)
    stored = opened.entry(entry)
    return _entry_view(stored.entry, Button("Edit", edit_form.id(opened.book.id, stored.id)))


@action("book")
async def book_page(context: Context, book_id: int, page: int) -> Answer:
    opened = await lorebooks.open_lorebook(context.engine, context.seat, book_id)
    entries = list(opened.entries.items())
    return View(
        title=opened.book.name,
        fields=[
            (label, shorten(_trigger(one.entry), 150)) for label, one in page_of(entries, page)
        ],
        footer=f"{_entries_count(len(entries))} · Name an entry to read it",
        buttons=page_buttons(len(entries), page, lambda to: book_page.id(book_id, to)),
    )


@command("lore add", opens_form=True)
async def add(
    context: Context,
    book: Annotated[str, Arg("Which lorebook, or a name for a new one", _books)],
    title: Title = None,
    keys: Keys = None,
    content: Content = None,
    secondary: Secondary = None,
    order: Order = None,
) -> Answer:
    """Write a new entry"""
    fields = {"title": title or "", "keys": keys or "", "also": secondary or ""}
    if content is not None:
        return await _add(context, book, order, **fields, content=content)
    await _books(context)  # Refuses a member before they have typed it all.
    where = Blank("book", "Lorebook", book, max_length=MAX_NAME_LENGTH, required=True)
    return Form(
        "New lore entry", added.id(order or DEFAULT_ORDER), [where, *_blanks(**fields, content="")]
    )


@action("addentry")
async def added(context: Context, order: int) -> Answer:
    fields = {key: context.values.get(key, "") for key in ("title", "keys", "also", "content")}
    return await _add(context, context.values.get("book", ""), order, **fields)


async def _add(context: Context, book: str, order: int | None, **fields: str) -> View:
    stored, entry = await lorebooks.add_entry(
        context.engine, context.seat, book, order=order, **fields
    )
    use, buttons = await _use_here(context, stored)
    which = f"“{stored.name}”" if stored.revision else f"a new lorebook, “{stored.name}”"
    return _entry_view(entry, *buttons, outcome=f"Added to {which}. {use}")


@command("lore edit", opens_form=True)
async def edit(
    context: Context,
    book: Book,
    entry: Entry,
    title: Title = None,
    keys: Keys = None,
    content: Content = None,
    secondary: Secondary = None,
    order: Order = None,
    enabled: Annotated[bool | None, Arg("Switch it on or off")] = None,
) -> Answer:
    """Change an entry"""
    opened = await lorebooks.open_lorebook(context.engine, context.seat, book)
    ids = (opened.book.id, opened.entry(entry).id)
    if all(given is None for given in (title, keys, content, secondary, order, enabled)):
        return await edit_form.run(context, *ids)
    changed = await lorebooks.edit_entry(
        context.engine,
        context.seat,
        *ids,
        title=title,
        keys=keys,
        also=secondary,
        content=content,
        order=order,
        enabled=enabled,
    )
    return _entry_view(changed, outcome="Changed.")


@action("entry", opens_form=True)
async def edit_form(context: Context, book_id: int, entry_id: int) -> Answer:
    opened = await lorebooks.open_lorebook(context.engine, context.seat, book_id)
    old = opened.entry_by_id(entry_id).entry
    blanks = _blanks(old.title, ", ".join(old.keys), ", ".join(old.secondary_keys), old.content)
    # A text too long for a form is left out of it, and so stays as it is.
    fitting = [blank for blank in blanks if len(blank.value) <= blank.max_length]
    return Form("Edit lore entry", edited.id(book_id, entry_id), fitting)


@action("editentry")
async def edited(context: Context, book_id: int, entry_id: int) -> Answer:
    fields = {key: context.values.get(key) for key in ("title", "keys", "also", "content")}
    changed = await lorebooks.edit_entry(
        context.engine, context.seat, book_id, entry_id, order=None, enabled=None, **fields
    )
    return _entry_view(changed, outcome="Changed.")


@command("lore remove")
async def remove(context: Context, book: Book, entry: Entry = "") -> Answer:
    """Remove an entry, or a whole lorebook"""
    if entry:
        removed = await lorebooks.remove_entry(context.engine, context.seat, book, entry)
        return _entry_view(removed, outcome="Removed.")
    try:
        await lorebooks.remove_lorebook(context.engine, context.seat, book)
    except lorebooks.ConfirmRemoval as question:
        return confirm(question, "Remove", really_remove.id(question.book_id))
    return None


@action("removebook")
async def really_remove(context: Context, book_id: int) -> Answer:
    book = await lorebooks.remove_lorebook(context.engine, context.seat, book_id, confirmed=True)
    return View(f"“{book.name}” is removed.")


async def _use_here(context: Context, book: StoredBook) -> tuple[str, list[Button]]:
    """Whether the book is in use, and the button that would make it so."""
    if any(one.id == book.id for one in await lorebooks.books_here(context.engine, context.seat)):
        return "This chat uses it.", []
    button = Button("Attach to this chat", attach_here.id(book.id), "main")
    if book.belongs_to_card:
        return "That card's chats use it.", [button]
    return "A chat uses it once it is attached.", [button]


def _entries_count(count: int) -> str:
    return counted(count, "entry", "entries")


def _blanks(title: str, keys: str, also: str, content: str) -> list[Blank]:
    return [
        Blank("title", "Title", title),
        Blank("keys", "Keys", keys, "bell, ferry. With none, it is always in the prompt."),
        Blank("also", "Secondary keys", also, "If any are given, one must come up too."),
        Blank("content", "Content", content, long=True, required=True),
    ]


def _trigger(entry: LoreEntry) -> str:
    if not entry.enabled:
        return "Switched off"
    if entry.constant:
        return "Always in the prompt"
    also = f" · Secondary: {', '.join(entry.secondary_keys)}" if entry.secondary_keys else ""
    return f"Keys: {', '.join(entry.keys)}{also}" if entry.keys else "No keys, so it never fires"


def _entry_view(entry: LoreEntry, *buttons: Button, outcome: str = "") -> View:
    text = "\n\n".join(filter(None, (outcome, entry.content)))
    footer = f"Order {entry.order} · {_trigger(entry)}"
    return View(text, title=entry.label, footer=footer, buttons=buttons)
