"""A player is erased from a story that others play on in, with models that repeat all they hear."""

import json
from dataclasses import replace

import pytest

from engine.cards.starters import stock
from engine.play import acquaintance, chats, days, playing, starting
from engine.play.privacy import erasing, requests
from engine.play.privacy.keeping import Custodian
from engine.play.room import chat_lore
from engine.play.table import promoting, rolling
from engine.play.table.whispering import whisper
from engine.privacy import erasures
from tests.support.adventures import start_adventure_in
from tests.support.authoring import rows
from tests.support.canaries import (
    NAME,
    OTHERS_SECRET,
    PLAYER,
    echo,
    found_in,
    he,
    leaks,
    play_together,
)
from tests.support.company import OPTIONS, later, seated
from tests.support.evenings import before_each_statement, held, open_evenings
from tests.support.list_stage import host_at
from tests.support.play import latest_input, offering, press
from tests.support.recapper import recapping
from tests.support.remembering import models_of, start_listening, use_a_preset
from tests.support.table import patch
from tests.support.tavern_chats import HEADER, bring_in, oda, taken_out, wren
from tests.support.worlds import export_of, unzipped


async def erase(game, server=None):
    await erasing.erase_player(game.engine, PLAYER, server)
    await game.idle()


@pytest.mark.parametrize("begin", [start_adventure_in, use_a_preset])
async def test_nothing_of_an_erased_player_is_left_and_the_story_goes_on(tmp_path, logs, begin):
    async with open_evenings(tmp_path, context_tokens=4096) as game:
        await begin(game)
        await play_together(game)
        reached = {"world_states.state", "passages.text", "call_texts.prompt"}
        assert reached | {"proxies.name", "card_drafts.body"} <= set(await leaks(game))

        start_listening(game)
        await erase(game)
        assert await leaks(game) == {}
        for file in tmp_path.glob("*.db*"):
            # His budget's counter has his id.
            assert found_in(file.read_bytes().decode("latin-1")) <= {PLAYER}

        await game.turn("What happened before?")
        await game.turn("And here?", place="aside")
        assert OTHERS_SECRET in (await game.shown("reply"))[-1]
        assert not await game.shown("failure")
        assert all(row.whole for row in await game.rows("boundaries"))
        assert not found_in(str([model.requests for model in models_of(game).values()]))
        assert not found_in(str(unzipped(await (await export_of(game)).zipped())))
        assert await leaks(game) == {}


async def test_others_names_and_settings_survive_that_the_player_was_first_to_mention(game):
    await game.do(days.schedule, "5am", "Europe/Paris", "chat")
    await game.turn("I board.")
    await he(game, playing.say, "Hello, Ada. I come from Paris.")
    game.server.lead.will_say("Ada has never seen Paris.")
    await game.turn("Where is that?")
    await he(game, rolling.roll, "2d6")

    await erase(game)
    await game.turn("I row.")

    assert "Ada has never seen …." in [row.text for row in await game.rows("reply_parts")]
    assert (await game.rows("chats"))[0].settings["time_zone"] == "Europe/Paris"
    assert not await game.shown("failure")


async def test_what_a_character_remembers_across_chats_is_exported_and_erased(game):
    echo(game)
    await game.turn("I board.")
    recapping(game.server)
    await he(game, acquaintance.switch, on=True)
    await he(game, starting.start_chat, "Oda", place="own")
    for _ in range(3):
        await he(game, playing.say, "I carry the zq1x.", place="own")
    await he(game, starting.start_chat, "Oda", place="next")
    assert "recaps.story" in await leaks(game)
    assert b"Recaps" in (await requests.export_player(game.engine.db, PLAYER, None))[0][1]

    await erase(game)

    assert await leaks(game) == {}


async def test_an_imported_chat_loses_its_importers_lines_and_their_answers(game):
    lines = [oda("Oda waits."), wren("I have lupus.", name=NAME), oda("So you are ill, zq1x.")]
    lines[-1] |= {"swipes": [lines[-1]["mes"], "Poor zq2x."], "swipe_id": 0}
    await bring_in(game.engine, host_at("old", name=NAME), HEADER, *lines)
    await he(game, chats.resume, "Old", place="old")
    await game.turn("I board.", place="old")
    assert "imported_messages.raw" in await leaks(game)

    await erase(game)

    assert await leaks(game) == {}
    left = str(await taken_out(game.engine))
    assert "Oda waits." in left and "I board." in left and not found_in(left)


async def test_their_lore_goes_and_a_card_that_was_written_from_the_chat_is_cleaned(tmp_path, logs):
    async with open_evenings(tmp_path, tools="true") as game:
        lead = game.server.lead
        lead.will_call(("lorebook_write", {"title": "Bell", "content": "The bell is cracked."}))
        await game.turn("Remember this: the bell is cracked.")
        lead.will_call(("lorebook_write", {"title": "Wren", "content": "Wren has lupus."}))
        await he(game, playing.say, "Remember this: my sister Wren has lupus.")
        lead.will_say(f'Tilly lifts a lamp. "{NAME} spoke of lupus," Tilly says.')
        game.server.side.will_say(patch({"op": "enter", "character": "Tilly"}))
        await game.turn("Who is that?")
        echo(game)
        await game.do(promoting.promote, "Tilly")
        assert {"lore_changes.content", "card_revisions.raw"} <= set(await leaks(game))

        await erase(game)

        assert await leaks(game) == {}
        assert [one.title for one in (await game.do(chat_lore.lore_here)).entries] == ["Bell"]
        assert "Tilly" in [row.name for row in await game.rows("cards")]


async def test_a_vote_goes_on_without_an_erased_players_ballot(table):
    ada, bob, zed = await seated(table, "Ada", "Bob", "Quillon", options_go="vote")
    table.lead.will_say(OPTIONS)
    await ada.send(table.channel, "I board.")
    await press(zed, offering(table, "option")[-1], "option")
    assert str(zed.id) in str([tuple(row) for row in await rows(table, "waits")])

    await erasing.erase_player(table.env.bot.engine, str(zed.id), None)
    await later(table, 0)
    for voter in (ada, bob):
        await press(voter, offering(table, "option")[-1], "option", 1)
    await later(table, 120)

    assert latest_input(table).endswith("Swim")
    left = str([tuple(row) for row in await rows(table, "waits", "outbox", "roster")])
    assert str(zed.id) not in left and NAME not in left


async def test_an_export_has_all_of_theirs_in_parts_and_nothing_of_others(game):
    await play_together(game)
    await game.do(whisper, "Between us: zq901x.", to="Oda")

    files = dict(await requests.export_player(game.engine.db, PLAYER, None, limit=4000))

    assert len(files) > 2 and all(len(data) <= 4000 for data in files.values())
    parts = [json.loads(data) for name, data in files.items() if name.endswith(".json")]
    entries = [entry for part in parts for entry in part["entries"]]
    kinds = {"messages", "personas", "whispers", "plans", "diaries", "search entries", "usage"}
    assert kinds <= {entry["kind"] for entry in entries}
    readable = b"".join(data for name, data in files.items() if name.endswith(".txt")).decode()
    for text in (readable, json.dumps(entries)):
        assert {f"zq{number}x" for number in range(1, 11)} <= found_in(text)
        assert "zq901x" not in text and "I row on" not in text


async def test_an_erasure_that_is_killed_half_way_is_finished_after_a_restart(game):
    await play_together(game)

    def die(statement):
        if statement.startswith("UPDATE reply_parts SET text=") and (
            seen.append(1) or len(seen) > 2
        ):
            raise OSError("killed")

    seen = []
    with before_each_statement(die), pytest.raises(Exception, match="killed"):
        await erase(game)
    await game.restart()
    assert await leaks(game)

    Custodian(game.engine)
    await game.later(minutes=3)
    assert await leaks(game) == {}


async def test_a_reply_that_another_process_was_writing_is_cleaned_by_the_second_look(game):
    echo(game)
    await game.turn("I board.")
    await he(game, playing.say, "I carry the zq1x.")
    other = await game.second_engine()
    async with held(game.server.lead, game.say("What does he carry?")):
        other.served.places = lambda _: False
        await erasing.erase_player(other, PLAYER, None)
    await game.idle()
    assert "reply_parts.text" in await leaks(game)

    Custodian(game.engine)
    await game.later(minutes=11)
    assert await leaks(game) == {}
    assert await game.rows("erasure_marks") == []


async def test_their_own_chat_goes_whole_but_only_in_the_server_that_they_name(game):
    echo(game)
    elsewhere = replace(host_at("far", name=NAME), servers=("other",))
    await starting.start_chat(game.engine, elsewhere, (await _starters(game, elsewhere))[0])
    await he(game, starting.start_chat, "Oda", place="own")
    await he(game, playing.say, "I carry the zq1x.", place="own")
    spent = await game.rows("budget_accounts"), len(await game.rows("model_calls"))

    await erase(game, "server")

    left = [(row.server_id, row.started_by) for row in await game.rows("chats")]
    assert left == [("server", "ada"), ("other", PLAYER)]
    assert all(found <= {NAME, PLAYER} for found in (await leaks(game)).values())
    assert (await game.rows("budget_accounts"), len(await game.rows("model_calls"))) == spent


async def _starters(game, seat):
    await stock(game.engine.db, seat.servers[0])
    return [row.name for row in await game.rows("cards") if row.server_id == seat.servers[0]]


async def test_an_erasure_is_repeated_in_an_older_database_by_its_digest_alone(game):
    echo(game)
    await game.turn("I board.")
    await he(game, playing.say, "I carry the zq1x.")
    done = erasures.Erasure("key", erasures.digest_of(PLAYER), "", 1.0, "done", None, None)
    async with game.engine.db.write() as tx:
        assert await erasures.owe_again(tx, [done, done]) == 1

    Custodian(game.engine)
    await game.later(minutes=1)
    assert await leaks(game) == {}
