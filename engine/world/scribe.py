"""The scribe: after each turn, and in order, a side call proposes what changed."""

from dataclasses import dataclass, replace
from functools import cache, partial

import sqlalchemy as sa

from engine.cards import library
from engine.cards.library import CardCache
from engine.config import Config
from engine.locales import tr
from engine.locks import Locks
from engine.models.calls import Models, Occasion
from engine.models.request import Message, ModelError, OverBudget, Request
from engine.models.shapes import read_json
from engine.models.tokens import estimate_tokens
from engine.prompt.budget import tail
from engine.prompt.compose import MESSAGE_OVERHEAD_TOKENS
from engine.prompt.forgotten import forgotten_at
from engine.prompt.macros import expand
from engine.prompt.templates import render
from engine.prompt.transcript import spoken_lines, spoken_reply
from engine.settlement import owed
from engine.store.database import Database, Tx
from engine.story import branches, chats, turns
from engine.story.branches import Branch
from engine.story.ids import BranchId, ChatId
from engine.story.outbox import announce
from engine.story.tables import branches as branch_rows
from engine.story.tables import nodes
from engine.story.tree import Node
from engine.world.changes import dated
from engine.world.ops import patch_schema
from engine.world.pace import Course, CourseAt, on_course, paced
from engine.world.past import is_unread
from engine.world.patch import Outcome, apply_patch
from engine.world.snapshots import HAS_STATE, carried_through, has_state, last_snapshot, put_state
from engine.world.source import state_lines
from engine.world.state import WorldState
from engine.world.tables import scribe_failures, world_states
from engine.world.value_rules import WorkingsCache
from engine.world.values import USER

# After this many failures in a row the host is told. If they were all on one turn, and waiting
# will not cure them, that turn is passed over so that it cannot hold up the rest.
PATIENCE = 3
_ANSWER_TOKENS = 700
_DEPARTURES_SHOWN = 3
_schema = cache(patch_schema)
_FORGIVE = scribe_failures.delete().filter_by(branch_id=sa.bindparam("branch_id"))
_UNRECORDED_HEAD = nodes.select().where(
    branch_rows.c.id == sa.bindparam("branch_id"), nodes.c.id == branch_rows.c.head_id, ~HAS_STATE
)


@dataclass(frozen=True, slots=True)
class Failures:
    in_a_row: int
    node_id: int
    on_node: int
    problem: str


async def failures_of(tx: Tx, branch_id: BranchId) -> Failures | None:
    return await tx.first(Failures, scribe_failures.select().filter_by(branch_id=branch_id))


class Scribe:
    def __init__(
        self,
        db: Database,
        models: Models,
        config: Config,
        cards: CardCache | None = None,
        course_at: CourseAt | None = None,
    ) -> None:
        self._course_at = course_at
        self._db, self._models, self._config = db, models, config
        self._locks = Locks()
        self._workings, self._cards = WorkingsCache(), cards or CardCache()

    async def behind(self) -> list[Branch]:
        recorded = sa.exists().where(world_states.c.node_id == branch_rows.c.head_id)
        async with self._db.read() as tx:
            return await branches.running(tx, ~recorded)

    async def is_behind(self, head: Node) -> bool:
        async with self._db.read() as tx:
            return not await has_state(tx, head)

    async def catch_up(self, branch_id: BranchId, *, insist: bool = False) -> None:
        """Record the branch's nodes that have no state, up to the first failure.

        With `insist`, only a model that is down stops it: a turn is tried until it is passed over.
        """
        while found := await self._next(branch_id):
            # Branches share their past, so another may be at work on this same node.
            lock = self._locks[found[0].id]
            contended = lock.locked()
            async with lock:
                if not contended and not await self._record(branch_id, *found, insist):
                    return

    async def _next(self, branch_id: BranchId) -> tuple[Node, WorldState] | None:
        async with self._db.read() as tx:
            if not (head := await tx.first(Node, _UNRECORDED_HEAD, branch_id=branch_id)):
                return None
            snapshot = await last_snapshot(tx, head)
            if await is_unread(tx, head.chat_id):
                return None
        return (snapshot.pending[0], snapshot.state) if snapshot.pending else None

    async def _record(
        self, branch_id: BranchId, node: Node, state: WorldState, insist: bool
    ) -> bool:
        """Returns whether to go on."""
        if node.kind != "turn":
            async with self._db.write() as tx:
                await put_state(tx, node.id, await carried_through(tx, state, node))
            return True
        passage, occasion, course = await self._passage(node, state)
        state = on_course(state, course)
        failure = None
        try:
            outcome = await self.propose(occasion, state, passage, node, course)
        except ModelError as error:
            failure, outcome = error, Outcome(state, [], [f"Not recorded: {error.problem}"])
        async with self._db.write() as tx:
            if not await branches.get_branch(tx, branch_id):
                return False  # The chat was deleted during the call.
            if not failure:
                await tx.change_row(_FORGIVE, branch_id=branch_id)
            elif not await gives_up(tx, branch_id, node, failure):
                return insist and failure.incurable
            after = dated(state, paced(state, outcome.state) if course else outcome.state)
            await put_state(tx, node.id, after, outcome.applied, outcome.warnings)
        return True

    async def _passage(self, node: Node, state: WorldState) -> tuple[str, Occasion, Course | None]:
        """The text to record. Its players are admitted to the state."""
        async with self._db.read() as tx:
            # A greeting is read with the first turn, unless the card said what it establishes.
            unread = node.turn_number == 1 and not (state.time or state.place)
            told = await turns.read_turns(tx, node, from_depth=0 if unread else node.depth)
            chat = await chats.get_chat(tx, node.chat_id)
            course = await self._course_at(tx, chat, node) if self._course_at else None
        played = told[-1].inputs
        for said in played:
            state.admit(said.player_id, said.name)
        texts = (text for turn in told for text in (spoken_lines(turn.inputs), _reply(turn)))
        player_id = played[-1].player_id if played else None
        quotes, payers = [said.id for said in played], [said.player_id for said in played]
        occasion = Occasion("scribe", chat.server_id, chat.id, player_id, quotes, shared_by=payers)
        return "\n\n".join(filter(None, texts)), occasion, course

    async def propose(
        self,
        occasion: Occasion,
        state: WorldState,
        passage: str,
        at: Node,
        course: Course | None = None,
    ) -> Outcome:
        async with self._db.read() as tx:
            forgotten = await forgotten_at(tx, at)
        model, context = self._config.side, self._config.context_tokens
        allowance = self._models.provider.reasoning_allowance(model, "off")
        state, briefing = await self._with_values(at.chat_id, state, budget_tokens=context // 4)
        answer_tokens = min(_ANSWER_TOKENS * (2 if briefing else 1) + allowance, context // 4)
        course = course and replace(course, plan=forgotten.from_text(course.plan))
        pacing = render(__package__, "course", course=course) if course else ""
        rules = "\n\n".join(filter(None, (render(__package__, "scribe"), pacing, briefing)))
        schema = _schema(with_values=bool(briefing), adventure=bool(course))
        room = context - answer_tokens - estimate_tokens(rules) - 2 * MESSAGE_OVERHEAD_TOKENS
        # Without the days, which it would copy into the names of things.
        lines = state_lines(state, budget_tokens=room // 2, with_days=False, passage=passage)
        records = {
            "players": [player.name for player in state.players.values()],
            "records": [line.text for line in forgotten.from_sections(lines)],
            "with_values": bool(briefing),
            "course": course,
            "departures": forgotten.from_texts(state.departures[-_DEPARTURES_SHOWN:]),
        }
        room -= estimate_tokens(render(__package__, "passage", **records, passage="")) + 2
        question = render(
            __package__, "passage", **records, passage=tail(passage, budget_tokens=room)
        )
        messages = [Message(role="system", content=rules), Message(role="user", content=question)]
        answer = await self._models.call(
            Request(model, messages, answer_tokens, 0.2, reasoning="off", schema=schema),
            occasion,
        )
        proposed = _operations(answer.text)
        # The last operation of an answer that was cut off may be cut short itself.
        whole = proposed if answer.finish == "stop" else proposed[:-1]
        return apply_patch(state, whole, passage=passage, adventure=bool(course))

    async def _with_values(
        self, chat_id: ChatId, state: WorldState, *, budget_tokens: int
    ) -> tuple[WorldState, str]:
        """The state with the variables of the chat's books, and what to say of them, if any."""
        async with self._db.read() as tx:
            workings = await self._workings.of_chat(tx, chat_id, has_values=bool(state.values))
            if not (state.values or workings.own or workings.others):
                return state, ""
            speakers = await library.speakers(tx, self._cards, chat_id)
        fill = partial(expand, char=next(iter(speakers), ""), user=USER, seed=str(chat_id))
        workings.provide(state := state.model_copy(), fill)
        if not state.values:
            return state, ""
        return state, workings.briefing(state, fill, budget_tokens=budget_tokens)


def _reply(turn: turns.Turn) -> str:
    """Who is present depends on which of the cast said "I walk out". Panels hold state."""
    return (
        turn.reply.text
        if turn.reply.audience is None
        else spoken_reply(turn.reply, with_panels=True)
    )


def _operations(answer: str) -> list[object]:
    found = read_json(answer)
    if isinstance(found, dict):
        found = [found] if "op" in found else found.get("ops", None if found else [])
    if not isinstance(found, list):
        raise ModelError("empty", problem=tr("The side model's answer was not a list of changes."))
    return found


async def gives_up(tx: Tx, branch_id: BranchId, node: Node, error: ModelError) -> bool:
    """Count a failure, and say whether to pass over the turn."""
    if isinstance(error, OverBudget):
        await owed.wait(tx, branch_id, error.until)
        return False
    before = await failures_of(tx, branch_id) or Failures(0, node.id, 0, "")
    in_a_row = before.in_a_row + 1
    incurable = error.incurable
    on_node = (before.on_node if before.node_id == node.id else 0) + incurable
    await tx.put(
        scribe_failures,
        branch_id=branch_id,
        in_a_row=in_a_row,
        node_id=node.id,
        on_node=on_node,
        problem=error.problem,
    )
    if in_a_row == PATIENCE:
        outlook = (
            tr(
                "Turns that it cannot record are passed over: a host can correct `/state`, and the"
                " bot's operator can choose another side model."
            )
            if incurable
            else tr("It will catch up once the model answers again.")
        )
        await announce(
            tx,
            branch_id,
            "warning",
            tr(
                "For the host: the scribe, which keeps `/state`, has failed {patience} times in a"
                " row. {problem} Play goes on. {outlook}",
                patience=PATIENCE,
                problem=error.problem,
                outlook=outlook,
            ),
        )
    return on_node >= PATIENCE
