"""Who narrates for a cast: a voice with no card, or the card that the chat began with."""

from engine.cards.picture import narrator_picture
from tests.scenarios.test_cast import BRAM, cast, load, story
from tests.support.discord_sim import picture_of


async def with_bram(table):
    await load(table, BRAM)
    await cast(table, "add", card="Bram")


async def test_a_storytellers_card_goes_on_narrating_once_there_is_a_cast(table):
    await table.host.slash(table.channel, "start", card="The Long Ebb")
    face = picture_of(table.env, table.last_post())
    await with_bram(table)
    await table.ada.send(table.channel, "Bram, hello.")
    await table.ada.send(table.channel, "What do you make of the whale and the kelp?")
    await table.ada.send(table.channel, "I climb the wall.")

    assert [name for name, _ in story(table)] == ["Bram", "Bram", "The Long Ebb"]
    assert picture_of(table.env, table.last_post()) == face
    assert "One road runs out from Skerrow" in table.lead.last_prompt
    assert "Narrator\nThe Long Ebb" in await cast(table, "list")
    assert "sees everything" in await cast(table, "away", name="The Long Ebb")
    assert "narrates this story" in await cast(table, "narrator")

    await table.ada.slash(table.channel, "play whisper", to="long ebb", text="I palm the key.")
    await table.ada.send(table.channel, "I walk on.")
    assert "palm the key" in table.lead.last_prompt
    await table.ada.send(table.channel, "Bram, come.")
    assert "palm the key" not in table.lead.last_prompt


async def test_a_host_can_say_that_the_first_card_narrates_and_take_it_back(table):
    await table.start()
    await with_bram(table)
    await cast(table, "narrator", name=" ＯＤＡ ")
    await table.ada.send(table.channel, "Bram, hello.")
    await table.ada.send(table.channel, "I climb aboard.")
    await cast(table, "remove", name="Narrator")
    await table.ada.send(table.channel, "Bram, hello.")
    await table.ada.send(table.channel, "I climb out.")

    assert [name for name, _ in story(table)] == ["Bram", "Oda", "Bram", "Bram"]
    assert "Oda" in (listed := await cast(table, "list")) and "Narrator" not in listed


async def test_a_narrator_from_the_servers_defaults_speaks_too(table):
    await table.host.slash(table.channel, "settings", setting="narrator", value="The Tide")
    await table.start()
    await table.ada.send(table.channel, "Oda, my boat is the Heron.")
    await table.ada.send(table.channel, "I climb aboard.")

    assert [name for name, _ in story(table)] == ["Oda", "The Tide"]
    assert picture_of(table.env, table.last_post()) == narrator_picture()


async def test_no_one_shares_the_narrators_name(table):
    await table.start()
    await with_bram(table)
    await cast(table, "narrator", name="Ada")
    await table.ada.send(table.channel, "I climb aboard.")
    assert "Ada (2): I climb aboard." in table.lead.last_prompt

    await table.host.slash(table.channel, "settings", setting="narrator", value="Bram")
    await table.ada.send(table.channel, "I climb out.")
    assert story(table)[-1][0] == "Bram (2)"
