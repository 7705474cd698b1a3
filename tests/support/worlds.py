"""A story that has a little of everything in it, and the ways out of and into a database."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

from PIL import Image

from engine import read_card
from engine.cards import library
from engine.play import chats, days, lorebooks, personas, playing, rewinding, swipes, worlds
from engine.play import state as world_state
from engine.play.access import table_of
from engine.world.fields import Field
from tests.support.evenings import HERE, Evenings, failing
from tests.support.list_stage import host_at
from tests.support.play import with_options
from tests.support.table import FERRYWOMAN, card_file, patch

FROZEN = Path(__file__).parents[1] / "fixtures" / "world_v1.zip"
"""`play_everything`, as format version 1 exported it. It is never written again."""
PLAN = "  Mend the gate\r\n## then: [rest]\u2028no 🌙 "
ACTION = "# 我付钱\r- 1e3\x85```\n  indented: yes"
NASTY = (
    *(
        "# ",
        "## Ada",
        "\\## ",
        "```",
        "---",
        "...",
        "- ",
        ": ",
        " #",
        "|",
        ">",
        "&a",
        "*a",
        "!!",
        "%",
    ),
    *("{", "]", "'", '"', "\\", "no", "null", "~", "1e3", "0o7", "12", "21:00", "<<", "=", "?"),
    *(" ", "  ", "\t", "\n", "\n\n", "\r", "\r\n", "\x85", "\u2028", "\u2029", "\ufeff", "\x1b"),
    *("\xa0", "🌙", "👩‍👩‍👧", "渡口", "e\u0301", "{{user}}", "word " * 30),
)


async def tell(play: Evenings, words: str, reply: str, *ops: dict, by: str = "Ada") -> None:
    play.server.lead.will_say(reply)
    play.server.side.will_say(patch(*ops))
    await playing.say(play.engine, host_at(HERE, name=by, event_id=f"{by}: {words}"), words)
    await play.idle()


def op(name: str, **fields) -> dict:
    return {"op": name, **fields}


async def play_everything(play: Evenings) -> None:
    """Days 1 and 2 are settled, day 3 is pending, and day 4 has a turn that is not recorded."""
    await _furnish(play)
    await play.do(days.plan, PLAN)
    await days.plan(play.engine, host_at(HERE, name="Bob"), "no")
    await play.idle()
    await tell(
        play,
        ACTION,
        with_options("Oda promises to return the silver bell. 老王 nods.", "Board", "no"),
        op("set_place", place="The landing"),
        op("enter", character="老王"),
        op("open_thread", thread="Who cut the rope"),
        op("gain_item", player="Ada", item="coin", count=12),
        op("gain_item", player="Ada", item="rope"),
        op("describe_character", character="Oda", aspect="secret", text="She cannot swim"),
        op("describe_character", character="Oda", aspect="profile", text="A ferrywoman"),
        op("set_relationship", character="Oda", other="老王", text="her uncle"),
        op("change_affinity", character="Oda", player="Ada", change=90),
    )
    play.server.lead.will_say("Ada owes the miller nine sacks.")
    play.server.side.will_say(patch(op("end_event", title="Boarding", result="They set off")))
    async with play.engine.db.read() as tx:
        head = (await table_of(tx, host_at(HERE))).head
    await play.do(playing.choose, head.id, 0)
    await tell(play, "I bail.", "A reply that is swiped away.", by="Bob")
    await play.do(world_state.correct_state, Field(kind="flags"), "gate = no")
    play.server.lead.will_say("Bob takes a wound from the oar.")
    crossing = op("set_arc", arc="The crossing", stage="Afloat", progress=30)
    play.server.side.will_say(patch(op("set_place", place="Con"), crossing))
    await play.do(swipes.swipe)
    await play.do(rewinding.save, "Afloat")
    await play.do(days.end)

    await tell(play, "I sleep.", "A night that is rolled back.")
    await play.do(days.end)
    await play.do(rewinding.roll_back, 1)
    await tell(
        play,
        "I haul the sacks.",
        "The miller gets the nine sacks that Ada had to bring.",
        op("set_place", place="The landing"),
        op("lose_item", player="Ada", item="coin", count=2),
    )
    play.side["memory"].will_say(json.dumps({"story": "They crossed the Aske.", "over": [1]}))
    await play.until("2031-01-07 04:01")
    play.side["summary"].will_say(
        json.dumps({"summary": "Ada hauled sacks.", "facts": ["The miller gets nine sacks"]})
    )
    play.side["memory"].will_say(json.dumps({"story": "They crossed the Aske.", "over": [1]}))
    await play.do(days.rebuild, 2)

    await tell(play, "I whistle.", "A heron lands.", op("set_flag", flag="heron", value="21:00"))
    with failing(play.side["summary"], play.server.side):
        await play.do(days.end)
        play.server.lead.will_say("The heron leaves.")
        await play.turn("I wave.")


async def _furnish(play: Evenings) -> None:
    picture = io.BytesIO()
    Image.new("RGB", (4, 4), "teal").save(picture, "PNG")
    filename, data = card_file(FERRYWOMAN)
    async with play.engine.db.write() as tx:
        await library.put_card(tx, "server", read_card(data, filename).card, picture.getvalue())
    await play.do(lorebooks.add_entry, "Oda", title="Eels", keys="eel", content="They bite.")
    book = {"name": "河", "entries": [{"keys": ["mill"], "content": "The mill is haunted."}]}
    await play.do(lorebooks.load_lorebook, json.dumps(book).encode(), "river.json")
    await play.do(lorebooks.attach, "河")
    await play.do(personas.set_persona, None, "A tinker: 'small' #1", everywhere=True)
    await play.do(days.schedule, "5am", "Europe/Paris", "server")


async def export_of(play: Evenings, place: str = HERE) -> worlds.Export:
    return (await worlds.export_here(play.engine, host_at(place)))[0]


async def bring_in(play: Evenings, path: Path, server: str = "server") -> worlds.Imported:
    verdict = worlds.verify(path)
    assert verdict.problems == []
    return await worlds.import_world(play.engine.db, play.config, verdict.world, server)


async def export_again(play: Evenings, imported: worlds.Imported) -> dict[str, bytes]:
    chat = imported.chat
    found = await worlds.export_named(play.engine.db, chat.name, server_id=chat.server_id, home="")
    return found.files


async def take_up(play: Evenings, imported: worlds.Imported) -> None:
    seat = replace(host_at(HERE), servers=(imported.chat.server_id,))
    await chats.resume(play.engine, seat, imported.chat.name)
    await play.idle()


def unzipped(source: Path | bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def files_in(folder: Path) -> dict[str, bytes]:
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def thawed(folder: Path) -> Path:
    with zipfile.ZipFile(FROZEN) as archive:
        archive.extractall(folder)
    return folder


def edit(path: Path, old: str, new: str) -> None:
    data = path.read_bytes()
    assert old.encode() in data, data
    path.write_bytes(data.replace(old.encode(), new.encode(), 1))
