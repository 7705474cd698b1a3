"""Posts through PluralKit or Tupperbox: an original, a webhook's copy and a deletion."""

import asyncio
from itertools import permutations

import pytest
from simcord.backend import serializers

from bot.discord import pairing
from engine.story.tables import reply_parts
from tests.support.discord_sim import deliver_again, overlapping, purge, until
from tests.support.panels import press as press_label
from tests.support.panels import set_to
from tests.support.play import (
    heard,
    latest_input,
    notices,
    offering,
    pausing,
    press,
    shows,
    story,
    with_options,
)
from tests.support.proxies import ProxyService, input_rows, stored
from tests.support.table import said

PLURALKIT = "466378653216014359"


@pytest.fixture
async def proxy(table, monkeypatch):
    monkeypatch.setattr(pairing, "WAIT_SECONDS", 0.05)
    await table.start()
    return ProxyService(table)


@pytest.fixture
async def known(table, proxy, monkeypatch):
    """Ada has played as Kit, and her messages wait for a copy for as long as a test could."""
    await proxy.post(table.ada, "Kit", "Hello.")
    monkeypatch.setattr(pairing, "WAIT_SECONDS", 600)
    return proxy


async def at_once(table, *steps):
    with overlapping(table.env):
        results = [await step for step in steps]
    await table.env.settle()
    return results


@pytest.mark.parametrize("is_known", [False, True])
async def test_the_three_events_are_one_input_in_any_order(table, proxy, monkeypatch, is_known):
    backend = table.env.backend
    for number, order in enumerate(permutations(range(3))):
        player, name = table.member(f"Player {number}"), f"Kit {number}"
        await table.env.settle()
        if is_known:
            await proxy.post(player, name, f"Here is {number}.")
        before, replies = await stored(table), len(table.lead.requests)
        with monkeypatch.context() as unheard:
            events = []
            unheard.setattr(backend, "emit", lambda *event, into=events: into.append(event))
            await proxy.post(player, name, f"I pay {number} coins.")
        for step in order:
            backend.emit(*events[step])
            await table.env.settle()

        assert await stored(table) == [*before, (name, f"I pay {number} coins.")], order
        assert (await input_rows(table))[-1].player_id == str(player.id)
        assert len(table.lead.requests) == replies + 1, order


@pytest.mark.parametrize("order", ["cd", "dc"])
async def test_a_first_post_that_is_being_answered_gets_one_reply(table, proxy, order):
    async with pausing(table, "Oda nods. ", "She rows."):
        original = await table.ada.send(table.channel, "k: I pay.")
        await shows(table, "Oda nods.")
        for step in order:
            await (
                proxy.webhook.send("I pay.", username="Kit")
                if step == "c"
                else purge(table.env, original)
            )
        await heard(table, "I pay.")

    assert story(table).count("Oda nods. She rows.") == 1 and len(table.lead.requests) == 1
    await table.bob.send(table.channel, "And I.")
    assert "Kit: I pay." in table.lead.last_prompt and "k: I pay" not in table.lead.last_prompt


async def test_only_one_who_is_known_to_proxy_is_waited_for_even_after_a_restart(table, known):
    await table.restart_bot()
    with overlapping(table.env):
        await table.bob.send(table.channel, "Evening.")
        await until(lambda: len(table.lead.requests) == 2)
        await table.ada.send(table.channel, "k: I pay.")
        await table.bob.send(table.channel, "So do I.")
        await asyncio.sleep(0.1)
        assert (await stored(table))[-1] == ("Bob", "Evening.")
        await known.webhook.send("I pay.", username="Kit")
    await table.env.settle()

    assert (await stored(table))[2:] == [("Kit", "I pay."), ("Bob", "So do I.")]
    assert "k: I pay" not in str(table.lead.requests)


async def test_a_message_that_no_copy_follows_is_played_as_it_is(table, proxy):
    await proxy.post(table.ada, "Kit", "Hello.")
    await table.ada.send(table.channel, "I am myself again.")

    assert latest_input(table).endswith("Ada: I am myself again.")


async def test_the_copy_is_what_can_be_edited_and_deleted(table, known):
    (copy,) = await at_once(table, known.post(table.ada, "Kit", "I pay."))
    await deliver_again(table.env, id=copy.id)
    table.env.backend.edit_message(table.channel.id, copy.id, {"content": "I haggle."})
    await table.env.settle()
    assert (await stored(table))[1:] == [("Kit", "I haggle.")]

    await purge(table.env, copy)
    assert (await stored(table))[1:] == [("Kit", "")]


async def test_a_proxys_name_beats_a_persona_and_holds_for_buttons(table, proxy):
    await table.ada.slash(table.channel, "persona", name="Wren")
    table.lead.will_say(with_options("Coin or water?", "Pay", "Swim"))
    await proxy.post(table.ada, "Kit", "Hello.")
    await press(table.ada, offering(table, "option")[0], "option")

    assert await stored(table) == [("Kit", "Hello."), ("Kit", "Pay")]


async def test_two_who_post_the_same_words_keep_their_own_names(table, proxy):
    hook, channel = proxy.webhook, table.channel
    await at_once(
        table,
        table.host.send(channel, "Yes."),
        table.ada.send(channel, "k: Yes."),
        table.bob.send(channel, "[Yes.]"),
        hook.send("Yes.", username="Kit"),
        hook.send("Yes.", username="Moss"),
    )

    assert [(row.name, row.player_id) for row in await input_rows(table)] == [
        ("Hana", str(table.host.id)),
        ("Kit", str(table.ada.id)),
        ("Moss", str(table.bob.id)),
    ]


async def test_tupperboxs_reply_quotes_and_several_tuppers_in_one_message(table, known):
    quote = "> [Reply to](<https://discord.com/channels/1/2/3>): Oda\n> Crossing?\n"
    await at_once(
        table,
        table.ada.send(table.channel, "k: Two of us.\nm: And a goat."),
        known.webhook.send(f"{quote}Two of us.", username="Kit"),
        known.webhook.send("And a goat.", username="Moss"),
    )

    assert (await stored(table))[1:] == [("Kit", "Two of us."), ("Moss", "And a goat.")]


async def test_a_proxied_mention_is_heard_where_only_mentions_are(table, proxy):
    await set_to(table, "listen", "mentions")
    me = f"<@{table.env.bot.user.id}>"
    await proxy.post(table.ada, "Kit", "Just chatting.")
    await at_once(
        table,
        table.ada.send(table.channel, f"{me} k: I pay."),
        proxy.webhook.send(f"{me} I pay.", username="Kit"),
    )

    assert await stored(table) == [("Kit", "I pay.")]


async def test_a_proxied_phrase_is_acted_on_once(table, known):
    await at_once(table, known.post(table.ada, "Kit", "/roll 2d6"))
    await at_once(table, known.post(table.bob, "Moss", "/roll 1d4", tags="{}"))

    assert [text for _, text in (await stored(table))[1:]] == ["rolls 2d6", "rolls 1d4"]


async def test_other_webhooks_and_commands_for_the_services_are_no_inputs(table, proxy):
    await proxy.post(table.ada, "Kit", "Hello.")
    feed = table.guild.create_webhook(table.channel)
    await table.bob.send(table.channel, "I wonder whether the build passed at all.")
    await feed.send("the build passed", username="CI")
    await feed.send("I am not her.", username="Kit")
    await table.ada.send(table.channel, "pk;switch Moss")

    assert [name for name, _ in await stored(table)] == ["Kit", "Bob"]


async def test_what_was_proxied_while_the_bot_was_away_is_read_back(table, proxy):
    await proxy.post(table.ada, "Kit", "Hello.")
    original = await table.bob.send(table.channel, "m: Wait for me.")
    await table.kill_bot()
    await proxy.webhook.send("Wait for me.", username="Moss")
    await purge(table.env, original)
    await proxy.post(table.ada, "Kit", "I pay.")
    await table.ada.send(table.channel, "Back soon.")
    await proxy.post(table.host, "Reeve", "Halt.", order="oc")
    await table.start_bot()
    await table.restart_bot()

    assert await stored(table) == [
        ("Kit", "Hello."),
        ("Moss", "Wait for me."),
        ("Kit", "I pay."),
        ("Ada", "Back soon."),
        ("Reeve", "Halt."),
    ]
    assert len(table.lead.requests) == 3


async def test_a_missed_post_that_is_no_known_players_is_asked_for_again(table, proxy, monkeypatch):
    describe = serializers.message_payload

    def of_pluralkit(backend, message, **options):
        theirs = {"application_id": PLURALKIT} if message.webhook_id == proxy.webhook.id else {}
        return {**describe(backend, message, **options), **theirs}

    monkeypatch.setattr(serializers, "message_payload", of_pluralkit)
    await table.kill_bot()
    await proxy.post(table.ada, "Kit", "I pay.")
    await table.start_bot()
    await table.restart_bot()

    assert not await stored(table)
    assert sum("Kit posted through a proxy" in notice for notice in notices(table)) == 1


async def test_a_player_can_be_forgotten_and_is_after_a_month(table, known):
    await at_once(table, known.post(table.bob, "Moss", "Me too."))
    listed = await table.ada.slash(table.channel, "play proxies")
    assert "Kit" in said(listed) and "Moss" not in said(listed)
    await press_label(table.ada, listed, "Forget them")

    assert "no proxy" in said(await table.ada.slash(table.channel, "play proxies"))
    assert "Moss" in said(await table.bob.slash(table.channel, "play proxies"))
    table.clock.advance(31 * 86_400)
    assert "no proxy" in said(await table.bob.slash(table.channel, "play proxies"))


LONG_TAGS = "my very own other self: {}"


@pytest.mark.parametrize("order", ["ocd", "odc"])
@pytest.mark.parametrize("text", ["/narrate The ferry sinks.", "The ferry sinks."])
async def test_a_proxy_with_a_hosts_name_gives_a_spectator_no_seat(table, proxy, text, order):
    await proxy.post(table.host, "Vex", "Hello.")
    await set_to(table, "table", "closed")
    await proxy.post(table.bob, "Vex", text, tags=LONG_TAGS, order=order)

    assert await stored(table) == [("Vex", "Hello.")]
    assert "The ferry sinks." not in await _told(table)


async def _told(table):
    async with table.env.bot.engine.db.read() as tx:
        return [row.text for row in await tx.rows(reply_parts.select())]


async def test_two_proxies_of_one_name_stay_their_players_whatever_the_tags(table, known):
    with overlapping(table.env):
        await table.ada.send(table.channel, "k: I pay.")
        await known.post(table.bob, "Kit", "I swim.", tags=LONG_TAGS)
        await known.webhook.send("I pay.", username="Kit")
    await table.env.settle()

    assert [(row.player_id, row.text) for row in (await input_rows(table))[1:]] == [
        (str(table.ada.id), "I pay."),
        (str(table.bob.id), "I swim."),
    ]


async def test_words_that_the_service_changed_are_played_but_ask_for_nothing(table, known):
    for typed, copied in (("k: I pay :coin:", "I pay 🪙"), ("k: Well.", "/roll d6")):
        await at_once(
            table, table.ada.send(table.channel, typed), known.webhook.send(copied, username="Kit")
        )

    assert (await stored(table))[1:] == [("Kit", "I pay 🪙")]
    assert any("Kit posted through a proxy" in notice for notice in notices(table))


@pytest.mark.parametrize(
    ("seats", "text"), [("open", "/narrate The ferry sinks."), ("closed", "The ferry sinks.")]
)
async def test_a_missed_post_gets_no_rights_by_its_name(table, proxy, seats, text):
    await proxy.post(table.host, "Vex", "Hello.")
    await set_to(table, "table", seats)
    await table.kill_bot()
    await proxy.post(table.bob, "Vex", text)
    await table.start_bot()

    assert await stored(table) == [("Vex", "Hello.")]
    assert "The ferry sinks." not in await _told(table)
    assert any("Vex posted through a proxy" in notice for notice in notices(table))
