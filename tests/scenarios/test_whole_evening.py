from tests.support.table import labels, patch, said

BELL = {"player": "Ada", "item": "silver bell", "count": 1}


async def test_an_evening_of_play_survives_restarts(table):
    ada, channel = table.ada, table.channel
    await table.start()
    assert table.last_post().author.name == "Oda"
    assert table.last_post().content == '*Oda leans on her oar.* "Crossing, Hana?"'

    table.lead.will_say("A bell glints in the mud.\n<options>\nPay with it\nKeep it\n</options>")
    table.scribe.will_say(patch({"op": "gain_item", **BELL}))
    await ada.send(channel, "I search the bank.")
    assert labels(table.last_post())[:3] == ["Pay with it", "Keep it", "Something else…"]
    assert "Saved turn 1" in said(await ada.slash(channel, "save", name="the bank"))
    await table.restart_bot()

    table.lead.will_say("Oda pockets the bell.")
    table.scribe.will_say(patch({"op": "lose_item", **BELL}))
    await ada.click(table.last_post(), label="Pay with it")
    assert table.texts()[-2:] == ["**Ada** chose: Pay with it", "Oda pockets the bell."]
    assert "Silver wakes the eels." in table.lead.last_prompt
    assert "silver bell" not in await table.state()

    table.lead.will_say("Oda hands it back.")
    await ada.slash(channel, "swipe", note="She refuses it")
    assert table.texts()[-2:] == ["**Ada** chose: Pay with it", "Oda hands it back."]
    assert "silver bell" in await table.state()
    await ada.click(table.last_post(), label="◀")
    assert table.texts()[-1] == "Oda pockets the bell."

    await ada.slash(channel, "branch", name="paid")
    (thread,) = channel.threads
    await ada.slash(channel, "rollback")
    await table.restart_bot()
    assert table.texts()[1] == "A bell glints in the mud."
    assert labels(table.last_post()) == ["Undo"]
    assert len(table.posts()) == 3

    await ada.send(channel, "I keep it.")
    assert "pockets" not in table.lead.last_prompt
    assert "silver bell" in await table.state()
    await ada.send(thread, "I step aboard.")
    assert "pockets" in table.lead.last_prompt
    assert "I keep it." not in table.lead.last_prompt
    assert "silver bell" not in await table.state(thread)

    await table.host.slash(thread, "load", name="The Bank")
    assert "silver bell" in await table.state(thread)
