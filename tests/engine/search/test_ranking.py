from zoneinfo import ZoneInfo

import pytest

from engine.search import gate
from tests.support.shelves import NOON, Said

DAY = 86_400
SCENERY = (
    "*Oda leans on the pole and watches the water. The mist thins over the reeds, and she hums as"
    ' the ferry slides past the window of the toll house.* "Mind the rope," she says.'
)
FILLER = [[Said("Ada", "I watch the water."), Said("Oda", SCENERY)]] * 12


def apart(*turns):
    return [one for turn in turns for one in (*FILLER, turn)] + FILLER


async def test_the_speaker_whom_a_question_names_comes_first(shelf):
    await shelf.play(apart([Said("Ada", "I paint boats.")], [Said("Wren", "I paint herons.")]))

    assert await shelf.texts("What does Ada paint?", top=1) == ["I paint boats."]
    assert await shelf.texts("What does Wren paint?", top=1) == ["I paint herons."]
    assert await shelf.texts("Ada, what does Wren paint?", top=1) == ["I paint herons."]


async def test_my_means_the_asker_and_your_the_listener(shelf):
    mothers = {"Ada": "Edda", "Bob": "Sunniva", "Oda": "Maren"}
    said = {who: f"My mother is called {name}." for who, name in mothers.items()}
    await shelf.play(apart(*([Said(who, text)] for who, text in said.items())))

    async def told(text, asker):
        hits = await shelf.search(text, askers=[asker], listener="Oda")
        return [hit.passage.text for hit in gate.worth_telling(text, hits)]

    assert await told("whats my mothers name", "Ada") == [said["Ada"]]
    assert await told("Do you remember my mum's name?", "Bob") == [said["Bob"]]
    assert await told("Tell me your mother's name.", "Bob") == [said["Oda"]]


async def test_a_statement_comes_before_later_askings_and_their_replies(shelf):
    fact = "*I bury the silver locket under the third willow.*"
    askings = ["Where is the locket?", "i forget where i hid the locket", "Where is the locket?"]
    await shelf.play(apart(*([Said("Ada", one), Said("Oda", SCENERY)] for one in [fact, *askings])))

    for question in askings:
        assert await shelf.texts(question, top=1) == [fact]


async def test_a_question_finds_equivalents_and_slips_but_a_mention_does_not(shelf):
    facts = ["The password is heron.", "my favrite colour is ochre", "My father was a cooper."]
    await shelf.play(apart(*([Said("Ada", one)] for one in [*facts, "我父亲是铁匠。"])))

    (hit,) = await shelf.search("what was the pasword", top=1)
    assert (hit.passage.text, hit.matched) == (facts[0], ("password",))
    assert "has a word like “pasword”" in hit.why
    assert await shelf.texts("What is my favorite color?", top=1) == [facts[1]]
    assert await shelf.texts("Who was my dad?", top=1) == [facts[2]]
    assert await shelf.texts("我爸是谁？", top=1) == ["我父亲是铁匠。"]
    assert await shelf.texts("I mutter the pasword to my dad.") == []
    assert await shelf.texts("what was the pasword", before_depth=5) == []


async def test_an_answer_is_found_by_its_question(shelf):
    asked = [Said("Ada", "What is your sister called?"), Said("Oda", "Maren. I miss her.")]
    await shelf.play(apart(asked))

    (hit,) = await shelf.search("What is Oda's sister called?", top=1)

    assert hit.passage.text == "Maren. I miss her."
    assert "follows a match" in hit.why


async def test_a_date_tells_like_messages_apart(shelf):
    days = {"pike": 0, "perch": 40, "carp": 41.45}
    await shelf.play(
        apart(*([Said("Ada", f"I caught {f}.", NOON + DAY * d)] for f, d in days.items()))
    )
    tokyo = ZoneInfo("Asia/Tokyo")

    assert await shelf.texts("What did I catch in May?", top=1) == ["I caught pike."]
    assert await shelf.texts("What did I catch on June 17?", top=1) == ["I caught perch."]
    assert await shelf.texts("6月19日 catch", top=1, zone=tokyo) == ["I caught carp."]


async def test_narration_and_facts_are_about_whom_they_name(shelf):
    told = Said("Oda", f"{SCENERY} *Ada buries the locket under the third willow.* {SCENERY}")
    fact = Said("", "Ada owes the miller nine crowns.", kind="fact")
    await shelf.play(apart([Said("Ada", "I nod."), told], [Said("Oda", SCENERY), fact]))

    assert await shelf.texts("Where did Ada bury the locket?", top=1) == [told.text]
    assert await shelf.texts("How much does Ada owe?", top=1) == [fact.text]


async def test_chinese_is_found_by_words_and_by_single_characters(shelf):
    bell, cat = "我把银铃藏在柳树下面了。", "我养了一只猫，叫团子。"
    await shelf.play(
        apart([Said("阿达", bell)], [Said("阿达", cat)], [Said("阿达", "银子花完了。")])
    )

    assert await shelf.texts("你还记得银铃在哪里吗？", top=1) == [bell]
    assert await shelf.texts("我的猫叫什么名字？", top=1) == [cat]


@pytest.mark.parametrize(
    "text",
    [
        *("hi", "thanks, nice weather today", "ok let's go", "*nods*", "how are you?", "👍", ""),
        *("Thanks, Oda", "Good morning, Oda. How's your day going?", "I sit down and look around."),
        *("你好", "今天天气不错", "哈哈，好的", "*点了点头*"),
    ],
)
def test_small_talk_calls_for_no_recall(text):
    assert not gate.calls_for_recall(text)


@pytest.mark.parametrize(
    "text",
    [
        *("What did I say?", "What do I like?", "Where did we go yesterday?", "How old am I?"),
        *("Who is Oda?", "Brannoch?", "Thanks! Is the bell safe?", "我叫什么名字？", "银铃呢"),
    ],
)
def test_a_question_or_a_subject_does(text):
    assert gate.calls_for_recall(text)


async def test_play_is_told_answers_and_distinctive_mentions_only(shelf):
    sold = "I sold my astrolabe to old Brannoch."
    whistled = "I whistle, and kick a stone off the table."
    await shelf.play(apart([Said("Ada", sold)], [Said("Ada", whistled)]))

    async def told(text):
        return [hit.passage.text for hit in gate.worth_telling(text, await shelf.search(text))]

    assert (await told("Who bought the astrolabe?"))[0] == sold
    assert await told("I set off to visit Brannoch before the market shuts.") == [sold]
    assert await told("I miss the astrolabe on cloudless voyages.") == [sold]
    assert await told("I whistle while I scrub the table.") == []
    assert await told("I coil the rope.") == []
    assert await told("Which empire first minted coins across the water?") == []
