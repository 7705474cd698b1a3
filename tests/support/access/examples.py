"""What the host types into each command, and the buttons that no answer of hers leads to."""

from collections.abc import Iterator

from bot.commands.catalogue import ACTIONS, COMMANDS
from bot.discord.slash import BRANCH_FROM_HERE
from tests.support.access import house
from tests.support.access.house import BOOK, CANON, CARD, CHAT, PRESET, SPARE
from tests.support.access.moves import File, Move, kinds_of
from tests.support.canon_admin import talk

# By parameter. A command gets those that it requires, and then all that are here.
_USUAL = {
    "book": BOOK,
    "canon": CANON,
    "card": CARD,
    "character": CARD,
    "entry": house.ENTRY,
    "person": "Wick",
    "into": "Marlow",
    "player": "Zqsbob",
    "prompt": "Zqhmain",
    "words": "zqsinput",
    "memory": house.PIN,
    "checkpoint": 0,
    "n": 1,
    "day": 1,
    "number": 1,
    "turns": 1,
    "back": 1,
    "days": 7,
    **dict.fromkeys(("text", "question", "instruction", "description", "content"), "More fog."),
}
# By the start of a command's name. Later ones win.
_OWN = {
    "admin budget set": {"whose": "server", "period": "day", "amount": "9m"},
    "admin budget cheaper": {"model": "side"},
    "admin canon": {"name": "Sprat"},
    "admin canon load": {"file": File("tide.txt", talk("Ann", "Ben").encode())},
    "admin canon attach": {"card": SPARE},
    "admin canon cast": {"name": "Wick", "card": "Wick", "model": False},
    "admin canon unname": {"name": "Zqhlad"},
    "admin canon split": {"name": "Zqhlad"},
    "admin canon namesake": {"name": "Wick", "file": "mill.txt"},
    "admin canon person": {"description": "A boy."},
    "admin import": {"file": house.card("Fresh")},
    "admin preset": {"name": PRESET},
    "admin preset load": {"file": house.tavern_preset("Fresh")},
    "admin preset save": {"name": "Fresh"},
    "branch": {"name": "Aside"},
    "card": {"name": SPARE},
    "card load": {"file": house.card("Fresh")},
    "card remove": {"name": "Zqnthird"},
    "chapter density": {"to": "dense"},
    "chapter intensity": {"to": "green"},
    "chapter plan": {"goal": "Land."},
    "chapter setup": {"premise": "Fog."},
    "chapter temperature": {"to": "hot"},
    "chat": {"name": CHAT},
    "chat canon": {"position": "act 2"},
    "chat cast": {"name": SPARE},
    "chat cast add": {"card": "Zqnthird"},
    "chat cast promote": {"name": "Zqsguest"},
    "chat lore": {"entry": house.OWN_ENTRY},
    "chat preset": {"name": PRESET},
    "chat preset set": {"setting": "temperature", "value": "0.5"},
    "chat rename": {"to": "Fresh"},
    "day schedule": {"time": "5am"},
    "day timeline": {"of": CARD},
    "load": {"name": house.SAVE},
    "lore add": {"title": "Fresh", "keys": "fog"},
    "lore load": {"file": house.lorebook("Fresh")},
    "lore promote": {"entry": house.OWN_ENTRY},
    "lore settings": {"setting": "scan_depth", "value": "3"},
    "persona": {"name": "Zqspersona"},
    "play assist": {"manner": "bold"},
    "play roll": {"dice": "d20"},
    "play sheet": {"scores": "Luck +1"},
    "play whisper": {"to": CARD},
    "save": {"name": house.SAVE},
    "settings": {"setting": "length", "value": "short"},
    "state": {"correct": "place", "to": "The bank"},
}
_TYPED = dict.fromkeys(("text", "note", "name", "instruction", "question"), "Fog")
_UNUSUAL = {
    **{name: {"number": 1} for name in ("author-diff", "event")},
    "timeline": {"key": "all"},
}


def examples(name: str) -> Iterator[Move]:
    known = dict(_USUAL)
    for start, own in _OWN.items():
        known |= own if f"{name} ".startswith(f"{start} ") else {}
    parameters = COMMANDS[name].parameters
    least = {one.name: known[one.name] for one in parameters if one.required}
    most = {one.name: known[one.name] for one in parameters if one.name in known}
    yield Move(f"/{name}", most)
    if least != most:
        yield Move(f"/{name}", least)
    for one in parameters:
        if one.arg.names:
            yield Move(f"/{name}?{one.name}", values={k: str(v) for k, v in most.items()})


async def guesses(game, scene: str) -> list[Move]:
    """Each action, with the ids of this scene in its parameters."""
    (branch,) = (one for one in await game.rows("branches") if one.place_id == scene)
    (head,) = (one for one in await game.rows("nodes") if one.id == branch.head_id)

    async def last(table: str, **having):
        rows = await game.rows(table)
        fit = (one.id for one in rows if having.items() <= one._asdict().items())
        return max(fit, default=1)

    chapters = await game.rows("chapters")
    known = {
        "at": head.id,
        "about": max((one.node_id for one in chapters if one.node_id <= head.id), default=1),
        "node_id": await last("nodes", chat_id=branch.chat_id, kind="day_end"),
        "line_id": head.line_id,
        "turn_number": head.turn_number,
        "chat_id": branch.chat_id,
        "notice_id": await last("outbox", branch_id=branch.id),
        "card_id": await last("cards", name=CARD),
        "book_id": await last("lorebooks", name=BOOK),
        "entry_id": await last("lore_entries"),
        "canon_id": await last("canons", name=CANON),
        "preset_id": await last("presets", name=PRESET),
        "proposal_id": await last("author_proposals"),
        "question_id": await last("import_questions"),
        "draft_id": await last("card_drafts"),
        "lookup_id": await last("memory_lookups"),
        "change_id": await last("lore_changes", title=house.OWN_ENTRY),
        "offer_id": await last("assist_offers", branch_id=branch.id),
        "save_id": await last("saves"),
        "pin_id": await last("pins"),
        "player_id": "bob",
        **dict.fromkeys(("page", "position", "number", "order"), 0),
        **dict.fromkeys(("day", "turns", "days"), 1),
        **dict.fromkeys(("whole", "everywhere", "offer", "secrets", "on", "approve"), True),
        "step": -1,
        "style": "chat",
        "level": "green",
        "choice": "off",
        "kind": "scene",
        "scope": "chat",
        "key": "length",
    }
    picked = {"preset-picked": PRESET, "import_card": known["card_id"], "load": known["save_id"]}
    posts = [one for one in await game.rows("posts") if one.node_id == head.id]
    moves = [Move(BRANCH_FROM_HERE, {"message_id": one.message_id}) for one in posts[:1]]
    for name in ACTIONS:
        arguments = {key: known.get(key, 1) for key in kinds_of(name)}
        values = _TYPED | {"book": BOOK, "title": "Fog", "content": "Fog."}
        values["choice"] = str(picked.get(name, 0))
        moves.append(Move(name, arguments | _UNUSUAL.get(name, {}), values))
    return moves
