"""The tools that look into world state, memory and canon. Each knows only what the speaker may."""

from collections.abc import Sequence

from pydantic import AliasChoices, Field

from engine.adventure.pressure import course_at
from engine.canon.recall.source import CanonSource
from engine.memory.recall import RecallSource
from engine.models.tools import Arguments, BadCall, function
from engine.prompt.budget import fit
from engine.prompt.forgotten import forgotten_at
from engine.search.terms import terms
from engine.story.turns import Section
from engine.world.known_state import state_known_to
from engine.world.source import state_lines
from engine.writing.tools.desk import Desk

MAX_QUERY_LENGTH = 400


class Subject(Arguments):
    about: str = Field(
        "", max_length=MAX_QUERY_LENGTH, validation_alias=AliasChoices("about", "query", "key")
    )


class Query(Arguments):
    query: str = Field(
        pattern=r"\S",
        max_length=MAX_QUERY_LENGTH,
        validation_alias=AliasChoices("query", "question", "text", "q"),
    )


@function(doing="Checking the state of the world")
async def world_state_get(desk: Desk, given: Subject) -> str:
    """Time, place, people, items and threads as they now stand: all, or about one name."""
    moment = desk.moment
    known = await state_known_to(desk.stacks.db, moment.viewpoint, moment.parent, course_at)
    lines = await _unforgotten(desk, state_lines(known.state, budget_tokens=2**31))
    wanted = set(terms(given.about))
    shared = {line: len(wanted.intersection(terms(f"{line.key} {line.text}"))) for line in lines}
    about = sorted(filter(shared.get, lines), key=lambda line: -shared[line])
    heading = [f"Nothing is recorded about {given.about!r}."] if wanted and not about else []
    fitting = fit(about or lines, budget_tokens=desk.result_tokens)
    more = len(about or lines) - len(fitting)
    ending = [f"({more} more lines. Ask about a name.)"] if more else []
    return "\n".join([*heading, *(line.text for line in fitting), *ending])


@function(doing="Thinking back")
async def memory_search(desk: Desk, given: Query) -> str:
    """Search the earlier story."""
    found = await RecallSource(desk.stacks.indexer).search(
        desk.moment, given.query, budget_tokens=desk.result_tokens
    )
    told = "\n".join(one.text for one in await _unforgotten(desk, found))
    return told or "Nothing in the story matches. Do not invent a memory of it."


@function(doing="Consulting the canon")
async def canon_search(desk: Desk, given: Query) -> str:
    """Search the source work for what this character witnessed."""
    offer = await CanonSource(desk.stacks.db, desk.stacks.canons).search(
        desk.moment, given.query, budget_tokens=desk.result_tokens
    )
    if offer is None:
        raise BadCall("This chat has no canon.")
    told = "\n".join(one.text for one in offer.current)
    if keep := offer.keep:
        desk.deeds.append(lambda tx, turn: keep(tx, turn, told))
    return told or "Nothing that this character witnessed matches."


TOOLS = (world_state_get, memory_search, canon_search)


async def _unforgotten(desk: Desk, sections: Sequence[Section]) -> list[Section]:
    async with desk.stacks.db.read() as tx:
        return (await forgotten_at(tx, desk.moment.parent)).from_sections(sections)
