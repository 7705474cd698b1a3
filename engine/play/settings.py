"""Reading and changing hosts' choices."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from engine.amounts import duration_label, read_count, read_duration
from engine.days.closing import reschedule
from engine.days.schedule import read_time, read_zone, zone_label
from engine.errors import NotAllowed, PlayError, Stale
from engine.files import one_line, quoted, storable_text
from engine.locales import commas, sentences, tr, trc
from engine.names import check_length, name_key, pick
from engine.play.access import NoChat, Table, require_admin, require_host, table_if_any
from engine.play.core import Core
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.play.setting_list import SETTINGS as SETTINGS
from engine.play.setting_list import Page
from engine.play.setting_list import Setting as Setting
from engine.play.table import seating
from engine.store.database import Tx
from engine.story import chat_locales, chats
from engine.story.chats import Chat
from engine.story.ids import ChatId, ServerId
from engine.story.settings import Settings, put_server_defaults, server_defaults
from engine.typed_values import unquote

Scope = Literal["chat", "server"]
# A panel that is left open names its chat, since another may have taken that one's place.
Where = Scope | ChatId


_YES = ("on", "yes", "true", "enabled", "allow", "开", "开启", "是")
_NO = ("off", "no", "false", "disabled", "none", "关", "关闭", "否")
_OTHER_WORDS = {
    "on": _YES,
    "off": _NO,
    "never": _NO,
    "post": _YES,
    "wait": _NO,
    "everything": ("all",),
    "everyone": ("all", "anyone"),
    "closed": ("close", "private", "locked"),
    "at once": ("once", "immediately", "instant", "instantly"),
    "after a quiet": ("quiet", "after quiet", "after a short quiet", "pause"),
    "in rounds": ("rounds", "round"),
    "in order": ("order", "in turn", "in turns", "ordered"),
    "first click": ("click", "anyone"),
    "vote": ("a vote", "votes", "voting", "poll"),
    "one player": ("player", "chooser", "named player"),
    "English": ("en", "en-us", "en-gb", "英文", "英语"),
    "中文": ("chinese", "zh", "zh-cn", "zh_cn", "简体中文", "简体", "汉语"),
    "summarised": ("summarized", "summarize", "summary"),
}
_NOTHING = ("none", "off", "auto", "无", "关", "关闭", "自动")
_SHORTEST_ABBREVIATION = 3
RESET = ("default", "reset", "inherit", "默认")


@dataclass(frozen=True, slots=True)
class Chosen:
    setting: Setting
    value: str
    set_here: bool
    """Set in the panel's scope, rather than inherited."""
    choices: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Panel:
    chat: Chat | None
    """None for the server's defaults."""
    other: Where | None
    """The other panel that can be opened from this place."""
    values: list[Chosen]
    warning: str
    page_warnings: Mapping[Page, str] = field(default_factory=dict)
    """For the pages other than the story's."""

    @property
    def where(self) -> Where:
        return self.chat.id if self.chat else "server"

    def chosen(self, name: str) -> Chosen:
        for chosen in self.values:
            if chosen.setting.is_called(name):
                return chosen
        by_key = {chosen.setting.key: chosen for chosen in self.values}
        return by_key[pick(name, by_key, of="setting", remedy=tr("`/settings` lists them."))]


async def panel(core: Core, seat: Seat, scope: Where | None = None, having: str = "") -> Panel:
    """By default this chat's settings. The server's where no chat is running, or where the
    setting that it must be `having` is one of a server alone."""
    async with core.db.read() as tx:
        return await _panel(core, tx, seat, _scope_having(having, scope))


def _scope_having(name: str, scope: Where | None) -> Where | None:
    return "server" if any(s.server_only for s in SETTINGS if s.is_called(name)) else scope


async def change(
    core: Engine, seat: Seat, name: str, value: str | None, scope: Where | None = None
) -> Panel:
    """Set one setting. None, or "default", goes back to what it inherits."""
    return await change_several(core, seat, {name: value}, _scope_having(name, scope))


async def change_several(
    core: Engine, seat: Seat, wanted: Mapping[str, str | None], scope: Where | None = None
) -> Panel:
    """Set all of these, or none if one is refused."""
    rescheduled = []
    async with core.db.write() as tx:
        server_id, table = await scope_of(tx, seat, scope)
        before = await _panel(core, tx, seat, scope)
        values = dict(table.chat.settings if table else await server_defaults(tx, server_id))
        for name, value in wanted.items():
            chosen = before.chosen(name)
            require_may_change(seat, chosen.setting)
            values.pop(chosen.setting.key, None)
            if value is not None and name_key(value) not in RESET:
                values[chosen.setting.key] = read_value(chosen, value)
            if chosen.setting.key in ("day_ends", "time_zone"):
                rescheduled = await reschedule(tx, server_id, table.chat.id if table else None)
        if table:
            await chats.change_chat(tx, table.chat.id, settings=values)
        else:
            await put_server_defaults(tx, server_id, values)
            await chat_locales.follow_server(tx, server_id, values)
        after = await _panel(core, tx, seat, scope)
        keys = {before.chosen(name).setting.key for name in wanted}
        stirred = await seating.follow_rules(tx, server_id, table, keys)
    for branch_id in rescheduled:
        core.slow_chores.wake(branch_id)
    for branch_id in stirred:
        core.replies.wake(branch_id)
    return after


def require_may_change(seat: Seat, setting: Setting) -> None:
    if setting.admins_only:
        require_admin(seat, tr("change “{label}”", label=tr(setting.label)))


async def scope_of(tx: Tx, seat: Seat, scope: Where | None) -> tuple[ServerId, Table | None]:
    """The server, and the chat if the scope is a chat's. Only hosts get this far."""
    table = None if scope == "server" else await table_if_any(tx, seat)
    if isinstance(scope, int) and not (table and table.chat.id == scope):
        raise Stale(
            tr("That chat is no longer running here."), remedy=tr("Open `/settings` again.")
        )
    if table:
        table.require_host(tr("see or change settings"))
        return table.chat.server_id, table
    if scope == "chat" or (seat.direct and scope is None):
        raise NoChat
    if seat.direct:
        raise NotAllowed(tr("A server's defaults are changed in that server."))
    defaults = Settings(**await server_defaults(tx, seat.servers[0]))
    require_host(seat, defaults, tr("see or change settings"))
    return seat.servers[0], None


async def _panel(core: Core, tx: Tx, seat: Seat, scope: Where | None) -> Panel:
    server_id, table = await scope_of(tx, seat, scope)
    defaults = await server_defaults(tx, server_id)
    own = table.chat.settings if table else defaults
    now = Settings(**defaults | own).model_dump()
    if now["model"] not in core.config.lead_choices:
        now["model"] = core.config.model
    now["time_zone"] = zone_label(now["time_zone"])
    now |= {one.key: duration_label(now[one.key]) for one in SETTINGS if one.is_duration}
    values = [
        Chosen(setting, str(now[setting.key]), setting.key in own, _choices(core, setting))
        for setting in SETTINGS
        if not (table and setting.server_only) and not (seat.direct and setting.admins_only)
    ]
    if table is None:
        here = await table_if_any(tx, seat)
        return Panel(None, here.chat.id if here else None, values, "")
    warning = ""
    if now["adult"] == "on" and not seat.age_restricted:
        warning = tr("Mature content stays off here, as this channel is not age-restricted.")
    if (kit := await core.kits.of_chat(tx, table.chat)).exact:
        warning = sentences(
            warning,
            tr(
                "This chat has a preset, whose own temperature and reply length come first: `/chat"
                " preset set` changes those."
            ),
            "" if kit.options.extras else tr("With extras off, language and rules are not sent."),
        )
    other: Where | None = None if seat.direct else "server"
    return Panel(table.chat, other, values, warning, _page_warnings(table))


def _page_warnings(table: Table) -> dict[Page, str]:
    now = table.settings
    warnings: dict[Page, str] = {}
    if now.ceiling == "red" and not table.seat.age_restricted:
        warnings["adventure"] = tr(
            "Intensity stops at yellow, as this channel is not age-restricted."
        )
    if table.is_alone and (now.turns != "at once" or now.options_go != "first click"):
        warnings["table"] = tr("You play alone here, so nothing waits for other players.")
    elif now.options_go == "one player" and not now.chooser:
        warnings["table"] = tr("Anyone can choose until you name a chooser, under `/play table`.")
    return warnings


def _choices(core: Core, setting: Setting) -> tuple[str, ...]:
    if setting.key == "model":
        return core.config.lead_choices
    return get_args(Settings.model_fields[setting.key].annotation)


def read_value(chosen: Chosen, typed: str) -> Any:
    setting = chosen.setting
    if chosen.choices:
        return _choice(chosen, typed)
    unset = (setting.unset, trc("setting value", setting.unset), *_NOTHING)
    if setting.unset and name_key(typed) in unset:
        return ""
    if setting.key == "host_role":
        role = typed.strip().removeprefix("<@&").removesuffix(">")
        if role and not role.isdecimal():
            raise PlayError(
                tr("That is not a role."), remedy=tr("Pick one in the `/settings` panel.")
            )
        return role
    if setting.key == "day_ends":
        return Settings().day_ends if name_key(typed) in _YES else read_time(unquote(typed))
    if setting.key == "time_zone":
        return read_zone(unquote(typed))
    if setting.key == "temperature":
        return read_temperature(typed)
    if setting.within:
        return _number(setting, setting.within, typed)
    if setting.key == "narrator" and name_key(typed) in _YES:
        return str(tr("Narrator"))
    check_length(typed, setting.max_length, of=tr(setting.label))
    return storable_text(typed).strip() if setting.long else one_line(unquote(typed))


def _number(setting: Setting, within: tuple[int, int], typed: str) -> int:
    read, label = (read_duration, duration_label) if setting.is_duration else (read_count, str)
    least, most = within
    if (number := read(unquote(typed))) is None or not least <= number <= most:
        raise PlayError(
            tr(
                "“{label}” is from {least} to {most}, which {typed} is not.",
                label=tr(setting.label),
                least=label(least),
                most=label(most),
                typed=quoted(typed),
            ),
            remedy=tr("Give a unit, as in 90s, 2 min or 1h.") if setting.is_duration else "",
        )
    return number


def _choice(chosen: Chosen, typed: str) -> str:
    key = name_key(unquote(typed)).rstrip(".!。")
    for choice in chosen.choices:
        spelled = name_key(choice) in (key, re.sub("[-_]", " ", key))
        if spelled or key in (trc("setting value", choice), *_OTHER_WORDS.get(choice, ())):
            return choice
    begun = [choice for choice in chosen.choices if name_key(choice).startswith(key)]
    if len(begun) == 1 and len(key) >= _SHORTEST_ABBREVIATION:
        return begun[0]
    raise PlayError(
        tr(
            "{typed} is not a choice for “{label}”.",
            typed=quoted(typed),
            label=tr(chosen.setting.label),
        ),
        remedy=tr(
            "Choose from: {items}.",
            items=commas(trc("setting value", choice) for choice in chosen.choices),
        ),
    )


def read_temperature(typed: str) -> float:
    try:
        value = float(unicodedata.normalize("NFKC", typed).replace(",", ".").replace("。", "."))
    except ValueError:
        value = -1
    if not 0 <= value <= 2:
        raise PlayError(
            tr("Temperature is a number from 0 to 2, which {typed} is not.", typed=quoted(typed))
        )
    return value
