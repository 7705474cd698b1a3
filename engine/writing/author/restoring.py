"""Working out what takes the documents back to how they were at a checkpoint."""

import asyncio
from collections.abc import Sequence

from engine.errors import PlayError
from engine.locales import tr
from engine.names import name_key
from engine.store.database import Tx
from engine.story import tree
from engine.writing.author.checkpoints import Change, Checkpoint, Edit, history_at, notes_in
from engine.writing.author.contents import texts_at
from engine.writing.author.documents import Documents
from engine.writing.author.edited import (
    Stretch,
    changes_in,
    edits_for,
    in_force,
    joined,
    path_of,
    stretches_of,
    text_of,
)
from engine.writing.author.rebasing import rebased
from engine.writing.book.manuscript import Chapter


async def plan_restore(documents: Documents, to: Checkpoint | None, *, only: str = "") -> None:
    """Fills in `edits` and `asks`, for every document or `only` one. None is before any change."""
    number, history = to.number if to else 0, documents.history
    played = {name_key(path_of(one)): one for one in await documents.played()}
    known = [*played, *(name_key(path) for one in history for path in one.paths)]
    wanted = _named(only, known) if only else set(known)
    earlier = [one for one in history if one.number <= number]
    there: list[Checkpoint] = []
    if to and to.made_on:
        async with documents.reading() as tx:
            there = await history_at(tx, await tree.get_node(tx, to.made_on))
    there = [one for one in there if one.number <= number]

    for chapter in (one for key, one in played.items() if key in wanted):
        path = path_of(chapter)
        async with documents.reading() as tx:
            now = await stretches_of(tx, chapter, changes_in(history, path))
            then = await stretches_of(tx, chapter, own := changes_in(earlier, path))
            here = {one.id for one in own if one.on_this_take}
            away = [one for one in in_force(changes_in(there, path)) if one.id not in here]
            then, twice = await _brought_over(tx, chapter, then, away)
        if (text := text_of(then)) != text_of(now):
            documents.edits[path] = await asyncio.to_thread(edits_for, path, now, text)
            documents.told_twice |= twice

    was = {key: change.new_digest for key, (_, change) in notes_in(earlier).items()}
    notes = {key: change for key, (_, change) in notes_in(history).items() if key in wanted}
    # What was changed in the library by other ways stays, unless this checkpoint itself differs.
    of_library: dict[str, str] = {}
    for one in history:
        for change in one.changes if one.of_library and one.number >= number else ():
            digest = change.new_digest if one.number == number else change.old_digest
            of_library.setdefault(change.path, digest)
    digests = [*was.values(), *of_library.values(), *(one.new_digest for one in notes.values())]
    async with documents.reading() as tx:
        texts = await texts_at(tx, documents.head.chat_id, digests)
    for key, change in notes.items():
        if (old := texts[change.new_digest]) != (new := texts[was[key]] if key in was else ""):
            documents.edits[change.path] = [Edit(change.path, old, new)]
    for path, digest in of_library.items():
        item = (await documents.library()).find(path) if name_key(path) in wanted else None
        if item and item.text != texts[digest]:
            documents.asks[path] = (item, texts[digest])


def _named(path: str, known: Sequence[str]) -> set[str]:
    """A folder stands for all that is in it, and may be left out of a path."""
    key = name_key(path)
    for ending in (key, key.removesuffix(".md")):
        if found := {one for one in known if f"{one}/".startswith(f"{ending}/")}:
            return found
        if len(found := {one for one in known if one.endswith(f"/{ending}")}) == 1:
            return found
    raise PlayError(
        tr("The history has no document of that name."),
        remedy=tr("`/chat author history` lists them, such as chapters/day-1 and notes/plan."),
    )


async def _brought_over(
    tx: Tx, chapter: Chapter, stretches: list[Stretch], away: Sequence[Change]
) -> tuple[list[Stretch], set[int]]:
    """A change from another line or take is laid over as much of its text as this line has.

    With the turns that it also tells, and does not replace.
    """
    twice: set[int] = set()
    texts = await texts_at(tx, chapter.last.chat_id, (d for one in away for d in one.digests))
    for change in away:
        edited, was = texts[change.new_digest], texts[change.played_digest or ""]
        own = [
            at
            for at, one in enumerate(stretches)
            if change.first_turn <= one.span.first.turn_number
            and one.span.last.turn_number <= change.last_turn
        ]
        shared = [at for at in own if stretches[at].span.played in was]
        if not (places := range(shared[0], shared[-1] + 1) if shared else own):
            continue
        now = joined(stretches[at].span.played for at in places)
        if (text := rebased(edited, was=was, now=now, retold=not shared)) != now:
            for at in places:
                stretches[at] = Stretch(stretches[at].span, text * (at == places[0]))
            twice.update(
                range(stretches[places[-1]].span.last.turn_number + 1, change.last_turn + 1)
            )
    return stretches, twice
