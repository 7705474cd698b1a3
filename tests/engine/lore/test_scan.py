from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.lore.book import Logic, LoreEntry
from engine.lore.scan import Hit, Scanner


def entry(*keys, content="Lore.", **fields):
    return LoreEntry(content=content, keys=keys, **fields)


def fires(lore, *texts):
    return bool(Scanner([lore]).scan(texts))


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("cat", "The CAT's bowl", True),
        ("cat", "a category", False),
        ("cat", "a category of cat", True),
        ("cat", "*_cat_*", True),
        ("caf", "two cafés", False),
        ("café", "a cafe\u0301", True),
        ("straße", "STRASSE", True),
        ("кот", "который", False),
        ("Oda's bell", "Oda’s bell", True),
        ("C++", "C++20", True),
        ("古井", "后山的古井旁", True),
        ("号门", "3号门", True),
        ("teapot", "旁边有teapot和茶", True),
        ("tea", "旁边有teapot和茶", False),
        ("AI", "这个ＡＩ很好", True),
        ("ねこ", "くろねこがいる", True),
        ("서울", "서울에서", True),
        ("bell", "\ud83d bell\0", True),
        ("/gears?/i", "The Gears slip", True),
        ("/gears?/", "The Gears slip", False),
        (r"/(?<=No\. +)\d+/", "No.  12", True),
        ("/bell/", "\0\ud83d bell", True),
        ("/oops(/", "/oops(/", False),
        ("/r/ferries", "see /r/ferries", True),
    ],
)
def test_how_a_key_matches(key, text, expected):
    assert fires(entry(key), text) is expected


def test_entries_that_share_a_key_keep_their_own_rules():
    scanner = Scanner(
        [entry("Jade"), entry("Jade", case_sensitive=True), entry("Jade", whole_words=False)]
    )

    fired = {
        text: [hit.index for hit in scanner.scan([text])] for text in ("Jade", "jade", "jaded")
    }

    assert fired == {"Jade": [0, 1, 2], "jade": [0, 2], "jaded": [2]}


@pytest.mark.parametrize(
    ("logic", "none", "some", "both"),
    [
        (Logic.AND_ANY, None, "with “fog”", "with “fog”"),
        (Logic.AND_ALL, None, None, "with “fog”, “/rain/”"),
        (Logic.NOT_ANY, "without “fog”, “/rain/”", None, None),
        (Logic.NOT_ALL, "without “fog”", "without “/rain/”", None),
    ],
)
def test_secondary_keys_decide_and_explain(logic, none, some, both):
    scanner = Scanner([entry("lamp", secondary_keys=("fog", "/rain/"), logic=logic)])

    for weather, reason in (("sun", none), ("fog", some), ("fog and rain", both)):
        expected = [Hit(0, f"key “lamp” {reason}")] if reason else []
        assert scanner.scan(["A lamp.", weather]) == expected
        assert scanner.scan([weather]) == []


def test_only_enabled_keyed_entries_with_content_fire_and_only_once():
    idle = [entry("bell", enabled=False), entry("bell", constant=True), entry("bell", content="")]
    scanner = Scanner([*idle, entry("", " "), entry("/x/", enabled=False), entry("toll", "bell")])

    assert scanner.scan(["bell bell toll x"]) == [Hit(5, "key “toll”")]
    assert Scanner([]).scan(["bell"]) == scanner.scan([]) == []


def test_a_key_does_not_span_two_messages():
    assert not fires(entry("silver bell", "/silver.*bell/s"), "silver", "bell")


def test_a_runaway_pattern_is_stopped_and_reported_while_the_others_work():
    scanner = Scanner([entry("/(a+)+$/"), entry("/bell/g"), entry("bell")])

    for _ in range(5):
        assert [hit.index for hit in scanner.scan(["a" * 60 + " bell"])] == [1, 2]
        assert scanner.stopped_patterns == ("/(a+)+$/",)


def test_one_scanner_serves_many_threads():
    scanner = Scanner([entry("/bell/")])

    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(scanner.scan, [["bell"], ["oar"]] * 10))

    assert [bool(hits) for hits in results] == [True, False] * 10


WORDS = st.lists(st.text("abéД", min_size=1, max_size=3), max_size=6)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(keys=WORDS, words=WORDS, separator=st.sampled_from([" ", ", ", "的", "*"]))
def test_a_key_fires_exactly_when_it_is_one_of_the_words(keys, words, separator):
    hits = Scanner([entry(key) for key in keys]).scan([separator.join(words).upper()])

    assert [hit.index for hit in hits] == [i for i, key in enumerate(keys) if key in words]
