import pytest

from engine.canon.passages import MOST_BYTES, cut, searchable
from engine.canon.work import Beat, Scene, Script, Text
from engine.search.terms import terms
from tests.support.scripts import read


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


def test_a_passage_has_a_speaker_only_if_it_opens_in_the_middle_of_a_speech():
    speech = "\n".join(f"\tThe wheel turns {number} times." for number in range(6))
    work = read(
        f"ACT I\n\nSCENE I\tA mill.\n\n\t[Enter ANN and BEN]\n\nANN\tListen.\n{speech}\n\n"
        "\t[Enter CAL]\n\nANN\tWho is that?\n\nBEN\tCal.\n\nCAL\tMe.\n\nBEN\tYes.\n"
    )
    opens = {one.text.split("\n")[0].strip(): one.speaking_on for one in cut(work.scripts[0])}

    assert opens["[Enter ANN and BEN]"] == opens["[Enter CAL]"] == ""
    assert {line: who for line, who in opens.items() if who} == {"The wheel turns 2 times.": "ANN"}
