"""Writes a laid-out SillyTavern chat into the tree, a piece in each transaction."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from engine.cards.card import Card
from engine.cards.library import StoredCard
from engine.days.imported import CLOSED_BY
from engine.names import name_key
from engine.settlement import boundaries, owed
from engine.store.database import Database, Tx
from engine.story import branches, bulk, tree
from engine.story.bulk import NewNode
from engine.story.carried import keep_carried
from engine.story.ids import ChatId, InputId, NodeId, PlayerId
from engine.story.inputs import InputStatus
from engine.story.tables import nodes
from engine.story.tree import Node
from engine.story.turns import Origin, Part, Prefix, Reply
from engine.tavern.chat import Message, TavernChat
from engine.tavern.chat_line import DayEnd, Exchange, Line
from engine.tavern.chat_tables import imported_headers, imported_messages
from engine.world import past
from engine.world.opening import opening_states
from engine.world.snapshots import add_correction, carried_through, put_state
from engine.world.tables import world_states

T = TypeVar("T", bound=Exchange | DayEnd | Message)

# SQLite has one connection, and every other chat waits while a piece is written.
_MESSAGES_AT_ONCE = 400
_CHARACTERS_AT_ONCE = 1_000_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Cast:
    """Who the file's messages are to belong to."""

    stored: StoredCard
    card: Card
    player_id: PlayerId
    user_name: str
    with_options: bool


class Planting:
    """The branch that it makes has no place until the chat is resumed."""

    _branch: branches.Branch
    _head: Node

    def __init__(self, chat_id: ChatId, file: TavernChat, line: Line, cast: Cast) -> None:
        self._chat_id, self._file, self._line, self._cast = chat_id, file, line, cast
        self._own_names = set(map(name_key, ("", cast.card.name, cast.card.speaker)))
        if self._own_names.isdisjoint(map(name_key, file.speakers)):
            self._own_names.add(name_key(file.character_name))  # The card has been renamed since.
        self._before, self._greeted = opening_states(cast.card)

    async def run(self, db: Database) -> branches.Branch:
        async with db.write() as tx:
            await self._begin(tx)
        for steps in _pieces(self._line.steps):
            async with db.write() as tx:
                await self._add_steps(tx, steps)
        for messages in _pieces(self._line.set_aside):
            async with db.write() as tx:
                await tx.insert_many(imported_messages, [self._kept(one) for one in messages])
        async with db.write() as tx:
            await self._add_inputs(tx, self._line.unanswered, "held")
            if values := self._line.values:
                self._head = await add_correction(tx, self._head, values, by=self._cast.player_id)
            await branches.touch(tx, self._branch.id, head_id=self._head.id)
            if self._line.days:
                await owed.owe(tx, self._branch.id)
                await owed.hasten(tx, self._branch.id)
        return self._branch

    async def _begin(self, tx: Tx) -> None:
        self._head = root = await tree.plant(tx, self._chat_id)
        await tx.update(nodes, root.id, created_at=self._line.began_at)
        await put_state(tx, root.id, self._before)
        self._branch = await branches.add_branch(tx, self._chat_id, branches.MAIN, root.id)
        # The file has only their last values, so those hold wherever the chat is rolled back to.
        self._carried_id = await keep_carried(tx, root, {"variables": self._file.variables})
        if self._file.header is not None:
            await tx.insert(imported_headers, chat_id=self._chat_id, raw=self._file.header)

    async def _add_steps(self, tx: Tx, steps: Sequence[Exchange | DayEnd]) -> None:
        new = [
            NewNode("turn", step.times, step.chosen)
            if isinstance(step, Exchange)
            else NewNode("day_end", [step.at])
            for step in steps
        ]
        added = await bulk.append_all(tx, self._head, new)
        exchanges = [
            (s, takes) for s, takes in zip(steps, added, strict=True) if isinstance(s, Exchange)
        ]
        said = [one for step, _ in exchanges for one in step.said]
        input_ids = iter(await self._add_inputs(tx, said, "played"))
        revisions = {f"card:{self._cast.stored.id}": self._cast.stored.revision}
        rows: list[tuple[NodeId, bulk.Rows]] = []
        for step, takes in exchanges:
            played = [next(input_ids) for _ in step.said]
            for take, node in enumerate(takes):
                reply = self._reply(step, take, node)
                rows.append((node.id, bulk.turn_rows(reply, played, revisions, self._carried_id)))
            if step.reply:
                rows.append((takes[0].id, [(imported_messages, self._kept(step.reply))]))
        await bulk.add_rows(tx, rows)
        if self._head.kind == "root":
            await self._greet(tx, added[0], new[0].chosen)
        line = [takes[one.chosen] for takes, one in zip(added, new, strict=True)]
        await self._add_states(tx, [node for node in line if node.depth > 1])
        self._head = line[-1]

    async def _greet(self, tx: Tx, takes: Sequence[Node], chosen: int) -> None:
        states = [*self._greeted, *[self._before] * len(takes)]
        for node, state in zip(takes, states, strict=False):
            await put_state(tx, node.id, state)
        self._state = states[chosen].model_copy(deep=True)
        self._state.admit(self._cast.player_id, self._cast.user_name)

    async def _add_states(self, tx: Tx, line: Sequence[Node]) -> None:
        """These stand in for what the scribe will find. The last turn is left to it."""
        rows, stored = [], self._state.model_dump(mode="json")
        for node in line:
            if node.kind == "day_end":
                await boundaries.add_boundary(tx, node, self._branch.id, CLOSED_BY, after=None)
                self._state = await carried_through(tx, self._state, node)
                stored = self._state.model_dump(mode="json")
            if from_depth := self._line.stretches.get(node.depth):
                await past.leave_unread(tx, past.Stretch(from_depth, node))
            if node.depth < len(self._line.steps):
                rows.append({"node_id": node.id, "state": stored, "patch": [], "warnings": []})
        await tx.insert_many(world_states, rows)

    async def _add_inputs(
        self, tx: Tx, said: Sequence[tuple[Message, float]], status: InputStatus
    ) -> list[InputId]:
        common = {"player_id": self._cast.player_id, "kind": "message"}
        rows = [
            common
            | {"name": one.name or self._cast.user_name, "text": one.text}
            | {"seed": secrets.randbits(62), "created_at": at}
            for one, at in said
        ]
        ids = await bulk.add_inputs(tx, self._branch.id, rows, status)
        kept = [
            self._kept(one) | {"input_id": id_} for (one, _), id_ in zip(said, ids, strict=True)
        ]
        await tx.insert_many(imported_messages, kept)
        return ids

    def _kept(self, message: Message) -> dict[str, Any]:
        return {"chat_id": self._chat_id, "position": message.position, "raw": message.raw}

    def _reply(self, step: Exchange, take: int, node: Node) -> Reply:
        message, shown, cast = step.reply, step.shown[take], self._cast
        written = message.swipes[take].text if message else ""
        name = message.name if message else ""
        part = Part(
            name or cast.card.speaker,
            cast.stored.id if name_key(name) in self._own_names else None,
            shown.text,
            None if written == shown.text else written,
        )
        start = self._line.history_from[node.depth]
        return Reply(
            parts=(part,),
            options=shown.options if cast.with_options else (),
            origin=_origin(step, take, node),
            prefix=Prefix(start, start),
        )


def _origin(step: Exchange, take: int, node: Node) -> Origin:
    if step.reply and step.reply.role == "narrator":
        return "narration"
    if not node.turn_number:
        return "greeting"
    return "swipe" if take else "reply" if step.said else "scene"


def _pieces(items: Sequence[T]) -> Iterator[Sequence[T]]:
    start = messages = characters = 0
    for at, item in enumerate(items, start=1):
        texts = [swipe.text for one in _messages(item) for swipe in one.swipes]
        messages, characters = messages + len(texts), characters + sum(map(len, texts))
        if messages >= _MESSAGES_AT_ONCE or characters >= _CHARACTERS_AT_ONCE or at == len(items):
            yield items[start:at]
            start, messages, characters = at, 0, 0


def _messages(item: Exchange | DayEnd | Message) -> list[Message]:
    if isinstance(item, Exchange):
        return [*(one for one, _ in item.said), *([item.reply] if item.reply else [])]
    return [item] if isinstance(item, Message) else []
