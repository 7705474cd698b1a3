import json
import threading

import pytest

from tests.support.canon_admin import PLAY, talk, zip_of
from tests.support.discord_sim import overlapping, until
from tests.support.model_server import Script
from tests.support.panels import (
    buttons,
    other_server,
    press,
    press_id,
    prompt_after,
    rows,
    suggested,
    words,
)
from tests.support.table import answer

READ = {
    "events": [{"first": 1, "last": 2, "text": "They talk about the tide.", "people": []}],
    "memories": [{"first": 1, "last": 2, "text": "I talked about the tide."}],
}


async def canon(table, command, **options):
    return await table.host.slash(table.channel, f"admin canon {command}", **options)


async def load(table, text=PLAY, filename="Mill.txt", **options):
    data = text if isinstance(text, bytes) else text.encode()
    return await canon(table, "load", file=(filename, data), **options)


async def stand(table, position="", who=None):
    options = {"position": position} if position else {}
    return words(await (who or table.host).slash(table.channel, "chat canon", **options))


async def read_by_model(table, loaded):
    table.scribe.will_say(*[json.dumps(READ)] * 20)
    begun = await press(table.host, loaded, "Begin reading")
    await table.env.bot.engine.idle()
    await table.env.settle()
    return begun


def canon_rows(table):
    return {name: found for name, found in rows(table).items() if "canon" in name}


async def test_a_load_reports_what_it_found_and_pays_for_nothing(table):
    await table.start()
    calls = len(table.scribe.requests)
    loaded = await load(table)

    assert "read as a play" in words(loaded) and "4 scenes" in words(loaded)
    assert "Marlow" in words(loaded) and "The estimate is" in words(loaded)
    assert "Oda is Oda in it" in words(await press(table.host, loaded, "Attach to this chat"))
    assert "1 chat" in words(await canon(table, "list"))
    assert len(table.scribe.requests) == calls


async def test_a_reading_shows_its_progress_and_its_audit(table):
    loaded = await load(table, talk("Oda", "Wick"))
    await read_by_model(table, loaded)

    assert "has read it: 1 of 1 stretch" in words(loaded)
    assert "has read it: 1 of 1 stretch" in words(await canon(table, "list"))
    assert "Begin reading" not in buttons(await canon(table, "read"))
    assert "pass the check" in words(await canon(table, "audit"))


async def test_a_reading_can_be_stopped_and_offers_the_rest(table):
    held = table.scribe.will(Script(json.dumps(READ), gate=threading.Event()))
    loaded = await load(table, talk("Oda", "Wick"))
    with overlapping(table.env):
        await press(table.host, loaded, "Begin reading")
        await until(lambda: table.scribe.requests and "Stop" in buttons(loaded))
        assert "is reading it" in words(loaded)
        await press(table.host, loaded, "Stop")
        await until(lambda: "is stopped" in words(loaded))
    held.gate.set()
    await table.env.settle()

    stopped = await canon(table, "read")
    assert "is stopped" in words(stopped) and "Begin reading" in buttons(stopped)


async def test_an_old_estimate_buys_no_more_than_it_showed(table):
    first = await load(table, talk("Oda", "Wick"))
    await load(table, filename="more.txt", name="Mill", existing="add")
    assert "more to read" in words(await press(table.host, first, "Begin reading"))
    assert not table.scribe.requests


async def test_paid_work_is_not_dropped_unasked_and_follows_a_renamed_file(table):
    await read_by_model(table, await load(table, talk("Oda", "Wick"), "1.txt", name="Mill"))
    other, before = talk("Marlow", "Wick", about="salt"), canon_rows(table)

    assert "Nothing was changed" in words(await load(table, other, "2.txt", name="mill"))
    assert "no text" in words(await load(table, "\n", "1.txt", name="Mill"))
    assert canon_rows(table) == before
    assert "1 renamed" in words(await load(table, talk("Oda", "Wick"), "0.txt", name="Mill"))
    added = await load(table, other, "2.txt", name="Mill", existing="add")
    assert "1 added, 1 unchanged" in words(added)
    assert canon_rows(table)["canon_claims"] == before["canon_claims"] != []
    replaced = await load(table, other, "2.txt", name="Mill", existing="replace")
    assert "1 dropped (“0.txt”)" in words(replaced)


async def test_an_export_brings_names_and_memories_to_another_server_for_nothing(table):
    await read_by_model(table, await load(table, talk("Oda", "Wick")))
    await canon(table, "name", person="Oda", name="Heron", kind="code name")
    (file,) = answer(await canon(table, "export")).attachments
    admin, general = await other_server(table)
    calls, bundle = len(table.scribe.requests), ("a.zip", table.env.backend.cdn.get(file.url))

    loaded = await admin.slash(general, "admin canon load", file=bundle)

    assert "Loaded “Mill”" in words(loaded) and "has read it" in words(loaded)
    assert "Oda" in words(await admin.slash(general, "admin canon people", person="Heron"))
    audits = await canon(table, "audit"), await admin.slash(general, "admin canon audit")
    assert words(audits[0]) == words(audits[1]) and len(table.scribe.requests) == calls
    assert "has edited names" in words(await canon(table, "load", file=bundle))


@pytest.mark.parametrize(
    ("manifest", "problem"),
    [('{"version": 2}', "format 2"), ('{"version": 1}', "damaged at “name”"), ("[]", "damaged")],
)
async def test_an_export_that_cannot_be_read_is_refused(table, manifest, problem):
    bundle = zip_of({"greenroom-canon.json": manifest, "source/a.txt": PLAY})
    assert problem in words(await load(table, bundle, "a.zip"))
    assert not canon_rows(table)["canons"]


async def test_a_card_is_attached_as_someone_and_stays_them_through_edits(table):
    await table.start({"name": "The Ferrywoman", "first_mes": "Hello."})
    await load(table)
    assert "no one in it" in words(await canon(table, "attach", card="The Ferrywoman"))
    await canon(table, "name", person="Oda", name="Heron")
    assert "is Oda in it" in words(
        await canon(table, "attach", card="The Ferrywoman", person="heron")
    )

    await canon(table, "unname", person="Oda", name="Heron")
    await canon(table, "namesake", name="Oda", file="Mill")

    assert "is Oda in it" in await stand(table)
    assert "still is to The Ferrywoman" in words(await canon(table, "detach"))
    await canon(table, "detach", card="The Ferrywoman")
    assert "uses no canon" in await stand(table)


async def test_a_host_sets_how_far_the_chat_stands_in_their_own_words(table):
    await table.start()
    await press(table.host, await load(table), "Attach to this chat")
    for typed, expected in {
        "act 1 scene 2": "The mill",
        "2.1": "at night",
        "Act One": "The mill",
        "II.ii": "far bank",
        "第二幕第一场": "at night",
        "far bank": "far bank",
        "mill.txt": "“Mill.txt”",
        "line 17": "(line 17)",
        "START": "at the start",
        "end": "at the end",
        "scene 2": "could be 2 places",
        "act 7": "Nothing in that source",
        "line 999": "has only",
    }.items():
        assert expected in await stand(table, typed), typed
    (choice,) = await suggested(table.host, table.channel, "chat canon", "position", "night")
    assert "at night" in await stand(table, choice)
    assert "Only a host" in await stand(table, "end", table.ada)
    assert not await suggested(table.ada, table.channel, "chat canon", "position")


async def test_a_chapter_is_found_in_either_language_and_in_a_zip(table):
    await table.start()
    tale = "王小明走到河边。王小明说道：“今天的水很冷。”\n"
    files = {f"书/{n}.txt": f"第{n}回 渡河\n\n{tale}" for n in ("十二", "二", "十")}
    await press(table.host, await load(table, zip_of(files), "书.zip"), "Attach to this chat")

    for typed in ("第十二回", "第12章", "chapter 12", "Ch. XII", "12"):
        assert "第十二回" in await stand(table, typed), typed
    assert "which of 3 files" in await stand(table, "line 2")
    assert "“二.txt, line 2”" in await stand(table, "二.txt:2")


async def test_a_new_name_or_person_is_found_in_the_text_at_once(table):
    await load(table)
    assert "is named in 1" in words(await canon(table, "introduce", name="Old Salty"))
    merged = await canon(table, "merge", person="Stranger", into="Old Salty", revealed="act 2")
    assert "speaks in 1" in words(merged) and "revealed at" in words(merged)
    assert "Not a name" in words(await canon(table, "person", person="Wick", standing="relative"))

    await load(table, f"\n\n{PLAY}")

    assert "speaks in 1" in words(await canon(table, "people", person="Old Salty"))
    assert "Old Salty" in await suggested(table.host, table.channel, "admin canon cast", "name")


async def test_a_drafted_card_has_their_voice_and_none_of_the_plot(table):
    await load(table, PLAY.replace("a saucepan", "a {{user}} saucepan"))
    table.scribe.will_say('{"description": "Oda rows a ferry.", "personality": "Dry."}')
    drafted = await canon(table, "cast", name="oda")

    for fact in ("a ferrywoman", "Wick is Oda's son", "Oda rows a ferry.", "thirty years"):
        assert fact in words(drafted)
    await press(table.host, drafted, "Start here")
    assert "Oda is Oda in it" in await stand(table)
    await stand(table, "1.1")
    prompt = await prompt_after(table, "Hello.")
    assert "{ {user}} saucepan" in prompt and "windmill" not in prompt
    assert "already" in words(await canon(table, "cast", name="Oda"))


async def test_a_card_is_drafted_when_the_model_is_of_no_use(table):
    await load(table)
    table.scribe.will_say("No.", "No.")
    drafted = words(await canon(table, "cast", name="Marlow"))
    assert "No model described them" in drafted and "the miller" in drafted


async def test_only_the_servers_own_admins_see_or_change_a_canon(table):
    ids = [*buttons(await load(table)).values()]
    asked = await canon(table, "remove", canon="Mill")
    ids += [
        buttons(asked)["Remove"],
        buttons(await canon(table, "people", person="Oda"))["All people"],
    ]
    (admin, general), before = await other_server(table), canon_rows(table)

    for control in ids:
        assert "Manage Server" in words(await press_id(table.ada, table.channel, control))
        assert "no longer here" in words(await press_id(admin, general, control))
    assert "no canon called" in words(
        await admin.slash(general, "admin canon export", canon="Mill")
    )
    assert canon_rows(table) == before
    assert "is removed" in words(await press(table.host, asked, "Remove"))
    assert not any(canon_rows(table).values())
