"""What the lead's tools work on while one speaker's reply is written."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from engine.canon.opened import OpenCanons
from engine.lore.shelf import Shelves
from engine.memory.indexing import Indexer
from engine.names import name_key
from engine.prompt.clean import split_options
from engine.prompt.offers import Moment
from engine.prompt.transcript import options_block
from engine.store.database import Database, Tx
from engine.story import outbox
from engine.story.inputs import Input
from engine.story.tree import Node
from engine.story.turns import Turn
from engine.writing.lore.changes import Change
from engine.writing.merging import merged

# Loose text of at most this length may be no more than "Let me look that up."
PREAMBLE_LENGTH = 200

Deed = Callable[[Tx, Node], Awaitable[None]]
"""Something lasting, which is done in the transaction that commits the turn, or not at all."""


@dataclass(frozen=True, slots=True)
class Stacks:
    """Where things are looked up."""

    db: Database
    shelves: Shelves
    indexer: Indexer
    canons: OpenCanons


@dataclass(frozen=True, slots=True)
class Revision:
    """Of the last reply: the new text of each of its parts."""

    turn: Turn
    texts: tuple[str, ...]
    asked_in: tuple[Input, ...]


@dataclass(slots=True)
class Desk:
    stacks: Stacks
    moment: Moment
    """Its `viewpoint` bounds what a tool may tell, and its `inputs` are the players' words."""
    result_tokens: int
    """The most that one result may take."""
    speaker: str = ""
    draft: str = ""
    loose: list[str] = field(default_factory=list)
    """What each round wrote outside its calls."""
    said: str = ""
    """That, as a reply. It stands in for a draft that was never begun."""
    question: str = ""
    options: tuple[str, ...] = ()
    sealed: bool = False
    revision: Revision | None = None
    rolls: int = 0
    saved: bool = False
    oversteps: Callable[[str], bool] = lambda _: False
    """Whether a text speaks or decides for a player."""
    deeds: list[Deed] = field(default_factory=list)
    lore_changes: list[Change] = field(default_factory=list)
    """What those deeds will do to the chat's lore, which later look-ups must already see."""

    @property
    def text(self) -> str:
        return self.draft or self.said

    @property
    def has_reply(self) -> bool:
        """Whether there is something to keep, though the model has not said that it is done."""
        return bool(self.draft) or len(self.said) > PREAMBLE_LENGTH

    def hear(self, loose: str, *, is_whole: bool) -> None:
        """A model that was asked for its reply, or to correct it, may give a whole new one."""
        self.loose.append(loose)
        self.said = merged("", self.loose)
        if is_whole and 2 * len(merged("", [loose])) > len(self.draft):
            self.draft = ""

    def reply(self) -> str:
        """As a model without tools would have written it."""
        text = merged(self.draft, self.loose)
        if not self.options:
            # "Noted." may be all that a player who asked for a note needs to hear.
            return text or self.loose[-1]
        prose, _ = split_options(text)
        question = "" if name_key(self.question) in name_key(prose) else self.question
        return "\n\n".join(filter(None, (prose.strip(), question, options_block(self.options))))

    def tell(self, text: str) -> None:
        """A quiet line under the reply, which goes and comes back with the reply."""

        async def deed(tx: Tx, turn: Node) -> None:
            assert self.moment.branch is not None
            await outbox.attach(tx, self.moment.branch.id, turn, "aside", text)

        self.deeds.append(deed)

    async def keep(self, tx: Tx, turn: Node, _sent: str) -> None:
        for deed in self.deeds:
            await deed(tx, turn)
