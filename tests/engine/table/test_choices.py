"""Options as models write them, and as they are stored."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.prompt.clean import MAX_OPTION_LENGTH
from engine.table.choices import ICONS, Check, Option, read_option, typed_options


@pytest.mark.parametrize(
    ("line", "kind", "text", "stakes", "check"),
    [
        ("Open the door", "action", "Open the door", "", None),
        ('"Who goes there?"', "dialogue", '"Who goes there?"', "", None),
        ("**Tactic:** Douse the lamp", "tactic", "Douse the lamp", "", None),
        ("[Inner] Think of home", "inner", "Think of home", "", None),
        ("Stay calm (attitude)", "attitude", "Stay calm", "", None),
        ("Take the risk: jump", "action", "Take the risk: jump", "", None),
        ("action: Row (risk: none)", "action", "Row", "", None),
        ("action: Jump (risk: a fall)", "action", "Jump", "a fall", Check("", 12)),
        ("Jump (risk: a fall) (check: Might 15)", "action", "Jump", "a fall", Check("Might", 15)),
        ("Hide (Stealth check, DC 99)", "action", "Hide", "", Check("Stealth", 30)),
        (
            "【策略】绕后（风险：被发现）（检定：潜行 14）",
            "tactic",
            "绕后",
            "被发现",
            Check("潜行", 14),
        ),
    ],
)
def test_an_option_is_understood(line, kind, text, stakes, check):
    (stored,) = typed_options([line], actions_alone=False)
    assert read_option(stored) == Option(kind, ICONS[kind], text, stakes, check)


@pytest.mark.parametrize("old", ["Pay", "action: Pay", "Swim (risk: eels)", "🏃 Run", "A b: c"])
def test_an_option_of_an_ordinary_chat_is_plain(old):
    assert read_option(old) == Option("", "", old)


_PIECES = ["action:", "[inner]", "(risk:", "(check:", "⚠️", ")", "(", "12", "Run", "跑", "x" * 90]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(_PIECES), max_size=9).map(" ".join), st.booleans())
def test_whatever_is_offered_is_typed_and_fits_and_every_risk_has_a_check(line, calm):
    for stored in typed_options([line], actions_alone=calm):
        option = read_option(stored)
        assert option.kind in (["action"] if calm else ICONS)
        assert option.check or not option.stakes
        assert len(stored) <= MAX_OPTION_LENGTH
