"""What players told one character alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from engine.prompt.budget import fit, head
from engine.prompt.offers import Moment, Offer
from engine.prompt.templates import render
from engine.prompt.transcript import as_text
from engine.search.terms import terms
from engine.store.database import Database, Tx
from engine.story import anchored
from engine.story.ids import ChatId, NodeId, PlayerId
from engine.story.tree import Node
from engine.story.turns import Section
from engine.table.whisper_tables import whispers
from engine.world.corrections import ANCHOR
from engine.world.snapshots import add_correction

KIND = "whispered"
MAX_WHISPER_LENGTH = 1_000
# Of the context that the card and the reply leave spare.
WHISPER_SHARE = 0.2
# So many of the latest always come first. Older ones are chosen by the words just spoken.
_LATEST = 3

_ON_LINE = anchored.on_line(whispers).where(whispers.c.text != "")
_TO_CARD = _ON_LINE.where(whispers.c.card_id == sa.bindparam("card_id"))
_BY_PLAYER = _ON_LINE.where(whispers.c.player_id == sa.bindparam("player_id"))
_BLOCK = re.compile(rf"<{KIND}>\n.*?\n</{KIND}>", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Whisper:
    player_id: PlayerId
    name: str
    card_id: int
    speaker: str
    text: str
    answer: str
    id: int = 0


async def add_whisper(tx: Tx, after: Node, whisper: Whisper) -> Node:
    """Returns the node that the branch is to stand on."""
    node = await add_correction(tx, after, ANCHOR, by=whisper.player_id)
    values = {name: getattr(whisper, name) for name in Whisper.__dataclass_fields__ if name != "id"}
    await tx.insert(whispers, chat_id=after.chat_id, node_id=node.id, created_at=tx.now, **values)
    return node


async def whispers_by(tx: Tx, head_id: NodeId, player_id: PlayerId) -> list[Whisper]:
    return await tx.all(Whisper, _BY_PLAYER, head_id=head_id, player_id=player_id)


async def all_whispers_by(tx: Tx, chat_id: ChatId, player_id: PlayerId) -> list[Whisper]:
    """On every line, and those that were rolled back."""
    own = whispers.select().filter_by(chat_id=chat_id, player_id=player_id)
    return await tx.all(Whisper, own.order_by(whispers.c.id))


async def erase_whispers(tx: Tx, gone: Sequence[Whisper]) -> None:
    """Their rows stay, since the listener's reasoning may still give them away."""
    erased = whispers.c.id.in_([one.id for one in gone])
    await tx.run(whispers.update().where(erased).values(text="", answer=""))


async def confidants(tx: Tx, chat_id: ChatId, *, but: PlayerId) -> set[int]:
    """The cards that others have whispered to, on any line, since a reply outlasts a rollback."""
    told = sa.select(whispers.c.card_id).filter_by(chat_id=chat_id).distinct()
    return set(await tx.values(told.where(whispers.c.player_id != but)))


def hidden(message: str) -> str:
    """A message to the lead, as a host may read it."""
    return _BLOCK.sub(f"<{KIND}>\n[private]\n</{KIND}>", message)


class WhisperSource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        # From the head, so that a swipe heeds what was whispered after the take before.
        head_id = moment.branch.head_id if moment.branch else moment.parent.id
        heard: list[Whisper] = []
        # A draft for one player must not draw on another's secrets.
        if moment.card_id and moment.trigger != "impersonate":
            async with self._db.read() as tx:
                heard = await tx.all(Whisper, _TO_CARD, head_id=head_id, card_id=moment.card_id)
        budget_tokens = int(moment.spare_tokens * WHISPER_SHARE)
        sections = (_section(one, budget_tokens) for one in _by_need(heard, moment.recent))
        keys = {str(one.id) for one in heard}
        return Offer(
            current=fit(sections, budget_tokens=budget_tokens),
            withdrawn=lambda section: section.kind == KIND and section.key not in keys,
        )


def _by_need(heard: Sequence[Whisper], recent: Sequence[str]) -> list[Whisper]:
    latest, older = heard[::-1][:_LATEST], heard[::-1][_LATEST:]
    spoken = set(terms(" ".join(recent))) if older else set()
    return [*latest, *sorted(older, key=lambda one: -len(spoken.intersection(terms(one.text))))]


def _section(whisper: Whisper, budget_tokens: int) -> Section:
    """Cut short if need be, so that the latest always fits."""
    said = head(whisper.text, budget_tokens=budget_tokens // 2)
    answer = head(whisper.answer, budget_tokens=budget_tokens // 4)
    text = render(__package__, "whispered", whisper=whisper, said=said, answer=answer)
    return Section(KIND, str(whisper.id), as_text(text), whisper.id)
