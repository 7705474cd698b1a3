"""`/day plan`, `begin`, `end`, `schedule` and `rebuild`."""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import Answer, View
from engine.days.schedule import zone_label, zone_names
from engine.play import days
from engine.play.settings import Scope


@command("day plan")
async def plan(context: Context, text: Annotated[str, Arg("What you mean to do today")]) -> Answer:
    """Say what you mean to do today, and have the day outlined around it"""
    await days.plan(context.engine, context.seat, text)
    return None


@command("day begin")
async def begin(context: Context) -> Answer:
    """Have the next scene set, without saying anything yourself"""
    await days.begin(context.engine, context.seat)
    return None


@action("begin")
async def begin_after(context: Context, turn_number: int) -> Answer:
    await days.begin(context.engine, context.seat, after_turn=turn_number)
    return None


@command("day end")
async def end(context: Context) -> Answer:
    """Close the day now, and have it written up"""
    closed = await days.end(context.engine, context.seat)
    return View(f"Day {closed} is closed, and is being written up. You can play on meanwhile.")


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
    whose = "By default, days on this server" if found.of_server else "Days in this chat"
    if found.next_at is None:
        return View(f"{whose} end only when someone uses `/day end`.")
    chosen = found.settings
    then = datetime.fromtimestamp(found.next_at, ZoneInfo(chosen.time_zone))
    hours, minutes = divmod(round((found.next_at - context.engine.db.clock()) / 60), 60)
    return View(
        f"{whose} end at {chosen.day_ends}, {zone_label(chosen.time_zone)}."
        f" Next is {then:%A at %H:%M}, in {hours} h {minutes} min.",
        footer="A day on which no one has played stays open.",
    )


@command("day rebuild")
async def rebuild(
    context: Context,
    day: Annotated[int | None, Arg("A day whose summary and diaries to write again")] = None,
) -> Answer:
    """For hosts: make the memory again from the days, or write one day up again"""
    done = await days.rebuild(context.engine, context.seat, day)
    if day is None:
        return View(f"The memory {'has been' if done else 'is being'} made again from the days.")
    return View(
        f"Day {day} {'has been' if done else 'is being'} written up again."
        " The earlier summary is kept on record."
    )
