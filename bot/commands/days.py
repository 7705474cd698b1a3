"""`/day plan`, `begin`, `end`, `schedule` and `rebuild`."""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import Answer, View
from engine.days.schedule import zone_label, zone_names
from engine.locales import tr, tr_later, trc, trc_later
from engine.play import days, looking_back
from engine.play.settings import Scope
from engine.story.ids import NodeId
from engine.story.settings import Settings

_WEEKDAYS = trc_later(
    "weekday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"
)
_MORNINGS = {
    "wait": tr_later("Each new day waits for a player."),
    "post": tr_later("Each new day's first scene is posted unprompted."),
}


@command("day plan")
async def plan(
    context: Context, text: Annotated[str, Arg("What you mean to do today", verbatim=True)]
) -> Answer:
    """Say what you mean to do today, and have the day outlined around it"""
    await days.plan(context.engine, context.seat, text)
    return None


@command("day begin")
async def begin(context: Context) -> Answer:
    """Have the next scene set, without saying anything yourself"""
    await days.begin(context.engine, context.seat)
    return None


@action("begin")
async def begin_after(context: Context, turn_number: int, node_id: NodeId) -> Answer:
    await looking_back.day_of_card(context.engine, context.seat, node_id)
    await days.begin(context.engine, context.seat, after_turn=turn_number)
    return None


@command("day end")
async def end(context: Context) -> Answer:
    """Close the day now, and have it written up"""
    closed = await days.end(context.engine, context.seat)
    return View(
        tr(
            "Day {day} is closed. What you play next belongs to day {next_day}.",
            day=closed,
            next_day=closed + 1,
        )
    )


async def _zones(context: Context) -> list[str]:
    return zone_names()


@command("day schedule")
async def schedule(
    context: Context,
    time: Annotated[str, Arg("Such as 9pm or 21:00, or off", one_word=True)] = "",
    zone: Annotated[str, Arg("A time zone, such as Europe/London", _zones)] = "",
    scope: Annotated[Scope | None, Arg("This chat, or the server's default")] = None,
) -> Answer:
    """See or set the time at which each day ends"""
    found = await days.schedule(context.engine, context.seat, time, zone, scope)
    chosen = found.settings
    mornings = tr(
        "{mornings} Hosts change that with `mornings` in `/settings`.",
        mornings=tr(_MORNINGS[chosen.mornings]),
    )
    if found.next_at is None:
        return View(
            tr(
                "By default, days on this server end only when someone uses `/day end`."
                if found.of_server
                else "Days in this chat end only when someone uses `/day end`."
            )
            + f"\n{mornings}"
        )
    when, wait = next_end(context, chosen, found.next_at)
    return View(
        (
            tr(
                "By default, days on this server end at {time}, {zone}. Next is {when}, in {wait}."
                if found.of_server
                else "Days in this chat end at {time}, {zone}. Next is {when}, in {wait}.",
                time=chosen.day_ends,
                zone=zone_label(chosen.time_zone),
                when=when,
                wait=wait,
            )
            + f"\n{mornings}"
        ),
        footer=tr("A day on which no one has played stays open."),
    )


def next_end(context: Context, settings: Settings, moment: float) -> tuple[str, str]:
    """When it is in the chat's own zone, and how long there is to go."""
    then = datetime.fromtimestamp(moment, ZoneInfo(settings.time_zone))
    hours, minutes = divmod(round((moment - context.engine.db.clock()) / 60), 60)
    when = tr(
        "{weekday} at {time}",
        weekday=trc("weekday", _WEEKDAYS[then.weekday()]),
        time=f"{then:%H:%M}",
    )
    if hours:
        return when, tr("{hours} h {minutes} min", hours=hours, minutes=minutes)
    return when, tr("{minutes} min", minutes=max(minutes, 1))


@command("day rebuild")
async def rebuild(
    context: Context,
    day: Annotated[int | None, Arg("A day whose summary and diaries to write again")] = None,
) -> Answer:
    """For hosts: make the memory again from the days, or write one day up again"""
    done = await days.rebuild(context.engine, context.seat, day)
    if day is None:
        return View(
            tr(
                "The memory has been made again from the days."
                if done
                else "The memory is being made again from the days."
            )
        )
    return View(
        tr(
            "Day {day} has been written up again. The earlier summary is kept on record."
            if done
            else "Day {day} is being written up again. The earlier summary is kept on record.",
            day=day,
        )
    )
