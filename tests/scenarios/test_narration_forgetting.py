"""A typed narration that is edited after some of it was forgotten."""

import pytest

from tests.support.table import answer


@pytest.mark.parametrize("forgotten", ["", "Hildegard drowns.", "Hildegart drowns."])
async def test_an_edit_is_read_but_for_what_was_forgotten(table, forgotten):
    await table.start()
    message = await table.host.send(table.channel, "/narrate Hildegard drowns. The mill is red.")
    await table.ada.send(table.channel, "I bail.")
    asked = await table.host.slash(table.channel, "chat memory forget", words="Hildegard")
    await table.host.click(answer(asked), label="Forget it all")

    for colour in ("blue", "green"):
        await table.host.edit(message, f"/narrate The mill is {colour}. {forgotten}")
        await table.ada.send(table.channel, "And then?")
        assert f"The mill is {colour}." in table.lead.last_prompt
        assert "drowns" not in table.lead.last_prompt
