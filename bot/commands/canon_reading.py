"""`/admin canon read` and `audit`: the side model's reading of a canon."""

import asyncio
import time

from bot.commands.canon_arguments import Which
from bot.commands.canon_reading_views import audit_parts, audit_text, estimate_text, progress_text
from bot.commands.kit import Context, action, command
from bot.commands.pages import paged
from bot.commands.views import Answer, Button, View
from engine.canon.library import Canon
from engine.errors import PlayError, Stale
from engine.locales import tr
from engine.play.canon import extracting, keeping

_REDRAW_SECONDS = 5.0
# Discord lets an answer be edited for 15 minutes.
_WATCH_SECONDS = 14 * 60


@command("admin canon read")
async def read(context: Context, canon: Which = "") -> Answer:
    """See what the side model's reading would cost, and begin, follow or stop it"""
    found = await keeping.found(context.engine, context.seat, canon)
    return await reading.run(context, found.id)


@action("canon-reading")
async def reading(context: Context, canon_id: int) -> View:
    return await reading_view(context, await keeping.found(context.engine, context.seat, canon_id))


async def reading_view(context: Context, canon: Canon) -> View:
    """How far it has got, or what the rest would cost."""
    progress = await keeping.progress(context.engine, canon)
    if progress.state == "running":
        buttons = [
            Button(tr("Refresh"), reading.id(canon.id)),
            Button(tr("Stop"), stop.id(canon.id)),
        ]
        return View(progress_text(progress), title=canon.name, buttons=buttons)
    lines = [] if progress.state == "not begun" else [progress_text(progress)]
    buttons = [Button(tr("Audit"), audit_page.id(canon.id, 0))] if lines else []
    try:
        estimate = await extracting.estimate(context.engine, context.seat, canon.name)
    except PlayError as error:
        return View("\n".join([*lines, error.message]), title=canon.name, buttons=buttons)
    if estimate.left or progress.state != "done":
        lines.append(estimate_text(estimate))
        buttons.insert(0, Button(tr("Begin reading"), begin.id(canon.id, estimate.calls), "main"))
    return View("\n".join(lines), title=canon.name, buttons=buttons)


@action("canon-begin")
async def begin(context: Context, canon_id: int, calls: int) -> Answer:
    engine, seat = context.engine, context.seat
    canon = await keeping.found(engine, seat, canon_id)
    if (await extracting.estimate(engine, seat, canon.name)).calls > calls:
        raise Stale(
            tr("There is more to read than when that estimate was made."),
            remedy=tr("`/admin canon read` makes a new one."),
        )
    task = await extracting.begin(engine, seat, canon.name)
    if context.redraw:
        engine.meanwhile.start(_watch(context, canon, task))
    return await reading_view(context, canon)


async def _watch(context: Context, canon: Canon, task: asyncio.Task[None]) -> None:
    """Keeps the answer up to date, for as long as it is there to be edited."""
    shown, until = None, time.monotonic() + _WATCH_SECONDS
    while context.redraw and time.monotonic() < until:
        ended, _ = await asyncio.wait([task], timeout=_REDRAW_SECONDS)
        view = await reading_view(context, canon)
        if (view != shown and not await context.redraw(view)) or ended:
            return
        shown = view


@action("canon-stop")
async def stop(context: Context, canon_id: int) -> Answer:
    canon = await keeping.found(context.engine, context.seat, canon_id)
    await extracting.stop(context.engine, context.seat, canon.name)
    return await reading_view(context, canon)


@command("admin canon audit")
async def audit(context: Context, canon: Which = "") -> Answer:
    """List the claims that fail their check, and sum up how the canon has served in play"""
    found = await keeping.found(context.engine, context.seat, canon)
    return await audit_page.run(context, found.id, 0)


@action("canon-audit")
async def audit_page(context: Context, canon_id: int, page: int) -> Answer:
    canon = await keeping.found(context.engine, context.seat, canon_id)
    found = await extracting.audit(context.engine, context.seat, canon.name)
    view = View(audit_text(found), title=tr("Audit of {name}", name=canon.name))
    return paged(view, audit_parts(found), page, lambda to: audit_page.id(canon_id, to))
