"""A reply's Sources: the lines of canon that it was given."""

from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.pages import Part, paged
from bot.commands.views import Answer, Button, View
from engine.canon.evidence import Quote
from engine.canon.recall.telling import lines_of
from engine.errors import PlayError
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
        why = " The character witnessed nothing that fits what was said." if found else ""
        return View(f"That reply was given no lines of a source.{why}")
    parts = [
        _part(quote, f"{one.speaker}, {one.canon}" if given[1:] else "")
        for one in given
        for quote in one.quotes
    ]
    text = "" if given[1:] else f"{given[0].speaker} was given these lines of “{given[0].canon}”."
    return paged(View(text, title="Sources"), parts, page, lambda page: shown.id(at, page))


async def sources_button(context: Context, at: NodeId) -> list[Button]:
    """Only under a reply whose input asked something of a canon."""
    try:
        found = await sources_at(context.engine, context.seat, at)
    except PlayError:
        return []
    return [Button("Sources", shown.id(at), emoji="📜")] if found else []


def _part(quote: Quote, whose: str) -> Part:
    where = shorten(" · ".join(filter(None, (whose, quote.title or quote.path))), _LONGEST_HEADING)
    lines = [" ".join(line.split()) for line in quote.text.splitlines()]
    return f"{where}, {lines_of(quote.first, quote.last)}", [
        *([f"Given as: {quote.claim}"] if quote.claim else []),
        *filter(None, lines),
    ]
