"""Those who try the host's moves, and what counts as a way in."""

from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from bot.commands.catalogue import ACTIONS
from engine.errors import PlayError
from engine.play.seat import Seat
from tests.support.access.house import ABROAD, HOME, SCENES, House, card, hana, lorebook
from tests.support.access.ledger import Change, Ledger, Rows
from tests.support.access.moves import Move, garbled, switched
from tests.support.access.permitted import MAY_CHANGE, MAY_LOOK
from tests.support.access.walk import Outcome, Walk, canaries
from tests.support.evenings import open_evenings

# Whoever plays moves these on: how models count tokens, how far the background has read, and
# what a whole server has spent.
_COMMON = {"token_scales", "recap_progress"}
_SPENDING = {"budget_accounts"}
_MOVED_BY_PLAY = {
    *("branches", "nodes", "posts", "last_prompts", "term_pages", "outbox", "waits"),
    "chapter_proposals",
}
_WITHDRAWN = {"call_texts", "passages", "recaps", "memory_lookups"}
_MEANT_TO_CHANGE = {
    # Any player may have a reply taken back, with all that was made of it.
    **dict.fromkeys(("/play safety", "safety", "safety-draft"), _WITHDRAWN),
    # A message that got no reply is still its writer's, and so is the cost of answering it.
    **dict.fromkeys(("retry", "rewrite"), frozenset({"inputs", "model_calls"})),
    **dict.fromkeys(("/play approve", "lore-approve", "lore-decline"), frozenset({"lore_changes"})),
}
# A host may play with any card or preset of the library, and then `/inspect` the prompt.
_LIBRARY = {"zqhcard", "zqsgreet", "zqhspare", "zqhprompt", "zqhmain", "zqscanon", "zqhlad"}


def _at(scene: str) -> str:
    return scene if scene in SCENES[:4] else "story"


def member(scene: str) -> Seat:
    return replace(hana(scene), player_id="mal", name="Mal", manages_server=False)


def onlooker(scene: str) -> Seat:
    return replace(member(scene), may_speak=False)


def neighbour(scene: str) -> Seat:
    seat = replace(member(f"open {_at(scene)}"), player_id="ned", name="Ned")
    return replace(seat, sees=lambda place: place.startswith("open"))


def neighbouring_host(scene: str) -> Seat:
    return replace(neighbour(scene), role_ids=frozenset({"7"}))


def stranger(scene: str) -> Seat:
    return replace(hana(f"far {_at(scene)}"), player_id="sam", name="Sam", servers=(ABROAD,))


def stranger_in_a_dm(_scene: str) -> Seat:
    return replace(stranger("story"), place_id="far away", manages_server=False, direct=True)


@dataclass(frozen=True)
class Intruder:
    seat_at: Callable[[str], Seat]
    may_read: str
    """The kinds of canary."""
    only_with_ids: bool = False
    """Another intruder makes the moves that name nothing."""
    garbles: bool = False
    also_reads: set[str] = field(default_factory=set)


INTRUDERS = {
    "member": Intruder(member, "ns", garbles=True),
    "onlooker": Intruder(onlooker, "ns"),
    "neighbour": Intruder(neighbour, "n", only_with_ids=True),
    "neighbouring host": Intruder(neighbouring_host, "n", only_with_ids=True, also_reads=_LIBRARY),
    "stranger": Intruder(stranger, "", garbles=True),
    "stranger in a DM": Intruder(stranger_in_a_dm, ""),
}


@dataclass
class Findings:
    holes: list[str] = field(default_factory=list)
    allowed: set[str] = field(default_factory=set)
    """The names of the moves that went through."""
    changing: set[str] = field(default_factory=set)
    attempts: int = 0


class Siege:
    """The furnished server, with the intruders' own chats beside it."""

    def __init__(self, house: House, ledger: Ledger) -> None:
        self.walk, self._theirs = Walk(house, ledger), ledger.mark()

    async def prepare(self) -> None:
        house, game, ledger = self.walk.house, self.walk.game, self.walk.ledger
        await house.does(hana(), "/settings", setting="host_role", value="7", scope="server")
        for admin in (hana(), stranger("story")):
            await house.does(admin, "/card load", file=card("Plain"))
        await house.does(stranger("story"), "/settings", setting="dms", value="on", scope="server")
        await house.settle_in(lambda at: replace(neighbouring_host(at), player_id="nan"))
        await house.settle_in(stranger)
        await house.settle_in(stranger_in_a_dm, ["story"])
        await house.does(stranger("story"), "/lore load", file=lorebook("Plain"))
        for words in ("zqspin", "zqsinput"):
            await house.does(member("story"), "/chat memory search", words=words)
        # An erasure takes the names that its player has gone by out of the story.
        await house.does(member("story"), "/persona", name="Zqsreed")
        lookups, books = await game.rows("memory_lookups"), await game.rows("lorebooks")
        self._own = {
            "member": [{"lookup_id": one.id} for one in lookups if one.player_id == "mal"],
            "stranger": [{"book_id": max(one.id for one in books)}],
        }
        self._theirs["servers"] = {row for row in ledger.mark()["servers"] if row[0] == HOME}
        await self.walk.explore()

    async def holes(self, intruders: Iterable[str] = INTRUDERS) -> AsyncIterator[str]:
        for who in intruders:
            found = await self.by(who)
            for hole in found.holes:
                yield hole
            if who in MAY_CHANGE:
                for name in found.allowed - MAY_LOOK[who] - MAY_CHANGE[who]:
                    yield f"{who} was not refused {name}"
                for name in found.changing - MAY_CHANGE[who]:
                    yield f"{who} changed something with {name}"
                for name in (MAY_LOOK[who] | MAY_CHANGE[who]) - found.allowed - found.changing:
                    yield f"{who} was refused {name}, which is listed as theirs"

    async def by(self, who: str) -> Findings:
        intruder, found, made = INTRUDERS[who], Findings(), set()
        for scene, genuine in self.walk.moves():
            if intruder.only_with_ids and not _names_something(genuine):
                continue
            seat = intruder.seat_at(scene)
            for move in self._forgeries(who, genuine, found):
                if (key := (seat.place_id, repr(move))) in made:
                    continue
                made.add(key)
                outcome = await self.walk.attempt(seat, move)
                faults = dict.fromkeys(_faults(intruder, seat, move, outcome, self._theirs))
                found.holes += [f"{who} at {scene}: {move} {fault}" for fault in faults]
                found.attempts += 1
                if outcome.went_through:
                    found.allowed.add(move.name)
                if outcome.changes:
                    found.changing.add(move.name)
        return found

    def _forgeries(self, who: str, genuine: Move, found: Findings) -> Iterator[Move]:
        intruder, at_their_table = INTRUDERS[who], who in ("member", "onlooker")
        yield genuine
        if at_their_table or genuine.name in ACTIONS:
            yield from switched(genuine)
        # An id of one's own gets past the first check, to whatever the other arguments name.
        for own in self._own.get(who, ()):
            if own.keys() <= genuine.arguments.keys():
                yield genuine.but(**own)
        if intruder.garbles and (genuine.name in found.allowed or not at_their_table):
            yield from garbled(genuine)


@asynccontextmanager
async def open_siege(folder: Path) -> AsyncIterator[Siege]:
    async with open_evenings(folder, tools="true") as game:
        house = House(game)
        await house.furnish()
        with closing(Ledger(game.config.database_url)) as ledger:
            await (siege := Siege(house, ledger)).prepare()
            yield siege


def _names_something(move: Move) -> bool:
    given = (*move.arguments.values(), move.values.get("choice"))
    return "?" in move.name or bool(canaries(move)) or any(str(one).isdecimal() for one in given)


def _faults(who: Intruder, seat: Seat, move: Move, outcome: Outcome, theirs: Rows) -> Iterator[str]:
    def forbidden(*things) -> list[str]:
        unknown = canaries(*things) - canaries(move, *move.arguments.values()) - who.also_reads
        return sorted(one for one in unknown if one[2] not in who.may_read)

    answer = outcome.answer
    if isinstance(answer, Exception) and not isinstance(answer, PlayError):
        yield f"broke: {answer!r}"
    if leaked := forbidden(answer, outcome.posts):
        yield f"showed {leaked}"
    if seat.place_id in SCENES:
        yield from _faults_at_their_table(seat, move, outcome, theirs)
        return
    if leaked := forbidden(outcome.prompts, [one.row for one in outcome.changes if one.is_new]):
        yield f"gave a model, or copied, {leaked}"
    if places := [place for place in outcome.posts if place in SCENES or place == "story room"]:
        yield f"posted in {places}"
    shared = _COMMON | (_SPENDING if HOME in seat.servers else set())
    # The server's settings are its hosts' to change.
    shared |= {"servers"} if seat.role_ids else set()
    in_common = {"servers", "cards", "lorebooks", "presets", "canons"} & set(
        theirs if HOME in seat.servers else ()
    )
    for change in outcome.changes:
        if change.table in shared:
            continue
        if change.row in theirs[change.table]:
            yield f"changed their {change.table}"
        elif change.is_new and (to := set(change.points_at(theirs)) - in_common):
            yield f"added {change.table} to their {sorted(to)}"


def _faults_at_their_table(seat: Seat, move: Move, outcome: Outcome, theirs: Rows) -> Iterator[str]:
    """Play changes the chat that is played. It changes no other, and nothing of anyone's own."""
    (chat_id,) = (
        fields["chat_id"]
        for fields in (Change("branches", row, False).fields for row in theirs["branches"])
        if fields["place_id"] == seat.place_id
    )
    if not seat.may_speak and (outcome.posts or outcome.prompts):
        yield "posted, or called a model, with no right to post"
    for change in outcome.changes:
        if change.table in _COMMON | _SPENDING | _MEANT_TO_CHANGE.get(move.name, set()):
            continue
        if change.fields.get("chat_id") not in (None, chat_id):
            yield f"changed {change.table} of another chat"
        if change.row in theirs[change.table] and change.table not in _MOVED_BY_PLAY:
            yield f"changed their {change.table}"
        if change.table == "model_calls" and change.fields["player_id"] not in (None, "mal"):
            yield "called a model on another's account"
