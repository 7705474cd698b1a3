import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.prompt.macros import MAX_INSERTED_CHARS, expand, unknown_macros


def expanded(text, **given):
    return expand(text, **{"char": "Oda", "user": "Ada", "seed": "1"} | given)


def outcomes(text, **given):
    return {expanded(text, seed=str(seed), **given) for seed in range(60)}


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("{{char}} {{User}} {{ CHAR }} <BOT> <user> <START>", "Oda Ada Oda Oda Ada <START>"),
        ("{{{char}}}", "{Oda}"),
        ("a{{// one\ntwo {{char}} }}b{{comment: x}}c{{hidden_key:x}}d", "abcd"),
        ("{{reverse:to {{user}}}}", "adA ot"),
        ("a{{newline}}b \n\n{{trim}}\n c", "a\nb  c"),
        ("{{setvar::a::<{{char}}>}}{{getvar::a}}", "<Oda>"),
        ("{{ {{char}} and {{user", "{{ Oda and {{user"),
        ("}} {{}} {{user's hat}} {{char: tall}}", "}} {{}} {{user's hat}} {{char: tall}}"),
        ("{{roll:lots}} {{roll:999d6}} {{roll:d0}}", "{{roll:lots}} {{roll:999d6}} {{roll:d0}}"),
        ("[{{persona}}{{original}}]", "[]"),
    ],
)
def test_expansion(text, result):
    assert expanded(text) == result


@pytest.mark.parametrize(
    ("text", "results"),
    [
        ("{{random:a, b,c\\,d}}", {"a", "b", "c,d"}),
        ("{{random::a, b::c}}", {"a, b", "c"}),
        ("{{pick:a,{{pick::b::c}}}}", {"a", "b", "c"}),
        ("{{roll:d3}}", {"1", "2", "3"}),
        ("{{roll 2}}", {"1", "2"}),
        ("{{roll::2d2 - 1}}", {"1", "2", "3"}),
        ("{{roll:d2}}{{roll:d2}}", {"11", "12", "21", "22"}),
    ],
)
def test_chance_follows_the_seed(text, results):
    assert outcomes(text) == results


def test_a_name_is_never_read_as_macros_or_options():
    name = "{{char}}, <BOT>::{{roll:6}}"

    assert outcomes("{{random:{{user}},x}}", user=name) == {name, "x"}
    assert expanded("{{persona}}", user=name, fields={"persona": "{{user}}"}) == name


def test_fields_and_the_original_are_expanded_but_cannot_loop():
    fields = {"description": "{{char}} rows.{{description}}", "example_dialogue": "Sit."}

    text = expanded(
        "{{original}} {{description}} {{mesExamplesRaw}}", original="Be <BOT>.", fields=fields
    )

    assert text == "Be Oda. Oda rows. Sit."


def test_output_is_bounded():
    text = expanded("{{scenario}}" * 2000 + "End.", fields={"scenario": "{{char}}" * 2000})

    assert len(text) <= MAX_INSERTED_CHARS + len("End.")
    assert text.endswith("End.")


def test_endless_braces_do_not_hide_the_macros_after_them():
    assert expanded("{{a " * 20_000 + "{{char}}").endswith("{{a Oda")
    assert expanded("{{a " * 20_000 + "}}" * 20_000 + "{{char}}").endswith("}}Oda")


def test_unknown_macros_are_named():
    text = "{{char}} {{SetVar::a::{{Moon}}}} {{// {{hidden}} }} {{if x}}{{sun}}{{/if}} {{roll:6}}"

    assert unknown_macros(text) == {"moon", "sun"}


def pieces(*parts):
    return st.lists(st.sampled_from(["{{", "}}", "{", "}", ":", ",", " ", "x", *parts])).map(
        "".join
    )


@settings(derandomize=True, deadline=None, max_examples=150)
@given(pieces("\n", "<", "::"))
def test_text_without_known_macros_is_unchanged(text):
    assert expanded(text) == text


@settings(derandomize=True, deadline=None, max_examples=150)
@given(pieces("{{random:", "{{roll:6}}", "{{reverse:", "{{//", "{{trim}}", "<USER>", "\ud83d"))
def test_any_text_expands_the_same_way_twice(text):
    assert expanded(text) == expanded(text)
