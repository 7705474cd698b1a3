"""Which messages in a place show which turn, input or notice."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story.ids import BranchId, NodeId, PlaceId
from engine.story.tables import posts

# A draft shows a reply that is not committed. An echo shows what a player chose with a button.
PostKind = Literal["reply", "draft", "echo", "notice"]
# live: will need redrawing (it has buttons, or is provisional). settled: shown, and at rest.
# doomed: to be deleted. retired: left behind by a branch that has since left the place.
PostStatus = Literal["live", "settled", "doomed", "retired"]

_REPLACE = posts.update().where(posts.c.message_id == sa.bindparam("message"))


@dataclass(frozen=True, slots=True)
class Post:
    branch_id: BranchId
    place_id: PlaceId
    message_id: str
    webhook_id: str | None
    kind: PostKind
    status: PostStatus
    node_id: NodeId | None = None
    depth: int | None = None
    subject_id: int | None = None
    """The input that an echo shows, or the notice."""
    digest: str = ""
    """Of what the message holds, so that one that is already right is not edited."""
    speaker: str | None = None
    """Whose name it was posted under, if that was recorded."""


async def put_post(tx: Tx, post: Post) -> None:
    values = {name: getattr(post, name) for name in Post.__dataclass_fields__}
    if not await tx.change_row(_REPLACE, message=post.message_id, **values):
        await tx.insert(posts, **values)


async def find_posts(tx: Tx, *conditions: sa.ColumnElement[bool], **params: Any) -> list[Post]:
    """In the order in which they were sent."""
    return await tx.all(Post, _those_that_meet(*conditions), **params)


@lru_cache(64)
def _those_that_meet(*conditions: sa.ColumnElement[bool]) -> sa.Executable:
    """Built once for conditions that are themselves built once."""
    return posts.select().where(*conditions).order_by(posts.c.id)


async def get_post(tx: Tx, message_id: str) -> Post | None:
    return await tx.first(Post, posts.select().where(posts.c.message_id == message_id))


async def set_status(tx: Tx, status: PostStatus, *conditions: sa.ColumnElement[bool]) -> None:
    await tx.run(posts.update().where(*conditions).values(status=status))
