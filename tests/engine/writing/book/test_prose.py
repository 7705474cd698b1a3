import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.writing.book.language import language_of, words_in
from engine.writing.book.markup import as_xhtml
from engine.writing.book.passages import joined
from engine.writing.book.prose import from_discord, literal, quote, tidied, typed
from tests.support.books import HOSTILE, UNPRINTABLE, kinds_in, rendered, words_of

LIVE = {"html_block", "html_inline", "link_open", "image"}
PIECES = (
    *(
        "*",
        "**",
        "_",
        "__",
        "~~",
        "~~~",
        "||",
        "|",
        "`",
        "```",
        "\\",
        "\n",
        "\n\n",
        " ",
        "    ",
        "\t",
    ),
    *(
        "> ",
        ">>> ",
        "- ",
        "1. ",
        "# ",
        "=",
        "[",
        "]",
        "](u)",
        "]: u",
        "!",
        "<b>",
        "<",
        "a",
        "她",
        "“",
    ),
    *("&lt;", "&#10;", "&#1;", "&", "\r", "\x00", "\xa0"),
)
markups = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
seeded = settings(max_examples=400, derandomize=True, deadline=None)


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ("*a* **b** __c__ ~~d~~", "<p><em>a</em> <strong>b</strong> <u>c</u> <s>d</s></p>"),
        ("||a *b*|| ||", "<p><mark>a <em>b</em></mark> ||</p>"),
        ("她*“你好”*说", "<p>她<em>“你好”</em>说</p>"),
        ("> a\nb", "<blockquote><p>a</p></blockquote><p>b</p>"),
        (">>> a\nb", "<blockquote><p>a<br/>b</p></blockquote>"),
        ("# a\n-# b <:oar:123456789012345678>", "<h3>a</h3><p>b :oar:</p>"),
        ("[a](javascript:x)![b](http://c/d.png) <i>", "<p>a &lt;i&gt;</p>"),
        ("```html\n<b>", "<pre>&lt;b&gt;</pre>"),
        ("3. a\n4. b", '<ol start="3"><li>a</li><li>b</li></ol>'),
    ],
)
def test_a_reply_reads_as_it_did_in_discord(reply, shown):
    assert as_xhtml(from_discord(reply)).replace("\n", "") == shown


@pytest.mark.parametrize("text", HOSTILE)
@pytest.mark.parametrize("written", [typed, literal])
def test_a_players_text_stays_text_in_any_renderer_and_through_an_edit(text, written):
    markdown = quote(written(text))
    for one in (markdown, tidied(markdown)):
        assert words_of(as_xhtml(one)) == words_of(rendered(one)) == text
        assert "class=" not in as_xhtml(one)


def test_a_players_actions_are_set_in_italics_and_what_cannot_be_printed_goes():
    shown = as_xhtml(typed("*waves <b>* Hi, **you**! 我*点头*说 * x *"))
    assert shown == (
        "<p><em>waves &lt;b&gt;</em> Hi, <strong>you</strong>! 我<em>点头</em>说 * x *</p>\n"
    )
    assert typed(UNPRINTABLE) == from_discord(UNPRINTABLE) == literal(UNPRINTABLE) == "ab\ufffd"


@seeded
@given(markups, st.sampled_from([typed, literal, from_discord, tidied]))
def test_no_text_makes_html_or_a_link_or_swallows_the_next_turn(text, written):
    markdown = f"{written(text)}\n\nThe end."
    assert not kinds_in(markdown) & LIVE
    assert rendered(markdown).endswith("<p>The end.</p>\n")
    assert words_of(as_xhtml(markdown)).endswith("The end.")


@seeded
@given(markups)
def test_a_player_can_make_nothing_but_emphasis(text):
    kinds = {kind.partition("_")[0] for kind in kinds_in(typed(text))}
    assert kinds <= {"paragraph", "inline", "text", "hardbreak", "em", "strong"}


@pytest.mark.parametrize(
    ("sample", "setting", "tag"),
    [
        ("She ties up the boat.", "", "en"),
        ("", "", "en"),
        ("Oda 说：“这个时候没有船。”", "", "zh-Hans"),
        ("她說：「這個時候沒有船。」", "", "zh-Hant"),
        ("彼女は船を待っている。", "", "ja"),
        ("Elle est dans le bateau.", "", "fr"),
        ("She ties up the boat.", "繁體中文", "zh-Hant"),
        ("She ties up the boat.", "pt-BR", "pt"),
        ("She ties up the boat.", '"><x', "en"),
    ],
)
def test_the_language_is_the_hosts_or_else_the_texts(sample, setting, tag):
    assert language_of(sample, setting) == tag


def test_chinese_chapters_have_chinese_numbers():
    words = words_in("zh-Hans")
    titles = [words.numbered(words.chapter, number) for number in (2, 10, 11, 40, 100)]
    assert titles == ["第二章", "第十章", "第十一章", "第四十章", "第100章"]


def test_a_chapter_that_has_lost_every_passage_is_empty():
    assert joined([]) == ""
