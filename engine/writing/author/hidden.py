"""Finding the edits that play has taken out of the book, and that a restore can bring back."""

from engine.story.tree import Node
from engine.writing.author.checkpoints import history_at, whole_history
from engine.writing.author.contents import texts_at
from engine.writing.author.edited import changes_in, path_of, through_corrections, with_edits
from engine.writing.book.manuscript import Reading, read_chapters
from engine.writing.diffs import sentences_of


async def hidden_at(reading: Reading, head: Node) -> list[int]:
    """The numbers of the checkpoints whose writing is missing because its turns are."""
    async with reading() as tx:
        made, here = await whole_history(tx, head.chat_id), await history_at(tx, head)
    holding = {change.id for one in here for change in one.changes if change.on_this_take}
    away = [(one.number, i) for one in made for i in one.changes if i.id not in holding]
    if not away:
        return []
    played = await read_chapters(reading, head)
    async with reading() as tx:
        for chapter in played:
            own = await through_corrections(tx, chapter, changes_in(here, path_of(chapter)))
            holding |= {one.id for one in own if one.on_this_take}
        book = await with_edits(tx, head, played)
        texts = await texts_at(tx, head.chat_id, (d for _, one in away for d in one.digests))
    shown = {sentence for chapter in book for sentence in sentences_of(chapter.text)}
    hidden = set()
    for number, one in away:
        old, new, was = (set(sentences_of(texts[digest])) for digest in one.digests)
        added = new - old - was
        if one.id not in holding and (added - shown if added else (old - new) & shown):
            hidden.add(number)
    return sorted(hidden)
