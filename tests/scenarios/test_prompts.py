"""What the provider is sent over a long chat, and what is logged of it."""

from itertools import pairwise

from engine.models.tables import model_calls
from engine.prompt.compose import message_tokens
from tests.support.model_server import Script
from tests.support.play import moves_to, notices, offering, play, story, with_options
from tests.support.table import FERRYWOMAN, said


def card_of(tokens: int) -> dict:
    """Each sentence is ten tokens to a real tokenizer."""
    sentence = "She has rowed the old ferry for many years. "
    return FERRYWOMAN | {"description": sentence * (tokens // 10)}


async def test_roles_alternate_whatever_the_players_do(table):
    table.server.alternating_roles = True
    await table.start()
    ada, channel = table.ada, table.channel
    table.lead.will(Script(status=500))
    await ada.send(channel, "I ring the bell.")
    await table.bob.delete(await table.bob.send(channel, "So do I."))
    await ada.slash(channel, "continue")
    await ada.slash(channel, "swipe", note="Louder")
    await ada.send(channel, "Onward.")

    assert len(table.lead.requests) == 5
    assert story(table)[1:] == ["This is reply number 3.", "This is reply number 4."]
    assert not offering(table, "retry")


async def test_the_host_is_told_once_that_the_server_cuts_the_prompt(table):
    await table.start(card_of(6000))
    await play(table, "mill")
    assert notices(table) == []

    usage = {"prompt_tokens": 4096, "completion_tokens": 3}
    table.lead.default = lambda _: Script("Who am I?", usage=usage)
    for _ in range(2):
        await table.ada.send(table.channel, "Hello.")
    (warning,) = notices(table)
    assert "4,096" in warning


async def test_a_big_card_and_long_replies_leave_room_for_history_in_8k(table):
    await table.restart_bot(context_tokens=8192)
    await table.start(card_of(3500))
    await table.host.slash(table.channel, "settings", setting="length", value="long")
    for mile in range(8):
        table.lead.will(Script(chunks=[f"Mile {mile}." + " The river runs on and on." * 80]))
        await table.ada.send(table.channel, "Row.")
        request = table.lead.requests[-1]
        reserve = request.get("max_tokens") or request["max_completion_tokens"]
        assert message_tokens(request["messages"]) + reserve <= 8192
        assert mile == 0 or f"Mile {mile - 1}." in table.lead.last_prompt


async def test_over_thirty_turns_of_changing_lore_each_request_extends_the_last(table):
    entries = [{"keys": [f"isle{n}"], "content": f"Here lives hermit {n}."} for n in range(12)]
    await table.start(FERRYWOMAN | {"character_book": {"entries": entries}})
    for turn in range(30):
        table.lead.will_say(with_options(f"Stroke {turn}.", "Row", "Rest"))
        table.scribe.will_say(moves_to(f"Buoy {turn}"))
        player = table.bob if turn % 4 == 3 else table.ada
        await player.send(table.channel, f"To isle{turn * 5 % 12} now.")
        assert f"hermit {turn * 5 % 12}." in table.lead.last_prompt
        if turn == 15:
            await table.restart_bot()

    for earlier, later in pairwise(request["messages"] for request in table.lead.requests):
        assert later[:-2] == earlier


async def test_every_call_is_logged_with_its_purpose_and_cost(table):
    await table.start()
    usage = {
        "prompt_tokens": 900,
        "completion_tokens": 12,
        "prompt_tokens_details": {"cached_tokens": 640},
    }
    table.lead.will(
        Script("Oda nods.", usage=usage),
        Script(status=500),
        Script(chunks=["And on it went. " * 10], endless=True),
    )
    await table.ada.send(table.channel, "Hello.")
    await table.ada.slash(table.channel, "swipe")
    await table.ada.slash(table.channel, "continue")

    async with table.env.bot.engine.db.read() as tx:
        calls = await tx.rows(model_calls.select().order_by(model_calls.c.id))
    assert [call.purpose for call in calls] == ["reply", "scribe", "swipe", "continue", "scribe"]
    reply, _, failed, endless, _ = calls
    assert (reply.prompt_tokens, reply.completion_tokens, reply.cached_tokens) == (900, 12, 640)
    assert failed.outcome != reply.outcome
    assert endless.completion_tokens >= 800


async def test_a_scribe_that_is_down_does_not_spoil_the_cache(table):
    await table.start()
    table.scribe.default = lambda _: Script(status=500)
    for player in (table.ada, table.bob, table.ada, table.bob):
        await player.send(table.channel, "Hello.")
    sent = [request["messages"] for request in table.lead.requests]
    assert [later[: len(earlier)] == earlier for earlier, later in pairwise(sent)] == [True] * 3


async def test_a_reply_longer_than_the_context_is_sent_by_its_end(table):
    await table.restart_bot(context_tokens=2048)
    await table.start(FERRYWOMAN | {"first_mes": "The river runs on. " * 700 + "Will you pay?"})
    await table.ada.send(table.channel, "No.")
    await table.ada.slash(table.channel, "continue")
    for request in table.lead.requests:
        assert request["messages"][2]["content"].endswith("Will you pay?")
        assert message_tokens(request["messages"]) + request["max_tokens"] <= 2048


async def test_lore_that_macros_blow_up_is_not_all_expanded(table):
    entries = [{"constant": True, "content": "{{mesExamples}}"}] * 200
    await table.start(
        FERRYWOMAN | {"mes_example": "Oar. " * 99_000, "character_book": {"entries": entries}}
    )
    await table.ada.send(table.channel, "Hello.")
    assert "195 more entries: left out" in said(await table.host.slash(table.channel, "inspect"))
