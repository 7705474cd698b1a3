"""Revisions of replies that are more than plain text: a cast's, a preset's, and long ones."""

import json

import pytest

from engine.errors import PlayError
from engine.play import days, swipes
from engine.play.access import table_of
from engine.play.open_turn import DayClosed
from engine.play.room import editing, revising
from engine.story import outbox
from engine.writing.revising.boxes import BOX_LENGTH
from tests.scenarios.test_preset_play import ORDER, last, use
from tests.scenarios.test_revising import edits
from tests.scenarios.test_voices import BOTH, add_bram, last_turn
from tests.support.evenings import HERE
from tests.support.list_stage import host_at
from tests.support.model_server import Script
from tests.support.presets import preset, script
from tests.support.worlds import bring_in, export_again, export_of


async def edit(game, **typed: str) -> bool:
    return await game.do(editing.edit_reply, (await last_turn(game)).node.id, typed)


async def test_one_of_a_cast_is_revised_and_the_others_keep_their_words(game):
    await add_bram(game)
    game.server.lead.will_say("Not far.", "It is deep, though.")
    await game.turn(BOTH)
    before = (await last_turn(game)).reply

    game.server.side.will_say(edits(("deep", "cold")))
    await game.do(revising.revise, "Bram minds the cold")
    await edit(game, text="Quite far.")

    after = (await last_turn(game)).reply
    assert [part.text for part in after.parts] == ["Quite far.", "It is cold, though."]
    assert (after.calls, after.audience) == (before.calls, before.audience)
    assert not any("fears deep water" in json.dumps(one) for one in game.server.side.requests[-2:])


async def test_a_presets_next_request_has_the_edit_in_the_stored_form(game):
    shown = script("/<hp>(\\d+)<\\/hp>/", "<b>HP $1</b>", [2], markdownOnly=True)
    await use(game, preset(ORDER, extensions={"regex_scripts": [shown]}))
    game.server.lead.will_say("Two coins. <hp>8</hp>")
    await game.turn()

    await edit(game, text="Ten coins. **HP 7**")
    await game.turn()

    assert "a Ten coins. <hp>7</hp>" in last(game)


async def test_a_long_reply_is_edited_a_stretch_at_a_time(game):
    text = "\n\n".join(f"第{number}段。" + "河水很急。" * 60 for number in range(50))
    await edit(game, text=text)

    first, second = (await game.do(editing.editable)).forms
    assert max(len(box.text) for box in (*first, *second)) < BOX_LENGTH
    assert not await edit(game, **{box.key: box.text for box in first})
    await edit(game, **{box.key: box.text.replace("第49段", "末段") for box in second})

    assert (await last_turn(game)).reply.text == text.replace("第49段", "末段")


async def test_a_notice_of_the_original_stays_with_its_revisions_alone(game):
    await game.turn()
    node = (await last_turn(game)).node
    async with game.engine.db.write() as tx:
        branch = (await table_of(tx, host_at(HERE))).branch
        await outbox.attach(tx, branch.id, node, "note", "Rolled 17.")
    await game.engine.show(HERE)

    await edit(game, text="One.")
    await edit(game, text="Two.")
    assert "Rolled 17." in await game.shown("note")

    await game.do(swipes.swipe)
    assert "Rolled 17." not in await game.shown("note")


async def test_a_failed_revision_leaves_the_branch_free_and_a_closed_day_is_refused(game):
    await game.turn()
    before = await last_turn(game)
    game.server.side.will(Script(status=401))
    with pytest.raises(PlayError, match="key"):
        await game.do(revising.revise, "no lamp")

    assert await last_turn(game) == before and await edit(game, text="Mine.")

    await game.do(days.end)
    await game.idle()
    with pytest.raises(DayClosed):
        await game.do(editing.editable)


async def test_a_world_with_revised_turns_is_exported_and_comes_back(game, tmp_path):
    await edit(game, text="A greeting of my own.")
    await game.turn()
    await edit(game, text="A reply of my own.", options="Row")
    await game.idle()

    await (export := await export_of(game)).save(path := tmp_path / "world")
    again = await export_again(game, await bring_in(game, path, "elsewhere"))

    for files in (export.files, again):
        told = b"".join(files.values())
        assert b"A greeting of my own." in told and b"A reply of my own." in told
