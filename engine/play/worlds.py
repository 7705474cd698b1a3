"""Taking a chat's world away as files, checking such files, and bringing them back."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from engine.archive import gathering, loading, restoring, saving, writing
from engine.archive.canon_use_restoring import Homes
from engine.archive.cast_restoring import engage
from engine.archive.chat_lore_rows import report_proposals
from engine.archive.desk import Desk, Finding
from engine.archive.layout import ids_for
from engine.archive.reading import read_world
from engine.archive.tavern_restoring import equip
from engine.archive.world import World
from engine.cards.library import CardCache
from engine.cards.starters import stock
from engine.config import Config
from engine.errors import BadFile, PlayError
from engine.files import quoted
from engine.locales import commas, tr
from engine.locks import Locks
from engine.names import MAX_NAME_LENGTH, check_length, checked_name, name_key, pick, unused_name
from engine.play import personas
from engine.play.access import Table, table_of
from engine.play.core import Core
from engine.play.lore_settings import checked_scan_settings
from engine.play.pinning import MAX_PINS, pin_text
from engine.play.seat import Seat
from engine.play.settings import SETTINGS, Chosen, Setting, read_value
from engine.store.database import Database, Tx
from engine.story import branches, chats, tables, tree
from engine.story.branches import Branch
from engine.story.chats import Chat
from engine.story.ids import PlaceId, PlayerId, ServerId
from engine.story.settings import Settings
from engine.writing.author.hidden import hidden_at

# Who may do what on a server is for that server's admins to say, and never for a file.
_PORTABLE = {
    one.key: one
    for one in SETTINGS
    if not (one.admins_only or one.server_only or one.key == "locale")
}
# These are chosen with `/start` and `/play table`.
_PORTABLE |= {
    "style": Setting("style", "Style", ""),
    "chooser": Setting("chooser", "Chooser", "", MAX_NAME_LENGTH),
}
_EXPORTED = (*_PORTABLE, "lore_scan")
# No channel has this id, and a chat whose channel is gone is left to admins.
NOWHERE = PlaceId("0")
_EXPORTING = Locks()


@dataclass(frozen=True, slots=True)
class Export:
    world: World
    files: dict[str, bytes]
    whispers_withheld: int = 0
    hidden: Sequence[int] = ()
    """Author mode's checkpoints with edits that its chapters do not show."""

    @property
    def filename(self) -> str:
        return f"{ids_for([self.world.name], 'world')[self.world.name]}.zip"

    @property
    def warning(self) -> str:
        try:
            loading.check_sizes(((path, len(data)) for path, data in self.files.items()), tr("It"))
        except BadFile as refusal:
            return refusal.problem
        return ""

    async def zipped(self) -> bytes:
        return await asyncio.to_thread(saving.zipped, self.files)

    async def save(self, path: Path) -> None:
        await asyncio.to_thread(saving.save, self.files, path, self.world.id)


@dataclass(frozen=True, slots=True)
class Verdict:
    world: World | None
    """None if there is any problem."""
    problems: list[Finding]
    notes: list[Finding]


@dataclass(frozen=True, slots=True)
class Imported:
    chat: Chat
    notes: list[str]


async def export_here(core: Core, seat: Seat) -> tuple[Export, Chat, Branch]:
    """The branch that is showing. It holds the card and the story's secrets, so hosts only."""
    async with exporting(core, seat, tr("export the world")) as table:
        made = await _export(core.db, core.cards, table.branch, reader=seat.player_id)
        return made, table.chat, table.branch


@asynccontextmanager
async def exporting(core: Core, seat: Seat, to: str) -> AsyncIterator[Table]:
    """For hosts, and one at a time, since each takes a share of the CPU from live turns."""
    async with core.db.read() as tx:
        table = await table_of(tx, seat)
        table.require_host(to)
    async with _EXPORTING[core]:
        yield table


async def export_named(
    db: Database, name: str, *, server_id: ServerId | None, home: ServerId, branch: str = ""
) -> Export:
    """For the operator."""
    _, chosen = await find_branch(db, name, server_id=server_id, home=home, branch=branch)
    return await _export(db, CardCache(), chosen)


async def find_branch(
    db: Database, name: str, *, server_id: ServerId | None, home: ServerId, branch: str
) -> tuple[Chat, Branch]:
    """With no server given, the chats of `home` come before all others."""
    async with db.read() as tx:
        chat = await _find(tx, name, server_id, home)
        own = await branches.branches_of(tx, chat.id)
    by_name = {one.name: one for one in reversed(own)}
    remedy = f"“{chat.name}” has these: {', '.join(one.name for one in own)}."
    chosen = by_name[pick(branch, by_name, of="branch", remedy=remedy)] if branch else own[0]
    return chat, chosen


def verify(path: Path) -> Verdict:
    """Raises BadFile for what is no world at all. Needs no database."""
    desk = loading.lay_out(path)
    world = read_world(desk, _checked)
    if world:
        _check_personas(desk, world)
        _check_pins(desk, world)
    return Verdict(None if desk.problems else world, desk.problems, desk.notes)


async def import_world(
    db: Database, config: Config, world: World, server_id: ServerId, *, name: str | None = None
) -> Imported:
    """Make a new chat of a world that `verify` gave, all of it or none."""
    wanted = world.name if name is None else checked_name(name, of="chat")
    starts = await asyncio.to_thread(
        restoring.history_starts, world, context_tokens=config.context_tokens
    )
    # First, or a changed copy of a bundled card would keep the server from ever getting its own.
    await stock(db, server_id)
    async with db.write() as tx:
        name = unused_name(wanted, (chat.name for chat in await chats.server_chats(tx, server_id)))
        chat = await chats.add_chat(
            tx, server_id, name, started_by=world.started_by, home_id=NOWHERE, direct=False
        )
        await chats.change_chat(tx, chat.id, settings=world.settings)
        homes = await Homes.find(tx, server_id, world)
        troupe = await engage(tx, chat, world, homes)
        equipped = await equip(tx, chat, world.tavern)
        branch = await restoring.restore(tx, chat, troupe, homes, world, starts)
        of_canons = await homes.report(tx)
        of_lore = await report_proposals(tx, branch.head_id)
    notes = []
    if name != wanted:
        notes.append(f"Another chat is called “{wanted}”, so this one is “{name}”.")
    others = world.cast.others if world.cast else []
    cast = [(troupe.card(role.id), dossier) for role, dossier in others]
    for card, dossier in ((troupe.first, world.dossier), *cast):
        if card.name != dossier.card.name:
            notes.append(
                f"Its card is “{card.name}” in the library, and no other card there was changed."
            )
    return Imported(chat, [*notes, *equipped, *of_canons, *of_lore])


async def _export(
    db: Database, cards: CardCache, branch: Branch, *, reader: PlayerId | None = None
) -> Export:
    gathered = await gathering.gather(db, cards, branch, reader=reader)
    world = gathered.world
    world.settings = {key: world.settings[key] for key in _EXPORTED if key in world.settings}
    files = await asyncio.to_thread(writing.files_of, gathered)
    async with db.read() as tx:
        head = await tree.get_node(tx, branch.head_id)
    return Export(world, files, gathered.whispers_withheld, await hidden_at(db.read, head))


async def _find(tx: Tx, name: str, server_id: ServerId | None, home: ServerId) -> Chat:
    """A chat in a DM is for its player alone to export."""
    query = tables.chats.select().filter_by(direct=False).order_by(tables.chats.c.id)
    known = await tx.all(Chat, query.filter_by(server_id=server_id) if server_id else query)
    names = list(dict.fromkeys(chat.name for chat in known))
    remedy = f"There are these: {', '.join(names[:20])}." if names else "There are none."
    key = name_key(pick(name, names, of="chat", remedy=remedy))
    found = [chat for chat in known if name_key(chat.name) == key]
    if len(found := [chat for chat in found if chat.server_id == home] or found) > 1:
        raise PlayError(
            tr("Several servers have a chat called “{name}”.", name=found[0].name),
            remedy=tr(
                "Choose one with --server: {items}.",
                items=commas(chat.server_id for chat in found),
            ),
        )
    return found[0]


def _check_personas(desk: Desk, world: World) -> None:
    for one in world.members:
        try:
            check_length(one.persona_name or "", personas.MAX_NAME_LENGTH, of="A persona's name")
            check_length(one.persona or "", personas.MAX_IMPORTED_LENGTH, of="A persona")
        except PlayError as refusal:
            desk.problem("players.yaml", f"{one.name}: {refusal}")


def _checked(desk: Desk, path: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Settings from a file pass the checks that typed ones do."""
    kept = {}
    for key, value in given.items():
        if key not in Settings.model_fields:
            desk.problem(path, f"there is no setting called {quoted(key)}.")
        elif key not in _EXPORTED:
            desk.note(path, f"{key} is not imported, as a server's admins set that.")
        else:
            try:
                setting = _PORTABLE.get(key)
                kept[key] = _setting(setting, value) if setting else checked_scan_settings(value)
            except PlayError as refusal:
                desk.problem(path, f"{key}: {refusal}")
    return kept


def _check_pins(desk: Desk, world: World) -> None:
    """As typed ones are, since every request carries them."""
    pinned = [(path, step.pin) for path, _, step in world.numbered_steps if step.pin]
    for number, (path, pin) in enumerate(pinned[: MAX_PINS + 1], start=1):
        if number > MAX_PINS:
            desk.problem(path, f"takes the story past its limit of {MAX_PINS} pins.")
        try:
            pin.text = pin_text(pin.text)
        except PlayError as refusal:
            desk.problem(path, f"pin {number}: {refusal.problem}")


def _setting(setting: Setting, value: object) -> object:
    if not isinstance(value, str | int):
        raise PlayError(tr("It should be one value."))
    if setting.key == "model":
        # One that this operator does not offer is passed over in play.
        check_length(str(value), 2 * MAX_NAME_LENGTH, of="A model's name")
        return str(value)
    choices = get_args(Settings.model_fields[setting.key].annotation)
    typed = str(value) or setting.unset
    return read_value(Chosen(setting, typed, True, choices), typed)
