"""Views across the days: `/day timeline`, `/day threads` and `/day affinity`."""

import hashlib
from itertools import groupby
from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.looking_back import event_choice, event_line, event_menu
from bot.commands.pages import Part, fields_of, listed, paged
from bot.commands.views import (
    MENU_SIZE,
    Answer,
    Button,
    Choice,
    Menu,
    View,
    bullets,
    nearest_page,
    page_of,
)
from engine.days.affinity import Course
from engine.days.timeline import Subject, meant
from engine.errors import Stale
from engine.locales import sentences, tr, tr_later, trc, trc_later, trn
from engine.names import name_key, pick, shorten
from engine.play import looking_back
from engine.play.looking_back import Timeline
from engine.play.state import show_state
from engine.world.state import Arc

_EVERYTHING = "all"
_LINE_LENGTH = 110
_EVENTS_ON_A_PAGE = 8
_FIGURES_ON_A_LINE = 6
_SUBJECTS = trc_later("subject", "character", "player", "scene", "arc")
_UNRESOLVED = {
    "thread": tr_later("🧵 Open threads"),
    "promise": tr_later("🤝 Promises"),
    "debt": tr_later("🪙 Debts"),
    "injury": tr_later("🩹 Injuries"),
    "mystery": tr_later("❓ Mysteries"),
    "loose_end": tr_later("🪢 Loose ends"),
}


async def _subjects(context: Context) -> list[str]:
    return list((await looking_back.show_timeline(context.engine, context.seat)).subjects)


@command("day timeline")
async def timeline(
    context: Context,
    of: Annotated[str, Arg("A character, player, scene or arc", _subjects)] = "",
) -> Answer:
    """List the events day by day, or those of one character, player, scene or arc"""
    found = await looking_back.show_timeline(context.engine, context.seat)
    if not name_key(of):
        return _timeline(found, None, 0)
    remedy = tr("`/day timeline` by itself lists every event.")
    labels = meant(of, found.subjects) or [
        pick(of, found.subjects, of="character, player, scene or arc", remedy=remedy)
    ]
    subjects = [found.subjects[label] for label in labels[:MENU_SIZE]]
    if len(subjects) == 1:
        return _timeline(found, subjects[0], 0)
    choices = [Choice(one.name, _key(one), trc("subject", one.kind).title()) for one in subjects]
    return View(
        tr("Which do you mean?"), menu=Menu(tr("Choose one"), timeline_page.id("", 0), choices)
    )


@action("timeline")
async def timeline_page(context: Context, key: str, page: int) -> Answer:
    found = await looking_back.show_timeline(context.engine, context.seat)
    subjects = {_key(one): one for one in (None, *found.subjects.values())}
    if (key := key or context.values.get("choice", "")) not in subjects:
        raise Stale(
            tr("That is no longer part of the story."), remedy=tr("Open `/day timeline` again.")
        )
    return _timeline(found, subjects[key], page)


def _key(subject: Subject | None) -> str:
    """A name may be too long for a button's id, or hold its separator."""
    if subject is None:
        return _EVERYTHING
    return hashlib.sha256(f"{subject.kind}\n{subject.name}".encode()).hexdigest()[:16]


def _timeline(found: Timeline, subject: Subject | None, page: int) -> View:
    """Page 0 has the latest events."""
    entries = [one for one in found.entries if subject is None or subject.is_in(one.event)]
    count, size = len(entries), _EVENTS_ON_A_PAGE
    page, oldest = nearest_page(count, page, size), nearest_page(count, count, size)
    shown = page_of(entries[::-1], page, size)[::-1]
    fields = []
    for day, group in groupby(shown, key=lambda one: one.day):
        is_today = day == found.today
        lines = [shorten(event_line(one.event, is_today=is_today), _LINE_LENGTH) for one in group]
        fields.append(
            (
                (tr("Day {number} · today", number=day) if is_today else tr("Day {day}", day=day)),
                bullets(lines),
            )
        )
    if subject and not page and (memories := found.memories[subject]):
        heading = (
            tr("What lingers here")
            if subject.kind == "scene"
            else tr("{name} remembers", name=subject.name)
        )
        lines = [tr("Day {day}: {text}", day=one.day, text=one.text) for one in memories]
        fields += fields_of([listed(f"💭 {heading}", lines)])
    turns = [
        (tr("⏮ First"), oldest, page + 1 < oldest),
        (tr("◀ Earlier"), page + 1, page < oldest),
        (tr("Later ▶"), page - 1, page > 0),
        (tr("Latest ⏭"), 0, page > 1),
    ]
    last = count - page * size
    about = _about(found, subject) if subject else ""
    return View(
        "\n".join(filter(None, (about, "" if entries else tr("No events yet.")))),
        title=tr("Timeline · {name}", name=subject.name) if subject else tr("Timeline"),
        fields=fields,
        footer=(
            tr(
                "Events {first}–{last} of {count}",
                first=last - len(shown) + 1,
                last=last,
                count=count,
            )
        )
        if oldest
        else "",
        menu=event_menu([event_choice(one.day, one.event) for one in shown]),
        buttons=[
            Button(label, timeline_page.id(_key(subject), to)) for label, to, on in turns if on
        ],
    )


def _about(found: Timeline, subject: Subject) -> str:
    state, name, profile, now = found.state, subject.name, "", ""
    if subject.kind == "arc" and (arc := state.arcs.get(name)):
        profile, now = arc.profile, _progress(arc)
    elif subject.kind == "scene" and (scene := state.scenes.get(name)):
        profile, now = scene.profile, scene.status
    elif subject.kind == "character" and (character := state.roster.get(name)):
        profile, now = character.profile, character.status
    return "\n".join(filter(None, (profile, now and tr("Now: {now}", now=now))))


def _progress(arc: Arc) -> str:
    filled = arc.progress // 20
    return f"{arc.stage} {'▰' * filled}{'▱' * (5 - filled)} {arc.progress}%".strip()


@command("day threads")
async def threads(context: Context) -> Answer:
    """See what is unresolved: threads, promises, debts, arcs and appointments"""
    return await threads_page.run(context, 0)


@action("threads")
async def threads_page(context: Context, page: int) -> Answer:
    found, state = await looking_back.open_threads(context.engine, context.seat)
    parts: list[Part] = [
        listed(
            tr(heading),
            (
                tr("Day {day}: {text}", day=one.day, text=one.text)
                for one in found
                if one.kind == kind
            ),
        )
        for kind, heading in _UNRESOLVED.items()
    ]
    parts += [
        listed(tr("📈 Arcs"), (f"{name}: {_progress(arc)}" for name, arc in state.arcs.items())),
        listed(
            tr("📅 Appointments"), (f"{a}: {t}" for a, t in state.calendar.appointments.items())
        ),
    ]
    view = View(
        "" if any(lines for _, lines in parts) else tr("Nothing is unresolved."),
        title=tr("What is unresolved"),
        footer=tr("Today's promises, debts, injuries and mysteries are added when the day ends."),
    )
    return paged(view, parts, page, threads_page.id)


async def _characters(context: Context) -> list[str]:
    roster = (await show_state(context.engine, context.seat)).state.roster
    return sorted(roster, key=lambda name: not roster[name].affinity)


@command("day affinity")
async def affinity(
    context: Context, character: Annotated[str, Arg("Only this character's", _characters)] = ""
) -> Answer:
    """Chart how the characters have felt about the players, day by day"""
    chart = await looking_back.affinity_chart(context.engine, context.seat, character)
    text = ""
    if chart.left_out:
        text = tr(
            "{lines} would not fit. Yours come first, then those that have moved most.",
            lines=trn("{count:,} more line", "{count:,} more lines", chart.left_out),
        )
        text = sentences(text, "" if name_key(character) else tr("Name a character to see theirs."))
    return View(
        text,
        title=tr("Affinity over the days"),
        fields=[
            (f"{number}. {course.label}: {course.now:+}", _figures(course))
            for number, course in enumerate(chart.courses, start=1)
        ],
        footer=tr("As each day ended, from -100 to +100."),
        file=("affinity.png", chart.picture),
    )


def _figures(course: Course) -> str:
    """Of a long course, days at even intervals from the first to the last."""
    days, steps = list(course.by_day), _FIGURES_ON_A_LINE - 1
    shown = dict.fromkeys(days[round(n * (len(days) - 1) / steps)] for n in range(steps + 1))
    figures = (
        tr(
            "day {day}: {figure:+}" if day else "start: {figure:+}",
            day=day,
            figure=course.by_day[day],
        )
        for day in shown
    )
    # A phone must not break a line between a day and its figure.
    return " · ".join(figure.replace(" ", "\N{NO-BREAK SPACE}") for figure in figures)
