"""A reply's Sources: the lines of canon that it was given."""

from typing import Annotated

from bot.commands.canon_reading_views import lines_in
from bot.commands.kit import Arg, Context, action, command
from bot.commands.pages import Part, paged
from bot.commands.views import Answer, Button, View
from engine.canon.evidence import Quote
from engine.errors import PlayError
from engine.locales import sentences, tr
from engine.names import shorten
from engine.play.canon.sources import reply_before, sources_at
from engine.story.ids import NodeId

_LONGEST_HEADING = 150


@command("play sources")
async def sources(
    context: Context, back: Annotated[int, Arg("1 for the last reply, 2 for the one before")] = 1
) -> Answer:
    """Show the lines of the source that a reply was given"""
    return await shown.run(context, await reply_before(context.engine, context.seat, back))


@action("sources")
async def shown(context: Context, at: NodeId, page: int = 0) -> Answer:
    found = await sources_at(context.engine, context.seat, at)
    given = [one for one in found if one.quotes]
    if not given:
        why = tr("The character witnessed nothing that fits what was said.") if found else ""
        return View(sentences(tr("That reply was given no lines of a source."), why))
    parts = [
        _part(quote, f"{one.speaker}, {one.canon}" if given[1:] else "")
        for one in given
        for quote in one.quotes
    ]
    text = (
        ""
        if given[1:]
        else tr(
            "{speaker} was given these lines of “{canon}”.",
            speaker=given[0].speaker,
            canon=given[0].canon,
        )
    )
    return paged(View(text, title=tr("Sources")), parts, page, lambda page: shown.id(at, page))


async def sources_button(context: Context, at: NodeId) -> list[Button]:
    """Only under a reply whose input asked something of a canon."""
    try:
        found = await sources_at(context.engine, context.seat, at)
    except PlayError:
        return []
    return [Button(tr("Sources"), shown.id(at), emoji="📜")] if found else []


def _part(quote: Quote, whose: str) -> Part:
    where = shorten(" · ".join(filter(None, (whose, quote.title or quote.path))), _LONGEST_HEADING)
    lines = [" ".join(line.split()) for line in quote.text.splitlines()]
    return lines_in(where, quote.first, quote.last), [
        *([tr("Given as: {claim}", claim=quote.claim)] if quote.claim else []),
        *filter(None, lines),
    ]
