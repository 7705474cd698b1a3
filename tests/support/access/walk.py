"""Finds a move that really works for each thing in the catalogue, and has others make them."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass

from bot.commands.catalogue import ACTIONS, COMMANDS
from bot.commands.notices import notice_view
from engine.errors import PlayError
from engine.play.seat import Seat
from tests.support.access.examples import examples, guesses
from tests.support.access.house import SCENES, House, hana
from tests.support.access.ledger import Change, Ledger
from tests.support.access.moves import Move, every_name, offered

_CANARY = re.compile(r"zq[nsh][a-z]+")
_TRIES = 4


def canaries(*things) -> set[str]:
    return set(_CANARY.findall(repr(things).lower()))


@dataclass(frozen=True)
class Outcome:
    answer: object
    """Or the error that it ended in."""
    changes: list[Change]
    prompts: list[dict]
    posts: dict[str, list]
    """What is new in each place that has changed."""

    @property
    def went_through(self) -> bool:
        return not isinstance(self.answer, Exception) and self.answer != []


class Walk:
    def __init__(self, house: House, ledger: Ledger) -> None:
        self.house, self.game, self.ledger = house, house.game, ledger
        server = self.game.server
        self._models = [server.lead, server.side, *server.days.values(), *server.chapters.values()]
        self.genuine: dict[str, list[tuple[str, Move]]] = defaultdict(list)
        """By name, the moves that went through for the host, each with its scene."""
        self.refused: dict[str, list[tuple[str, Move, object]]] = defaultdict(list)

    async def attempt(self, seat: Seat, move: Move) -> Outcome:
        """Every attempt begins from the same database and the same channels."""
        places = self.game.stage._places
        before = {place: dict(messages) for place, messages in places.items()}
        for model in self._models:
            model.requests.clear()
        try:
            answer = await move.make(self.game.engine, seat)
        except Exception as error:
            answer = error
        await self.game.engine.idle()
        posts = {
            place: [one for key, one in now.items() if before.get(place, {}).get(key) != one]
            for place, now in places.items()
            if now != before.get(place, {})
        }
        places.clear()
        places.update(before)
        prompts = [body for model in self._models for body in model.requests]
        return Outcome(answer, self.ledger.take_back(), prompts, posts)

    async def explore(self) -> None:
        """The host runs each command, and presses whatever that or the channel offers."""
        waiting = deque((None, move) for one in self.house.answers for move in offered(one))
        for scene in SCENES:
            for message in await self.game.stage.messages(scene):
                if message.notice:
                    waiting.extend(
                        (scene, one) for one in offered(notice_view(message.notice, live=True))
                    )
        waiting.extend((None, move) for name in COMMANDS for move in examples(name))
        await self._follow(waiting)
        for scene in SCENES:
            rest = [one for one in await guesses(self.game, scene) if one.name not in self.genuine]
            await self._follow(deque((scene, move) for move in rest))

    async def _follow(self, waiting: deque) -> None:
        tried, seen, changing = Counter(), set(), set()
        while waiting:
            scene, move = waiting.popleft()
            # A menu's other choices may lead to other buttons.
            enough = move.name in ACTIONS and move.name in self.genuine
            enough = enough and (move.name in changing or "choice" not in move.values)
            if enough or repr(move) in seen or tried[move.name] >= _TRIES:
                continue
            seen.add(repr(move))
            tried[move.name] += 1
            if move.name in changing:
                self.genuine[move.name].append((self.genuine[move.name][0][0], move))
                continue
            for where in [scene] if scene else SCENES:
                outcome = await self.attempt(hana(where), move)
                if outcome.went_through:
                    self.genuine[move.name].append((where, move))
                    waiting.extend((where, one) for one in offered(outcome.answer))
                    changing |= {move.name} if outcome.changes else set()
                    break
                if not isinstance(outcome.answer, PlayError | list):
                    raise outcome.answer
                self.refused[move.name].append((where, move, outcome.answer))

    def unproven(self) -> set[str]:
        return every_name() - self.genuine.keys()

    def moves(self) -> Iterator[tuple[str, Move]]:
        for found in self.genuine.values():
            yield from found
        yield from (one[0][:2] for name, one in self.refused.items() if name not in self.genuine)
