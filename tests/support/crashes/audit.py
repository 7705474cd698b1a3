"""Compares what players sent, what the database holds and what Discord shows."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sa

from engine.store.database import Database, Tx
from engine.story import branches, posts, tables, tree, turns
from engine.story.turns import Turn
from tests.support.crashes.troupe import MARK, Troupe, marks_in
from tests.support.loopback import Channel


@dataclass
class _Stored:
    """Of one place."""

    line: list[Turn]
    undone: list[Turn]
    """On the lines that rollbacks left."""
    days: int
    inputs: list
    notices: list
    posts: list[posts.Post]
    at_rest: bool


def audit(troupe: Troupe, patience_seconds: float = 30) -> list[str]:
    """What is still wrong once the bot has had so long to put it right."""
    until = time.monotonic() + patience_seconds
    while True:
        troupe.discord.wait_until_quiet(0.15)
        stored = asyncio.run(_read_all(troupe))
        faults = [
            f"{place.name or 'DM'}: {fault}"
            for place, facts in zip(troupe.places, stored, strict=True)
            for fault in (*_in_story(troupe, place, facts), *_on_screen(place, facts))
        ]
        if not faults or time.monotonic() > until:
            return faults + [f"the reply with {mark} showed twice" for mark in troupe.twins]
        time.sleep(0.2)


def _in_story(troupe: Troupe, place: Channel, stored: _Stored) -> Iterator[str]:
    if not stored.at_rest:
        yield "work is unfinished"
    played = Counter(said.id for turn in stored.line for said in turn.inputs)
    every_turn = (*stored.undone, *stored.line)
    turn_of = {said.id: turn.node.first_take for turn in every_turn for said in turn.inputs}
    for row in stored.inputs:
        if row.status != "played" or row.id not in turn_of:
            yield f"“{row.text}” is {row.status}, and in no turn"
        elif played[row.id] > 1:
            yield f"“{row.text}” was played {played[row.id]} times"
    texts = Counter(row.text for row in stored.inputs)
    for said in troupe.said:
        if said.channel is place and texts[said.content] != 1:
            yield f"“{said.content}” is stored {texts[said.content]} times"
    by_text = {row.text: turn_of.get(row.id) for row in stored.inputs}
    for group in troupe.together:
        if group[0].channel is place and len({by_text.get(one.content) for one in group}) > 1:
            yield f"“{group[0].content}” and what followed it were answered apart"
    order = [said.text for turn in stored.line for said in turn.inputs if said.kind == "message"]
    if order != [one.content for one in troupe.said if one.content in order]:
        yield "messages were played out of order"
    for turn in stored.line[1:]:
        if len(MARK.findall(turn.reply.text)) not in (6, 75):
            yield f"turn {turn.node.turn_number} holds part of a reply"
    cards = sum(notice.kind == "evening" for notice in stored.notices)
    if cards < stored.days:
        yield f"{stored.days} days have ended, with {cards} evening cards"


def _on_screen(place: Channel, stored: _Stored) -> Iterator[str]:
    showing = place.posts
    wanted = [mark for turn in stored.line for mark in MARK.findall(turn.reply.text)]
    shown = [mark for post in showing for mark in marks_in(post)]
    if shown != wanted:
        extra, lacking = Counter(shown) - Counter(wanted), Counter(wanted) - Counter(shown)
        yield f"shows {list(extra)[:3]} too often, and {list(lacking)[:3]} not at all"
    if any(post.is_draft or "Writing…" in post.content for post in showing):
        yield "a half-written reply is showing"
    if (live := sum(post.ends_a_reply for post in showing)) != 1:
        yield f"{live} replies have buttons"
    recorded = {int(post.message_id) for post in stored.posts}
    for post in showing:
        if post.id not in recorded and post.id > min(recorded, default=0):
            yield f"a post was never recorded: {post.text[:60]!r}"
    if gone := recorded - {post.id for post in showing}:
        yield f"{len(gone)} recorded posts are not showing"
    subjects = Counter((p.kind, p.subject_id) for p in stored.posts if p.subject_id)
    yield from (
        f"{kind} {n} has {count} posts" for (kind, n), count in subjects.items() if count > 1
    )


async def _read_all(troupe: Troupe) -> list[_Stored]:
    db = await Database.open(troupe.bot.database_url)
    try:
        async with db.read() as tx:
            return [await _read(tx, str(place.id)) for place in troupe.places]
    finally:
        await db.close()


async def _read(tx: Tx, place_id: str) -> _Stored:
    branch = await branches.branch_at(tx, place_id)

    async def own(table: sa.Table) -> list:
        return list(await tx.rows(table.select().filter_by(branch_id=branch.id)))

    async def line_to(node_id: int) -> list[Turn]:
        return await turns.read_turns(tx, await tree.get_node(tx, node_id), from_depth=0)

    notices = await own(tables.outbox)
    left = [notice.details["left"] for notice in notices if notice.kind == "rollback"]
    head = await tree.get_node(tx, branch.head_id)
    return _Stored(
        line=await line_to(head.id),
        undone=[turn for node_id in left for turn in await line_to(node_id)],
        days=sum(node.kind == "day_end" for node in await tree.line(tx, head, from_depth=0)),
        inputs=await own(tables.inputs),
        notices=notices,
        posts=await posts.find_posts(tx, tables.posts.c.place_id == place_id),
        at_rest=branch.version == branch.shown_version and branch.writing_since is None,
    )
