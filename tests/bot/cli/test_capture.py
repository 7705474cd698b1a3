import json

import aiohttp
import openai
import pytest

from bot.cli.capture import MODEL, listening
from bot.cli.request_diff import diff_requests, read_body
from engine.errors import BadFile, PlayError

MESSAGES = [{"role": "user", "content": "茶?"}]


async def test_each_request_is_saved_without_keys_and_answered(tmp_path):
    (tmp_path / "request-001.json").write_text("earlier")
    async with (
        listening(tmp_path, port=0, say=print) as url,
        openai.AsyncOpenAI(base_url=url, api_key="sk-hidden") as client,
    ):
        assert url.startswith("http://127.0.0.1:")
        assert [model.id async for model in client.models.list()] == [MODEL]
        create = client.chat.completions.create
        whole = await create(
            model="m", messages=MESSAGES, max_tokens=9, extra_body={"api_key": "sk-hidden"}
        )
        stream = await create(model="m", messages=MESSAGES, stream=True)
        pieces = [chunk.choices[0].delta.content or "" async for chunk in stream]

    assert whole.choices[0].message.content == "Saved as request-002.json."
    assert "".join(pieces) == "Saved as request-003.json."
    assert (tmp_path / "request-001.json").read_text() == "earlier"
    saved = read_body(tmp_path / "request-002.json")
    assert saved == {"model": "m", "messages": MESSAGES, "max_tokens": 9}


@pytest.mark.parametrize(
    ("data", "headers", "cause"),
    [
        ("{", {}, "not valid JSON"),
        ('{"prompt": "x"}', {}, "`messages`"),
        ('{"messages": []}', {"Origin": "null"}, "web pages"),
    ],
)
async def test_what_is_no_request_is_refused(tmp_path, data, headers, cause):
    async with (
        listening(tmp_path, port=0, say=print) as url,
        aiohttp.ClientSession() as session,
        session.post(
            url.removesuffix("v1") + "chat/completions", data=data, headers=headers
        ) as got,
    ):
        assert cause in (await got.json())["error"]["message"]
    assert not list(tmp_path.iterdir())


async def test_a_port_in_use_is_named(tmp_path):
    async with listening(tmp_path, port=0, say=print) as url:
        port = int(url.removesuffix("/v1").rpartition(":")[2])
        with pytest.raises(PlayError, match=f"Port {port} cannot be used"):
            async with listening(tmp_path, port=port, say=print):
                pass


def body(*texts, **fields):
    return {"messages": [{"role": "user", "content": text} for text in texts], **fields}


def test_requests_match_whatever_their_model_and_their_spelling_of_numbers():
    assert diff_requests(body("a", model="x", top_p=1), body("a", model="y", top_p=1.0)) == []


def test_fields_are_compared_one_by_one():
    assert diff_requests(body(n=1, stream=False), body(stream=0, stop=["x"])) == [
        "n: ours 1, theirs has none",
        "stream: ours false, theirs 0",
        'stop: ours has none, theirs ["x"]',
    ]


def test_an_inserted_message_is_one_difference():
    assert diff_requests(body("a", "b", "a"), body("a", "new", "b", "a")) == [
        'Message 2 is only in theirs: user "new"'
    ]


def test_a_changed_message_is_paired_with_its_like():
    added, changed = diff_requests(body("Rain falls.", "Pour the tea."), body("Pour the tea!"))

    assert added == 'Message 1 is only in ours: user "Rain falls."'
    assert changed.startswith("Message 2 (their 1) differs")


def test_the_place_in_a_long_text_is_shown_with_its_white_space():
    before = "line\n" * 50 + "x" * 500

    [found] = diff_requests(body(before + " \nend"), body(before + "\u200b\r\nend"))

    assert "line 51, character 501" in found
    assert 'x·\\nend"' in found
    assert 'x\\u200b\\r\\nend"' in found
    assert len(found) < 250


@pytest.mark.parametrize(("ours", "theirs"), [("a", "a\n"), ("a\n", "a"), ("", "\n"), ("\na", "a")])
def test_a_lone_line_break_is_a_difference(ours, theirs):
    [found] = diff_requests(body(ours), body(theirs))

    assert "\\n" in found


def test_a_body_is_read_as_people_save_it(tmp_path):
    path = tmp_path / "body.json"
    path.write_text(json.dumps(body("a"), indent=1), encoding="utf-8-sig", newline="\r\n")
    assert read_body(path) == body("a")

    path.write_text("[]")
    with pytest.raises(BadFile, match="not a chat request"):
        read_body(path)
