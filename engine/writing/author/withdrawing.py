"""Taking out of author mode the words that have been taken out of the story."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from engine.files import one_line
from engine.models.calls import forget_texts
from engine.prompt.sentences import strike
from engine.search.terms import terms, unspaced
from engine.store.database import Tx
from engine.story import tree
from engine.story.ids import ChatId
from engine.story.tables import branches, nodes
from engine.story.tree import Node
from engine.story.turns import read_turns
from engine.writing.author import conversation, proposals
from engine.writing.author.checkpoints import CHANGES, Change, as_message
from engine.writing.author.contents import digest_of, erase_unused, keep_text, text_at
from engine.writing.author.diffs import sentences_of
from engine.writing.author.rebasing import rebased
from engine.writing.author.tables import author_changes as changes
from engine.writing.author.tables import author_checkpoints as checkpoints
from engine.writing.author.tables import author_lines as lines
from engine.writing.author.tables import author_proposals, author_rooms
from engine.writing.author.tables import author_sources as sources
from engine.writing.book.language import words_in
from engine.writing.book.manuscript import language_at
from engine.writing.book.passages import joined, passages_of

PURPOSE = "author"

_ROOMS = (
    sa.select(branches.c.id)
    .join_from(branches, author_rooms)
    .where(branches.c.chat_id == sa.bindparam("chat_id"))
)


@dataclass(slots=True)
class _Gone:
    """Sentences that have left their chapter, and the words that only they had."""

    sentences: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)

    def add(self, was: str, now: str) -> None:
        lost = set(sentences_of(was)) - set(sentences_of(now))
        self.sentences |= lost
        self.words |= _words("\n".join(lost)) - _words(now)

    def out_of(self, text: str, *, but_for: str = "") -> str:
        """`but_for` is a text that has its words from elsewhere."""
        sentences = self.sentences - set(sentences_of(but_for))
        words = self.words - _words(but_for)
        return strike(text, lambda one: one_line(one) in sentences or bool(words & _words(one)))

    def out_of_path(self, path: str) -> str:
        folder, _, name = path.rpartition("/")
        is_named = path.startswith(("notes/", "lore/")) and self.words & _words(name)
        return f"{folder}/untitled-{digest_of(name)[:4]}" if is_named else path


def _words(text: str) -> set[str]:
    """One Chinese character says too little."""
    return {one for one in terms(text) if len(one) > 1 or not unspaced(one)}


async def withdraw_authoring(tx: Tx, chat_id: ChatId, turns: Sequence[Node]) -> None:
    """In every version, on every line. One statement, in a chat that has had no co-author."""
    if not (room_ids := await tx.values(_ROOMS, chat_id=chat_id)):
        return
    await forget_texts(tx, chat_id, purposes=[PURPOSE])
    if not (read := await _renew_sources(tx, chat_id, turns)):
        return
    gone = _Gone()
    for was, now in read.values():
        gone.add(was, now)
    made = sa.select(sa.func.min(nodes.c.created_at)).where(nodes.c.id.in_([t.id for t in turns]))
    since = await tx.value(made)
    await _withdraw_versions(tx, chat_id, read, gone, since)
    await erase_unused(tx, chat_id)

    later = (lines.c.branch_id.in_(room_ids), lines.c.created_at >= since)
    # An answer may have put it in any words. Its post stays, as the story's replies do.
    await tx.run(lines.update().where(*later, lines.c.kind == "answer").values(text=""))
    for line in await conversation.find_lines(tx, *later, lines.c.kind.in_(("said", "checkpoint"))):
        await tx.update(lines, line.id, text=gone.out_of(line.text))
    own = author_proposals.select().filter_by(chat_id=chat_id)
    for one in await tx.all(proposals.Proposal, own.where(author_proposals.c.created_at >= since)):
        kept = gone.out_of(one.new_text, but_for=one.old_text)
        await tx.update(author_proposals, one.id, message=gone.out_of(one.message))
        path = one.path if one.old_text else gone.out_of_path(one.path)
        if (kept, path) != (one.new_text, one.path) and one.state != "approved":
            await tx.update(author_proposals, one.id, new_text=one.old_text, path=path)
            await proposals.close(tx, one, "withdrawn")


async def reword_line(tx: Tx, chat_id: ChatId, line: conversation.Line, text: str) -> None:
    """A host's edited message takes its answer with it, and a deleted one all the answers since."""
    await tx.update(lines, line.id, text=text, **({} if text else {"status": "done"}))
    later = (lines.c.branch_id == line.branch_id, lines.c.id > line.position)
    answers = await conversation.find_lines(tx, *later, kind="answer")
    for answer in (answers[:1] if text else answers) if line.status == "done" else ():
        await tx.update(lines, answer.id, text="")
    # Where the co-author gave no reason for a change, the request stands as its message.
    for table in (checkpoints, author_proposals):
        quoting = table.update().filter_by(chat_id=chat_id, message=as_message(line.text))
        await tx.run(quoting.values(message=as_message(text)))
    await forget_texts(tx, chat_id, purposes=[PURPOSE])


async def _renew_sources(
    tx: Tx, chat_id: ChatId, turns: Sequence[Node]
) -> dict[int, tuple[str, str]]:
    """By id, the old and the new text of each copy of a chapter that has one of the turns."""
    renewed = {}
    for source in await tx.rows(sources.select().filter_by(chat_id=chat_id)):
        last = await tree.get_node(tx, source.node_id)
        within = (turn for turn in turns if source.first_depth <= turn.depth <= last.depth)
        if any([await tree.on_line(tx, last, turn.id) for turn in within]):
            words = words_in(await language_at(tx, last))
            told = await read_turns(tx, last, from_depth=source.first_depth)
            now = joined([passage for turn in told for passage in passages_of(turn, words)])
            renewed[source.id] = (await text_at(tx, chat_id, source.digest), now)
            await tx.update(sources, source.id, digest=await keep_text(tx, chat_id, now))
    return renewed


async def _withdraw_versions(
    tx: Tx, chat_id: ChatId, read: dict[int, tuple[str, str]], gone: _Gone, since: float
) -> None:
    later = checkpoints.select().filter_by(chat_id=chat_id)
    later = later.where(checkpoints.c.created_at >= since)
    messages = {row.id: row.message for row in await tx.rows(later)}
    for checkpoint_id, message in messages.items():
        await tx.update(checkpoints, checkpoint_id, message=gone.out_of(message))
    older: dict[str, str] = {}
    # One version's new text is the next one's old text.
    cleaned: dict[tuple[str, int | None, str], str] = {}
    # What an admin approved is the library's, and is changed there.
    own = CHANGES.where(checkpoints.c.node_id.is_not(None))
    for change in await tx.all(Change, own, chat_id=chat_id):
        if change.checkpoint_id not in messages:
            older[change.path] = await text_at(tx, chat_id, change.new_digest)
            continue
        played = await text_at(tx, chat_id, change.source_digest or "")
        but_for, digests = f"{played}\n{older.get(change.path, '')}", {}
        for name, digest in (("old_digest", change.old_digest), ("new_digest", change.new_digest)):
            if (key := (change.path, change.source_id, digest)) not in cleaned:
                text = await text_at(tx, chat_id, digest)
                if change.source_id in read:
                    text = rebased(text, was=read[change.source_id][0], now=played)
                cleaned[key] = await keep_text(tx, chat_id, gone.out_of(text, but_for=but_for))
            digests[name] = cleaned[key]
        path = change.path if change.path in older else gone.out_of_path(change.path)
        await tx.update(changes, change.id, **digests, path=path)
