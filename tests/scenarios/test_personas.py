from tests.support.panels import boxes, prompt_after
from tests.support.table import patch, said


async def test_older_lines_keep_the_older_name(table):
    await table.start()
    await table.ada.send(table.channel, "I wave.")
    await table.ada.slash(table.channel, "persona", name="Wren", description="A tall smuggler.")
    await table.restart_bot()
    prompt = await prompt_after(table, "I bow.")
    assert all(text in prompt for text in ("Ada: I wave.", "Wren: I bow.", "A tall smuggler."))
    assert any("Wren" in line and "Ada" in line for line in prompt.splitlines())
    assert "Wren" in await table.state() and "Ada" not in await table.state()


async def test_the_form_shows_the_persona_and_an_empty_name_goes_back_to_ones_own(table):
    ada = table.ada
    await table.start()
    await ada.slash(table.channel, "persona", name="Wren")
    await ada.slash(table.channel, "persona", description="{{user}} owes {{char}} a coin.")
    assert "Wren owes Oda a coin." in await prompt_after(table, "Hello.")
    await ada.slash(table.channel, "persona", description="Penniless.")
    form = await ada.slash(table.channel, "persona")
    assert boxes(form) == {"name": "Wren", "description": "Penniless."}
    assert "Ada" in said(await ada.submit_modal(form, {"name": "", "description": ""}))
    assert "Ada: Me again." in await prompt_after(table, "Me again.")


async def test_a_persona_is_for_one_chat_unless_it_is_set_everywhere(table):
    other = table.guild.create_text_channel("other")
    await table.host.slash(other, "persona", name="The Captain")
    await table.start()
    assert "The Captain" in table.last_post().content
    await table.start(channel=other)
    await table.ada.slash(table.channel, "persona", name="Wren")
    assert "Ada: Hello." in await prompt_after(table, "Hello.", other)
    await table.ada.slash(table.channel, "persona", name="Lark", everywhere=True)
    assert "Lark: Again." in await prompt_after(table, "Again.", other)


async def test_two_players_of_one_name_are_told_apart(table):
    first, second = table.member("sam1", nick="Sam"), table.member("sam2", nick="Sam")
    await table.start()
    await first.send(table.channel, "I watch.")
    table.scribe.will_say(
        patch({"op": "gain_item", "player": "Sam (2)", "item": "key", "count": 1})
    )
    await second.send(table.channel, "I take the key.")
    await table.restart_bot()
    prompt = await prompt_after(table, "Who has it?", who=first)
    assert "Sam (2): I take the key." in prompt and "Sam: Who has it?" in prompt
    assert "key" in said(await first.slash(table.channel, "state", correct="Sam (2)'s inventory"))
    assert "key" not in said(await first.slash(table.channel, "state", correct="Sam's inventory"))


async def test_a_name_that_someone_in_the_story_has_is_refused(table):
    await table.start()
    await table.bob.send(table.channel, "Hello.")
    for name in ("oda", "Bob"):
        assert "already" in said(await table.ada.slash(table.channel, "persona", name=name))
    assert "40" in said(await table.ada.slash(table.channel, "persona", name="x" * 41))
    assert "Ada: Hello." in await prompt_after(table, "Hello.")
    assert "already" not in said(await table.bob.slash(table.channel, "persona", name="BOB"))
