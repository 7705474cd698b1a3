"""A chat's preset: choosing it, switching its prompts, and adapting it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from engine.errors import PlayError, Stale
from engine.locales import tr
from engine.lore.sandbox import in_pattern_thread
from engine.models.calls import Occasion
from engine.names import MAX_NAME_LENGTH, name_key, pick, shorten
from engine.play.access import Table, table_of
from engine.play.core import Core
from engine.play.frame import frame_for
from engine.play.preset_prompt import samplers_for, sizes_for
from engine.play.seat import Seat
from engine.play.sitting import Sitting, sitting_for
from engine.settlement.asking import Side
from engine.store.database import Tx
from engine.story.ids import ChatId
from engine.tavern import library
from engine.tavern.adapting import sortable
from engine.tavern.fitting import Sizes
from engine.tavern.library import StoredPreset
from engine.tavern.options import ChatOptions, Purpose
from engine.tavern.preset import Entry, Preset
from engine.tavern.sorting import MAX_SORTED, sort_prompts


class NoPreset(PlayError):
    def __init__(self) -> None:
        super().__init__(
            tr("This chat has no preset."), remedy=tr("`/chat preset use` chooses one.")
        )


@dataclass(frozen=True, slots=True)
class InUse:
    """A chat's preset as it now stands, if it has one."""

    sitting: Sitting
    sizes: Sizes | None

    @property
    def options(self) -> ChatOptions:
        return self.sitting.kit.options

    @property
    def preset(self) -> Preset:
        if self.sitting.kit.preset is None:
            raise NoPreset
        return self.sitting.kit.preset

    @property
    def temperature(self) -> float:
        assert self.sizes is not None
        return float(samplers_for(self.sitting, self.preset, self.sizes, "normal")["temperature"])

    @property
    def prompts(self) -> dict[str, Entry]:
        """By name. Those that share one are numbered."""
        named: dict[str, Entry] = {}
        seen: Counter[str] = Counter()
        for entry in {entry.identifier: entry for entry in self.preset.entries}.values():
            name = shorten(entry.name or "Unnamed", MAX_NAME_LENGTH - 10)
            seen[name_key(name)] += 1
            named[name if seen[name_key(name)] == 1 else f"{name} [{seen[name_key(name)]}]"] = entry
        return named

    def prompt(self, name: str) -> Entry:
        prompts = self.prompts
        return prompts[
            pick(name, prompts, of="prompt", remedy=tr("`/chat preset show` lists them."))
        ]


async def presets_to_use(core: Core, seat: Seat) -> list[StoredPreset]:
    async with core.db.read() as tx:
        return await library.presets_of(tx, (await _table(tx, seat)).chat.server_id)


async def preset_in_use(core: Core, seat: Seat, chat_id: ChatId | None = None) -> InUse:
    async with core.db.read() as tx:
        return await _in_use(core, tx, await _table(tx, seat, chat_id))


async def use_preset(core: Core, seat: Seat, which: str | int | None) -> InUse:
    """By name or id. None goes back to our own prompt."""
    async with core.db.write() as tx:
        table = await _table(tx, seat)
        server_id = table.chat.server_id
        if isinstance(which, str):
            which = (await library.find_preset(tx, server_id, which)).id
        elif which and which not in [p.id for p in await library.presets_of(tx, server_id)]:
            raise Stale(tr("That preset is no longer in the library."))
        await library.switch_preset(tx, table.chat.id, which)
        return await _in_use(core, tx, table)


async def change_options(
    core: Core,
    seat: Seat,
    changes: Callable[[InUse], dict[str, Any]],
    chat_id: ChatId | None = None,
) -> InUse:
    """Nothing is changed if the result would leave the story no room."""
    async with core.db.write() as tx:
        table = await _table(tx, seat, chat_id)
        before = await _in_use(core, tx, table)
        changed = ChatOptions(**before.options.model_dump() | changes(before))
        await library.put_chat_options(tx, table.chat.id, changed)
        after = await _in_use(core, tx, table)
        if changed.adapted and not before.options.adapted:
            scope = after.sitting.scope({}, seed="")
            await in_pattern_thread(
                frame_for, core, after.sitting, scope, context_tokens=core.config.context_tokens
            )
        return after


async def toggle(
    core: Core, seat: Seat, name: str, on: bool | None = None, chat_id: ChatId | None = None
) -> InUse:
    def switched(now: InUse) -> dict[str, Any]:
        entry = now.prompt(name)
        wanted = not entry.enabled if on is None else on
        return {"toggles": now.options.toggles | {entry.identifier: wanted}}

    return await change_options(core, seat, switched, chat_id)


async def sort_preset(core: Core, seat: Seat, chat_id: ChatId | None = None) -> InUse:
    """Have the side model sort the enabled prompts that are not yet sorted. Play is unchanged."""
    now = await preset_in_use(core, seat, chat_id)
    chat, sorting = now.sitting.chat, now.options.sorting
    unsorted = [entry for entry in sortable(now.preset) if entry.identifier not in sorting]
    if len(unsorted) > MAX_SORTED:
        raise PlayError(
            tr(
                "It has {number:,} prompts switched on, and {max_sorted} can be sorted.",
                number=len(unsorted),
                max_sorted=MAX_SORTED,
            ),
            remedy=tr("Switch some off with `/chat preset toggle`."),
        )
    occasion = Occasion("sorting", chat.server_id, chat.id, seat.player_id, [])
    found = await sort_prompts(Side(core.models, core.config), occasion, unsorted)

    def added(later: InUse) -> dict[str, Any]:
        if later.options.preset_id != now.options.preset_id:
            raise Stale(tr("The chat's preset was changed meanwhile."))
        return {"sorting": found | later.options.sorting}

    return await change_options(core, seat, added, chat.id)


async def set_purpose(
    core: Core, seat: Seat, name: str, purpose: Purpose, chat_id: ChatId | None = None
) -> InUse:
    def moved(now: InUse) -> dict[str, Any]:
        return {"sorting": now.options.sorting | {now.prompt(name).identifier: purpose}}

    return await change_options(core, seat, moved, chat_id)


async def _table(tx: Tx, seat: Seat, chat_id: ChatId | None = None) -> Table:
    """A panel that is left open names its chat, since another may have taken that one's place."""
    table = await table_of(tx, seat)
    table.require_host(tr("see or change a chat's preset or note"))
    if chat_id not in (None, table.chat.id):
        raise Stale(tr("That chat is no longer running here."))
    return table


async def _in_use(core: Core, tx: Tx, table: Table) -> InUse:
    restricted = table.seat.age_restricted
    sitting = await sitting_for(core, tx, table.chat, table.settings, age_restricted=restricted)
    preset = sitting.kit.preset
    return InUse(sitting, sizes_for(core, sitting, preset) if preset else None)
