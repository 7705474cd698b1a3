import pytest

from tests.support.scripts import person, read, witnesses


def screenplay(action: str, *cues: str) -> str:
    speeches = "".join(f"{cue}\nLine {at} of {cue}.\n\n" for at in (1, 2) for cue in cues)
    return f"INT. MILL - DAY\n\n{action}\n\n{speeches}"


def test_an_introduction_gives_a_full_name_and_a_description():
    action = "ANN LEE (30s), a weary hostess, sweeps. BEN ROSS, 61, the miller, naps."
    work = read(screenplay(action, "ANN", "ROSS"))

    ann, ben = person(work, "ANN"), person(work, "ROSS")
    assert ann is person(work, "Ann Lee") and len(work.people) == 2
    assert (ann.name, ann.description) == ("Ann Lee", "age 30s, a weary hostess")
    assert (ben.name, ben.description) == ("Ben Ross", "age 61, the miller")


@pytest.mark.parametrize(
    ("action", "name"),
    [
        ("ANN JONES counts sacks.", "Ann Jones"),
        ("CLOSE ON ANN LEE, who sweeps.", "Ann Lee"),
        ("The door bangs and ANN SCREAMS.", "Ann"),
        ("Now ANN SLAMS the door.", "Ann"),
        ("A TERRIFIED ANN runs in.", "Ann"),
        ("We see ANN'S GUN on the floor.", "Ann"),
        ("YOUNG ANN plays.", "Ann"),
        ("ANN LEE sweeps. ANN MOSS naps.", "Ann"),
    ],
)
def test_only_a_name_is_taken_for_one(action, name):
    assert person(read(screenplay(action, "ANN", "BEN")), "ANN").name == name


def test_a_chinese_introduction():
    work = read(
        "1. 磨坊 日 内\n\n林小满（25岁，护士）在扫地。\n\n" + "小满：早。\n老周：早。\n" * 2
    )
    assert person(work, "小满").name == "林小满"


def test_someone_leaves_under_the_name_that_their_cue_does_not_have():
    text = screenplay("BEN ROSS naps.", "ANN", "ROSS") + "Ben leaves.\n\nANN\nAt last.\n"
    assert witnesses(read(text), "At last") == {"Ann"}
