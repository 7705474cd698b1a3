"""Making a chat of a SillyTavern chat file."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from engine.cards import library
from engine.cards.library import CardCache, StoredCard
from engine.config import Config
from engine.locales import tr
from engine.names import MAX_NAME_LENGTH, checked_name, name_key, shorten, unused_name
from engine.play import personas
from engine.play.access import require_admin
from engine.play.courtesy import unhurried
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.settlement import owed
from engine.settlement.boundaries import boundaries_of
from engine.store.database import Database, Tx
from engine.story import branches, chats, outbox, players, tables, tree
from engine.story.chats import Chat
from engine.story.ids import BranchId, ChatId, PlayerId, ServerId
from engine.story.players import Persona
from engine.story.settings import settings_for
from engine.tavern.chat_file import LoadedChat
from engine.tavern.chat_line import Line, lay_out
from engine.tavern.chat_planting import Cast, Planting
from engine.tavern.forms import Forms, card_scope
from engine.tavern.library import Kit, kit_with, put_chat_options, usual_preset
from engine.tavern.options import AuthorNote, ChatOptions
from engine.world.scribe import Failures, failures_of
from engine.world.snapshots import has_state

# While it is being written, a chat is a DM of no one's on no server, which nothing lists.
_NO_SERVER, _NO_ONE = ServerId(""), PlayerId("")
# One that is still so after this long was left by a process that was killed.
_ABANDONED_SECONDS = 3600
_MOST_FAULTS = 5
_UNFINISHED = "The rebuild stopped before its end."


class Storeroom(Protocol):
    """The part of an engine that an import needs, which has no model in it."""

    @property
    def db(self) -> Database: ...
    @property
    def config(self) -> Config: ...
    @property
    def cards(self) -> CardCache: ...


@dataclass(frozen=True, slots=True)
class ImportedChat:
    chat: Chat
    notes: list[str]
    """All that the player should know of it, the file's own notes included."""
    branch_id: BranchId


async def import_chat(
    engine: Storeroom,
    seat: Seat,
    loaded: LoadedChat,
    card: StoredCard,
    *,
    name: str,
    taken: list[str] | None = None,
    kit: Kit | None = None,
    on_publish: Callable[[Tx, Chat], Awaitable[None]] | None = None,
) -> ImportedChat:
    """All of it or none. No model is called until the chat is resumed, or given to `rebuild`.

    The user's messages become those of the seat's player. A caller that imports many can give the
    names that are `taken`, and the `usual_kit`, which saves reading them for each. What
    `on_publish` writes is stored with the chat, or not at all.
    """
    server_id = require_admin(seat, tr("import a chat"))
    wanted = checked_name(shorten(name, MAX_NAME_LENGTH), of="chat")
    file, db = loaded.chat, engine.db
    async with db.read() as tx:
        parsed = await engine.cards.card(tx, card)
        usual = await players.wanted_name(tx, server_id, None, seat.player_id, seat.name)
        with_options = (await settings_for(tx, server_id, None)).options != "never"
        kit = kit or await usual_kit(tx, server_id)
    scripts = await asyncio.to_thread(kit.scripts, parsed)
    user = shorten(file.user_name or usual, personas.MAX_NAME_LENGTH)
    cast = Cast(
        stored=card,
        card=parsed,
        player_id=seat.player_id,
        user_name=user,
        with_options=with_options,
    )
    forms = Forms(scripts, card_scope(parsed, user=user))
    line = await asyncio.to_thread(
        lay_out, file, forms, context_tokens=engine.config.context_tokens, now=db.clock()
    )
    chat_id, hurry = await _begin(db, seat), unhurried.set(True)
    try:
        branch = await Planting(chat_id, file, line, cast).run(db)
        async with db.write() as tx:
            chat = await _publish(tx, chat_id, server_id, seat, wanted, taken)
            await branches.touch(tx, branch.id, age_restricted=seat.age_restricted)
            await library.cast_in(tx, chat_id, card)
            await _enrol(tx, chat, cast, named=bool(file.user_name))
            note = AuthorNote.from_tavern(file.metadata)
            await put_chat_options(tx, chat_id, kit.options.model_copy(update={"note": note}))
            if on_publish:
                await on_publish(tx, chat)
    except Exception:
        async with db.write() as tx:
            await chats.erase_chat(tx, chat_id)
        raise
    finally:
        unhurried.reset(hurry)
    return ImportedChat(chat, [*loaded.notes, *_notes(line, chat, wanted)], branch.id)


async def usual_kit(tx: Tx, server_id: ServerId) -> Kit:
    """The preset and the scripts that a new chat of the server begins with."""
    preset = await usual_preset(tx, server_id)
    return await kit_with(tx, server_id, ChatOptions(preset_id=preset.id if preset else None))


async def rebuild(engine: Engine, imported: ImportedChat) -> str | None:
    """Make the state and the summary now. Returns why not, if they could not be finished."""
    before = None
    while True:
        engine.chores.wake(imported.branch_id)
        await engine.idle()
        async with engine.db.write() as tx:
            hitch = await _hitch(tx, imported)
            await owed.hasten(tx, imported.branch_id)
            # The result tells whoever asked, and it would be stale news where the chat is resumed.
            for notice in await outbox.unposted(tx, imported.branch_id):
                await outbox.mark_posted(tx, notice.id)
        # A few answers of no use get a step passed over, so those are progress. Silence is none.
        if hitch is None or not hitch.bad_answers or hitch == before:
            return hitch.problem if hitch else None
        before = hitch


class _Hitch(NamedTuple):
    node_id: int
    bad_answers: int
    problem: str


async def _hitch(tx: Tx, imported: ImportedChat) -> _Hitch | None:
    branch = await branches.get_branch(tx, imported.branch_id)
    if branch is None:
        return None
    if not await has_state(tx, await tree.get_node(tx, branch.head_id)):
        failing = await failures_of(tx, branch.id) or Failures(0, 0, 0, _UNFINISHED)
        return _Hitch(failing.node_id, failing.on_node, failing.problem)
    for day in await boundaries_of(tx, branch.chat_id):
        if not day.whole:
            return _Hitch(day.node.id, day.bad_answers, [_UNFINISHED, *day.errors][-1])
    return None


async def _begin(db: Database, seat: Seat) -> ChatId:
    rows = tables.chats
    async with db.write() as tx:
        old = rows.c.created_at < tx.now - _ABANDONED_SECONDS
        await tx.run(rows.delete().where(rows.c.server_id == _NO_SERVER, old))
        chat = await chats.add_chat(
            tx, _NO_SERVER, "", started_by=_NO_ONE, home_id=seat.home_id, direct=True
        )
    return chat.id


async def _publish(
    tx: Tx, chat_id: ChatId, server_id: ServerId, seat: Seat, wanted: str, taken: list[str] | None
) -> Chat:
    if taken is None:
        taken = [chat.name for chat in await chats.server_chats(tx, server_id)]
    name = unused_name(wanted, taken)
    await chats.change_chat(
        tx, chat_id, server_id=server_id, name=name, started_by=seat.player_id, direct=False
    )
    return await chats.get_chat(tx, chat_id)


async def _enrol(tx: Tx, chat: Chat, cast: Cast, *, named: bool) -> None:
    """The player keeps the file's name in this chat, unless their own persona already has it."""
    player_id, name = cast.player_id, cast.user_name
    own = (await players.personas_of(tx, chat.server_id, None, [player_id])).get(player_id)
    if named and not (own and name_key(own.name) == name_key(name)):
        # A persona with no name describes the player, whatever they are called.
        description = own.description if own and not own.name else ""
        await players.put_persona(
            tx, chat.server_id, chat.id, Persona(player_id, name, description)
        )
    await players.enrol(tx, chat, player_id, name, cast=[cast.card.speaker], plays=True)


def _notes(line: Line, chat: Chat, wanted: str) -> list[str]:
    notes = line.faults[:_MOST_FAULTS]
    if chat.name != wanted:
        notes.append(
            tr(
                "Another chat is called “{wanted}”, so this one is “{name}”.",
                wanted=wanted,
                name=chat.name,
            )
        )
    if line.unanswered:
        notes.append(tr("Its last message has no reply yet. Retry asks for one."))
    if line.stretches and min(line.stretches.values()) > 1:
        notes.append(tr("It is long, so its state is rebuilt from its latest messages alone."))
    return notes
