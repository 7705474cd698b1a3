"""The simplest front end: each place is a list of messages, drawn from `engine.play.screen`."""

import uuid
from collections import defaultdict
from dataclasses import dataclass, replace

from engine.config import Config
from engine.locks import Locks
from engine.play import screen
from engine.play.engine import Engine
from engine.play.screen import Controls, Item, ShownReply
from engine.play.seat import Seat
from engine.play.stage import Draft
from engine.story.outbox import Notice
from engine.story.posts import Post
from tests.support.clock import Clock


@dataclass(frozen=True)
class Message:
    kind: str
    text: str
    node_id: int | None = None
    controls: Controls | None = None
    button: str | None = None
    """The kind of a notice whose button still works."""
    notice: Notice | None = None


class ListStage:
    """It outlives an engine, as Discord outlives the bot."""

    engine: Engine

    def __init__(self) -> None:
        self._places: dict[str, dict[str, Message]] = defaultdict(dict)
        self._locks = Locks()

    def twin(self) -> "ListStage":
        """The same places, as another process sees them: it shares no lock with this one."""
        other = ListStage()
        other._places = self._places
        return other

    async def start_engine(self, config: Config, clock: Clock | None = None) -> Engine:
        self.engine = await Engine.open(config, self, clock=clock or Clock())
        await self.engine.resume(self._places.__contains__)
        return self.engine

    async def messages(self, place_id: str) -> list[Message]:
        async with self._locks[place_id]:
            return list(self._places[place_id].values())

    async def show(self, place_id: str) -> None:
        async with self._locks[place_id]:
            await self._redraw(place_id)

    async def apologise(self, place_id: str, outage: str) -> None:
        """A list shows only the story."""

    async def stream(self, place_id: str, draft: Draft) -> None:
        async with self._locks[place_id]:
            items = await self._redraw(place_id)
            last = [item for item in items if isinstance(item.content, ShownReply)][-1]
            like = replace(last.like, kind="draft", status="live", node_id=None, depth=None)
            await self._draw(Message("draft", "…"), [], like)
        await draft.done.wait()

    async def _redraw(self, place_id: str) -> list[Item]:
        wanted = await screen.screen(self.engine, place_id)
        await self._delete(wanted.doomed)
        for item in wanted.items:
            await self._draw(_message(item), item.posts, item.like)
        await screen.mark_drawn(self.engine, wanted)
        return wanted.items

    async def _draw(self, message: Message, posts: list[Post], like: Post) -> None:
        post = replace(like, message_id=posts[0].message_id if posts else uuid.uuid4().hex)
        if [post] != posts[:1]:
            await screen.record_posts(self.engine, [post])
        self._places[post.place_id][post.message_id] = message
        await self._delete(posts[1:])

    async def _delete(self, posts: list[Post]) -> None:
        for post in posts:
            self._places[post.place_id].pop(post.message_id, None)
            await screen.forget_post(self.engine, post)


def _message(item: Item) -> Message:
    content, like = item.content, item.like
    if isinstance(content, ShownReply):
        return Message("reply", content.turn.reply.text, like.node_id, content.controls)
    live = like.kind == "notice" and like.status == "live"
    notice = content if isinstance(content, Notice) else None
    return Message(like.kind, content.text, button=content.kind if live else None, notice=notice)


def host_at(place_id: str, *, name: str = "Ada", event_id: str | None = None) -> Seat:
    return Seat(
        place_id=place_id,
        player_id=name.lower(),
        name=name,
        servers=("server",),
        event_id=event_id,
        manages_server=True,
    )
