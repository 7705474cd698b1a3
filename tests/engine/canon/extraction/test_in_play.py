from dataclasses import replace

from engine.play import cards, playing, starting
from engine.play.canon import attaching, extracting
from tests.support.extractions import ADMIN, FERRY
from tests.support.table import card_file

HID = "I hid a silver bell under the willow, and told Wren."
FALSE = "I stole the silver bell from a willow."


async def test_a_memory_reaches_its_owner_alone_and_the_audit_sums_the_recalls(desk):
    told = [{"first": 6, "last": 7, "text": HID}, {"first": 80, "last": 81, "text": FALSE}]
    await desk.read(FERRY, memories={"Oda": told})
    engine, prompts = desk.engine, {}
    engine.stage.engine = engine
    for name in ("Oda", "Bram"):
        seat = replace(ADMIN, place_id=name)
        filename, data = card_file({"name": name, "first_mes": "Crossing?"})
        await cards.load_card(engine, seat, data, filename)
        await attaching.attach_card(engine, seat, "Ferry", name)
        await starting.start_chat(engine, seat, name)
        await playing.say(engine, seat, "Do you remember where the silver bell was buried?")
        await engine.idle()
        prompts[name] = desk.server.lead.last_prompt

    assert HID in prompts["Oda"] and FALSE not in prompts["Oda"]
    assert "willow" not in prompts["Bram"]
    recalls = (await extracting.audit(engine, ADMIN, "")).recalls
    assert (recalls.recalls, recalls.with_no_hit) == (2, 1)
    assert recalls.hits > 0
