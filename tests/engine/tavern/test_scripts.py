import json

import pytest

from engine.errors import BadFile
from engine.lore.sandbox import RanAway, Sandbox
from engine.prompt.macros import Scope
from engine.tavern import scripts_rewriting
from engine.tavern.scripts import (
    Passage,
    Placement,
    Rewriter,
    parse_scripts,
    read_scripts,
    script_notes,
)
from tests.support.corpus import CORPUS, manifest, needs_corpus


def script(find, replace="X", **more):
    return {
        "scriptName": find,
        "findRegex": find,
        "replaceString": replace,
        "placement": [2],
    } | more


def rewriter(*raws, **scope):
    return Rewriter(parse_scripts(raws), Scope(**{"char": "Oda", "user": "A.J"} | scope))


def rewritten(text, *raws, use="stored", **scope):
    return rewriter(*raws, **scope).rewrite([Passage(text, Placement.AI)], use)[0]


@pytest.fixture
def calls(monkeypatch):
    """The time limit of each call that matches texts."""
    limits, call = [], Sandbox.call

    def counted(self, function, *arguments, seconds):
        if function == "advance":
            limits.append(seconds)
        return call(self, function, *arguments, seconds=seconds)

    monkeypatch.setattr(Sandbox, "call", counted)
    return limits


@pytest.mark.parametrize(
    ("raw", "text", "result"),
    [
        (script("a"), "aa", "Xa"),
        (script("a/b"), "a/b", "X"),
        (script("/A/gi"), "aa", "XX"),
        (script(r"/\w$/g"), "é a\n", "é a\n"),
        (script(r"/(?<=a+)b/"), "b aab", "b aaX"),
        (script("/(/"), "(", "("),
        (script("/(a)(b)?/", "{{Match}}$0$1[$2$9] $& $$"), "a", "aaa[] $& $$"),
        (script("/(?<x>a)/", "$<x>$<y> {{char}}"), "a {{user}}", "a Oda {{user}}"),
        (script("/.+/", "-$0", trimStrings=["-", "{{char}}"]), "a-Oda-b", "-ab"),
        (script("/./g", "$0"), "🍵\0", "🍵\0"),
        (script("/^./", ""), "🍵", "\ufffd"),
        (script("/a/", " "), "bab", "b b"),
        (script("/$/"), "", ""),
        (script("/{{user}}/g"), "{{user}} A.J", "X A.J"),
        (script("/{{user}}/g", substituteRegex=True), "A.J AxJ", "X X"),
        (script("/{{user}}/g", substituteRegex="2"), "A.J AxJ", "X AxJ"),
        (script("a", disabled="true"), "a", "a"),
        (script("a", placement=[1, 5, 6]), "a", "a"),
        ({"FindRegex": "a", "replace_string": 7, "Placement": "1, 2"}, "a", "7"),
        ({"in": "a", "out": "<$&>$n", "type": "editoutput"}, "aa", "<a>\n<a>\n"),
        ({"in": "A", "out": "", "type": "editoutput", "ableFlag": True, "flag": "i"}, "aa", "a"),
    ],
)
def test_rewriting(raw, text, result):
    assert rewritten(text, raw) == result


@pytest.mark.parametrize(
    ("use", "result"), [("stored", "Xbcd"), ("prompt", "aXcX"), ("display", "abXX")]
)
def test_each_kind_has_its_own_use(use, result):
    raws = (
        script("a"),
        script("b", promptOnly=True),
        script("c", markdownOnly=True),
        script("d", promptOnly=True, markdownOnly=True),
    )
    assert rewritten("abcd", *raws, use=use) == result


def test_scripts_run_in_order_within_their_depths():
    both = rewriter(script("a", "b", minDepth=1, maxDepth="2"), script("b", "c", minDepth=2))
    passages = [Passage("a", Placement.AI, depth) for depth in (None, -1, 0, 1, 2, 3)]

    assert "".join(both.rewrite(passages, "stored")) == "caabca"


def test_a_later_turn_reuses_only_what_cannot_have_changed(calls):
    steady, counting = script("kept", "{{char}}"), script("kept", "{{incvar::n}}")

    assert [rewritten("kept", steady), rewritten("kept", steady)] == ["Oda", "Oda"]
    assert len(calls) == 1
    assert rewritten("kept", steady, char="Ulf") == "Ulf"
    assert [rewritten("kept", counting, variables={"n": n}) for n in (1, 5)] == ["2", "6"]


def test_a_runaway_is_skipped_and_named_and_costs_little_again(monkeypatch, calls):
    monkeypatch.setattr(scripts_rewriting, "TEXT_SECONDS", 0.05)
    raws, text = (script("/(a+)+$/"), script("!", "?")), "a" * 50 + "!"

    for _ in range(2):
        turn = rewriter(*raws, chat_seed="stuck")
        assert turn.rewrite([Passage(text, Placement.AI)], "stored") == ["a" * 50 + "?"]
        assert turn.stopped == ["/(a+)+$/"]
    assert rewritten("!a", *raws, chat_seed="other") == "?X"

    assert calls[::2] == [0.05, scripts_rewriting.RETRY_SECONDS, 0.05]


def test_scripts_cannot_grow_a_text_without_end():
    turn = rewriter(*[script("/.+/", "$0" * 200)] * 4)

    assert turn.rewrite([Passage("a", Placement.AI)], "stored") == ["a" * 200**2]
    assert turn.stopped


def test_time_that_other_threads_use_is_not_charged(monkeypatch):
    # By this clock the first tries were cut short before the thread had had its time.
    monkeypatch.setattr("engine.lore.sandbox.time.thread_time", lambda: 0.0)
    with Sandbox("function count(n) { let i = 0; while (i < n) i++; return i; }") as sandbox:
        assert sandbox.call("count", 500_000, seconds=0.0005) == 500_000
        monkeypatch.undo()
        with pytest.raises(RanAway):
            sandbox.call("count", 500_000_000, seconds=0.0005)


def test_notes_name_what_will_not_work():
    raws = [
        script("fine"),
        script("/{{user}}/u", substituteRegex=1),
        script("/(/"),
        script("panel", "<div><script>go()</script>{{moon}}{{match}}</div>"),
        script("slash", placement=[3]),
        script("deep", minDepth="far"),
        script("/[/", disabled=True),
    ]

    notes = script_notes(parse_scripts(raws))

    expected = [
        ("not valid JavaScript", "/(/"),
        ("never run", "panel"),
        ("HTML panels", "panel"),
        ("slash commands", "slash"),
        ("`minDepth`", "deep"),
        ("Unknown macros", "moon"),
    ]
    for note, (cause, name) in zip(notes, expected, strict=True):
        assert cause in note
        assert note.endswith(f": “{name}”.")


def test_a_file_keeps_unknown_fields_and_counts_what_is_no_script():
    raw = script("a", mine=1)

    loaded = read_scripts(json.dumps([raw, 5]).encode("utf-8-sig"), "a.json")

    assert [one.raw for one in loaded.scripts] == [raw]
    assert "left out: 1" in loaded.notes[0]


@pytest.mark.parametrize(
    ("content", "cause"), [({"name": "Oda"}, "no regex script"), ([script("a")] * 1001, "limit")]
)
def test_a_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(BadFile, match=cause):
        read_scripts(json.dumps(content).encode(), "a.json")


@needs_corpus
@pytest.mark.parametrize("row", [row for row in manifest() if row["kind"] == "regex"])
def test_published_scripts_load_and_can_be_stored(row):
    loaded = read_scripts((CORPUS / row["path"]).read_bytes(), row["path"])

    assert len(loaded.scripts) == row["expected"]["regex_scripts"]
    assert parse_scripts([one.raw for one in loaded.scripts]) == loaded.scripts
    assert not any("skipped" in note for note in loaded.notes)


def test_a_name_in_quotation_marks_gets_no_second_pair():
    [note] = script_notes(parse_scripts([script("/(/", scriptName="“Dialogue”")]))
    assert note.endswith(": “Dialogue”.")
