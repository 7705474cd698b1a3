"""Edit reply and `/play revise`."""

import json

import pytest

from tests.support import panels
from tests.support.discord_sim import until
from tests.support.model_server import prompt_of
from tests.support.panels import boxes, prompt_after, rows, words
from tests.support.play import (
    moves_to,
    notices,
    offering,
    pausing,
    press,
    shows,
    story,
    with_options,
)

FARE = "*Oda lifts the lamp.* “Two coins,” she says.\n\nThe river is high."


def edits(*pairs: tuple[str, str], **more) -> str:
    return json.dumps({"edits": [{"old": old, "new": new, **more} for old, new in pairs]})


async def asked_the_fare(table, reply: str = FARE) -> None:
    await table.start()
    table.lead.will_say(reply)
    await table.ada.send(table.channel, "How much?")


async def revise(table, instruction: str, *answers: str):
    """The scripted server gives every request with a schema to its side model."""
    for answer in answers:
        asks_for_edits = "reply shorter" not in instruction and not answer.startswith("以下")
        (table.scribe if asks_for_edits else table.lead).will_say(answer)
    return await table.ada.slash(table.channel, "play revise", instruction=instruction)


def revisions(table) -> list[str]:
    prompts = map(prompt_of, (*table.scribe.requests, *table.lead.requests))
    return [prompt for prompt in prompts if "copy editor" in prompt]


def last_reply(table):
    return offering(table, "more")[-1]


async def test_an_edit_is_a_take_that_the_scribe_reads_and_the_next_prompt_extends(table):
    await asked_the_fare(table, with_options(FARE, "Pay", "Swim"))
    before = table.lead.requests[-1]["messages"]
    form = await panels.press(
        table.ada, await press(table.ada, last_reply(table), "more"), "Edit reply"
    )
    assert boxes(form) == {"text": FARE, "options": "Pay\nSwim"}

    table.scribe.will_say(moves_to("The far bank"))
    ten = FARE.replace("Two", "Ten")
    await table.ada.submit_modal(form, {"text": ten, "options": "Haggle\n\nSwim"})
    await table.restart_bot()

    assert story(table)[-1] == ten and "Ten coins" in table.scribe.last_prompt
    assert "Haggle" in str(last_reply(table).components)
    prompt = await prompt_after(table, "Too much.")
    assert table.lead.requests[-1]["messages"][: len(before)] == before
    assert "Ten coins" in prompt and "Two coins" not in prompt and "The far bank" in prompt

    await table.ada.slash(table.channel, "rollback")
    await press(table.ada, last_reply(table), "take")
    assert story(table)[-1] == FARE


async def test_a_form_that_is_unchanged_stale_or_wrong_makes_no_turn_and_loses_nothing(table):
    await asked_the_fare(table)
    count = len(rows(table)["nodes"])
    for typed, answer in [
        ({"text": FARE.replace("\n", "\r\n") + " "}, "Nothing was changed"),
        ({"text": " "}, "nothing of Oda"),
        ({"text": "Free.", "options": "\n".join("abcdefghij")}, "Free."),
    ]:
        form = await table.ada.slash(table.channel, "play edit")
        assert answer in words(await table.ada.submit_modal(form, typed))
    assert len(rows(table)["nodes"]) == count

    form = await table.ada.slash(table.channel, "play edit")
    await table.host.send(table.channel, "I pay for her.")
    refusal = words(await table.ada.submit_modal(form, {"text": "My long work."}))
    assert "moved on" in refusal and "My long work." in refusal
    for command in ("play edit", "play revise"):
        assert "Only a host" in words(await table.ada.slash(table.channel, command))


async def test_a_revision_changes_only_what_was_asked(table):
    await asked_the_fare(table)

    told = await revise(table, "ten coins", edits(('"Two coins," she', '"Ten coins," she')))

    assert story(table)[-1] == FARE.replace("Two", "Ten")
    assert "Ten coins" in words(told)
    (prompt,) = revisions(table)
    assert "How much?" in prompt and "general audience" in prompt
    assert "Revising replies, 1 call" in words(await table.host.slash(table.channel, "chat cost"))


async def test_a_misquoted_edit_is_made_if_the_player_named_its_word(table):
    await asked_the_fare(table, "Oda pours the tea, steadily.")

    await revise(table, "change tea to coffee", edits(("A cup of tea", "A cup of coffee")))

    assert story(table)[-1] == "Oda pours the coffee, steadily."


async def test_a_name_changes_everywhere_and_a_bad_edit_gets_one_more_try(table):
    await asked_the_fare(
        table, with_options("Ann waves. “Go,” says Ann.", "Greet Ann", "Announce it")
    )

    await revise(
        table, "call her Bea", edits(("Ann", "Bea")), edits(("Ann", "Bea"), everywhere=True)
    )

    assert "found 2 times" in revisions(table)[-1]
    assert story(table)[-1] == "Bea waves. “Go,” says Bea."
    assert "Greet Bea" in (offered := str(last_reply(table).components)) and "Announce" in offered


@pytest.mark.parametrize(
    ("instruction", "answer", "why"),
    [
        ("less rain", edits(("It rains.", "")), "no change"),
        ("the dog is a cat", edits(("The river is high.", "The dog is a cat.")), "no change"),
        ("less rain", "Sure, here you go!", "no change"),
        ("I agree", edits(("is high.", 'is high.\nAda: "I agree to pay."')), "for a player"),
        ("make the reply shorter", "I'm sorry, but I can't help with that.", "no change"),
        ("make the reply shorter", "Oda rows on and on. " * 200, "no change"),
    ],
    ids=["absent", "parroted", "prose", "agency", "refusal", "rambling"],
)
async def test_when_nothing_can_be_changed_the_reply_stands(table, instruction, answer, why):
    await asked_the_fare(table)
    count = len(rows(table)["nodes"])

    told = words(await revise(table, instruction, answer, answer))

    assert why in told and instruction in told
    assert (len(rows(table)["nodes"]), len(revisions(table))) == (count, 2)
    assert story(table)[-1] == FARE and last_reply(table)


@pytest.mark.parametrize(
    ("instruction", "first"), [("翻译成中文", []), ("as a Chinese tale", ['{"rewrite": true}'])]
)
async def test_an_instruction_for_the_whole_rewrites_it(table, instruction, first):
    await asked_the_fare(table, with_options(FARE, "Pay"))
    chinese = "*欧达举起灯。*“两个铜板。”她说。"

    told = await revise(
        table, instruction, *first, f"以下是译文：\n{with_options(chinese, '付钱')}"
    )

    assert story(table)[-1] == chinese and "whole reply" in words(told)
    assert "付钱" in str(last_reply(table).components)


async def test_a_revision_shows_that_it_is_working_and_can_be_stopped(table):
    await asked_the_fare(table)
    async with pausing(table, "", "Oda rows."):
        await revise(table, "shorter")
        await press(table.ada, await shows(table, "Revising"), "stop")
        await until(lambda: not table.env.bot.engine.drafts)
    await shows(table, "Two coins")

    assert "Two coins" in await prompt_after(table, "Fine.")


async def test_a_restart_during_a_revision_puts_the_reply_back(table):
    await asked_the_fare(table)
    async with pausing(table, "", "Oda rows."):
        await revise(table, "shorter")
        await shows(table, "Revising")
        await table.kill_bot()
    await table.start_bot()

    assert story(table)[-1] == FARE and last_reply(table)


@pytest.mark.parametrize("by_hand", [True, False])
async def test_what_was_forgotten_does_not_come_back(table, by_hand):
    secret = "The smuggler Tobias hides pearls under the jetty."
    await asked_the_fare(table, f"Two coins. {secret}")
    asking = await table.host.slash(table.channel, "chat memory forget", words="Tobias pearls")
    await panels.press(table.host, asking, next(iter(panels.buttons(asking))))

    if by_hand:
        form = await table.ada.slash(table.channel, "play edit")
        await table.ada.submit_modal(form, {"text": f"Ten coins. {secret}"})
    else:
        await revise(table, "ten coins", edits(("Two", "Ten")))
        assert "Tobias" not in revisions(table)[-1]

    prompt = await prompt_after(table, "Fine.")
    assert "Ten coins" in prompt and "Tobias" not in prompt + table.scribe.last_prompt


async def test_a_narration_is_edited_unless_it_follows_a_message(table):
    await table.start()
    await table.host.slash(table.channel, "play narrate", text="A storm breaks.")
    form = await table.host.slash(table.channel, "play edit")
    await table.host.submit_modal(form, {"text": "A fog falls."})
    assert story(table)[-1] == "A fog falls."

    await table.host.send(table.channel, "/narrate Night comes.")
    assert "Edit the message" in words(await table.host.slash(table.channel, "play edit"))


async def test_typed_as_messages_they_stay_out_of_the_story(table):
    await table.start()
    for typed, name in {"/revise her fare": "revise", "／btw她是谁": "btw"}.items():
        await table.ada.send(table.channel, typed)
        assert f"/play {name}" in notices(table)[-1]
    assert not rows(table)["inputs"]


@pytest.mark.parametrize(
    ("rest", "report", "shown"),
    [
        (with_options("<status>\n船费：两个\n</status>", "付钱"), "whole reply", ("船费", "付钱")),
        ("I have nothing to add to that.", "not its status panel or options", ("Fare", "Pay")),
    ],
)
async def test_a_translation_reaches_panel_and_options_or_says_so(table, rest, report, shown):
    await asked_the_fare(table, with_options(f"{FARE}\n\n<status>\nFare: two\n</status>", "Pay"))
    table.lead.will_say("*欧达举起灯。*“两个铜板。”她说。", rest)

    told = await revise(table, "翻译成中文")

    assert report in words(told)
    assert shown[1] in str(last_reply(table).components)
    assert shown[0] in last_reply(table).embeds[0].fields[0].name


async def test_the_report_does_not_quote_a_quotation_again(table):
    await asked_the_fare(table)

    told = await revise(table, "she asks three", edits(("“Two coins,”", "“Three coins,”")))

    assert "• “Two coins,” → “Three coins,”" in words(told)
