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
        ("每天５０Ｍ，每月＄２０", [("day", "tokens", 5e7), ("month", "money", 20)]),
        ("５，０００ a day", [("day", "tokens", 5000)]),
        ("US$20 a day; $1k per month.", [("day", "money", 20), ("month", "money", 1000)]),
        ("1,5m a day, 1,500k a month", [("day", "tokens", 1.5e6), ("month", "tokens", 1.5e6)]),
        ("1 token a day", [("day", "tokens", 1)]),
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
        ({"calls_at_once": "1.5"}, "whole number"),
        ({"server_budget": "5M tokens a week"}, "a day or a month"),
        ({"server_budget": "10⁶ tokens a day"}, "Give tokens or money"),
        ({"monthly_cap": "0"}, "no play or no limit.*1 token a month"),
        ({"monthly_cap": "$0.00"}, "no play or no limit"),
        ({"server_budget": "０"}, "no play or no limit.*1 token a day"),
        ({"player_budget": "0 tokens a day"}, "no play or no limit"),
        ({"turns_per_minute": "0"}, "no play or no limit"),
        ({"discord_rate": "0"}, "no requests or no limit"),
        ({"call_text_days": "0"}, "no time or for ever"),
    ],
)
def test_a_bad_setting_is_refused_with_its_fix(settings, fix):
    with pytest.raises(BadSettings, match=fix):
        load_config(_env_file=None, **settings)


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("shard_count", "１６", 16),
        ("calls_at_once", "1,000", 1000),
        ("context_tokens", "３２ｋ", 32_000),
        ("call_text_days", "0 days", 0),
        ("servers", "Any", ""),
        ("servers", "１２，３４", "12,34"),
        ("privacy_contact", "找小明（管理员）", "找小明（管理员）"),
    ],
)
def test_a_setting_is_read_as_it_was_meant(name, typed, meant):
    assert getattr(load_config(_env_file=None, **{name: typed}), name) == meant
