"""Players can look back on every turn, whoever of the cast missed it, but on no one's whisper."""

import io
import json
import zipfile

import pytest

from tests.support.echoing import echo_everything, secrets_in
from tests.support.model_server import prompt_of
from tests.support.panels import load_card
from tests.support.table import answer, said, text_of

OPEN, WHISPER, ANSWER = "zq1x", "zq2x", "zq3x"
FOR_ALL = {
    "state": {},
    "play recap": {"whole": True},
    "day show": {"n": 1},
    "day diary": {"n": 1, "player": "Ada"},
    "day timeline": {},
    "chat memory search": {"words": f"gold {OPEN} {WHISPER}"},
}
FOR_HOSTS = [("inspect", {}), ("chat export", {}), ("chat export", {"format": "tavern"})]


def thinking_aloud(body) -> str:
    return f"<think>I know of {' '.join(secrets_in(prompt_of(body)))}.</think>Oda nods."


def all_of(table, result) -> str:
    """With its controls and its files."""
    texts = [said(result), json.dumps(answer(result).components)]
    for file in answer(result).attachments:
        data = table.env.backend.cdn.get(file.url)
        if file.filename.endswith(".zip"):
            with zipfile.ZipFile(io.BytesIO(data)) as files:
                data = b"\n".join(map(files.read, files.namelist()))
        texts.append(data.decode(errors="replace"))
    return "\n".join(texts)


@pytest.mark.parametrize("cast", [False, True])
async def test_every_view_has_what_was_played_and_none_has_a_whisper(table, cast):
    ada, host, channel = table.ada, table.host, table.channel
    await table.start()
    if cast:
        await load_card(table, "Bram")
        await host.slash(channel, "chat cast add", card="Bram")
        await host.slash(channel, "chat cast away", name="Bram")
    echo_everything(table.server)
    table.lead.default = thinking_aloud
    table.lead.will_say(f"I will keep {ANSWER}.")
    await ada.slash(channel, "play whisper", to="Oda", text=f"The gold is in the {WHISPER}.")
    await ada.send(channel, f"Oda, the gold is in the {OPEN}.")
    await host.slash(channel, "day end")
    await ada.send(channel, "Oda, good morning.")
    assert {OPEN, WHISPER, ANSWER} <= {*secrets_in(table.lead.last_prompt)}

    views = [(who, *view) for who in (table.bob, host) for view in FOR_ALL.items()]
    for who, command, options in (*views, *((host, *view) for view in FOR_HOSTS)):
        shown = all_of(table, await who.slash(channel, command, **options))
        shown = shown.replace(options.get("words", "\0"), "")
        assert secrets_in(shown) == [OPEN], (command, shown)
    public = [text_of(post) for post in table.posts() if not post.flags.ephemeral]
    (evening,) = (text for text in public if "Day 1" in text)
    assert secrets_in(evening) == secrets_in(" ".join(public)) == [OPEN]
