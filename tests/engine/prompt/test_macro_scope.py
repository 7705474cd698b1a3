import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.prompt import macro_limits
from engine.prompt.macro_syntax import parse, with_bodies
from engine.prompt.macros import Said, Scope

NOW = datetime(2031, 3, 2, 15, 4, 5, tzinfo=UTC)
CHAT = [
    Said("user", "Ada", "Hello.", NOW - timedelta(hours=3)),
    Said("assistant", "Oda", "Board."),
    Said("user", "Ada", "{{char}}?", NOW),
]
FIELDS = {
    "description": " {{char}} rows.\r\nSlowly. ",
    "example_dialogue": "{{user}}: Hi.\n<start>\n{{char}}: Sit.",
    "system_prompt": "Be brief.",
    "first_message": "Ahoy.",
    "first_message_1": "Again?",
}


def scope(**given):
    known = {"char": "Oda", "user": "Ada", "now": NOW, "messages": CHAT, "fields": FIELDS}
    return Scope(**known | given)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("{{group}} <GROUP> {{charIfNotGroup}} {{notChar}}", "Oda Oda Oda Ada"),
        ("{{description}}|{{charPrompt}}|{{scenario}}", "Oda rows.\nSlowly.|Be brief.|"),
        ("{{mesExamples}}", "<START>\nAda: Hi.\n<START>\nOda: Sit.\n"),
        (
            "{{greeting}} {{charFirstMessage::1}} {{system_prompt}}",
            "Ahoy. Again? {{system_prompt}}",
        ),
        ("{{lastMessage}} {{lastCharMessage}} {{allChatRange}}", "{{char}}? Board. 0-2"),
        ("a{{ // }}b{{char}}{{ /// }}c{{//d}}e{{//// f}}", "ace"),
        (r"\{\{char\}\} {{{char}}}", "{{char}} {Oda}"),
        ("{{newline::2}}{{space 2}}{{banned::x}}{{space::many}}", "\n\n  {{space::many}}"),
        ("{{reverse ab}}{{reverse:cd}}{{ reverse :: ef }}{{reverse}} gh {{/reverse}}", "badcfehg"),
        ("{{setvar a}}\n  one\n    two\n three\n{{/setvar}}{{.a}}", "one\n  two\nthree"),
        ("{{#setvar a}} b\n{{/setvar}}[{{.a}}]", "[ b\n]"),
        (
            "{{setvar::a}} {{/if}} {{odd}}{{user}}{{/odd}}",
            "{{setvar::a}} {{/if}} {{odd}}Ada{{/odd}}",
        ),
        ("{{setvar::{{char}}_mood::calm}}{{getvar::Oda_mood}}", "calm"),
        ("{{setvar::a::}}{{hasvar::a}}{{deletevar::a}}{{hasvar::a}}", "truefalse"),
        ("{{.a = 007}}{{.a}} {{.a = 0x1F}}{{.a}} {{.a = 1_0}}{{.a}}", "7 31 1_0"),
        ("{{.a = .1}}{{.a += .2}}{{.a}} {{.a = 1e21}}{{.a}}", "0.30000000000000004 1e+21"),
        ("{{.a = 0.00001}}{{.a}} {{.a = 1e-7}}{{.a}} {{.a = -0}}{{.a}}", "0.00001 1e-7 0"),
        ("{{.a = x}}{{.a += {{noop}} y}}{{.a++}} {{.b -= x}}{{.b -= 2}}{{.b}}", "x y1 -2"),
        ("{{.a = []}}{{addvar::a::x}}{{.a}}", '["x"]'),
        ("{{.a = 0}}{{.a ?? x}}{{.a || y}}{{.a ??= z}}{{.a ||= w}}{{.a}}", "0y0ww"),
        ("{{.a = 1}}{{.a || {{.b++}}}}[{{.b}}]{{$a ?? none}}", "1[]none"),
        ("{{.my-a--}} {{.my-a <= -1}} {{.my-a > x}} {{.b == }}", "-1 true false true"),
        ("{{if description}}a{{else}}{{.b = 1}}{{/if}}{{if !.b}}c{{/if}}{{if no::d}}", "acd"),
        ("{{if OFF}}{{if 1}}a{{else}}b{{/if}}{{else}}{{if 0::c}}d{{/if}}", "d"),
        ("{{time}} {{time::UTC-4}} {{time_UTC+9}} {{isotime}}", "3:04 PM 11:04 AM 12:04 AM 15:04"),
        ("{{weekday}}, {{date}} {{isodate}}", "Sunday, March 2, 2031 2031-03-02"),
        ("{{datetimeformat [the] Do MMM YY, hh:mm:ss a Z}}", "the 2nd Mar 31, 03:04:05 pm +00:00"),
        ("{{idleDuration}}, {{timeDiff::2031-03-01::{{isodate}} {{time}}}}", "3 hours, 2 days ago"),
        ("{{outlet::sky}}{{outlet::sea}} {{model}} {{maxPrompt}} {{input}}", "Grey. m 90 typed"),
        ("{{original}}", "{{original}}"),
    ],
)
def test_expansion(text, result):
    turn = scope(
        outlets={"sky": "Grey."}, model="m", context_tokens=100, reply_tokens=10, input="typed"
    )
    assert turn.expand(text) == result


def test_what_is_set_is_text_and_what_is_counted_is_a_number():
    turn = scope(variables={"oil": "3"})

    turn.expand("{{.a = 5}}{{.b = 5}}{{.b += 2.5}}{{.oil--}}{{incglobalvar::c}}")

    assert json.dumps(turn.variables) == '{"oil": 2, "a": "5", "b": 7.5}'
    assert turn.global_variables == {"c": 1}


def test_the_original_is_given_once_in_each_prompt():
    turn = scope()
    for _ in range(2):
        assert turn.expand("{{original}}[{{original}}]", original="{{user}}") == "Ada[]"


def test_a_field_runs_once_however_often_it_is_used():
    turn = scope(fields={"description": "{{incvar::n}}"})

    assert turn.card_field("description") + turn.expand("{{description}}" * 2) == "111"


def test_chance_follows_the_turn_and_a_pick_follows_the_chat():
    def thrice(text, seed, chat="chat"):
        turn = scope(seed=seed, chat_seed=chat)
        return [turn.expand(text) for _ in range(3)]

    roll, pick = "{{roll:d1000000}}", "{{pick:" + ",".join(map(str, range(500))) + "}}"

    assert thrice(roll, "1") == thrice(roll, "1")
    assert len({*thrice(roll, "1"), *thrice(roll, "2")}) == 6
    assert len({*thrice(pick, "1"), *thrice(pick, "2")}) == 1
    assert thrice(pick, "1") != thrice(pick, "1", chat="other")


def test_variables_are_bounded_in_size_and_number():
    turn = scope()

    turn.expand("{{.a = xx}}" + "{{.a += {{.a}}}}" * 40)
    assert len(turn.variables["a"]) <= macro_limits.MAX_VARIABLE_CHARS

    turn.expand("".join(f"{{{{.v{n} = 1}}}}" for n in range(macro_limits.MAX_VARIABLES + 5)))
    assert len(turn.variables) == macro_limits.MAX_VARIABLES
    assert "2,000 variables" in turn.allowance.passed


def test_work_is_bounded(monkeypatch):
    monkeypatch.setattr(macro_limits, "MAX_STEPS", 3)

    assert scope().expand("{{.a++}}" * 9 + ".") == "123."


def test_endless_bodies_do_not_overflow_the_stack():
    assert "Oda" in scope().expand("{{if 1}}" * 2000 + "{{char}}" + "{{/if}}" * 2000)


def written(nodes):
    return "".join(
        node
        if isinstance(node, str)
        else node.head
        if node.head.startswith("<")
        else "{{"
        + node.head
        + written(node.argument)
        + "}}"
        + written(node.body or [])
        + node.closing
        for node in nodes
    )


PIECES = r"""
    {{ }} {{ }} { } :: : , / // # ! \ .a $b = += ++ ?? || > 1 -1e999 x <USER> {{if {{/if}} {{else}}
    {{trim}} {{/trim}} {{///}} {{setvar:: {{/setvar}} {{random: {{roll: {{timeDiff:: {{space::
    {{datetimeformat:: {{description}} {{original}} {{pick:: {{.a [ 9999-12-31 {{time::UTC+
"""
texts = st.lists(st.sampled_from([*PIECES.split(), " ", "\n", "\ud83d"]), max_size=30).map("".join)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(texts)
def test_any_text_parses_without_loss_and_expands_alike_twice(text):
    assert written(with_bodies(parse(text), lambda _: True)) == text

    one, other = (scope(fields={"description": text}, chat_seed="c") for _ in range(2))
    assert one.expand(text, original=text) == other.expand(text, original=text)
    json.dumps(one.variables, allow_nan=False)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.text("ab{}:/ \n"))
def test_escaping_the_braces_keeps_any_text(text):
    assert scope().expand(text.replace("{", r"\{").replace("}", r"\}")) == text
