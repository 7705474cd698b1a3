"""A vote on a reply's options, and how it is counted."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import BaseModel

from engine.story.ids import PlayerId
from engine.story.inputs import Input, InputKind

BACKERS = "backers"
"""Among the details of a vote's winner: the names of the others who voted for it."""


class Ballot(BaseModel, frozen=True):
    """It holds the input that it becomes, if it is the first for the option that wins."""

    player_id: PlayerId
    position: int
    kind: InputKind = "choice"
    text: str = ""
    details: dict[str, Any] = {}


class Vote(BaseModel):
    opened_at: float
    ballots: list[Ballot] = []
    """One a player, oldest first."""
    hurried: bool = False
    notice_id: int | None = None

    def cast(self, ballot: Ballot) -> None:
        """It takes the place of the player's earlier one, unless that is for the same option."""
        if not any(
            (one.player_id, one.position) == (ballot.player_id, ballot.position)
            for one in self.ballots
        ):
            self.withdraw(ballot.player_id)
            self.ballots.append(ballot)

    def withdraw(self, player_id: PlayerId) -> None:
        self.ballots = [one for one in self.ballots if one.player_id != player_id]


def winner(ballots: Sequence[Ballot]) -> Ballot:
    """The oldest ballot for an option with the most votes, which also settles a tie."""
    counts = Counter(one.position for one in ballots)
    return max(ballots, key=lambda one: counts[one.position])


def words_by_name(inputs: Iterable[Input]) -> dict[str, str]:
    """What each player gave in a turn. The winner of a vote is given by all who voted for it."""
    words: dict[str, list[str]] = {}
    for said in inputs:
        for name in (said.name, *(said.details or {}).get(BACKERS, ())):
            words.setdefault(name, []).append(said.text)
    return {name: "\n".join(texts) for name, texts in words.items()}
