import pytest

from engine.config import BadSettings, load_config
from engine.limits import read_limits


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("5M tokens a day", [("day", "tokens", 5e6)]),
        ("5,000,000/day, $20 per month", [("day", "tokens", 5e6), ("month", "money", 20)]),
        (
            "1.5 million daily and 2,50 € monthly",
            [("day", "tokens", 1.5e6), ("month", "money", 2.5)],
        ),
        ("$1,200 a month", [("month", "money", 1200)]),
        ("20 dollars a month", [("month", "money", 20)]),
        ("每天500万", [("day", "tokens", 5e6)]),
        ("Unlimited", []),
    ],
)
def test_a_budget_is_read_as_it_was_meant(typed, meant):
    assert [(one.period, one.unit, one.amount) for one in read_limits(typed)] == meant


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        ({"server_budget": "5M"}, "for how long"),
        ({"server_budget": "-5M a day"}, "Give tokens or money"),
        ({"chat_budget": "1M a day, 2M a day"}, "at most one"),
        ({"monthly_cap": "20"}, "money or tokens"),
        ({"monthly_cap": "$1 a day"}, "for a month"),
        ({"monthly_cap": "€20"}, r"Give money in \$"),
        ({"servers": "My Server"}, "Copy Server ID"),
        ({"turns_per_minute": "many"}, "whole number"),
    ],
)
def test_a_bad_setting_is_refused_with_its_fix(settings, fix):
    with pytest.raises(BadSettings, match=fix):
        load_config(_env_file=None, **settings)
