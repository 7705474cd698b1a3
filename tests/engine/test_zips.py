import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import zips
from engine.errors import BadFile
from engine.files import MEGABYTE
from engine.zips import open_zip
from tests.support.files import zip_of


def contents(source):
    with open_zip(source, "x.zip") as members:
        return {member.path: member.read() for member in members}


def claiming(size):
    """A zip whose list of members gives this size for the one file in it."""
    data = bytearray(zip_of({"a": b"row" * 100}))
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, size)
    return bytes(data)


def test_files_are_read_from_bytes_or_a_path_with_plain_slashes(tmp_path):
    data = zip_of({"worlds/": b"", "worlds\\a.json": b"1", "./b": b"2"})
    (tmp_path / "x.zip").write_bytes(data)

    assert contents(data) == contents(tmp_path / "x.zip") == {"worlds/a.json": b"1", "b": b"2"}


@pytest.mark.parametrize("path", ["../a", "a/../../b", "/a", "C:\\a"])
def test_a_path_out_of_the_zip_refuses_it(path):
    with pytest.raises(BadFile, match="leads out"):
        contents(zip_of({path: b""}))


def test_a_zip_past_a_limit_is_refused_before_anything_is_unpacked(monkeypatch):
    with pytest.raises(BadFile, match="300 MB, over 200 times its own size"):
        contents(claiming(300 * MEGABYTE))
    with pytest.raises(BadFile, match="“a” is too big: 129 MB"):
        contents(claiming(129 * MEGABYTE))
    monkeypatch.setattr(zips, "MAX_MEMBERS", 2)
    with pytest.raises(BadFile, match="over 2 files"):
        contents(zip_of(dict.fromkeys("abc", b"")))


def test_a_member_that_is_bigger_than_it_claims_is_damaged():
    with pytest.raises(BadFile, match="“a” is damaged"):
        contents(claiming(10))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(0, 130), st.binary(max_size=4), st.integers(0, 4))
def test_a_damaged_zip_is_read_or_refused(at, inserted, removed):
    data = zip_of({"a.json": b"row" * 9})
    try:
        found = contents(data[:at] + inserted + data[at + removed :])
    except BadFile as refusal:
        assert "“" in refusal.problem
    else:
        assert set(found.values()) <= {b"row" * 9, b""}


def test_names_are_utf8_whether_or_not_the_zip_says_so():
    data = zip_of({"####.json": b"1"})

    assert contents(data.replace(b"####", "沼a".encode())) == {"沼a.json": b"1"}
    with pytest.raises(BadFile, match=r"not UTF-8.*Unpack"):
        contents(data.replace(b"####", "沼地".encode("gbk")))
