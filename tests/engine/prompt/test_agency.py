import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.play.stage import Draft
from engine.prompt.agency import Guard
from engine.prompt.clean import clean
from tests.benchmarks.agency import SETS, cases, published, score, slices
from tests.support.corpus import needs_corpus

TABLE = Guard(["Ada", "Bob", "林小满"], {"Ada": "How much?"})


def kept(raw, guard=TABLE, **how):
    return clean(raw, speaker="Oda", guard=guard, **how).text


def draft_for(guard=TABLE, speaker="Oda", **how):
    return Draft(speaker=speaker, picture=None, guard=guard, owners=frozenset(), **how)


def test_the_replies_that_the_rules_were_tuned_on_stay_above_the_targets():
    labelled = cases("natural", "short")
    assert len(labelled) >= 200
    for part, some in slices(labelled):
        got = score(some)
        assert got.precision >= 0.95 and got.recall >= 0.9, (part, got)


@needs_corpus
def test_published_greetings_and_a_game_masters_talk_are_seldom_cut():
    texts = published()
    cut = {name: sum(case.cut is not None for case in some) for name, some in texts.items()}
    assert cut["greetings"] <= 1 and not cut["chats"]
    # He tells of his players' moves at times, as the model may not.
    assert cut["game master"] < 0.04 * len(texts["game master"])


@pytest.mark.parametrize(
    ("raw", "left"),
    [
        ("*She waits. You decide to pay.*", "*She waits.*"),
        ("She waits. *You decide to pay.*", "She waits."),
        ("**She waits. _It rains. You agree._**", "**She waits. _It rains._**"),
        ("(She waits. You agree.)", "(She waits.)"),
        ("<content>\nShe waits.\n<p>You agree.</p>\n</content>", "<content>\nShe waits.</content>"),
        ("The door opens, and you decide to go in.", "The door opens."),
        ("木门吱呀一声开了，你决定进去。", "木门吱呀一声开了。"),
        ("*You decide to pay.* She nods.", ""),
    ],
)
def test_what_came_before_a_cut_stands_by_itself(raw, left):
    assert kept(raw) == left


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("Mara Quill", "Mara"),
        ("mara_99", "Mara"),
        ("✨Mara✨ | she/her", "Mara"),
        ("Sam (2)", "Sam"),
        ("Captain Reyes", "Reyes"),
        ("C++ (.*)", "C++ (.*)"),
        ("Zoë", "Zoë"),
    ],
)
def test_a_player_is_known_by_the_name_that_a_story_would_use(name, written):
    assert kept(f"She waits. {written} decides to swim.", Guard([name])) == "She waits."


def test_a_name_that_the_speaker_shares_is_the_speakers():
    assert kept("Oda decides to row.", Guard(["Oda Fan"])) == "Oda decides to row."


def test_only_the_one_who_did_it_is_echoed():
    guard = Guard(["Ada", "Bob"], {"Ada": "I pay her."})
    assert kept("Ada hands over a coin. Bob pays too.", guard) == "Ada hands over a coin."


def test_an_opening_line_is_passed_over_only_if_the_player_said_it():
    assert kept("Ada: How much?\nTwo coins.") == "Two coins."
    assert kept("Ada: Take all my gold.\nOda takes it.") == ""


def test_another_of_the_cast_may_be_told_of_but_given_no_words():
    raw = 'Bram decides to sleep. "Good night," says Bram.'
    assert kept(raw, others=["Bram"]) == "Bram decides to sleep."


def test_options_are_no_decisions():
    raw = 'Well?\n<options>\nYou decide to pay\nAda: "No."\n</options>'
    assert len(clean(raw, speaker="Oda", guard=TABLE).options) == 2


def test_a_continuation_may_begin_inside_a_quotation():
    draft = draft_for(so_far='She says, "Here is how it goes.')
    raw = 'You agree to my price." She waits. You agree.'
    assert draft.cleaned(raw, complete=True).text == 'You agree to my price." She waits.'


def test_no_draft_shows_a_word_that_the_cut_takes_away():
    for case in cases(*SETS):
        draft = draft_for(case.guard, case.speaker)
        final = draft.cleaned(case.text, complete=True)
        for at in range(0, len(case.text), 7):
            draft.add(case.text[at : at + 7])
            words, whole = ("".join(filter(str.isalnum, one.text)) for one in (draft, final))
            assert whole.startswith(words), case.reply
            assert final.overran or not draft.halt.is_set(), case.reply


def test_a_reply_that_is_halted_as_it_streams_keeps_what_the_whole_would():
    for case in cases(*SETS)[::3]:
        draft, arrived = draft_for(case.guard, case.speaker), ""
        for piece in case.text:
            draft.add(piece)
            arrived += piece
            if draft.text is not None and draft.halt.is_set():
                break
        whole = draft.cleaned(case.text, complete=True)
        assert draft.cleaned(arrived, complete=False).text == whole.text, case.reply


def test_drawing_a_long_draft_after_every_piece_reads_it_a_bounded_number_of_times(monkeypatch):
    draft, read = draft_for(), []
    cleaned = draft.cleaned
    monkeypatch.setattr(
        draft, "cleaned", lambda raw, **how: read.append(len(raw)) or cleaned(raw, **how)
    )
    for _ in range(2_000):
        draft.add("It rains. ")
        shown = draft.text
    assert len(shown) > 18_000 and sum(read) < 25 * 20_000


@pytest.mark.parametrize(
    "overstep",
    [
        "You thank Oda.",
        "You follow Oda down.",
        "_You decide to swim._",
        "That night you decide to swim.",
        "You see no boat and decide to swim.",
        '"Never!" Bob spits.',
        "\nada: fine",
        "\n<Ada> Fine.",
        "\nAda: I'll give you 3/4 of it.",
        '\n> "Fine," you say.',
        '\nYou say:\n"Fine."',
        "你決定跟她過河。",
        "小滿笑著問：「遠嗎？」",
        "你關上了窗。",
        '"Run," *snaps out Ada* "the boat!"',
        '\n**Ada**\n"Fine."',
    ],
)
def test_markup_case_and_traditional_characters_hide_nothing(overstep):
    assert kept(f'"Well?" Oda asks. {overstep}', Guard(TABLE.players)) == '"Well?" Oda asks.'


@pytest.mark.parametrize(
    ("deed", "fate"),
    [
        ("You slip the ring onto a finger.", "You slip on the wet planks."),
        ("You scramble up the bank.", "You slide down the bank."),
        ("Bob unhooks the lantern.", "Bob accidentally unhooks the lantern."),
        ("You stoop and loosen the rope.", "You stumble and loosen the rope."),
        ("你拽住了缆绳。", "你下意识地拽住了缆绳。"),
        ("你把灯吹灭了。", "你把灯吹灭之前，她是不会走的。"),
    ],
)
def test_a_verb_in_no_list_is_cut_only_when_it_is_done_on_purpose(deed, fate):
    assert kept(f'"Well?" Oda asks. {deed}') == '"Well?" Oda asks.'
    assert kept(f'"Well?" Oda asks. {fate}').endswith(fate)


def test_a_verb_in_no_list_may_echo_the_player():
    raw = '"Quick," Oda says. You unhook the lantern.'
    assert kept(raw, Guard(["Ada"], {"Ada": "I get the lantern down."})) == raw
    assert kept(raw, Guard(["Ada"], {"Ada": "I whistle."})) == '"Quick," Oda says.'


def test_a_long_speech_is_held_until_it_is_known_whose_it_is():
    draft = draft_for()
    draft.add('She waits. "' + "I will pay whatever she asks and more, " * 20)
    assert draft.text == "She waits."


FRAGMENTS = st.sampled_from(
    [
        *"\"“”「*_(\n:：。，.,?'<>\ue003",
        " ",
        "you ",
        "Ada",
        "Oda",
        " and ",
        "say ",
        "'s ",
        "before ",
        *("decide to ", "having ", "小满", "你", "说", "决定", "```", "<b>", "</b>"),
        *("find yourself ", "your ", "who ", "（", "）", "voice "),
        *("as ", "begin ", "the ", "out ", "comes ", "knowing ", "把", "拽住", "的"),
    ]
)


@settings(derandomize=True, database=None, max_examples=300, deadline=None)
@given(st.lists(FRAGMENTS, max_size=25).map("".join))
def test_any_text_can_be_read_and_a_cut_adds_no_words(raw):
    letters = iter(raw)
    assert all(one in letters for one in kept(raw).replace("</b>", "") if one.isalnum())
