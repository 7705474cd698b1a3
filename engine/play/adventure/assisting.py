"""Having the lead play one move for the player who asks."""

from engine.adventure import assist_directions, intensity
from engine.adventure.assist_directions import AssistOffer
from engine.adventure.assists import MANNERS, Manner
from engine.cards import library
from engine.days.briefing import closing_rules
from engine.errors import NotAllowed, Stale
from engine.files import one_line
from engine.locales import tr
from engine.models.calls import Occasion
from engine.names import check_length
from engine.play import playing
from engine.play.access import Table, table_of
from engine.play.engine import Engine
from engine.play.moves import MOVED_ON, Busy
from engine.play.seat import Seat
from engine.prompt.keep_out import with_keep_out
from engine.settlement.asking import Side
from engine.store.database import Tx
from engine.story import outbox, players, tree, turns

OFFERED = "directions"
MAX_WISH_LENGTH = 500

_NODES_READ = 6


async def assist(engine: Engine, seat: Seat, manner: Manner, wish: str = "") -> None:
    """It is that player's input, and so is swiped, rolled back and waited for as any other."""
    await _go_on(engine, await store_assist(engine, seat, manner, wish))


async def store_assist(engine: Engine, seat: Seat, manner: Manner, wish: str) -> Table:
    wish = _checked(wish)
    async with engine.db.write() as tx:
        table = await table_of(tx, seat, to_play=True)
        await _ask(engine, tx, table, manner, wish)
    return table


def text_of(manner: Manner, wish: str) -> str:
    return f"{manner.move}: {one_line(wish)}" if wish else manner.move


async def offer_directions(
    engine: Engine, seat: Seat, manner: Manner, wish: str = "", *, aloud: bool = False
) -> AssistOffer:
    """The story is not changed. They are posted `aloud` where there is no private way to answer."""
    wish = _checked(wish)
    async with engine.db.write() as tx:
        table = await table_of(tx, seat, to_play=True)
        if table.branch.id in engine.drafts:
            raise Busy
        chat, cast = table.chat, await library.speakers(tx, engine.cards, table.chat.id)
        name = await players.enrol(tx, chat, seat.player_id, seat.name, cast=cast, plays=False)
        last = await tree.last_turn(tx, table.head)
        story = await turns.read_turns(tx, last, from_depth=max(last.depth - _NODES_READ, 0))
        limits = await _limits(tx, table)
    quotes = [said.id for turn in story for said in turn.inputs]
    found = await assist_directions.think_up(
        Side(engine.models, engine.config),
        Occasion("assist", chat.server_id, chat.id, seat.player_id, quotes),
        story,
        name=name,
        manner=manner,
        wish=wish,
        limits=limits,
    )
    async with engine.db.write() as tx:
        table = await table_of(tx, seat, to_play=True)
        if await tree.last_turn(tx, table.head) != last:
            raise Stale(tr("The story moved on meanwhile."), remedy=tr("Ask again."))
        branch_id = table.branch.id
        offer = await assist_directions.put_offer(
            tx, branch_id, last.id, seat.player_id, manner, found
        )
        if aloud:
            place = {"after_depth": last.depth, "node_id": last.id, "needs_node": True}
            listed = {"what": OFFERED, "offer_id": offer.id, "directions": found}
            text = tr("For {name}: {move}", name=name, move=tr(manner.move))
            await outbox.announce(tx, branch_id, "steering", text, **listed, **place)
    if aloud:
        await engine.show(seat.place_id)
    return offer


async def take_direction(engine: Engine, seat: Seat, offer_id: int, position: int) -> None:
    async with engine.db.write() as tx:
        table = await table_of(tx, seat, to_play=True)
        offer = await assist_directions.find_offer(tx, table.branch.id, offer_id)
        if not offer or not 0 <= position < len(offer.directions):
            raise Stale(tr("Those directions are no longer on offer."))
        if offer.player_id != seat.player_id:
            raise NotAllowed(
                tr("Those are another player's."), remedy=tr("`/play assist` gives you some.")
            )
        if (await tree.last_turn(tx, table.head)).id != offer.node_id:
            raise Stale(tr(MOVED_ON), remedy=tr("`/play assist` offers new directions."))
        await assist_directions.drop_offer(tx, offer)
        await _ask(engine, tx, table, MANNERS[offer.manner], offer.directions[position])
    await _go_on(engine, table)


def _checked(wish: str) -> str:
    check_length(wish, MAX_WISH_LENGTH, of="A wish")
    return one_line(playing.in_story(wish))


async def _ask(engine: Engine, tx: Tx, table: Table, manner: Manner, wish: str) -> None:
    await playing.store_input(engine, tx, table, "assist", text_of(manner, wish), manner.details)


async def _go_on(engine: Engine, table: Table) -> None:
    engine.replies.wake(table.branch.id)
    if table.branch.id not in engine.drafts:
        await engine.show(table.seat.place_id)


async def _limits(tx: Tx, table: Table) -> str:
    settings, rules = table.settings, closing_rules(table.settings.language)
    if settings.style == "adventure":
        restricted = table.seat.age_restricted
        level = await intensity.intensity_at(tx, table.head, settings, age_restricted=restricted)
        rules = f"{intensity.intensity_rule(level)}\n{rules}"
    return with_keep_out(rules, settings)
