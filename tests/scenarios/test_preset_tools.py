"""A preset's tool protocol in play, with an MVU card at the same table."""

import json

from tests.support.lighthouse import LIGHTHOUSE
from tests.support.model_server import Script
from tests.support.presets import preset, prompt
from tests.support.table import labels, text_of

PROTOCOL = """Tool: write_reply
Description: Gives {{char}}'s reply.
Fields:
- thinking: Plan first
- content: The prose
- choices (list): What the player may do"""
PRESET = preset("worldInfoBefore protocol chatHistory", prompt("protocol", PROTOCOL))


async def test_a_host_turns_a_protocol_into_a_tool(table):
    await table.start(LIGHTHOUSE)
    file = ("Tools.json", json.dumps(PRESET).encode())
    await table.host.slash(table.channel, "admin preset load", file=file)
    await table.host.slash(table.channel, "chat preset use", name="Tools")
    await table.ada.send(table.channel, "Hello.")
    sent = table.lead.last_prompt
    assert "tools" not in table.lead.requests[-1] and "Tool: write_reply" in sent
    assert "Variable Maren.trust = 10" in sent and "A gale is coming." in sent
    assert "Rises by" not in sent and "stat_data" not in sent

    await table.host.slash(table.channel, "chat preset set", setting="tools", value="on")
    said = {"thinking": "Be curt.", "content": "She looks up. Then away.", "choices": ["Wait"]}
    table.lead.will(Script("She looks up.", calls=[("write_reply", said)]))
    await table.ada.send(table.channel, "Well?")

    [tool] = table.lead.requests[-1]["tools"]
    assert tool["function"]["description"] == "Gives Maren's reply."
    assert "write_reply" not in table.lead.last_prompt
    assert table.last_post().content.startswith("She looks up. Then away.")
    assert "Be curt" not in table.last_post().content
    assert any("Wait" in label for label in labels(table.last_post()))

    table.lead.will(Script(calls=[("write_reply", '{"content": "The lamp gut')], finish="length"))
    await table.ada.send(table.channel, "And?")
    assert table.last_post().content.startswith("The lamp gut")

    table.server.refused_params.add("tools")
    await table.ada.send(table.channel, "Again.")
    assert "/chat preset set tools off" in text_of(table.last_post())
