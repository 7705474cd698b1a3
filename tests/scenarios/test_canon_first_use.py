"""What an admin is told of a source that was never written for a program to read."""

from tests.scenarios.test_canon_admin import canon, load
from tests.support.canon_admin import talk
from tests.support.panels import press, prompt_after, words

SCREENPLAY = """\
INT. MILL - NIGHT

ANN LEE (30s), a miller, sweeps. BEN ROSS and CAL sit by the stove.

BEN
I have never seen the river so high at this time of year.

ANN
Nor have I.

CAL
Time I was off.

Cal leaves.

BEN
I am the one who sold the mill, and I am sorry for it.

A GUARD knocks.

EXT. YARD - NIGHT

GUARD
Open up.
"""


async def test_the_names_in_a_loads_report_follow_the_count_of_the_named(table):
    report = words(await load(table, SCREENPLAY))
    assert "3 named people: Ben Ross, Ann Lee, Cal. Also 1 without a name." in report


async def test_a_drafted_card_tells_no_confidence(table):
    await load(table, SCREENPLAY)
    drafted = await canon(table, "cast", name="Ben Ross", model=False)

    assert "river so high" in words(drafted) and "sold the mill" not in words(drafted)
    await press(table.host, drafted, "Start here")
    prompt = await prompt_after(table, "Hello.")
    assert "looks up as you come near" in prompt and 'come near.* "' not in prompt


async def test_attach_suggests_whom_a_card_may_be(table):
    await table.start({"name": "Oda Marsh", "first_mes": "Hello."})
    await load(table, talk("Oda", "Wick"))

    assert "Is Oda Marsh “Oda”?" in words(await canon(table, "attach", card="Oda Marsh"))
    assert "Is Oda Marsh “Oda”?" in words(await canon(table, "attach"))


async def test_a_merge_is_suggested_and_never_made(table):
    source = talk("约翰", "约翰·史密斯", "小满", "小满·觉醒", "Holt", "Lady Holt")
    report = words(await load(table, source))

    assert "5 named people" in report and report.count("were read as two people") == 1
    assert "“约翰·史密斯” and “约翰” were read as two people" in report
    await canon(table, "merge", person="约翰·史密斯", into="约翰")
    assert "two people" not in words(await load(table, source))
