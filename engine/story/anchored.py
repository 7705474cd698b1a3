"""Rows that hang on a node which is no turn, and so are in force on every take of that node."""

import sqlalchemy as sa

from engine.story.tables import nodes
from engine.story.tree import is_above


def on_line(rows: sa.Table) -> sa.Select[*tuple[object, ...]]:
    """Those on the line of the node `head_id`, oldest first, each with its `take_id` there.

    It looks at each row's own takes, so it costs the same however long the line is.
    """
    head, take = nodes.alias("head"), nodes.alias("take")
    above = is_above(take, line_id=head.c.line_id, depth=head.c.depth)
    take_id = (
        sa.select(take.c.id)
        .where((take.c.id == rows.c.node_id) | (take.c.take_of == rows.c.node_id))
        .where((take.c.id == head.c.id) | above)
        .correlate(head, rows)
    )
    return (
        sa.select(rows, take_id.scalar_subquery().label("take_id"))
        .join_from(head, rows, rows.c.chat_id == head.c.chat_id)
        .where(head.c.id == sa.bindparam("head_id"), take_id.exists())
        .order_by(*rows.primary_key)
    )
