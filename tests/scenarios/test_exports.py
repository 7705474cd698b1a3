"""`/chat export`, and `/chat resume` of what was imported."""

from dataclasses import replace

from bot.commands import exports
from engine.play import worlds
from tests.support.list_stage import host_at
from tests.support.play import story
from tests.support.table import answer, said
from tests.support.tavern_chats import HEADER, bring_in, lines_of, oda, wren
from tests.support.worlds import FROZEN, unzipped


async def test_a_host_gets_a_zip_of_the_line_that_is_showing(table, tmp_path, monkeypatch):
    await table.start()
    await table.ada.send(table.channel, "I step aboard.")
    await table.ada.send(table.channel, "I fall in.")
    await table.ada.slash(table.channel, "rollback")
    refused = await table.ada.slash(table.channel, "chat export")
    assert "Only a host" in said(refused) and not answer(refused).attachments

    message = answer(await table.host.slash(table.channel, "chat export", format="world"))
    (attachment,) = message.attachments
    assert message.ephemeral and attachment.filename == "oda.zip"
    (tmp_path / "oda.zip").write_bytes(await attachment.read())
    actions = unzipped(tmp_path / "oda.zip")["days/day_0001/events/event_001/user_action.md"]
    assert b"I step aboard." in actions and b"I fall in." not in actions
    assert worlds.verify(tmp_path / "oda.zip").problems == []

    monkeypatch.setattr(exports, "MAX_ATTACHMENT_BYTES", 1000)
    too_big = await table.host.slash(table.channel, "chat export")
    command = f"greenroom chat export Oda --format world --to oda.zip --server {table.guild.id}"
    assert command in said(too_big) and not answer(too_big).attachments


async def test_an_admin_resumes_a_world_that_was_imported_for_the_server(table):
    engine, world = table.env.bot.engine, worlds.verify(FROZEN).world
    await worlds.import_world(engine.db, table.config, world, str(table.guild.id))
    await table.host.slash(table.channel, "chat resume", name="Oda")
    assert story(table) == ["The heron leaves."]
    await table.ada.send(table.channel, "I watch it go.")
    assert "Day 1, promise: Oda promises" in table.lead.last_prompt
    assert len(table.server.days["summary"].requests) == 1


async def test_an_imported_chat_is_resumed_and_exported_for_sillytavern(table):
    seat = replace(host_at("0"), servers=(str(table.guild.id),), player_id=str(table.host.id))
    lines = [HEADER, oda("Fare?"), wren("I pay."), oda("B", swipes=["A", "B"], swipe_id=1)]
    await bring_in(table.env.bot.engine, seat, *lines)
    await table.host.slash(table.channel, "chat resume", name="Old")
    assert story(table) == ["B"]
    await table.host.send(table.channel, "Row.")
    assert "Only a host" in said(
        await table.ada.slash(table.channel, "chat export", format="tavern")
    )
    message = answer(await table.host.slash(table.channel, "chat export", format="tavern"))
    (attachment,) = message.attachments
    *old, own, _ = lines_of(await attachment.read())
    assert (attachment.filename, old, own["name"], own["mes"]) == (
        "old.jsonl",
        lines,
        "Wren",
        "Row.",
    )
