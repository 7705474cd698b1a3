"""`/day show` and `/day diary`, and the pages that they lead to."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from bot.commands.days import next_end
from bot.commands.kit import Arg, Context, action, command
from bot.commands.pages import Part, listed, paged
from bot.commands.views import MENU_SIZE, Answer, Button, Choice, Menu, View
from engine.days.record import DayRecord, Event
from engine.days.schedule import zone_label
from engine.days.settling import worth_telling
from engine.errors import Stale
from engine.files import one_line
from engine.names import name_key, shorten
from engine.play import looking_back
from engine.play.looking_back import DaySheet, Logged, Settled, Today
from engine.prompt.transcript import spoken_reply
from engine.story.ids import NodeId
from engine.story.turns import Turn

GUIDE = "The outline is only a guide: the day follows what you do."

_GLIMPSE_LENGTH = 160


@command("day show")
async def show(
    context: Context, n: Annotated[int | None, Arg("Which day, by its number")] = None
) -> Answer:
    """See the latest day that was played, or look back on an earlier one"""
    return await _day(context, n, 0)


@action("day")
async def day_page(context: Context, day: int, page: int) -> Answer:
    return await _day(context, day, page)


@action("evening")
async def day_of_card(context: Context, node_id: NodeId) -> Answer:
    day = await looking_back.day_of_card(context.engine, context.seat, node_id)
    return await _day(context, day, 0)


async def _day(context: Context, number: int | None, page: int) -> View:
    found = await looking_back.show_day(context.engine, context.seat, number)
    sheet, day = found.sheet, found.sheet.number
    if isinstance(found, Today):
        view, parts = _today(context, found)
    elif isinstance(found, Settled):
        view, parts = _settled(found)
    else:
        text = f"This day is closed, but has no summary yet. {found.why}"
        view, parts = View(text, title=f"Day {day}"), [_plans(sheet), _events("Events", sheet)]
    buttons = [Button(f"◀ Day {day - 1}", day_page.id(day - 1, 0))] if day > 1 else []
    if day < sheet.today:
        label = "Today" if day + 1 == sheet.today else f"Day {day + 1}"
        buttons.append(Button(f"{label} ▶", day_page.id(day + 1, 0)))
    buttons += [*view.buttons, Button("Change log", log_page.id(day, False, 0))]
    choices = [event_choice(day, event) for event in sheet.events]
    view = replace(view, buttons=buttons, menu=event_menu(choices[:MENU_SIZE]))
    return paged(view, parts, page, partial(day_page.id, day))


def _today(context: Context, today: Today) -> tuple[View, list[Part]]:
    sheet = today.sheet
    if today.paused:
        text = "The chat is paused, and the day stays open until it is resumed."
    elif today.ends_at is None:
        text = "It ends when someone uses `/day end`."
    elif today.ends_at <= context.engine.db.clock():
        text = "Its time is up, and it is about to end."
    else:
        zone = zone_label(today.settings.time_zone)
        when, wait = next_end(context, today.settings, today.ends_at)
        text = f"{'It' if today.played else 'Once played, it'} ends on {when}, {zone}, in {wait}."
    if not (sheet.events or sheet.plans):
        text = f"Nothing has happened yet. Just play, or `/day plan` it.\n{text}"
    beats = [
        f"▶ {beat.label} — now" if position == today.current_beat else f"• {beat.label}"
        for position, beat in enumerate(today.beats)
    ]
    view = View(text, title=f"Day {sheet.number} · today", footer=GUIDE if beats else "")
    return view, [_plans(sheet), ("🗺️ Outline", beats), _events("Events so far", sheet)]


def _settled(settled: Settled) -> tuple[View, list[Part]]:
    sheet, record = settled.sheet, settled.record
    buttons = [Button("Diary", own_diary.id(record.day))] if record.diaries else []
    if settled.earlier:
        buttons.append(Button("Earlier summaries", earlier_page.id(record.day, 0)))
    parts = [
        listed("⭐ Key events", (one.text for one in record.key_events)),
        listed("👥 People", (f"{one.name}: {one.text}" for one in record.people)),
        listed("🧵 Loose ends", (one.text for one in record.loose_ends)),
        listed("🧭 What changed", (one.text for one in worth_telling(record.changes))),
        _plans(sheet),
        _events("Events", sheet),
        listed("⚠️ For hosts: what fell short", record.shortfalls if sheet.is_host else []),
    ]
    return View(record.summary, title=f"Day {record.day}", buttons=buttons), parts


def _plans(sheet: DaySheet) -> Part:
    return listed("📝 Plans", (f"{plan.name}: {plan.text}" for plan in sheet.plans))


def _events(heading: str, sheet: DaySheet) -> Part:
    is_today = sheet.number == sheet.today
    return listed(f"🎬 {heading}", (event_line(one, is_today=is_today) for one in sheet.events))


def event_line(event: Event, *, is_today: bool) -> str:
    title = f"{event.title} (going on)" if is_today and not event.ended else event.title
    return " — ".join(filter(None, (title, event.result)))


def event_choice(day: int, event: Event) -> Choice:
    detail = " · ".join(filter(None, (f"Day {day}", event.time, event.place)))
    return Choice(event.title, f"{day}.{event.number}", detail)


def event_menu(choices: Sequence[Choice]) -> Menu | None:
    return Menu("Open an event", event_picked.id(), choices) if choices else None


@action("events")
async def event_picked(context: Context) -> Answer:
    return await event_page.press(context, [*context.values.get("choice", "").split("."), "0"])


@action("event")
async def event_page(context: Context, day: int, number: int, page: int) -> Answer:
    played, count = await looking_back.show_event(context.engine, context.seat, day, number)
    event = played.event
    setting = (("🕰️", event.time), ("📍", event.place), ("👥", ", ".join(event.people)))
    parts: list[Part] = [
        ("Cause", [event.cause]),
        ("Result", [event.result]),
        listed("What changed", (one.text for one in played.changes if not one.hidden)),
        *((_turn_name(turn), _turn_lines(turn)) for turn in played.turns),
    ]
    buttons = [Button(f"Day {day}", day_page.id(day, 0))]
    if number > 1:
        buttons.insert(0, Button("◀ Event", event_page.id(day, number - 1, 0)))
    if number < count:
        buttons.append(Button("Event ▶", event_page.id(day, number + 1, 0)))
    view = View(
        "\n".join(f"{icon} {text}" for icon, text in setting if text),
        title=event.title,
        footer=f"Day {day}, event {number} of {count}",
        buttons=buttons,
    )
    return paged(view, parts, page, partial(event_page.id, day, number))


def _turn_name(turn: Turn) -> str:
    return f"Turn {turn.node.turn_number}" if turn.node.turn_number else "The opening"


def _turn_lines(turn: Turn) -> list[str]:
    """The players' words in full, and enough of the reply to know it again."""
    lines = [
        f"💬 {said.name}{' chose' if said.kind == 'choice' else ''}: {said.text}"
        for said in turn.inputs
        if said.text
    ]
    if turn.reply.text:
        lines.append(f"🎭 {_glimpse(spoken_reply(turn.reply))}")
    if turn.reply.options:
        lines.append(f"🔀 Choices: {' · '.join(turn.reply.options)}")
    return lines


def _glimpse(text: str) -> str:
    return shorten(one_line(text.replace("*", "")), _GLIMPSE_LENGTH)


@action("changes")
async def log_page(context: Context, day: int, secrets: bool, page: int) -> Answer:
    logged, has_secrets = await looking_back.change_log(
        context.engine, context.seat, day, secrets=secrets
    )
    buttons = [Button(f"Day {day}", day_page.id(day, 0))]
    # Hosts play too, so they are not shown these unasked.
    if has_secrets:
        label = "Hide secrets" if secrets else "Show secrets"
        buttons.append(Button(label, log_page.id(day, not secrets, 0), emoji="🔒"))
    view = View(
        "" if logged else "No change has been recorded on this day.",
        title=f"Day {day} · what changed, and why",
        buttons=buttons,
    )
    return paged(view, map(_logged, logged), page, partial(log_page.id, day, secrets))


def _logged(logged: Logged) -> Part:
    lines = [f"{'🔒' if one.hidden else '•'} {one.text}" for one in logged.changes]
    if (turn := logged.turn) is None:
        return f"Corrected by {logged.corrected_by or 'a host'}", lines
    said = " / ".join(f"{one.name}: {one.text}" for one in turn.inputs if one.text)
    return _turn_name(turn), [f"💬 {_glimpse(said)}" if said else _glimpse(turn.reply.text), *lines]


@action("summaries")
async def earlier_page(context: Context, day: int, page: int) -> Answer:
    found = await looking_back.show_day(context.engine, context.seat, day)
    if not (isinstance(found, Settled) and found.earlier):
        raise Stale(f"Day {day} has no earlier summary now.")
    view = View(
        title=f"Day {day} · earlier summaries",
        footer="A rebuild replaced these. The story no longer draws on them.",
        buttons=[Button(f"Day {day}", day_page.id(day, 0))],
    )
    parts = [(f"Summary {n}", [text]) for n, text in enumerate(found.earlier, start=1)]
    return paged(view, parts, page, partial(earlier_page.id, day))


async def _diarists(context: Context) -> list[str]:
    _, records = await looking_back.diaries(context.engine, context.seat)
    return list(dict.fromkeys(one.name for day in reversed(records) for one in day.diaries))


@command("day diary")
async def diary(
    context: Context,
    n: Annotated[int | None, Arg("Which day, by its number", one_word=True)] = None,
    player: Annotated[str, Arg("Whose diary, if not yours", _diarists)] = "",
) -> Answer:
    """Read a day as you, or another player, saw it"""
    record, records = await looking_back.diaries(context.engine, context.seat, n)
    player_id, whose = context.seat.player_id, "You have"
    if name_key(player):
        ids = {one.name: one.player_id for day in records for one in day.diaries}
        name = looking_back.one_person(player, list(ids), of="player with a diary")
        player_id, whose = ids[name], f"{name} has"
    if n is None:
        written = (day for day in reversed(records) if _position(day, player_id) is not None)
        record = next(written, record)
    if (position := _position(record, player_id)) is not None:
        return _diary(record, position, records)
    text = f"{whose} no diary for day {record.day}."
    return View(
        f"{text} Whose would you like to read?" if record.diaries else f"{text} No one has.",
        menu=_diary_menu(record, "Choose a diary"),
        buttons=[Button(f"Day {record.day}", day_page.id(record.day, 0))],
    )


@action("diary")
async def own_diary(context: Context, day: int) -> Answer:
    return await diary.run(context, day)


@action("eveningdiary")
async def diary_of_card(context: Context, node_id: NodeId) -> Answer:
    day = await looking_back.day_of_card(context.engine, context.seat, node_id)
    return await diary.run(context, day)


@action("diaryof")
async def diary_picked(context: Context, day: int, position: str) -> Answer:
    record, records = await looking_back.diaries(context.engine, context.seat, day)
    positions = {str(at): at for at in range(len(record.diaries))}
    if (at := positions.get(position or context.values.get("choice", ""))) is None:
        raise Stale("That diary is no longer there.", remedy="Open `/day diary` again.")
    return _diary(record, at, records)


def _position(record: DayRecord, player_id: str) -> int | None:
    return next((at for at, one in enumerate(record.diaries) if one.player_id == player_id), None)


def _diary(record: DayRecord, position: int, records: Sequence[DayRecord]) -> View:
    entry = record.diaries[position]
    own = {r.day: at for r in records if (at := _position(r, entry.player_id)) is not None}
    before = max((day for day in own if day < record.day), default=None)
    after = min((day for day in own if day > record.day), default=None)
    buttons = [
        Button(label, diary_picked.id(day, own[day]))
        for label, day in ((f"◀ Day {before}", before), (f"Day {after} ▶", after))
        if day
    ]
    return View(
        entry.text,
        title=f"📖 {entry.name}'s diary · day {record.day}",
        menu=_diary_menu(record, "Read someone else's", but=position),
        buttons=[*buttons, Button("Full day", day_page.id(record.day, 0))],
    )


def _diary_menu(record: DayRecord, prompt: str, *, but: int | None = None) -> Menu | None:
    choices = [Choice(one.name, str(at)) for at, one in enumerate(record.diaries) if at != but]
    return Menu(prompt, diary_picked.id(record.day, ""), choices) if choices else None
