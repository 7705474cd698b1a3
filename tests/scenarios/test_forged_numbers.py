"""A number in a button's id, or a menu's choice, that no database could hold."""

import pytest

from bot.commands.catalogue import ACTIONS
from bot.commands.kit import Context
from engine.errors import Stale


@pytest.mark.parametrize("number", [10**20, -(10**20)])
@pytest.mark.parametrize(
    ("name", "rest"), [("author-decide", ["1"]), ("cw-show", []), ("lore-approve", [])]
)
async def test_it_is_refused_before_the_engine_is_asked(name, rest, number):
    with pytest.raises(Stale, match="button no longer works"):
        await ACTIONS[name].press(Context(None, None, None), [str(number), *rest])


@pytest.mark.parametrize(("name", "arguments"), [("author-pick", ["1"]), ("own-entry", [])])
async def test_and_so_is_such_a_choice(name, arguments):
    with pytest.raises(Stale, match="menu no longer works"):
        await ACTIONS[name].press(Context(None, None, None, {"choice": "9" * 20}), arguments)
