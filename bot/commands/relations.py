"""`/play relations`: a character's circle, its neighbours' circles, and the evidence."""

from functools import partial
from typing import Annotated

from bot.commands.canon_reading_views import lines_in
from bot.commands.kit import Arg, Context, action, command
from bot.commands.pages import Part, fields_of, listed, paged
from bot.commands.views import Answer, Button, Choice, Menu, View
from engine.canon.evidence import Quote
from engine.canon.picture.figure import Language, role_word
from engine.errors import Stale
from engine.files import one_line
from engine.locales import commas, sentences, spoken, tr, tr_later, trc, trc_later, trn
from engine.names import shorten
from engine.play.canon import circles
from engine.play.canon.circle_evidence import evidence_for
from engine.play.canon.circle_sources import Link
from engine.play.canon.circles import Circle, Neighbour

_NAME_LENGTH, _WORD_LENGTH, _QUOTE_LENGTH = 60, 80, 700
_BASES = {
    "direct": tr_later("📖 Canon: {role}"),
    "reported": tr_later("📖 Canon: {role} (reported)"),
    "inferred": tr_later("📖 Canon: {role} (inferred)"),
}
_SOURCES = trc_later("known from", "canon", "card", "play")


async def _characters(context: Context) -> list[str]:
    typed = context.values.get("character", "")
    return await circles.names_to_ask_about(context.engine, context.seat, typed)


@command("play relations")
async def relations(
    context: Context,
    character: Annotated[str, Arg("Anyone in the story or its source", _characters)] = "",
) -> Answer:
    """Draw a character's circle of family, friends and enemies, and where you stand in it"""
    return await _circle(await circles.circle_named(context.engine, context.seat, character))


@action("circle")
async def circle_of(context: Context, key: str) -> Answer:
    return await _circle(await circles.circle_at(context.engine, context.seat, key))


@action("circlemenu")
async def picked(context: Context, centre: str) -> Answer:
    match context.values.get("choice", "").split("."):
        case ["circle", key]:
            return await circle_of.run(context, key)
        case ["evidence", key]:
            return await evidence_page.run(context, centre, key, 0)
    raise Stale(tr("That menu no longer works."))


async def _circle(circle: Circle) -> View:
    name, stands = circle.centre.name, [tr("As far as {one}.", one=one) for one in circle.stands_at]
    if not circle.ring:
        return View(
            tr(
                "{name}'s circle is empty so far. It fills as they meet people in the story, and"
                " you join it once the two of you have spoken.",
                name=name,
            ),
            footer=sentences(*stands),
        )
    picture, notes = await circles.draw(circle), []
    if picture.unwritten:
        notes.append(
            tr(
                "No installed font can write {names}, so the picture goes by this list's numbers.",
                names=trn("{count:,} name", "{count:,} names", picture.unwritten),
            )
        )
    lines = [f"{number}. {_line(one)}" for number, one in enumerate(circle.ring, start=1)]
    choices = [
        Choice(_circle_name(one.someone.name), f"circle.{one.someone.key}")
        for one in circle.ring
        if not one.acquaintance
    ]
    choices += [
        Choice(tr("Evidence: {one}", one=_name(one)), f"evidence.{one.someone.key}")
        for one in circle.ring
    ]
    more = Button(
        tr("+{number:,} more", number=len(circle.rest)), rest_page.id(circle.centre.key, 0)
    )
    return View(
        title=_circle_name(name),
        fields=fields_of([(tr("Clockwise from the top"), lines)]),
        footer=sentences(tr("A larger dot is mentioned more."), *stands, *notes),
        file=("relations.png", picture.png),
        alt=picture.alt,
        menu=Menu(tr("Open a circle, or the evidence"), picked.id(circle.centre.key), choices),
        buttons=[more] if circle.rest else [],
    )


def _circle_name(name: str) -> str:
    return tr("{name}'s circle", name=shorten(name, _NAME_LENGTH))


def _name(one: Neighbour) -> str:
    name = shorten(one.someone.name, _NAME_LENGTH)
    return tr("{name} (you)", name=name) if one.acquaintance else name


def _role(role: str) -> str:
    return role_word(role, _language())


def _language() -> Language:
    return "zh" if spoken() == "zh_CN" else "en"


def _line(one: Neighbour) -> str:
    about = [shorten(one.word(_language()), _WORD_LENGTH)]
    if one.acquaintance:
        about = [*map(_role, one.roles), _standing(one)]
    return tr(
        "{name} — {about} · from {sources}",
        name=_name(one),
        about=commas(about),
        sources=commas(trc("known from", source) for source in one.sources),
    )


def _standing(one: Neighbour) -> str:
    assert one.acquaintance
    lately, out_of = one.acquaintance.lately, one.acquaintance.out_of
    figure = one.acquaintance.figure
    if not lately:
        return tr("trust {figure}, no talk lately", figure=figure)
    if out_of <= 1:
        return tr("trust {figure}, spoke in the last turn", figure=figure)
    return tr(
        "trust {figure}, spoke in {lately} of the last {out_of} turns",
        figure=figure,
        lately=lately,
        out_of=out_of,
    )


@action("circlerest")
async def rest_page(context: Context, centre: str, page: int) -> Answer:
    circle = await circles.circle_at(context.engine, context.seat, centre)
    name = circle.centre.name
    view = View(
        "" if circle.rest else tr("Everyone is in the picture now."),
        title=tr("The rest of {name}", name=_circle_name(name)),
        footer=tr("`/play relations` opens anyone's circle by their name."),
        buttons=[Button(_circle_name(name), circle_of.id(centre))],
    )
    parts = [listed(tr("Most mentioned first"), map(_line, circle.rest))]
    return paged(view, parts, page, partial(rest_page.id, centre))


@action("circlewhy")
async def evidence_page(context: Context, centre: str, key: str, page: int) -> Answer:
    found = await evidence_for(context.engine, context.seat, centre, key)
    one, name = found.neighbour, found.circle.centre.name
    parts: list[Part] = []
    for bond, quote in found.bonds:
        heading = tr(_BASES[bond.claim.basis], role=_role(bond.role))
        # What code found has no note but the line itself.
        note = [bond.claim.text] if bond.claim.stretch else []
        parts.append((heading, [*note, *_quoted(quote)]))
    for quote in found.passages:
        parts.append(
            (
                tr(
                    "📖 Canon: from {passages}",
                    passages=trn(
                        "{count:,} shared passage", "{count:,} shared passages", one.passages
                    ),
                ),
                _quoted(quote),
            )
        )
    played = (
        [
            tr(
                "In a scene together for {turns}.",
                turns=trn("{count:,} turn", "{count:,} turns", one.turns),
            )
        ]
        if one.turns
        else []
    )
    if one.acquaintance:
        played = [tr("{statement}.", statement=_standing(one).capitalize())]
    parts += [
        listed(tr("🪪 Card"), _stated([link for link in one.links if link.source == "card"])),
        listed(
            tr("🎭 Play"),
            [*_stated([link for link in one.links if link.source == "play"]), *played],
        ),
    ]
    buttons = [Button(_circle_name(name), circle_of.id(centre))]
    if not one.acquaintance:
        buttons.append(Button(_circle_name(one.someone.name), circle_of.id(key)))
    view = View(
        _line(one),
        title=tr("{name} and {one}", name=shorten(name, _NAME_LENGTH), one=_name(one)),
        buttons=buttons,
    )
    return paged(view, parts, page, partial(evidence_page.id, centre, key))


def _stated(links: list[Link]) -> list[str]:
    return list(dict.fromkeys(f"{link.where}: “{link.words}”" for link in links))


def _quoted(quote: Quote) -> list[str]:
    where = (lines_in(quote.path, quote.first, quote.last), quote.title)
    text = "\n".join(filter(None, map(one_line, quote.text.splitlines())))
    return [" · ".join(filter(None, where)), shorten(text, _QUOTE_LENGTH)]
