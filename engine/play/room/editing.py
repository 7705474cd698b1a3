"""Edit reply: a player's own changes to the last reply."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.errors import PlayError, Stale
from engine.files import storable_text
from engine.locales import tr
from engine.names import check_length
from engine.play.access import Table, table_of
from engine.play.engine import Engine
from engine.play.moves import MOVED_ON, holding, moved
from engine.play.room.retaking import commit_revision, require_revisable
from engine.play.seat import Seat
from engine.play.swipes import own_last_turn
from engine.prompt.clean import MAX_OPTION_LENGTH, MAX_OPTIONS, tidy_options
from engine.story.ids import NodeId
from engine.story.settings import Settings
from engine.story.turns import Turn
from engine.table.choices import typed_options
from engine.writing.revising.boxes import Box, forms_of, texts_from

OPTIONS = "options"


@dataclass(frozen=True, slots=True)
class Editable:
    at: NodeId
    forms: Sequence[Sequence[Box]]
    options: Sequence[str] | None
    """None where a chat has no options."""


async def editable(engine: Engine, seat: Seat, *, at: NodeId | None = None) -> Editable:
    async with engine.db.read() as tx:
        table = await table_of(tx, seat, to_play=True)
    turn = await revisable_turn(engine, table, at=at)
    offers = turn.reply.options or table.settings.options != "never"
    return Editable(turn.node.id, forms_of(turn.reply), turn.reply.options if offers else None)


async def edit_reply(engine: Engine, seat: Seat, at: NodeId, typed: Mapping[str, str]) -> bool:
    """`typed` holds one form's boxes. Returns whether they changed anything."""
    typed = {key: storable_text(text) for key, text in typed.items()}
    async with holding(engine, seat, at=at) as table:
        turn = await revisable_turn(engine, table)
        reply = turn.reply
        texts, options = texts_from(reply, typed), reply.options
        if OPTIONS in typed:
            options = as_options(_lines(typed[OPTIONS]), options, table.settings)
        same = all(
            new.strip() == old.text.strip() for new, old in zip(texts, reply.parts, strict=True)
        )
        if same and options == reply.options:
            return False
        async with engine.db.write() as tx:
            await commit_revision(tx, table.branch, turn, texts, options)
        await moved(engine, table.branch)
    return True


async def revisable_turn(engine: Engine, table: Table, *, at: NodeId | None = None) -> Turn:
    """Whole. It is for whoever could swipe it."""
    turn, _ = await own_last_turn(engine, table, to=tr("change its reply"))
    if at not in (None, turn.node.id):
        raise Stale(tr(MOVED_ON), remedy=tr("Use the buttons under the last reply."))
    async with engine.db.read() as tx:
        await require_revisable(tx, table.settings, table.head, turn)
    return turn


def as_options(
    lines: Sequence[str], before: tuple[str, ...], settings: Settings
) -> tuple[str, ...]:
    if tuple(lines) == before:
        return before
    options = tidy_options(lines)
    return typed_options(options, actions_alone=False) if settings.style == "adventure" else options


def _lines(typed: str) -> list[str]:
    """Refused, where a model's would be cut."""
    lines = [line.strip() for line in typed.splitlines() if line.strip()]
    if len(lines) > MAX_OPTIONS:
        raise PlayError(
            tr(
                "A reply can have {max_options} options, and this has {number:,}.",
                max_options=MAX_OPTIONS,
                number=len(lines),
            )
        )
    for line in lines:
        check_length(line, MAX_OPTION_LENGTH, of="An option")
    return lines
