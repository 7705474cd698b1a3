"""The table's players, and whose turn it is."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import MENU_SIZE, Answer, Button, Choice, Deadline, Menu, View
from engine.amounts import duration_label
from engine.errors import PlayError
from engine.locales import all_of, commas, tr, tr_later, trc
from engine.names import pick, unused_name
from engine.play.table import seating
from engine.story.ids import PlayerId
from engine.story.outbox import Notice
from engine.table.roster import Member

Deed = Literal[
    "join", "away", "leave", "ping", "no-ping", "pass", "go-on", "admit", "remove", "chooser"
]

_MENTION = re.compile(r"<@!?(\d+)>")
_STANDING = {
    "here": tr_later("Playing"),
    "away": tr_later("Away"),
    "asking": tr_later("Asking for a seat"),
    "left": tr_later("Has left"),
    "watching": tr_later("Has played, without a seat"),
}


async def _names(context: Context) -> list[str]:
    return list(_by_name(await seating.people(context.engine, context.seat)))


def _by_name(people: list[Member]) -> dict[str, PlayerId]:
    """Two who are only asking can have one name."""
    ids: dict[str, PlayerId] = {}
    for one in sorted(people, key=lambda one: (one.status == "asking", one.player_id)):
        ids[unused_name(one.name, ids)] = one.player_id
    return ids


def _meant(typed: str, people: list[Member]) -> PlayerId:
    ids = _by_name(people)
    remedy = tr("They can be named once they have played here, or pressed Join.")
    if not (mention := _MENTION.fullmatch(typed.strip())):
        return ids[pick(typed, ids, of="player", remedy=remedy)]
    if mention[1] not in ids.values():
        raise PlayError(tr("That member has not been at this table."), remedy=remedy)
    return PlayerId(mention[1])


@command("play table")
async def table(
    context: Context,
    do: Annotated[Deed | None, Arg("Without it, the table's card is posted", one_word=True)] = None,
    player: Annotated[str, Arg("For hosts: whom to admit, remove or make chooser", _names)] = "",
) -> Answer:
    """Who is at the table: join, step away, leave, or ask for a ping when awaited"""
    engine, seat = context.engine, context.seat
    if player and do not in (None, "admit", "remove", "chooser"):
        raise PlayError(tr("“{do}” is for yourself, and takes no player.", do=do))
    if player or do in ("remove", "chooser"):
        chosen = _meant(player, await seating.people(engine, seat))
        for_hosts = {"admit": admit_one, "remove": remove, "chooser": name_chooser, None: person}
        return await for_hosts[do].run(context, chosen)
    match do:
        case None:
            details = await seating.show_table(engine, seat)
            return _card(details) if details else None
        case "ping" | "no-ping":
            return _ping_is(await seating.set_ping(engine, seat, do == "ping"))
        case "pass":
            await seating.pass_turn(engine, seat)
            return View(tr("You pass."))
        case "go-on":
            await seating.hurry(engine, seat)
            return None
    return await {"join": join, "away": away, "leave": leave, "admit": admit}[do].run(context)


@action("table-join")
async def join(context: Context) -> Answer:
    me = await seating.join(context.engine, context.seat)
    if not me.is_seated:
        return View(
            tr("This table is closed. You have asked for a seat, which a host can give you.")
        )
    offer = [] if me.ping else [Button(tr("Ping me when awaited"), ping.id(), emoji="🔔")]
    return View(tr("You are at the table, as {name}.", name=me.name), buttons=offer)


@action("table-away")
async def away(context: Context) -> Answer:
    await seating.step_away(context.engine, context.seat)
    return View(
        tr("You keep your seat, and no one waits for you. Play, or press Join, to come back.")
    )


@action("table-leave")
async def leave(context: Context) -> Answer:
    await seating.leave(context.engine, context.seat)
    return View(tr("You have left the table. Your character keeps all that they have."))


@action("table-ping")
async def ping(context: Context) -> Answer:
    return _ping_is(await seating.set_ping(context.engine, context.seat))


def _ping_is(on: bool) -> View:
    if on:
        return View(
            tr("You get one ping when the table waits for you. Ping me again turns it off.")
        )
    return View(tr("You get no pings."))


@action("table-pass")
async def pass_turn(context: Context, line_id: int) -> Answer:
    await seating.pass_turn(context.engine, context.seat, line_id)
    return None


@action("table-hurry")
async def hurry(context: Context, notice_id: int) -> Answer:
    await seating.hurry(context.engine, context.seat, notice_id)
    return None


@action("table-people")
async def people(context: Context) -> Answer:
    found = await seating.people(context.engine, context.seat)
    choices = [Choice(one.name, one.player_id, tr(_STANDING[one.status])) for one in found]
    return View(
        tr("Give or take a seat, or name the player who chooses among options."),
        footer=tr("`/play table player:` finds the others.") * (len(found) > MENU_SIZE),
        menu=Menu(tr("Choose a player"), picked.id(), choices[:MENU_SIZE]) if choices else None,
    )


@action("table-picked")
async def picked(context: Context) -> Answer:
    return await person.run(context, context.values.get("choice", ""))


@action("table-person")
async def person(context: Context, player_id: PlayerId) -> Answer:
    one = seating.find(await seating.people(context.engine, context.seat), player_id)
    buttons = [] if one.is_seated else [Button(tr("Give a seat"), admit_one.id(player_id), "main")]
    buttons.append(Button(tr("Make chooser"), name_chooser.id(player_id)))
    if one.is_seated or one.status == "asking":
        label = tr("Take their seat") if one.is_seated else tr("Refuse")
        buttons.append(Button(label, remove.id(player_id), "danger"))
    text = tr("{name}: {standing}.", name=one.name, standing=tr(_STANDING[one.status]).lower())
    return View(text, buttons=[*buttons, Button(tr("Back"), people.id())])


@action("table-admit-all")
async def admit(context: Context) -> Answer:
    return _admitted(await seating.admit(context.engine, context.seat))


@action("table-admit")
async def admit_one(context: Context, player_id: PlayerId) -> Answer:
    return _admitted(await seating.admit(context.engine, context.seat, player_id))


def _admitted(seated: list[Member]) -> View:
    return View(tr("{names} can now play.", names=all_of(one.name for one in seated)))


@action("table-remove")
async def remove(context: Context, player_id: PlayerId) -> Answer:
    gone = await seating.remove(context.engine, context.seat, player_id)
    if gone.closed:
        return View(
            tr("{name} has no seat, and can only watch, unless they are a host.", name=gone.name)
        )
    return View(
        tr("{name} has no seat. Only a closed table keeps them from playing.", name=gone.name)
    )


@action("table-chooser")
async def name_chooser(context: Context, player_id: PlayerId) -> Answer:
    named = await seating.name_chooser(context.engine, context.seat, player_id)
    return View(tr("Options now go to {name}, or to anyone while they are away.", name=named.name))


def notice_card(notice: Notice) -> View:
    details = notice.details
    match details.get("view"):
        case "card":
            return _card(details)
        case "closed":
            footer = tr("Spectators are welcome to watch and talk.")
            buttons = [Button(tr("Ask for a seat"), join.id())]
            return View(f"🔒 {notice.text}", footer=footer, buttons=buttons)
        case "ping":
            return View(f"🔔 {notice.text}", pings=details["pings"])
        case "chooser":
            return View(f"👉 {notice.text}")
        case "quiet" | "round" | "order":
            return _line(notice)
    return View(f"⌛ {notice.text}")


def _line(notice: Notice) -> View:
    details, quiet = notice.details, notice.details["view"] == "quiet"
    notes = {
        tr("Ready"): commas(details.get("ready", ())),
        trc("whose turn", "Next"): details.get("then", ""),
        tr("Kept for their turn"): commas(details.get("kept", ())),
    }
    buttons = (
        []
        if quiet
        else [Button(tr("Pass"), pass_turn.id(notice.id)), Button(tr("Away"), away.id())]
    )
    words = tr("It passes on") if details["view"] == "order" else tr("The story goes on")
    return View(
        f"⏳ {notice.text}",
        footer=" · ".join(f"{label}: {names}" for label, names in notes.items() if names),
        buttons=[*buttons, Button(tr("Go on (host)"), hurry.id(notice.id))],
        deadline=Deadline(words, details["due_at"]) if details["due_at"] else None,
    )


def _card(details: Mapping[str, Any]) -> View:
    rules, players = details["rules"], details["players"]
    names = {
        status: [one["name"] + " 🔔" * one["ping"] for one in players if one["status"] == status]
        for status in ("here", "away", "asking")
    }
    here = " → ".join(names["here"]) if rules["turns"] == "in order" else commas(names["here"])
    fields = [(tr(_STANDING["here"]), here or tr("No one has joined yet."))]
    fields += [(tr(_STANDING[s]), commas(names[s])) for s in ("away", "asking") if names[s]]
    buttons = [
        Button(tr("Join"), join.id(), "main"),
        Button(tr("Away"), away.id()),
        Button(tr("Leave"), leave.id()),
        Button(tr("Ping me"), ping.id(), emoji="🔔"),
        Button(tr("Seats (host)"), people.id()),
    ]
    closed = rules["table"] == "closed"
    who = tr("Only those with a seat play.") if closed else tr("Anyone here can play.")
    return View(
        "\n".join((who, _turns(rules), _options(rules, details["chooser"]))),
        title=tr("🔒 The table is closed") if closed else tr("🎭 The table is open"),
        fields=fields,
        footer=tr("You play alone here, so nothing waits.") * details.get("alone", False),
        buttons=buttons
        + [Button(tr("Let them in (host)"), admit.id(), "main")] * bool(names["asking"]),
    )


def _turns(rules: Mapping[str, Any]) -> str:
    timeout = duration_label(rules["round_seconds"])
    return {
        "at once": tr("Replies come at once."),
        "after a quiet": tr(
            "Replies come after {quiet_seconds} of quiet.",
            quiet_seconds=duration_label(rules["quiet_seconds"]),
        ),
        "in rounds": tr(
            "Each round waits up to {timeout} for everyone who has joined.", timeout=timeout
        ),
        "in order": tr("Players take turns in order, with {timeout} each.", timeout=timeout),
    }[rules["turns"]]


def _options(rules: Mapping[str, Any], chooser: str) -> str:
    if rules["options_go"] == "vote":
        return tr(
            "Options go to a vote of up to {vote_seconds}.",
            vote_seconds=duration_label(rules["vote_seconds"]),
        )
    if chooser:
        return tr("Options go to {chooser}.", chooser=chooser)
    if rules["options_go"] == "one player":
        return tr("Options go to the first click, until there is a chooser here.")
    if rules["turns"] == "in rounds":
        return tr("Each player can take one option a round.")
    if rules["turns"] == "in order":
        return tr("Options go to the player whose turn it is.")
    return tr("Options go to the first click.")
