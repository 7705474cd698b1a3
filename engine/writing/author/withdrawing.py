"""Taking out of author mode what quotes the words that have been taken out of the story."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import sqlalchemy as sa

from engine.models.call_texts import forget_texts
from engine.names import counted, shorten
from engine.prompt.forgotten import Forgotten
from engine.prompt.sentences import pieces
from engine.store.database import Tx
from engine.story import tree
from engine.story.ids import ChatId, NodeId
from engine.story.tables import branches, nodes
from engine.story.tree import Node
from engine.story.turns import read_turn
from engine.writing.author import conversation, proposals
from engine.writing.author.aligning import are_alike
from engine.writing.author.checkpoints import Change, Checkpoint, notes_in, whole_history
from engine.writing.author.contents import digest_of, erase_unused, keep_texts, texts_at
from engine.writing.author.conversation import PURPOSE
from engine.writing.author.played import Before, played_between, played_text, words_at
from engine.writing.author.rebasing import rebased
from engine.writing.author.removed import removed_from, struck
from engine.writing.author.rooms import Room
from engine.writing.author.standing import among_descendants, standing_texts
from engine.writing.author.tables import author_changes as changes
from engine.writing.author.tables import author_checkpoints as checkpoints
from engine.writing.author.tables import author_lines as lines
from engine.writing.author.tables import author_proposals, author_rooms
from engine.writing.book.language import Words

_ROOMS = (
    author_rooms.select()
    .join_from(author_rooms, branches)
    .where(branches.c.chat_id == sa.bindparam("chat_id"))
)
_STRUCK = (
    "Words were taken out of turn {turn} of the story. What quoted or restated them is struck, in"
    " every version: {places}. The rest is as it was."
)
_OUTDATED = (
    "Turn {turn} of the story was changed, and {places} tells it in the co-author's own words."
    " Those stay, so they may be out of date."
)
_PLACES_LENGTH = 800

_Versions = dict[Change, list[str]]
"""The old and the new text of each change, and for a chapter the played one."""
_Lost = set[tuple[str, str]]
"""Sentences that were written in author mode, each with its path."""


async def withdraw_authoring(
    tx: Tx, chat_id: ChatId, turns: Sequence[Node], before: Before
) -> None:
    """One statement, in a chat that has had no co-author."""
    if not (rooms := await tx.all(Room, _ROOMS, chat_id=chat_id)):
        return
    await forget_texts(tx, chat_id, purposes=[PURPOSE])
    ids, words, told = [one.id for one in turns], await words_at(tx, turns[0]), []
    for was in (before.turns[one] for one in ids if one in before.turns):
        now = await read_turn(tx, was.node)
        now = replace(now, reply=replace(now.reply, parts=())) if before.retracted else now
        told.append((played_text([was], words), played_text([now], words)))
    removed = await asyncio.to_thread(removed_from, told)
    forgotten = Forgotten(((before.forgotten, ()),) if before.forgotten else ())
    since = await tx.value(sa.select(sa.func.min(nodes.c.created_at)).where(nodes.c.id.in_(ids)))
    history = [one for one in await whole_history(tx, chat_id) if not one.of_library]
    later = [one for one in history if one.created_at >= since]
    below = await among_descendants(tx, ids, checkpoints.c.made_on, chat_id)
    every = bool(removed or forgotten)
    versions, lost, outdated = await _versions(tx, turns, later, words, every=every)
    if removed or forgotten:
        heirs = [one for one in later if one.made_on in below]
        room_ids = [one.branch_id for one in rooms]
        talk = (lines.c.branch_id.in_(room_ids), lines.c.created_at >= since)
        # An answer may have put it in any words. Its post stays, as the story's replies do.
        await tx.run(lines.update().where(*talk, lines.c.kind == "answer").values(text=""))
        said = await conversation.find_lines(tx, *talk, kind="said")
        asked = author_proposals.select().filter_by(chat_id=chat_id)
        asked = asked.where(author_proposals.c.created_at >= since)
        proposed = await tx.all(proposals.Proposal, asked)
        written = [versions[change] for one in heirs for change in one.changes]
        written += [[one.old_text, one.new_text] for one in proposed]
        labels = [*(one.text for one in said), *(one.message for one in heirs)]
        labels += [one.message for one in proposed]
        labels += [_name(change.path) for one in heirs for change in one.changes]
        labels += [_name(one.path) for one in proposed if not one.old_text]
        added = await asyncio.to_thread(_added, [*written, *(["", one] for one in labels)])
        suspects = await asyncio.to_thread(_those, removed.is_in, added)
        if suspects:
            others = notes_in(one for one in history if one.created_at < since).values()
            standing = await standing_texts(tx, turns, [one.new_digest for _, one in others])
            removed = await asyncio.to_thread(removed.but_for, [*standing, *(t for _, t in told)])
        doomed = _those(removed.is_in, suspects)
        if doomed := doomed | await asyncio.to_thread(_those, forgotten.is_in, added):
            lost |= await asyncio.to_thread(_strike_versions, versions, doomed)
            await _strike_labels(tx, chat_id, heirs, said, doomed)
            await _withdraw_proposals(tx, proposed, doomed)
            await _rename_notes(tx, later, rooms, doomed)
    await _store(tx, chat_id, versions)
    for room in rooms if lost else ():
        await conversation.add_line(tx, room.branch_id, "note", _told(room, turns, lost))
    for room in rooms if outdated and not lost else ():
        turn, places = min(one.turn_number for one in turns), ", ".join(sorted(outdated))
        told_of = _OUTDATED.format(turn=turn, places=shorten(places, _PLACES_LENGTH))
        await conversation.add_line(tx, room.branch_id, "note", told_of)


async def _versions(
    tx: Tx, turns: Sequence[Node], later: Sequence[Checkpoint], words: Words, *, every: bool
) -> tuple[_Versions, _Lost, set[str]]:
    """Those of the changed turns, carried over to what these now say, and with `every` the rest.

    Last come the paths of the chapters that have a rewrite which could not follow the change.
    """
    chat_id, numbers = turns[0].chat_id, {one.turn_number for one in turns}
    below = await among_descendants(tx, [one.id for one in turns], changes.c.last_id, chat_id)
    made = [change for one in later for change in one.changes]
    over = {
        one.id
        for one in made
        if one.last_id in below and not numbers.isdisjoint(range(one.first_turn, one.last_turn + 1))
    }
    wanted = [one for one in made if every or one.id in over]
    texts = await texts_at(tx, chat_id, (digest for one in wanted for digest in one.digests))
    versions = {one: [texts[digest] for digest in one.digests] for one in wanted}
    lost: _Lost = set()
    outdated = set()
    played: dict[tuple[int, NodeId | None], str] = {}
    for one in (one for one in wanted if one.id in over):
        if (span := (one.first_turn, one.last_id)) not in played:
            last = await tree.get_node(tx, one.last_id)
            played[span] = await played_between(tx, one.first_turn, last, words)
        *edited, was = versions[one]
        now = played[span]
        carried = [await asyncio.to_thread(rebased, text, was=was, now=now) for text in edited]
        versions[one] = [*carried, now]
        # A sentence that only took in the correction is not lost.
        kept, written = pieces(carried[1]), _added([[carried[1], edited[1], was]])
        lost |= {(one.path, i) for i in written if i not in was and not _has_like(kept, i)}
        changed, own = _added([[now, was]]), pieces(edited[1])
        if _added([[now, carried[1]]]) and not all(_has_like(own, i) for i in changed):
            outdated.add(one.path)
    return versions, lost, outdated


def _has_like(sentences: Sequence[str], sentence: str) -> bool:
    return any(are_alike(one, sentence) for one in sentences)


def _added(written: Sequence[Sequence[str]]) -> set[str]:
    """The sentences that each new text has, and its old and played texts have not."""
    found = set()
    for old, new, *played in written:
        had = {line for text in (old, *played) for line in text.split("\n")}
        own = set(new.split("\n"))
        known = {one.strip() for line in had - own for one in pieces(line)}
        found |= {one.strip() for line in own - had for one in pieces(line)} - known
    return found - {""}


def _those(test: Callable[[str], bool], sentences: set[str]) -> set[str]:
    return set(filter(test, sentences))


def _strike_versions(versions: _Versions, doomed: set[str]) -> _Lost:
    """A later version has them too, on whatever line it was made."""
    found = set()
    for change, (old, new, *played) in versions.items():
        under = "".join(played)
        if any(one in new for one in doomed):
            found |= {(change.path, one) for one in doomed & _added([[under, new]])}
        versions[change] = [*(struck(text, doomed, played=under) for text in (old, new)), *played]
    return {(_unnamed(path, doomed), sentence) for path, sentence in found}


async def _store(tx: Tx, chat_id: ChatId, versions: _Versions) -> None:
    changed = {
        change: texts
        for change, texts in versions.items()
        if list(map(digest_of, texts)) != change.digests
    }
    digests = await keep_texts(tx, chat_id, (text for own in changed.values() for text in own))
    for change, texts in changed.items():
        columns = zip(("old_digest", "new_digest", "played_digest"), texts, strict=False)
        await tx.update(changes, change.id, **{name: digests[text] for name, text in columns})
    if changed:
        await erase_unused(tx, chat_id)


async def _strike_labels(
    tx: Tx,
    chat_id: ChatId,
    made: Sequence[Checkpoint],
    said: Sequence[conversation.Line],
    doomed: set[str],
) -> None:
    for one in made:
        if (message := struck(one.message, doomed)) != one.message:
            own = checkpoints.update().filter_by(chat_id=chat_id, number=one.number)
            await tx.run(own.values(message=message))
    for line in said:
        if (text := struck(line.text, doomed)) != line.text:
            await tx.update(lines, line.id, text=text)


async def _withdraw_proposals(
    tx: Tx, proposed: Sequence[proposals.Proposal], doomed: set[str]
) -> None:
    """What an admin approved is the library's, and is changed there."""
    for one in proposed:
        await tx.update(author_proposals, one.id, message=struck(one.message, doomed))
        path = one.path if one.old_text else _unnamed(one.path, doomed)
        quotes = path != one.path or doomed & _added([[one.old_text, one.new_text]])
        if quotes and one.state != "approved":
            await tx.update(author_proposals, one.id, new_text=one.old_text, path=path)
            await proposals.close(tx, one, "withdrawn")


async def _rename_notes(
    tx: Tx, made: Sequence[Checkpoint], rooms: Sequence[Room], doomed: set[str]
) -> None:
    for one in made:
        paths = {path: _unnamed(path, doomed) for path in one.paths}
        if renamed := [change for change in one.changes if paths[change.path] != change.path]:
            own = lines.update().filter_by(kind="checkpoint", subject=one.number)
            own = own.where(lines.c.branch_id.in_([room.branch_id for room in rooms]))
            await tx.run(own.values(text=", ".join(paths.values())))
        for change in renamed:
            await tx.update(changes, change.id, path=paths[change.path])


def _name(path: str) -> str:
    """As much of a path as the co-author chose."""
    return path.rpartition("/")[2] if path.startswith(("notes/", "lore/")) else ""


def _unnamed(path: str, doomed: set[str]) -> str:
    name = _name(path)
    return f"{path.removesuffix(name)}untitled-{digest_of(name)[:4]}" if name in doomed else path


def _told(room: Room, turns: Sequence[Node], lost: _Lost) -> str:
    """It cannot quote them. Players are not told the names of notes."""
    shown: Counter[str] = Counter()
    for path, _ in sorted(lost):
        shown[path if room.private or not _name(path) else "the notes"] += 1
    listed = ", ".join(f"{counted(count, 'sentence')} of {path}" for path, count in shown.items())
    turn = min(one.turn_number for one in turns)
    return _STRUCK.format(turn=turn, places=shorten(listed, _PLACES_LENGTH))
