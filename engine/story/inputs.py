"""What players said. An input is stored first, and every take of its turn shares it."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import sqlalchemy as sa

from engine.store.database import Row, Tx, record
from engine.story.ids import BranchId, InputId, NodeId, PlayerId
from engine.story.tables import branches, chats, inputs
from engine.story.witness import Audience

InputKind = Literal["message", "choice", "roll", "assist", "direction"]
# These are no messages of the player's own, so the bot shows them.
ECHOED = ("choice", "roll", "assist")
# A held input met a failure or a Stop. It is answered on Retry, or along with the next input.
# A gathered input waits for its turn to form: for a round, a quiet, a vote or its player's go.
InputStatus = Literal["gathered", "waiting", "held", "played", "dropped"]

WRITTEN_AS_KNOWN = sa.func.coalesce(inputs.c.known, inputs.c.stored, inputs.c.text)

_REPLAYED = "replayed"
_NOT_COPIED = ("id", "branch_id", "source_id", "status", "stored", "audience")

_UNANSWERED = inputs.c.status.in_([sa.literal("waiting"), sa.literal("held")])
_AWAITING = (
    inputs.select()
    .where(inputs.c.branch_id == sa.bindparam("branch_id"), _UNANSWERED, inputs.c.text != "")
    .order_by(inputs.c.id)
)

_BY_IDS = (
    inputs.select()
    .where(inputs.c.id.in_(sa.bindparam("ids", expanding=True)))
    .order_by(inputs.c.id)
)


@dataclass(frozen=True, slots=True)
class Input:
    id: InputId
    player_id: PlayerId
    name: str
    kind: InputKind
    text: str
    """Empty once the player has deleted the message."""
    status: InputStatus
    stored: str | None = None
    """Where that differs, the text after regex scripts and a preset's macros."""
    seed: int = 0
    details: Mapping[str, Any] | None = None

    @property
    def written(self) -> str:
        return self.text if self.stored is None else self.stored


def known_input(row: Row) -> Input:
    """As models may know it: without the sentences that were forgotten."""
    said = record(Input, row)
    return said if row.known is None else replace(said, text=row.known, stored=None)


async def add_input(
    tx: Tx,
    branch_id: BranchId,
    *,
    player_id: PlayerId,
    name: str,
    kind: InputKind,
    text: str,
    source_id: str | None,
    details: Mapping[str, Any] | None = None,
    said_at: NodeId | None = None,
) -> bool:
    """Returns False when this source's message is already stored."""
    return await tx.insert_new(
        inputs,
        branch_id=branch_id,
        source_id=source_id,
        player_id=player_id,
        name=name,
        kind=kind,
        text=text,
        status="waiting",
        seed=_new_seed(),
        created_at=tx.now,
        details=details and dict(details),
        said_at=said_at,
    )


async def copy_inputs(
    tx: Tx,
    branch_id: BranchId,
    said: Sequence[Input],
    status: InputStatus,
    *,
    new_dice: bool,
    said_at: NodeId | None = None,
) -> None:
    """To be played again. What is edited, deleted or forgotten of an original holds on its copy.

    `said_at` is for those that record neither that nor who heard them.
    """
    for row in await tx.rows(_BY_IDS, ids=[one.id for one in said]):
        values = {name: value for name, value in row._asdict().items() if name not in _NOT_COPIED}
        values |= {"copied_from": row.source_id or row.copied_from, "created_at": tx.now}
        if not row.said_at:
            values |= {"said_at": said_at} if row.audience is None else {"audience": row.audience}
        if new_dice:
            values |= {"seed": _new_seed(), "details": {**(row.details or {}), _REPLAYED: True}}
        await tx.insert(inputs, **values, branch_id=branch_id, status=status)


def replay_salt(said: Iterable[Input]) -> str:
    """For a seed that every take of a turn shares, until the turn is played with new dice."""
    return "".join(f" {one.seed}" for one in said if _REPLAYED in (one.details or ()))


def _new_seed() -> int:
    return secrets.randbits(62)


async def unanswered(tx: Tx, branch_id: BranchId) -> list[Input]:
    return await tx.all(Input, _AWAITING, branch_id=branch_id)


async def input_from(tx: Tx, source_id: str) -> Input:
    (said,) = await tx.all(Input, inputs.select().filter_by(source_id=source_id))
    return said


async def earshots(tx: Tx, ids: Sequence[InputId]) -> set[NodeId | Audience]:
    """The nodes that the story stood on when these were said.

    An imported input has no such node, and may say who heard it instead.
    """
    rows = await tx.rows(_BY_IDS, ids=list(ids)) if ids else []
    return {row.said_at or tuple(row.audience) for row in rows if row.said_at or row.audience}


def chats_of(ids: Sequence[InputId]) -> sa.Select[Any]:
    """A query for the ids of the chats in which these were said."""
    said_in = sa.select(branches.c.chat_id).join_from(
        inputs, branches, inputs.c.branch_id == branches.c.id
    )
    return said_in.where(inputs.c.id.in_(ids)).distinct()


async def set_status(tx: Tx, ids: Iterable[InputId], status: InputStatus) -> None:
    for input_id in ids:
        await tx.update(inputs, input_id, status=status)


async def hold(tx: Tx, ids: Iterable[InputId]) -> None:
    """Those of them that are still waiting."""
    waiting = inputs.update().where(inputs.c.id.in_(list(ids)), inputs.c.status == "waiting")
    await tx.run(waiting.values(status="held"))


async def current_inputs(tx: Tx, said: Sequence[Input]) -> list[Input]:
    """The same inputs, as models may know them, with any change since they were read."""
    rows = await tx.rows(_BY_IDS, ids=[one.id for one in said]) if said else []
    return [known_input(row) for row in rows]


async def set_stored(tx: Tx, said: Input) -> None:
    """Unless the message has been edited since it was read."""
    await tx.run(inputs.update().filter_by(id=said.id, text=said.text).values(stored=said.stored))


async def rewrite_inputs(tx: Tx, source_ids: Iterable[str], text: str) -> dict[InputId, BranchId]:
    """Replace the text on every branch. Returns those that changed, and where each was said."""
    source_ids = list(source_ids)
    own_or_copied = inputs.c.source_id.in_(source_ids) | inputs.c.copied_from.in_(source_ids)
    differing = (own_or_copied, inputs.c.text != text)
    edited = sa.select(branches.c.chat_id).join_from(inputs, branches).where(*differing)
    # The chat first, as a turn's commit locks it before the inputs.
    if not await tx.run(
        chats.update().where(chats.c.id.in_(edited)).values(edition=chats.c.edition + 1)
    ):
        return {}
    changed = await tx.rows(
        inputs.update()
        .where(*differing)
        .values(text=text, stored=None, edited_at=tx.now)
        .returning(inputs.c.id, inputs.c.branch_id)
    )
    return {row.id: row.branch_id for row in changed}


async def branches_awaiting(tx: Tx, ids: Iterable[InputId]) -> set[BranchId]:
    """The branches on which any of these inputs has no reply yet."""
    open_ = inputs.c.id.in_(list(ids)) & _UNANSWERED
    return set(await tx.values(sa.select(inputs.c.branch_id).where(open_)))
