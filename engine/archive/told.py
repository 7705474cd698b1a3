"""What turns have told the lead, out of a database and back, under keys that hold no row's id.

Only kinds that are named here leave a chat. A recalled passage belongs to the search index, which
is rebuilt, and what a character knows of a player from other chats is that player's alone. What
was told of a canon holds only for this database's copy of it, and is recalled again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from hashlib import sha256
from itertools import count

from engine.archive.layout import MAX_STEPS
from engine.archive.tavern import DAY_KINDS, TOLD_KINDS, Told, Window
from engine.lore import library as lore
from engine.lore.book import fingerprint
from engine.memory import pins, summaries
from engine.prompt.forgotten import forgotten_at
from engine.prompt.transcript import SUMMARY
from engine.settlement import boundaries
from engine.store.database import Tx
from engine.story import tree, turns
from engine.story.ids import NodeId
from engine.story.tables import turn_calls
from engine.story.tree import Node
from engine.story.turns import Section
from engine.writing.lore.changes import lore_at
from engine.writing.lore.source import section_of


async def window_at(tx: Tx, head: Node) -> Window:
    """Without what has left the prompt: all that was since edited, rewritten or forgotten."""
    prefix, history = await turns.read_prefix(tx, head)
    telling = [turn for turn in history if turn.node.depth >= prefix.sections_from]
    sections = [(turn.node.turn_number, one) for turn in telling for one in turn.reply.appended]
    names = await _entry_names(tx, head, (section.kind for _, section in sections))
    mark, forgotten = await _day_mark(tx, head), await forgotten_at(tx, head)
    pinned = {pins.section_of(pin): n for n, pin in enumerate(await pins.pins_at(tx, head.id), 1)}
    rows = await summaries.on_line(tx, head, most=MAX_STEPS)
    sound, rolls = summaries.by_key(rows), count(1)

    def portable(one: Section) -> Section | None:
        if one.kind not in TOLD_KINDS or forgotten.from_section(one) != one:
            return None
        if one.kind == "lore":
            return replace(one, key=names[one.key]) if one.key in names else None
        if one.kind in DAY_KINDS:
            return replace(one, key=one.key[len(mark) :]) if one.key.startswith(mark) else None
        if one.kind == "pinned":
            return _numbered(one, pinned.get(one))
        if one.kind == "dice":
            return replace(one, key=str(next(rolls)))
        return one if one.kind != SUMMARY or one.key in sound else None

    return Window(
        history_from_turn=(history[0].node if history else head).turn_number,
        told_from_turn=(telling[0].node if telling else head).turn_number,
        told=[Told(turn=turn, **asdict(kept)) for turn, one in sections if (kept := portable(one))],
    )


async def reopen(tx: Tx, head: Node, window: Window, turn_ids: Sequence[NodeId]) -> None:
    """Make the next request extend the exported chat's last. `turn_ids` are by turn number."""
    names = await _entry_names(tx, head, (told.kind for told in window.told))
    entry_ids = {name: entry_id for entry_id, name in names.items()}
    pin_ids = {str(n): pin.id for n, pin in enumerate(await pins.pins_at(tx, head.id), 1)}
    mark, appended = await _day_mark(tx, head), defaultdict(list)

    def local(one: Section) -> Section | None:
        if one.kind == "lore":
            return replace(one, key=entry_ids[one.key]) if one.key in entry_ids else None
        if one.kind == "pinned":
            return _numbered(one, pin_ids.get(one.key))
        return replace(one, key=mark + one.key) if one.kind in DAY_KINDS else one

    for told in window.told:
        if section := local(Section(told.kind, told.key, told.text, told.order)):
            appended[told.turn].append(asdict(section))
    oldest = await tree.get_node(tx, turn_ids[window.history_from_turn])
    first = await tree.get_node(tx, turn_ids[window.told_from_turn])
    since = turn_calls.c.node_id.in_(tree.line_ids(head, from_depth=max(oldest.depth, first.depth)))
    prefix = {"history_from": oldest.depth, "sections_from": first.depth}
    await tx.run(turn_calls.update().where(since).values(prefix))
    for turn, sections in appended.items():
        await tx.run(
            turn_calls.update().filter_by(node_id=turn_ids[turn]).values(appended=sections)
        )


def _numbered(pinned: Section, number: int | None) -> Section | None:
    """A pin goes by its id in a database, and by its place on the line in a file."""
    return None if number is None else replace(pinned, key=str(number), order=number)


async def _entry_names(tx: Tx, head: Node, kinds: Iterable[str]) -> dict[str, str]:
    """If any lore was told: by each entry's key, a name that it has anywhere until it is edited."""
    if "lore" not in kinds:
        return {}
    own = map(section_of, (await lore_at(tx, head.id)).entries)
    names = {one.key: f"chat {sha256(one.text.encode()).hexdigest()[:16]}" for one in own}
    seen: Counter[str] = Counter()
    for book in await lore.books_in_chat(tx, head.chat_id):
        for stored in await lore.entries_of(tx, book.id):
            seen[name := fingerprint(stored.entry)[:16]] += 1
            names[str(stored.id)] = name if seen[name] == 1 else f"{name} {seen[name]}"
    return names


async def _day_mark(tx: Tx, head: Node) -> str:
    """How the keys begin of what is told of the days, for as long as that holds."""
    eve = await boundaries.get_boundary(tx, head.last_day_end)
    return f"{eve.edition if eve else 0} "
