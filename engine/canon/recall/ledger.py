"""What canon gave each reply, for its Sources and for the audit."""

from dataclasses import asdict, dataclass, replace

import sqlalchemy as sa

from engine.canon import library
from engine.canon.attachments import Standpoint
from engine.canon.evidence import Quote, quote_lines
from engine.canon.recall.recollection import Recollection
from engine.canon.recall.telling import spelled
from engine.canon.tables import canon_recalls, canons
from engine.store.database import Tx
from engine.story import tree
from engine.story.ids import NodeId
from engine.story.tree import Node

_BLANK_LINES = 2
# So that a removal waits for the turn's commit, and does not fail it.
_HELD = (
    sa.select(canons.c.id)
    .where(canons.c.id == sa.bindparam("id"))
    .with_for_update(read=True, key_share=True)
)


@dataclass(frozen=True, slots=True)
class Given:
    speaker: str
    canon: str
    quotes: list[Quote]


async def keep(
    tx: Tx, node: Node, speaker: str, standpoint: Standpoint, found: Recollection, sent: str
) -> None:
    """Only what is in the text that was `sent` counts as given."""
    opened = standpoint.opened
    if not (found.evidence or found.tests) or not await tx.row(_HELD, id=opened.canon.id):
        return
    quotes = []
    for one in (one for one in found.evidence if spelled(one) in sent):
        quote = one.quote
        if not quote.text and await library.holds(tx, opened.scripts[one.script_id]):
            lines = await quote_lines(tx, opened, one.script_id, quote.first, quote.last)
            quote = replace(quote, text=lines.text)
        elif one.speaker:
            quote = replace(quote, text=f"({one.speaker} is speaking)\n{quote.text}")
        quotes.append(asdict(quote))
    await tx.insert(
        canon_recalls,
        node_id=node.id,
        canon_id=opened.canon.id,
        speaker=speaker,
        hits=len(found.evidence),
        people_asked=len(found.people),
        people_covered=len(found.covered),
        partial=found.is_partial,
        quotes=quotes,
    )


async def best_given(
    tx: Tx, head: Node, speaker: str, standpoint: Standpoint
) -> tuple[int, int] | None:
    """The script and the last line of what best answered the speaker's last input."""
    opened, turn = standpoint.opened, await tree.last_turn(tx, head)
    own = {"node_id": turn.id, "canon_id": opened.canon.id, "speaker": speaker}
    given = await tx.value(sa.select(canon_recalls.c.quotes).filter_by(**own)) or []
    quotes = [Quote(**one) for one in given]
    if not quotes or not (script := opened.by_path.get(quotes[0].path)):
        return None
    last = quotes[0].last
    ending = (await quote_lines(tx, opened, script.id, last, last)).text.strip()
    if not ending or quotes[0].text.rpartition("\n")[2].strip() not in ending:
        return None  # Its file has changed since.
    for quote in sorted(quotes, key=lambda one: one.first):
        if quote.path == script.path and quote.first <= last + _BLANK_LINES + 1:
            last = max(last, quote.last)
    return script.id, last


async def given_at(tx: Tx, node_id: NodeId) -> list[Given]:
    query = sa.select(canon_recalls, canons.c.name).select_from(canon_recalls.join(canons))
    query = query.where(canon_recalls.c.node_id == node_id).order_by(canon_recalls.c.id)
    rows = await tx.rows(query)
    return [Given(row.speaker, row.name, [Quote(**one) for one in row.quotes]) for row in rows]
