"""`/play relations`: a character's circle, its neighbours' circles, and the evidence."""

from functools import partial
from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.pages import Part, fields_of, listed, paged
from bot.commands.views import Answer, Button, Choice, Menu, View, counted
from engine.canon import bonds
from engine.canon.evidence import Quote
from engine.canon.recall.telling import lines_of
from engine.errors import Stale
from engine.files import one_line
from engine.names import shorten
from engine.play.canon import circles
from engine.play.canon.circle_evidence import evidence_for
from engine.play.canon.circle_sources import Link
from engine.play.canon.circles import Circle, Neighbour

_NAME_LENGTH, _WORD_LENGTH, _QUOTE_LENGTH = 60, 80, 700
_BASES = {"direct": "", "reported": " (reported)", "inferred": " (inferred)"}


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
    raise Stale("That menu no longer works.")


async def _circle(circle: Circle) -> View:
    name, stands = circle.centre.name, [f"As far as {one}." for one in circle.stands_at]
    if not circle.ring:
        return View(
            f"{name}'s circle is empty so far. It fills as they meet people in the story, and"
            " you join it once the two of you have spoken.",
            footer=" ".join(stands),
        )
    picture, notes = await circles.draw(circle), []
    if picture.unwritten:
        notes.append(
            f"No installed font can write {counted(picture.unwritten, 'name')}, so the picture"
            " goes by this list's numbers."
        )
    lines = [f"{number}. {_line(one)}" for number, one in enumerate(circle.ring, start=1)]
    choices = [
        Choice(_circle_name(one.someone.name), f"circle.{one.someone.key}")
        for one in circle.ring
        if not one.acquaintance
    ]
    choices += [
        Choice(f"Evidence: {_name(one)}", f"evidence.{one.someone.key}") for one in circle.ring
    ]
    more = Button(f"+{len(circle.rest):,} more", rest_page.id(circle.centre.key, 0))
    return View(
        title=_circle_name(name),
        fields=fields_of([("Clockwise from the top", lines)]),
        footer=" ".join(["A larger dot is mentioned more.", *stands, *notes]),
        file=("relations.png", picture.png),
        alt=picture.alt,
        menu=Menu("Open a circle, or the evidence", picked.id(circle.centre.key), choices),
        buttons=[more] if circle.rest else [],
    )


def _circle_name(name: str) -> str:
    return f"{shorten(name, _NAME_LENGTH)}'s circle"


def _name(one: Neighbour) -> str:
    return shorten(one.someone.name, _NAME_LENGTH) + (" (you)" if one.acquaintance else "")


def _line(one: Neighbour) -> str:
    about = [shorten(one.word(), _WORD_LENGTH)]
    if one.acquaintance:
        about = [*map(bonds.spelled, one.roles), _standing(one)]
    return f"{_name(one)} — {', '.join(about)} · from {', '.join(one.sources)}"


def _standing(one: Neighbour) -> str:
    assert one.acquaintance
    lately, out_of = one.acquaintance.lately, one.acquaintance.out_of
    span = f"{lately} of the last {out_of} turns" if out_of > 1 else "the last turn"
    return f"trust {one.acquaintance.figure}, {f'spoke in {span}' if lately else 'no talk lately'}"


@action("circlerest")
async def rest_page(context: Context, centre: str, page: int) -> Answer:
    circle = await circles.circle_at(context.engine, context.seat, centre)
    name = circle.centre.name
    view = View(
        "" if circle.rest else "Everyone is in the picture now.",
        title=f"The rest of {_circle_name(name)}",
        footer="`/play relations` opens anyone's circle by their name.",
        buttons=[Button(_circle_name(name), circle_of.id(centre))],
    )
    parts = [listed("Most mentioned first", map(_line, circle.rest))]
    return paged(view, parts, page, partial(rest_page.id, centre))


@action("circlewhy")
async def evidence_page(context: Context, centre: str, key: str, page: int) -> Answer:
    found = await evidence_for(context.engine, context.seat, centre, key)
    one, name = found.neighbour, found.circle.centre.name
    parts: list[Part] = []
    for bond, quote in found.bonds:
        heading = f"📖 Canon: {bonds.spelled(bond.role)}{_BASES[bond.claim.basis]}"
        # What code found has no note but the line itself.
        note = [bond.claim.text] if bond.claim.stretch else []
        parts.append((heading, [*note, *_quoted(quote)]))
    for quote in found.passages:
        parts.append((f"📖 Canon: from {counted(one.passages, 'shared passage')}", _quoted(quote)))
    played = [f"In a scene together for {counted(one.turns, 'turn')}."] if one.turns else []
    if one.acquaintance:
        played = [f"{_standing(one).capitalize()}."]
    parts += [
        listed("🪪 Card", _stated([link for link in one.links if link.source == "card"])),
        listed(
            "🎭 Play", [*_stated([link for link in one.links if link.source == "play"]), *played]
        ),
    ]
    buttons = [Button(_circle_name(name), circle_of.id(centre))]
    if not one.acquaintance:
        buttons.append(Button(_circle_name(one.someone.name), circle_of.id(key)))
    view = View(
        _line(one), title=f"{shorten(name, _NAME_LENGTH)} and {_name(one)}", buttons=buttons
    )
    return paged(view, parts, page, partial(evidence_page.id, centre, key))


def _stated(links: list[Link]) -> list[str]:
    return list(dict.fromkeys(f"{link.where}: “{link.words}”" for link in links))


def _quoted(quote: Quote) -> list[str]:
    where = (f"{quote.path}, {lines_of(quote.first, quote.last)}", quote.title)
    text = "\n".join(filter(None, map(one_line, quote.text.splitlines())))
    return [" · ".join(filter(None, where)), shorten(text, _QUOTE_LENGTH)]
