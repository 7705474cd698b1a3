"""Verdicts, diffs, pages, and the carrying over of edits."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.models.tokens import estimate_tokens
from engine.story.tree import Node
from engine.writing.author.checkpoints import Span
from engine.writing.author.edited import Stretch, edits_for, joined
from engine.writing.author.paging import pages_of
from engine.writing.author.rebasing import rebased
from engine.writing.author.removed import removed_from, struck
from engine.writing.author.verdicts import verdict
from engine.writing.diffs import diff_lines

quick = settings(derandomize=True, max_examples=150, deadline=None)
chapters = st.lists(st.sampled_from("ABCDEabc"), min_size=1).map("\n\n".join)


@pytest.mark.parametrize(
    ("path", "readers", "to_read", "to_change"),
    [
        ("chapters/day-1", "anyone", "allow", "allow"),
        ("./notes/Act 1: plan", "one player", "allow", "allow"),
        ("card/description", "hosts", "allow", "ask"),
        ("ＬＯＲＥ/Oda/bell", "hosts", "allow", "ask"),
        ("cast/Bram/scenario", "one player", "allow", "deny"),
        ("/Card/description", "anyone", "deny", "deny"),
        ("remembered/bell", "hosts", "allow", "deny"),
        ("remembered/bell", "anyone", "deny", "deny"),
        ("history/3", "hosts", "allow", "deny"),
        ("/", "hosts", "allow", "deny"),
        *(
            (path, "hosts", "deny", "deny")
            for path in (
                *("turns/3", "chats/2/notes/a", "servers/1", "plan.txt", "/srv/a", "~/notes"),
                *("notes/../card/name", "C:\\notes\\a", "file:notes", "notes/http://a.invalid"),
            )
        ),
    ],
)
def test_verdicts(path, readers, to_read, to_change):
    rulings = [verdict(path, changes=one, readers=readers).ruling for one in (False, True)]
    assert rulings == [to_read, to_change]


def test_a_diff_has_only_the_sentences_that_changed():
    assert diff_lines("One. The cat sat. Three.", "One. The dog sat. Three.\n\nFour.") == [
        "− The ⟦cat⟧ sat.",
        "+ The ⟦dog⟧ sat.",
        "+ Four.",
    ]
    assert diff_lines("天黑了。她点点头。", "天黑了。她摇摇头。") == [
        "− 她⟦点点⟧头。",
        "+ 她⟦摇摇⟧头。",
    ]


def test_two_edits_far_apart_in_a_long_chapter_stay_two():
    old = " ".join(f"Wave {number}." for number in range(5000))
    new = old.replace("Wave 3.", "Calm 3.").replace("Wave 4990.", "Calm 4990.")
    assert len(diff_lines(old, new)) == 4


@quick
@given(st.text("ab 。字\n", max_size=600))
def test_pages_add_up_to_the_text_and_each_fits(text):
    pages = pages_of(text, page_tokens=30)
    assert "".join(pages) == text
    assert all(estimate_tokens(" ".join(page.split())) <= 40 for page in pages)


@quick
@given(was=chapters, now=chapters)
def test_a_chapter_with_no_edits_follows_the_play(was, now):
    assert rebased(was, was=was, now=now) == now


@pytest.mark.parametrize(
    ("edited", "now", "corrected", "retold"),
    [
        ("X", "A B C D", "X D", "X D"),
        ("a B c", "A B D", "a B D", "a B D"),
        ("a B C", "A B D", "a B D", "a B D"),
        ("a b c", "A C", "a c", "a c"),
        ("X", "A C", "X", "A C"),
        ("a B C X", "A B", "a B X", "a B"),
    ],
)
def test_edits_outlast_a_correction_but_not_a_retelling(edited, now, corrected, retold):
    edited, was, now = (one.replace(" ", "\n\n") for one in (edited, "A B C", now))
    assert rebased(edited, was=was, now=now).split() == corrected.split()
    assert rebased(edited, was=was, now=now, retold=True).split() == retold.split()


def test_a_correction_shows_in_a_paragraph_that_is_edited_elsewhere():
    assert (
        rebased("I pay well. I rwo.", was="I pay. I rwo.", now="I pay. I row.")
        == "I pay well. I row."
    )


@quick
@given(turns=st.lists(chapters | st.just(""), min_size=1, max_size=6), text=chapters)
def test_the_edits_of_its_turns_add_up_to_the_chapter(turns, text):
    nodes = [Node(at, 1, None, "turn", at + 1, at, None, None) for at in range(len(turns))]
    stretches = [Stretch(Span(n, n, told), told) for n, told in zip(nodes, turns, strict=True)]
    for edit in reversed(edits_for("chapters/day-1", stretches, text)):
        turns[edit.span.first.turn_number : edit.span.last.turn_number + 1] = [edit.new]
    assert joined(turns) == text


SISTER = "My sister Zinnia keeps nine hives behind the mill."


@pytest.mark.parametrize(
    ("was", "now", "sentence", "goes"),
    [
        ("I rwo.", "I row.", "I rwo.", False),
        ("I nod, then walk away.", "I nod, then run off.", "He walks away.", False),
        ("I see Oda and walk away.", "I see Oda and walk off.", "Ada saw Oda, walked away.", False),
        ("I greet Zinia warmly.", "I greet Zinnia warmly.", "Oda likes Zinia.", False),
        ("我们去磨坊把。", "我们去磨坊吧。", "他们到了磨坊把门推开。", False),
        ("I look at the mayor and the bell.", "", "The mayor is the killer.", False),
        ("I look at the mayor and the bell.", "", "The mayor rings the bell.", False),
        ("I look at the mayor and the bell.", "", "Ada looks at the mayor and the bell.", True),
        (SISTER, "", "Her sister has nine hives at the mill.", True),
        (SISTER, "", "The mill burns.", False),
        (SISTER, SISTER.replace("Zinnia ", ""), "Zinnia is tall.", True),
        (SISTER, SISTER.replace("Zinnia ", ""), "Her sister keeps nine hives.", False),
        (f"I row. {SISTER}", "I row.", f"She said: {SISTER}", True),
        ("I row, and my pin is 4821.", "I row.", "The code is 4821.", True),
        ("我妹妹住在榆树街的蓝房子里。", "", "她的妹妹住在榆树街。", True),
    ],
)
def test_only_what_tells_the_removed_words_goes(was, now, sentence, goes):
    assert removed_from([(was, now)]).is_in(sentence) is goes


def test_what_is_still_told_elsewhere_stays():
    removed = removed_from([(SISTER, "")])
    assert not removed.but_for(["Zinnia waves."]).is_in("Zinnia is tall.")
    assert removed.but_for(["Zinnia waves."]).is_in(SISTER)
    assert not removed.but_for([f"Well. {SISTER}"]).is_in(SISTER)


def test_the_played_text_fills_the_place_of_what_is_struck():
    played, doomed = "One. Two. Three.\n\nFour.", {"Gone."}
    assert struck("Uno. Gone. Three.\n\nFour.", doomed, played=played) == "Uno. Three.\n\nFour."
    assert struck("One. Gone. Three.\n\nFour. Gone.", doomed, played=played) == played
    assert struck("Gone.", doomed, played=played) == played
