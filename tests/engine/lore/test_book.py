import pytest

from engine.lore.book import LoreEntry, split_keys


@pytest.mark.parametrize(
    ("typed", "keys"),
    [
        (" bell, silver bell ,,bell\r\nferry", ("bell", "silver bell", "ferry")),
        ("古井，后山、茶馆", ("古井", "后山", "茶馆")),
        (r"noon, /\d{1,2}:\d\d/i , dusk", ("noon", r"/\d{1,2}:\d\d/i", "dusk")),
        ("and/or, his/hers", ("and/or", "his/hers")),
        (" ", ()),
    ],
)
def test_keys_are_split_as_people_type_them(typed, keys):
    assert split_keys(typed) == keys


def test_a_label_is_the_title_or_a_key_or_the_opening_words():
    assert LoreEntry(title="Bell", content="x", keys=("toll",)).label == "Bell"
    assert LoreEntry(content="x", keys=("toll",)).label == "toll"
    assert LoreEntry(content="It tolls\nat dusk.").label == "It tolls at dusk."
    assert LoreEntry(content="钟" * 99).label == "钟" * 40 + "…"


def test_decorator_lines_never_reach_the_content():
    entry = LoreEntry(content="@@depth 0\r\n@@@role user\nIt tolls @@ dusk.\n  @@activate")

    assert entry.content == "It tolls @@ dusk."
