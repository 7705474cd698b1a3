"""One turn of the co-author: rounds of calls, a checkpoint for each that changes, and an answer."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from engine.files import storable_text
from engine.locales import tr, tr_later
from engine.models.calls import Occasion
from engine.models.request import Completion, Message, ModelError, Request, Round, Usage
from engine.models.rounds import Ceiling, work
from engine.models.tools import named, run_call
from engine.play.core import Core
from engine.play.room.author_changes import documents_at, keep_changes
from engine.play.sitting import Sitting, sitting_for
from engine.prompt.forgotten import forgotten_at
from engine.prompt.templates import render
from engine.store.database import Tx
from engine.story import branches, chat_locales, chats, tree
from engine.story.settings import settings_for
from engine.story.tree import Node
from engine.writing import author
from engine.writing.author import checkpoints, conversation, prompting, proposals, rooms
from engine.writing.author.conversation import PURPOSE, Line
from engine.writing.author.rooms import Room
from engine.writing.author.tables import author_lines
from engine.writing.author.tools import TOOLS, Bench
from engine.writing.author.verdicts import Readers
from engine.writing.book.manuscript import Chapter, read_chapters

_CUT_OFF = "Error: this call was cut off, and was not carried out. Write less in one call."
_CHANGED = "Error: the documents were changed meanwhile, so nothing was saved. Read them again."
_AT_THE_LIMIT = tr_later(
    "The co-author reached its limit for one turn. Tell it to go on, if there is more."
)
_NO_MORE = tr_later("The co-author has finished, and had nothing to add.")
_STOPPED = tr_later("Stopped. What was changed so far is kept.")
_PROPOSED = {
    "waiting": "waits for an admin",
    "approved": "was approved and made",
    "declined": "was declined",
}


class Overtaken(Exception):
    """What the model has read was edited, deleted or forgotten, or its room has gone."""


@dataclass(slots=True)
class AuthorTurn:
    core: Core
    room: Room
    halt: asyncio.Event
    show: Callable[[], Awaitable[None]]
    said: list[Line]
    _sitting: Sitting = field(init=False)
    _readers: Readers = field(init=False)
    _budget: prompting.Budget = field(init=False)
    _messages: list[Message] = field(init=False)
    _played: tuple[Node, list[Chapter]] | None = None
    _doing: str = ""
    _working_id: int = 0
    _answer: Completion | None = None

    async def play(self, *, context_tokens: int) -> None:
        """Raises `PlayError`, or `Overtaken`. The checkpoints made before either are kept."""
        await self._prepare(context_tokens)
        await self._say_doing(tr("Thinking"))
        config, branch_id = self.core.config, self.room.branch_id
        ended = await work(self, Ceiling(config.tool_seconds, config.tool_tokens))
        assert self._answer is not None
        async with self.core.db.write() as tx:
            await self._hold(tx)
            if text := storable_text(self._answer.text).strip():
                await conversation.add_line(tx, branch_id, "answer", text)
            if self.halt.is_set():
                await conversation.add_line(tx, branch_id, "note", tr(_STOPPED))
            elif not ended or self._answer.finish != "stop":
                await conversation.add_line(tx, branch_id, "note", tr(_AT_THE_LIMIT))
            elif not text:
                await conversation.add_line(tx, branch_id, "note", tr(_NO_MORE))
            await conversation.mark_answered(tx, self.said, by=self._working_id)

    async def ask(self, rounds: Sequence[Round], *, may_call: bool) -> Completion:
        chat, settings = self._sitting.chat, self._sitting.settings
        request = Request(
            self._sitting.model,
            self._messages,
            self._budget.reply_tokens,
            reasoning=settings.reasoning,
            tools=[one.tool for one in TOOLS],
            rounds=prompting.rounds_that_fit(rounds, self._messages, self._budget),
            may_call=may_call,
        )
        occasion = Occasion(PURPOSE, chat.server_id, chat.id, self.said[-1].player_id, [])
        try:
            # Streamed, so that a long page is not taken for a stall.
            self._answer = await self.core.models.call(
                request, occasion, on_text=lambda _: None, halt=self.halt
            )
        except ModelError as error:
            if error.kind != "empty" or not rounds:
                raise
            self._answer = Completion("", "stop", Usage())
        return self._answer

    async def carry_out(self, answer: Completion) -> Sequence[str] | None:
        if self.halt.is_set() or not answer.calls:
            return None
        if first := named(TOOLS, answer.calls[0].name):
            await self._say_doing(tr(first.doing))
        # Broken JSON is mended, which would make half a page look like a whole one.
        cut = answer.finish != "stop"
        async with self.core.db.read() as tx:
            # Play may have gone on since the last round.
            if not (branch := await branches.get_branch(tx, self.room.branch_id)):
                raise Overtaken
            head = await tree.get_node(tx, branch.head_id)
            newest = await checkpoints.last_number(tx, head.chat_id)
        played = partial(self._chapters, head)
        documents = await documents_at(self.core, head, played)
        documents.public = self._readers == "anyone"
        bench = Bench(documents, self._readers, self._budget.page_tokens)
        calls = answer.calls[:-1] if cut else answer.calls
        results = [(await run_call(TOOLS, bench, call)).text for call in calls]
        async with self.core.db.write() as tx:
            await self._hold(tx)
            if documents.edits and newest != await checkpoints.last_number(tx, head.chat_id):
                return [_CHANGED for _ in answer.calls]
            names = ", ".join(dict.fromkeys(one.name for one in self.said))
            message = "; ".join(dict.fromkeys(bench.reasons)) or self.said[-1].text
            by = f"Co-author, for {names}"
            await keep_changes(tx, self.room.branch_id, documents, by=by, message=message)
        return [*results, *[_CUT_OFF] * cut]

    async def _prepare(self, context_tokens: int) -> None:
        core, branch_id = self.core, self.room.branch_id
        async with core.db.read() as tx:
            if not (branch := await branches.get_branch(tx, branch_id)):
                raise Overtaken
            chat = await chats.get_chat(tx, branch.chat_id)
            settings = await settings_for(tx, chat.server_id, chat)
            self._sitting = sitting = await sitting_for(
                core, tx, chat, settings, age_restricted=branch.age_restricted
            )
            head = await tree.get_node(tx, branch.head_id)
            known = (await forgotten_at(tx, head)).from_text
            standing = {one.number for one in await checkpoints.history_at(tx, head)}
            earlier = [
                (line, known(await self._told(tx, line, standing)))
                for line in await conversation.remembered(tx, branch_id)
            ]
        self._readers = "one player" if chat.direct else "hosts" if self.room.private else "anyone"
        about = {"character": sitting.card.speaker, "content": sitting.content_rule}
        rules = render(author.__name__, "coauthor", readers=self._readers, **about)
        thinking = core.models.provider.reasoning_allowance(sitting.model, settings.reasoning)
        self._budget = prompting.budget_for(
            rules, context_tokens=context_tokens, thinking_tokens=thinking
        )
        self.said = prompting.that_fit(self.said, self._budget)
        asked = [f"{one.name}: {one.text}" for one in self.said]
        self._messages = prompting.messages_for(rules, earlier, asked, self._budget)

    async def _told(self, tx: Tx, line: Line, standing: set[int]) -> str:
        if line.kind == "checkpoint":
            undone = "" if line.subject in standing else " It was rolled back with the story."
            paths = line.text or "documents"
            return f"[Checkpoint {line.subject}, by {line.name}, changed {paths}.{undone}]"
        if line.kind == "proposal":
            one = await proposals.get_proposal(tx, self._sitting.chat.id, line.subject)
            path = "the library" if one.state == "withdrawn" else one.path
            return f"[A change to {path} {_PROPOSED.get(one.state, 'has lapsed')}.]"
        return f"{line.name}: {line.text}" if line.kind == "said" and line.text else line.text

    async def _chapters(self, head: Node) -> list[Chapter]:
        if self._played is None or self._played[0].id != head.id:
            self._played = (head, await read_chapters(self.core.db.read, head))
        return self._played[1]

    async def _hold(self, tx: Tx) -> None:
        chat = self._sitting.chat
        if await chats.held_edition(tx, chat.id) != chat.edition:
            raise Overtaken
        room = await rooms.room_of(tx, self.room.branch_id)
        waiting = await conversation.unanswered(tx, self.room.branch_id)
        same_words = {(one.id, one.text) for one in waiting} >= {(i.id, i.text) for i in self.said}
        if not (room and room.is_open and room.place_id == self.room.place_id and same_words):
            raise Overtaken

    async def _say_doing(self, doing: str) -> None:
        if doing == self._doing:
            return
        lines, branch_id = author_lines.c, self.room.branch_id
        async with self.core.db.write() as tx:
            await self._hold(tx)
            if self._doing:
                own = (lines.branch_id == branch_id, lines.kind == "working")
                text = await chat_locales.for_branch(tx, branch_id, doing)
                await conversation.redraw(tx, *own, text=text)
            else:
                self._working_id = await conversation.add_line(tx, branch_id, "working", doing)
        self._doing = doing
        await self.show()
