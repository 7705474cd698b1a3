"""Plans, and the outline that is made of them."""

import json

import pytest

from engine.errors import PlayError
from engine.play import days, rewinding, swipes
from engine.story import outbox
from tests.support.chronicler import question
from tests.support.days import ends, open_campaign
from tests.support.model_server import Script

PLAN = '  Mend the *gate*,  then\n{{char}} <state> "rest" '


@pytest.fixture
async def story(tmp_path):
    async with open_campaign(tmp_path) as campaign:
        yield campaign


def describes(op: str, aspect: str, text: str, **subject) -> dict:
    return {"op": op, "aspect": aspect, "text": text, **subject}


async def test_the_planner_is_given_plans_seeds_threads_and_triggers_but_no_secret(story):
    await story.turn(
        "They pass the weir.",
        {"op": "open_thread", "thread": "Who cut the rope"},
        describes("describe_scene", "trigger", "It bursts at noon", place="weir"),
        describes("describe_character", "secret", "She cut it", character="Oda"),
    )
    await story.end()
    await story.do(days.plan, PLAN)
    await story.do(days.plan, "Go fishing", name="Bob")

    asked = question(story.side["outline"].requests[-1])
    for text in ("Mend the *gate*", "Go fishing", "heron", "Who cut the rope", "bursts at noon"):
        assert text in asked
    assert "She cut it" not in asked
    made, _ = await story.plans()
    assert [(plan.name, plan.text) for plan in made] == [("Ada", PLAN), ("Bob", "Go fishing")]

    await story.turn("They set out.", ends("The gate"))
    assert '{{char}} ‹state> "rest"' in story.news
    assert "2. A delay" in story.news
    await story.turn("They rest.")
    assert "A delay" not in story.news
    assert "The gate" in story.news


@pytest.mark.parametrize(
    ("answer", "count"),
    [
        (Script(status=503), 3),
        (Script("Once upon a time"), 3),
        (Script('{"events": []}'), 3),
        (Script(json.dumps({"events": [{"title": "Tea"}] * 5})), 3),
        (Script(json.dumps({"events": [{"title": f"Tea {n}"} for n in range(9)]})), 5),
    ],
)
async def test_an_outline_has_three_to_five_events_whatever_the_model_says(story, answer, count):
    story.side["outline"].default = lambda _: answer
    await story.do(days.plan, "Mend the gate")
    titles = [beat.title for beat in (await story.plans())[1].beats]
    assert len(set(titles)) == len(titles) == count
    assert ("Mend the gate" in titles) == (count == 3)


async def test_a_plan_outlasts_a_swipe_and_goes_with_a_rollback(story):
    await story.turn("Oda rows.")
    await story.do(days.plan, "Mend the gate")
    await story.do(swipes.swipe)
    made, outline = await story.plans()
    assert [plan.text for plan in made] == ["Mend the gate"]
    assert outline is not None
    await story.do(rewinding.roll_back)
    assert await story.plans() == ([], None)
    assert not [m for m in await story.stage.messages("here") if "Mend the gate" in m.text]


async def test_a_day_of_plans_alone_settles_with_no_model(story):
    await story.turn("Oda rows.")
    await story.end()
    await story.do(days.plan, "Sleep")
    record = await story.end()
    assert (record.day, record.summary) == (2, "Nothing was played.")
    assert len(story.side["summary"].requests) == len(story.side["memory"].requests) == 1
    assert await story.plans() == ([], None)
    assert [one.day for one in (await story.memory()).recent] == [1]


async def test_an_outline_gives_no_trigger_away_but_the_lead_is_told(story):
    trigger = describes("describe_scene", "trigger", "Assassins strike at noon", place="weir")
    await story.turn("They pass the weir.", trigger)
    titles = ["Assassins at the weir", "Lunch at noon by the old mill", "Tea"]
    story.side["outline"].will_say(json.dumps({"events": [{"title": one} for one in titles]}))
    await story.do(days.plan, "Go fishing")
    assert [beat.label for beat in (await story.plans())[1].beats] == [
        "Something unforeseen",
        *titles[1:],
    ]
    await story.turn("They set out.", {**trigger, "aspect": "trigger_fired"})
    assert "Assassins at the weir" in story.news

    await story.turn("They rest.")
    before, after = (body["messages"] for body in story.lead.requests[-2:])
    assert after[: len(before)] == before
    assert "The place weir (nothing of note)" in story.news


async def test_the_outline_that_shows_is_that_of_the_take_that_shows(story):
    async def cards():
        shown = await story.stage.messages("here")
        return [message for message in shown if "may hold" in message.text]

    await story.turn("Oda rows.")
    await story.do(days.plan, "Mend the gate")
    seen = await cards()
    await story.do(swipes.swipe)
    seen += await cards()
    await story.do(swipes.turn_to, -1)
    seen += await cards()
    async with story.engine.db.read() as tx:
        last = await outbox.last_of_kind(tx, 1, "outline")
    assert len(seen) == 3
    assert last.details["node_id"] == (await story.plans())[0][-1].node_id
    assert len(story.side["outline"].requests) == 2


@pytest.mark.parametrize("text", [" ", "x" * 2001])
async def test_an_empty_or_endless_plan_is_refused(story, text):
    with pytest.raises(PlayError, match="plan"):
        await story.do(days.plan, text)
    assert await story.plans() == ([], None)
