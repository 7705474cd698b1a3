"""Rows that hang on a node which is no turn, and so are in force on every take of that node."""

import sqlalchemy as sa

from engine.story.tables import lineage, nodes


def on_line(rows: sa.Table) -> sa.Select[*tuple[object, ...]]:
    """Those on the line of the node `head_id`, oldest first.

    It looks at each row's own depth, so it costs the same however long the line is.
    """
    head, first, take = nodes.alias("head"), nodes.alias("origin"), nodes.alias("take")
    above = sa.exists().where(
        lineage.c.segment_id == head.c.line_id,
        lineage.c.last_depth >= first.c.depth,
        take.c.segment_id == lineage.c.ancestor_id,
        take.c.depth == first.c.depth,
        sa.func.coalesce(take.c.take_of, take.c.id) == first.c.id,
    )
    at_head = sa.func.coalesce(head.c.take_of, head.c.id) == first.c.id
    return (
        sa.select(rows)
        .join_from(head, rows, rows.c.chat_id == head.c.chat_id)
        .join(first, first.c.id == rows.c.node_id)
        .where(head.c.id == sa.bindparam("head_id"))
        .where(at_head | ((first.c.depth < head.c.depth) & above))
        .order_by(*rows.primary_key)
    )
