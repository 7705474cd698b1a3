"""Stored presets and regex scripts, and what each chat takes of them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa
from cachetools import LRUCache

from engine.cards.card import Card
from engine.file_fields import Fields
from engine.files import one_line
from engine.locales import tr
from engine.models.tables import model_calls
from engine.names import MAX_NAME_LENGTH, name_key, pick, shorten
from engine.store.database import Tx
from engine.story.chats import Chat
from engine.story.ids import ChatId, ServerId
from engine.story.tables import chats
from engine.tavern.chat_tables import imported_messages
from engine.tavern.options import ChatOptions
from engine.tavern.preset import Preset, parse_preset
from engine.tavern.scripts import Script, parse_scripts
from engine.tavern.scripts_reading import MAX_SCRIPTS
from engine.tavern.tables import preset_choices, presets, regex_scripts, tavern_chats


@dataclass(frozen=True, slots=True)
class StoredPreset:
    id: int
    name: str
    revision: int


@dataclass(frozen=True, slots=True)
class StoredScript:
    id: int
    name: str
    raw: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Kit:
    """What a chat takes from SillyTavern besides its card and its lore."""

    options: ChatOptions
    stored: StoredPreset | None = None
    preset: Preset | None = None
    """With the chat's own switches."""
    shared_scripts: tuple[Script, ...] = ()

    @property
    def exact(self) -> Preset | None:
        """The preset, if it is to build the request."""
        return None if self.options.adapted else self.preset

    @property
    def loose_scripts(self) -> tuple[Script, ...]:
        """The chat's own, and then those of the server's that are not among them."""
        if not (own := parse_scripts(self.options.own_scripts)):
            return self.shared_scripts
        brought = set(own)
        return (*own, *(one for one in self.shared_scripts if one not in brought))[:MAX_SCRIPTS]

    def scripts(self, card: Card) -> list[Script]:
        """In the order in which they run."""
        own = self.preset.scripts if self.preset else ()
        every = [*self.loose_scripts, *own, *parse_scripts(card.regex_scripts)]
        return every if self.options.scripts else []


_OF_A_PRESET = {
    "toggles",
    "own_order",
    "tools",
    "context_tokens",
    "reply_tokens",
    "temperature",
    "sorting",
    "adapted",
}
_STORED = (presets.c.id, presets.c.name, presets.c.revision)
_OF_SERVER = regex_scripts.c.server_id == sa.bindparam("server_id")
_OF_CHAT = tavern_chats.c.chat_id == sa.bindparam("chat_id")
_KIT = sa.select(
    sa.select(tavern_chats.c.options).where(_OF_CHAT).scalar_subquery(),
    sa.select(presets.c.revision)
    .where(_OF_CHAT, presets.c.id == tavern_chats.c.preset_id)
    .scalar_subquery(),
    # Ids only rise, so these two change whenever the server's scripts do.
    sa.select(sa.func.count()).where(_OF_SERVER).scalar_subquery(),
    sa.select(sa.func.max(regex_scripts.c.id)).where(_OF_SERVER).scalar_subquery(),
)


class Kits:
    """Parsed presets and scripts, keyed by what never changes."""

    def __init__(self) -> None:
        self._presets: LRUCache[tuple[int, int], Preset] = LRUCache(32)
        self._scripts: LRUCache[tuple[int, int], tuple[Script, ...]] = LRUCache(128)

    async def of_chat(self, tx: Tx, chat: Chat) -> Kit:
        row = await tx.row(_KIT, chat_id=chat.id, server_id=chat.server_id)
        assert row is not None
        chosen, revision, count, newest = row
        options = ChatOptions.model_validate(chosen or {})
        if count and (count, newest) not in self._scripts:
            raws = [script.raw for script in await scripts_of(tx, chat.server_id)]
            self._scripts[count, newest] = parse_scripts(raws)
        scripts = self._scripts[count, newest] if count else ()
        if options.preset_id is None or revision is None:
            return Kit(options, shared_scripts=scripts)
        key = (options.preset_id, revision)
        if key not in self._presets:
            self._presets[key] = await get_preset(tx, options.preset_id)
        preset = self._presets[key].arranged(options.toggles, own_order=options.own_order)
        return Kit(options, StoredPreset(options.preset_id, preset.name, revision), preset, scripts)


async def presets_of(tx: Tx, server_id: ServerId) -> list[StoredPreset]:
    query = sa.select(*_STORED).where(presets.c.server_id == server_id, ~presets.c.removed)
    return await tx.all(StoredPreset, query.order_by(presets.c.name))


async def kit_with(tx: Tx, server_id: ServerId, options: ChatOptions) -> Kit:
    """For a chat that is yet to be stored."""
    scripts = parse_scripts([script.raw for script in await scripts_of(tx, server_id)])
    preset = await get_preset(tx, options.preset_id) if options.preset_id else None
    return Kit(options, None, preset, scripts)


async def find_preset(tx: Tx, server_id: ServerId, name: str) -> StoredPreset:
    by_name = {stored.name: stored for stored in await presets_of(tx, server_id)}
    remedy = tr("`/chat preset use` alone lists them, and `/admin preset load` adds one.")
    return by_name[pick(name, by_name, of="preset", remedy=remedy)]


async def get_preset(tx: Tx, preset_id: int) -> Preset:
    row = await tx.row(presets.select().where(presets.c.id == preset_id))
    assert row is not None
    return parse_preset(row.raw, name=row.name)


async def put_preset(tx: Tx, server_id: ServerId, preset: Preset) -> StoredPreset:
    """Add the preset, or update the one of that name, whose chats go on with it."""
    name = shorten(one_line(preset.name), MAX_NAME_LENGTH)
    for old in await presets_of(tx, server_id):
        if name_key(old.name) == name_key(name):
            await tx.update(presets, old.id, name=name, raw=preset.raw, revision=old.revision + 1)
            return StoredPreset(old.id, name, old.revision + 1)
    preset_id = await tx.insert(presets, server_id=server_id, name=name, raw=preset.raw)
    return StoredPreset(preset_id, name, 1)


async def usual_preset(tx: Tx, server_id: ServerId) -> StoredPreset | None:
    query = sa.select(*_STORED).filter_by(server_id=server_id, usual=True, removed=False)
    return await tx.first(StoredPreset, query)


async def set_usual(tx: Tx, server_id: ServerId, preset_id: int | None) -> None:
    own = presets.update().where(presets.c.server_id == server_id)
    await tx.run(own.values(usual=presets.c.id == (preset_id or 0)))


async def unplayed_imports(tx: Tx, server_id: ServerId) -> list[ChatId]:
    """The chats that came from a file, have no preset, and for which no reply has been asked."""
    own = tavern_chats.c.chat_id
    played = model_calls.c.purpose.in_(("reply", "swipe", "continue", "scene"))
    query = (
        sa.select(own)
        .join(chats)
        .where(
            chats.c.server_id == server_id,
            tavern_chats.c.preset_id.is_(None),
            sa.exists().where(imported_messages.c.chat_id == own),
            ~sa.exists().where(model_calls.c.chat_id == own, played),
        )
    )
    return await tx.values(query)


async def set_removed(tx: Tx, preset_id: int) -> None:
    """Take the preset out of the library. Chats that use it go on doing so."""
    await tx.update(presets, preset_id, removed=True)


async def scripts_of(tx: Tx, server_id: ServerId) -> list[StoredScript]:
    """In the order in which they run."""
    query = regex_scripts.select().where(regex_scripts.c.server_id == server_id)
    return await tx.all(StoredScript, query.order_by(regex_scripts.c.id))


def script_id(raw: Mapping[str, Any]) -> str:
    """SillyTavern's, which a script keeps through every edit. Empty if it has none."""
    return Fields(raw).text("id")


async def put_scripts(
    tx: Tx, server_id: ServerId, raws: Iterable[Mapping[str, Any]]
) -> list[Literal["known", "updated", "added"]]:
    """Add scripts for all the server's chats. One with a known `id` takes that script's place."""
    given, stored = parse_scripts(list(raws)), await scripts_of(tx, server_id)
    rows = [(one.name, one.raw) for one in stored]
    # What is given again as it is stays, even if another that is given has its id.
    places: dict[str, list[int]] = defaultdict(list)
    kept = [script.raw for script in given]
    for place, one in enumerate(stored):
        if (its_id := script_id(one.raw)) and one.raw not in kept:
            places[its_id].append(place)
    outcomes: list[Literal["known", "updated", "added"]] = []
    first_changed = len(stored)
    for script in given:
        if (row := (script.name, script.raw)) in rows:
            outcomes.append("known")
        elif free := places.get(script_id(script.raw)):
            rows[place := free.pop(0)] = row
            first_changed = min(first_changed, place)
            outcomes.append("updated")
        else:
            rows.append(row)
            outcomes.append("added")
    # A row never changes and they run in the order of their ids, so the later ones are made anew.
    for one in stored[first_changed:]:
        await remove_script(tx, one.id)
    await tx.insert_many(
        regex_scripts,
        [{"server_id": server_id, "name": name, "raw": raw} for name, raw in rows[first_changed:]],
    )
    return outcomes


async def remove_script(tx: Tx, script_id: int) -> None:
    await tx.run(regex_scripts.delete().where(regex_scripts.c.id == script_id))


async def switch_preset(tx: Tx, chat_id: ChatId, preset_id: int | None) -> None:
    """What a host had chosen for each preset is kept, and holds again when the chat returns."""
    options = await chat_options(tx, chat_id)
    if options.preset_id:
        choices = options.model_dump(mode="json", include=_OF_A_PRESET)
        await tx.put(preset_choices, chat_id=chat_id, preset_id=options.preset_id, choices=choices)
    query = sa.select(preset_choices.c.choices).filter_by(chat_id=chat_id, preset_id=preset_id)
    kept = options.model_dump(exclude=_OF_A_PRESET) | (await tx.value(query) or {})
    await put_chat_options(tx, chat_id, ChatOptions(**kept | {"preset_id": preset_id}))


async def chat_options(tx: Tx, chat_id: ChatId) -> ChatOptions:
    chosen = await tx.value(sa.select(tavern_chats.c.options).filter_by(chat_id=chat_id))
    return ChatOptions.model_validate(chosen or {})


async def put_chat_options(tx: Tx, chat_id: ChatId, options: ChatOptions) -> None:
    chosen = options.model_dump(mode="json", exclude_defaults=True)
    await tx.put(tavern_chats, chat_id=chat_id, preset_id=options.preset_id, options=chosen)
