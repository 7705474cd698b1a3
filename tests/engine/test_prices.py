import pytest

from engine.config import BadSettings, load_config
from engine.models.request import Usage
from engine.models.spending import cost_of
from engine.prices import Price, read_prices

FULL, PLAIN = Price(3, 0.3, 3.75, 15), Price(3, 3, 3.75, 15)


@pytest.mark.parametrize(
    ("typed", "price"),
    [
        ("maker/big-4.5:free: input 3, cached 0.30, write 3.75, output 15", FULL),
        ("maker/big-4.5:free=3/0.3/3.75/15", FULL),
        ("small=1,2,Maker/Big-4.5:free=3,0.3,3.75,15", FULL),
        ("small: in=1, out=2, big-4.5:free: in=3, out=15, cache_read=.3", FULL),
        ("big-4.5:free $3/M input, $15 per 1M output tokens, $0.30/MTok cache read", FULL),
        ("small：1，2；big-4.5:free：3 / 0,30 / 15；", FULL),
        ('{"small": {"input": 1, "output": 2}, "big-4.5:free": {"input": 3, "output": 15}}', PLAIN),
        ("small 1 2\nbig-4.5:free 3 15", PLAIN),
        ("input: 3, output: 15", PLAIN),
        ("3,15", PLAIN),
        ("small=1/2; *=0", Price(0, 0, 0, 0)),
        ("big-4=3/15", None),
    ],
)
def test_prices_are_read_as_people_type_them(typed, price):
    assert (
        read_prices(load_config(_env_file=None, prices=typed).prices).of("maker/big-4.5:free")
        == price
    )


@pytest.mark.parametrize(
    ("typed", "fix"),
    [
        ("big", "Write each model's prices"),
        ("big=-3/15", "Write each model's prices"),
        ("big=3", "output price of big is missing"),
        ("big: input 3, 15", "Label each price of big"),
        ("big=3/15/0.3", "cached price of big is above"),
        ("big=0.000003/0.000015", "for a million tokens"),
        ("big=3/15; BIG=1/2", "two prices for big"),
        ("big=$3/15; small=€1/2", "one currency"),
    ],
)
def test_a_price_that_cannot_be_meant_is_refused_with_its_fix(typed, fix):
    with pytest.raises(BadSettings, match=f"GREENROOM_PRICES.*{fix}"):
        load_config(_env_file=None, prices=typed)


def test_a_reported_cost_stands_unless_the_prices_are_in_another_currency():
    usage = Usage(1_000_000, 0, 0, 1_000_000, hour_write_tokens=500_000, cost=0)
    assert cost_of("big", usage, read_prices("big=$4/8")) == 0
    assert cost_of("big", usage, read_prices("big=¥4/¥8")) == 2.5 + 4
    assert cost_of("small", usage, read_prices("big=4/8 RMB")) is None
