"""What a place should show. A front end draws it, and records the messages that it used."""

from dataclasses import dataclass, replace

import sqlalchemy as sa

from engine.cards import library
from engine.cards.picture import narrator_picture
from engine.locales import Locale, ready
from engine.play.core import Core
from engine.play.stage import Spoken
from engine.store.database import Tx
from engine.story import branches, chats, gathering, inputs, outbox, posts, tree, turns
from engine.story.branches import Branch
from engine.story.ids import BranchId, PlaceId
from engine.story.inputs import Input
from engine.story.outbox import Notice
from engine.story.posts import Post, PostKind, PostStatus
from engine.story.tables import nodes
from engine.story.tables import posts as rows
from engine.story.tree import Node
from engine.story.turns import Part, Reply, Turn

# After a load or an undo, at most this many missing replies are posted again.
MAX_REPOSTED_TURNS = 10

# These find a place's posts by the parameters `place`, `branch` and `at_depth`.
_IN_PLACE = rows.c.place_id == sa.bindparam("place")
_LIVE = rows.c.status == "live"
_DOOMED = rows.c.status == "doomed"
# Given plain values, `in_` would write out its SQL again on every run.
_SHOWING = rows.c.status.in_([sa.literal("live"), sa.literal("settled")])
_HERE = sa.and_(rows.c.branch_id == sa.bindparam("branch"), _IN_PLACE, _SHOWING)
_FROM_DEPTH = rows.c.depth >= sa.bindparam("at_depth")
_ANY_POST = sa.select(rows.c.id).where(_HERE).limit(1)
_DOOM_DEEPER = (
    rows.update().where(_HERE, rows.c.depth > sa.bindparam("at_depth")).values(status="doomed")
)

_SHOWN = nodes.alias("shown")
# True of a turn that has posts, showing it or another take of it.
_HAS_POSTS = sa.exists().where(
    _HERE,
    rows.c.kind == "reply",
    rows.c.depth == nodes.c.depth,
    rows.c.node_id == _SHOWN.c.id,
    sa.func.coalesce(_SHOWN.c.take_of, _SHOWN.c.id)
    == sa.func.coalesce(nodes.c.take_of, nodes.c.id),
)
_BEFORE_TURN = nodes.c.turn_number < sa.bindparam("number")


@dataclass(frozen=True, slots=True)
class Controls:
    """The last reply's buttons. It is take `take` of `takes`, counted from 1."""

    take: int
    takes: int
    adventure: bool = False


@dataclass(frozen=True, slots=True)
class ShownReply:
    turn: Turn
    spoken: tuple[Spoken, ...]
    """Each part, with its speaker's picture."""
    controls: Controls | None


@dataclass(frozen=True, slots=True)
class Item:
    """One thing to draw, in the posts that it already has and as many more as it needs."""

    content: ShownReply | Input | Notice
    posts: list[Post]
    like: Post
    """How its posts are to be recorded, but for their ids and digests."""
    locale: Locale = "en"


@dataclass(frozen=True, slots=True)
class Screen:
    branch: Branch | None
    items: list[Item]
    doomed: list[Post]
    """To be deleted. Newest first, as those are the ones in view."""


async def screen(core: Core, place_id: PlaceId) -> Screen:
    """Lists what may have changed, in order, and dooms the posts that no longer belong."""
    async with core.db.write() as tx:
        branch = await branches.branch_at(tx, place_id)
        plan = _Plan(core, tx, place_id, branch)
        current = await plan.current(branch) if branch else []
        items = [*await plan.at_rest(current), *current]
        doomed = await posts.find_posts(tx, _IN_PLACE, _DOOMED, place=place_id)
    if plan.locale != "en":
        await ready(plan.locale)
        items = [replace(item, locale=plan.locale) for item in items]
    return Screen(branch, items, doomed[::-1])


async def record_posts(core: Core, drawn: list[Post]) -> None:
    if not drawn:
        return
    async with core.db.write() as tx:
        for post in drawn:
            await posts.put_post(tx, post)
            if post.kind == "notice" and post.subject_id:
                await outbox.mark_posted(tx, post.subject_id)


async def forget_post(core: Core, post: Post) -> None:
    async with core.db.write() as tx:
        await tx.run(rows.delete().where(rows.c.message_id == post.message_id))


async def mark_drawn(core: Core, drawn: Screen) -> None:
    """A place with a draft in it stays out of date, so that a restart clears the draft away."""
    if drawn.branch and drawn.branch.id not in core.drafts:
        async with core.db.write() as tx:
            await branches.mark_shown(tx, drawn.branch)


class _Plan:
    def __init__(self, core: Core, tx: Tx, place_id: PlaceId, branch: Branch | None) -> None:
        self._core, self._tx, self._place_id, self._branch = core, tx, place_id, branch
        self._cards: dict[int, library.StoredCard] = {}
        self.locale: Locale = "en"

    async def current(self, branch: Branch) -> list[Item]:
        tx = self._tx
        here = {"branch": branch.id, "place": self._place_id}
        head = await tree.get_node(tx, branch.head_id)
        last = await tree.last_turn(tx, head)
        in_place = await posts.find_posts(tx, _IN_PLACE, _LIVE, place=self._place_id)
        unsettled = [post for post in in_place if post.branch_id == branch.id]
        kept = None
        # For a new branch, the search would go back through its whole past.
        if unsettled or await tx.value(_ANY_POST, **here):
            kept = await tree.nearest(tx, last, _HAS_POSTS, **here)
        depth = kept.depth if kept else -1
        deepest = await posts.find_posts(tx, _HERE, _FROM_DEPTH, **here, at_depth=depth)
        at_kept = [post for post in deepest if post.depth == depth]
        if at_kept != deepest:
            await tx.run(_DOOM_DEEPER, **here, at_depth=depth)

        due = [last]
        if kept and kept.id == last.parent_id:
            due = [kept, last]
        elif kept and kept != last:
            number = max(kept.turn_number, last.turn_number - MAX_REPOSTED_TURNS)
            first = await tree.nearest(tx, last, _BEFORE_TURN, number=number)
            line = await tree.line(tx, last, from_depth=first.depth + 1 if first else 0)
            due = [kept, *(n for n in line if n.kind == "turn" and n.turn_number > number)]

        waiting = await inputs.unanswered(tx, branch.id)
        chat = await chats.get_chat(tx, branch.chat_id)
        self.locale = chat.speaks
        playable = not waiting and not chat.paused
        if branch.wait_due_at is not None:
            waiting += await gathering.gathered(tx, branch.id)
        adventure = chat.settings.get("style") == "adventure"
        loose = [post for post in unsettled if post.depth is None]
        await self._doom_fallen_notices(at_kept, head)
        echoes = {post.subject_id: post for post in loose if post.kind == "echo"}

        def echo(said: Input, node: Node | None) -> Item:
            like = self._like(branch.id, "echo", "settled" if node else "live", node, said.id)
            return Item(said, [echoes.pop(said.id)] if said.id in echoes else [], like)

        unposted, of_last = await outbox.due(tx, branch.id, last)
        placed = {post.subject_id for post in at_kept if post.kind == "notice"}
        items = []
        for node in due:
            turn = await turns.read_turn(tx, node)
            own = []
            if node == kept:
                own = [post for post in at_kept if post.kind == "reply"]
                own = [await self._signed(post) for post in own] if chat.ensemble else own
            else:
                items += [echo(said, node) for said in turn.inputs if said.kind in inputs.ECHOED]
            # A draft's posts would be above whatever must first be posted afresh.
            if node == last and all(item.posts for item in items):
                own += [post for post in loose if post.kind == "draft"]
            live = playable and node == last
            items.append(await self._reply(branch.id, turn, own, live=live, adventure=adventure))
            if node == last or not any(post.node_id == node.id for post in own):
                for notice in of_last if node == last else await outbox.of_take(tx, node.id):
                    if notice.id not in placed and not notice.details.get("retracted"):
                        placed.add(notice.id)
                        items.append(self._notice(branch, notice))
        items += [echo(said, None) for said in waiting if said.kind in inputs.ECHOED]
        for post in echoes.values():
            await posts.put_post(tx, replace(post, status="doomed"))

        before: list[Item] = []
        after: list[Item] = []
        for notice in (one for one in unposted if one.id not in placed):
            live = notice.id == branch.notice_id
            if (notice.kind == "failure" and not live) or not await outbox.stands(tx, notice, head):
                await outbox.mark_posted(tx, notice.id)
                continue
            (before if notice.kind == "opening" else after).append(self._notice(branch, notice))
        return [*before, *items, *after]

    def _notice(self, branch: Branch, notice: Notice) -> Item:
        live = notice.id == branch.notice_id or notice.details.get("open")
        like = self._like(branch.id, "notice", "live" if live else "settled", None, notice.id)
        return Item(notice, [], replace(like, depth=notice.details.get("after_depth")))

    async def _doom_fallen_notices(self, after_turn: list[Post], head: Node) -> None:
        """The turn stays, but its take, or the day's end that followed it, may not."""
        tx = self._tx
        for post in (post for post in after_turn if post.kind == "notice"):
            notice = await outbox.get_notice(tx, post.subject_id)
            if notice and not await outbox.stands(tx, notice, head):
                await posts.put_post(tx, replace(post, status="doomed"))

    async def at_rest(self, current: list[Item]) -> list[Item]:
        """The other posts that still have buttons, and should lose them."""
        tx, branch = self._tx, self._branch
        taken = {post.message_id for item in current for post in item.posts}
        live = await posts.find_posts(tx, _IN_PLACE, _LIVE, place=self._place_id)
        live = [post for post in live if post.message_id not in taken]
        items = []
        for node_id in dict.fromkeys(post.node_id for post in live if post.kind == "reply"):
            own = [post for post in live if post.kind == "reply" and post.node_id == node_id]
            turn = await turns.read_turn(tx, await tree.get_node(tx, node_id))
            items.append(await self._reply(own[0].branch_id, turn, own, live=False))
        for post in (post for post in live if post.kind != "reply"):
            notice = await outbox.get_notice(tx, post.subject_id) if post.kind == "notice" else None
            if notice and branch and notice.id == branch.notice_id:
                continue
            if notice and notice.kind != "failure" and not notice.details.get("retracted"):
                status: PostStatus = "live" if notice.details.get("open") else "settled"
                like = self._like(post.branch_id, "notice", status, None, notice.id)
                items.append(Item(notice, [post], replace(like, depth=post.depth)))
            else:
                await posts.put_post(tx, replace(post, status="doomed"))
        return items

    async def _reply(
        self,
        branch_id: BranchId,
        turn: Turn,
        own: list[Post],
        *,
        live: bool,
        adventure: bool = False,
    ) -> Item:
        tx, node = self._tx, turn.node
        spoken = [
            Spoken(part.speaker, await self._picture(part, turn.reply), part.text)
            for part in turn.reply.parts
        ]
        controls = None
        if live:
            takes = await tree.takes(tx, node.parent_id, node.first_take)
            controls = Controls(takes.index(node) + 1, len(takes), adventure)
        like = self._like(branch_id, "reply", "live" if live else "settled", node, None)
        return Item(ShownReply(turn, tuple(spoken), controls), own, like)

    async def _signed(self, post: Post) -> Post:
        """A post that does not say whose it is was made when each reply had one speaker."""
        if post.speaker is not None or post.kind != "reply":
            return post
        turn = await turns.read_turn(self._tx, await tree.get_node(self._tx, post.node_id))
        return replace(post, speaker=turn.reply.parts[0].speaker)

    async def _picture(self, part: Part, reply: Reply) -> bytes | None:
        if not (card_id := part.card_id):
            narrated = reply.audience is not None or reply.origin == "narration"
            return narrator_picture() if narrated else None
        if card_id not in self._cards:
            self._cards[card_id] = await library.get_card(self._tx, card_id)
        cards = self._core.cards
        picture_of = cards.picture if reply.audience is None else cards.face
        return await picture_of(self._tx, self._cards[card_id])

    def _like(
        self,
        branch_id: BranchId,
        kind: PostKind,
        status: PostStatus,
        node: Node | None,
        subject_id: int | None,
    ) -> Post:
        if self._branch is None or self._branch.id != branch_id:
            status = "retired"
        node_id, depth = (node.id, node.depth) if node else (None, None)
        return Post(branch_id, self._place_id, "", None, kind, status, node_id, depth, subject_id)
