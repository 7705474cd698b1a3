"""What a character remembers of a player from one chat to the next."""

import re
from dataclasses import replace

import discord
import pytest

from engine.errors import PlayError
from engine.memory.across.circles import EVERYONE, Circle
from engine.memory.across.note import NOTE_LENGTH
from engine.play import (
    acquaintance,
    branching,
    cards,
    chats,
    days,
    playing,
    rewinding,
    starting,
    swipes,
)
from engine.play.inspection import inspect
from engine.store.schema import metadata
from tests.support.evenings import before_each_statement, failing, held
from tests.support.list_stage import host_at
from tests.support.model_server import prompt_of
from tests.support.panels import age_restrict
from tests.support.play import press
from tests.support.recapper import recapping
from tests.support.table import FERRYWOMAN, answer, card_file, said

DOG = "I keep a three-legged dog called Crumpet."
FEAR = "I am afraid of deep water at night."
OPEN = Circle(frozenset([EVERYONE]))


class Play:
    """Chats in channels that everyone sees."""

    def __init__(self, game) -> None:
        self.game, self.lead, self.recapper = game, game.server.lead, recapping(game.server)
        self._said = 0

    def seat(self, place: str, name: str = "Ada", **more):
        return replace(host_at(place, name=name), **{"seen_by": OPEN} | more)

    async def do(self, use_case, place: str, *arguments, name: str = "Ada", **options):
        result = await use_case(self.game.engine, self.seat(place, name), *arguments, **options)
        await self.game.idle()
        return result

    async def start(self, place: str, card: str = "Oda") -> None:
        await self.do(starting.start_chat, place, card, name="Ada")

    async def say(self, place: str, text: str = "Hello.", name: str = "Ada") -> str:
        """Returns the lead's prompt."""
        self._said += 1
        self.message_id = f"said {self._said}"
        await playing.say(self.game.engine, self.seat(place, name, event_id=self.message_id), text)
        await self.game.idle()
        return self.lead.last_prompt

    async def carry(self, place: str, *, on: bool = True, name: str = "Ada") -> None:
        await self.do(acquaintance.switch, place, on=on, name=name)

    async def left_after(self, *texts: str) -> None:
        """Ada says these in the chat "a", with memory on, and starts the chat "b"."""
        await self.start("a")
        await self.carry("a")
        for text in texts:
            await self.say("a", text)
        await self.start("b")

    async def tables_holding(self, word: str) -> set[str]:
        found = {name: repr(await self.game.rows(name)).lower() for name in metadata.tables}
        return {name for name, rows in found.items() if word.lower() in rows}


@pytest.fixture
def play(game) -> Play:
    return Play(game)


async def test_it_is_off_until_asked_for_and_then_takes_in_earlier_chats(play):
    await play.start("a")
    await play.say("a", DOG)
    await play.start("b")
    statements = []
    with before_each_statement(statements.append):
        assert "Crumpet" not in await play.say("b")
    assert len([sql for sql in statements if re.search("acquaintances|recap|circles", sql)]) == 1
    assert not play.recapper.requests

    await play.carry("b")
    assert "Crumpet" in await play.say("b")
    await play.carry("b", on=False)
    assert "Crumpet" not in await play.say("b")


async def test_a_chat_that_was_left_is_told_once_and_the_prefix_holds(play):
    await play.left_after(DOG)
    assert len(play.recapper.requests) == 1
    prompts = [await play.say("b", FEAR)]
    await play.carry("b")
    prompts += [await play.say("b", f"I row stroke {n}.") for n in range(2)]

    assert "Crumpet" in prompts[0]
    assert prompts[1].startswith(prompts[0])
    assert prompts[2].startswith(prompts[1])
    assert prompts[2].count("<acquaintance>") == prompts[2].count("deep water") == 1
    assert len(play.recapper.requests) == 2
    reasons = dict((await play.do(inspect, "b")).prompt.reasons)
    assert "1 chat" in reasons["Ada, from other chats"]


async def test_it_is_one_players_with_one_character(play):
    await play.start("a")
    await play.carry("a")
    await play.say("a", "I poisoned the miller's well.", name="Bob")
    play.lead.will_say("Oda nods. She knows that Bob is a poisoner.")
    await play.say("a", DOG)
    filename, data = card_file(FERRYWOMAN | {"name": "Wren"})
    await play.do(cards.load_card, "a", data, filename)
    await play.start("wren", "Wren")
    await play.start("b")

    assert "Crumpet" not in await play.say("wren")
    assert "Crumpet" not in await play.say("b", name="Bob")
    assert "Crumpet" in await play.say("b")
    assert not any("poison" in prompt_of(request) for request in play.recapper.requests)
    assert not (await play.do(acquaintance.handbook, "b", name="Bob")).entries


async def test_a_recap_lapses_with_its_turn_and_threads_never_feed_it(play):
    await play.left_after(DOG)
    await play.do(rewinding.save, "a", "dog")
    assert "Crumpet" in await play.say("b")

    with failing(play.recapper):
        await play.do(rewinding.roll_back, "a")
        assert "Crumpet" not in await play.say("b")
        await play.do(rewinding.undo, "a")
        assert "Crumpet" in await play.say("b")
        await play.do(swipes.swipe, "a")
        assert "Crumpet" not in await play.say("b")
    await play.do(rewinding.load, "a", "dog")

    async def thread(_):
        return "thread"

    await play.do(branching.branch, "a", thread, "aside")
    await play.say("thread", FEAR)
    play.game.clock.advance(3600)
    await play.start("c")
    prompt = await play.say("c")
    assert "Crumpet" in prompt
    assert "deep water" not in prompt


async def test_an_edit_takes_the_old_words_out_even_of_a_recap_under_way(play):
    await play.left_after(DOG)
    edited = play.message_id
    assert "Crumpet" in await play.say("b")

    async with held(play.recapper, playing.rewrite(play.game.engine, [edited], FEAR)):
        assert not await play.tables_holding("Crumpet")
        await playing.rewrite(play.game.engine, [edited], "I carry a brass lantern home.")
    await play.game.idle()

    prompt = await play.say("b")
    assert "brass lantern" in prompt
    assert not await play.tables_holding("deep water")
    assert not await play.tables_holding("Crumpet")


async def test_deleting_a_chat_leaves_nothing_of_it_even_in_a_chat_that_echoed_it(play):
    await play.left_after(DOG)
    play.lead.will_say("Oda asks after Crumpet while she coils the wet rope. A heron flies past.")
    assert "three-legged" in await play.say("b", FEAR)
    with failing(play.recapper):
        await play.do(chats.delete, "a", confirmed=True)
    assert not await play.tables_holding("three-legged")

    await play.start("c")
    prompt = await play.say("c")
    assert "deep water" in prompt
    assert "heron" in prompt
    assert "Crumpet" not in prompt


async def test_erasing_is_for_good(play):
    await play.left_after(DOG)
    await play.say("b")
    await play.do(days.end, "a")
    await play.do(acquaintance.erase, "b", confirmed=True)
    await play.say("a", FEAR)
    await play.carry("a")

    prompt = await play.say("b")
    assert "deep water" in prompt
    assert "Crumpet" not in prompt


async def test_a_failing_side_model_is_seen_and_tried_again_after_a_pause(play):
    with failing(play.recapper):
        await play.left_after(DOG)
        await play.say("b")
    await play.say("b")
    assert len(play.recapper.requests) == 1
    assert (await play.do(acquaintance.handbook, "b")).problem
    assert any("is late" in why for _, why in (await play.do(inspect, "b")).prompt.reasons)

    play.game.clock.advance(61)
    await play.say("b")
    assert "Crumpet" in await play.say("b")
    assert not (await play.do(acquaintance.handbook, "b")).problem


async def test_the_players_own_words_stand_in_for_what_a_model_invents_or_garbles(play):
    play.recapper.will_say('{"recap": "Ada burned a castle.", "about_player": ["Ada is a queen."]}')
    await play.left_after(DOG)
    await play.say("b", FEAR)
    play.recapper.will_say("What?", "What?")
    await play.start("c")

    prompt = await play.say("c")
    assert f"Ada: “{DOG}”" in prompt
    assert f"Ada: “{FEAR}”" in prompt
    assert not re.search("castle|queen", prompt)


async def test_what_the_note_has_no_room_for_is_found_in_the_handbook(play):
    def stones(chat: str) -> list[str]:
        return [f"I hid the stone {chat}{n} by {'a very long road, ' * 7}." for n in range(8)]

    for chat in "abce":
        await play.start(chat)
        await play.say(chat, " ".join([*stones(chat)[:7], DOG if chat == "a" else FEAR]))
    await play.carry("c")
    await play.start("d")
    (note,) = re.findall("<acquaintance>\n(.*)\n</acquaintance>", await play.say("d"), re.DOTALL)

    assert NOTE_LENGTH / 2 < len(note) <= NOTE_LENGTH
    assert "Crumpet" not in note
    assert "three-legged" in await play.say("d", "Do you remember my dog Crumpet?")
    assert any("handbook" in what for what, _ in (await play.do(inspect, "d")).prompt.reasons)


async def test_a_chat_resumed_in_public_stays_private_and_so_does_what_it_was_told(play):
    circle = Circle(frozenset(["role"]))
    play.seat = lambda place, name="Ada", **more: Play.seat(
        play, place, name, seen_by=OPEN if place.startswith("open") else circle, **more
    )
    await play.left_after(DOG)
    assert "Crumpet" in await play.say("b", FEAR)

    await play.do(chats.resume, "open", "Oda (3)")
    with pytest.raises(PlayError, match="No prompt"):
        await play.do(inspect, "open")
    assert "Crumpet" not in await play.say("open")
    await play.start("open 2")
    assert "deep water" not in await play.say("open 2")


async def test_discords_permissions_decide_where_a_memory_may_go(table, monkeypatch):
    recapping(table.server)
    guild, ada = table.guild, table.ada

    def private(name: str, *members):
        overwrites = {guild.default_role: discord.PermissionOverwrite(view_channel=False)}
        sees = discord.PermissionOverwrite(view_channel=True)
        return guild.create_text_channel(
            name, overwrites=overwrites | dict.fromkeys((table.admins, ada, *members), sees)
        )

    async def played(channel, text: str = "Hello.") -> str:
        await table.host.slash(channel, "start", card="Oda")
        await ada.send(channel, text)
        return table.lead.last_prompt

    await table.start()
    await table.host.slash(table.channel, "settings", setting="dms", value="on")
    off = await ada.slash(table.channel, "chat memory carry")
    assert answer(off).ephemeral
    assert "On:" in said(await press(ada, answer(off), "carry"))
    await ada.send(table.channel, "I sell painted lanterns at the fair.")

    den = private("den")
    assert "lanterns" in await played(den, DOG)
    assert "Crumpet" not in await played(private("wider", table.bob))
    await age_restrict(monkeypatch, late := guild.create_text_channel("late"))
    await played(late, "I dance on the tavern tables.")
    await ada.user.slash("start", card="Oda")
    await ada.user.send_dm(FEAR)
    assert "Crumpet" in table.lead.last_prompt
    assert "tavern" not in table.lead.last_prompt

    prompt = await played(den)
    assert "Crumpet" in prompt
    assert "deep water" not in prompt
    table.env.backend.edit_channel(den.id, {"overwrites": []})
    await table.env.settle()
    await ada.send(den, "Hello again.")
    assert "lanterns" in table.lead.last_prompt
    assert not re.search("Crumpet|deep water|tavern", table.lead.last_prompt)

    shown = await ada.slash(den, "chat memory carry")
    assert "lanterns" in said(shown)
    assert not re.search("Crumpet|deep water|tavern", said(shown))
    asked = await ada.slash(den, "chat memory carry", choice="erase")
    assert "lanterns" not in said(await press(ada, answer(asked), "carry-erase"))

    await table.bob.send(den, "I ring the bell.")
    missed = await ada.slash(den, "play recap")
    assert answer(missed).ephemeral
    assert "Bob: I ring the bell." in said(missed)
