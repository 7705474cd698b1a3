"""The evening card, the outline, and looking back on days."""

import json

from engine.play.days import MAX_PLAN_LENGTH
from tests.support.chronicler import reading
from tests.support.model_server import Script
from tests.support.panels import buttons, choose, headings, menu, press, press_id, suggested, words
from tests.support.play import controls, offering, with_options
from tests.support.table import answer, labels, patch, text_of

SECRETS = (
    {"op": "describe_character", "character": "Oda", "aspect": "secret", "text": "Hush: a spy"},
    {"op": "describe_scene", "place": "The quay", "aspect": "trigger", "text": "Hush: a flood"},
    {"op": "set_arc", "arc": "The toll", "stage": "Due", "progress": 40, "next_trigger": "Hush"},
)


def ending(title: str, result: str = "", cause: str = "") -> dict:
    return {"op": "end_event", "title": title, "cause": cause, "result": result}


def liking(change: int, character: str = "Oda", player: str = "Ada") -> dict:
    return {"op": "change_affinity", "character": character, "player": player, "change": change}


def at(place: str) -> dict:
    return {"op": "set_place", "place": place}


async def turn(table, text: str, reply: str, *ops: dict, who=None):
    table.lead.will_say(reply)
    table.scribe.will_say(patch(*ops))
    return await (who or table.ada).send(table.channel, text)


async def day(table, command: str, who=None, **options):
    return await (who or table.ada).slash(table.channel, f"day {command}", **options)


def read(post) -> str:
    return text_of(post).replace("\\", "")


async def test_the_evening_card_is_one_post_whose_buttons_outlive_a_restart(table):
    ada, bob = table.ada, table.bob
    await table.start()
    await turn(table, "I pay.", "Oda takes the coin.", liking(10), ending("The fare"))
    before = len(table.posts())

    assert "Day 1 is closed" in words(await day(table, "end"))
    (card,) = table.posts()[before:]
    await table.restart_bot()

    assert all(text in read(card) for text in ("Day 1", "Oda takes the coin.", "Ada: 0 → +10"))
    assert "I, Ada, said this: I pay." in words(await ada.click(card, label="Diary"))
    choice = await bob.click(card, label="Diary")
    assert "You have no diary for day 1" in words(choice)
    assert "Ada's diary" in words(await choose(bob, choice, "Ada"))
    table.lead.will_say("Morning comes.")
    await bob.click(card, label="Begin day 2")
    assert table.last_post().content == "Morning comes."
    assert "moved on" in words(await ada.click(card, label="Begin day 2"))
    assert menu(await bob.click(card, label="Full day")) == ["The fare"]


async def test_a_closed_day_offers_a_rollback_after_which_its_card_is_stale(table):
    await table.start()
    await turn(table, "I pay.", "Oda takes the coin.", ending("The fare"))
    reply = table.last_post()
    await day(table, "end")
    ids = controls(table.last_post())

    refusals = [await table.ada.slash(table.channel, name) for name in ("swipe", "continue")]
    refusals += [await press_id(table.ada, table.channel, f"gr:take:{_node(reply)}:1")]
    assert all("day 1, which is closed" in words(one) for one in refusals)
    assert all(list(buttons(one)) == ["Roll back"] for one in refusals)
    await press(table.ada, refusals[0], "Roll back")
    assert not offering(table, "evening")
    await turn(table, "I swim.", "Oda shrugs.", ending("A swim"))
    await day(table, "end")

    asked = len(table.lead.requests)
    assert len(ids) == 3
    for id_ in ids:
        assert "no longer part of the story" in words(await press_id(table.ada, table.channel, id_))
    await table.host.slash(table.channel, "start", card="Hetty")
    assert "no longer running" in words(await press_id(table.ada, table.channel, ids[0]))
    assert len(table.lead.requests) == asked


def _node(reply) -> str:
    return controls(reply, "more")[0].rpartition(":")[2]


async def test_cards_fit_and_stay_text_whatever_was_written(table):
    await table.start()
    plan = "*_" * (MAX_PLAN_LENGTH // 2)
    await day(table, "plan", text=plan)
    assert any(read(post).endswith(plan) for post in table.posts())
    summary = "# @everyone [a](http://localhost) " + "*|" * 870 + " End."
    table.server.days["summary"].will_say(reading(summary, mid_scene=True))
    threads = [{"op": "open_thread", "thread": f"Knot{n} " + "*~" * 90} for n in range(11)]
    await turn(table, "I wait.", "Oda waits.", *threads)

    await table.wait_until("2031-01-07 04:30")

    card = table.last_post()
    (embed,) = card.embeds
    assert embed.description.startswith(r"\# @everyone \[a]") and summary in read(card)
    assert not card.mention_everyone and len(embed) <= 6000 and len(embed.fields[0].value) <= 1024
    assert embed.fields[0].name == "What changed (8 of 11)"
    assert "The scene goes on into day 2" in read(card)
    assert labels(card) == ["Diary", "Full day"]


async def test_today_has_its_plans_and_an_outline_that_keeps_its_causes_back(table):
    beats = [{"title": title, "cause": "Hush"} for title in ("Setting out", "A delay", "Home")]
    table.server.days["outline"].will_say(json.dumps({"events": beats}))
    await table.start()
    await day(table, "plan", text='Mend  the "gate"')
    plan, outline = table.posts()[-2:]

    assert plan.content.endswith('Ada\'s plan for day 1: Mend  the "gate"')
    assert "• A delay" in read(outline) and "only a guide" in read(outline)
    assert "▶ Setting out" in words(await day(table, "show"))
    table.lead.will_say("The gate hangs loose.")
    await table.ada.click(outline, label="Begin")
    await turn(table, "I go.", "They go.", ending("Off we go", "They left."))
    await turn(table, "I wait.", "They wait.", at("The quay"))

    today = words(await day(table, "show"))
    assert "▶ A delay" in today and "▶ Setting out" not in today
    assert "Off we go — They left." in today and "The quay (going on)" in today
    assert 'Ada: Mend  the "gate"' in today and "It ends on Tuesday at 04:00, UTC" in today
    assert "Hush" not in today + read(outline)
    assert "still going on" in words(await day(table, "diary"))
    assert "no day 2: today is day 1" in words(await day(table, "show", n=2))


async def test_a_day_opens_into_its_events_and_log_and_gives_no_secret_away(table):
    ada, host, days = table.ada, table.host, table.server.days
    await table.start()
    action = "I haggle,  *loudly*. " + "And on. " * 220 + "I promise a bell."
    await turn(table, "Hello.", with_options("Oda names a price.", "Pay", "Swim"), at("The quay"))
    end = ending("The fare", "A price was agreed.", "Ada must cross")
    await turn(table, action, "Oda relents. Ada promises a bell.", liking(5), *SECRETS, end)
    await host.slash(table.channel, "state", correct="time", to="dusk")
    days["summary"].will_say(
        reading(
            "They haggled.",
            key_events=["Oda relents.", "A dragon lands."],
            facts=[{"text": "Ada promises a bell.", "kind": "promise"}],
            people=[{"name": "Oda", "text": "She relents."}],
        )
    )
    meanwhile = [{"name": "Oda", "text": "Hush."}]
    days["seeds"].will_say(json.dumps({"seeds": ["Hush."], "meanwhile": meanwhile}))
    await day(table, "end")

    shown = await day(table, "show")
    seen = [words(shown)]
    assert all(t in seen[0] for t in ("They haggled.", "Oda: She relents.", "promises a bell"))
    assert "left out" not in seen[0] and "left out" in words(await day(table, "show", host))
    event = await choose(ada, shown, "The fare")
    seen.append(words(event))
    for text in ("The quay", "Ada must cross", "A price was agreed.", "Pay · Swim", "0 → +5"):
        assert text in seen[-1]
    assert "I haggle,  *loudly*." in seen[-1] and seen[-1].count("And") == 220
    log = await press(ada, await press(ada, event, "Day 1"), "Change log")
    seen.append(words(log))
    assert headings(log)[-3:] == ["Turn 1", "Turn 2", "Corrected by Hana"]
    assert "Ada: Hello.\n• Place: The quay" in seen[-1] and "Show secrets" not in buttons(log)
    for command, of in (("threads", ""), *(("timeline", of) for of in ("oda", "quay", "toll"))):
        seen.append(words(await day(table, command, **({"of": of} if of else {}))))
    assert "Hush" not in "".join([*seen, *map(read, table.posts())])

    hosts = await press(host, await day(table, "show", host), "Change log")
    assert "Hush" not in words(hosts)
    refusal = await press_id(ada, table.channel, buttons(hosts)["Show secrets"])
    assert "Only a host" in words(refusal)
    assert words(await press(host, hosts, "Show secrets")).count("Hush") == 3
    assert "Nothing has happened yet" in words(
        await press(ada, await day(table, "show"), "Today ▶")
    )


async def test_a_day_that_is_not_settled_says_why(table):
    await table.start()
    await turn(table, "I pay.", "Oda takes the coin.", ending("The fare"))
    table.server.days["summary"].will(*[Script(status=402, error="No credit.")] * 6)
    await day(table, "end")

    shown = await day(table, "show")

    assert "no summary yet" in words(shown) and "tried again" in words(shown)
    assert menu(shown) == ["The fare"] == menu(await day(table, "timeline"))
    assert "no diaries yet" in words(await day(table, "diary"))


async def test_a_superseded_summary_can_be_read_until_it_is_withdrawn(table):
    await table.start()
    table.server.days["summary"].will_say(*map(reading, ("First.", "Second.", "Third.")))
    message = await turn(table, "I pay.", "Oda takes the coin.")
    await day(table, "end")
    await day(table, "rebuild", table.host, day=1)

    shown = await day(table, "show")
    assert "Second." in words(shown)
    earlier = buttons(shown)["Earlier summaries"]
    text = words(await press(table.ada, shown, "Earlier summaries"))
    assert "First." in text and "Second." not in text

    await table.ada.delete(message)
    assert "Earlier summaries" not in buttons(await day(table, "show"))
    assert "no earlier summary" in words(await press_id(table.ada, table.channel, earlier))


async def test_diaries_timelines_threads_and_affinity_follow_the_line(table):
    ada, bob, channel = table.ada, table.bob, table.channel
    await table.start()
    assert "nothing to chart" in words(await day(table, "affinity"))
    rope = {"op": "open_thread", "thread": "Who cut the rope?"}
    reply = "No one knows who cut the rope.\nAda owes Oda five silver coins."
    await turn(table, "I walk.", "They reach Salt Marsh.", at("Salt Marsh"))
    await turn(table, "I look.", reply, rope, liking(10), ending("The rope"))
    await day(table, "end")
    wren = {"op": "enter", "character": "Wren Marsh"}
    due = {"op": "set_appointment", "what": "The fair", "when": "Friday"}
    ops = (at("The quay"), wren, liking(-5, player="Bob"), SECRETS[2], due, ending("The loan"))
    reply = "Bob owes Oda five silver coins.\nWren Marsh counts the toll at the quay."
    await turn(table, "I borrow.", reply, *ops, who=bob)
    await day(table, "end", bob)

    assert "Ada's diary · day 1" in words(await day(table, "diary"))
    assert "I borrow." in words(await day(table, "diary", player="BO"))
    assert "Bob has no diary for day 1" in words(await day(table, "diary", n=1, player="bob"))
    assert menu(await day(table, "timeline")) == ["The rope", "The loan"]
    for typed, events in (("salt", "rope"), ("WREN", "loan"), ("bob", "loan"), ("toll", "loan")):
        assert menu(await day(table, "timeline", of=typed)) == [f"The {events}"], typed
    assert "Oda remembers\n• Day 1: The rope" in words(await day(table, "timeline", of="oda"))
    which = await day(table, "timeline", of="mars")
    assert menu(which) == ["Wren Marsh", "Salt Marsh"]
    assert menu(await choose(ada, which, "Salt Marsh")) == ["The rope"]
    assert "Did you mean “Oda”" in words(await day(table, "timeline", of="Odda"))
    assert await suggested(ada, channel, "day timeline", "of", "the") == ["The toll", "The quay"]
    threads = words(await day(table, "threads"))
    assert threads.lower().count("who cut the rope") == 1 and "Day 1: Who cut the rope?" in threads
    for text in ("Day 1: Ada owes Oda", "Day 2: Bob owes Oda", "Due ▰▰▱▱▱ 40%", "fair: Friday"):
        assert text in threads

    closed = {"op": "close_thread", "thread": "Who cut the rope?"}
    await turn(table, "I confess.", "Oda laughs.", closed, liking(7))
    assert "rope" not in words(await day(table, "threads"))
    chart = await day(table, "affinity", character="oda")
    assert headings(chart) == ["1. Oda → Ada: +17", "2. Oda → Bob: -5"]
    assert "start: +0 · day 1: +10 · day 2: +10 · day 3: +17" in " ".join(words(chart).split())
    (picture,) = answer(chart).attachments
    assert table.env.backend.cdn.get(picture.url).startswith(b"\x89PNG")

    await table.host.slash(channel, "rollback", turns=2)
    assert menu(await day(table, "timeline")) == ["The rope"]
    assert "Bob" not in words(await day(table, "threads"))
    assert headings(await day(table, "affinity")) == ["1. Oda → Ada: +10"]

    await ada.slash(channel, "persona", name="Isolde")
    await turn(table, "I return.", "Oda nods.", ending("A new name"))
    assert menu(await day(table, "timeline", of="isolde")) == ["The rope", "A new name"]


async def test_long_lists_are_paged_and_a_crowded_chart_says_what_it_left_out(table):
    ada = table.ada
    await table.start()
    for n in range(10):
        meets = {"op": "enter", "character": f"Guest{n}"}
        knots = [{"op": "open_thread", "thread": f"Knot{n}{x} {x * 150}"} for x in "ab"]
        ops = (meets, liking(n + 1, f"Guest{n}"), *knots, ending(f"Event {n}"))
        await turn(table, f"Step {n}.", f"Guest{n} comes.", *ops)

    latest = await day(table, "timeline")
    assert menu(latest) == [f"Event {n}" for n in range(2, 10)]
    assert menu(await press(ada, latest, "◀ Earlier")) == ["Event 0", "Event 1"]
    first = await day(table, "threads")
    assert not answer(first).attachments
    pages = words(first) + words(await press(ada, first, "Next page"))
    assert pages.count("Knot") == 20
    chart = await day(table, "affinity")
    assert len(headings(chart)) == 6 and headings(chart)[0] == "1. Guest9 → Ada: +10"
    assert "4 more lines would not fit" in words(chart)


async def test_a_schedule_is_typed_as_people_say_it_and_set_only_by_hosts(table):
    host, channel = table.host, table.channel
    await table.start()
    for typed, zone in (("new york", "America/New_York"), ("london", "Europe/London")):
        assert await suggested(host, channel, "day schedule", "zone", typed) == [zone]
    american = await suggested(host, channel, "day schedule", "zone", "America/")
    assert len(american) == 25 and all(zone.startswith("America/") for zone in american)

    server = words(await day(table, "schedule", host, time="9pm", zone="new york", scope="server"))
    assert "this server end at 21:00, America/New_York" in server
    assert "Only a host" in words(await day(table, "schedule", time="10pm"))
    looked = words(await day(table, "schedule"))
    assert "end at 21:00" in looked and "`mornings`" in looked
    assert "/day plan" in words(await table.ada.slash(channel, "help"))
