"""`/admin canon`: loading, attaching, listing, exporting and removing."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from bot.commands.canon_arguments import Which, canon_names, people_named
from bot.commands.canon_reading import reading_view
from bot.commands.canon_views import load_report, shelf_lines, use_field, who_is
from bot.commands.cards import card_names
from bot.commands.exports import check_attachable
from bot.commands.kit import Arg, Context, OnDisk, Upload, action, command
from bot.commands.pages import fields_of, listed
from bot.commands.rewinding import confirm
from bot.commands.views import Answer, Button, View, page_buttons, page_of
from engine.canon.intake import check_upload
from engine.errors import PlayError
from engine.locales import commas, joined, sentences, tr, tr_later, trc
from engine.names import shorten
from engine.play.access import require_admin
from engine.play.canon import attaching, handing_over, keeping, loading
from engine.play.importing.parcel import Sent

_WHAT = "A play, screenplay, game script or novel as text, or a zip of them"
_AS_SOMEONE = tr_later(
    "If a card is someone there under another name, attach it with `card` and `person`. One that"
    " tells the story is the `person` “narrator”."
)
_NOTES_SHOWN, _NOTE_LENGTH = 8, 400


@command("admin canon load")
async def load(
    context: Context,
    file: Annotated[Upload, Arg(_WHAT, folders=True)],
    name: Annotated[
        str, Arg("A new name, or a canon to update. By default the file's", canon_names)
    ] = "",
    existing: Annotated[
        loading.Existing | None, Arg("Add this to the files that the canon has, or replace them")
    ] = None,
) -> Answer:
    """Load a source for characters to remember, or update one"""
    require_admin(context.seat, tr("load a canon"))
    if not isinstance(file, OnDisk):
        check_upload(file.filename, file.size)
    given = file.path if isinstance(file, OnDisk) else Sent(file.filename, await file.read())
    loaded = await handing_over.load(context.engine, context.seat, given, name, existing=existing)
    canon, notes = loaded.stored.canon, list(loaded.notes[:_NOTES_SHOWN])
    if loaded.dropped and existing is None:
        notes.insert(0, tr("To keep a canon's files and add more, load with `existing:add`."))
    reading = await reading_view(context, canon)
    notes = [shorten(note, _NOTE_LENGTH) for note in notes]
    return View(
        "\n".join(load_report(loaded)),
        title=canon.name,
        fields=[
            *fields_of([listed(tr("Worth knowing"), notes)]),
            (tr("It can be used now"), reading.text),
        ],
        buttons=[Button(tr("Attach to this chat"), attach_here.id(canon.id)), *reading.buttons],
    )


@command("admin canon attach")
async def attach(
    context: Context,
    canon: Which = "",
    card: Annotated[
        str, Arg("For every chat with this card. With none, for this chat", card_names)
    ] = "",
    person: Annotated[str, Arg("Who the card is, if its name does not say", people_named)] = "",
) -> Answer:
    """Let a card, or this chat, remember a canon"""
    if person and not card:
        raise PlayError(tr("`person` says who a card is."), remedy=tr("Name the `card` too."))
    if not card:
        return await attach_here.run(context, canon)
    played = await attaching.attach_card(context.engine, context.seat, canon, card, person)
    who = who_is(
        played.card.name, played.person.name if played.person else None, narrates=played.narrates
    )
    hint = "" if played.person or played.narrates else _hint({played.card.name: played.likely})
    return View(
        sentences(
            tr(
                "Every chat with {card} now uses “{canon}”.",
                card=played.card.name,
                canon=played.canon.name,
            ),
            who,
            hint,
        )
    )


def _hint(likely: Mapping[str, Sequence[str]]) -> str:
    guesses = (
        (
            tr(
                "Is {card} {names}?",
                card=card,
                names=joined(trc("between alternatives", " or "), (f"“{one}”" for one in names)),
            )
        )
        for card, names in likely.items()
        if names
    )
    return sentences(*guesses, tr(_AS_SOMEONE))


@action("canon-attach")
async def attach_here(context: Context, canon_id: int) -> Answer:
    used = await attaching.attach_chat(context.engine, context.seat, canon_id)
    hint = "" if all(one.person for one in used.cast.values()) else _hint(used.likely)
    return View(
        sentences(tr("This chat now uses “{name}”.", name=used.opened.canon.name), hint),
        fields=[use_field(used)],
        footer=tr("A host can keep spoilers out with /chat canon."),
    )


@command("admin canon detach")
async def detach(
    context: Context,
    canon: Which = "",
    card: Annotated[str, Arg("From this card. With none, from this chat", card_names)] = "",
) -> Answer:
    """Take a canon away from a card, or from this chat"""
    if card:
        played = await attaching.detach_card(context.engine, context.seat, canon, card)
        return View(
            tr(
                "“{canon}” is no longer attached to {card}.",
                canon=played.canon.name,
                card=played.card.name,
            )
        )
    found, left = await attaching.detach_chat(context.engine, context.seat, canon)
    if left:
        return View(
            tr(
                "“{name}” is not attached to this chat, but still is to {items}. Name the `card` to"
                " detach it from there.",
                name=found.name,
                items=commas(left),
            )
        )
    return View(tr("This chat no longer uses “{name}”.", name=found.name))


@command("admin canon list")
async def list_(context: Context) -> Answer:
    """List this server's canons"""
    return await list_page.run(context, 0)


@action("canons")
async def list_page(context: Context, page: int) -> Answer:
    found, fields = await keeping.canons(context.engine, context.seat), []
    for one in page_of(found, page):
        lines = shelf_lines(await keeping.look_at(context.engine, context.seat, one.id))
        fields.append((one.name, "\n".join(lines)))
    return View(
        "" if found else tr("There are none. `/admin canon load` adds one."),
        title=tr("Canons"),
        fields=fields,
        buttons=page_buttons(len(found), page, list_page.id),
    )


@command("admin canon export")
async def export(context: Context, canon: Which = "") -> Answer:
    """Take a canon away as a zip, with its names and the side model's answers"""
    found, filename, data = await keeping.export(context.engine, context.seat, canon)
    words = ["greenroom", "canon", "export", found.name, "--to", filename]
    check_attachable(data, "zip", [*words, "--server", found.server_id])
    return View(
        tr("“{name}”. `/admin canon load` reads it back.", name=found.name), file=(filename, data)
    )


@command("admin canon remove")
async def remove(
    context: Context, canon: Annotated[str, Arg("Which canon", canon_names)]
) -> Answer:
    """Remove a canon from this server"""
    try:
        await keeping.remove(context.engine, context.seat, canon)
    except keeping.ConfirmRemoval as question:
        return confirm(question, tr("Remove"), really_remove.id(question.canon_id))
    return None


@action("canon-remove")
async def really_remove(context: Context, canon_id: int) -> Answer:
    canon = await keeping.remove(context.engine, context.seat, canon_id, confirmed=True)
    return View(tr("“{name}” is removed.", name=canon.name))
