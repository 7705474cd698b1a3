"""Shows a branch in a terminal, where what has been printed cannot be taken back."""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.cli.display import Display, GrowingReply
from bot.commands import chapters
from bot.commands.echoes import echo_line
from bot.commands.notices import notice_view
from bot.commands.options import in_words
from engine.outages import Outage
from engine.play import screen
from engine.play.core import Core
from engine.play.screen import Item, ShownReply
from engine.play.stage import Draft, Spoken
from engine.prompt.panels import added_to
from engine.story.ids import PlaceId
from engine.story.inputs import Input
from engine.story.outbox import Notice
from engine.story.turns import Turn

_ENDINGS = {
    "length": "It ran out of room: `/continue` goes on.",
    "cut": "It was cut short: `/continue` goes on.",
    "stopped": "Stopped: `/continue` goes on.",
    "repeat": "This repeats an earlier reply: `/swipe` writes another.",
}
_WAYS_ON = {
    "failure": "`/retry` tries again.",
    "steering": "`/retry` writes another reply, or just play on.",
    "lore": "`/approve` accepts this, `/approve decline:yes` turns it down, or just play on.",
    "outline": "`/day begin` sets the scene, or just play.",
}


@dataclass(slots=True)
class _Streamed:
    """How much of a draft is on the screen."""

    draft: Draft
    printed: list[Spoken]
    growing: GrowingReply | None = None
    """The part after those, once it has begun."""

    def catch_up(self, display: Display, finished: Sequence[Spoken]) -> None:
        for part in finished[len(self.printed) :]:
            if self.growing:
                self.growing.end(added_to(self.draft.so_far, part.text))
            else:
                display.speaker(part.speaker, "")
                display.story(part.text)
            self.printed.append(part)
            self.growing = None


class TerminalStage:
    core: Core

    def __init__(self, display: Display, place_id: PlaceId) -> None:
        self._display, self._place_id = display, place_id
        self._lock = asyncio.Lock()
        self._last_printed: Turn | None = None
        self._streamed: _Streamed | None = None
        self.live: ShownReply | None = None
        """The reply that can be answered."""
        self.notice: Notice | None = None
        """The notice whose Retry or Undo works."""

    async def show(self, place_id: PlaceId) -> None:
        if place_id == self._place_id:
            async with self._lock:
                await self._redraw()

    async def apologise(self, place_id: PlaceId, outage: Outage) -> None:
        """The log is on this same screen, and has said it."""

    async def stream(self, place_id: PlaceId, draft: Draft) -> None:
        """A transcript gets only finished replies."""
        if place_id != self._place_id or not self._display.styled:
            return
        async with self._lock:
            # Once the draft is done the redraw may hold its reply, which is then simply printed.
            await self._redraw()
            if draft.done.is_set():
                return
            remark = "continued" if draft.so_far else "new take" if draft.replaces else ""
            self._streamed = streamed = _Streamed(
                draft, list(draft.earlier) if draft.so_far else []
            )
            streamed.catch_up(self._display, draft.earlier)
            await self._follow(streamed, remark)
            while not draft.done.is_set():
                draft.changed.clear()
                streamed.catch_up(self._display, draft.earlier)
                # Whoever turns out to have nothing to say leaves no heading behind.
                await (self._follow(streamed, "") if draft.text else draft.changed.wait())

    async def _follow(self, streamed: _Streamed, remark: str) -> None:
        """Print one speaker's part as it grows, until the next begins or the reply is done."""
        draft = streamed.draft
        self._display.speaker(draft.speaker, remark)
        with GrowingReply(self._display) as growing:
            streamed.growing = growing
            while not draft.done.is_set() and len(draft.earlier) == len(streamed.printed):
                draft.changed.clear()
                growing.grow(added_to(draft.so_far, draft.text), draft.doing)
                await draft.changed.wait()

    async def _redraw(self) -> None:
        wanted = await screen.screen(self.core, self._place_id)
        for item in wanted.items:
            self._draw(item)
        self._abandon_stream()
        if self.notice and not (wanted.branch and wanted.branch.notice_id == self.notice.id):
            self.notice = None
        replies = [item.content for item in wanted.items if isinstance(item.content, ShownReply)]
        before, self.live = self.live, next((one for one in replies if one.controls), None)
        if self.live and not (before and before.turn == self.live.turn):
            self._offer(self.live)
        if wanted.branch is None:
            self._last_printed = None

        for post in wanted.doomed:
            await screen.forget_post(self.core, post)
        drawn = []
        for item in wanted.items:
            made_up = item.posts[0].message_id if item.posts else f"line-{secrets.token_hex(12)}"
            if [post := replace(item.like, message_id=made_up)] != item.posts:
                drawn.append(post)
        await screen.record_posts(self.core, drawn)
        await screen.mark_drawn(self.core, wanted)

    def _draw(self, item: Item) -> None:
        content = item.content
        printed = [post for post in item.posts if post.place_id == self._place_id]
        if isinstance(content, ShownReply):
            node = content.turn.node
            if not any(post.node_id == node.id for post in printed):
                self._reply(content)
        elif printed:
            return
        elif isinstance(content, Input):
            if not (self._last_printed and content in self._last_printed.inputs):
                self._display.note(echo_line(content))
        else:
            self._notice(content, live=item.like.status == "live")

    def _reply(self, shown: ShownReply) -> None:
        turn, before = shown.turn, self._last_printed
        self._last_printed = turn
        # A branch that opens in place begins with the reply that is just above.
        if before and (before.node, before.reply) == (turn.node, turn.reply):
            return
        if self._streamed:
            self._streamed.catch_up(self._display, shown.spoken)
            if not self._streamed.growing:
                self._streamed = None
            return
        remark, spoken = "", list(shown.spoken)
        if before and _continues(turn, before):
            added = added_to(before.reply.text, turn.reply.text)
            remark, spoken = "continued", [replace(spoken[-1], text=added)]
        elif shown.controls and shown.controls.takes > 1:
            remark = f"take {shown.controls.take} of {shown.controls.takes}"
        for number, part in enumerate(spoken):
            self._display.speaker(part.speaker, "" if number else remark)
            if turn.reply.text:
                self._display.story(part.text)
            else:
                self._display.note("Say something to begin.")

    def _offer(self, shown: ShownReply) -> None:
        self._display.options([in_words(option) for option in shown.turn.reply.options])
        if ending := _ENDINGS.get(shown.turn.reply.finish):
            self._display.note(ending)

    def _notice(self, notice: Notice, *, live: bool) -> None:
        self._abandon_stream()
        view = notice_view(notice, live=live)
        if live and not notice.details.get("open"):
            self.notice = notice
        if view.buttons:
            view = replace(view, footer=f"{view.footer}\n{_ways_on(notice)}".strip())
        self._display.view(view, style="" if view.title else "yellow")

    def _abandon_stream(self) -> None:
        if self._streamed:
            (self._streamed.growing or GrowingReply(self._display)).abandon()
            self._streamed = None


def _ways_on(notice: Notice) -> str:
    """The commands that stand for a notice's buttons."""
    if notice.kind == "chapter":
        return chapters.ways_on(notice)
    if "left" in notice.details:
        return "`/undo` takes this back."
    if notice.kind != "evening":
        return _WAYS_ON.get(notice.kind, "")
    day = notice.details["day"]
    waiting = not (notice.details["mid_scene"] or notice.details["begun"])
    begin = f" `/day begin` opens day {day + 1}." if waiting else ""
    return f"`/day diary {day}` has your diary, and `/day show {day}` the whole day.{begin}"


def _continues(turn: Turn, before: Turn) -> bool:
    return (
        turn.reply.origin == "continue"
        and turn.node.first_take == before.node.first_take
        and turn.reply.text.startswith(before.reply.text)
    )
