"""Presets as hosts and players meet them in Discord."""

import json

from tests.support.model_server import Script
from tests.support.panels import boxes, choose, press
from tests.support.presets import lines, preset, prompt, script
from tests.support.table import answer, said

FILE = preset(
    "-worldInfoBefore open tone think -grim chatHistory close blank",
    prompt("open", "<story>{{setvar::mood::wry}}"),
    prompt("tone", "Be {{getvar::mood}}.", name="Tone"),
    prompt("think", "Plan in steps."),
    prompt("grim", "Be grim.", name="Grim @everyone"),
    prompt("close", "</story>"),
    prompt("blank"),
    top_k=40,
    extensions={"regex_scripts": [script("/think/", "muse", [6], markdownOnly=True)]},
)


async def with_preset(table):
    await table.start()
    file = ("Wry.json", json.dumps(FILE).encode())
    loaded = await table.host.slash(table.channel, "admin preset load", file=file)
    assert "Not sent" in said(loaded)
    return await press(table.host, loaded, "Use in this chat")


async def request_after(table, text="Go on."):
    await table.ada.send(table.channel, text)
    return lines(table.lead.requests[-1])


async def test_a_host_loads_a_preset_switches_its_prompts_and_writes_a_note(table):
    host, channel = table.host, table.channel
    panel = await with_preset(table)
    assert "Only a host" in said(await table.ada.slash(channel, "chat preset use", name="none"))
    assert (await request_after(table))[:3] == ["s <story>", "s Be wry.", "s Plan in steps."]

    await table.restart_bot()
    panel = await press(host, panel, "Extras off")
    assert "Only the preset speaks to it" in said(panel)
    await choose(host, await press(host, panel, "Prompts"), "Grim @everyone")
    await host.slash(channel, "chat preset toggle", prompt="TONE")
    await host.slash(channel, "chat preset set", setting="reply", value="2k")
    note = await host.slash(channel, "chat note", text="Fog.", depth=0, role="user")
    form = await press(host, note, "Edit")
    assert boxes(form)["text"] == "Fog."
    await host.submit_modal(form, {"text": "Thick fog."})
    sent = await request_after(table)
    assert sent[1:3] == ["s Plan in steps.", "s Be grim."]
    assert sent[-4:-1] == ["u Go on.", "u Thick fog.", "s </story>"]
    assert table.lead.requests[-1]["max_tokens"] == 2000
    assert "Grim" in said(await host.slash(channel, "inspect"))

    removed = await host.slash(channel, "admin preset remove", name="wry")
    assert json.loads(await answer(removed).attachments[0].read()) == FILE
    assert "s Be grim." in await request_after(table)
    await host.slash(channel, "chat preset use", name="none")
    assert "Be grim." not in "".join(await request_after(table))


async def test_a_preset_is_adapted_only_after_review_and_every_prompt_is_accounted_for(table):
    host = table.host
    await with_preset(table)
    verdicts = [(1, "wrapping"), (2, "Voice"), (3, "nonsense"), (4, "wrapping"), (9, "rules")]
    first = {"prompts": [{"number": number, "purpose": why} for number, why in verdicts]}
    table.scribe.will_say(json.dumps(first), '{"prompts": []}')
    review = await host.slash(table.channel, "chat preset adapt")
    assert all(name in said(review) for name in ("open", "Tone", "close", "blank"))
    assert "think (not sorted: check it)" in said(review)
    assert (await request_after(table))[0] == "s <story>"

    review = await press(host, await choose(host, review, "think"), "Thinking aids")
    assert "1 kept · 4 left out · 1 marker" in said(review)
    await press(host, review, "Use these rules")
    before, after = await request_after(table), await request_after(table)
    assert "Voice and style:\nBe wry." in before[0]
    assert "<story>" not in before[0] and "Plan in steps" not in before[0]
    assert after[: len(before)] == before

    review = await host.slash(table.channel, "chat preset adapt")
    await press(host, review, "Back to the original")
    assert (await request_after(table))[:3] == ["s <story>", "s Be wry.", "s Plan in steps."]


async def test_a_player_has_a_line_drafted_and_says_it(table):
    await table.start()
    table.lead.will_say("Ada: I offer my bell.\nOda: Done.")
    draft = await table.ada.slash(table.channel, "play impersonate", hint="bargain")
    assert "bargain" in table.lead.last_prompt
    assert answer(draft).ephemeral and len(table.posts()) == 1
    assert boxes(await press(table.ada, draft, "Edit, then say"))["text"] == "I offer my bell."
    await table.restart_bot()
    await press(table.ada, draft, "Say it")
    assert table.lead.last_prompt.endswith("Ada: I offer my bell.")
    assert "bargain" not in table.lead.last_prompt


async def test_only_a_host_reads_the_reasoning_and_display_scripts_run_on_it(table):
    await with_preset(table)
    table.lead.will(Script("She nods.", reasoning="I think she lies."))
    await table.ada.send(table.channel, "Well?")
    for who, expected in ((table.host, "I muse she lies."), (table.ada, "Only a host")):
        more = await who.click(table.last_post(), label="More")
        assert expected in said(await press(who, more, "Reasoning"))
