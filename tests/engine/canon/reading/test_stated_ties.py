import pytest

from tests.support.scripts import read, ties

ENGLISH = "Ann: Morning.\nTom: Morning.\nBen: Morning.\nAnn: {}\nTom: Well.\nBen: Well."
CHINESE = "小满：早。\n阿青：早。\n石头：早。\n小满：{}\n阿青：好。\n石头：好。"
TALK = '\n\n"Well," said Ann.\n\n"Well," said Tom.'


@pytest.mark.parametrize(
    ("said", "tie"),
    [
        ("Tom is my brother.", ("Tom", "brother", "Ann")),
        ("I came with my little brother Tom.", ("Tom", "brother", "Ann")),
        ("I'm Tom's sister.", ("Ann", "sister", "Tom")),
        ("I am the sister of Tom.", ("Ann", "sister", "Tom")),
        ("阿青是我的妹妹，她管账。", ("阿青", "sister", "小满")),
        ("我妹妹阿青会来。", ("阿青", "sister", "小满")),
        ("别怕，我是石头的徒弟。", ("小满", "pupil", "石头")),
    ],
)
def test_a_speaker_states_a_tie(said, tie):
    work = read((ENGLISH if said.isascii() else CHINESE).format(said))
    assert ties(work) == {tie}
    assert [(one.first, one.basis) for one in work.ties] == [(4, "reported")]


@pytest.mark.parametrize(
    "said",
    [
        "Thanks, Uncle Tom.",
        "Tom is not my brother.",
        "Tom is my brother?",
        "They took my son, Tom.",
        "I told my brother Tom had left.",
        "My brother is Tom's boss.",
        "Her brother Tom is here.",
        "Carl is my brother.",
        "谢谢石头叔叔。",
        "石头是我的好兄弟。",
        "我妹妹是阿青救的。",
        "我妹妹是阿青的朋友。",
    ],
)
def test_doubtful_words_state_none(said):
    assert not read((ENGLISH if said.isascii() else CHINESE).format(said)).ties


def test_action_states_a_tie():
    action = "ANN LEE (30s), a hostess, sweeps.\nHer brother TOM (19) bursts in."
    work = read(f"INT. MILL - DAY\n\n{action}\n\nTOM\nHello.\n\nANN\nGo away.")
    assert ties(work) == {("Tom", "brother", "Ann Lee")}
    assert [(one.first, one.last, one.basis) for one in work.ties] == [(3, 4, "direct")]


def test_her_is_the_one_woman_just_named():
    told = "Ann Marsh had run the mill since her father died. On Friday her brother Tom came."
    assert ties(read(told + TALK)) == {("Tom", "brother", "Ann Marsh")}


@pytest.mark.parametrize(
    "told", ["Ann met a girl.", "Ann waved to Sukey.", "Ann sat. A door shut.", "Rain fell on Ann."]
)
def test_her_is_no_one_if_it_could_be_another(told):
    assert not read(f"{told} Her brother Tom came.{TALK}").ties


def test_the_relative_may_speak_only_in_another_file():
    work = read(ENGLISH.format("Carl is my brother."), "Carl: Hello.\nBen: Hello.")
    assert ties(work) == {("Carl", "brother", "Ann")}
