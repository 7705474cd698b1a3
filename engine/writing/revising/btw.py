"""What the out-of-story assistant is told: only what any player at the table can read anyway."""

from collections.abc import Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from engine.days.line import record_at
from engine.memory import pins, summaries
from engine.memory.indexing import Indexer
from engine.memory.indexing_turns import MESSAGES
from engine.memory.recall_cues import cue_of
from engine.memory.recall_excerpts import excerpt
from engine.models.tokens import estimate_tokens
from engine.prompt.budget import fit, head, tail
from engine.prompt.forgotten import forgotten_at
from engine.prompt.templates import render
from engine.prompt.transcript import as_text, spoken_lines
from engine.settlement.boundaries import get_boundary
from engine.store.database import Tx
from engine.story import turns
from engine.story.tree import Node
from engine.story.turns import Section, Turn
from engine.world.snapshots import state_at
from engine.world.source import state_lines

_NODES_READ = 40
_DAYS_READ = 5
_RECALLED, _RECALLED_TOKENS = 6, 110
_INDEXING_SECONDS = 1.5
# Of the room. The latest turns have the most, and whatever the others leave.
_CAST_SHARE, _PAST_SHARE, _PINS_SHARE, _STATE_SHARE, _RECALL_SHARE = 0.05, 0.17, 0.08, 0.15, 0.15


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    name: str
    head: Node
    cast: Sequence[str]
    """A line on each character, as the list of cards has it."""
    content_rule: str
    zone: ZoneInfo


async def briefing(indexer: Indexer, question: Question, *, room_tokens: int) -> str:
    """The system message. No plan, whisper, lore or card definition is read for it."""
    at = question.head

    def share(part: float) -> int:
        return int(room_tokens * part)

    async with indexer.db.read() as tx:
        forgotten = await forgotten_at(tx, at)
        past = forgotten.from_texts(await _past(tx, at))
        pinned = [pins.section_of(pin).text for pin in await pins.pins_at(tx, at.id)]
        state = (await state_at(tx, at)).state.for_players()
        story = await turns.read_turns(tx, at, from_depth=max(at.depth - _NODES_READ, 0))
    facts = forgotten.from_sections(state_lines(state, budget_tokens=share(_STATE_SHARE)))
    notes = {
        "The characters": _fitting(question.cast, share(_CAST_SHARE)),
        "Earlier in the story": _fitting(past, share(_PAST_SHARE))[::-1],
        "Noted by the players": _fitting(pinned[::-1], share(_PINS_SHARE))[::-1],
        "How things stand": [fact.text for fact in facts],
    }
    used = sum(estimate_tokens(line) + 1 for lines in notes.values() for line in lines)
    latest, first_depth = _latest(story, room_tokens - used - share(_RECALL_SHARE))
    recalled = await _recalled(indexer, question, story, first_depth or at.depth + 1)
    notes["Older lines that may bear on the question"] = _fitting(
        forgotten.from_texts(recalled), share(_RECALL_SHARE)
    )
    notes["The latest turns"] = latest
    values = {"name": as_text(question.name), "content": question.content_rule}
    return render(__package__, "btw", notes=notes.items(), **values)


async def _past(tx: Tx, at: Node) -> list[str]:
    """Today's summaries and then those of the last days, newest first."""
    first_turn = await summaries.first_turn_today(tx, at)
    today = summaries.chain(await summaries.on_line(tx, at), first_turn)
    told, end_id = [as_text(piece.text) for piece in reversed(today)], at.last_day_end
    for _ in range(_DAYS_READ):
        if not (eve := await get_boundary(tx, end_id)):
            break
        if record := await record_at(tx, eve):
            told.append(as_text(f"Day {record.day}: {record.summary}"))
        end_id = eve.node.dawn_id
    return told


def _latest(story: Sequence[Turn], budget_tokens: int) -> tuple[list[str], int | None]:
    """As many as fit, and the depth of the first that does so whole."""
    told, first_depth = list[str](), None
    for turn in reversed(story):
        parts = (as_text(f"{one.speaker}: {one.text}") for one in turn.reply.parts if one.text)
        offered = " | ".join(turn.reply.options) if turn is story[-1] else ""
        lines = (spoken_lines(turn.inputs), *parts, offered and as_text(f"(Options: {offered})"))
        text = "\n".join(filter(None, lines))
        if (tokens := estimate_tokens(text) + 1) > budget_tokens:
            return told or [tail(text, budget_tokens=budget_tokens)], first_depth
        told, first_depth, budget_tokens = [text, *told], turn.node.depth, budget_tokens - tokens
    return told, first_depth


async def _recalled(
    indexer: Indexer, question: Question, story: Sequence[Turn], before_depth: int
) -> list[str]:
    """Messages alone, since the facts of a day may hold what the state keeps secret."""
    if before_depth <= 1:
        return []
    cue = cue_of(question.text, story[-1].reply.text if story else "")
    hits = await indexer.search(
        question.head,
        cue.query if cue else question.text,
        top=_RECALLED,
        kinds=MESSAGES,
        before_depth=before_depth,
        zone=question.zone,
        seconds=_INDEXING_SECONDS,
    )
    return [as_text(f"{hit.passage.speaker}: {excerpt(hit, _RECALLED_TOKENS)}") for hit in hits]


def _fitting(lines: Sequence[str], budget_tokens: int) -> list[str]:
    sections = (Section("", "", head(line, budget_tokens=budget_tokens - 1)) for line in lines)
    return [one.text for one in fit(sections, budget_tokens=budget_tokens) if one.text]
