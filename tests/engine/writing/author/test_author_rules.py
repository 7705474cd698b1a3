"""Verdicts, diffs, pages, and the carrying over of edits."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.models.tokens import estimate_tokens
from engine.writing.author.diffs import diff_lines
from engine.writing.author.paging import pages_of
from engine.writing.author.rebasing import rebased
from engine.writing.author.verdicts import verdict

quick = settings(derandomize=True, max_examples=150, deadline=None)
chapters = st.lists(st.sampled_from("ABCDEFG"), min_size=1).map("\n\n".join)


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
    ("edited", "now", "merged"),
    [
        ("X", "A B C D", "X D"),
        ("a B c", "A B D", "a B D"),
        ("a b c", "A C", "a c"),
        ("X", "A C", "A C"),
        ("a B C X", "A B", "a B"),
    ],
)
def test_edits_stay_unless_play_took_back_what_they_changed(edited, now, merged):
    edited, was, now, merged = (one.replace(" ", "\n\n") for one in (edited, "A B C", now, merged))
    assert rebased(edited, was=was, now=now) == merged
