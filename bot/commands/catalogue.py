"""Every command and action, by name."""

from bot.commands import (
    acquaintance,
    adapting,
    branches,
    btw,
    canon,
    canon_cast,
    canon_chat,
    canon_names,
    canon_reading,
    cards,
    cast,
    chapters,
    chat_lore,
    chats,
    craft,
    days,
    dice,
    exports,
    guide,
    impersonation,
    imports,
    inspection,
    library_exports,
    looking_back,
    lore,
    lore_settings,
    memories,
    narration,
    notes,
    overviews,
    personas,
    preset_library,
    presets,
    proxies,
    recaps,
    relations,
    replies,
    revising,
    rewinding,
    seating,
    settings,
    sheets,
    sources,
    starting,
    state,
    steering,
    usage,
    votes,
    whispers,
    worldlines,
)
from bot.commands.kit import PREFIX, Action, Command
from engine.errors import Stale

_MODULES = (
    guide,
    starting,
    replies,
    rewinding,
    worldlines,
    branches,
    personas,
    state,
    days,
    looking_back,
    overviews,
    settings,
    inspection,
    chats,
    exports,
    notes,
    memories,
    acquaintance,
    recaps,
    relations,
    presets,
    adapting,
    impersonation,
    revising,
    btw,
    cards,
    lore,
    lore_settings,
    chat_lore,
    library_exports,
    imports,
    preset_library,
    usage,
    seating,
    votes,
    dice,
    sheets,
    narration,
    cast,
    whispers,
    proxies,
    steering,
    chapters,
    craft,
    canon,
    canon_names,
    canon_reading,
    canon_cast,
    canon_chat,
    sources,
)
_DECLARED = [thing for module in _MODULES for thing in vars(module).values()]

COMMANDS = {thing.name: thing for thing in _DECLARED if isinstance(thing, Command)}
ACTIONS = {thing.name: thing for thing in _DECLARED if isinstance(thing, Action)}

GROUPS = {
    "chat": "List, pause, resume, rename, export or delete chats",
    "chat memory": "What the character remembers",
    "chat lore": "The lore that was written for this chat alone",
    "chat preset": "The SillyTavern preset that this chat plays with",
    "chat cast": "The characters who play in this chat",
    "chapter": "Plan, pace, review and end the chapters of an adventure",
    "play": "More ways to take a turn",
    "day": "Plan and end the day, and look back on earlier ones",
    "card": "This server's library of character cards",
    "lore": "This server's lorebooks",
    "admin": "Bring files to this server, keep its presets and canons, and see its usage",
    "admin preset": "This server's library of SillyTavern presets",
    "admin canon": "The plays, scripts and novels that characters remember",
}
# Hidden from members without Manage Server, and absent from DMs.
ADMIN_GROUPS = ("card", "lore", "admin")
# What people call these elsewhere, which no likeness of spelling would lead to.
KNOWN_AS = {
    **dict.fromkeys(("regenerate", "regen", "reroll"), "swipe"),
    **dict.fromkeys(("remember", "pin"), "chat memory add"),
    **dict.fromkeys(("w", "msg", "pm", "dm", "tell"), "play whisper"),
}


def find_action(action_id: str) -> tuple[Action, list[str]]:
    name, *arguments = action_id.removeprefix(f"{PREFIX}:").split(":")
    if name not in ACTIONS:
        raise Stale("That button no longer works.")
    return ACTIONS[name], arguments
