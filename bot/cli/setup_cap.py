"""Setup's question about the most that the bot may spend in a month."""

from bot.cli import env_file
from bot.cli.dialogue import AnswersEnded, ask, caution, fault, good, say
from engine.budgets.pricing import stand_in
from engine.config import BadSettings, Config, variable
from engine.limits import OFF, read_limits
from engine.prices import EXAMPLE, read_prices


def choose_cap(config: Config) -> None:
    """It is asked last, and answers that were piped in may end before it."""
    say("Once the monthly cap is reached, no model is called until the 1st, in any server.")
    say("Give money ($20), tokens (50M), or off.")
    while True:
        try:
            chosen = config.changed(monthly_cap=ask("Monthly cap", config.monthly_cap))
            break
        except BadSettings as error:
            fault(error)
        except AnswersEnded:
            caution(f"The cap stays {config.monthly_cap}. {variable('monthly_cap')} sets it.")
            return
    if chosen.monthly_cap != config.monthly_cap:
        env_file.save({variable("monthly_cap"): chosen.monthly_cap})
    if chosen.monthly_cap == OFF:
        caution(f"There is no cap in all. Each server's budget is {config.server_budget}.")
    else:
        good(f"The monthly cap is {chosen.monthly_cap}.")
    prices = read_prices(config.prices)
    in_money = any(one.unit == "money" for one in read_limits(chosen.monthly_cap, "month"))
    if in_money and not prices.of(config.model):
        price, sign = stand_in(prices), prices.currency
        caution(
            f"Unless your provider reports costs, a million tokens count as {sign}{price.input:g}"
            f" in and {sign}{price.output:g} out. Put the real prices in {variable('prices')},"
            f" as “{EXAMPLE.replace('my-model', config.model or 'my-model')}”."
        )
