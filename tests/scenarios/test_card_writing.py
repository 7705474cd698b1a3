"""`/card create` and `/card edit`."""

import asyncio
import json
import threading
from dataclasses import replace

import pytest

from engine import read_card
from engine.errors import NotAllowed
from engine.models.tokens import estimate_tokens
from engine.play.cards import load_card
from engine.play.room import card_saving, card_writing
from engine.writing.cardwright.drafts import DraftGone
from tests.support.card_writing import LORE, PROFILE, VOICE, edits, plan, question, will_answer
from tests.support.evenings import open_evenings
from tests.support.list_stage import host_at
from tests.support.model_server import Script, prompt_of, wait_until
from tests.support.table import FERRYWOMAN, answer, card_file, said, text_of

DEBT = question("What does the keeper owe?", "Her life", "A boat")


class Admin:
    """Follows the one private message that a draft is shown in."""

    def __init__(self, table) -> None:
        self.table, self.member = table, table.host

    async def runs(self, command: str, **arguments) -> str:
        self.result = await self.member.slash(self.table.channel, command, **arguments)
        return await self.sees()

    @property
    def message(self):
        return answer(self.result)

    async def sees(self) -> str:
        await asyncio.gather(*self.table.env.bot.engine.meanwhile.tasks)
        await self.table.env.settle()
        return text_of(self.message)

    async def presses(self, label: str) -> str:
        await self.member.click(self.message, label=label)
        return await self.sees()

    async def picks(self, value: str) -> str:
        await self.member.select(self.message, [value])
        return await self.sees()

    async def fills(self, opened, **typed) -> str:
        await self.member.submit_modal(opened, boxes(opened) | typed)
        return await self.sees()

    async def opens(self, part: str):
        return await self.member.select(self.message, [part])

    async def asks(self, instruction: str) -> str:
        await self.presses("Change something")
        form = await self.member.click(self.message, label="Say what to change")
        return await self.fills(form, instruction=instruction)

    async def drafts(self, *answers: dict) -> str:
        will_answer(self.table.server, DEBT, *(answers or (PROFILE, VOICE, LORE)))
        await self.runs("card create", idea="A lighthouse keeper")
        return await self.presses("Draft it now")

    async def exported(self, name: str):
        result = await self.member.slash(self.table.channel, "card export", name=name)
        return read_card(await answer(result).attachments[0].read(), "card.png").card


def boxes(form) -> dict[str, str]:
    inner = (one["component"] for one in form.modal["components"])
    return {box["custom_id"]: box.get("value") or "" for box in inner}


@pytest.fixture
def admin(table):
    return Admin(table)


async def test_an_interview_becomes_a_card_that_plays_and_exports(table, admin):
    will_answer(table.server, DEBT, question("Who saved her?", "A smuggler", "The player"))
    assert "What does the keeper owe?" in await admin.runs(
        "card create", idea="A lighthouse keeper"
    )
    assert "Who saved her?" in await admin.picks("0")
    await table.restart_bot()

    will_answer(table.server, question("Why?", "Guilt", "Love"), PROFILE, VOICE, LORE)
    await admin.fills(await table.host.click(admin.message, label="My own answer"), answer="I did")
    preview = await admin.presses("Draft it now")

    assert "Mira keeps the lighthouse. She is forty. She owes {{user}} her life." in preview
    assert "Keys: bell, Drowned Bell, bells" in preview
    asked = prompt_of(table.scribe.requests[3])
    assert all(words in asked for words in ("A lighthouse keeper", "Her life", "I did", "minor"))
    assert {request["model"] for request in table.scribe.requests} == {"lead"}
    assert "no card called" in said(await table.host.slash(table.channel, "card show", name="Mira"))

    assert "Saved." in await admin.presses("Save")
    card = await admin.exported("Mira")
    assert card.description in preview and len(card.greetings) == 2
    assert card.example_dialogue == '<START>\n{{user}}: Is it safe?\n{{char}}: "No."'
    assert card.book.entries[0].keys == ("bell", "Drowned Bell", "bells")

    await table.host.click(admin.message, label="Start here")
    assert "Mira bars the door" in table.last_post().content
    await table.ada.send(table.channel, "I hear bells.")
    assert "before wrecks" in table.lead.last_prompt


async def test_a_model_of_no_use_gives_way_to_stock_questions_and_the_admins_words(table, admin):
    assert "玩家和这个角色是什么关系？" in await admin.runs("card create", idea="守灯塔的女人")
    assert "Chinese" in table.scribe.last_prompt
    for _ in range(5):
        preview = await admin.picks("1")

    assert "多年未见的老友" in preview and "It has no personality, scenario" in preview


async def test_a_failed_call_loses_no_answer_and_repeats_no_work(table, admin):
    will_answer(table.server, DEBT, PROFILE)
    table.scribe.will(Script(status=401))
    await admin.runs("card create", idea="A lighthouse keeper")
    assert "All that you have said is kept" in await admin.presses("Draft it now")
    await table.restart_bot()

    await admin.runs("card create")
    will_answer(table.server, VOICE, LORE)
    assert "bars the door" in await admin.presses("Resume: A lighthouse keeper")
    assert len(table.scribe.requests) == 5


async def test_a_greeting_that_acts_for_the_player_is_asked_for_again_and_then_cut(admin):
    acts = '*Mira lifts the lamp to the streaming window.* "Well?"\n{{user}} nods and says, "Yes."'
    voice = VOICE | {"first_message": acts}

    preview = await admin.drafts(PROFILE, voice, voice, LORE)

    assert "lifts the lamp" in preview and "nods" not in preview and "cut short" in preview


async def test_a_taken_name_is_never_overwritten(table, admin):
    await table.start()
    await admin.drafts(PROFILE | {"name": "oda"}, VOICE, LORE)
    assert "has a card called “Oda” already" in await admin.presses("Save")

    await admin.presses("Save as “oda (2)”")

    assert "night ferry" in (await admin.exported("Oda")).description
    assert (await admin.exported("oda (2)")).speaker == "oda"


async def test_an_instruction_changes_only_what_was_asked_and_chats_see_it(table, admin):
    await table.start()
    will_answer(
        table.server,
        plan(
            ("Description", "touch up"),
            ("Lore: The bell", "touch up"),
            ("Alternate greeting 1", "remove"),
            ("New lore entry", "rewrite"),
        ),
        edits("night ferry", "dawn ferry"),
        edits("Silver", "Tin", title="Something else", keys=["bell", "tin", "unasked"]),
        {"title": "The weir", "content": "It drowns boats.", "keys": ["weir"]},
    )
    instruction = "She rows at dawn, the bell is tin, drop the adrift greeting, add a weir"
    preview = await admin.runs("card edit", name="Oda", instruction=instruction)

    assert "Description, before\n{{char}} rows the night ferry" in preview
    assert "Description, after\n{{char}} rows the dawn ferry" in preview
    assert "night ferry" in (await admin.exported("Oda")).description
    await admin.presses("Save")

    card = await admin.exported("Oda")
    assert card.greetings == (FERRYWOMAN["first_mes"], "*Oda is asleep in the stern.*")
    assert [(one.title, one.keys, one.content) for one in card.book.entries] == [
        ("The river", (), "The Aske runs north."),
        ("The bell", ("bell", "铃铛", "tin"), "Tin wakes the eels."),
        ("The weir", ("weir",), "It drowns boats."),
    ]
    await table.ada.send(table.channel, "I ring the bell.")
    assert "dawn ferry" in table.lead.last_prompt and "Tin wakes" in table.lead.last_prompt


async def test_a_change_can_be_undone_and_a_draft_discarded(table, admin):
    await admin.drafts()
    will_answer(table.server, plan(("Description", "touch up")), edits("forty", "sixty"))
    assert "sixty" in await admin.asks("Make her older")
    assert "changed nothing" in await admin.asks("Hmm")
    assert "forty" in await admin.presses("Undo")
    assert "Discarded" in await admin.presses("Discard")
    assert "Mira" not in said(await table.host.slash(table.channel, "card list"))


async def test_a_field_longer_than_a_form_is_edited_by_hand(table, admin):
    long = "\n\n".join(f"Paragraph {number}. " + "Water. " * 40 + "End." for number in range(70))
    await table.start(FERRYWOMAN | {"description": long})
    await admin.runs("card edit", name="Oda")

    form = await admin.opens("description/1")
    typed = {key: text.replace("Paragraph 60.", "Sixty.") for key, text in boxes(form).items()}
    preview = await admin.fills(form, **typed)

    assert "… Paragraph 60. …" in preview and "… Sixty. …" in preview
    assert [one.filename for one in admin.message.attachments] == ["preview.txt"]
    await admin.presses("Change something")
    await admin.fills(await admin.opens("lore.new/0"), title="Eels", keys="eel，鳗", text="Blind.")
    await admin.presses("Save")
    card = await admin.exported("Oda")
    assert card.description == long.replace("Paragraph 60.", "Sixty.")
    assert card.book.entries[-1].keys == ("eel", "鳗")


async def test_what_another_changed_meanwhile_is_kept_or_shown_first(table, admin):
    await table.start()
    await admin.runs("card edit", name="Oda")
    await admin.fills(await admin.opens("description/0"), text="Mine.")
    theirs = FERRYWOMAN | {"description": "Theirs.", "scenario": "Fog."}
    await table.host.slash(table.channel, "card load", file=card_file(theirs))

    preview = await admin.presses("Save")
    assert "Not saved" in preview and "Description, before\nTheirs." in preview

    await admin.presses("Save")
    card = await admin.exported("Oda")
    assert (card.description, card.scenario) == ("Mine.", "Fog.")


async def test_nothing_sexual_is_put_with_a_minor_by_admin_or_model(table, admin):
    assert "no setting allows" in await admin.runs("card create", idea="A sexy 15-year-old")
    assert not table.scribe.requests

    young = PROFILE | {"description": "Mira is 14 years old. She is seductive."}
    preview = await admin.drafts(young)
    assert "left out" in preview and "seductive" not in preview

    await table.start(FERRYWOMAN | {"description": "Oda is a 12-year-old who rows."})
    await admin.runs("card edit", name="Oda")
    assert "no setting allows" in await admin.fills(await admin.opens("scenario/0"), text="Erotic.")
    assert "No changes yet" in await admin.presses("Back")


async def test_a_draft_is_only_for_its_servers_admins_and_expires(game):
    draft_id = (await game.do(card_writing.create, "A keeper")).draft.id
    admin = host_at("here")
    others = (
        replace(admin, manages_server=False),
        replace(admin, manages_server=True, servers=("elsewhere",)),
        replace(admin, direct=True),
    )
    for other in others:
        for touch in (card_writing.look, card_writing.draft_now, card_writing.discard):
            with pytest.raises((NotAllowed, DraftGone)):
                await touch(game.engine, other, draft_id)
        with pytest.raises((NotAllowed, DraftGone)):
            await card_saving.save(game.engine, other, draft_id, 0)

    await game.later(hours=8 * 24)
    with pytest.raises(DraftGone):
        await game.do(card_writing.look, draft_id)
    assert not await game.rows("card_drafts")


async def test_draft_it_now_overtakes_a_question_and_two_saves_add_one_card(game):
    steps = []

    async def note(desk) -> None:
        steps.append(desk.draft.body.owed[0])

    slow = game.server.side.will(Script("{}", gate=threading.Event()))
    will_answer(game.server, PROFILE, VOICE, LORE)
    draft_id = (await game.do(card_writing.create, "A keeper")).draft.id
    working = asyncio.create_task(game.do(card_writing.carry_on, draft_id, note))
    await wait_until(slow.held)
    await game.do(card_writing.draft_now, draft_id)
    slow.gate.set()
    step = (await working).draft.step
    assert steps == ["profile", "voice", "lore"]

    assert not (await game.do(card_saving.save, draft_id, step - 1)).stored
    first, second = await asyncio.gather(
        *(game.do(card_saving.save, draft_id, step, numbered=True) for _ in range(2))
    )
    assert first.stored == second.stored and first.stored.name == "Mira"


async def test_a_card_far_bigger_than_the_context_is_changed_within_it(tmp_path, logs):
    entries = [{"name": f"Isle {n}", "keys": [f"isle{n}"], "content": "Rocks."} for n in range(900)]
    entries.append({"name": "The weir", "keys": ["weir"], "content": "It drowns boats."})
    long = "".join(f"Fact number {n} is about the river.\n" for n in range(600))
    card = FERRYWOMAN | {"description": long, "character_book": {"entries": entries}}
    async with open_evenings(tmp_path, context_tokens=4_096) as game:
        await game.do(load_card, card_file(card)[1], "card.json")
        side = game.server.side
        side.requests.clear()
        steps = plan(("Lore: The weir", "touch up"), ("Description", "touch up"))
        will_answer(game.server, steps, edits("boats", "eels"))
        side.default = lambda body: json.dumps(edits("number 599 is", "number 599 was"))
        draft_id = (await game.do(card_writing.edit, "Oda", "Change the weir and a fact")).draft.id

        desk = await game.do(card_writing.carry_on, draft_id, None)

        assert desk.sheet.value("description") == long.replace("599 is", "599 was").strip()
        assert [one.after.content for one in desk.sheet.patch.lore.values()] == ["It drowns eels."]
        assert desk.draft.body.notes == []
        assert all(estimate_tokens(prompt_of(one)) + 1_300 < 4_096 for one in side.requests)


async def test_a_plan_that_was_not_asked_for_gives_way_to_the_instructions_words(table, admin):
    await table.start()
    unasked = plan(("New greeting", "rewrite"), ("Description", "remove"))
    will_answer(table.server, unasked, edits("Aske", "Wend"))

    preview = await admin.runs("card edit", name="Oda", instruction="Call the Aske the Wend")

    assert "1 change." in preview and "The Wend runs north." in preview


async def test_a_rewrite_that_was_not_asked_for_is_only_a_touch_up(table, admin):
    await table.start(FERRYWOMAN | {"scenario": "The ferry waits in the fog. " * 5})
    steps = plan(("Scenario", "rewrite"), ("Lore: The bell", "touch up"))
    keys = {"edits": [], "title": "Tom", "keys": ["Tom"]}
    will_answer(table.server, steps, {"text": "Gone."}, keys)
    assert "No changes" in await admin.runs("card edit", name="Oda", instruction="Her cat is Tom")

    will_answer(table.server, steps, {"text": "Gone."}, keys)
    preview = await admin.asks("Make the scenario brief, and add the key Tom")
    assert "Scenario, after\nGone." in preview and "Keys: bell, 铃铛, Tom" in preview


async def test_a_rename_tells_where_the_old_name_is_left(admin):
    await admin.drafts()
    await admin.presses("Change something")
    preview = await admin.fills(await admin.opens("name/0"), text="Nell")
    assert "“Mira” is still in: Description, First message, Alternate greeting 1." in preview


async def test_save_judges_a_change_beside_the_card_as_it_is_by_then(table, admin):
    await table.start()
    other = Admin(table)
    for one, part, text in (
        (admin, "scenario/0", "She is seductive."),
        (other, "personality/0", "A 15-year-old."),
    ):
        await one.runs("card edit", name="Oda")
        await one.fills(await one.opens(part), text=text)
    await other.presses("Save")

    assert "no setting allows" in said(await table.host.click(admin.message, label="Save"))
    assert "seductive" not in (await admin.exported("Oda")).scenario


async def test_a_restart_while_the_model_thinks_loses_no_answer(table, admin):
    will_answer(table.server, DEBT)
    await admin.runs("card create", idea="A lighthouse keeper")
    slow = table.server.side.will(Script("{}", gate=threading.Event()))
    picking = asyncio.create_task(table.host.select(admin.message, ["0"]))
    await wait_until(slow.held)
    await table.kill_bot()
    slow.gate.set()
    await asyncio.wait([picking])
    await table.start_bot()

    will_answer(table.server, question("Who saved her?", "A smuggler", "The player"))
    assert "Who saved her?" in await admin.presses("Check")
    assert "Her life" in prompt_of(table.scribe.requests[-1])


async def test_a_preview_shows_actions_as_play_does_and_nothing_else(admin):
    voice = VOICE | {"other_opening": '*Gulls wheel over the jetty.* "It is ||2*3*4||, __now__."'}
    await admin.drafts(PROFILE, voice, LORE)
    fields = {one.name: one.value for one in admin.message.embeds[0].fields}
    assert fields["First message"] == VOICE["first_message"]
    assert fields["Alternate greeting 1"].startswith('*Gulls wheel over the jetty.* "It is \\|\\|2')
