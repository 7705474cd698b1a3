"""A server's library of presets, and the regex scripts that run in all its chats."""

from engine.errors import PlayError, Stale
from engine.locales import tr
from engine.lore.sandbox import in_pattern_thread
from engine.names import checked_name, name_key
from engine.play.access import require_admin
from engine.play.core import Core
from engine.play.presets import preset_in_use
from engine.play.seat import Seat
from engine.tavern import library
from engine.tavern.library import StoredPreset, StoredScript
from engine.tavern.preset import LoadedPreset, Preset, read_preset


async def load_preset(
    core: Core, seat: Seat, data: bytes, filename: str
) -> tuple[StoredPreset, LoadedPreset]:
    """Add a preset. One of the same name is updated, and its chats go on with it."""
    server_id = require_admin(seat, tr("load presets"))
    loaded = await in_pattern_thread(read_preset, data, filename)
    async with core.db.write() as tx:
        return await library.put_preset(tx, server_id, loaded.preset), loaded


async def list_presets(core: Core, seat: Seat) -> list[StoredPreset]:
    server_id = require_admin(seat, tr("see the library"))
    async with core.db.read() as tx:
        return await library.presets_of(tx, server_id)


async def usual_preset(core: Core, seat: Seat) -> StoredPreset | None:
    server_id = require_admin(seat, tr("see the library"))
    async with core.db.read() as tx:
        return await library.usual_preset(tx, server_id)


async def set_usual_preset(core: Core, seat: Seat, name: str | None) -> None:
    """Choose the preset that new and imported chats begin with.

    A library's chats arrive with its presets, so those that are yet to be played get it too.
    """
    server_id = require_admin(seat, tr("choose the default preset"))
    async with core.db.write() as tx:
        stored = await library.find_preset(tx, server_id, name) if name else None
        await library.set_usual(tx, server_id, stored.id if stored else None)
        for chat_id in await library.unplayed_imports(tx, server_id) if stored else ():
            await library.switch_preset(tx, chat_id, stored.id if stored else None)


async def save_preset(core: Core, seat: Seat, name: str) -> StoredPreset:
    """Add this chat's preset to the library under a new name, with its switches and sizes."""
    server_id = require_admin(seat, tr("add presets"))
    name, now = checked_name(name, of="preset"), await preset_in_use(core, seat)
    options, sizes = now.options, now.sizes
    chosen: dict[str, object] = {}
    if sizes and (options.context_tokens or options.reply_tokens):
        chosen = {
            "openai_max_context": sizes.context_tokens,
            "openai_max_tokens": sizes.reply_tokens,
        }
    if options.temperature is not None:
        chosen["temperature"] = options.temperature
    preset = await in_pattern_thread(now.preset.saved_as, name, chosen)
    async with core.db.write() as tx:
        if name_key(name) in [name_key(p.name) for p in await library.presets_of(tx, server_id)]:
            raise PlayError(
                tr("Another preset is called “{name}”.", name=name), remedy=tr("Choose a new name.")
            )
        return await library.put_preset(tx, server_id, preset)


async def open_preset(core: Core, seat: Seat, name: str) -> Preset:
    server_id = require_admin(seat, tr("export presets"))
    async with core.db.read() as tx:
        return await library.get_preset(tx, (await library.find_preset(tx, server_id, name)).id)


async def remove_preset(core: Core, seat: Seat, name: str) -> Preset:
    """Chats that use it go on doing so."""
    server_id = require_admin(seat, tr("remove presets"))
    async with core.db.write() as tx:
        stored = await library.find_preset(tx, server_id, name)
        await library.set_removed(tx, stored.id)
        return await library.get_preset(tx, stored.id)


async def list_scripts(core: Core, seat: Seat) -> list[StoredScript]:
    server_id = require_admin(seat, tr("see the library"))
    async with core.db.read() as tx:
        return await library.scripts_of(tx, server_id)


async def remove_script(core: Core, seat: Seat, script_id: str) -> StoredScript:
    server_id = require_admin(seat, tr("remove regex scripts"))
    async with core.db.write() as tx:
        for script in await library.scripts_of(tx, server_id):
            if str(script.id) == script_id:
                await library.remove_script(tx, script.id)
                return script
    raise Stale(tr("That script has already been removed."))
