"""What has been said in a room, which its place shows and the co-author is reminded of."""

from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from engine.models.call_texts import forget_texts
from engine.store.database import Tx
from engine.story import chat_locales
from engine.story.ids import BranchId, ChatId, PlayerId
from engine.writing.author.checkpoints import as_message
from engine.writing.author.tables import author_checkpoints, author_proposals
from engine.writing.author.tables import author_lines as lines

Kind = Literal["said", "answer", "checkpoint", "proposal", "note", "working", "failure"]
"""What a host `said` is their own message. The bot posts the others."""
Status = Literal["waiting", "held", "done", "gone"]
"""What was said is `held` after a failure. A line that is `gone` loses its posts."""

PURPOSE = "author"
MAX_REMEMBERED = 200
_REMEMBERED = ("said", "answer", "checkpoint", "proposal")


@dataclass(frozen=True, slots=True)
class Line:
    id: int
    branch_id: BranchId
    kind: Kind
    status: Status
    text: str
    name: str
    player_id: PlayerId | None
    source_id: str | None
    subject: int | None
    version: int
    post_ids: list[str]

    @property
    def position(self) -> int:
        return (self.subject or self.id) if self.kind == "said" else self.id


async def add_line(
    tx: Tx,
    branch_id: BranchId,
    kind: Kind,
    text: str = "",
    *,
    name: str = "",
    player_id: PlayerId | None = None,
    source_id: str | None = None,
    subject: int | None = None,
) -> int:
    return await tx.insert(
        lines,
        branch_id=branch_id,
        kind=kind,
        status="waiting" if kind == "said" else "done",
        text=await chat_locales.for_branch(tx, branch_id, text),
        name=name,
        player_id=player_id,
        source_id=source_id,
        subject=subject,
        version=1,
        shown_version=int(kind == "said"),
        post_ids=[],
        created_at=tx.now,
    )


async def find_lines(tx: Tx, *conditions: sa.ColumnElement[bool], **values: object) -> list[Line]:
    query = lines.select().filter_by(**values).where(*conditions)
    return await tx.all(Line, query.order_by(lines.c.id))


async def unanswered(tx: Tx, branch_id: BranchId) -> list[Line]:
    return await find_lines(tx, lines.c.status.in_(("waiting", "held")), branch_id=branch_id)


async def set_status(tx: Tx, said: list[Line], status: Status) -> None:
    await tx.run(lines.update().where(lines.c.id.in_([i.id for i in said])).values(status=status))


async def mark_answered(tx: Tx, said: list[Line], *, by: int) -> None:
    """`by` is the first line of the turn that answered them."""
    own = lines.update().where(lines.c.id.in_([one.id for one in said]))
    await tx.run(own.values(status="done", subject=by))


async def remembered(tx: Tx, branch_id: BranchId) -> list[Line]:
    """The latest that are dealt with. What was said during a turn comes after its answer."""
    query = lines.select().filter_by(branch_id=branch_id, status="done")
    query = query.where(lines.c.kind.in_(_REMEMBERED)).order_by(lines.c.id.desc())
    latest = await tx.all(Line, query.limit(MAX_REMEMBERED))
    return sorted(latest, key=lambda line: (line.position, line.id))


async def reword_line(tx: Tx, chat_id: ChatId, line: Line, text: str) -> None:
    """A host's edited message takes its answer with it, and a deleted one all the answers since."""
    await tx.update(lines, line.id, text=text, **({} if text else {"status": "done"}))
    later = (lines.c.branch_id == line.branch_id, lines.c.id > line.position)
    answers = await find_lines(tx, *later, kind="answer")
    for answer in (answers[:1] if text else answers) if line.status == "done" else ():
        await tx.update(lines, answer.id, text="")
    # Where the co-author gave no reason for a change, the request stands as its message.
    for table in (author_checkpoints, author_proposals):
        quoting = table.update().filter_by(chat_id=chat_id, message=as_message(line.text))
        await tx.run(quoting.values(message=as_message(text)))
    await forget_texts(tx, chat_id, purposes=[PURPOSE])


async def redraw(tx: Tx, *conditions: sa.ColumnElement[bool], **changes: object) -> None:
    await tx.run(lines.update().where(*conditions).values(version=lines.c.version + 1, **changes))


async def redraw_proposal(tx: Tx, proposal_id: int) -> None:
    await redraw(tx, lines.c.kind == "proposal", lines.c.subject == proposal_id)


async def take_down(tx: Tx, branch_id: BranchId, *kinds: Kind) -> None:
    await redraw(tx, lines.c.branch_id == branch_id, lines.c.kind.in_(kinds), status="gone")


async def undrawn(tx: Tx, branch_id: BranchId) -> list[Line]:
    return await find_lines(tx, lines.c.version != lines.c.shown_version, branch_id=branch_id)


async def record_posts(tx: Tx, line: Line, post_ids: list[str], *, whole: bool) -> None:
    if whole and line.status == "gone":
        await tx.run(lines.delete().filter_by(id=line.id))
    else:
        shown = {"shown_version": line.version} if whole else {}
        await tx.update(lines, line.id, post_ids=post_ids, **shown)
