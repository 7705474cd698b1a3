"""Pinning memories, and changing or removing pins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from engine.cards import library
from engine.errors import NotAllowed, PlayError, Stale
from engine.files import one_line, storable_text
from engine.locales import tr
from engine.lore.sandbox import in_pattern_thread
from engine.memory import pins
from engine.memory.lookups import withdraw_lookups
from engine.memory.pins import PIN_SHARE, Pin
from engine.models.call_texts import forget_rounds
from engine.models.tables import call_texts
from engine.names import check_length, name_key
from engine.play.access import HOSTS_ARE, Table, table_of
from engine.play.engine import Engine
from engine.play.frame import frame_for
from engine.play.inspection import forget_prompts
from engine.play.moves import between_turns, moved
from engine.play.preset_prompt import sizes_for
from engine.play.seat import Seat
from engine.play.sitting import sitting_for
from engine.store.database import Tx
from engine.story import branches, outbox, players, tree

MAX_PIN_LENGTH = 500
MAX_PINS = 25
# However large the context, every request pays for them.
_MOST_TOKENS = 3_000


class PinGone(Stale):
    def __init__(self) -> None:
        super().__init__(
            tr("That pin is no longer here."), remedy=tr("`/chat memory list` has the rest.")
        )


@dataclass(frozen=True, slots=True)
class Board:
    pins: Sequence[Pin]
    tokens: int
    room_tokens: int


async def list_pins(engine: Engine, seat: Seat) -> Board:
    room_tokens = await room_for_pins(engine, seat)
    pinned = await pins_here(engine, seat)
    return Board(pinned, pins.pin_tokens(pinned), room_tokens)


async def pins_here(engine: Engine, seat: Seat) -> list[Pin]:
    async with engine.db.read() as tx:
        return await pins.pins_at(tx, (await table_of(tx, seat)).head.id)


async def add(engine: Engine, seat: Seat, text: str) -> int:
    """Returns its number. A pin is a node of the tree, so it rewinds like a turn."""
    text, room_tokens = pin_text(text), await room_for_pins(engine, seat)
    async with between_turns(engine, seat) as branch:
        async with engine.db.write() as tx:
            table = await table_of(tx, seat, to_play=True)
            number = await put_pin(engine, tx, table, text, room_tokens)
        await moved(engine, branch)
    return number


async def put_pin(engine: Engine, tx: Tx, table: Table, text: str, room_tokens: int) -> int:
    """The caller holds the branch's turn lock."""
    seat, before = table.seat, await pins.pins_at(tx, table.head.id)
    for number, pin in enumerate(before, start=1):
        if name_key(pin.text) == name_key(text):
            return number
    if len(before) >= MAX_PINS:
        raise PlayError(
            tr("There are {max_pins} pins already, which is the most.", max_pins=MAX_PINS),
            remedy=tr("Unpin one or merge two from `/chat memory list`."),
        )
    cast = await library.speakers(tx, engine.cards, table.chat.id)
    name = await players.enrol(tx, table.chat, seat.player_id, seat.name, cast=cast, plays=False)
    _check_room([*before, Pin(0, seat.player_id, name, text, tx.now)], room_tokens)
    node = await pins.add_pin(tx, table.head, seat.player_id, name, text)
    await branches.add_aside(tx, table.branch, node.id)
    # It steers the story for everyone at the table.
    if len(await players.players_of(tx, table.chat.id)) > 1:
        news = tr("{name} pinned a memory. `/chat memory list` shows it.", name=name)
        depth = (await tree.last_turn(tx, node)).depth
        await outbox.announce(tx, table.branch.id, "note", news, after_depth=depth)
    return len(before) + 1


async def reword(engine: Engine, seat: Seat, pin_id: int, text: str) -> None:
    """On every branch that has the pin."""
    text, room_tokens = pin_text(text), await room_for_pins(engine, seat)
    async with engine.db.write() as tx:
        table = await table_to_change(tx, seat)
        pin, before = await own_pin(tx, table, pin_id), await pins.pins_at(tx, table.head.id)
        after = [replace(one, text=text) if one == pin else one for one in before]
        # If the context has shrunk, shortening is the way out.
        _check_room(after, max(room_tokens, pins.pin_tokens(before)))
        await pins.reword_pin(tx, pin.id, text)
        await forget_copies(tx, table, quoting(pin))


async def unpin(engine: Engine, seat: Seat, pin_id: int) -> Pin:
    """On every branch. Whatever the story itself says of it stays."""
    async with engine.db.write() as tx:
        table = await table_to_change(tx, seat)
        pin = await own_pin(tx, table, pin_id)
        await pins.remove_pins(tx, [pin.id])
        await forget_copies(tx, table, quoting(pin))
    return pin


async def table_to_change(tx: Tx, seat: Seat) -> Table:
    """A chat may be paused just so that its memory can be put right."""
    table = await table_of(tx, seat)
    if not (seat.may_speak or table.is_host):
        raise NotAllowed(tr("Only those who may post here can change what is remembered."))
    return table


async def own_pin(tx: Tx, table: Table, pin_id: int) -> Pin:
    pinned = await pins.pins_at(tx, table.head.id)
    if not (pin := next((one for one in pinned if one.id == pin_id), None)):
        raise PinGone
    if not table.is_host and pin.player_id != table.seat.player_id:
        raise NotAllowed(
            tr("Only {name} or a host can change that pin.", name=pin.name), remedy=tr(HOSTS_ARE)
        )
    return pin


def quoting(pin: Pin) -> sa.ColumnElement[bool]:
    return call_texts.c.prompt.contains(pins.section_of(pin).text, autoescape=True)


async def forget_copies(tx: Tx, table: Table, *calls: sa.ColumnElement[bool]) -> None:
    """The texts of any of these calls, and what is in `/inspect` and behind buttons."""
    await tx.run(
        call_texts.delete().filter_by(chat_id=table.chat.id).where(sa.or_(sa.false(), *calls))
    )
    await forget_rounds(tx, table.chat.id)
    await forget_prompts(tx, [table.branch.id])
    await withdraw_lookups(tx, table.chat.id)


def pin_text(text: str) -> str:
    if not (text := one_line(storable_text(text))):
        raise PlayError(tr("That memory is empty."), remedy=tr("Say what is to be remembered."))
    check_length(text, MAX_PIN_LENGTH, of="A pin")
    return text


async def room_for_pins(engine: Engine, seat: Seat) -> int:
    async with engine.db.read() as tx:
        table = await table_of(tx, seat)
        adult = seat.age_restricted
        sitting = await sitting_for(engine, tx, table.chat, table.settings, age_restricted=adult)
    if preset := sitting.kit.exact:
        # Half is left to the preset's own prompts, whose size is known only once they are built.
        spare_tokens = sizes_for(engine, sitting, preset).room_tokens // 2
    else:
        scope, size = sitting.scope({}, seed=sitting.seed), engine.config.context_tokens
        frame = await in_pattern_thread(frame_for, engine, sitting, scope, context_tokens=size)
        spare_tokens = frame.spare_tokens
    return min(int(spare_tokens * PIN_SHARE), _MOST_TOKENS)


def _check_room(pinned: Sequence[Pin], room_tokens: int) -> None:
    if (tokens := pins.pin_tokens(pinned)) > room_tokens:
        raise PlayError(
            tr(
                "With that, the pins would take about {tokens:,} tokens. They are in every request,"
                " so they get a fifth of the model's room, up to {most_tokens:,}: here"
                " {room_tokens:,}.",
                tokens=tokens,
                most_tokens=_MOST_TOKENS,
                room_tokens=room_tokens,
            ),
            remedy=tr("Shorten it, or unpin another from `/chat memory list`."),
        )
