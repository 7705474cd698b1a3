"""The chapter as a span to settle: its changes, summary, report and anchor, and its last card."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from engine.adventure import chapter_cards
from engine.adventure.chapter_material import Material, gather
from engine.adventure.chapter_records import MAX_ANCHOR_LENGTH, ChapterRecord
from engine.adventure.chapters import chapter_marked
from engine.adventure.reports import Report
from engine.adventure.style import opening_of
from engine.cards.library import CardCache
from engine.days import evidence
from engine.days.events import Played
from engine.days.plain import plain_record
from engine.days.record import Event
from engine.days.settling import worth_telling
from engine.files import one_line
from engine.locales import tr, tr_later
from engine.models.call_texts import forget_texts
from engine.models.calls import LEAD_PURPOSES
from engine.models.request import ModelError
from engine.models.shapes import Most
from engine.prompt.templates import render
from engine.settlement import boundaries, owed
from engine.settlement.answers import Answer, Paragraph, sentences
from engine.settlement.asking import Side
from engine.settlement.boundaries import Boundary
from engine.settlement.pipeline import Commit
from engine.store.database import Database, Tx
from engine.story import branches, tree
from engine.story.ids import ChatId
from engine.story.tree import Node

# The calls whose prompts may hold what was written about a chapter.
_REMEMBERING = tuple(f"chapter {task}" for task in ("plan", "check", "record", "review"))
_FEWEST_TERMS = 2

_ABRIDGED = tr_later("It was too long to read whole, so a share of each turn was.")
_LACKING: dict[tuple[str, ...], str] = {
    ("summary",): tr_later(
        "The side model gave no usable summary, so the story's own words serve."
    ),
    ("anchor",): tr_later("The side model gave no usable anchor, so the story's own words serve."),
    ("summary", "anchor"): tr_later(
        "The side model gave no usable summary or anchor, so the story's own words serve."
    ),
}


class Written(Answer):
    summary: Paragraph
    anchor: Annotated[str, Most(MAX_ANCHOR_LENGTH)] = ""


@dataclass(frozen=True, slots=True)
class ChapterSpan:
    db: Database
    side: Side
    cards: CardCache

    def name(self, boundary: Boundary) -> str:
        return tr(
            "The chapter that ends at turn {turn_number}", turn_number=boundary.node.turn_number
        )

    async def propose(self, boundary: Boundary, *, last: bool) -> Commit:
        node = boundary.node
        async with self.db.read() as tx:
            material = await gather(tx, self.cards, await chapter_marked(tx, node.id), node)
        record = await _record(self.side, material)

        async def commit(tx: Tx) -> None:
            first = not await boundaries.settlements_at(tx, node.id)
            await boundaries.add_settlement(tx, node.id, record.model_dump(mode="json"))
            if first and await branches.get_branch(tx, boundary.branch_id):
                await chapter_cards.announce_end(tx, boundary.branch_id, node, record)

        return commit


async def unsettled(tx: Tx, head: Node) -> list[Boundary]:
    """Oldest first. Each record stands alone, so one may be wanted again before a whole one."""
    waiting = await boundaries.boundaries_of(tx, head.chat_id, kind="chapter", whole=False)
    return [one for one in waiting if await tree.on_line(tx, head, one.node.id)]


async def withdraw_chapters(tx: Tx, chat_id: ChatId, changed: Sequence[Node]) -> bool:
    """Hide, on every line, what was written about these turns' chapters, and say if any was."""
    quoting = []
    for boundary in await boundaries.boundaries_of(tx, chat_id, kind="chapter"):
        end = boundary.node
        opened = (await chapter_marked(tx, end.id)).opened
        for turn in (one for one in changed if opened.depth < one.depth < end.depth):
            if await tree.on_line(tx, end, turn.id):
                quoting.append(end.id)
                break
    if quoting:
        # This comes first, since it waits for a settlement that is being committed.
        await boundaries.unsettle(tx, quoting)
        await boundaries.withdraw(tx, quoting)
        await forget_texts(tx, chat_id, purposes=(*_REMEMBERING, *LEAD_PURPOSES))
        for branch in await branches.branches_of(tx, chat_id):
            await owed.owe(tx, branch.id, kind="chapter")
    return bool(quoting)


async def forget_attempt(tx: Tx, tried: Boundary) -> None:
    """An attempt that an edit overtook went on quoting the old words, into the call log."""
    now = await boundaries.get_boundary(tx, tried.node.id)
    if now and not now.whole and now.edition != tried.edition:
        await forget_texts(tx, tried.node.chat_id, purposes=_REMEMBERING)


async def _record(side: Side, material: Material) -> ChapterRecord:
    """Raises ModelError only if the model is down. For an answer of no use, code stands in."""
    chapter, players = material.chapter, list(material.players)
    assert chapter is not None
    rules = material.rules("record", most=MAX_ANCHOR_LENGTH)
    room = side.room(
        rules, render(__package__, "prompts/chapter_record", players=players, story="")
    )
    story, whole = material.story(budget_tokens=room)
    question = render(__package__, "prompts/chapter_record", players=players, story=story)
    summary = anchor = ""
    try:
        said = await side.ask(
            Written, material.occasion("record"), rules, question, temperature=0.2
        )
    except ModelError as error:
        if not error.incurable:
            raise
    else:
        summary, anchor = (_borne_out(one, story, material) for one in (said.summary, said.anchor))
        # A line copied from earlier on does not say how things stand at the end.
        if anchor in one_line(story) and anchor not in one_line(material.ending):
            anchor = ""
    shortfalls = [] if whole else [_ABRIDGED]
    if lacking := [name for name, text in (("summary", summary), ("anchor", anchor)) if not text]:
        shortfalls.append(_LACKING[tuple(lacking)])
    return ChapterRecord(
        number=chapter.number,
        summary=summary or _plain_summary(material),
        anchor=opening_of(anchor or _plain_anchor(material), MAX_ANCHOR_LENGTH),
        plan=chapter.plan,
        report=chapter.report or Report(),
        changes=material.changes,
        departures=material.departures,
        turns=len(material.told),
        shortfalls=shortfalls,
    )


def _borne_out(text: str, story: str, material: Material) -> str:
    """The text, unless too few of its telling words are the story's."""
    text = material.forgotten.from_text(one_line(text))
    claim = evidence.telling(text, material.names)
    enough = evidence.support(claim, evidence.terms(story)) >= evidence.ENOUGH
    return text if enough and len(claim) >= _FEWEST_TERMS else ""


def _plain_summary(material: Material) -> str:
    whole = Event(number=1, title="", first_turn=0, last_turn=0)
    return plain_record(0, [Played(whole, material.told, (), ())]).summary


def _plain_anchor(material: Material) -> str:
    """Where the story stands and what changed, or else its last words."""
    noted = [material.state.place, *(one.text for one in worth_telling(material.changes))]
    noted = material.forgotten.from_texts(noted)
    # The state may name what one of a cast, though present all through, has never heard of.
    if len(noted) > 1 and not material.briefing.chat.ensemble:
        return " ".join(f"{text.rstrip('.。')}." for text in noted)
    kept = ""
    for sentence in reversed(sentences(material.ending.replace("*", ""))):
        if kept and len(sentence + kept) > MAX_ANCHOR_LENGTH:
            break
        kept = sentence + kept
    return kept
