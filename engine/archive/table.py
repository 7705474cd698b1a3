"""What a shared table keeps: its seats and sheets, and what an input holds besides its words."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from engine.archive.values import Name
from engine.story.ids import PlayerId
from engine.table.dice import MAX_EXPRESSION_LENGTH, Throw
from engine.table.roster import MAX_SEATS
from engine.table.sheets import MAX_SCORE_NAME, MAX_SCORES, SCORE_LIMIT

Small = Annotated[int, Field(ge=0, le=1_000_000)]
Sheet = Annotated[
    dict[
        Annotated[str, Field(min_length=1, max_length=MAX_SCORE_NAME)],
        Annotated[int, Field(ge=-SCORE_LIMIT, le=SCORE_LIMIT)],
    ],
    Field(max_length=MAX_SCORES),
]


class Thrown(Throw, frozen=True):
    dice: str = Field(max_length=MAX_EXPRESSION_LENGTH)
    score: str = Field("", max_length=MAX_SCORE_NAME)


class Details(BaseModel):
    """Those of an input's details that hold in another database.

    That is all but `option_of`, a node's id that counts only while the input is gathered.
    """

    roll: Thrown | None = None
    replayed: bool | None = None
    """Its turn was played again with new dice."""
    option: Name | None = None
    votes: Small | None = None
    voters: Small | None = None
    backers: list[Name] | None = Field(None, max_length=MAX_SEATS)
    """The others who voted for it."""
    out_of_turn: bool | None = None
    to: str | None = None
    """The speaker whose post it replied to."""
    manner: Name | None = None
    dense: bool | None = None


class Seated(BaseModel):
    player_id: PlayerId
    name: Name
    status: Literal["here", "away", "left"] = "here"


class Seating(BaseModel):
    seats: list[Seated] = []
    """In the order of play."""
    sheets: dict[PlayerId, Sheet] = {}
