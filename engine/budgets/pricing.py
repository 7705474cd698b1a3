"""What a call is charged to budgets."""

from dataclasses import astuple

from engine.budgets.accounts import Cost
from engine.models.request import Usage
from engine.models.spending import cost_of
from engine.prices import Price, Prices

# For a million tokens of a model with no price. It is high, so that a cap errs on the safe side.
STAND_IN = Price(input=5, cached=0.5, write=6.25, output=25)
_YUAN_A_DOLLAR = 7


def stand_in(prices: Prices) -> Price:
    """Never less than the dearest that the operator has given."""
    scale = _YUAN_A_DOLLAR if prices.currency == "¥" else 1
    usual = Price(*(scale * one for one in astuple(STAND_IN)))
    return max([usual, *prices.by_model.values()], key=lambda one: one.input + one.output)


def charge_for(model: str, usage: Usage, prices: Prices) -> Cost:
    if (money := cost_of(model, usage, prices)) is None:
        money = cost_of(model, usage, Prices({"*": stand_in(prices)}, prices.currency))
    return Cost(usage.prompt_tokens + usage.completion_tokens, max(money or 0, 0.0))
