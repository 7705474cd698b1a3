"""`/chat preset adapt`: a host's review of how the side model sorted a preset."""

from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.presets import overview, prompt_names
from bot.commands.views import (
    Answer,
    Button,
    Choice,
    Menu,
    View,
    nearest_page,
    page_buttons,
    page_of,
)
from engine.errors import PlayError, Stale
from engine.locales import sentences, tr, tr_later, trn
from engine.names import shorten
from engine.play import presets
from engine.play.presets import InUse
from engine.story.ids import ChatId
from engine.tavern.adapting import KEPT, purpose_of, sortable
from engine.tavern.options import Purpose
from engine.tavern.preset import Entry

_PURPOSES: dict[Purpose, str] = {
    "voice": tr_later("Voice and style"),
    "rules": tr_later("Rules"),
    "format": tr_later("Output format"),
    "thinking": tr_later("Thinking aids"),
    "wrapping": tr_later("Wrapping"),
}
_PROMPTS_A_PAGE = 12


@command("chat preset adapt")
async def adapt(
    context: Context,
    prompt: Annotated[str, Arg("One prompt, to sort yourself", prompt_names)] = "",
    purpose: Annotated[Purpose | None, Arg("What that prompt is for")] = None,
) -> Answer:
    """For hosts: turn the preset into rules for Greenroom's cheaper prompt, after your review"""
    engine, seat = context.engine, context.seat
    if prompt.strip() and purpose:
        return _review(await presets.set_purpose(engine, seat, prompt, purpose), 0)
    if prompt.strip():
        return _one(await presets.preset_in_use(engine, seat), prompt, 0)
    if purpose:
        raise PlayError(tr("Which prompt has that purpose?"), remedy=tr("Name it too."))
    return _review(await presets.sort_preset(engine, seat), 0)


@action("sorting")
async def review_page(context: Context, chat_id: ChatId, page: int) -> Answer:
    return _review(await presets.preset_in_use(context.engine, context.seat, chat_id), page)


@action("sorting-pick")
async def picked(context: Context, chat_id: ChatId, page: int) -> Answer:
    now = await presets.preset_in_use(context.engine, context.seat, chat_id)
    return _one(now, context.values.get("choice", ""), page)


@action("sorting-move")
async def moved(context: Context, chat_id: ChatId, page: int, purpose: Purpose, at: int) -> Answer:
    engine, seat = context.engine, context.seat
    names = list((await presets.preset_in_use(engine, seat, chat_id)).prompts)
    if not 0 <= at < len(names):
        raise Stale(
            tr("The preset has changed since."), remedy=tr("Run `/chat preset adapt` again.")
        )
    return _review(await presets.set_purpose(engine, seat, names[at], purpose, chat_id), page)


@action("sorting-use")
async def applied(context: Context, chat_id: ChatId, on: bool) -> Answer:
    engine, seat = context.engine, context.seat
    return overview(await presets.change_options(engine, seat, lambda _: {"adapted": on}, chat_id))


def _review(now: InUse, page: int) -> View:
    sorting, chat_id = now.options.sorting, now.sitting.chat.id
    enabled = {entry.identifier for entry in sortable(now.preset)}
    named = [(name, entry) for name, entry in now.prompts.items() if entry.identifier in enabled]
    named.sort(key=lambda pair: list(_PURPOSES).index(purpose_of(pair[1], sorting)))
    page = nearest_page(len(named), page, _PROMPTS_A_PAGE)
    shown = page_of(named, page, _PROMPTS_A_PAGE)
    groups: dict[Purpose, list[str]] = {}
    for name, entry in shown:
        unsure = "" if entry.identifier in sorting else tr(" (not sorted: check it)")
        groups.setdefault(purpose_of(entry, sorting), []).append(f"• {shorten(name, 45)}{unsure}")
    kept = sum(purpose_of(entry, sorting) in KEPT for _, entry in named)
    markers = sum(entry.enabled and entry.marker for entry in now.prompts.values())
    choices = [Choice(name, name, _opening(entry)) for name, entry in shown]
    adapted = now.options.adapted
    return View(
        (
            sentences(
                tr("These rules are in use.")
                if adapted
                else tr("Nothing changes until you use these rules."),
                tr(
                    "Kept prompts go word for word into Greenroom's own prompt, which providers can"
                    " cache. The preset itself stays as it is."
                ),
            )
        ),
        title=tr("{name}, sorted", name=shorten(now.preset.name, 80)),
        fields=[
            (
                tr(
                    "{purpose}: kept" if purpose in KEPT else "{purpose}: left out",
                    purpose=tr(_PURPOSES[purpose]),
                ),
                "\n".join(lines),
            )
            for purpose, lines in groups.items()
        ],
        footer=tr(
            "{kept:,} kept · {number:,} left out · {markers} for the card, lore and chat, which our"
            " prompt has anyway",
            kept=kept,
            number=len(named) - kept,
            markers=trn("{count:,} marker", "{count:,} markers", markers),
        ),
        menu=Menu(tr("Read or move one"), picked.id(chat_id, page), choices) if choices else None,
        buttons=[
            *page_buttons(
                len(named), page, lambda to: review_page.id(chat_id, to), _PROMPTS_A_PAGE
            ),
            Button(tr("Back to the original"), applied.id(chat_id, False))
            if adapted
            else Button(tr("Use these rules"), applied.id(chat_id, True), "main"),
        ],
    )


def _one(now: InUse, name: str, page: int) -> View:
    entry, chat_id = now.prompt(name), now.sitting.chat.id
    at, current = list(now.prompts.values()).index(entry), purpose_of(entry, now.options.sorting)
    return View(
        shorten(entry.content.strip(), 1500) or tr("It is empty."),
        title=entry.name,
        footer=tr("What is it for? Thinking aids and wrapping are left out."),
        buttons=[
            Button(
                tr(label),
                moved.id(chat_id, page, purpose, at),
                "main" if purpose == current else "plain",
            )
            for purpose, label in _PURPOSES.items()
        ],
    )


def _opening(entry: Entry) -> str:
    return shorten(" ".join(entry.content[:300].split()), 100)
