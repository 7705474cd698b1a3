"""What a player found in the chat's memory, kept so that a button can say which they mean."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from engine.memory.pin_tables import memory_lookups
from engine.memory.pins import Pin
from engine.names import shorten
from engine.prompt.sentences import pieces
from engine.prompt.traces import term_set
from engine.search.index import Passage
from engine.store.database import Tx
from engine.story.branches import Branch
from engine.story.ids import ChatId, PlayerId

_KEPT_EACH = 5
_SHOWN_LENGTH = 200
_LONGEST_SENTENCE = 2_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    kind: str
    """`pin`, or a passage's kind."""
    text: str
    """A pin, or whole sentences of a passage."""
    speaker: str
    at: float
    pin_id: int | None = None
    node_id: int | None = None


@dataclass(frozen=True, slots=True)
class Lookup:
    id: int
    words: str
    memories: Sequence[Memory]
    correction: str = ""
    """What is to take the place of the one that is chosen."""


def of_pin(pin: Pin) -> Memory:
    return Memory(kind="pin", text=pin.text, speaker=pin.name, at=pin.created_at, pin_id=pin.id)


def of_passage(passage: Passage, text: str, words: str) -> Memory:
    """The sentence of its text that best matches the words, and the next if that only asks."""
    sentences, asked = pieces(text), term_set(words)
    best = max(range(len(sentences)), key=lambda at: len(asked & term_set(sentences[at])))
    shown = sentences[best]
    for following in sentences[best + 1 :]:
        goes_on = asked & term_set(following) or shown.rstrip(' \n"”」*').endswith(
            ("?", "？", ":", "：")
        )
        if not goes_on or len(shown + following) > _SHOWN_LENGTH:
            break
        shown += following
    return Memory(
        kind=passage.kind,
        text=shorten(shown.strip(), _LONGEST_SENTENCE),
        speaker=passage.speaker,
        at=passage.at,
        node_id=passage.node_id,
    )


async def keep_lookup(
    tx: Tx,
    branch: Branch,
    player_id: PlayerId,
    words: str,
    memories: Sequence[Memory],
    correction: str = "",
) -> Lookup:
    """A player's last few in each place are kept."""
    whose = {"branch_id": branch.id, "player_id": player_id}
    found = {"memories": [asdict(one) for one in memories], "correction": correction}
    added = await tx.insert(
        memory_lookups, chat_id=branch.chat_id, **whose, words=words, found=found
    )
    own = sa.select(memory_lookups.c.id).filter_by(**whose).order_by(memory_lookups.c.id.desc())
    old = (await tx.values(own))[_KEPT_EACH:]
    await tx.run(memory_lookups.delete().where(memory_lookups.c.id.in_(old)))
    return Lookup(added, words, memories, correction)


async def get_lookup(tx: Tx, branch: Branch, player_id: PlayerId, lookup_id: int) -> Lookup | None:
    whose = {"id": lookup_id, "branch_id": branch.id, "player_id": player_id}
    if not (row := await tx.row(memory_lookups.select().filter_by(**whose))):
        return None
    memories = [Memory(**one) for one in row.found["memories"]]
    return Lookup(row.id, row.words, memories, row.found["correction"])


async def withdraw_lookups(tx: Tx, chat_id: ChatId) -> None:
    """They quote text that has changed."""
    await tx.run(memory_lookups.delete().filter_by(chat_id=chat_id))
