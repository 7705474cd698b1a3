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
    page_buttons,
    page_of,
)
from engine.locales import commas, sentences, tr, trn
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
    use, buttons = await _use_here(context, opened.book)
    return View(
        (
            tr(
                "Updated, with {entries}. {use}"
                if opened.book.revision
                else "Loaded, with {entries}. {use}",
                entries=_entries_count(len(opened.entries)),
                use=use,
            )
        ),
        title=opened.book.name,
        fields=[(tr("Worth knowing"), bullets(notes))] if notes else [],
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
        return View(
            tr(
                "This chat no longer uses “{name}”." if detach else "This chat now uses “{name}”.",
                name=stored.name,
            )
        )
    chats = tr("every chat with this card") if to == "card" else tr("every chat on this server")
    return View(
        tr(
            "“{name}” is no longer attached to {chats}."
            if detach
            else "“{name}” is now attached to {chats}.",
            name=stored.name,
            chats=chats,
        )
    )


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
        facts += [tr("part of a card")] * one.book.belongs_to_card
        facts += [tr("used here")] * one.attached_here
        facts += [tr("used in every chat")] * one.everywhere
        fields.append((one.book.name, " · ".join(facts)))
    return View(
        "" if found else tr("There are none. `/lore load` or `/lore add` makes one."),
        title=tr("Lorebooks"),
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
    return _entry_view(stored.entry, Button(tr("Edit"), edit_form.id(opened.book.id, stored.id)))


@action("book")
async def book_page(context: Context, book_id: int, page: int) -> Answer:
    opened = await lorebooks.open_lorebook(context.engine, context.seat, book_id)
    entries = list(opened.entries.items())
    return View(
        title=opened.book.name,
        fields=[
            (label, shorten(_trigger(one.entry), 150)) for label, one in page_of(entries, page)
        ],
        footer=tr("{number} · Name an entry to read it", number=_entries_count(len(entries))),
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
    where = Blank("book", tr("Lorebook"), book, max_length=MAX_NAME_LENGTH, required=True)
    return Form(
        tr("New lore entry"),
        added.id(order or DEFAULT_ORDER),
        [where, *_blanks(**fields, content="")],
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
    outcome = tr(
        "Added to “{name}”." if stored.revision else "Added to a new lorebook, “{name}”.",
        name=stored.name,
    )
    return _entry_view(entry, *buttons, outcome=sentences(outcome, use))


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
    return _entry_view(changed, outcome=tr("Changed."))


@action("entry", opens_form=True)
async def edit_form(context: Context, book_id: int, entry_id: int) -> Answer:
    opened = await lorebooks.open_lorebook(context.engine, context.seat, book_id)
    old = opened.entry_by_id(entry_id).entry
    blanks = _blanks(old.title, ", ".join(old.keys), ", ".join(old.secondary_keys), old.content)
    # A text too long for a form is left out of it, and so stays as it is.
    fitting = [blank for blank in blanks if len(blank.value) <= blank.max_length]
    return Form(tr("Edit lore entry"), edited.id(book_id, entry_id), fitting)


@action("editentry")
async def edited(context: Context, book_id: int, entry_id: int) -> Answer:
    fields = {key: context.values.get(key) for key in ("title", "keys", "also", "content")}
    changed = await lorebooks.edit_entry(
        context.engine, context.seat, book_id, entry_id, order=None, enabled=None, **fields
    )
    return _entry_view(changed, outcome=tr("Changed."))


@command("lore remove")
async def remove(context: Context, book: Book, entry: Entry = "") -> Answer:
    """Remove an entry, or a whole lorebook"""
    if entry:
        removed = await lorebooks.remove_entry(context.engine, context.seat, book, entry)
        return _entry_view(removed, outcome=tr("Removed."))
    try:
        await lorebooks.remove_lorebook(context.engine, context.seat, book)
    except lorebooks.ConfirmRemoval as question:
        return confirm(question, tr("Remove"), really_remove.id(question.book_id))
    return None


@action("removebook")
async def really_remove(context: Context, book_id: int) -> Answer:
    book = await lorebooks.remove_lorebook(context.engine, context.seat, book_id, confirmed=True)
    return View(tr("“{name}” is removed.", name=book.name))


async def _use_here(context: Context, book: StoredBook) -> tuple[str, list[Button]]:
    """Whether the book is in use, and the button that would make it so."""
    if any(one.id == book.id for one in await lorebooks.books_here(context.engine, context.seat)):
        return tr("This chat uses it."), []
    button = Button(tr("Attach to this chat"), attach_here.id(book.id), "main")
    if book.belongs_to_card:
        return tr("That card's chats use it."), [button]
    return tr("A chat uses it once it is attached."), [button]


def _entries_count(count: int) -> str:
    return trn("{count:,} entry", "{count:,} entries", count)


def _blanks(title: str, keys: str, also: str, content: str) -> list[Blank]:
    return [
        Blank("title", tr("Title"), title),
        Blank("keys", tr("Keys"), keys, tr("bell, ferry. With none, it is always in the prompt.")),
        Blank("also", tr("Secondary keys"), also, tr("If any are given, one must come up too.")),
        Blank("content", tr("Content"), content, long=True, required=True),
    ]


def _trigger(entry: LoreEntry) -> str:
    if not entry.enabled:
        return tr("Switched off")
    if entry.constant:
        return tr("Always in the prompt")
    also = (
        tr(" · Secondary: {items}", items=commas(entry.secondary_keys))
        if entry.secondary_keys
        else ""
    )
    return (
        tr("Keys: {items}{also}", items=commas(entry.keys), also=also)
        if entry.keys
        else tr("No keys, so it never fires")
    )


def _entry_view(entry: LoreEntry, *buttons: Button, outcome: str = "") -> View:
    text = "\n\n".join(filter(None, (outcome, entry.content)))
    footer = tr("Order {order} · {entry}", order=entry.order, entry=_trigger(entry))
    return View(text, title=entry.label, footer=footer, buttons=buttons)
