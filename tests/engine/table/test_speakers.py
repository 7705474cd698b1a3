"""Who answers, for a cast of three and what players might say to them."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.cards.card import Card
from engine.story.inputs import Input
from engine.story.turns import Part, Reply
from engine.story.witness import Viewpoint
from engine.table.addressing import Names
from engine.table.company import Company, Member
from engine.table.speakers import next_speaker

CARDS = (
    Card("Oda Marsh", description="{{char}} rows the night ferry, and takes the fare."),
    Card("Bram", description="{{char}} mends torn nets, and fears deep water."),
    Card("Matilda Reed", description="Nickname: Tilly, Red\nShe sells lanterns and oil."),
    Card("林晚秋", description="外号：小辣椒。她是药铺的郎中，会治伤口。"),
)
IDS = {card.name: number for number, card in enumerate(CARDS, 1)}
ODA, BRAM, TILLY, LIN = IDS


def company(*, away=(), narrated=False, adventure=False):
    members = [
        Member(card.name, Viewpoint(IDS[card.name]), card.name not in away, None, card)
        for card in CARDS
    ]
    narrator = Member("Narrator", Viewpoint(), present=True)
    return Company(members, narrator, narrated or adventure, {}, adventure)


def words(text, player="Ada", **details):
    return Input(1, player.lower(), player, "message", text, "waiting", details=details)


def turn(speaker, player="Ada"):
    reply = Reply(parts=(Part(speaker, IDS.get(speaker), "Aye."),), origin="reply")
    return SimpleNamespace(inputs=(words("Hello.", player),), reply=reply)


def speakers(*inputs, says=None, recent=None, most=3, note="", **cast):
    """By default Ada has been talking with Oda, and each of the cast only says "Aye."."""
    inputs = [words(one) if isinstance(one, str) else one for one in inputs]
    recent, table, written = recent or [turn(ODA)], company(**cast), []
    while one := next_speaker(table, inputs, written, recent, most=most, note=note):
        written.append(Part(one.name, one.id or None, (says or {}).get(one.name, "Aye.")))
        assert len(written) <= most + 1
    return [part.speaker for part in written]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Bram, is it far?", [BRAM]),
        ("is it far bram?", [ODA, BRAM]),
        ("Is it far, Bram?", [BRAM]),
        ("hey bram what's that", [BRAM]),
        ("bram whats up", [BRAM]),
        ("everyone run!", [BRAM, TILLY, LIN]),
        ("Everyone knows that.", [ODA]),
        ("@Bram is it far", [BRAM]),
        ("*I turn to Bram.* Is it far?", [BRAM]),
        ("Bram, Oda is lying.", [BRAM]),
        ("Oda, don't tell Bram.", [ODA]),
        ("Bram and Oda, listen.", [BRAM, ODA]),
        ("Thanks, Miss Reed.", [TILLY]),
        ("Tilly, how much?", [TILLY]),
        ("Red! Over here.", [TILLY]),
        ("Is Bram always like this?", [ODA, BRAM]),
        ("*I splash Bram.*", [BRAM]),
        ("What a bramble.", [ODA]),
        ("Who can mend my net?", [BRAM]),
        ("I need a lantern.", [TILLY]),
        ("Do you like the water?", [ODA]),
        ("晚秋，你怎么看？", [LIN]),
        ("林姑娘你好", [LIN]),
        ("小辣椒，过来！", [LIN]),
        ("我问林晚秋还有多远", [LIN]),
        ("Bram，还有多远？", [BRAM]),
        ("谁会治伤口？", [LIN]),
        ("大家好！", [BRAM, TILLY, LIN]),
        ("What do you all think?", [BRAM, TILLY, LIN]),
    ],
)
def test_whoever_is_addressed_or_most_concerned_answers(text, expected):
    assert speakers(text) == expected


@pytest.mark.parametrize("name", ["Will", "Will Turner"])
def test_a_name_that_is_a_word_too_counts_only_as_a_name(name):
    names = Names({1: [name]})

    for text in ("I will", "Will you row?", "Yes, I will.", "Will this hold?", "ok will do"):
        assert not names.mentioned(text), text
    for text in ("Will, will you row?", "will whats up", "Thanks Will", "I ask will", f"{name}?"):
        assert names.addressed(text) == [1], text
    for text in ("Is Will always so?", "Will is lying.", f"{name} rows."):
        assert names.mentioned(text) == [1] and not names.addressed(text), text


def test_a_reply_to_a_post_addresses_its_speaker_unless_another_is_named():
    assert speakers(words("Really?", to=BRAM)) == [BRAM]
    assert speakers(words("Tilly, is that so?", to=BRAM)) == [TILLY]


def test_each_player_goes_on_with_their_own_conversation():
    recent = [turn(BRAM, "Ada"), turn(TILLY, "Bob")]

    assert speakers(words("And then?", "Ada"), recent=recent) == [BRAM]
    assert speakers(words("And then?", "Bob"), recent=recent) == [TILLY]


def test_every_player_is_answered_before_one_gets_a_second_answer():
    said = words("Oda, Bram, hello."), words("Tilly, hello.", "Bob")

    assert speakers(*said, most=2) == [ODA, TILLY]


def test_a_players_name_is_not_taken_for_a_characters():
    assert speakers(words("Reed, come here."), recent=[turn(ODA), turn(BRAM, "Reed")]) == [ODA]


def test_characters_answer_each_other_up_to_the_cap():
    says = {ODA: '"Bram, did you tie it?"', BRAM: '"Did you, Oda?"'}

    assert speakers("Oda, go.", says=says, most=5) == [ODA, BRAM, ODA, BRAM, ODA]
    assert speakers("Oda, go.", says=says, most=1) == [ODA]


def test_only_a_question_draws_a_second_answer_and_a_mention_draws_none():
    assert speakers("Oda, go.", says={ODA: "Row, Bram.", BRAM: "Yes, Oda."}) == [ODA, BRAM]
    assert speakers("Oda, go.", says={ODA: 'Bram, wet through, sits. "Off we go."'}) == [ODA]
    assert speakers("Oda, go.", says={ODA: '*She turns to Bram.* "Ready?"'}) == [ODA, BRAM]


def test_one_who_is_away_never_answers():
    assert speakers("Bram, come back!", away=[BRAM]) == [ODA]
    assert speakers("Bram, come back!", away=[BRAM], narrated=True) == ["Narrator"]
    assert speakers("Hello?", away=list(IDS)) == ["Narrator"]


@pytest.mark.parametrize(
    "text", ["I open the door.", "*looks around*", "我推开门。", "GM, what now?"]
)
def test_the_narrator_takes_what_is_for_no_character(text):
    assert speakers(text, narrated=True) == ["Narrator"]
    assert speakers(text) == [ODA]


def test_talk_stays_with_a_character_though_there_is_a_narrator():
    assert speakers("I think it will rain.", narrated=True) == [ODA]


def test_in_an_adventure_the_narrator_has_the_last_word():
    assert speakers("I open the door.", adventure=True) == ["Narrator"]
    assert speakers("Bram, Oda, run!", adventure=True, most=1) == [BRAM, "Narrator"]
    assert speakers("I run.", adventure=True, says={"Narrator": '"Bram, halt!"'}) == ["Narrator"]


def test_a_swipes_note_can_say_who_answers():
    assert speakers("Oda, go.", note="Let Bram answer") == [BRAM]
    assert speakers("Oda, go.", note="让晚秋回答") == [LIN]
    assert speakers("Oda, go.", note="less about Bram") == [ODA]


_PIECES = st.sampled_from([*IDS, "GM", "everyone", ", ", "? ", "*", '"', "I go ", "你", "\n", "("])
_TEXTS = st.lists(_PIECES, max_size=8).map("".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    texts=st.lists(_TEXTS, max_size=2),
    says=st.dictionaries(st.sampled_from([*IDS, "Narrator"]), _TEXTS),
    away=st.sets(st.sampled_from(list(IDS))),
    narrated=st.booleans(),
    adventure=st.booleans(),
    most=st.integers(1, 6),
    kind=st.sampled_from(["message", "roll"]),
)
def test_someone_present_always_answers_and_the_cap_holds(texts, kind, most, **rest):
    found = speakers(*(replace(words(text), kind=kind) for text in texts), most=most, **rest)

    assert found and not rest["away"] & set(found)
    assert len(found) - found.count("Narrator") <= most and found.count("Narrator") <= 1


def test_a_card_that_narrates_has_the_last_word_of_an_adventure_and_speaks_once():
    table, written = replace(company(adventure=True), teller_id=IDS[ODA]), []
    while one := next_speaker(table, [words("Oda, Bram, well?")], written, [], most=3):
        written.append(Part(one.name, one.id, "Aye."))

    assert [part.speaker for part in written] == [BRAM, ODA]
