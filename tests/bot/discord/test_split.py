import random
import re

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.discord.markdown import Markup, ends_open, scan
from bot.discord.split import close_markup, split_text

FAMILY = "👨‍👩‍👧‍👦"
WHOLE = ["https://example.com/a_b_c?x=1", "<@123456789012345678>", "[the map](https://e.co/m)"]
WORDS = ["oar", "river.", "snake_case", "2 * 3", "她笑了。", "雾很大，", FAMILY, "e\u0301", *WHOLE]
MARKS = ["*", "**", "__", "~~", "||", "_"]


def units(text):
    return len(text.encode("utf-16-le")) // 2


def prose(rng, marks=MARKS, depth=0):
    """Well-formed markdown, nested up to two deep."""
    pieces = []
    for _ in range(rng.randint(1, 12)):
        if depth < 2 and rng.random() < 0.2:
            mark = rng.choice(marks)
            inner = prose(rng, [other for other in marks if other[0] != mark[0]], depth + 1)
            pieces.append(f"{mark}so {inner} on{mark}")
        elif rng.random() < 0.05:
            pieces.append("`" + " ".join(["code"] * rng.randint(1, 30)) + "`")
        else:
            pieces.append(rng.choice(WORDS))
    return " ".join(pieces)


def story(seed):
    rng = random.Random(seed)
    blocks = [
        "```py\n" + "x = [1]\n" * rng.randint(1, 40) + "```"
        if rng.random() < 0.15
        else rng.choice(["", "", "> ", "- "]) + prose(rng)
        for _ in range(6)
    ]
    return rng.choice(["\n", "\n\n"]).join(blocks)


def styled(message):
    """Each visible character with its styles: a second, naive reading of `story`'s markdown."""
    for literal in [*WHOLE, "snake_case", "2 * 3"]:
        message = message.replace(literal, "§")
    on, seen = set(), []
    for line in message.split("\n"):
        quoted = {">"} if line.startswith("> ") else set()
        for token in re.findall(r"```(?:py)?|\*\*|__|~~|\|\||\S", line.removeprefix("> ")):
            if token in MARKS or token[0] == "`":
                on ^= {token.removesuffix("py")}
            else:
                seen.append((token, on | quoted))
    assert not on, f"left open in {message!r}"
    return seen


@pytest.mark.parametrize("seed", range(60))
def test_parts_fit_and_alone_look_as_they_did_together(seed):
    text = story(seed).replace("2 * 3", "six")
    parts = split_text(text, 150)

    assert all(units(part) <= 150 for part in parts)
    assert [look for part in parts for look in styled(part)] == styled(text)
    assert sum(part.count(FAMILY) for part in parts) == text.count(FAMILY)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("prepare", [str, close_markup])
def test_earlier_parts_stay_put_while_text_streams_in(seed, prepare):
    text = re.sub(r"\[the map\]", "[map]", story(seed))
    final = split_text(text, 200)

    for end in range(1, len(text), 47):
        earlier = split_text(prepare(text[:end]), 200)[:-1]
        assert earlier == final[: len(earlier)]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    pieces=st.lists(st.sampled_from([*"*_~|`\\> \n#-a字😀\u0301", "```", ">>> ", "word"])),
    repeats=st.integers(1, 8),
    limit=st.integers(2, 60),
)
def test_any_text_at_all_fits_and_keeps_its_letters(pieces, repeats, limit):
    text = "".join(pieces) * repeats
    parts = split_text(text, limit)

    assert all(part.strip() and units(part) <= limit for part in parts)
    assert regex.findall("[字😀]", "".join(parts)) == regex.findall("[字😀]", text)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("  ", []),
        ("Fits, *as it is.", ["Fits, *as it is."]),
        ("One two three four.\n\nFive.\nSix seven.", ["One two three four.", "Five.\nSix seven."]),
        ("One two three four. Five six seven.", ["One two three four.", "Five six seven."]),
        ("*One two three four. Five six seven.*", ["*One two three four.*", "*Five six seven.*"]),
        ("> One two three four. Five six seven.", ["> One two three four.", "> Five six seven."]),
        (
            ">>> One two three four\nFive six seven",
            [">>> One two three four", ">>> Five six seven"],
        ),
        ("* One two three four\n* Five six seven", ["* One two three four", "* Five six seven"]),
        ("-# One two three four. Five six seven", ["-# One two three four.", "-# Five six seven"]),
        ("Take 2 * 3 and my_own_name. Then 5*3.", ["Take 2 * 3 and my_own_name.", "Then 5*3."]),
        (
            "```py\nif x:\n    y = 1234\n    z = 5\n```",
            ["```py\nif x:\n    y = 1234\n```", "```py\n    z = 5\n```"],
        ),
        (
            "她说：“" + "雾" * 14 + "。”" + "船" * 20,
            ["她说：“" + "雾" * 14 + "。”", "船" * 20],
        ),
    ],
)
def test_breaks_are_natural(text, parts):
    assert split_text(text, 30) == parts


def test_a_long_panel_keeps_its_fence_and_a_long_action_its_italics():
    panel = split_text("```yaml\n" + "hp: 10 / 10\n" * 420 + "```")
    action = split_text("*" + "She rows on. " * 200 + "Home.*")

    assert len(panel) == 3 and len(action) == 2
    assert all(re.fullmatch(r"```yaml\n(hp: 10 / 10\n)+```", part) for part in panel)
    assert all(re.fullmatch(r"\*S[^*]+\.\*", part) for part in action)


def test_emoji_count_double_and_stay_whole():
    assert split_text(FAMILY * 400) == [FAMILY * 176, FAMILY * 176, FAMILY * 48]


def test_a_link_is_cut_only_when_no_message_could_hold_it():
    link = "https://example.com/" + "a" * 1500
    assert split_text("word " * 150 + link) == [("word " * 150).strip(), link]
    assert "".join(split_text(link * 2)) == link * 2


@pytest.mark.parametrize(
    "piece", ["*", "[", "<@", " ", "\n", "`", "a\u0301", "\u0301", "**a ", "”"]
)
def test_a_flood_of_one_thing_is_split(piece):
    assert all(units(part) <= 2000 for part in split_text(f"a{piece * 10_000}b"))


@pytest.mark.parametrize(
    ("unfinished", "closed"),
    [
        ("*She rows", "*She rows*"),
        ("*She rows ", "*She rows*"),
        ("*She **rows", "*She **rows***"),
        ("***She rows", "***She rows***"),
        ("**She rows*", "**She rows**"),
        ("||a ~~b __c", "||a ~~b __c__~~||"),
        ("她*笑了", "她*笑了*"),
        ("Try `ls *", "Try `ls *`"),
        ("```py\nx = 2 * 3\n", "```py\nx = 2 * 3\n```"),
        ("```py\nx\n``", "```py\nx\n```"),
        ("> ```\n> x", "> ```\n> x\n> ```"),
        ("Look:\n```py\n", "Look:"),
    ],
)
def test_an_unfinished_stream_is_closed(unfinished, closed):
    assert close_markup(unfinished) == closed
    assert close_markup(closed) == closed


@pytest.mark.parametrize(
    "text",
    [
        "",
        "*done* and **done**\n",
        "snake_case and _done_",
        "2 * 3 and 5*3",
        "* one\n* two\n***",
        "f**k it`s ^_^ -_-",
        "好的~~我来了",
        "\\*not italic",
        "a || b",
        "** spaced **.",
        "*️⃣ https://example.com/_a*b",
    ],
)
def test_marks_that_open_nothing_are_left_alone(text):
    assert close_markup(text) == text


def test_passing_over_plain_words_finds_the_same_markup_open():
    rng = random.Random(1)
    pieces = [*"*_~|`\\<>[]()h a.\n雾。\u0301", "**", "```", "https://a.b/*", "> ", "- ", "<@1*>"]
    for _ in range(2000):
        text = "".join(rng.choices(pieces, k=rng.randrange(14)))
        last = [Markup(), *(token.after for token in scan(text))][-1]
        assert ends_open(text) == bool(last.closing()), text
