"""`/day show` and `/day diary`, and the pages that they lead to."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from bot.commands.days import next_end
from bot.commands.kit import Arg, Context, action, command
from bot.commands.pages import Part, listed, paged
from bot.commands.views import MENU_SIZE, Answer, Button, Choice, Menu, View
from engine.days.record import UNTITLED, DayRecord, Event
from engine.days.schedule import zone_label
from engine.days.settling import worth_telling
from engine.errors import Stale
from engine.files import one_line
from engine.locales import commas, sentences, tr, tr_later, trc
from engine.names import name_key, shorten
from engine.play import looking_back
from engine.play.looking_back import DaySheet, Logged, Settled, Today
from engine.prompt.transcript import spoken_reply
from engine.story.ids import NodeId
from engine.story.turns import Turn

GUIDE = tr_later("The outline is only a guide: the day follows what you do.")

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
        text = tr("This day is closed, but has no summary yet. {why}", why=found.why)
        view, parts = (
            View(text, title=tr("Day {day}", day=day)),
            [_plans(sheet), _events(tr("Events"), sheet)],
        )
    buttons = [Button(tr("◀ Day {day}", day=day - 1), day_page.id(day - 1, 0))] if day > 1 else []
    if day < sheet.today:
        label = tr("Today") if day + 1 == sheet.today else tr("Day {day}", day=day + 1)
        buttons.append(Button(f"{label} ▶", day_page.id(day + 1, 0)))
    buttons += [*view.buttons, Button(tr("Change log"), log_page.id(day, False, 0))]
    choices = [event_choice(day, event) for event in sheet.events]
    view = replace(view, buttons=buttons, menu=event_menu(choices[:MENU_SIZE]))
    return paged(view, parts, page, partial(day_page.id, day))


def _today(context: Context, today: Today) -> tuple[View, list[Part]]:
    sheet = today.sheet
    if today.paused:
        text = tr("The chat is paused, and the day stays open until it is resumed.")
    elif today.ends_at is None:
        text = tr("It ends when someone uses `/day end`.")
    elif today.ends_at <= context.engine.db.clock():
        text = tr("Its time is up, and it is about to end.")
    else:
        zone = zone_label(today.settings.time_zone)
        when, wait = next_end(context, today.settings, today.ends_at)
        text = tr(
            "It ends on {when}, {zone}, in {wait}."
            if today.played
            else "Once played, it ends on {when}, {zone}, in {wait}.",
            when=when,
            zone=zone,
            wait=wait,
        )
    if not (sheet.events or sheet.plans):
        text = tr("Nothing has happened yet. Just play, or `/day plan` it.\n{text}", text=text)
    beats = [
        tr("▶ {label} — now", label=beat.label)
        if position == today.current_beat
        else f"• {beat.label}"
        for position, beat in enumerate(today.beats)
    ]
    view = View(
        text,
        title=tr("Day {number} · today", number=sheet.number),
        footer=tr(GUIDE) if beats else "",
    )
    return view, [_plans(sheet), (tr("🗺️ Outline"), beats), _events(tr("Events so far"), sheet)]


def _settled(settled: Settled) -> tuple[View, list[Part]]:
    sheet, record = settled.sheet, settled.record
    buttons = [Button(tr("Diary"), own_diary.id(record.day))] if record.diaries else []
    if settled.earlier:
        buttons.append(Button(tr("Earlier summaries"), earlier_page.id(record.day, 0)))
    parts = [
        listed(tr("⭐ Key events"), (one.text for one in record.key_events)),
        listed(tr("👥 People"), (f"{one.name}: {one.text}" for one in record.people)),
        listed(tr("🧵 Loose ends"), (one.text for one in record.loose_ends)),
        listed(tr("🧭 What changed"), (one.told for one in worth_telling(record.changes))),
        _plans(sheet),
        _events(tr("Events"), sheet),
        listed(
            tr("⚠️ For hosts: what fell short"), map(tr, record.shortfalls) if sheet.is_host else []
        ),
    ]
    return View(record.summary, title=tr("Day {day}", day=record.day), buttons=buttons), parts


def _plans(sheet: DaySheet) -> Part:
    return listed(tr("📝 Plans"), (f"{plan.name}: {plan.text}" for plan in sheet.plans))


def _events(heading: str, sheet: DaySheet) -> Part:
    is_today = sheet.number == sheet.today
    return listed(f"🎬 {heading}", (event_line(one, is_today=is_today) for one in sheet.events))


def _event_title(event: Event) -> str:
    return tr("A scene") if event.title == UNTITLED else event.title


def event_line(event: Event, *, is_today: bool) -> str:
    title = _event_title(event)
    if is_today and not event.ended:
        title = tr("{title} (going on)", title=title)
    return " — ".join(filter(None, (title, event.result)))


def event_choice(day: int, event: Event) -> Choice:
    detail = " · ".join(filter(None, (tr("Day {day}", day=day), event.time, event.place)))
    return Choice(_event_title(event), f"{day}.{event.number}", detail)


def event_menu(choices: Sequence[Choice]) -> Menu | None:
    return Menu(tr("Open an event"), event_picked.id(), choices) if choices else None


@action("events")
async def event_picked(context: Context) -> Answer:
    return await event_page.press(context, [*context.values.get("choice", "").split("."), "0"])


@action("event")
async def event_page(context: Context, day: int, number: int, page: int) -> Answer:
    played, count = await looking_back.show_event(context.engine, context.seat, day, number)
    event = played.event
    setting = (("🕰️", event.time), ("📍", event.place), ("👥", commas(event.people)))
    parts: list[Part] = [
        (tr("Cause"), [event.cause]),
        (tr("Result"), [event.result]),
        listed(tr("What changed"), (one.told for one in played.changes if not one.hidden)),
        *((_turn_name(turn), _turn_lines(turn)) for turn in played.turns),
    ]
    buttons = [Button(tr("Day {day}", day=day), day_page.id(day, 0))]
    if number > 1:
        buttons.insert(0, Button(tr("◀ Event"), event_page.id(day, number - 1, 0)))
    if number < count:
        buttons.append(Button(tr("Event ▶"), event_page.id(day, number + 1, 0)))
    view = View(
        "\n".join(f"{icon} {text}" for icon, text in setting if text),
        title=_event_title(event),
        footer=tr("Day {day}, event {number} of {count}", day=day, number=number, count=count),
        buttons=buttons,
    )
    return paged(view, parts, page, partial(event_page.id, day, number))


def _turn_name(turn: Turn) -> str:
    return (
        tr("Turn {turn_number}", turn_number=turn.node.turn_number)
        if turn.node.turn_number
        else tr("The opening")
    )


def _turn_lines(turn: Turn) -> list[str]:
    """The players' words in full, and enough of the reply to know it again."""
    lines = [
        tr("💬 {name} chose: {text}", name=said.name, text=said.text)
        if said.kind == "choice"
        else f"💬 {said.name}: {said.text}"
        for said in turn.inputs
        if said.text
    ]
    if turn.reply.text:
        lines.append(f"🎭 {_glimpse(spoken_reply(turn.reply))}")
    if turn.reply.options:
        lines.append(tr("🔀 Choices: {items}", items=" · ".join(turn.reply.options)))
    return lines


def _glimpse(text: str) -> str:
    return shorten(one_line(text.replace("*", "")), _GLIMPSE_LENGTH)


@action("changes")
async def log_page(context: Context, day: int, secrets: bool, page: int) -> Answer:
    logged, has_secrets = await looking_back.change_log(
        context.engine, context.seat, day, secrets=secrets
    )
    buttons = [Button(tr("Day {day}", day=day), day_page.id(day, 0))]
    # Hosts play too, so they are not shown these unasked.
    if has_secrets:
        label = tr("Hide secrets") if secrets else tr("Show secrets")
        buttons.append(Button(label, log_page.id(day, not secrets, 0), emoji="🔒"))
    view = View(
        "" if logged else tr("No change has been recorded on this day."),
        title=tr("Day {day} · what changed, and why", day=day),
        buttons=buttons,
    )
    return paged(view, map(_logged, logged), page, partial(log_page.id, day, secrets))


def _logged(logged: Logged) -> Part:
    lines = [f"{'🔒' if one.hidden else '•'} {one.told}" for one in logged.changes]
    if (turn := logged.turn) is None:
        name = logged.corrected_by
        return tr("Corrected by {name}", name=name) if name else tr("Corrected by a host"), lines
    said = " / ".join(f"{one.name}: {one.text}" for one in turn.inputs if one.text)
    return _turn_name(turn), [f"💬 {_glimpse(said)}" if said else _glimpse(turn.reply.text), *lines]


@action("summaries")
async def earlier_page(context: Context, day: int, page: int) -> Answer:
    found = await looking_back.show_day(context.engine, context.seat, day)
    if not (isinstance(found, Settled) and found.earlier):
        raise Stale(tr("Day {day} has no earlier summary now.", day=day))
    view = View(
        title=tr("Day {day} · earlier summaries", day=day),
        footer=tr("A rebuild replaced these. The story no longer draws on them."),
        buttons=[Button(tr("Day {day}", day=day), day_page.id(day, 0))],
    )
    parts = [(tr("Summary {n}", n=n), [text]) for n, text in enumerate(found.earlier, start=1)]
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
    player_id, name = context.seat.player_id, None
    if name_key(player):
        ids = {one.name: one.player_id for day in records for one in day.diaries}
        name = looking_back.one_person(player, list(ids), of=trc("noun", "player with a diary"))
        player_id = ids[name]
    if n is None:
        written = (day for day in reversed(records) if _position(day, player_id) is not None)
        record = next(written, record)
    if (position := _position(record, player_id)) is not None:
        return _diary(record, position, records)
    text = (
        tr("You have no diary for day {day}.", day=record.day)
        if name is None
        else tr("{name} has no diary for day {day}.", name=name, day=record.day)
    )
    return View(
        sentences(
            text, tr("Whose would you like to read?") if record.diaries else tr("No one has.")
        ),
        menu=_diary_menu(record, tr("Choose a diary")),
        buttons=[Button(tr("Day {day}", day=record.day), day_page.id(record.day, 0))],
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
        raise Stale(tr("That diary is no longer there."), remedy=tr("Open `/day diary` again."))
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
        for label, day in (
            ((tr("◀ Day {day}", day=before)), before),
            ((tr("Day {day} ▶", day=after)), after),
        )
        if day
    ]
    return View(
        entry.text,
        title=tr("📖 {name}'s diary · day {day}", name=entry.name, day=record.day),
        menu=_diary_menu(record, tr("Read someone else's"), but=position),
        buttons=[*buttons, Button(tr("Full day"), day_page.id(record.day, 0))],
    )


def _diary_menu(record: DayRecord, prompt: str, *, but: int | None = None) -> Menu | None:
    choices = [Choice(one.name, str(at)) for at, one in enumerate(record.diaries) if at != but]
    return Menu(prompt, diary_picked.id(record.day, ""), choices) if choices else None
