import pytest

from tests.support.scripts import read, witnesses

ALL = {"Ann", "Ben", "Cy"}


def play(middle, *, then="ANN"):
    return read(
        "ACT I\n\nSCENE I. A mill.\n\n[Enter ANN, BEN and CY]\n\n"
        "ANN\tOne.\n\nCY\tTwo.\n\nBEN\tThree.\n\n"
        f"{middle}\n\n{then}\tThe key is under the stone.\n\n"
        "SCENE II. A road.\n\n[Enter ANN, BEN, CY and DOT]\n\n"
        "ANN\tFour.\n\nBEN\tFive.\n\nCY\tSix.\n\nDOT\tSeven.\n"
    )


@pytest.mark.parametrize(
    ("direction", "there"),
    [
        ("Exit", "Ann Cy"),
        ("Exit CY", "Ann Ben"),
        ("Exit with CY", "Ann"),
        ("Exit, pursued by a bear", "Ann Cy"),
        ("Exit Servant", "Ann Ben Cy"),
        ("Exeunt Attendants", "Ann Ben Cy"),
        ("Exeunt BEN and\n\tCY", "Ann"),
        ("Exeunt all but ANN", "Ann"),
        ("Exeunt all except ANN and CY", "Ann Cy"),
        ("Flourish. Exeunt. Manet ANN", "Ann"),
        ("Exeunt. Manent ANN and CY", "Ann Cy"),
        ("All but Ann exit.", "Ann"),
        ("All exit but Ann and Cy.", "Ann Cy"),
        ("Ben and Cy exit.", "Ann"),
        ("He exits.", "Ann Cy"),
        ("Exit BEN. CY goes into the pulpit", "Ann Cy"),
        ("Ben goes out. Cy follows him.", "Ann"),
        ("All sleep except ANN", "Ann"),
        ("Dies", "Ann Cy"),
        ("Kills CY", "Ann Ben"),
        ("They fight, and CY is slain", "Ann Ben"),
        ("Takes his hat and goes out.", "Ann Cy"),
        ("Cy bows to Ann and goes out.", "Ann Ben"),
        ("Ann waves to Cy, who goes out.", "Ann Ben"),
        ("Cy goes out, followed by Ben.", "Ann"),
        ("Cy goes out with a look at Ben.", "Ann Ben"),
        ("Cy turns to leave.", "Ann Ben Cy"),
        ("The lamp goes out.", "Ann Ben Cy"),
        ("Noise within", "Ann Ben Cy"),
        ("Enter DOT", "Ann Ben Cy Dot"),
        ("Dot comes in.", "Ann Ben Cy Dot"),
        ("Enter a Servant with a letter from DOT", "Ann Ben Cy"),
        ("Enter Mourners, bearing the body of DOT", "Ann Ben Cy"),
        ("Enter Servants, with DOT dead", "Ann Ben Cy"),
        ("Enter DOT's maid", "Ann Ben Cy"),
        ("Ann looks at a portrait of Dot.", "Ann Ben Cy"),
        ("Dot is heard singing.", "Ann Ben Cy"),
    ],
)
def test_a_direction_decides_who_hears_the_next_speech(direction, there):
    assert witnesses(play(f"\t[{direction}]"), "under the stone") == set(there.split())


def test_an_aside_is_heard_by_its_speaker_and_whom_it_is_to():
    work = play(
        "BEN\t[Aside]  I took it.\n\nBEN\t[Aside to CY]  Hide it.\n\t[To ANN]\n\tGood day.\n\n"
        "CY\tHe lies. [Aside.]"
    )
    assert witnesses(work, "I took it") == {"Ben"}
    assert witnesses(work, "Hide it") == {"Ben", "Cy"}
    assert witnesses(work, "Good day") == ALL
    assert witnesses(work, "He lies") == {"Cy"}


def test_a_voice_within_is_heard_and_hears_nothing():
    work = play("DOT\t[Within]  Open up!")
    assert witnesses(work, "Open up") == {*ALL, "Dot"}
    assert witnesses(work, "under the stone") == witnesses(work, "Three") == ALL


def test_someone_who_enters_twice_left_after_their_last_word():
    work = play("ANN\tI burned it.\n\n\t[Re-enter CY]")
    assert witnesses(work, "I burned it") == {"Ann", "Ben"}
    assert witnesses(work, "under the stone") == ALL


def test_a_speaker_under_a_wrong_entrance_came_with_it():
    work = play("\t[Enter MARGERY]\n\nANN\tWelcome.", then="DOT")
    assert witnesses(work, "Three") == ALL
    assert witnesses(work, "Welcome") == {*ALL, "Dot"}


def test_a_speaker_with_no_entrance_does_not_get_what_went_before():
    assert witnesses(play("", then="DOT"), "Three") == ALL


def test_a_group_brings_on_and_takes_off_its_members():
    work = play(
        "\t[Enter two Millers]\n\nANN\tWho comes?\n\nFirst Miller\tWe.\n\nSecond Miller\tUs.\n\n"
        "\t[Exeunt all the Millers but the First]"
    )
    assert witnesses(work, "Who comes") == {*ALL, "First Miller", "Second Miller"}
    assert witnesses(work, "under the stone") == {*ALL, "First Miller"}


def test_a_dumb_show_takes_only_itself_off():
    work = play("\t[Enter a King and a Queen, dancing]\n\n\t[Exeunt]")
    assert witnesses(work, "under the stone") == ALL


def test_a_line_that_goes_on_after_an_exit_is_kept_from_who_left():
    work = play("ANN\tGo. [Exit CY] Now he is gone, I did it.")
    assert witnesses(work, "I did it") == {"Ann", "Ben"}


def test_in_a_conversation_people_are_there_from_their_first_line():
    work = read("""
        Ann: I took the key.
        Ben: You did?
        Cy: Morning, both.
        Ann: Fine weather.
        Cy: Well, goodbye.
        Ben: Where is it now?
        Ann: In the well.
    """)
    assert witnesses(work, "took the key") == {"Ann", "Ben"}
    assert witnesses(work, "Fine weather") == ALL
    assert witnesses(work, "Where is it") == {"Ann", "Ben"}


def test_in_a_conversation_someone_long_silent_is_taken_to_have_gone():
    work = read("Ann: Hello.\nCy: Hm.\n" + "Ann: So.\nBen: Well.\n" * 5 + "Ann: It was me.")
    assert witnesses(work, "It was me") == {"Ann", "Ben"}


def test_directions_with_no_brackets_or_blank_lines():
    work = read("""
        ACT I
        Enter ANN and BEN

        ANN
        Who knocks?
        Flourish. Enter CY with a lantern and two dogs

        BEN
        Aside
        I dread him.

        CY
        Good evening.

        BEN
        I am hurt.
        Dies

        ANN
        Bury him.
    """)
    assert witnesses(work, "Who knocks") == {"Ann", "Ben"}
    assert witnesses(work, "dread") == {"Ben"}
    assert witnesses(work, "Good evening") == ALL
    assert witnesses(work, "Bury him") == {"Ann", "Cy"}
