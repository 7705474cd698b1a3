from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.canon.bonds import ROLES
from engine.canon.reading.prose import read_prose
from engine.canon.work import Beat, Name, Someone, Text, Work


def read(text: str, *known: Someone) -> Work:
    return read_prose([Text("tale.txt", tuple(dedent(text).strip("\n").split("\n")))], known)


def owners(work: Work) -> dict[str, str]:
    return {name.text: one.name for one in work.people for name in one.names if name.is_label}


def name_of(work: Work, text: str) -> Name:
    return next(name for one in work.people for name in one.names if name.text == text)


def beats(work: Work) -> list[Beat]:
    return [beat for scene in work.scripts[0].scenes for beat in scene.beats]


def beat_with(work: Work, words: str) -> Beat:
    line = next(at for at, text in enumerate(work.scripts[0].text.lines, 1) if words in text)
    return next(beat for beat in beats(work) if beat.first <= line <= beat.last)


def present(work: Work, words: str) -> set[str]:
    return {owners(work)[label] for label in beat_with(work, words).present}


def speakers(work: Work, words: str) -> list[str]:
    return [owners(work)[label] for label in beat_with(work, words).speakers]


def ties(work: Work) -> set[tuple[str, str, str, str]]:
    return {(owners(work)[t.who], t.role, owners(work)[t.other], t.basis) for t in work.ties}


ENGLISH = """
    The Project Gutenberg eBook of The Ferry
    *** START OF THE PROJECT GUTENBERG EBOOK THE FERRY ***

    Contents

    Chapter I. The Quay
    Chapter II. The Mill

    Chapter I. The Quay

    Nora Quill walked down to Saltby with her brother Edwin. Presently Mr. Quill came after them.

    "Have you seen Captain Rook?" asked Nora.

    "Not since he sailed from Saltby," said Edwin.

    "Then we shall wait."

    Mr. Quill nodded. Edwin left the quay.

    "It is cold," said Nora. She thought of Mrs. Quill.

    Meanwhile Mrs. Quill sat at home in Saltby.

    She counted the spoons.

    Chapter II. The Mill

    Silas Thorn, alias Jack Marsh, looked out of the mill. Mr. Thorn's wife, Hester Thorn, smiled.

    * * *

    Tobias "Tuck" Reed saw nothing.

    *** END OF THE PROJECT GUTENBERG EBOOK THE FERRY ***
    Mr. Licence said so.
"""


def test_chapters_are_scenes_and_the_wrapping_of_a_book_is_in_no_beat():
    work = read(ENGLISH)

    titles = [scene.title for scene in work.scripts[0].scenes]
    assert titles == ["Chapter I. The Quay", "Chapter II. The Mill", "Chapter II. The Mill (2)"]
    assert (beats(work)[0].first, beats(work)[-1].last) == (11, 33)


@pytest.mark.parametrize("heading", ["第1章 渡口", "第十二回　渡口", "## The quay", "CHAPTER TWO"])
def test_headings(heading):
    work = read(f"{heading}\n\nIt rained.\n\n{heading}\n\nIt stopped.")

    assert [(scene.first, scene.last) for scene in work.scripts[0].scenes] == [(1, 3), (5, 7)]


def test_a_family_is_kept_apart_and_places_and_openers_are_nobody():
    names = owners(read(ENGLISH))

    assert names["Nora"] == "Nora Quill"
    assert len({names[each] for each in ("Nora", "Mr. Quill", "Mrs. Quill")}) == 3
    assert not {"Saltby", "Presently", "Meanwhile", "Mr. Licence"} & names.keys()


def test_a_first_name_that_two_people_have_joins_neither():
    names = owners(read('Ann Lee smiled. Ann Moss nodded.\n\n"Well," said Ann.'))

    assert len({names["Ann"], names["Ann Lee"], names["Ann Moss"]}) == 3


def test_presence_follows_dialogue_pronouns_and_exits_but_not_hearsay():
    work = read(ENGLISH)

    assert present(work, "we shall wait") == {"Nora Quill", "Edwin", "Mr. Quill"}
    assert present(work, "It is cold") == {"Nora Quill", "Mr. Quill"}
    assert present(work, "the spoons") == {"Mrs. Quill"}
    assert speakers(work, "Have you seen") == ["Nora Quill"]


def test_false_names_and_nicknames():
    work = read(ENGLISH)

    assert owners(work)["Jack Marsh"] == owners(work)["Silas Thorn"]
    assert name_of(work, "Jack Marsh") == Name("Jack Marsh", "false", True, since=("tale.txt", 29))
    assert owners(work)["Tuck"] == "Tobias Reed"


def test_stated_ties():
    found = ties(read(ENGLISH))

    assert {(who, role) for who, role, *_ in found} == {
        ("Edwin", "brother"),
        ("Hester Thorn", "wife"),
    }
    assert ("Edwin", "brother", "Nora Quill", "direct") in found


def test_speech_in_single_quotes():
    work = read("'I don't trust Mr. Vane,' said Ada.\n\n'Nor do I,' said Ben.")

    assert present(work, "Nor do I") == {"Ada", "Ben"}


@pytest.mark.parametrize(
    ("opening", "name", "standing"),
    [("My name is Wren.", "Wren", "named"), ("It was late.", "Narrator", "role")],
)
def test_a_narrator_is_there_throughout(opening, name, standing):
    work = read(f'{opening} I went up the hill.\n\nMr. Ash stood there.\n\n"Hello," said I.')

    assert all(name in beat.present for beat in beats(work))
    assert speakers(work, "Hello") == [name]
    assert next(one.standing for one in work.people if one.name == name) == standing


def test_people_of_the_scripts_are_not_found_again():
    ada = Someone("Ada", (Name("ADA", is_label=True),), description="A pilot")
    guard = Someone("Guard", (Name("Guard", is_label=True),), "role")

    work = read("The wind woke Ada.", ada, guard)

    assert [(one.name, one.description) for one in work.people] == [
        ("Ada", "A pilot"),
        ("Guard", ""),
    ]
    assert present(work, "wind") == {"Ada"}


CLASSICAL = """
    第一回　渡口相逢

    　　话说江边有一人，姓沈名岳，字子高，小字阿石。一日出门，正遇太守杜
    衡，相与入城。衡曰：“久闻韩锐之名，何不请来？”岳曰：“诺。”杜衡大
    喜，遂封沈岳为安亭侯。

    　　却说韩锐字伯坚，在山中闻沈岳下山，大怒。锐曰：“吾必往。”韩锐之
    弟韩钧曰：“不可。”锐大怒，遂引兵而去。

    　　次日，子高与杜衡结为兄弟。子高曰：“韩钧乃韩锐之弟也。叔父勿忧。”
"""


def test_chinese_names_are_joined_on_the_texts_word():
    work = read(CLASSICAL)

    assert {one.name for one in work.people} == {"沈岳", "杜衡", "韩锐", "韩钧"}
    assert {owners(work)[each] for each in ("子高", "沈子高", "阿石", "安亭侯")} == {"沈岳"}
    assert name_of(work, "阿石").kind == "nickname"
    assert name_of(work, "太守") == Name("太守", "title", is_label=False)


def test_short_forms_and_a_name_split_by_a_wrap():
    work = read(CLASSICAL)

    assert present(work, "话说") == {"沈岳", "杜衡"}
    assert speakers(work, "话说") == ["杜衡", "沈岳"]
    assert present(work, "却说") == {"韩锐", "韩钧"}


def test_chinese_ties():
    assert ties(read(CLASSICAL)) == {
        ("韩钧", "brother", "韩锐", "direct"),
        ("韩钧", "brother", "韩锐", "reported"),
        ("沈岳", "sworn-sibling", "杜衡", "direct"),
    }


def test_a_style_name_that_two_men_have_is_a_label_of_neither():
    work = read("一人姓沈名岳，字子高。一人姓杜名衡，字子高。子高曰：“善。”")

    assert "子高" not in owners(work)
    assert (owners(work)["沈子高"], owners(work)["杜子高"]) == ("沈岳", "杜衡")
    assert "子高" in work.notes[0]


def test_modern_chinese():
    work = read("""
        林小满走进教室，看见陈默在窗边。
        “你见到赵老师了吗？”林小满问。
        陈默摇头说：“没有。”
        林小满笑道：“那就等吧。”
        她坐下了。
    """)

    assert present(work, "她坐下了") == {"林小满", "陈默"}
    assert speakers(work, "你见到") == ["林小满"]


def test_a_long_paragraph_is_cut_where_the_company_changes():
    first = ["沈岳曰：“江水甚急，今日不可渡也。”于是沈岳在岸边等候多"] * 5
    second = ["时。却说杜衡在城中，终日饮酒，不理公事。杜衡曰：“善。”又"]
    second += ["饮数杯，杜衡大喜，命人再取酒来，直饮到天色将明方才散去了"] * 4

    work = read("\n".join(first + second))

    assert [(beat.first, beat.last) for beat in beats(work)] == [(1, 5), (6, 10)]
    assert beats(work)[0].present == {"沈岳"}


def test_trailing_blanks_and_a_byte_order_mark_change_nothing():
    clean = read(CLASSICAL)
    lines = [f"{line} \t\r" for line in clean.scripts[0].text.lines]

    saved = read_prose([Text("tale.txt", ("\ufeff" + lines[0], *lines[1:]))])

    assert (saved.scripts[0].scenes, saved.people) == (clean.scripts[0].scenes, clean.people)


PIECES = [
    *dedent(ENGLISH).split("\n")[2:-3],
    *dedent(CLASSICAL).split("\n"),
    *(
        "“",
        "”",
        '"',
        "'",
        "\n",
        "\n\n",
        " ",
        "Mr.",
        "I said",
        "，字子高",
        "本名",
        "沈岳",
        "曰：",
        "1",
    ),
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.just("\n"), max_size=40))
def test_any_text_gives_ordered_beats_and_labels_with_one_owner(pieces):
    work = read("".join(pieces))

    labels = [name.text for one in work.people for name in one.names if name.is_label]
    assert len(labels) == len(set(labels))
    assert all(one.name in {name.text for name in one.names} for one in work.people)
    lines = [line for beat in beats(work) for line in range(beat.first, beat.last + 1)]
    assert lines == sorted(set(lines))
    assert all(set(beat.speakers) <= beat.present <= set(labels) for beat in beats(work))
    assert all({t.who, t.other} <= set(labels) and t.role in ROLES for t in work.ties)
