"""What the co-author proposes for the card and lore, and what an approval then saves."""

import pytest

from engine import read_card
from tests.support.authoring import Study, editing, writing
from tests.support.table import FERRYWOMAN, answer, said

RULED = "Dusk.\n\n-----\n\nHP 10"


@pytest.fixture
async def study(table):
    await table.start(FERRYWOMAN | {"alternate_greetings": [RULED, "Dawn.", "Night."]})
    await table.host.slash(table.channel, "chat author open")
    return Study(table, table.channel.threads[-1])


async def approve(study, number: int) -> str:
    post = study.proposals()[number - 1]
    return said(await study.table.host.click(post, label=f"Approve {number}"))


async def card_of(table):
    result = await table.host.slash(table.channel, "card export", name="Oda")
    return read_card(await answer(result).attachments[0].read(), "card.png").card


async def test_each_greeting_is_changed_alone_and_one_can_be_added(table, study):
    await study.calls(
        editing("Dawn", "Noon", "card/alternate_greetings/2"),
        writing("card/alternate_greetings/4", "Fog."),
    )
    await approve(study, 1)
    await approve(study, 2)
    assert (await card_of(table)).greetings[1:] == (RULED, "Noon.", "Night.", "Fog.")


async def test_a_proposal_never_lands_on_a_greeting_that_has_moved_up(table, study):
    await study.calls(
        writing("card/alternate_greetings/1", ""),
        editing("Dawn", "Noon", "card/alternate_greetings/2"),
    )
    await approve(study, 1)
    assert "changed since" in await approve(study, 2)
    assert (await card_of(table)).greetings[1:] == ("Dawn.", "Night.")

    await study.runs("restore", checkpoint=0)
    for number in (3, 4, 5):
        await approve(study, number)
    assert (await card_of(table)).greetings[1:] == (RULED, "Dawn.", "Night.")


async def test_nothing_sexual_is_proposed_or_approved_beside_a_minor(table, study):
    refused, *_ = await study.calls(
        writing("card/description", "A seductive 15-year-old."),
        writing("card/personality", "A 15-year-old."),
        writing("card/scenario", "She is seductive."),
        editing("Silver", "Erotic silver", "lore/Oda/The bell"),
    )
    assert "no setting allows" in refused and len(study.proposals()) == 3
    await approve(study, 1)
    assert "no setting allows" in await approve(study, 2)
    assert "no setting allows" in await approve(study, 3)
    card = await card_of(table)
    assert "seductive" not in card.scenario and "Erotic" not in card.book.entries[1].content
