"""`/admin budget` and `/play allowance`."""

from collections.abc import Sequence
from typing import Annotated

from bot.commands.kit import Arg, Context, command
from bot.commands.views import Answer, View
from engine.budgets import wording
from engine.budgets.rules import Budget, Standing
from engine.limits import Period
from engine.locales import commas, joined, tr, trn
from engine.play import budgeting
from engine.play.budgeting import Overview, Whose

_BAR = 10


async def _models(context: Context) -> Sequence[str]:
    return budgeting.models_for(context.engine, context.seat)


@command("admin budget status")
async def budget_status(context: Context) -> Answer:
    """Show this server's budgets: how much is used, a forecast, and when each resets"""
    seen = await budgeting.of_server(context.engine, context.seat)
    fields = [_field(one, seen) for one in seen.standings if one.holder.scope != "player"]
    for scope, heading in (("chat", tr("Each chat")), ("player", tr("Each player"))):
        if sizes := [_size(one, seen) for whose, one in seen.for_each if whose == scope]:
            fields.append((heading, joined("\n", sizes)))
    lines = [
        tr(
            "This server has used {today} tokens today, and {month} this month.",
            today=f"{seen.spent.spent('day', 'tokens', seen.now):,.0f}",
            month=f"{seen.spent.spent('month', 'tokens', seen.now):,.0f}",
        ),
        "" if fields else tr("No budget is set. `/admin budget set` adds one."),
        _pace(seen),
    ]
    if seen.cheaper_model:
        lines.append(
            tr("From 80% of a budget, {model} writes the replies.", model=seen.cheaper_model)
        )
    if seen.unpriced:
        lines.append(
            tr(
                "There is no price for {models}. Unless the provider reports a cost, a million"
                " tokens count as {input} in and {output} out. The bot's operator can set"
                " `GREENROOM_PRICES`.",
                models=commas(seen.unpriced),
                input=wording.money(seen.stand_in.input, seen.currency),
                output=wording.money(seen.stand_in.output, seen.currency),
            )
        )
    return View(joined("\n", filter(None, lines)), title=tr("Budgets"), fields=fields)


@command("admin budget set")
async def set_budget(
    context: Context,
    whose: Annotated[Whose, Arg("Whose budget")],
    period: Annotated[Period, Arg("It resets at midnight, or on the 1st, in the server's zone")],
    amount: Annotated[str, Arg("Tokens (500k), money ($2.50), both with a comma between, or off")],
) -> Answer:
    """Set a daily or monthly budget, within what the bot's operator allows"""
    await budgeting.set_budget(context.engine, context.seat, whose, period, amount)
    return await budget_status.run(context)


@command("admin budget cheaper")
async def set_cheaper_model(
    context: Context, model: Annotated[str, Arg("One of the operator's models, or off", _models)]
) -> Answer:
    """Choose a cheaper model to write the replies once 80% of a budget is used"""
    await budgeting.set_cheaper_model(context.engine, context.seat, model)
    return await budget_status.run(context)


@command("play allowance")
async def allowance(context: Context) -> Answer:
    """Show how much more you can play, and when that resets"""
    seen = await budgeting.of_player(context.engine, context.seat)
    own_first = sorted(seen.standings, key=lambda one: one.holder.scope != "player")
    fields = [_field(one, seen, figures=one.holder.scope == "player") for one in own_first]
    lines = ("" if fields else tr("No budget limits your play here."), _pace(seen))
    return View(joined("\n", filter(None, lines)), title=tr("Your allowance"), fields=fields)


def _pace(seen: Overview) -> str:
    if not seen.turns_per_minute:
        return ""
    return trn(
        "Each player has {count} turn a minute.",
        "Each player has {count} turns a minute.",
        seen.turns_per_minute,
    )


def _size(budget: Budget, seen: Overview) -> str:
    amount = wording.amount(budget.amount, budget.unit, seen.currency)
    if budget.period == "day":
        return tr("{amount} a day", amount=amount)
    return tr("{amount} a month", amount=amount)


def _field(one: Standing, seen: Overview, *, figures: bool = True) -> tuple[str, str]:
    """Without `figures` it has only shares: what others spend is for admins to know."""
    budget, filled = one.budget, min(int(one.share * _BAR), _BAR)
    lines = [f"{'▰' * filled}{'▱' * (_BAR - filled)} {one.share:.0%}"]

    def amount(value: float) -> str:
        return wording.amount(value, budget.unit, seen.currency)

    if figures and one.holder.scope != "total":
        used = {"spent": amount(one.spent), "amount": amount(budget.amount)}
        lines.append(
            tr("{spent} of {amount}, the operator's ceiling", **used)
            if budget.is_ceiling
            else tr("{spent} of {amount}", **used)
        )
        if 0 < one.share < 1 and not one.runs_out_at(seen.now):
            expected = amount(one.forecast(seen.now))
            lines.append(tr("At this pace, {amount} by the reset.", amount=expected))
    if out := one.runs_out_at(seen.now):
        lines.append(tr("At this pace it runs out {when}.", when=f"<t:{out:.0f}:R>"))
    lines.append(tr("It resets {when}.", when=wording.when(one.resets_at)))
    return wording.name_of(one), joined("\n", lines)
