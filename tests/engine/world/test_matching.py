import pytest

from engine.world.matching import match_name, match_thing, mentioned, same_thing

PEOPLE = ["Oda Marsh", "Tom Marsh", "Mr Finch", "Wren", "Wren's aunt", "林小雨", "राम"]


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("oda marsh", ["Oda Marsh"]),
        ("Oda", ["Oda Marsh"]),
        ("Captain Oda", ["Oda Marsh"]),
        ("Wren Hale", ["Wren"]),
        ("Wren’s Aunt", ["Wren's aunt"]),
        ("Marsh", ["Oda Marsh", "Tom Marsh"]),
        ("小雨", ["林小雨"]),
        ("Oda's mother", []),
        ("Wren's Uncle", []),
        ("Mrs Finch", []),
        ("林小雨的母亲", []),
        ("林大山", []),
        ("रीमा", []),
        ("the", []),
        ("", []),
    ],
)
def test_who_could_be_meant(given, meant):
    assert match_name(given, PEOPLE) == meant


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("the bell", ["silver bell"]),
        ("Coins", ["coin"]),
        ("key", ["iron key", "brass key"]),
        ("铃铛", ["银铃铛"]),
        ("brass bell", []),
        ("", []),
    ],
)
def test_what_could_be_meant(given, meant):
    things = ["silver bell", "coin", "gold coin", "iron key", "brass key", "银铃铛"]
    assert match_thing(given, things) == meant


def test_the_same_thing_differs_only_in_case_article_or_plural():
    assert same_thing("The Silver Bells", ["silver bell"]) == "silver bell"
    assert same_thing("bell", ["silver bell"]) is None


@pytest.mark.parametrize(
    ("name", "passage", "found"),
    [
        ("Tom Marsh", "She takes TOM’s hand.", True),
        ("The Captain", "The captain boards.", True),
        ("Guard", "Two guards board.", True),
        ("小雨", "这时小雨来了。", True),
        ("Tom", "这时Tom来了。", True),
        ("Captain Vane", "The captain boards.", False),
        ("Ann", "You cannot announce that.", False),
    ],
)
def test_whether_a_passage_names_someone(name, passage, found):
    assert mentioned(name, passage) is found
