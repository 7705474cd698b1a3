"""Reading and changing how lore is scanned, for a chat or as a server's default."""

import unicodedata
from collections.abc import Mapping
from typing import Any, get_args

from engine.errors import PlayError
from engine.files import quoted
from engine.locales import tr, tr_later
from engine.lore.settings import ScanSettings, Strategy, scan_settings
from engine.names import name_key, pick
from engine.play.core import Core
from engine.play.seat import Seat
from engine.play.settings import RESET, Chosen, Panel, Scope, Setting, read_value, scope_of
from engine.story import chats
from engine.story.settings import Settings, overridden, put_server_defaults, server_defaults
from engine.tavern.library import chat_options
from engine.tavern.options import ChatOptions
from engine.typed_values import token_count, unquote

SCAN_SETTINGS = (
    Setting(
        "depth",
        tr_later("Scan depth"),
        tr_later("How many of the latest messages are searched for keys"),
    ),
    Setting(
        "budget_percent",
        tr_later("Budget"),
        tr_later("The percentage of the context that lore may take"),
    ),
    Setting(
        "budget_cap",
        tr_later("Budget cap"),
        tr_later("The most tokens that lore may take"),
        unset="none",
    ),
    Setting(
        "recursive",
        tr_later("Recursion"),
        tr_later("Whether an entry's content can bring up other entries"),
    ),
    Setting(
        "max_steps",
        tr_later("Most passes"),
        tr_later("Where recursion stops; the first counts"),
        unset="none",
    ),
    Setting(
        "min_activations",
        tr_later("Fewest entries"),
        tr_later("Search older messages until this many fire"),
    ),
    Setting(
        "max_depth",
        tr_later("Greatest depth"),
        tr_later("How far back that search may go"),
        unset="none",
    ),
    Setting(
        "include_names",
        tr_later("Include names"),
        tr_later("Whether speakers' names are searched too"),
    ),
    Setting("case_sensitive", tr_later("Case-sensitive"), tr_later("For entries that do not say")),
    Setting("whole_words", tr_later("Whole words"), tr_later("For entries that do not say")),
    Setting(
        "group_scoring",
        tr_later("Group scoring"),
        tr_later("Whether the most keys present win a group"),
    ),
    Setting(
        "strategy",
        tr_later("Strategy"),
        tr_later("Whether the card's entries get room before other books'"),
    ),
)


async def lore_settings(
    core: Core, seat: Seat, scope: Scope | None = None, name: str = "", value: str | None = None
) -> Panel:
    """By default this chat's. With a value, the setting of that name is changed first."""
    async with core.db.read() if value is None else core.db.write() as tx:
        server_id, table = await scope_of(tx, seat, scope)
        chat = table.chat if table else None
        defaults = dict(await server_defaults(tx, server_id))
        own = dict(chat.settings) if chat else defaults
        options = await chat_options(tx, chat.id) if chat else ChatOptions()
        if value is not None:
            own["lore_scan"] = _changed(own.get("lore_scan", {}), scan_setting(name), value)
            if not own["lore_scan"]:
                del own["lore_scan"]
            if chat:
                await chats.change_chat(tx, chat.id, settings=own)
            else:
                await put_server_defaults(tx, server_id, own)
    exact = options.preset_id is not None and not options.adapted
    now = scan_settings(Settings(**overridden(defaults, own)), exact=exact)
    values = [_chosen(one, now, one.key in own.get("lore_scan", {})) for one in SCAN_SETTINGS]
    return Panel(chat, None, values, "")


def scan_setting(name: str) -> Setting:
    for setting in SCAN_SETTINGS:
        if setting.is_called(name) or setting.is_called(name.replace("_", " ")):
            return setting
    by_key = {setting.key: setting for setting in SCAN_SETTINGS}
    return by_key[pick(name, by_key, of="lore setting", remedy=tr("`/lore settings` lists them."))]


def checked_scan_settings(given: object) -> dict[str, Any]:
    """`Settings.lore_scan` from a file, held to the rules for what is typed."""
    if not isinstance(given, Mapping):
        raise PlayError(tr("It should be names, each with its value."))
    checked: dict[str, Any] = {}
    for name, value in given.items():
        checked = _changed(checked, scan_setting(str(name)), str(value))
    return checked


def choices_for(setting: Setting) -> tuple[str, ...]:
    if setting.key == "strategy":
        return get_args(Strategy)
    return ("on", "off") if ScanSettings.model_fields[setting.key].annotation is bool else ()


def _chosen(setting: Setting, now: ScanSettings, set_here: bool) -> Chosen:
    value = getattr(now, setting.key)
    if isinstance(value, bool):
        value = "on" if value else "off"
    shown = str(value or setting.unset or value) + "%" * (setting.key == "budget_percent")
    return Chosen(setting, shown, set_here, choices_for(setting))


def _changed(before: Mapping[str, Any], setting: Setting, typed: str) -> dict[str, Any]:
    after = {key: value for key, value in before.items() if key != setting.key}
    if name_key(typed) in RESET:
        return after
    if choices := choices_for(setting):
        choice = read_value(Chosen(setting, "", True, choices), "_".join(typed.split()))
        return after | {setting.key: {"on": True, "off": False}.get(choice, choice)}
    return after | {setting.key: _number(setting, typed)}


def _number(setting: Setting, typed: str) -> int:
    text = unquote(unicodedata.normalize("NFKC", typed))
    if setting.key == "budget_percent":
        text = text.removesuffix("%")
    try:
        number = 0 if name_key(text) in ("none", "off", "无", "关") else token_count(text)
        ScanSettings.model_validate({setting.key: number})
    except (ValueError, OverflowError):
        most = ScanSettings.model_json_schema()["properties"][setting.key]["maximum"]
        raise PlayError(
            tr(
                "“{label}” is a whole number from 0 to {most:,}, which {typed} is not.",
                label=tr(setting.label),
                most=most,
                typed=quoted(typed),
            )
        ) from None
    return number
