import pytest

from engine.canon.passages import MOST_BYTES, cut, searchable
from engine.canon.work import Beat, Scene, Script, Text
from engine.search.terms import terms


@pytest.mark.parametrize(
    ("source", "asked"),
    [
        ("赠与一口宝\n剑", "赠与一口宝剑"),
        ("Thou speak’st, and he walketh.", "speak walk"),
        ("Marry, I pray you, my good lord, sit.", "sit"),
        ("They marry and pray.", "marry pray"),
    ],
)
def test_a_source_is_searched_in_a_players_words(source, asked):
    assert terms(searchable(source)) == terms(asked)


def test_a_paragraph_on_one_line_is_cut_small_and_loses_nothing():
    line = "The mill turned all night. " * 200 + "x" * 2000
    script = Script(Text("a", (line,)), "prose", (Scene("", 1, 1, (Beat(1, 1),)),))
    cuts = cut(script)

    assert "".join(one.text for one in cuts) == line
    assert all(len(one.text) <= MOST_BYTES and one.first == one.last == 1 for one in cuts)
