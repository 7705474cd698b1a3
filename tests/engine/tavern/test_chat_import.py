"""Importing a chat, playing on, and exporting it."""

import random
from dataclasses import replace

import pytest
import sqlalchemy as sa

from engine.errors import NotAllowed
from engine.play import chats, playing, rewinding, state, swipes
from engine.play.starting import start_chat
from engine.story import branches, tables, tree, turns
from engine.story.carried import carried_at
from engine.tavern import chat_gathering, chat_line, chat_planting
from engine.tavern.chat_file import read_chat
from engine.tavern.library import chat_options, put_chat_options, put_preset, put_scripts
from engine.tavern.options import AuthorNote, ChatOptions
from engine.tavern.preset import parse_preset
from tests.support.corpus import CORPUS, needs_corpus
from tests.support.list_stage import ListStage, host_at
from tests.support.model_server import ModelServer, Script
from tests.support.table import make_config
from tests.support.tavern_chats import HEADER, bring_in, jsonl, lines_of, oda, taken_out, wren

SEAT = host_at("channel")
NARRATOR = {"name": "System", "extra": {"type": "narrator"}}


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
async def engine(tmp_path, server):
    engine = await ListStage().start_engine(make_config(tmp_path, server))
    yield engine
    await engine.close()


async def showing(engine):
    await engine.idle()
    return [one for one in await engine.stage.messages("channel") if one.kind == "reply"]


async def say(engine, text, event_id=None):
    await playing.say(engine, replace(SEAT, event_id=event_id), text)
    await engine.idle()


async def test_swipes_are_takes_and_the_chat_goes_on_from_the_chosen_ones(engine, server):
    metadata = {"variables": {"fare": "3"}, "note_prompt": "It rains.", "note_depth": 2}
    dates = [{"send_date": 1_700_000_000_000 + n * 1000} for n in range(3)]
    imported = await bring_in(
        engine,
        SEAT,
        {"chat_metadata": metadata},
        oda("Hello, Wren.", swipes=["Hello, Wren.", "Go away, {{user}}."], swipe_id=0),
        wren("One fare.", **dates[0]),
        oda("<b>Two</b>", swipes=["One", "<b>Two</b>", "Three"], swipe_id=1, swipe_info=dates),
    )
    async with engine.db.read() as tx:
        head = await tree.get_node(tx, (await branches.get_branch(tx, imported.branch_id)).head_id)
        (part,) = (await turns.read_turn(tx, head)).reply.parts
        made = sa.select(tables.nodes.c.created_at).filter_by(depth=2).order_by(tables.nodes.c.id)
        assert await tx.values(made) == [1_700_000_000, 1_700_000_001, 1_700_000_002]
        assert await tx.values(sa.select(tables.inputs.c.created_at)) == [1_700_000_000]
        assert await carried_at(tx, head) == {"variables": {"fare": "3"}}
        note = (await chat_options(tx, imported.chat.id)).note
    assert (part.text, part.stored) == ("**Two**", "<b>Two</b>")
    assert note == AuthorNote(content="It rains.", depth=2)

    await chats.resume(engine, SEAT, "Old")
    (last,) = await showing(engine)
    assert (last.text, last.controls.take, last.controls.takes) == ("**Two**", 2, 3)
    await swipes.turn_to(engine, SEAT, 1)
    await say(engine, "I pay.")
    assert "Wren: I pay." in server.lead.last_prompt and "Three" in server.lead.last_prompt
    await rewinding.roll_back(engine, SEAT, 2)
    await swipes.swipe(engine, SEAT)
    assert [one.text for one in await showing(engine)] == ["Go away, Wren."]


async def test_a_preset_sends_the_files_messages_without_the_hidden_ones(engine, server):
    imported = await bring_in(
        engine,
        SEAT,
        wren("First."),
        wren("Second.\r\n"),
        oda("<i>Third.</i>"),
        oda("Hidden.", is_system=True),
        oda("Fourth.", name="Bram"),
        oda("Fifth.", **NARRATOR),
        wren("Hidden too.", is_system=True),
        oda(""),
        wren("Sixth."),
    )
    history = {"identifier": "chatHistory", "marker": True, "enabled": True}
    order = [{"character_id": 100001, "order": [history]}]
    preset = parse_preset({"prompts": [history], "prompt_order": order}, name="Bare")
    async with engine.db.write() as tx:
        stored = await put_preset(tx, "server", preset)
        await put_chat_options(tx, imported.chat.id, ChatOptions(preset_id=stored.id, extras=False))
    await chats.resume(engine, SEAT, "Old")
    await engine.idle()
    assert "no reply yet" in imported.notes[-1] and not server.lead.requests
    await playing.retry(engine, SEAT)
    await engine.idle()
    sent = [(one["role"], one["content"].strip()) for one in server.lead.requests[0]["messages"]]
    first = sent.index(("user", "First."))
    assert sent[first : first + 6] == [
        ("user", "First."),
        ("user", "Second."),
        ("assistant", "<i>Third.</i>"),
        ("assistant", "Fourth."),
        ("system", "Fifth."),
        ("user", "Sixth."),
    ]
    assert "Hidden" not in server.lead.last_prompt


async def test_the_last_reply_is_shown_by_display_scripts_and_its_mvu_values_hold(engine):
    script = {"findRegex": "/\\[hp:(\\d+)]/", "replaceString": "♥ $1", "placement": [2]}
    async with engine.db.write() as tx:
        await put_scripts(tx, "server", [script | {"scriptName": "HP", "markdownOnly": True}])
    saved = [{"stat_data": {"Oda": {"hp": hp}}} for hp in (9, 7)]
    last = oda("<think>Hm.</think>Ouch. [hp:7]", swipes=["", ""], swipe_id=1, variables=saved)
    await bring_in(engine, SEAT, oda("Fare?"), wren("I strike."), last)
    await chats.resume(engine, SEAT, "Old")
    assert [one.text for one in await showing(engine)] == ["Ouch. ♥ 7"]
    assert (await state.show_state(engine, SEAT)).state.values["Oda.hp"].text == "7"


async def test_an_import_is_for_admins_and_is_whole_or_nothing(engine, monkeypatch):
    with pytest.raises(NotAllowed):
        await bring_in(engine, replace(SEAT, manages_server=False), oda("A"))
    listed = []

    async def fail_after_writing(self, db, run=chat_planting.Planting.run):
        await run(self, db)
        listed.extend(await chats.chat_names(engine, SEAT))
        raise OSError("The disk is full.")

    monkeypatch.setattr(chat_planting.Planting, "run", fail_after_writing)
    with pytest.raises(OSError, match="full"):
        await bring_in(engine, SEAT, oda("A"), wren("B"), oda("C"))
    async with engine.db.read() as tx:
        assert not (listed or await tx.rows(tables.nodes.select()))


@needs_corpus
async def test_the_corpus_comes_out_as_it_went_in(engine):
    paths = sorted((CORPUS / "chats").glob("*.jsonl"))
    assert paths
    for path in paths:
        lines = lines_of(path.read_bytes())
        await bring_in(engine, SEAT, *lines, name=path.stem)
        assert await taken_out(engine, path.stem) == lines


def any_message(chance: random.Random) -> dict:
    texts = ["", " ", "Hello.", "<p>Hi</p>", "{{user}}\r\n雨\u2028", "a " * 900]
    message = chance.choice([oda, wren])(chance.choice(texts))
    if chance.random() < 0.4:
        listed = chance.choices(texts, k=chance.randrange(4))
        message |= {"swipes": listed, "swipe_id": chance.randrange(-1, 4)}
    extras = [
        NARRATOR,
        {"is_system": True},
        {"name": "Bram"},
        {"send_date": chance.choice([1.7e12, "May 1, 2024 3:00pm", "never"])},
        {"swipe_info": [{"extra": {"reasoning": "Hm."}}, None]},
        {"plug-in": {"n": [1.5, None]}},
    ]
    for extra in extras:
        message |= extra if chance.random() < 0.2 else {}
    return message


async def test_any_chat_comes_out_as_it_went_in_and_its_line_is_what_was_not_hidden(
    engine, monkeypatch
):
    monkeypatch.setattr(chat_planting, "_MESSAGES_AT_ONCE", 9)
    monkeypatch.setattr(chat_gathering, "_AT_ONCE", 7)
    monkeypatch.setattr(chat_line, "MAX_INPUTS", 2)
    for seed in range(7):
        chance = random.Random(seed)
        metadata = {"variables": {"n": seed}, "note_prompt": "Rain.", "note_role": "1", "x": None}
        header = HEADER | {"chat_metadata": chance.choice([{}, metadata]), "own": seed}
        lines = [header, *(any_message(chance) for _ in range(seed * 5))]
        imported = await bring_in(engine, SEAT, *lines, name=str(seed))
        assert await taken_out(engine, str(seed)) == lines
        async with engine.db.read() as tx:
            branch = await branches.get_branch(tx, imported.branch_id)
            told = await turns.read_turns(tx, await tree.get_node(tx, branch.head_id), from_depth=0)
        said = [one.written for turn in told for one in (*turn.inputs, *turn.reply.parts)]
        shown = [one["mes"] for one in lines[1:] if one["mes"] and not one.get("is_system")]
        assert list(filter(None, said)) == shown[: sum(map(bool, said))]
        assert [turn.node.turn_number for turn in told] == list(range(len(told)))


async def test_an_export_follows_what_was_played_after_the_import(engine, server):
    last = oda("B", send_date="May 1, 2024 3:00pm", extra={"reasoning": "Hm."}, own=1)
    aside = oda("Aside.", is_system=True)
    imported = await bring_in(engine, SEAT, oda("A"), wren("Hi."), last, aside)
    await chats.resume(engine, SEAT, "Old")
    server.lead.will(Script("C", reasoning="Be brief."))
    await swipes.swipe(engine, SEAT)
    async with engine.db.write() as tx:
        await put_chat_options(tx, imported.chat.id, ChatOptions(note=AuthorNote(content="Rain.")))
    header, _, _, swiped, hidden = await taken_out(engine)
    assert (header["user_name"], header["chat_metadata"]["note_prompt"]) == ("Wren", "Rain.")
    assert (swiped["mes"], swiped["swipes"], swiped["swipe_id"]) == ("C", ["B", "C"], 1)
    assert [one["extra"]["reasoning"] for one in swiped["swipe_info"]] == ["Hm.", "Be brief."]
    assert swiped["swipe_info"][0]["send_date"] == last["send_date"]
    assert (swiped["extra"], swiped["own"], hidden) == ({"reasoning": "Be brief."}, 1, aside)

    await rewinding.roll_back(engine, SEAT, 1)
    assert (await taken_out(engine))[1:] == [oda("A")]


async def test_a_chat_that_began_here_is_exported_with_its_edits_and_deletions(engine, server):
    await start_chat(engine, SEAT, "Hetty", name="New")
    server.lead.will_say("One.", "Two.", "Other.")
    await say(engine, "A secret.", "first")
    await say(engine, "A tpyo.", "second")
    await swipes.swipe(engine, SEAT)
    await swipes.turn_to(engine, SEAT, -1)
    await playing.rewrite(engine, ["first"], "")
    await playing.rewrite(engine, ["second"], "A typo.")
    loaded = read_chat(jsonl(*await taken_out(engine, "New")), "new.jsonl")
    _, *messages = loaded.chat.messages
    assert [(one.name, one.role, one.text) for one in messages] == [
        ("Hetty", "character", "One."),
        ("Ada", "user", "A typo."),
        ("Hetty", "character", "Two."),
    ]
    assert [one.text for one in messages[-1].swipes] == ["Two.", "Other."]
    assert all(swipe.sent_at for one in messages for swipe in one.swipes)
    assert (loaded.character_name, loaded.notes) == ("Hetty", ())
