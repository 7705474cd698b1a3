"""The requests that were recorded from SillyTavern, as `greenroom prompt` and play build them."""

import json

import pytest
from typer.testing import CliRunner

from bot.cli.app import app
from engine.lore.settings import chosen_in_tavern
from engine.play import cards, chats, impersonating, lorebooks, presets, swipes
from engine.play.chat_export import export_here
from engine.play.chat_import import import_chat
from engine.play.personas import set_persona
from engine.play.playing import say
from engine.play.preset_library import load_preset
from engine.story.chats import change_chat
from engine.tavern.chat_file import read_chat
from engine.tavern.options import AuthorNote, PersonaPlace
from tests.support.corpus import SHARED
from tests.support.list_stage import ListStage, host_at
from tests.support.model_server import ModelServer, Script
from tests.support.table import make_config

CASES = sorted(path.parent for path in SHARED.glob("conformance/sillytavern/*/case.json"))
WITH_OUR_MAIN_PROMPT = "03-order-only-100000"

pytestmark = pytest.mark.skipif(not CASES, reason="the recorded cases are not in ../shared")
each_case = pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)


def read(folder, name):
    path = folder / f"{name}.json"
    return json.loads(path.read_bytes()) if path.exists() else {}


def check_request(folder, body):
    expected = read(folder, "expected")
    if folder.name == WITH_OUR_MAIN_PROMPT:
        assert body["messages"][0]["content"].strip()
        expected["messages"][0]["content"] = body["messages"][0]["content"]
    assert body == expected


@each_case
def test_the_command_prints_what_was_recorded(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check_request(folder, json.loads(CliRunner().invoke(app, ["prompt", str(folder)]).stdout))
    after = json.loads(CliRunner().invoke(app, ["prompt", str(folder), "--after"]).stdout)
    expected = read(folder, "expected_after")
    assert {name: after.get(name) for name in expected} == expected


@each_case
async def test_play_sends_and_stores_what_was_recorded(folder, tmp_path, logs):
    case, seat = read(folder, "case"), host_at("channel")
    with ModelServer() as server:
        engine = await ListStage().start_engine(make_config(tmp_path, server))
        try:
            await set_up(engine, seat, folder, case)
            server.lead.will(
                Script(case.get("reply", "Aye."), reasoning=case.get("reply_reasoning", ""))
            )
            await {
                "normal": lambda: say(engine, seat, case["input"]),
                "swipe": lambda: swipes.swipe(engine, seat),
                "continue": lambda: swipes.continue_reply(engine, seat),
                "impersonate": lambda: impersonating.impersonate(engine, seat),
            }[case.get("generation_type", "normal")]()
            await engine.idle()
            exported = await export_here(engine, seat)
        finally:
            await engine.close()
    (body,) = server.lead.requests
    assert body.pop("model") == "lead"
    check_request(folder, body)
    header, *_, said, reply = map(json.loads, exported.data.splitlines())
    stored = {
        "variables": header["chat_metadata"].get("variables"),
        "stored_input": said["mes"],
        "stored_reply": reply["mes"],
        "stored_reasoning": reply.get("extra", {}).get("reasoning"),
    }
    expected = {k: v for k, v in read(folder, "expected_after").items() if k in stored}
    assert {name: stored[name] for name in expected} == expected


async def set_up(engine, seat, folder, case):
    sheet = await cards.load_card(engine, seat, (folder / "card.json").read_bytes(), "card.json")
    names = {"user": case["user_name"], "assistant": sheet.card.name}
    lines = [
        {"user_name": names["user"], "chat_metadata": {"variables": case.get("variables", {})}}
    ]
    lines += [
        {"name": names[one["role"]], "is_user": one["role"] == "user", "mes": one["content"]}
        for one in case["history"]
    ]
    file = read_chat("\n".join(map(json.dumps, lines)).encode(), "chat.jsonl")
    chat = (await import_chat(engine, seat, file, sheet.stored, name="Case")).chat
    async with engine.db.write() as tx:
        scan = chosen_in_tavern(case["world_info_settings"])
        await change_chat(tx, chat.id, settings={"lore_scan": scan})
    await chats.resume(engine, seat, "Case")
    await set_persona(engine, seat, case["user_name"], case["persona_description"])
    if (book := folder / "lorebook.json").exists():
        opened, _ = await lorebooks.load_lorebook(engine, seat, book.read_bytes(), "Lore.json")
        await lorebooks.attach(engine, seat, opened.book.id)
    await load_preset(engine, seat, (folder / "preset.json").read_bytes(), "Preset.json")
    await presets.use_preset(engine, seat, "Preset")
    options = {
        "extras": False,
        "note": AuthorNote.from_tavern(case.get("author_note")),
        "persona": PersonaPlace.from_tavern(case.get("persona_position")),
    }
    await presets.change_options(engine, seat, lambda _: options)
    await engine.idle()
