"""Characters, scenes, arcs and the calendar in `/state`."""

import json

from tests.support.panels import (
    boxes,
    buttons,
    choose,
    menu,
    press,
    press_id,
    prompt_after,
    suggested,
    words,
)
from tests.support.table import FERRYWOMAN, answer, said

WORLD = {
    "date": "First of Thaw",
    "characters": {"Oda": {"goals": "Buy the ferry", "secrets": ["She cannot swim"]}},
    "scenes": {"The quay": {"entry": "A toll", "triggers": ["The eels wake"]}},
    "arcs": {"The quay": {"stage": "For sale", "next_trigger": "The miller calls"}},
    "openings": [{"place": "The quay", "present": {"Oda": "tired"}}],
}
# Where each is listed, its name, what all may read, its hidden field and what that holds.
SUBJECTS = [
    ("Characters", "Oda", "Buy the ferry", "Oda's secrets", "She cannot swim"),
    ("Scenes", "The quay", "A toll", "triggers of scene The quay", "The eels wake"),
    ("Arcs", "The quay", "For sale", "next trigger of arc The quay", "The miller calls"),
]


async def begin(table):
    await table.start(FERRYWOMAN | {"extensions": {"greenroom": WORLD}})
    await table.ada.send(table.channel, "Hello.")


async def state(table, who, **arguments):
    return await who.slash(table.channel, "state", **arguments)


async def opened(table, who, listed, name):
    return await choose(who, await press(who, await state(table, who), listed), name)


def all_of(result):
    """With its menus' details and its form, if it has them."""
    controls = answer(result).components if answer(result) else []
    return said(result) + json.dumps([controls, result.modal])


async def test_secrets_are_behind_a_button_for_hosts_and_out_of_reach_for_members(table):
    await begin(table)
    host, ada = table.host, table.ada
    offered = await suggested(ada, table.channel, "state", "correct", "t")
    for listed, name, public, field, secret in SUBJECTS:
        sheet, asked = (
            await opened(table, host, listed, name),
            await state(table, host, correct=field),
        )
        assert public in said(sheet) and secret not in all_of(sheet) + all_of(asked)
        (reveal,) = (label for label in buttons(sheet) if label.startswith("Show"))
        ids = [buttons(sheet)[reveal], buttons(asked)["Correct"]]
        assert secret in said(await press(host, sheet, reveal))
        form = await press(host, asked, "Correct")
        assert boxes(form) == {"text": secret}

        seen = await opened(table, ada, listed, name)
        assert public in said(seen) and secret not in all_of(seen)
        assert (list(buttons(seen)), menu(seen)) == (["Back"], [])
        assert field not in offered
        for refused in (
            await state(table, ada, correct=field),
            *[await press_id(ada, table.channel, id_) for id_ in (*ids, form.modal["custom_id"])],
            await press_id(ada, table.channel, "gr:field:", ids[1].rpartition(":")[2]),
        ):
            assert "Only a host" in said(refused) and secret not in all_of(refused)
    assert "Oda's status" in offered
    lists = [await state(table, host), await press_id(ada, table.channel, "gr:fields:0")]
    assert not any(row[-1] in all_of(shown) for row in SUBJECTS for shown in lists)


async def test_a_host_corrects_each_new_part_and_the_lead_is_told(table):
    await begin(table)
    at_a_glance = {
        "date": "Midsummer",
        "appointments": "The duel: Friday, 9:00",
        "Ada's condition": "a sprained wrist",
        "arcs": "the quay, The debt",
        "stage of arc The debt": "Unpaid",
        "progress of arc The debt": "40%",
        "scenes": "The quay; The mill",
    }
    for field, text in at_a_glance.items():
        await state(table, table.host, correct=field, to=text)
    shown = words(await state(table, table.ada))
    for text in ("Day 1 · Midsummer", "The duel: Friday, 9:00", "sprained", "debt — Unpaid · 40%"):
        assert text in shown

    by_menu = {
        ("Characters", "Oda"): {"relationships": "Ada = creditor", "secrets": "A twin"},
        ("Scenes", "The mill"): {"entry": "A password", "triggers": "The wheel stops"},
        ("Arcs", "The debt"): {"next trigger": "A bailiff"},
    }
    for subject, texts in by_menu.items():
        sheet = await opened(table, table.host, *subject)
        for aspect, text in texts.items():
            form = await choose(table.host, sheet, aspect)
            sheet = await table.host.submit_modal(form, {"text": text})
            assert text.replace(" =", ":") in said(sheet)
    prompt = await prompt_after(table, "Where was I?")
    for text in ("Midsummer", "sprained", "creditor", "twin", "password", "wheel", "bailiff"):
        assert text in prompt

    assert "creditor" in said(await state(table, table.ada, correct="oda"))
    assert "For sale" in said(await state(table, table.ada, correct="The quay (2)"))
    assert "Oda's status" in said(await state(table, table.host, correct="Oda", to="asleep"))


async def test_buttons_from_before_there_were_scenes_open_the_same_fields(table):
    await begin(table)
    for key, text in (("e350615c857fc385", "The quay"), ("00b9cd32a708104a", "tired")):
        assert boxes(await press_id(table.host, table.channel, f"gr:field:{key}")) == {"text": text}
