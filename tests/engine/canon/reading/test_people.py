import pytest

from tests.support.scripts import beat_with, person, read, ties, witnesses

PLAY = """
\tDRAMATIS PERSONAE

ODO\tking of Mercia. (KING ODO:)

WAT\t|
\t|  his sons.
HOB\t|

PIERS\tlord treasurer, and nephew to the present king.

GIL\ta baker.

GIL\ta poet. (GIL THE POET:)

\tTwo Clowns, well-diggers.
\t(First Clown:)
\t(Second Clown:)

EDA\tqueen of Mercia, and mother to Wat.
\t(QUEEN EDA:)

RALF\tprince of Kent. (PRINCE:)

\tGhost of Piers's Father. (Ghost:)

ACT I

SCENE I\tA hall.

\t[Enter ODO, GIL the poet, and the PRINCE]

KING ODO\tSing.

GIL THE POET\tI will not.

PRINCE\tHe will.

KING ODO\tHe shall.

All\tHear him!

\t[Enter GIL]

GIL\tBread!
"""


def titles(someone):
    return {name.text for name in someone.names if name.kind == "title"}


def test_a_cast_list_gives_names_titles_and_genders():
    work = read(PLAY)
    odo = person(work, "KING ODO")
    assert odo is person(work, "ODO")
    assert (odo.name, odo.description, odo.gender) == ("Odo", "king of Mercia", "male")
    assert titles(odo) == {"king of Mercia", "king"}
    assert titles(person(work, "PIERS")) == {"lord treasurer"}
    assert titles(person(work, "WAT")) == {"prince"}
    assert titles(person(work, "Second Clown")) == {"well-digger"}
    assert person(work, "EDA").gender == "female"
    assert "All" not in {someone.name for someone in work.people}
    assert beat_with(work, "king of Mercia") is None


def test_a_cast_list_gives_ties_with_their_lines():
    work = read(PLAY)
    assert ties(work) == {
        ("Wat", "sibling", "Hob"),
        ("Wat", "son", "Odo"),
        ("Hob", "son", "Odo"),
        ("Piers", "nephew", "Odo"),
        ("Eda", "mother", "Wat"),
        ("Eda", "wife", "Odo"),
        ("Ghost", "father", "Piers"),
    }
    assert [tie.role for tie in work.ties if tie.basis == "inferred"] == ["wife", "sibling"]
    assert {(tie.first, tie.last) for tie in work.ties if tie.role == "son"} == {(5, 7)}


def test_namesakes_stay_apart():
    work = read(PLAY)
    assert person(work, "GIL") is not person(work, "GIL THE POET")
    assert witnesses(work, "Sing") == {"Odo", "Gil the Poet", "Ralf"}


def test_a_role_in_another_file_is_not_the_named_person_who_has_it_here():
    work = read(PLAY, "Prince: A secret.\nAnn: Indeed.")
    assert witnesses(work, "A secret") == {"Prince", "Ann"}


def test_a_short_cue_is_the_one_entry_that_it_can_be():
    work = read("""
        CHARACTERS

        GEORGE HOLT, a doctor
        NINA HOLT, his wife
        MRS. VANE, her mother
        UNCLE TOM

        ACT I

        NINA. Well?

        HOLT. Well.

        NINA. Oh.

        HOLT. Yes.
    """)
    assert person(work, "HOLT").name == "George Holt"
    assert ties(work) == {
        ("Nina Holt", "wife", "George Holt"),
        ("Mrs. Vane", "mother", "Nina Holt"),
    }


@pytest.mark.parametrize(
    ("plain", "other", "form"),
    [
        ("Ada", "Ada (young)", "young"),
        ("ADA", "YOUNG ADA", "young"),
        ("小满", "小满（医疗）", "医疗"),
        ("小满", "小满·觉醒", "觉醒"),
        ("Ada", "Ada-Awakened", "awakened"),
    ],
)
def test_an_alternate_form_is_the_same_person(plain, other, form):
    work = read(f"{plain}: One.\nBen: Two.", f"{other}: Three.\nBen: Four.")
    [label] = beat_with(work, "Three").speakers
    assert person(work, label) is person(work, plain)
    assert [name.form for name in person(work, plain).names if name.form] == [form]


@pytest.mark.parametrize("other", ["Young Holt", "Lady Holt", "Captain Holt"])
def test_two_who_talk_with_each_other_are_two(other):
    assert len(read(f"Holt: One.\n{other}: Two.").people) == 2


def test_a_delivery_is_no_form():
    work = read("小满：一。\n小满（冷笑）：二。\nAda (angrily): Three.\nAda: Four.")
    assert [len(someone.names) for someone in work.people] == [1, 1]
