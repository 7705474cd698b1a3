import codecs
from datetime import UTC, datetime

import pytest

from engine.errors import BadFile
from engine.tavern import chat_file
from engine.tavern.chat_dates import read_date
from engine.tavern.chat_file import read_chat
from tests.support.corpus import CORPUS, manifest, needs_corpus
from tests.support.tavern_chats import HEADER, jsonl, oda, wren

EVENING = datetime(2024, 3, 5, 21, 7, tzinfo=UTC).timestamp()


def read(*lines):
    return read_chat(jsonl(*lines), "a.jsonl")


@needs_corpus
def test_the_corpus_gives_the_manifests_counts():
    rows = [row for row in manifest() if row["kind"] == "chat"]
    assert rows
    for row in rows:
        loaded = read_chat((CORPUS / row["path"]).read_bytes(), row["path"])
        assert (loaded.counts, loaded.notes) == (row["expected"], ())
        assert loaded.character_name not in ("", "unused")
        assert all(one.sent_at for one in loaded.chat.messages)


@pytest.mark.parametrize(
    ("fields", "texts", "chosen"),
    [
        ({"swipes": ["A", "B"], "swipe_id": 0}, ["A", "B"], 0),
        ({"swipes": ["A", "A"], "swipe_id": 1}, ["A", "A"], 1),
        ({"swipes": ["B", "A"], "swipe_id": "1"}, ["B", "A"], 1),
        ({"swipes": ["B", "before an edit"], "swipe_id": 1}, ["B", "A"], 1),
        ({"swipes": ["B", "A", "C"]}, ["B", "A", "C"], 1),
        ({"swipes": ["B", "C"], "swipe_id": 2}, ["B", "C", "A"], 2),
        ({"swipes": [None, "A"], "swipe_id": 1, "swipe_info": [None]}, ["", "A"], 1),
        ({"swipes": []}, ["A"], 0),
    ],
)
def test_the_swipe_that_was_showing_is_the_chosen_one(fields, texts, chosen):
    (message,) = read(oda("A", **fields)).chat.messages
    assert ([one.text for one in message.swipes], message.chosen) == (texts, chosen)


@pytest.mark.parametrize(
    ("written", "seconds"),
    [
        (int(EVENING * 1000) + 250, 0.25),
        (str(int(EVENING * 1000)), 0),
        (int(EVENING), 0),
        ("2024-3-5 @21h 07m 09s 250ms", 9.25),
        ("2024-03-05@21h07m09s", 9),
        ("2024-03-05T21:07:09.250Z", 9.25),
        ("2024-03-05T23:07:00+02:00", 0),
        ("March 5, 2024 9:07pm", 0),
        (" march 5, 2024  9:07 PM", 0),
    ],
)
def test_every_style_of_date_is_read(written, seconds):
    assert read_date(written) == EVENING + seconds


@pytest.mark.parametrize("written", ["soon", "2024-13-40@99h00m00s", "0001-01-01", 10**400, True])
def test_what_is_no_date_is_reported(written):
    loaded = read(oda("A", send_date=written))
    assert loaded.chat.messages[0].sent_at is None
    assert "dates cannot be read" in loaded.notes[0]


def test_names_come_from_the_messages_where_the_header_has_none():
    notice = oda("Welcome", name="SillyTavern System", is_system=True)
    for header in ([HEADER], []):
        chat = read(*header, notice, oda("A"), wren("B"), wren("C", name="Wren the Bold")).chat
        assert (chat.character_name, chat.user_name) == ("Oda", "Wren the Bold")
        assert [one.position for one in chat.messages] == [0, 1, 2, 3]
    chat = read({"user_name": "Ada", "character_name": "Old Oda"}, oda("A")).chat
    assert (chat.character_name, chat.user_name) == ("Old Oda", "Ada")


def test_a_file_as_people_save_it_reads_the_same():
    clean = jsonl(HEADER, oda("One\u2028line, 一行"), wren("B"))
    for ending in (b"\r\n", b"\r", b"\n \n\n"):
        saved = codecs.BOM_UTF8 + b"\n" + clean.replace(b"\n", ending) + ending
        assert read_chat(saved, "a.jsonl") == read_chat(clean, "a.jsonl")
    (typed,) = read({"Name": "Wren", "Is_User": "true", "MES": 42}).chat.messages
    assert (typed.name, typed.role, typed.text) == ("Wren", "user", "42")


@pytest.mark.parametrize(
    ("data", "refusal"),
    [
        (jsonl(HEADER, oda("A")) + b'\r\n\r\n{"mes": "cut', "line 4, column 9 (the line ends too"),
        (jsonl(HEADER, oda("A"), {"name": "Oda"}), "Line 3 of “a.jsonl” is not a message"),
        (jsonl(HEADER, oda("A"), HEADER), "header of another chat at line 3"),
        (jsonl(HEADER) + b"\n" + b"[" * 99 + b"]" * 99, "Line 2 of “a.jsonl” is nested too deep"),
        (jsonl({"speaker": "Oda", "text": "A"}), "is not a SillyTavern chat"),
        (jsonl(oda("é")).decode().encode("cp1252"), "not UTF-8"),
        (b'[\n{"mes": "A"}\n]', "is a JSON list"),
        (b" \n", "is empty"),
        (jsonl(oda("A", swipes=["A"] * 2001)), "more than 2,000 swipes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_line_and_the_cause(data, refusal):
    with pytest.raises(BadFile) as refused:
        read_chat(data, "a.jsonl")
    assert refusal in refused.value.problem


@pytest.mark.parametrize(
    ("limit", "refusal"), [("MAX_MESSAGES", "too long"), ("MAX_CHAT_BYTES", "too big")]
)
def test_a_chat_past_a_limit_is_refused_before_the_rest_is_read(monkeypatch, limit, refusal):
    monkeypatch.setattr(chat_file, limit, 2)
    with pytest.raises(BadFile, match=refusal):
        read_chat(jsonl(oda("A"), wren("B"), oda("C")) + b"\nbroken", "a.jsonl")


def test_what_will_not_work_here_is_reported():
    notes = read(
        {"chat_metadata": {"world_info": "River", "scenario": "Night"}},
        oda("<b>Hello</b>"),
        wren("A picture.", extra={"image": "user/images/a.png"}),
        oda("Aside", is_system=True),
        oda("Again", name="ODA", extra={"memory": "They met."}),
        oda("Ahoy", name="Bram", swipes="Ahoy"),
    ).notes
    wanted = [
        "Hidden",
        "“ODA”, “Bram”.",
        "HTML",
        "pictures or files",
        "Summarize",
        "“River”",
        "scenario",
        "swipes",
    ]
    assert [word for word, note in zip(wanted, notes, strict=True) if word in note] == wanted
