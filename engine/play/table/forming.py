"""Decides when a shared table's next turn has formed, and says meanwhile who is awaited.

Inputs, buttons and the clock only record what happened and wake the branch. All that follows is
worked out here, from the database, in one transaction that holds the branch. So a wake that is
repeated, or made by another process or after a restart, changes nothing.
"""

from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from engine.adventure.gate import holds_play
from engine.days.closing import NEVER
from engine.locales import all_of, sentences, tr
from engine.play.table import table_notices, vote_counting
from engine.play.table.table_notices import chooser_among
from engine.store.database import Tx
from engine.story import branches, chats, gathering, inputs, outbox, tables, tree, turns
from engine.story.branches import Branch
from engine.story.ids import BranchId, InputId, PlayerId
from engine.story.inputs import Input
from engine.story.settings import Settings, settings_for
from engine.story.tree import Node
from engine.table import roster, waits
from engine.table.roster import Member
from engine.table.waits import Wait

# After so many timeouts in a row, a player is taken to be away.
MAX_MISSED = 3
# Talk that never falls quiet is answered after so many quiets' time.
LONGEST_TALK_QUIETS = 5
# A shorter quiet is over before anyone has read a line about it.
_QUIET_WORTH_A_LINE_SECONDS = 15

_SAID = tables.inputs.c
# A direction, and what was chosen for the whole table, use up no one's go.
_OWN_MOVES = sa.select(_SAID.player_id).where(
    _SAID.id == tables.turn_inputs.c.input_id,
    _SAID.kind != "direction",
    _SAID.details["voters"].as_integer().is_(None),
    _SAID.details[gathering.OUT_OF_TURN].as_boolean().is_(None),
)
_HAS_OWN_MOVE = _OWN_MOVES.where(tables.turn_inputs.c.node_id == tables.nodes.c.id).exists()
_LAST_MOVER = (
    _OWN_MOVES.where(tables.turn_inputs.c.node_id == sa.bindparam("node_id"))
    .order_by(_SAID.id.desc())
    .limit(1)
)


def takes_turns(settings: Settings) -> bool:
    """Whether anyone can be awaited."""
    return settings.turns != "at once" or settings.options_go != "first click"


async def take_in(tx: Tx, branch: Branch, settings: Settings) -> None:
    """Have the input that was just added wait for its turn, if it must.

    While play is held it is left alone, so that its player is told why.
    """
    wait, head = await waits.wait_of(tx, branch.id), await tree.get_node(tx, branch.head_id)
    await follow(tx, branch, wait, head)
    await waits.put_wait(tx, branch.id, wait)
    must_wait = settings.turns != "at once" or wait.vote
    if must_wait and not await holds_play(tx, branch, settings, head):
        await gathering.gather_newest(tx, branch.id)


async def advance(tx: Tx, branch_id: BranchId) -> float | None:
    """Between turns. Inputs whose turn has formed are left waiting. Returns the next deadline."""
    if not (branch := await branches.get_branch(tx, branch_id, lock=True)):
        return None
    chat = await chats.get_chat(tx, branch.chat_id)
    settings = await settings_for(tx, chat.server_id, chat)
    head = await tree.get_node(tx, branch.head_id)
    wait = await waits.wait_of(tx, branch.id)
    everyone = await roster.roster_of(tx, chat.id)
    forming = _Forming(tx, branch, settings, head, wait, everyone)
    await forming.advance(held=chat.paused or await holds_play(tx, branch, settings, head))
    if wait.card_id:
        await table_notices.keep_card(tx, branch.id, wait.card_id, settings, forming.everyone)
    await waits.put_wait(tx, branch.id, wait)
    kept = takes_turns(settings) or wait.card_id or forming.said
    await waits.look_again_at(tx, branch.id, forming.due_at or (NEVER if kept else None))
    return forming.due_at


async def put_aside(tx: Tx, branch: Branch) -> None:
    """The branch is leaving its place, where the table's buttons would be another chat's."""
    if branch.wait_due_at is not None:
        await _clear_place(tx, branch.id, wait := await waits.wait_of(tx, branch.id))
        await waits.put_wait(tx, branch.id, wait)


async def _clear_place(tx: Tx, branch_id: BranchId, wait: Wait) -> None:
    for notice_id in (wait.line_id, wait.card_id, wait.vote.notice_id if wait.vote else None):
        await table_notices.retract(tx, branch_id, notice_id)
    wait.line_id, wait.card_id = None, None
    if wait.vote:
        wait.vote.notice_id = None
    _stop_clocks(wait)


def _stop_clocks(wait: Wait) -> None:
    """They start again when play does."""
    wait.since = None
    if wait.vote:
        wait.vote.opened_at = NEVER


async def follow(tx: Tx, branch: Branch, wait: Wait, head: Node) -> Node:
    """Bring the wait to the reply that now shows, which is returned, and to where it shows."""
    last = await tree.last_turn(tx, head)
    if wait.place_id != branch.place_id:
        await _clear_place(tx, branch.id, wait)
        wait.place_id = branch.place_id
    if wait.turn_id == last.id:
        return last
    swiped = wait.first_take == last.first_take
    went_back = wait.turn_id and not (swiped or await tree.on_line(tx, head, wait.turn_id))
    if went_back:
        why = tr("the story went back")
    else:
        why = tr("the story has another reply") if swiped else tr("the story has moved on")
    await vote_counting.call_off(tx, branch.id, wait, why, anew=bool(went_back))
    stranded = [
        said
        for said in await gathering.gathered(tx, branch.id)
        if went_back or (said.details or {}).get(gathering.OPTION_OF, last.id) != last.id
    ]
    if stranded:
        await inputs.set_status(tx, (said.id for said in stranded), "dropped")
        names = all_of(dict.fromkeys(said.name for said in stranded))
        text = _set_aside(names, went_back=bool(went_back), swiped=swiped)
        await outbox.announce(tx, branch.id, "note", text)
    if not swiped:
        await table_notices.retract(tx, branch.id, wait.line_id)
        wait.up, wait.line_id, wait.passed, wait.pinged = None, None, [], []
    wait.turn_id, wait.first_take, wait.since, wait.hurried = last.id, last.first_take, None, False
    return last


def _set_aside(names: str, *, went_back: bool, swiped: bool) -> str:
    if went_back:
        return tr(
            "The story went back, so what {names} had ready for the next turn is set aside.",
            names=names,
        )
    if swiped:
        return tr(
            "The story has another reply, so what {names} had ready for the next turn is set"
            " aside.",
            names=names,
        )
    return tr(
        "The story has moved on, so what {names} had ready for the next turn is set aside.",
        names=names,
    )


async def next_up(tx: Tx, head: Node, wait: Wait, everyone: Sequence[Member]) -> list[Member]:
    """In order, those whose go it is and will be. It rewinds with the tree, which it is read from.

    Someone who comes back does not take the go from a player who already has it.
    """
    node = await tree.nearest(tx, head, _HAS_OWN_MOVE)
    mover = await tx.value(_LAST_MOVER, node_id=node.id) if node else None
    order = [m for m in roster.in_turn_after(everyone, mover) if m.player_id not in wait.passed]
    start = next((n for n, one in enumerate(order) if one.player_id == wait.up), 0)
    return [*order[start:], *order[:start]]


class _Forming:
    def __init__(
        self,
        tx: Tx,
        branch: Branch,
        settings: Settings,
        head: Node,
        wait: Wait,
        everyone: list[Member],
    ) -> None:
        self._tx, self._branch, self._settings = tx, branch, settings
        self._head, self._wait = head, wait
        self._has_line = False
        self.everyone = everyone
        self.said: list[Input] = []
        """What is gathered, and stays so."""
        self.due_at: float | None = None

    async def advance(self, *, held: bool) -> None:
        tx, branch, wait = self._tx, self._branch, self._wait
        last = await follow(tx, branch, wait, self._head)
        self.said = await gathering.gathered(tx, branch.id)
        unanswered = await inputs.unanswered(tx, branch.id)
        if held or any(said.status == "waiting" for said in unanswered):
            _stop_clocks(wait)
        elif not await self._hold_vote(last):
            await self._form(unanswered)
            if self.due_at is None and not await inputs.unanswered(tx, branch.id):
                await self._await_chooser(last)
        if not self._has_line:
            await self._drop_line()

    async def _hold_vote(self, last: Node) -> bool:
        """Returns whether a vote goes on, or has just made the turn."""
        tx, wait, settings = self._tx, self._wait, self._settings
        if wait.vote and not (wait.vote.ballots and settings.options_go == "vote"):
            why = (
                tr("options no longer go to one")
                if wait.vote.ballots
                else tr("its voters have left")
            )
            await vote_counting.call_off(tx, self._branch.id, wait, why)
        if not (vote := wait.vote):
            return False
        vote.opened_at = min(vote.opened_at, tx.now)
        due_at = vote.opened_at + settings.vote_seconds
        voters = {ballot.player_id for ballot in vote.ballots}
        awaited = [one for one in self._here if one.player_id not in voters]
        if vote.hurried or due_at <= tx.now or (self._here and not awaited):
            await vote_counting.count(tx, self._branch, last, vote)
            wait.vote = None
            await self._release(self.said if settings.turns != "in order" else [])
        else:
            await vote_counting.show(tx, self._branch, last, vote, awaited, due_at)
            self.due_at = due_at
            await self._ping(awaited, tr("There is a vote to cast."))
        return True

    async def _form(self, held: Sequence[Input]) -> None:
        match self._settings.turns:
            case "in order" if len(self._here) > 1:
                await self._in_order_or_paused(held)
            case "in rounds" if self.said:
                await self._in_rounds({said.player_id for said in (*held, *self.said)})
            case "after a quiet" if self.said:
                await self._after_a_quiet()
            case _:
                await self._release(self.said)

    async def _after_a_quiet(self) -> None:
        quiet = self._settings.quiet_seconds
        first, latest = await gathering.gathered_between(self._tx, self._branch.id)
        due_at = min(latest + quiet, first + quiet * LONGEST_TALK_QUIETS)
        # Words from the future mean that the clock has been set back.
        if self._wait.hurried or not latest <= self._tx.now < due_at:
            await self._release(self.said)
            return
        self.due_at = due_at
        if quiet > _QUIET_WORTH_A_LINE_SECONDS:
            await self._line("quiet", tr("Waiting for the table to fall quiet."))

    async def _in_rounds(self, spoken: set[PlayerId]) -> None:
        wait = self._wait
        done = spoken | set(wait.passed)
        awaited = [one for one in self._here if one.player_id not in done]
        names = all_of(one.name for one in awaited)
        if awaited and not (wait.hurried or self._is_late()):
            ready = [one.name for one in self._here if one.player_id in done]
            self.due_at = self._deadline()
            await self._line("round", tr("Waiting for {names}.", names=names), ready=ready)
            await self._ping(awaited, tr("The table is waiting for you."))
            return
        if awaited:
            await self._go_on_without(
                awaited,
                tr("A host moved things on, so the story goes on without {names}.", names=names)
                if wait.hurried
                else tr("Time is up, so the story goes on without {names}.", names=names),
            )
        await self._release(self.said)

    async def _in_order_or_paused(self, held: Sequence[Input]) -> None:
        """Anyone's new words end a pause. Those of a player who is not up still wait for a go."""
        tx = self._tx
        notice = await outbox.get_notice(tx, self._branch.notice_id)
        paused = bool(held or (notice and notice.kind == "steering"))
        early = notice.details.get(gathering.EARLY, ()) if notice else ()
        speakers = {said.player_id for said in self.said if said.id not in early}
        if paused and notice and speakers:
            await branches.touch(tx, self._branch.id, notice_id=None)
            order = await next_up(tx, self._head, self._wait, self.everyone)
            if held and order and order[0].player_id not in speakers:
                await self._release(held)
                return
            paused, early = False, ()
        await self._in_order(early, paused=paused)

    async def _in_order(self, early: Sequence[InputId], *, paused: bool) -> None:
        """No one is late while the story is `paused` by a cut, a retraction or a failure.

        The inputs that came `early` do not end the pause.
        """
        wait = self._wait
        order = await next_up(self._tx, self._head, wait, self.everyone)
        spoken = [said.player_id for said in self.said if wait.hurried or said.id not in early]
        waited_for = order and order[0].player_id == wait.up and wait.up not in spoken
        if waited_for and (wait.hurried or (not paused and self._is_late())):
            wait.passed.append((skipped := order.pop(0)).player_id)
            await self._go_on_without(
                [skipped],
                tr("A host moved things on, so the turn passes on from {name}.", name=skipped.name)
                if wait.hurried
                else tr("Time is up, so the turn passes on from {name}.", name=skipped.name),
            )
        if not order or order[0].player_id != wait.up:
            await self._drop_line()
            wait.up, wait.since, wait.hurried = order[0].player_id if order else None, None, False
        # Once everyone has passed, the table rests until anyone speaks.
        up = wait.up or next(iter(spoken), None)
        if up in spoken:
            others = {one.player_id for one in self._here} - {up}
            await self._release([said for said in self.said if said.player_id not in others])
        elif order:
            self.due_at = None if paused else self._deadline()
            wait.since = None if paused else wait.since
            await self._line(
                "order",
                tr("It is {name}'s turn.", name=order[0].name),
                then=order[1].name if order[1:] else "",
                kept=list(dict.fromkeys(said.name for said in self.said)),
            )
            await self._ping(order[:1], tr("It is your turn."))

    async def _await_chooser(self, last: Node) -> None:
        chooser = chooser_among(self._settings, self.everyone)
        if chooser and (await turns.read_turn(self._tx, last)).reply.options:
            await self._line("chooser", tr("{name} chooses.", name=chooser.name))
            await self._ping([chooser], tr("The choice is yours."))

    @property
    def _here(self) -> list[Member]:
        return [one for one in self.everyone if one.is_here]

    def _deadline(self) -> float:
        self._wait.since = min(self._wait.since or NEVER, self._tx.now)
        return self._wait.since + self._settings.round_seconds

    def _is_late(self) -> bool:
        return self._deadline() <= self._tx.now

    async def _release(self, said: Sequence[Input]) -> None:
        await inputs.set_status(self._tx, (one.id for one in said), "waiting")
        self.said = [one for one in self.said if one not in said]
        self._wait.since, self._wait.hurried = None, False

    async def _go_on_without(self, absent: Sequence[Member], text: str) -> None:
        """The line becomes the record of it."""
        tx, wait = self._tx, self._wait
        for one in () if wait.hurried else absent:
            missed = replace(one, missed=one.missed + 1)
            if missed.missed >= MAX_MISSED:
                missed = replace(missed, status="away", missed=0)
                text = sentences(
                    text,
                    tr(
                        "{name} has missed {max_missed} in a row, and is now away.",
                        name=one.name,
                        max_missed=MAX_MISSED,
                    ),
                )
            await roster.put_member(tx, self._branch.chat_id, missed)
            self.everyone[self.everyone.index(one)] = missed
        await table_notices.keep(
            tx, self._branch.id, wait.line_id, "table", text, view="late", open=False
        )
        wait.line_id = None

    async def _line(self, view: str, text: str, **details: object) -> None:
        details |= {"view": view, "due_at": self.due_at}
        self._wait.line_id = await table_notices.keep(
            self._tx, self._branch.id, self._wait.line_id, "table", text, **details
        )
        self._has_line = True

    async def _drop_line(self) -> None:
        await table_notices.retract(self._tx, self._branch.id, self._wait.line_id)
        self._wait.line_id = None

    async def _ping(self, awaited: Sequence[Member], text: str) -> None:
        """At most once between two turns, in a post of its own that is never edited or repeated."""
        ids = [m.player_id for m in awaited if m.ping and m.player_id not in self._wait.pinged]
        if ids:
            self._wait.pinged += ids
            await outbox.announce(self._tx, self._branch.id, "table", text, view="ping", pings=ids)
