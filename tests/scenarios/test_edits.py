"""Editing or deleting a message changes what the model sees from then on."""

from tests.support.discord_sim import overlapping, purge, until
from tests.support.model_server import Script
from tests.support.play import GREETING, heard, offering, pausing, press, story


async def test_edits_and_deletions_hold_after_a_restart_and_on_every_branch(table):
    await table.start()
    ada, channel = table.ada, table.channel
    weapon = await ada.send(channel, "I draw my sword.")
    secret = await ada.send(channel, "My name is Rumpel.")
    await ada.slash(channel, "branch", name="aside")
    await table.restart_bot()

    await ada.edit(weapon, "I draw my bow. ((oops))")
    await ada.delete(secret)
    assert len(table.lead.requests) == 2, "an edit is not a turn"
    await table.restart_bot()

    for place in (channel, *channel.threads):
        await ada.send(place, "Onward.")
        assert "Ada: I draw my bow.\n" in table.lead.last_prompt
        assert not any(word in table.lead.last_prompt for word in ("sword", "Rumpel", "oops"))


async def test_a_purge_takes_every_message_out(table):
    table.server.alternating_roles = True
    await table.start()
    spam = [await table.bob.send(table.channel, f"Buy eels {n}") for n in range(2)]
    await purge(table.env, *spam)
    await table.ada.send(table.channel, "Onward.")

    assert "Buy eels" not in table.lead.last_prompt
    assert story(table)[-1] == "This is reply number 3."


async def test_a_swipe_answers_the_message_as_edited(table):
    await table.start()
    message = await table.ada.send(table.channel, "I draw my sword.")
    await table.ada.edit(message, "I draw my bow.")
    await table.ada.slash(table.channel, "swipe")

    assert "my bow" in table.lead.last_prompt
    assert "sword" not in table.lead.last_prompt


async def test_a_message_that_waits_its_turn_can_be_edited_or_taken_back(table):
    await table.start()
    async with pausing(table, "Oda looks up. ", "She waits.") as reply:
        await table.ada.send(table.channel, "Hello?")
        await until(reply.held.is_set)
        await table.bob.delete(await table.bob.send(table.channel, "Wrong channel."))
        await table.ada.edit(await table.ada.send(table.channel, "I sing."), "I hum.")
        await heard(table, "I hum.")

    assert "Ada: I hum." in table.lead.last_prompt
    assert "Wrong channel" not in table.lead.last_prompt
    assert len(table.lead.requests) == 2


async def test_a_message_deleted_in_the_instant_it_was_sent_is_not_remembered(table):
    await table.start()
    with overlapping(table.env):
        slip = await table.ada.send(table.channel, "My name is Rumpel.", reply_to=table.last_post())
        await table.ada.delete(slip)
    await table.env.settle()
    await table.ada.send(table.channel, "Onward.")

    assert "Rumpel" not in table.lead.last_prompt


async def test_deleting_a_message_that_failed_clears_the_failure_away(table):
    await table.start()
    table.lead.will(Script(status=500))
    message = await table.ada.send(table.channel, "Hello?")
    await table.ada.delete(message)

    assert table.texts() == [GREETING]
    assert offering(table, "more")


async def test_a_message_deleted_while_its_reply_fails_leaves_nothing_to_retry(table):
    await table.start()
    async with pausing(table, "Oda looks up. ") as reply:
        reply.error = "The upstream died"
        message = await table.ada.send(table.channel, "Hello?")
        await until(reply.held.is_set)
        await table.ada.delete(message)
        await heard(table, "Hello?", gone=True)

    assert table.texts() == [GREETING]


async def test_retry_answers_the_message_as_edited(table):
    await table.start()
    table.lead.will(Script(status=400, error="Flagged"))
    message = await table.ada.send(table.channel, "I curse.")
    await table.ada.edit(message, "I bless.")
    assert len(table.lead.requests) == 1

    await press(table.ada, table.last_post(), "retry")
    assert "Ada: I bless." in table.lead.last_prompt


async def test_edits_and_deletions_made_while_the_bot_was_down_count_too(table):
    await table.start()
    ada, channel = table.ada, table.channel
    await ada.send(channel, "I hail the ferry.")
    weapon = await ada.send(channel, "I draw my sword.")
    secret = await ada.send(channel, "My name is Rumpel.")
    await table.kill_bot()
    await ada.edit(weapon, "I draw my bow.")
    await ada.delete(secret)
    await table.start_bot()
    await ada.send(channel, "Onward.")

    assert "I hail the ferry." in table.lead.last_prompt
    assert "I draw my bow." in table.lead.last_prompt
    assert "Rumpel" not in table.lead.last_prompt
