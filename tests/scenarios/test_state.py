from tests.support.panels import (
    attached,
    boxes,
    buttons,
    choose,
    menu,
    press,
    press_id,
    prompt_after,
    rows,
    suggested,
)
from tests.support.table import said

# A field, what a host types, and how its form then reads.
CORRECTIONS = [
    ("time", "Day 2,  dusk", "Day 2, dusk"),
    ("place", "渡口", "渡口"),
    ("present", "oda，Finn", "Oda\nFinn"),
    ("roster", "Oda; Finn; Miller", "Oda\nFinn\nMiller"),
    ("Oda's status", "soaked through", "soaked through"),
    ("Oda's affinity for Ada", "−４２", "-42"),
    ("Ada's inventory", "rope, 1,200 coins, candle x3", "rope\ncoins ×1200\ncandle ×3"),
    ("flags", "gate = ajar, toll paid", "gate = ajar\ntoll paid = true"),
    ("threads", "Find the oar; Repay Finn", "Find the oar\nRepay Finn"),
]
FACTS = ("dusk", "渡口", "Finn", "Miller", "soaked through", "42", "candle", "ajar", "Find the oar")


async def correct(table, field, to, who=None):
    return await (who or table.host).slash(table.channel, "state", correct=field, to=to)


async def fields(table):
    return await press(table.host, await table.host.slash(table.channel, "state"), "Correct")


async def begin(table):
    await table.start()
    await table.ada.send(table.channel, "Hello.")


async def assert_all_corrected(table):
    await table.restart_bot()
    shown = said(await table.ada.slash(table.channel, "state"))
    prompt = await prompt_after(table, "Where was I?")
    for fact in FACTS:
        assert fact in shown and fact in prompt


async def test_every_field_is_corrected_by_argument(table):
    await begin(table)
    for field, typed, _ in CORRECTIONS:
        await correct(table, field.upper(), typed)
    await assert_all_corrected(table)
    picker = await fields(table)
    for field, _, kept in CORRECTIONS:
        assert list(boxes(await choose(table.host, picker, field)).values()) == [kept]


async def test_every_field_is_corrected_by_form_and_can_be_emptied(table):
    await begin(table)
    for field, _, text in CORRECTIONS:
        form = await choose(table.host, await fields(table), field)
        await table.host.submit_modal(form, {"text": text})
    await assert_all_corrected(table)
    form = await choose(table.host, await fields(table), "Ada's inventory")
    assert "candle" not in said(await table.host.submit_modal(form, {"text": ""}))


async def test_a_correction_outlives_a_swipe_and_rewinds_with_a_rollback(table):
    await begin(table)
    await correct(table, "place", "The far bank")
    await table.ada.slash(table.channel, "swipe")
    assert "The far bank" in await table.state()
    await table.ada.slash(table.channel, "rollback")
    assert "The far bank" not in await table.state()


async def test_a_member_sees_the_state_and_cannot_correct_it(table):
    await begin(table)
    assert "Correct" not in buttons(await table.ada.slash(table.channel, "state"))
    form = await choose(table.host, await fields(table), "time")
    before = rows(table)
    assert "Only a host" in said(await correct(table, "Ada's inventory", "crown", table.ada))
    assert "Only a host" in said(await press_id(table.ada, table.channel, form.modal["custom_id"]))
    assert rows(table) == before


async def test_a_correction_that_cannot_be_read_says_why(table):
    assert "/start" in await table.state()
    await begin(table)
    before = rows(table)
    assert "-100 to 100" in said(await correct(table, "Oda's affinity for Ada", "101"))
    assert "Ada's inventory" in said(await correct(table, "inventory", "rope"))
    assert "characters" in said(await correct(table, "place", "far " * 1000))
    assert "Which field" in said(await table.host.slash(table.channel, "state", to="dusk"))
    assert rows(table) == before


async def test_a_crowded_state_is_shown_whole_and_its_fields_are_paged(table):
    await begin(table)
    names = [f"Passenger {number:02} of the long night ferry" for number in range(30)]
    shown = await correct(table, "present", ", ".join(names))
    whole = said(shown) if names[-1] in said(shown) else attached(table, shown, "in-full.txt")
    assert all(name in whole for name in names)
    assert len(await suggested(table.host, table.channel, "state", "correct")) == 25

    page, last = await fields(table), f"{names[-1]}'s status"
    while last not in menu(page):
        page = await press(table.host, page, "Next")
    form = await choose(table.host, page, last)
    await correct(table, "roster", "Oda")
    assert "no longer" in said(await table.host.submit_modal(form, {"text": "asleep"}))
