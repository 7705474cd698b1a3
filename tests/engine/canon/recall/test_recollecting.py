"""What a question calls to a character's mind."""

import random
from dataclasses import replace

import pytest

from engine.canon.opened import Place
from engine.canon.recall.lines import MOST_LINES
from engine.canon.work import Beat, Name, Scene, Script, Someone, Text, Work
from tests.support.canon_recall import lines_in, work_of

COURT = """\
DRAMATIS PERSONAE

ALDRIC, king of Tarn.
MAUD, queen of Tarn, and mother to Piers.
PIERS, son to Aldric, and friend to Joan.
OSWIN, lord treasurer.
JOAN, daughter to Oswin.
HAL, son to Oswin.

ACT I

SCENE I. The orchard.

[Enter JOAN and HAL]

HAL. I have slain the boar, and its tusk is yours.

JOAN. Then I will carve a whistle of it.

[Exit HAL]

[Enter PIERS]

PIERS. I hid the crown in the well.

JOAN. And I have sold my loom.

[Exeunt]

SCENE II. The counting house.

[Enter OSWIN, MAUD and JOAN]

OSWIN. The granary is empty, and the rats have the barley.

MAUD. Then melt my necklace.

[Exeunt]

SCENE III. The tower.

[Enter ALDRIC and OSWIN]

ALDRIC. Poison the falcon at dawn.

OSWIN. It shall be done.

[Exeunt]
"""
BOAR, CROWN, GRANARY = 16, 24, 34


def people(found):
    return {one.name: one.known for one in found.people}


@pytest.fixture
async def court(library):
    await library.load(COURT)
    return library


@pytest.mark.parametrize(
    ("question", "person"),
    [
        ("What did your brother kill?", "Hal"),
        ("What did Oswin's son kill?", "Hal"),
        ("What did the son of Oswin kill?", "Hal"),
        ("what did hal kill", "hal"),
        ("What did the lord treasurer say about the granary?", "Oswin"),
        ("What did the queen want to melt?", "Maud"),
        ("What did Aldric's wife want to melt?", "Maud"),
        ("Where did the prince hide the crown?", "Piers"),
        ("Where did Peirs hide the crown?", "Piers"),
    ],
)
async def test_people_are_known_by_name_title_and_kinship(court, question, person):
    found = await court.ask("Joan", question)
    assert people(found) == {person: "met"} and found.memories and found.covered


@pytest.mark.parametrize(
    ("words", "person"),
    [
        ("the Fleming", "Grey"),
        ("Grey's wife", "Lady Grey"),
        ("Grey's youngest daughter", "Nan"),
        ("Grey's steward", "Pike"),
    ],
)
async def test_a_cast_lists_words_say_who_is_meant(library, words, person):
    await library.load(
        "DRAMATIS PERSONAE\n\nGREY, a rich Fleming in the wool trade.\nLADY GREY.\n"
        "NAN, daughter to Grey.\nPIKE, steward to Grey.\nTIB, servant to Grey.\n\nACT I\n\n"
        "SCENE I. A hall.\n\n[Enter GREY, LADY GREY, NAN, PIKE and TIB]\n\n"
        + "".join(f"{who}. Good day.\n\n" for who in ("GREY", "LADY GREY", "NAN", "PIKE", "TIB"))
    )
    assert people(await library.ask("Tib", f"What did {words} say?")) == {person: "met"}


async def test_a_players_word_finds_the_sources(court):
    assert "slain the boar" in lines_in(await court.ask("Joan", "Who killed the boar?"))


async def test_a_scene_is_found_by_where_it_happens(court):
    assert "granary" in lines_in(await court.ask("Joan", "What happened in the counting house?"))


async def test_leaving_a_scene_ends_what_is_known_of_it(court):
    question = "Where is the crown hidden?"
    assert "in the well" in lines_in(await court.ask("Joan", question))
    missed = await court.ask("Hal", question)
    assert not missed.evidence and "crown" in missed.missing


async def test_never_met_is_said_of_the_source_and_of_names_that_it_lacks(court):
    found = await court.ask("Joan", "What did Aldric tell Lady Winter?")
    assert people(found) == {"Aldric": "never", "Lady Winter": "never"} and not found.evidence


async def test_a_bare_title_that_she_never_met_is_not_taken_for_someone(court):
    found = await court.ask("Joan", "Did the king poison the falcon?")
    assert not found.people and not found.evidence and "king" in found.missing


async def test_the_askers_name_is_no_stranger(court):
    found = await court.ask("Joan", "Did you give Ada the whistle?", players={"ada"})
    assert not found.people and "whistle" in lines_in(found)


@pytest.mark.parametrize("said", ["Nice weather today", "今天天气真不错", "", "*nods*", "???"])
async def test_small_talk_finds_and_misses_nothing(court, said):
    found = await court.ask("Joan", said)
    assert not (found.evidence or found.people or found.missing)


async def test_a_written_memory_is_its_owners_and_comes_with_its_lines(court):
    await court.claim("memory", CROWN, "Piers confessed where he stashed the regalia.", who="joan")
    question = "What do you remember about the regalia?"

    (memory,) = (one for one in (await court.ask("Joan", question)).memories if one.quote.claim)
    assert "regalia" in memory.quote.claim and "in the well" in memory.quote.text
    assert not any(one.quote.claim for one in (await court.ask("Piers", question)).memories)
    assert not (await court.ask("Joan", question, Place(0, CROWN - 3))).evidence


async def test_a_claim_that_failed_its_check_is_never_told(court):
    await court.claim("memory", CROWN, "I rode a zeppelin.", who="joan", fault="invented")
    assert not (await court.ask("Joan", "What about the zeppelin?")).evidence


async def test_the_timeline_needs_two_events_that_she_witnessed(court):
    question = "When was the quarrel?"
    await court.claim("event", GRANARY, "A quarrel over grain.", witnesses=["joan", "maud"])
    assert not (await court.ask("Joan", question)).timeline

    await court.claim("event", BOAR, "A quarrel over a tusk.", witnesses=["joan"], time="Dawn")
    told = [one.quote.claim for one in (await court.ask("Joan", question)).timeline]
    assert told == ["Dawn: A quarrel over a tusk.", "A quarrel over grain."]
    assert not (await court.ask("Maud", question)).timeline
    assert not (await court.ask("Joan", question, Place(0, CROWN))).timeline


async def test_one_event_is_a_memory_and_two_can_be_compared(court):
    await court.claim("event", GRANARY, "A famine began.", witnesses=["joan"])
    await court.claim("event", BOAR, "A trophy was given.", witnesses=["joan"])

    alone = await court.ask("Joan", "What do you know of the famine?")
    assert alone.memories[0].quote.claim == "A famine began." and not alone.timeline
    both = await court.ask("Joan", "Which came first, the famine or the trophy?")
    assert [one.quote.first for one in both.timeline] == [BOAR, GRANARY] and not both.missing


async def test_two_children_of_one_parent_are_brother_and_sister(court):
    (told,) = (await court.ask("Joan", "Who is Hal?")).relations
    assert told.quote.claim == "Hal is your brother, it seems."


async def test_kinship_that_he_did_not_witness_means_no_one(court):
    bond = {"who": "aldric", "other": "hal", "witnesses": ["aldric"]}
    await court.claim("relation", GRANARY, "A secret.", role="uncle", **bond)
    found = await court.ask("Hal", "Who is your uncle?")
    assert not found.people and not found.relations


async def test_relations_keep_every_kind_and_need_a_witness(court):
    bond = {"who": "piers", "other": "joan", "witnesses": ["joan"]}
    await court.claim("relation", CROWN, "He courts her.", role="suitor", basis="inferred", **bond)

    async def told(name, question):
        return [one.quote.claim for one in (await court.ask(name, question)).relations]

    assert await told("Joan", "Who is Piers to you?") == [
        "Piers is your suitor, it seems: He courts her.",
        "Piers is your friend.",
    ]
    assert await told("Maud", "What are Piers and Joan?") == [
        "Piers is your son.",
        "Joan is Piers's friend.",
    ]
    assert await told("Joan", "Why did Piers buy a zeppelin?") == []


FORMS = """\
Ada (young): I buried the key under the elm.
Bo: You did.
---
Ada: I buried the key under the bridge.
Bo: You did.
"""


@pytest.mark.parametrize(("name", "place"), [("Ada", "bridge"), ("Ada (young)", "elm")])
async def test_recall_prefers_the_form_that_is_played(library, name, place):
    await library.load(FORMS)
    best, other = (await library.ask(name, "Where did you bury the key?")).memories
    assert place in best.quote.text and not best.form
    assert other.form == ("young" if name == "Ada" else "")


async def test_a_merge_applies_at_once_and_spoils_nothing_before_it_is_revealed(library):
    work = work_of(
        "Mask: I stole the ruby.\nBo: Thief!\nMask: So I am.\nBo: Stop!",
        "Lord Vane: I keep bees.\nBo: Fine bees.\nLord Vane: They are.\nBo: Indeed.",
        "Lord Vane: I wore the mask.\nBo: You!\nLord Vane: I did.\nBo: Oh.",
    )
    masked = (Name("Mask", "false", is_label=True, since=("3.txt", 1)),)
    vane = next(one for one in work.people if "Vane" in one.name)
    rest = [one for one in work.people if one.name == "Bo"]
    await library.load(replace(work, people=(replace(vane, names=vane.names + masked), *rest)))
    question = "What did Lord Vane say?"

    assert "ruby" in lines_in(await library.ask("Bo", "What did Lord Vane steal?"))
    early = lines_in(await library.ask("Bo", question, Place(1, 99)))
    assert "bees" in early and "ruby" not in early


async def test_chinese_prose_is_asked_by_any_name(library):
    await library.load(
        "第一回　渡口\n\n"
        "　　却说渡口有一人，姓沈名舟，字子渡。沈舟曰：“今日风大。”林岚曰：“正是。”\n\n"
        "　　次日，子渡将一口宝剑赠与林岚。林岚大喜。子渡曰：“善用之。”\n\n"
        "　　林岚独自入山，得灵芝一株。林岚曰：“此物难得。”\n"
    )
    found = await library.ask("林岚", "沈舟送给你的宝剑是怎么回事？")
    assert "宝剑" in lines_in(found) and people(found) == {"沈舟": "met"}
    for question in ("你见过孙悟空吗？", "孙悟空是谁"):
        stranger = await library.ask("林岚", question)
        assert people(stranger) == {"孙悟空": "never"} and not stranger.missing
    assert "灵芝" not in lines_in(await library.ask("子渡", "林岚是在哪里找到灵芝的？"))


@pytest.mark.parametrize("seed", range(6))
async def test_no_line_is_quoted_that_was_missed_or_lies_ahead(library, seed):
    dice, names = random.Random(seed), ["Ann", "Bob", "Cyd", "Dov"]
    words = ["sword", "lantern", "harbour", "falcon", "ribbon", "kettle", "orchard", "letter"]
    scripts, heard = [], {}
    for path in ("1.txt", "2.txt"):
        lines, beats, there = [], [], names
        for number in range(1, 150):
            there = dice.sample(names, dice.randint(1, 3)) if dice.random() < 0.2 else there
            lines.append(f"{there[0]}: the {dice.choice(words)}" * (dice.random() < 0.8))
            beats.append(Beat(number, number, (there[0],), frozenset(there)))
            heard[path, number] = there if lines[-1] else names
        scripts.append(Script(Text(path, tuple(lines)), "play", (Scene("", 1, 149, tuple(beats)),)))
    everyone = tuple(Someone(name, (Name(name, is_label=True),)) for name in names)
    await library.load(Work(tuple(scripts), everyone))
    quoted = 0
    for name in names * 3:
        until = Place(dice.randrange(2), dice.randrange(150))
        question = f"What did {dice.choice(names)} do with the {dice.choice(words)}?"
        for quote in (one.quote for one in (await library.ask(name, question, until)).memories):
            at = int(quote.path[0]) - 1
            source = scripts[at].text.lines[quote.first - 1 : quote.last]
            assert quote.text == "\n".join(source) and len(source) <= MOST_LINES
            assert Place(at, quote.last) <= until
            assert all(name in heard[quote.path, n] for n in range(quote.first, quote.last + 1))
            quoted += 1
    assert quoted > 10
