"""A shared story in which one player's name and words are easy to find, wherever they get to."""

import re
from dataclasses import replace

from engine.play import days, personas, pinning, playing, rewinding, swipes
from engine.play.state import correct_state
from engine.play.table import proxying, rolling
from engine.play.table.host_narration import narrate_as_host
from engine.play.table.whispering import whisper
from engine.store.schema import metadata
from engine.world.fields import Field
from engine.writing.cardwright import drafts
from tests.support.echoing import echo_everything, secrets_in
from tests.support.evenings import HERE, Evenings
from tests.support.list_stage import host_at
from tests.support.model_server import prompt_of

NAME, PLAYER = "Quillon", "quillon"
OTHERS_SECRET = "zq900x"
# His secrets have one or two digits.
_HIS = re.compile(
    r"quillon|vexmoor|tarnwick|lupus|555-0142|抑郁症|zq\d\d?x|keeps bees in a", re.IGNORECASE
)


def found_in(text: str) -> set[str]:
    return set(_HIS.findall(text))


async def leaks(game: Evenings) -> dict[str, set[str]]:
    """By table and column. A budget keeps the id of whoever has spent from it."""
    found: dict[str, set[str]] = {}
    for name in metadata.tables:
        for row in await game.rows(name):
            for column, value in row._asdict().items():
                if (name, column) != ("budget_accounts", "holder_id") and (
                    his := found_in(repr(value))
                ):
                    found.setdefault(f"{name}.{column}", set()).update(his)
    return found


async def he(game: Evenings, use_case, *arguments, place: str = HERE, name=NAME, **options):
    seat = replace(host_at(place, name=NAME, event_id=f"event {next(game._ids)}"), name=name)
    result = await use_case(game.engine, seat, *arguments, **options)
    await game.idle()
    return result


def echo(game: Evenings) -> None:
    def reply(body) -> str:
        sent = prompt_of(body)
        names = " ".join(name for name in (NAME, "Vexmoor") if name in sent)
        hobby = "One keeps bees in a hat. " * ("keeps bees in a" in sent)
        hobby += "".join(f"{one}? " for one in ("lupus", "555-0142", "抑郁症") if one in sent)
        secrets = " ".join(secrets_in(sent))
        return f"The ferry creaks. {hobby}Oda thinks of {names} {secrets}. {'Reeds sway. ' * 20}"

    echo_everything(game.server)
    game.server.lead.default = reply


async def play_together(game: Evenings) -> None:
    echo(game)
    await game.turn(f"I hide the {OTHERS_SECRET} aboard.")
    await he(game, playing.say, "My sister keeps bees in a hat, and I carry the zq1x.")
    await he(game, personas.set_persona, "Vexmoor", "Has a zq2x.", everywhere=True)
    await he(game, playing.say, "I check the inventory, and its condition: zq3x.")
    await he(game, swipes.swipe)
    await he(game, proxying.note_proxied, "PluralKit", name="Tarnwick")
    await he(game, playing.say, "She has lupus, so call 555-0142. 我有抑郁症。")
    async with game.engine.db.write() as tx:
        await drafts.begin(tx, "server", PLAYER, drafts.Body(idea="A keeper of the zq13x."))
    await he(game, rolling.write_sheet, "zq11x +2")
    await he(game, rolling.roll, "d20 for the zq12x")
    await he(game, whisper, "Hush: zq4x.", to="Oda")
    await he(game, pinning.add, "Mind the zq5x.")
    await he(game, days.plan, "Look for the zq6x.")
    await he(game, correct_state, Field(kind="flags"), "gate = zq7x")
    await he(game, narrate_as_host, "A gull drops the zq8x.")
    await he(game, rewinding.save, "Before zq1x")
    await game.turn(f"Come along, {NAME}.")
    await he(game, days.end)
    await game.thread("aside")
    await he(game, playing.say, "Only on this branch, zq9x.", place="aside")
    await he(game, playing.say, "This is rolled back, zq10x.")
    await he(game, rewinding.roll_back, 1)
    for number in range(4):
        await game.turn(f"I row on, stroke {number}.")
