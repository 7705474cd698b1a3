import pytest

from engine.canon.stated.notes import is_relation, roles_in
from engine.canon.stated.texts import stated_in_card, stated_in_lore
from engine.lore.book import LoreEntry


def read(text: str, speaker: str = "Oda", *, is_person: bool = True) -> set[str]:
    found = stated_in_card(text, speaker, is_person=is_person)
    return {f"{one.who}/{one.role}/{one.other}" for one in found}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{char}} rows with her brother Tom.", "Tom/brother/Oda"),
        ("Her younger sister, Ann Marsh, bakes.", "Ann Marsh/sister/Oda"),
        ("Oda’s mentor Dr. Vey died in spring.", "Dr. Vey/mentor/Oda"),
        ("Wren is her oldest friend.", "Wren/friend/Oda"),
        ("She is the daughter of Piet Marsh.", "Oda/daughter/Piet Marsh"),
        ("She has a rival named Sprake.", "Sprake/rival/Oda"),
        ("Her brothers Tom and Ned fish.", "Tom/brother/Oda; Ned/brother/Oda"),
        ("Her brother Tom fishes. Her mother Ann weaves.", "Tom/brother/Oda; Ann/mother/Oda"),
        ("{{user}} is {{char}}'s cousin.", "{{user}}/cousin/Oda"),
        ("Tom's wife Ann bakes.", "Ann/wife/Tom"),
        ("**Father:** Piet (drowned)\r\nAge: 30", "Piet/father/Oda"),
        ("Relationships:\r\n\r\n- Tom: brother\r\n* Wren (owes her money)\r\nAge: 30",
         "Tom/brother/Oda; Wren//Oda"),
        ("## Relationships\nTom — brother and rival", "Tom/brother/Oda; Tom/rival/Oda"),
        ("Relationships: Tom (brother), Wren (best friend)", "Tom/brother/Oda; Wren/friend/Oda"),
        ("人物关系：\n老周：师父\n哥哥：阿山", "老周/mentor/Oda; 阿山/brother/Oda"),
        ("老周是她的师父。她有一个妹妹，名叫小满。", "老周/mentor/Oda; 小满/sister/Oda"),
    ],
)  # fmt: skip
def test_a_stated_relation_is_found(text, expected):
    assert read(text) == set(expected.split("; "))


@pytest.mark.parametrize(
    "text",
    [
        "She calls the miller Uncle Tom.",
        "Tom is like a brother to her.",
        "Tom is not her brother.",
        "She pretends that Tom is her brother.",
        "Her former friend Wren left.",
        "Unlike her mother, Ann is tall.",
        "Tom is her brother's friend.",
        "Tom keeps a forge. His wife Ann bakes.",
        "After losing his friend Ned, Tom left.",
        "Secretly, Tom is her father.",
        "Secrets:\n- Father: Piet",
        "Relationships:\n- Tom: same species\n- Wren: none",
        "Tom: brother, come here!",
        "Mother: Unknown",
        "大家都叫他叔叔。",
        "Her " * 50_000,
    ],
    ids=lambda text: text[:30],
)
def test_what_is_doubtful_or_secret_is_passed_over(text):
    assert read(text) == set()


def test_a_storyteller_has_no_relations_of_its_own():
    text = "Her brother Tom fishes. Ann's son Ned rows."

    assert read(text, "The Marsh", is_person=False) == {"Ned/son/Ann"}


def test_lore_is_about_its_title_and_gives_away_no_more_than_the_relation():
    content = "His wife Ann buried the gold."
    entries = [
        LoreEntry(title="Tom", content=content),
        LoreEntry(title="Ned", content=content, enabled=False),
        LoreEntry(title="Piet", content=content, raw={"characterFilter": {"names": ["Oda"]}}),
        LoreEntry(title="the mill", content=content),
    ]

    ((found, title),) = stated_in_lore(entries, "Oda")

    assert (found.who, found.other, found.sentence, title) == ("Ann", "Tom", "His wife Ann", "Tom")


@pytest.mark.parametrize(
    ("note", "roles"),
    [
        ("her oldest friend", ["friend"]),
        ("Uncle, and bitter enemy", ["uncle", "enemy"]),
        ("a mother to him", ["child"]),
        ("friend of the miller", []),
        ("hates her brother", []),
        ("他的师父", ["mentor"]),
    ],
)
def test_a_note_gives_only_the_roles_that_it_names(note, roles):
    assert roles_in(note) == roles


def test_a_shared_category_is_no_relation():
    assert not any(map(is_relation, ["same species", "Fellow elf.", "同族", "never met"]))
    assert is_relation("same clan, and owes him a boat")
