"""A chat of any length, written straight into the tables, and the plans of the queries on it."""

import random
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from itertools import accumulate, product

import sqlalchemy as sa

from engine.memory.indexing import ALONE
from engine.play import cards, starting
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.store.schema import metadata
from engine.story import branches, tree
from engine.world.snapshots import state_at
from tests.support.table import FERRYWOMAN, card_file

SWIPE_EVERY, ROLLBACK_EVERY, PREFIX_TURNS = 5, 200, 40
REPLY = "Oda pulls at the oars, and the lantern swings over the black water. " * 8
_OPEN_END = 2**62
_GRAMMAR = ("the", "and", "a", "of", "to", "she", "in", "you", "her", "it", "with", "on", "at")
_SECONDS_A_TURN = 600


@cache
def _vocabulary() -> tuple[list[str], list[float]]:
    """30,000 invented words after the commonest English ones, with Zipf's cumulative weights."""
    syllables = list(map("".join, product("bdfgklmnprtvz", "aiou")))
    invented = list(map("".join, product(syllables, syllables, "bdfgklmnprtvz")))
    words = [*_GRAMMAR, *random.Random(0).sample(invented, 30_000)]
    return words, list(accumulate(1 / rank for rank in range(1, len(words) + 1)))


def prose(seed: str, sentences: int) -> str:
    """Sentences of twelve words, whose frequencies follow Zipf's law as a language's do."""
    (words, weights), chance = _vocabulary(), random.Random(seed)
    drawn = (chance.choices(words, cum_weights=weights, k=12) for _ in range(sentences))
    return " ".join(f"{' '.join(one).capitalize()}." for one in drawn)


def varied_turn(number: int) -> tuple[str, str]:
    return prose(f"input {number}", 2), prose(f"reply {number}", 8)


def same_turn(number: int) -> tuple[str, str]:
    return "I row on.", REPLY


async def start_long_chat(engine: Engine, seat: Seat, turns: int, texts=same_turn) -> None:
    """Needs an empty database. Some turns were swiped, and some follow a rollback of two.

    `texts` gives the input and the reply for a turn's number. The line is left indexed.
    """
    filename, data = card_file(FERRYWOMAN)
    await cards.load_card(engine, seat, data, filename)
    await starting.start_chat(engine, seat, FERRYWOMAN["name"])
    async with engine.db.write() as tx:
        branch = await branches.branch_at(tx, seat.place_id)
        head = await tree.get_node(tx, branch.head_id)
        state = (await state_at(tx, head)).state.model_dump(mode="json")
        story = _Story(branch, head, state, texts, tx.now - turns * _SECONDS_A_TURN)
        for number in range(1, turns + 1):
            story.play(number)
            if number % 5000 == 0 or number == turns:
                for table in metadata.sorted_tables:
                    await tx.insert_many(table, story.rows.pop(table.name, []))
                await tx.update(metadata.tables["nodes"], head.id, segment_id=head.line_id)
        await branches.move_head(tx, branch, story.head_id)
        head = await tree.get_node(tx, story.head_id)
    indexer = engine.features.indexer
    usual, indexer.pace = indexer.pace, ALONE
    await indexer.complete(head)
    indexer.pace = usual
    await engine.show(seat.place_id)


class _Story:
    def __init__(self, branch, head, state, texts, began_at) -> None:
        self.branch, self.state, self.texts, self.began_at = branch, state, texts, began_at
        self.head_id, self.segment_id, self.ancestors = head.id, head.line_id, {}
        self.last_id = 100
        self.rows = defaultdict(list)

    def play(self, number: int) -> None:
        line_id, depth, first_take = self.segment_id, number + 1, None
        if number % ROLLBACK_EVERY == 0:
            undone = self._turn(self.head_id, number, line_id, line_id)
            self._turn(undone, number + 1, line_id, None)
            self.ancestors[line_id] = depth - 1
            self.segment_id += 1
            self._add("segments", id=self.segment_id, chat_id=self.branch.chat_id)
            for ancestor, end in (self.ancestors | {self.segment_id: _OPEN_END}).items():
                self._add(
                    "lineage", segment_id=self.segment_id, ancestor_id=ancestor, last_depth=end
                )
        if number % SWIPE_EVERY == 0:
            first_take = self._turn(self.head_id, number, line_id, None)
        node_id = self._turn(self.head_id, number, line_id, self.segment_id, first_take)
        self._add(
            "posts",
            branch_id=self.branch.id,
            place_id=self.branch.place_id,
            message_id=str(node_id),
            kind="reply",
            status="settled",
            digest="",
            node_id=node_id,
            depth=depth,
        )
        self.head_id = node_id

    def _turn(self, parent_id, number, line_id, segment_id, take_of=None) -> int:
        node_id = self.last_id = self.last_id + 1
        prefix = max(0, number - PREFIX_TURNS)
        (said, reply), at = self.texts(number), self.began_at + number * _SECONDS_A_TURN
        self._add(
            "nodes",
            id=node_id,
            chat_id=self.branch.chat_id,
            parent_id=parent_id,
            kind="turn",
            depth=number + 1,
            turn_number=number,
            take_of=take_of,
            line_id=line_id,
            segment_id=segment_id,
            created_at=at,
        )
        self._add(
            "turns",
            node_id=node_id,
            origin="reply",
            finish="stop",
            revisions={},
            options=[],
        )
        self._add(
            "turn_calls",
            node_id=node_id,
            position=0,
            appended=[],
            messages=[],
            history_from=prefix,
            sections_from=prefix,
        )
        if not take_of:
            self._add(
                "inputs",
                id=node_id,
                branch_id=self.branch.id,
                source_id=str(node_id),
                player_id="ada",
                name="Ada",
                kind="message",
                text=said,
                status="played",
                seed=0,
                created_at=at,
            )
        self._add("turn_inputs", node_id=node_id, input_id=take_of or node_id)
        self._add("reply_parts", node_id=node_id, position=0, speaker="Oda", text=reply)
        self._add("world_states", node_id=node_id, state=self.state, patch=[], warnings=[])
        return node_id

    def _add(self, table: str, **row) -> None:
        self.rows[table].append(row)


@contextmanager
def statements() -> Iterator[dict[str, tuple]]:
    """Collects each distinct statement that any database runs, with one set of its parameters."""
    seen: dict[str, tuple] = {}

    def note(connection, cursor, statement, parameters, context, many):
        seen[statement] = parameters[0] if isinstance(parameters, list) else parameters

    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    try:
        yield seen
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", note)


def most_work(path, seen: dict[str, tuple]) -> tuple[int, str]:
    """The statement that takes SQLite the most instructions, and how many hundreds it takes."""
    hundreds = Counter()
    with closing(sqlite3.connect(path)) as connection:
        for statement, parameters in seen.items():
            if statement.startswith(("SELECT", "UPDATE", "DELETE")):
                connection.set_progress_handler(partial(hundreds.update, [statement]), 100)
                connection.execute(statement, parameters).fetchall()
                connection.rollback()
    ((statement, count),) = hundreds.most_common(1)
    return count, statement


def scans(path, seen: dict[str, tuple]) -> list[tuple[str, str]]:
    """The steps of SQLite's plans that read a whole table or index, each with its statement."""
    with closing(sqlite3.connect(path)) as connection:
        return [
            (step, statement)
            for statement, parameters in seen.items()
            for *_, step in connection.execute(f"EXPLAIN QUERY PLAN {statement}", parameters)
            if re.match(r"SCAN (?!(\d+ )?CONSTANT)|.* AUTOMATIC ", step)
        ]
