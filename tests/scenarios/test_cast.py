"""A cast in a Discord channel: who is in it, who is in the scene, and whose face each post has."""

import json

import pytest

from engine.cards.picture import narrator_picture
from engine.table.cast import MAX_CHARACTERS
from tests.support.company import seated, showing
from tests.support.discord_sim import picture_of
from tests.support.model_server import Script
from tests.support.panels import attached, choose, menu, set_to
from tests.support.play import pausing, press, shows
from tests.support.table import FERRYWOMAN, card_file, labels, patch, said

BRAM = {
    "name": "Bram the netmender",
    "nickname": "Bram",
    "description": "{{char}} mends nets.",
    "character_book": {
        "entries": [
            {"name": "Scar", "keys": ["scar"], "content": "An eel bit {{char}}."},
            {
                "name": "Debt",
                "keys": ["debt"],
                "content": "Nine crowns are owed.",
                "extensions": {"characterFilter": {"names": ["Bram the netmender"]}},
            },
        ]
    },
}
BOTH = "Oda, Bram, is it far?"


async def cast(table, verb, **arguments) -> str:
    return said(await table.host.slash(table.channel, f"chat cast {verb}", **arguments))


async def load(table, card):
    await table.host.slash(table.channel, "card load", file=card_file(card))


@pytest.fixture
async def duo(table):
    await table.start()
    await load(table, BRAM)
    await cast(table, "add", card="Bram")
    return table


def story(table, channel=None):
    """The posts after the greeting that are made under a character's name."""
    return [(m.author.name, m.content) for m in table.posts(channel) if m.webhook_id][1:]


async def here(table) -> str:
    return (await cast(table, "list")).partition("In the scene")[2].partition("Away")[0]


async def test_each_part_is_a_post_of_its_own_through_swipes_a_restart_and_a_rollback(duo):
    duo.lead.will_say("One mile.", "Too far.", "Ask me.", "Fine.")
    await duo.ada.send(duo.channel, BOTH)
    assert story(duo) == [("Oda", "One mile."), ("Bram", "Too far.")]
    assert [bool(labels(post)) for post in duo.posts()[-2:]] == [False, True]

    await duo.ada.slash(duo.channel, "swipe", note="Let Bram answer")
    assert story(duo) == [("Bram", "Ask me.")]

    await duo.restart_bot()
    await press(duo.ada, duo.last_post(), "take")
    assert story(duo) == [("Oda", "One mile."), ("Bram", "Too far.")]
    assert any("Bram joins the cast" in text for text in duo.texts())

    await duo.ada.slash(duo.channel, "rollback")
    assert story(duo) == []


async def test_a_restart_in_the_second_voice_leaves_one_whole_reply(duo):
    duo.lead.will_say("One mile.")
    async with pausing(duo, "Much too far. ", "Far too far."):
        await duo.ada.send(duo.channel, BOTH)
        assert "Stop" in labels(await shows(duo, "Much too far."))
        assert story(duo) == [("Oda", "One mile."), ("Bram", "Much too far.")]
        duo.lead.will_say("Two miles.", "Too far.")
        await duo.kill_bot()
        await duo.start_bot()

    assert story(duo) == [("Oda", "Two miles."), ("Bram", "Too far.")]


async def test_twenty_characters_and_a_narrator_each_keep_a_face_of_their_own(table):
    await table.start()
    names = [f"Rower{letter}" for letter in "abcdefghijklmnopqrst"]
    for name in names:
        await load(table, {"name": name, "description": "Rows."})
        refusal = await cast(table, "add", card=name)
    assert f"can have {MAX_CHARACTERS} characters" in refusal
    await cast(table, "narrator")

    everyone = ["Oda", *names[:-1]]
    for start in range(0, 20, 3):
        await table.ada.send(table.channel, f"{', '.join(everyone[start : start + 3])}, hello!")
    await table.ada.send(table.channel, "Rowera, Narrator, hello!")

    posts = [post for post in table.posts() if post.webhook_id][1:]
    assert [post.author.name for post in posts] == [*everyone, "Rowera", "Narrator"]
    faces = [picture_of(table.env, post) for post in posts]
    assert all(faces) and len(set(faces)) == 21
    assert faces[1] == faces[-2] and faces[-1] == narrator_picture()


async def test_a_reply_to_a_post_is_answered_by_its_speaker(duo):
    await duo.ada.send(duo.channel, "Bram, hello.")
    brams = duo.last_post()
    await duo.ada.send(duo.channel, "Oda, hello.")
    await duo.ada.send(duo.channel, "Say that again?", reply_to=brams)
    await duo.ada.slash(duo.channel, "swipe")

    assert [name for name, _ in story(duo)] == ["Bram", "Oda", "Bram"]


async def test_only_hosts_change_the_cast_and_names_stay_distinct(duo):
    for verb, name in (("remove", "Bram"), ("away", "Bram"), ("promote", "x"), ("narrator", "N")):
        assert "host" in said(await duo.ada.slash(duo.channel, f"chat cast {verb}", name=name))
    assert "Bram" in said(await duo.ada.slash(duo.channel, "chat cast list"))
    assert "already in the cast" in await cast(duo, "add", card="Bram the netmender")
    assert "already called" in await cast(duo, "narrator", name="bram")
    await cast(duo, "remove", name="Oda")
    assert "only character" in await cast(duo, "remove", name="Bram")

    await duo.ada.send(duo.channel, "Oda, are you there?")
    assert story(duo)[-1][0] == "Bram" and "The Aske runs north" in duo.lead.last_prompt


async def test_presence_follows_the_scene_rewinds_and_is_the_hosts_to_correct(duo):
    duo.scribe.will_say(patch({"op": "leave", "character": "Bram"}))
    await duo.ada.send(duo.channel, "Oda, send him off.")
    assert "Bram" not in await here(duo)
    await duo.ada.send(duo.channel, "Bram, hello?")
    assert story(duo)[-1][0] == "Oda"

    await cast(duo, "back", name="Bram")
    assert "Bram" in await here(duo)
    await cast(duo, "away", name="bram")
    assert "Bram" not in await here(duo)
    await duo.host.slash(duo.channel, "rollback", turns=2)
    assert "Bram" in await here(duo)


async def test_one_who_walked_out_stays_out_while_the_scribe_is_down(duo):
    duo.scribe.default = lambda _: Script(status=401)
    duo.lead.will_say('"Enough." He storms off.')
    for text in ("Bram, you cheat.", "Oda, well.", "Oda, the gold is under the jetty."):
        await duo.ada.send(duo.channel, text)
    await cast(duo, "back", name="Bram")
    await duo.ada.send(duo.channel, "Bram, hello.")

    assert story(duo)[-1][0] == "Bram" and "jetty" not in duo.lead.last_prompt


async def test_a_swipe_of_an_earlier_turn_does_not_bring_a_newcomer_into_it(table):
    await table.start()
    await table.ada.send(table.channel, "Bram, the gold is under the jetty.")
    await load(table, BRAM)
    await cast(table, "add", card="Bram")
    await table.ada.slash(table.channel, "swipe")
    await table.ada.send(table.channel, "Bram, hello.")

    assert [name for name, _ in story(table)] == ["Oda", "Bram"]
    assert "jetty" not in table.lead.last_prompt


async def test_a_cards_lore_is_about_that_card_and_leaves_with_it(duo):
    await duo.ada.send(duo.channel, "Oda, what of the scar?")
    assert "An eel bit Bram." in duo.lead.last_prompt

    await duo.ada.send(duo.channel, "Bram, what of the debt?")
    assert "Nine crowns" in duo.lead.last_prompt
    await duo.ada.send(duo.channel, "Oda, what of the debt?")
    assert "Nine crowns" not in duo.lead.last_prompt

    await cast(duo, "remove", name="Bram")
    await duo.ada.send(duo.channel, "Oda, the scar again?")
    assert "An eel bit" not in duo.lead.last_prompt


async def test_a_card_in_a_cast_follows_updates_and_outlasts_the_library(duo):
    await duo.ada.send(duo.channel, "Bram, hello.")
    await load(duo, BRAM | {"description": "{{char}} bakes bread."})
    await duo.host.slash(duo.channel, "card remove", name=BRAM["name"])
    await cast(duo, "remove", name="Bram")
    await cast(duo, "add", card="Bram")
    await duo.ada.send(duo.channel, "Bram, hello again.")

    assert "Bram bakes bread" in duo.lead.last_prompt and "mends nets" not in duo.lead.last_prompt
    assert "for Bram" in said(await duo.host.slash(duo.channel, "inspect"))


async def test_a_branch_has_the_cast_and_a_new_chat_has_not(duo):
    duo.lead.will_say("One mile.", "Too far.")
    await duo.ada.send(duo.channel, BOTH)
    await duo.ada.slash(duo.channel, "branch", name="upstream")
    (thread,) = duo.channel.threads
    assert [post.author.name for post in duo.posts(thread) if post.webhook_id] == ["Oda", "Bram"]

    await duo.host.slash(duo.channel, "start", card=FERRYWOMAN["name"])
    assert "Bram" not in await cast(duo, "list")


async def test_an_exported_reply_with_swipes_says_who_said_what(duo):
    duo.lead.will_say("One mile.", "Too far.", "Ask me.")
    await duo.ada.send(duo.channel, BOTH)
    await duo.ada.slash(duo.channel, "swipe", note="Let Bram answer")
    result = await duo.host.slash(duo.channel, "chat export", format="tavern")

    last = json.loads(attached(duo, result, "oda.jsonl").splitlines()[-1])
    assert last["name"] == "Bram"
    assert last["swipes"] == ["Oda: One mile.\n\nBram: Too far.", "Ask me."]


async def test_looking_back_names_the_speakers_and_can_quote_them(duo):
    duo.lead.will_say("One mile.", "The reeve drowned my uncle.")
    await duo.ada.send(duo.channel, BOTH)

    assert "Oda and 1 more" in said(await duo.host.slash(duo.channel, "chat list"))
    day = await duo.ada.slash(duo.channel, "day show")
    assert "Oda: One mile. Bram: The reeve" in said(await choose(duo.ada, day, menu(day)[0]))
    asked = await duo.host.slash(duo.channel, "chat memory forget", words="reeve drowned uncle")
    assert "The reeve drowned my uncle." in said(asked)


async def test_group_macros_list_the_cast(duo):
    await load(duo, BRAM | {"description": "Aboard: {{group}}. Besides him: {{notChar}}."})
    await duo.ada.send(duo.channel, "Bram, hello.")

    assert "Aboard: Oda, Bram. Besides him: Oda, Ada." in duo.lead.last_prompt


SECRET = "Oda, the gold is under the jetty."


async def check_bram_missed_it(table) -> None:
    """He is asked nothing in the secret's turn or its swipe, and knows nothing of it later."""
    await table.host.slash(table.channel, "swipe")
    assert "jetty" in table.lead.last_prompt
    assert "Bram" not in dict(story(table))
    await set_to(table, "turns", "at once")
    await table.bob.send(table.channel, "Bram, what is new?")
    assert story(table)[-1][0] == "Bram"
    assert "jetty" not in table.lead.last_prompt


@pytest.mark.parametrize("comes", ["back", "add"])
async def test_one_who_comes_in_during_a_round_does_not_hear_its_words(table, comes):
    ada, bob = await seated(table, "Ada", "Bob", turns="in rounds")
    await load(table, BRAM)
    if comes == "back":
        await cast(table, "add", card="Bram")
        await cast(table, "away", name="Bram")
    await ada.send(table.channel, SECRET)
    await cast(table, comes, **{"name" if comes == "back" else "card": "Bram"})
    assert showing(table, "will not hear the words that are waiting")

    await bob.send(table.channel, "Bram, welcome.")

    await check_bram_missed_it(table)


async def test_a_newcomer_who_knows_the_story_hears_the_words_that_wait(table):
    ada, bob = await seated(table, "Ada", "Bob", turns="in rounds")
    await load(table, BRAM)
    await ada.send(table.channel, SECRET)
    await cast(table, "add", card="Bram", knows_story=True)

    await bob.send(table.channel, "Bram, welcome.")

    assert story(table)[-1][0] == "Bram"
    assert "jetty" in table.lead.last_prompt


async def test_words_kept_for_a_turn_do_not_reach_one_whom_the_story_brings_in(table):
    ada, bob = await seated(table, "Ada", "Bob", turns="in order")
    await load(table, BRAM)
    await cast(table, "add", card="Bram")
    await cast(table, "away", name="Bram")
    await bob.send(table.channel, f"{SECRET} Bram, can you hear me?")
    table.lead.will_say("Bram walks in.")
    table.scribe.will_say(patch({"op": "enter", "character": "Bram"}))

    await ada.send(table.channel, "I wait.")

    assert "Bram" in await here(table)
    await check_bram_missed_it(table)


async def test_words_held_after_a_failure_do_not_reach_one_who_is_back(duo):
    await cast(duo, "away", name="Bram")
    duo.lead.will_say(Script(status=400))
    await duo.ada.send(duo.channel, SECRET)
    await cast(duo, "back", name="Bram")

    await duo.bob.send(duo.channel, "Bram, welcome.")

    await check_bram_missed_it(duo)
