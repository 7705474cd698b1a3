"""What the lead's tools work on while one speaker's reply is written."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from engine.canon.opened import OpenCanons
from engine.lore.shelf import Shelves
from engine.memory.indexing import Indexer
from engine.prompt.offers import Moment
from engine.store.database import Database, Tx
from engine.story.tree import Node

Deed = Callable[[Tx, Node], Awaitable[None]]
"""Something lasting, which is done in the transaction that commits the turn, or not at all."""


@dataclass(frozen=True, slots=True)
class Stacks:
    """Where things are looked up."""

    db: Database
    shelves: Shelves
    indexer: Indexer
    canons: OpenCanons


@dataclass(slots=True)
class Desk:
    stacks: Stacks
    moment: Moment
    """Its `viewpoint` bounds what a tool may tell, and its `inputs` are the players' words."""
    result_tokens: int
    """The most that one result may take."""
    draft: str = ""
    sealed: bool = False
    deeds: list[Deed] = field(default_factory=list)
