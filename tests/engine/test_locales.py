"""Messages, and the catalogues that they are translated by."""

import ast
import copy
import re

import pytest

from engine import locales
from engine.amounts import duration_label, read_duration
from engine.errors import PlayError
from engine.locales import all_of, catalogues, english, retold, sentences, speaking, tr, trn
from engine.locales.catalogues import placeholders
from engine.names import pick
from tests.support import catalogues as extracted
from tests.support.catalogues import MARKS, TRANSLATED, called, calls_in, marking_files, tree_of
from tests.support.unmarked import unmarked


def test_a_refusal_is_worded_again_for_each_reader():
    with speaking("zh_CN"), pytest.raises(PlayError) as refused:
        pick("{Od}", ["{Oda}"], of="card", remedy="")

    assert str(refused.value) == "没有名为“{Od}”的角色卡。你是指“{Oda}”吗？"
    assert refused.value.message == "There is no card called “{Od}”. Did you mean “{Oda}”?"


def test_messages_that_are_put_together_can_still_be_retold():
    turns = trn("{count:,} turn", "{count:,} turns", 1)
    text = "⚠️ " + sentences(tr("Nothing was changed."), "", all_of(["Ada", "Bo", turns]))

    with speaking("zh_CN"):
        assert retold({"lines": [text], "day": 2}) == {
            "lines": ["⚠️ 未做任何更改。Ada、Bo和1 回合"],
            "day": 2,
        }
        assert english(retold(text)) == text == "⚠️ Nothing was changed. Ada, Bo and 1 turn"
    assert type(english(text)) is type(copy.deepcopy(text)) is str


def test_a_duration_in_chinese_is_read_back():
    with speaking("zh_CN"):
        assert duration_label(90) == "1 分钟 30 秒"
        assert read_duration(duration_label(93_784)) == 93_784


def test_a_command_is_mentioned_by_both_its_names():
    with speaking("zh_CN"):
        assert locales.mention("chat resume Oda") == "`/chat resume Oda`（`/聊天 恢复`）"
        assert locales.mention("nothing") == "`/nothing`"


def test_a_faulty_translation_gives_way_to_the_english(tmp_path, monkeypatch):
    (tmp_path / "one.po").write_text(
        'msgid "A {name}"\nmsgstr "{name.__class__}"\n\nmsgid "B {name}"\nmsgstr "{name"\n\n'
        '#, fuzzy\nmsgid "C {name}"\nmsgstr "c"\n\nmsgid "D {name}"\nmsgstr "d {name}"\n'
    )
    monkeypatch.setattr(catalogues, "path_of", lambda *_: tmp_path / "one.po")
    monkeypatch.setattr(catalogues, "_read", {})

    with speaking("zh_CN"):
        told = [tr(f"{letter} {{name}}", name="x") for letter in "ABCD"]

    assert told == ["A x", "B x", "C x", "d x"]


@pytest.mark.parametrize("locale", TRANSLATED)
@pytest.mark.parametrize("domain", ["messages", "commands"])
def test_the_catalogue_is_current_and_whole(locale, domain):
    """`python -m tests.support.catalogues` adds what is missing, for you to translate."""
    wanted, entries = getattr(extracted, domain)(), extracted.read(locale, domain)

    assert set(entries) == set(wanted)
    assert [key for key, local in entries.items() if not any(local)] == []
    for key, local in entries.items():
        source = wanted[key].plural or key[1]
        for form in [local] if isinstance(local, str) else local:
            assert placeholders(form) == placeholders(source), source
            assert _commands_in(form) == _commands_in(source), source


def _commands_in(text: str) -> list[str]:
    return sorted(re.findall(r"`/[^`]*`", text))


def test_every_message_can_be_extracted_and_is_given_its_values():
    faults = []
    for path in marking_files():
        for call in (one for one in calls_in(path) if called(one) in MARKS):
            name, given = called(call), {keyword.arg for keyword in call.keywords}
            texts = call.args[name == "trc" : 1 + (name in ("trc", "trn"))]
            built = any(isinstance(text, ast.JoinedStr | ast.BinOp) for text in texts)
            literals = [text.value for text in texts if isinstance(text, ast.Constant)]
            asked = {one for text in literals for one in placeholders(text) or ()}
            lacking = asked - given - ({"count"} if name == "trn" else set())
            if built or (lacking and None not in given and "later" not in name):
                faults.append(f"{path}:{call.lineno}")

    assert faults == []


def _at_import(node: ast.AST):
    yield node
    inner = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        inner = [node.args, *getattr(node, "decorator_list", ())]
    for child in inner:
        yield from _at_import(child)


def test_nothing_is_translated_at_import():
    assert [
        f"{path}:{node.lineno}"
        for path in marking_files()
        for node in _at_import(tree_of(path))
        if isinstance(node, ast.Call) and called(node) in ("tr", "trc", "trn")
    ] == []


def test_no_refusal_view_or_notice_is_unmarked():
    assert unmarked() == []
