import pytest

from engine.prompt.update_blocks import without_updates


@pytest.mark.parametrize(
    "ending",
    [
        "<UpdateVariable>\n<Analysis>Y</Analysis>\n<JSONPatch>[]</JSONPatch>\n</UpdateVariable>",
        "```xml\n<updatevariable>_.set('a', 1)</updatevariable>\n```\n\n<StatusPlaceHolderImpl/>",
        "<update>_.add('a', 1);</update>",
        "<initvar>a: 1</initvar>",
        "<UpdateVariable>\n_.set('a', ",
    ],
)
def test_bookkeeping_is_not_shown(ending):
    assert without_updates(f"She nods.\n\n{ending}") == "She nods."


def test_an_update_that_is_news_stays():
    text = "<update>The bridge is out.</update>\n\n\n"

    assert without_updates(text) == text
