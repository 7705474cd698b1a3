"""What players are told about budgets."""

from engine.budgets.rules import Standing
from engine.limits import Unit
from engine.locales import sentences, tr, tr_later, trn
from engine.models.request import OverBudget

_NAMES = {
    ("total", "month"): tr_later("The bot's monthly cap"),
    ("server", "day"): tr_later("This server's daily budget"),
    ("server", "month"): tr_later("This server's monthly budget"),
    ("chat", "day"): tr_later("This chat's daily budget"),
    ("chat", "month"): tr_later("This chat's monthly budget"),
    ("player", "day"): tr_later("Your daily allowance"),
    ("player", "month"): tr_later("Your monthly allowance"),
}


def name_of(standing: Standing) -> str:
    return tr(_NAMES[standing.holder.scope, standing.budget.period])


def amount(value: float, unit: Unit, currency: str) -> str:
    if unit == "money":
        return money(value, currency)
    return tr("{number} tokens", number=f"{value:,.0f}")


def money(value: float, currency: str) -> str:
    return f"{currency}{value:,.{4 if 0 < value < 0.1 else 2}f}"


def when(moment: float) -> str:
    """Discord shows these in each reader's own time, and the terminal rewrites them."""
    return f"<t:{moment:.0f}:f> (<t:{moment:.0f}:R>)"


def _named(standing: Standing, currency: str) -> str:
    """The operator's total is not for players to know."""
    if standing.holder.scope == "total":
        return name_of(standing)
    size = amount(standing.budget.amount, standing.budget.unit, currency)
    return tr("{budget} of {amount}", budget=name_of(standing), amount=size)


def used_up(standing: Standing, currency: str) -> OverBudget:
    problem = tr(
        "{budget} is used up. It resets {when}.",
        budget=_named(standing, currency),
        when=when(standing.resets_at),
    )
    remedy = (
        tr("The bot's operator can raise it.")
        if standing.budget.is_ceiling
        else tr("An admin can raise it with `/admin budget set`.")
    )
    return OverBudget(problem, remedy, until=standing.resets_at)


def nearly_used(standing: Standing, currency: str, now: float, cheaper_model: str) -> str:
    holder = standing.holder
    parts = [
        f"<@{holder.holder_id}>" if holder.scope == "player" else "",
        tr(
            "{budget} is {share} used. It resets {when}.",
            budget=_named(standing, currency),
            share=f"{standing.share:.0%}",
            when=when(standing.resets_at),
        ),
    ]
    if out := standing.runs_out_at(now):
        parts.append(tr("At this pace it runs out {when}.", when=f"<t:{out:.0f}:R>"))
    if cheaper_model and holder.scope != "player":
        parts.append(tr("Until the reset, {model} writes the replies.", model=cheaper_model))
    return sentences(*parts)


def too_fast(most: int, until: float) -> OverBudget:
    problem = trn(
        "That is too fast: each player has {count} turn a minute.",
        "That is too fast: each player has {count} turns a minute.",
        most,
    )
    return OverBudget(problem, tr("Try again {when}.", when=f"<t:{until + 1:.0f}:R>"), until=until)


def put_off(until: float) -> OverBudget:
    problem = tr(
        "A player who is over their limit changed the story, so its records are next written"
        " {when}.",
        when=f"<t:{until:.0f}:R>",
    )
    return OverBudget(problem, "", until=until)


def not_served() -> str:
    return tr("This bot's operator has not allowed it to play in this server.")
