"""What a settlement writes, from good answers and from bad ones."""

import json

import pytest

from engine.days.summary import MAX_PARTS
from engine.models.tokens import estimate_tokens
from engine.play import days, playing, rewinding
from engine.settlement.boundaries import settlements_at
from tests.support.chronicler import question, reading
from tests.support.days import ends, open_campaign
from tests.support.model_server import prompt_of
from tests.support.play import with_options


@pytest.fixture
async def story(tmp_path):
    async with open_campaign(tmp_path) as campaign:
        yield campaign


def gain(count: int) -> dict:
    return {"op": "gain_item", "player": "Ada", "item": "coin", "count": count}


async def test_a_record_has_its_events_and_a_merged_patch_that_is_not_applied_again(story):
    await story.turn("They board.", {"op": "set_place", "place": "The ferry"}, gain(5))
    await story.turn("Oda takes her fare.", ends("The fare", "It was paid."), gain(2))
    await story.turn("They land.", {"op": "set_place", "place": "Far bank"}, name="Bob", says="Hi")
    story.side["summary"].will_say(reading("They crossed.", last_title="Landfall"))
    before = await story.state()
    record = await story.end()

    assert record.summary == "They crossed."
    told = [(e.title, e.place, e.first_turn, e.last_turn, e.ended) for e in record.events]
    assert told == [("The fare", "The ferry", 0, 2, True), ("Landfall", "Far bank", 3, 3, False)]
    assert [event.people for event in record.events] == [["Ada", "Oda"], ["Bob", "Oda"]]
    assert [c.text for c in record.changes if c.kind == "item"] == ["Ada gained coin ×7"]
    assert [(d.name, d.text) for d in record.diaries] == [
        ("Ada", "I, Ada, said this: Go on."),
        ("Bob", "I, Bob, said this: Hi"),
    ]
    after = await story.state()
    assert (after.players, after.calendar.day, after.events) == (before.players, 2, [])


async def test_what_was_only_suggested_is_neither_read_nor_kept_as_a_fact(story):
    await story.turn("Oda rows.")
    await story.end()  # Its seed is a heron with a letter.
    await story.do(days.plan, "Burn down the mill")
    await story.turn("The toll is a crown.", ends("The toll"))
    await story.turn(with_options("Oda mends the rudder with twine.", "Push her overboard"))
    claims = ["A heron brought Ada a letter.", "Ada burned down the mill.", "Oda mended a rudder."]
    story.side["summary"].will_say(
        reading(
            "A quiet day.",
            facts=[{"text": text, "event": 1} for text in claims],
            key_events=["Ada pushed Oda overboard."],
            people=[{"name": "The heron", "text": "It mended the rudder."}],
        )
    )
    record = await story.end()

    read = prompt_of(story.side["summary"].requests[-1])
    assert not [word for word in ("heron", "Burn", "overboard", "Setting out") if word in read]
    assert [(fact.text, fact.day, fact.event) for fact in record.facts] == [(claims[2], 2, 2)]
    assert (record.key_events, record.people) == ([], [])
    assert "heron" not in (await story.memory()).model_dump_json()


@pytest.mark.parametrize("answer", ["", "Sorry!", "[]", '{"summary": " "}', '{"summary": 3}'])
async def test_no_day_settles_without_a_summary_and_a_plain_one_stands_in_the_end(story, answer):
    await story.turn("Oda takes the bell.", ends("The fare", "Oda has the bell"))
    for model in story.side.values():
        model.default = lambda _: answer or " "
    assert await story.end() is None
    assert await story.end() is None
    record = await story.end()

    assert record.summary == "The fare: Oda has the bell."
    assert [diary.text for diary in record.diaries] == ["Go on."]
    assert len(record.shortfalls) == 3
    await story.turn("Morning.")
    assert "Day 1: The fare: Oda has the bell." in story.news


async def test_a_broken_answer_gives_what_is_sound_in_it(story):
    await story.turn("Oda promises a free crossing.", {"op": "open_thread", "thread": "The fog"})
    story.side["summary"].will_say(
        '```json\n{"summary": "Oda was kind. Oda was kind.", "people": 7, "mid_scene": "perhaps",'
        ' "facts": [null, {"kind": "oath", "event": "two", "text": "Oda promised a free crossing."}'
    )
    story.side["seeds"].will_say("no", "never")
    record = await story.end()
    assert record.summary == "Oda was kind."
    assert [(fact.kind, fact.event) for fact in record.facts] == [("fact", 1)]
    assert record.seeds == ["The fog"]


async def test_a_day_too_long_for_the_model_is_read_in_parts_that_fit(tmp_path):
    async with open_campaign(tmp_path, context_tokens=2048) as story:
        for number in range(5):
            await story.turn(f"Oda made promise {number}.\n" + "The river runs on. " * 90)
        record = await story.end()
        asked = [body for model in story.side.values() for body in model.requests]
        assert 1 < len(story.side["summary"].requests) <= MAX_PARTS
        assert all(estimate_tokens(prompt_of(b)) + b["max_tokens"] <= 2048 for b in asked)
        assert record.summary == "It was a long day."
        assert len(record.loose_ends) == 5


@pytest.mark.parametrize(
    ("by_clock", "event_ended", "options", "model_says", "goes_on"),
    [
        (True, False, (), True, True),
        (True, False, ("Duck",), False, True),
        (True, False, (), False, False),
        (True, True, ("Duck",), True, False),
        (False, False, (), True, True),
        (False, False, ("Duck",), False, False),
    ],
)
async def test_an_unfinished_scene_goes_on_with_no_skip(
    story, by_clock, event_ended, options, model_says, goes_on
):
    await story.turn(
        with_options("The boat lurches.", *options), *[ends("The rapids")] * event_ended
    )
    story.side["summary"].will_say(reading("They rowed.", mid_scene=model_says))
    meanwhile = [{"name": name, "text": f"{name} tars the hull."} for name in ("oda", "Ada")]
    story.side["seeds"].will_say(json.dumps({"seeds": ["Fog comes."], "meanwhile": meanwhile}))
    if by_clock:
        story.engine.db.clock.advance(86_400)
    else:
        await story.end()
    await story.turn("They go on.")

    assert ("no skip in time" in story.news, "A new day begins" in story.news) == (
        goes_on,
        not goes_on,
    )
    assert "Fog comes." in story.news
    assert "oda tars the hull" in story.news
    assert "Ada tars" not in story.news


async def test_a_request_still_extends_the_last_across_a_days_end(story):
    await story.turn("Oda promises a song.")
    await story.end()
    await story.turn("Morning.")
    await story.turn("Noon.")
    first, second, third = (body["messages"] for body in story.lead.requests)
    assert (second[: len(first)], third[: len(second)]) == (first, second)
    assert "<memory>" in second[-1]["content"]
    assert third[-1]["content"] == "Ada: Go on."


@pytest.mark.parametrize(("over", "left"), [([1], 1), ([1, 2], 2), ([], 2)])
async def test_a_fact_is_let_go_only_when_the_story_has_come_back_to_it(story, over, left):
    await story.turn("Ada owes Oda nine crowns.\nOda promised to sing at midsummer.")
    await story.end()
    await story.turn("Ada paid the nine crowns.", says="I pay the nine crowns.")
    story.side["memory"].will_say(json.dumps({"story": "All is square.", "over": over}))
    await story.end()
    memory = await story.memory()
    assert [fact.kind for fact in memory.facts if fact.binding] == ["debt", "promise"][-left:]
    assert (memory.long_term, memory.long_term_day) == ("All is square.", 2)


async def test_a_rebuild_makes_the_same_memory_from_the_days_with_few_calls(story):
    for day in range(9):
        await story.turn(f"Oda promised {day} apples.")
        await story.end()
    before, records = await story.memory(), [day.record for day in await story.days()]
    for model in story.side.values():
        model.requests.clear()
    assert await story.do(days.rebuild)
    assert await story.memory() == before
    assert [day.record for day in await story.days()] == records
    assert {name: len(m.requests) for name, m in story.side.items() if m.requests} == {"memory": 2}


async def test_a_day_written_again_keeps_its_old_summary_on_record_and_out_of_the_prompt(story):
    await story.turn("Oda rows.")
    story.side["summary"].will_say(reading("A muddle."), reading("A clear account."))
    await story.end()
    await story.turn("Morning.")
    await story.do(days.rebuild, 1)
    await story.turn("Noon.")

    assert "A clear account." in story.lead.last_prompt
    assert "A muddle." not in story.lead.last_prompt
    day = (await story.days())[0]
    async with story.engine.db.read() as tx:
        kept = await settlements_at(tx, day.last.id)
    assert [one.record["summary"] for one in kept] == ["A muddle.", "A clear account."]


async def test_what_was_derived_from_a_deleted_message_leaves_the_prompt_at_once(story):
    message = await story.turn(
        "Oda nods.", ends("Swordfish", "It was swordfish"), says="My password is swordfish."
    )
    story.side["summary"].will_say(reading("Ada said swordfish.", facts=["It is swordfish."]))
    story.side["memory"].will_say(*[json.dumps({"story": "A tale of swordfish."})] * 2)
    await story.end()
    await story.turn("Oda promised an apple.")
    await story.end()
    await story.turn("Morning.")
    assert "swordfish" in story.lead.last_prompt

    story.side["summary"].default = lambda _: "broken"
    await playing.rewrite(story.engine, [message], "")
    await story.turn("Noon.")
    assert "swordfish" not in story.lead.last_prompt
    assert "Day 2, promise: Oda promised an apple." in story.lead.last_prompt
    assert "swordfish" not in question(story.side["summary"].requests[-1])
    await story.end()
    await story.do(days.end)
    assert (await story.days())[0].record
    assert "swordfish" not in (await story.memory()).model_dump_json().lower()


async def test_a_day_that_is_settled_again_on_another_line_leaves_the_first_line_whole(story):
    await story.turn("Oda drowns.")
    first = await story.end()
    await story.do(rewinding.save, "grim")
    await story.do(rewinding.roll_back)
    await story.turn("Oda swims.")
    assert "drowns" not in (await story.end()).model_dump_json()
    await story.do(rewinding.load, "grim")
    assert (await story.days())[0].record == first


@pytest.mark.parametrize(("repeats", "backed_up"), [(1, False), (5, True)])
async def test_the_players_own_words_back_up_a_model_that_repeats_itself(story, repeats, backed_up):
    not_pledges = 'I never said I owe you. I owe you nothing. 我欠考虑了。He said, "I swear it."'
    await story.turn(
        "Rain falls.", says=f"Hello. I promise to bring the bell. {not_pledges} So I owe you one."
    )
    story.side["summary"].will_say(reading("It rained.", facts=["Rain fell."] * repeats))
    record = await story.end()
    pledges = ["Ada: “I promise to bring the bell.”", "Ada: “So I owe you one.”"]
    assert [fact.text for fact in record.loose_ends] == pledges * backed_up
    assert ("Hello." in record.summary) == backed_up


async def test_copied_dialogue_is_no_promise_and_the_premise_is_no_seed(story):
    lines = ["You look cold.", "I like rain.", "You may sit.", "I row slowly."]
    await story.turn(" ".join(lines), {"op": "open_thread", "thread": "The fog"})
    facts = [{"text": text, "kind": "promise"} for text in lines]
    story.side["summary"].will_say(
        reading("Rain.", facts=facts, key_events=lines, last_title="You")
    )
    story.side["seeds"].will_say(json.dumps({"seeds": ["Oda rows the night ferry."]}))
    record = await story.end()
    assert (record.loose_ends, record.key_events, record.seeds) == ([], [], ["The fog"])
    assert record.events[0].title == "A scene"


@pytest.mark.parametrize("day", [None, 1])
async def test_a_rebuild_reopens_no_debt_that_was_paid(story, day):
    await story.turn("Ada owes Oda nine crowns.")
    await story.end()
    await story.turn("Ada paid the nine crowns.", says="I pay the nine crowns.")
    story.side["memory"].will_say(json.dumps({"story": "All is square.", "over": [1]}))
    await story.end()
    reworded = [{"text": "Nine crowns are owed to Oda.", "kind": "debt"}]
    story.side["summary"].will_say(reading("A loan.", facts=reworded))
    assert await story.do(days.rebuild, day)
    facts = (await story.memory()).facts
    assert (facts[-1].text, [fact for fact in facts if fact.binding]) == (
        "Ada paid the nine crowns.",
        [],
    )


async def test_a_rebuild_that_gets_bad_answers_loses_nothing(story):
    await story.turn("Oda promised a song.")
    await story.end()
    await story.turn("Ada took a wound.")
    record, before = await story.end(), await story.memory()

    story.side["memory"].default = lambda _: json.dumps({"story": before.long_term, "over": [1]})
    await story.do(days.rebuild)
    assert (await story.memory()).facts == before.facts
    for model in story.side.values():
        model.default = lambda _: "Sorry."
    assert not await story.do(days.rebuild, 2)
    for _ in range(2):
        await story.turn("They row on.")
    assert (await story.days())[1].boundary.whole
    assert ((await story.days())[1].record, await story.memory()) == (record, before)
    assert any("the old one stays" in one.text for one in await story.stage.messages("here"))
