"""`/admin usage` and `/chat cost`: tokens and their cost."""

from dataclasses import replace
from typing import Annotated, Literal

from bot.commands.kit import Arg, Context, action, command
from bot.commands.pages import Part, fields_of, listed, paged
from bot.commands.views import Answer, Button, View
from engine.days.schedule import zone_label
from engine.locales import commas, sentences, tr, tr_later, trc, trn
from engine.models.spending import Total
from engine.names import shorten
from engine.play import usage
from engine.play.usage import USUAL_DAYS, Report
from engine.prices import EXAMPLE

Days = Annotated[int, Arg(f"How many days, counting today ({USUAL_DAYS} if left out)")]
Scope = Literal["server", "chat"]
Listing = Literal["summary", "chats", "days"]

_IN_SUMMARY: dict[Listing, int] = {"chats": 5, "days": 7}
_MODELS_NAMED = 5
_UNNAMED = {
    "direct": tr_later("Chats in DMs"),
    "hidden": tr_later("Chats that you cannot see"),
    "deleted": tr_later("Deleted chats"),
    "none": tr_later("Outside any chat"),
}


@command("admin usage")
async def of_server(context: Context, days: Days = USUAL_DAYS) -> Answer:
    """Show this server's tokens, cached share and cost, by chat and by day"""
    return await page_of_usage.run(context, "server", days, "summary", 0)


@command("chat cost")
async def of_chat(context: Context, days: Days = USUAL_DAYS) -> Answer:
    """Show this chat's usage: tokens, cached share and cost, by day"""
    return await page_of_usage.run(context, "chat", days, "summary", 0)


@action("usage")
async def page_of_usage(
    context: Context, scope: Scope, days: int, listing: Listing, page: int
) -> Answer:
    read = usage.of_server if scope == "server" else usage.of_chat
    report = await read(context.engine, context.seat, days)
    period = tr("today") if days == 1 else tr("in the last {days:,} days", days=days)
    if not report.total.calls:
        return View(tr("No model has been used {period}.", period=period))
    title = tr(
        "Usage of “{chat}” {period}" if report.chat_name else "Usage {period}",
        chat=report.chat_name,
        period=period,
    )
    view = View(title=title, footer=_footer(report))
    parts = _parts(report)

    def to(listing: Listing, page: int = 0) -> str:
        return page_of_usage.id(scope, days, listing, page)

    if listing in parts:
        view = replace(view, buttons=[Button(trc("of usage", "Summary"), to("summary"))])
        return paged(view, [parts[listing]], page, lambda page: to(listing, page))
    roles = [(tr("Lead (the story)"), report.lead), (tr("Side (bookkeeping)"), report.side)]
    roles += sorted(report.asked_for.items(), key=lambda role: role[0])
    calls = [
        _line(
            trn("{name}, {count:,} call", "{name}, {count:,} calls", total.calls, name=tr(name)),
            total,
            report,
        )
        for name, total in roles
        if total.calls
    ]
    brief = [(heading, lines[: _IN_SUMMARY[name]]) for name, (heading, lines) in parts.items()]
    return replace(
        view,
        text="\n\n".join(
            filter(None, (_line(tr("In all"), report.total, report), _advice(report)))
        ),
        fields=fields_of([listed(tr("By kind of call"), calls), *brief]),
        buttons=[
            Button(
                (
                    tr(
                        "All {number:,} chats" if name == "chats" else "All {number:,} days",
                        number=len(lines),
                    )
                ),
                to(name),
            )
            for name, (_, lines) in parts.items()
            if len(lines) > _IN_SUMMARY[name]
        ],
    )


def _parts(report: Report) -> dict[Listing, Part]:
    dearest = sorted(
        report.by_chat.items(),
        key=lambda row: (row[1].cost or 0, row[1].prompt_tokens),
        reverse=True,
    )
    chats = (_line(one.name or tr(_UNNAMED[one.kind]), total, report) for one, total in dearest)
    days = (_line(day.isoformat(), total, report) for day, total in report.by_day.items())
    by_chat: dict[Listing, Part] = (
        {} if report.chat_name else {"chats": listed(tr("By chat"), chats)}
    )
    return by_chat | {"days": listed(tr("By day"), days)}


def _line(name: str, total: Total, report: Report) -> str:
    """Two short lines, for a phone's width."""
    about = "≈" if total.estimated_calls else ""
    if total.cost is not None:
        name += f": {about}{money(total.cost, report.currency)}{'+' if total.unpriced else ''}"
    return tr(
        "{name}\n{about}{prompt_tokens} in · {cached_share:.0%} cached · {completion_tokens} out",
        name=name,
        about=about,
        prompt_tokens=_amount(total.prompt_tokens),
        cached_share=total.cached_share,
        completion_tokens=_amount(total.completion_tokens),
    )


def _amount(tokens: int) -> str:
    if tokens < 100_000:
        return f"{tokens:,}"
    return f"{tokens / 1_000:.0f}k" if tokens < 999_500 else f"{tokens / 1_000_000:,.2f}M"


def money(amount: float, currency: str) -> str:
    return f"{currency}{amount:,.{4 if 0 < amount < 0.1 else 2}f}"


def _advice(report: Report) -> str:
    if not (models := sorted(report.total.unpriced)):
        return ""
    names = commas(shorten(model, 60) for model in models[:_MODELS_NAMED])
    if len(models) > _MODELS_NAMED:
        names = tr("{names} and others", names=names)
    left_out = "" if report.total.cost is None else tr("A cost with + leaves those calls out.")
    example = EXAMPLE.replace("my-model", shorten(models[0], 60))
    return sentences(
        tr("There is no price for {names}.", names=names),
        left_out,
        tr(
            "The bot's operator can add prices for a million tokens to `GREENROOM_PRICES`, in the"
            " form “{example}”.",
            example=example,
        ),
    )


def _footer(report: Report) -> str:
    total = report.total
    notes = [tr("Days are in {zone}.", zone=zone_label(report.zone))]
    if total.cache_write_tokens:
        notes.append(
            tr(
                "{cache_write_tokens} tokens in were written to the cache.",
                cache_write_tokens=_amount(total.cache_write_tokens),
            )
        )
    if total.estimated_calls:
        notes.append(
            tr(
                "≈ includes {calls} with estimated tokens.",
                calls=trn("{count:,} call", "{count:,} calls", total.estimated_calls),
            )
        )
    return sentences(*notes)
