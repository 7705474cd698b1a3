import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.prompt.markup import MAX_FORMATTED_TAGS, html_to_markdown


@pytest.mark.parametrize(
    "text",
    [
        "<START>\n<USER>: hi <3",
        "a < b, and a <b or c> d & e",
        "*acts*  \n\n\n_softly_ &amp;",
        "<I am thinking> <a whisper> <状态>",
        "Type `<b>` or\n```html\n<div>x</div>\n```",
    ],
)
def test_text_without_real_html_is_unchanged(text):
    assert html_to_markdown(text) == text


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<p>One <b>two</b></p><p><i>three</i> <u>four</u></p>", "One **two**\n\n*three* __four__"),
        (
            "*acts* <b>so</b>\n\nsnake_case<br>&lt;3 <START>",
            "*acts* **so**\n\nsnake_case\n<3 <START>",
        ),
        ("<style>p{}</style><script>if (a<b) `x`</script><!-- x -->Hi<img src='x.png'>", "Hi"),
        ("Hi<script>never closed", "Hi"),
        ("<details open><summary>Status</summary>Calm</details>", "Status\n\nCalm"),
        (
            "<details><summary>Mind</summary>A\n\n<b>B</b></details>C",
            "Mind\n\n||A||\n\n||**B**||\n\nC",
        ),
        ('A<span hidden>B</span><span style="DISPLAY: none">C</span>', "A"),
        ("<h2>Dusk</h2><ul><li>oar</li><li>rope</li></ul>", "## Dusk\n\n- oar\n- rope"),
        ("<table><tr><td>HP</td><td>9</td></tr><tr><td>MP</td></tr></table>", "HP · 9\nMP"),
        ('<a href="https://example.com">map</a>', "[map](https://example.com)"),
        ('<a href="javascript:go()">map</a>', "map"),
        ("<b>Log</b>\n```\n  <i>a</i>\n```", "**Log**\n```\n  <i>a</i>\n```"),
        ('<div\n  style="color:red">\n    <span>{{user}}</span>\n</div>', "{{user}}"),
    ],
)
def test_html_becomes_discord_markdown(html, markdown):
    assert html_to_markdown(html) == markdown


@pytest.mark.parametrize("tags", [900, MAX_FORMATTED_TAGS])
def test_html_too_deep_or_too_long_to_format_keeps_its_words(tags):
    assert html_to_markdown("<div>" * tags + "Hello") == "Hello"


PIECES = [
    "<b>",
    "</b>",
    "<td>",
    "<ol start=x>",
    "<li>",
    "<",
    ">",
    "<!--",
    "<![",
    "`",
    "&#",
    "\n",
    "x",
]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_broken_html_never_loses_what_came_before_it(html):
    assert html_to_markdown(f"Hello {html}").startswith("Hello")
