import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import BadFile
from engine.files import (
    MAX_FILE_BYTES,
    MAX_JSON_DEPTH,
    MAX_JSON_VALUES,
    check_size,
    parse_json,
    stem,
)

awkward_text = st.text(st.sampled_from('a塔😀\0\ud83d\ude00\\"'), max_size=6)
documents = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | awkward_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(awkward_text, inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(documents)
def test_whatever_is_parsed_can_be_stored_and_read_back(document):
    parsed = parse_json(json.dumps(document).encode(), "x.json")

    stored = json.dumps(parsed, allow_nan=False, ensure_ascii=False).encode()
    assert b"\\u0000" not in stored
    assert parse_json(stored, "x.json") == parsed


def test_a_file_is_refused_by_its_size_alone():
    check_size(MAX_FILE_BYTES, "fits.png")
    with pytest.raises(BadFile, match=r"huge\.charx.*128\.1 MB.*limit is 128 MB"):
        check_size(MAX_FILE_BYTES + 1, "huge.charx")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{\n  "name": "Oda"\n  "x": 1}', "line 3, column 3"),
        (b'{"name": "Od', "line 1, column 10"),
        ('{"name": "Zoë"}'.encode("cp1252"), "not UTF-8"),
        (b"[" * (MAX_JSON_DEPTH + 1) + b"]" * (MAX_JSON_DEPTH + 1), "too deep"),
        (b"[" * 100_000, "too deep"),
        (b"[" + b"0," * MAX_JSON_VALUES + b"0]", "too big"),
        (b"9" * 5000, "digits"),
    ],
    ids=["comma", "cut", "encoding", "deep", "bottomless", "wide", "number"],
)
def test_json_that_cannot_be_read_is_refused_with_the_cause(data, cause):
    with pytest.raises(BadFile, match=cause) as refusal:
        parse_json(data, "x.json")
    assert refusal.value.remedy


@pytest.mark.parametrize(
    ("filename", "name"),
    [("Oda.png", "Oda"), ("C:\\cards\\Oda.png", "Oda"), ("a/O\0da.json", "Oda"), ("", "Unnamed")],
)
def test_a_name_from_a_file(filename, name):
    assert stem(filename) == name


@pytest.mark.parametrize(
    ("data", "slip"),
    [
        (b"```json\n{}\n```", "code fence"),
        (b"// mine\n{}", "comments"),
        (b'{"a": 1,\n}', "comma"),
        (b'{"a": [1', "ends too soon"),
    ],
)
def test_common_slips_of_hand_editing_are_named(data, slip):
    with pytest.raises(BadFile, match=slip):
        parse_json(data, "x.json")
