import asyncio

import pytest

from bot.discord import webhooks
from bot.discord.sender import Voice
from tests.support.discord_sim import (
    WEBHOOKS_PER_CHANNEL,
    delete_webhooks,
    deny_bot,
    open_thread,
    picture_of,
    webhook_ids,
)
from tests.support.send_path import ODA, picture

CAST = [Voice(f"Extra {number}", picture(number)) for number in range(20)]


def faces(server):
    return {m.author.name: picture_of(server.env, m) for m in server.channel.history()}


@pytest.fixture
def slow_discord(server, monkeypatch):
    """Requests take a few turns of the loop to arrive, so that concurrent ones interleave."""
    for transport in (server.env.bot.http, server.env._webhook_adapter):

        async def request(*args, original=transport.request, **kwargs):
            for _ in range(3):
                await asyncio.sleep(0)
            return await original(*args, **kwargs)

        monkeypatch.setattr(transport, "request", request)


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("Clyde", "C\u200alyde"),
        ("Discordia", "D\u200aiscordia"),
        ("here", "h\u200aere"),
        ("Everyone", "E\u200averyone"),
        ("Theresa", "Theresa"),
        ("", "Unnamed"),
        (" \u200b\n", "Unnamed"),
        ("x" * 81, "x" * 79 + "…"),
        ("Clyde" + "x" * 75, "C\u200alyde" + "x" * 73 + "…"),
        ("Unit #7: @home ```", "Unit ＃7： ＠home ˋˋˋ"),
        ("林\n小满", "林 小满"),
    ],
)
async def test_awkward_names_still_speak_through_a_webhook(server, name, shown):
    sent = await server.send(voice=Voice(name))

    assert sent.webhook_id is not None
    assert server.posts() == [(shown, "Hello.")]


async def test_a_name_refused_by_an_unpublished_rule_does_not_lose_the_post(server):
    refusal = {"status": 400, "code": 50035, "message": "In username: Username is invalid"}

    server.env.inject_error("POST", "/webhooks/*", **refusal)
    await server.send(voice=Voice("Theresa"))
    assert server.posts() == [("Th·eresa", "Hello.")]

    server.env.inject_error("POST", "/webhooks/*", times=None, **refusal)
    await server.send(voice=Voice("Theresa"))
    assert server.channel.last_message.content == "**Theresa**\nHello."


async def test_a_restart_reuses_our_webhook_and_leaves_other_apps_alone(server):
    theirs = server.guild.create_webhook(server.channel, "Greenroom")
    first = await server.send()
    await server.restart()

    assert (await server.send()).webhook_id == first.webhook_id
    assert (await server.send(voice=Voice("Plain"))).webhook_id != theirs.id
    assert picture_of(server.env, server.channel.history()[1]) == ODA.picture


async def test_a_known_webhook_costs_one_request_a_post(server):
    await server.send()
    before = len(server.env.http_requests)
    await server.send()

    assert len(server.env.http_requests) == before + 1


async def test_deleted_webhooks_are_replaced_after_a_single_404(server):
    old = [await server.send(voice=voice) for voice in CAST[:3]]
    delete_webhooks(server.channel)
    server.env.http_requests.clear()

    new = [await server.send(voice=voice) for voice in CAST[:3]]
    assert not await server.edit(old[1], "Two.")

    assert all(sent.webhook_id for sent in new)
    assert sum(len(server.requests("POST", str(sent.webhook_id))) for sent in old) == 1
    assert server.requests("PATCH", "") == []


async def test_a_deleted_webhook_is_not_given_a_new_picture(server):
    for voice in CAST[: webhooks.POOL_SIZE]:
        await server.send(voice=voice)
    delete_webhooks(server.channel)

    await server.send()
    assert faces(server)["Oda"] == ODA.picture


@pytest.mark.parametrize("in_thread", [False, True])
async def test_a_webhook_moved_to_another_channel_does_not_take_the_story_along(server, in_thread):
    place = await open_thread(server.ada, server.channel, "If") if in_thread else server.channel
    elsewhere = server.guild.create_text_channel("lobby")
    sent = await server.send("One.", to=place)
    server.env.backend.edit_webhook(sent.webhook_id, {"channel_id": elsewhere.id})

    await server.send("Two.", to=place)
    await server.send("Three.", to=place)

    assert server.posts(elsewhere) == []
    assert len(server.posts(place)) == 3
    assert server.posts(place)[-1] == ("Oda", "Three.")


async def test_the_permission_can_be_lost_and_regained(server):
    first = await server.send("One.")

    deny_bot(server.channel, "manage_webhooks")
    assert (await server.send("Two.")).webhook_id is None
    assert await server.edit(first, "One!")
    deny_bot(server.channel)
    await server.send("Three.")

    assert [text for _, text in server.posts()] == ["One!", "**Oda**\nTwo.", "Three."]


async def test_a_refusal_that_our_permissions_did_not_foretell_is_not_provoked_again(server):
    server.env.inject_error("GET", "*/webhooks", status=403, code=50013, times=None)

    for _ in range(3):
        assert (await server.send()).webhook_id is None
    assert len(server.requests("GET", "/webhooks")) == 1


async def test_a_failure_to_create_a_webhook_costs_one_post_its_picture(server):
    server.env.inject_error("POST", "*/webhooks", status=502)

    assert (await server.send()).webhook_id is None
    assert (await server.send()).webhook_id is not None


async def test_simultaneous_first_posts_create_one_webhook(server, slow_discord):
    await asyncio.gather(*(server.send() for _ in range(5)))

    assert len(webhook_ids(server.channel)) == 1
    assert server.posts() == [("Oda", "Hello.")] * 5


@pytest.mark.parametrize("taken", [0, WEBHOOKS_PER_CHANNEL - 1])
async def test_twenty_characters_at_once_each_wear_their_own_face(server, slow_discord, taken):
    for _ in range(taken):
        server.guild.create_webhook(server.channel)

    sent = await asyncio.gather(*(server.send(voice=voice) for voice in CAST * 2))

    pictures = {voice.name: voice.picture for voice in CAST}
    history = server.channel.history()
    assert len(history) == 40
    assert all(picture_of(server.env, m) == pictures[m.author.name] for m in history)
    assert len(webhook_ids(server.channel)) - taken <= webhooks.POOL_SIZE
    assert await server.edit(sent[0], "Still mine.")


async def test_the_least_recently_used_webhook_is_the_one_to_change(server):
    sent = [await server.send(voice=voice) for voice in CAST[: webhooks.POOL_SIZE]]
    await server.send(voice=CAST[0])

    assert (await server.send()).webhook_id == sent[1].webhook_id


async def test_a_channel_full_of_other_webhooks_falls_back_to_the_bot(server):
    for _ in range(WEBHOOKS_PER_CHANNEL):
        server.guild.create_webhook(server.channel)

    await server.send()
    await server.send()

    assert [text for _, text in server.posts()] == ["**Oda**\nHello."] * 2
    assert len(server.requests("POST", "/webhooks")) == 1


async def test_a_refused_picture_leaves_the_name(server):
    await server.send(voice=Voice("Broken", b"not a picture"))
    server.env.inject_error("POST", "*/webhooks", status=400, message="In avatar: Invalid image")
    await server.send()

    assert faces(server) == {"Broken": None, "Oda": None}


async def test_a_channel_dropped_from_the_cache_is_found_again(server, monkeypatch):
    monkeypatch.setattr(webhooks, "_CACHED_CHANNELS", 2)
    sent = await server.send()
    for name in "abc":
        await server.send(to=server.guild.create_text_channel(name))

    assert await server.edit(sent, "Two.")
    assert len(server.requests("GET", f"{server.channel.id}/webhooks")) == 2
