"""A long chapter, sent to a small context as a summary and its end."""

import json
import re

import pytest

from engine.play import playing, rewinding, settings, swipes
from engine.play.table import casting
from tests.scenarios.test_voices import BOTH, add_bram
from tests.support.adventures import open_chapter, start_adventure_in
from tests.support.chronicler import question
from tests.support.evenings import DOWN, HERE
from tests.support.model_server import prompt_of

SIGHTS = ("heron", "otter", "barge", "willow", "weir", "lantern", "millrace", "swan")


def reply(sight: str, length: int = 400) -> str:
    sentences = " ".join(f"The {sight} passes marker {n}." for n in range(length))
    return sentences[: length - 1] + "."


def is_draft(body) -> bool:
    return "so_far" in json.dumps(body.get("response_format", ""))


def summarise(body) -> str:
    """It lists the sights and the gifts that its prompt names."""
    if not is_draft(body):
        return '{"ops": []}'
    named = re.findall("|".join([*SIGHTS, "sword", "bow"]), question(body))
    return json.dumps({"so_far": f"It passes {' '.join(dict.fromkeys(named))}."})


@pytest.fixture
async def voyage(game):
    game.server.side.default = summarise
    await start_adventure_in(game, long_drafts="summarised")
    return game


async def sail(game, *sights: str, text: str = "I row.") -> None:
    for sight in sights:
        game.server.lead.will_say(reply(sight))
        await game.turn(text)


def sent(game, request: int = -1) -> tuple[str, str]:
    """The summary, and the earlier replies."""
    body = game.server.lead.requests[request]
    summary = re.findall(r"This chapter so far: (.*)", prompt_of(body))
    assert len(summary) <= 1
    replies = [m["content"] for m in body["messages"] if m["role"] == "assistant"]
    return "".join(summary), "".join(replies)


async def test_past_a_thousand_characters_it_is_a_summary_and_the_last_eight_hundred(voyage):
    await sail(voyage, *SIGHTS[:3])
    summary, replies = sent(voyage)
    assert not summary and reply("heron") in replies

    voyage.server.lead.will_say(reply("willow", 500))
    await voyage.turn()
    await voyage.turn()

    summary, replies = sent(voyage)
    assert summary == "It passes heron otter barge."
    assert replies.startswith("…") and 780 < len(replies) <= 801
    assert replies.endswith(reply("barge")[-280:] + reply("willow", 500))
    assert "As game master" in voyage.server.lead.last_prompt
    assert not voyage.calls


async def test_each_call_reads_the_last_summary_and_only_what_has_left_since(voyage):
    await sail(voyage, *SIGHTS)

    asked = [question(body) for body in voyage.server.side.requests if is_draft(body)]
    assert [len(set(re.findall(r"The (\w+) passes", one))) for one in asked] == [1] * 6
    assert "It passes heron otter barge willow weir." in asked[-1]


async def test_a_chapter_is_whole_unless_it_opened_with_the_setting(game):
    game.server.side.default = summarise
    await start_adventure_in(game)
    await game.do(settings.change, "long_drafts", "summarized")
    await sail(game, *SIGHTS[:4])
    assert reply("heron") in sent(game)[1]
    assert not any(map(is_draft, game.server.side.requests))

    await open_chapter(game.engine, HERE)
    await sail(game, *SIGHTS[4:])
    assert sent(game) == ("It passes weir.", reply("lantern") + reply("millrace"))


async def test_it_follows_a_swipe_a_restart_and_a_rollback(voyage):
    await sail(voyage, *SIGHTS[:5])
    await voyage.restart()
    await voyage.do(swipes.swipe)
    assert sent(voyage) == ("It passes heron otter barge.", reply("barge") + reply("willow"))

    await voyage.do(rewinding.roll_back, 4)
    await sail(voyage, "lantern", "millrace", "swan", "weir")
    assert sent(voyage) == ("It passes heron lantern.", reply("millrace") + reply("swan"))


async def test_an_edit_reaches_the_summary(voyage):
    voyage.server.lead.will_say(reply("heron"))
    message_id = await voyage.turn("I bring a sword.")
    await sail(voyage, *SIGHTS[1:4])
    assert "sword" in sent(voyage)[0]

    await playing.rewrite(voyage.engine, [message_id], "I bring a bow.")
    await voyage.idle()
    await voyage.turn()

    assert "bow" in sent(voyage)[0] and "sword" not in voyage.server.lead.last_prompt
    assert "sword" not in str([*await voyage.rows("call_texts"), *await voyage.rows("turn_calls")])


async def test_nothing_is_left_out_while_the_summary_fails_and_the_host_is_told(voyage):
    await sail(voyage, *SIGHTS[:3])
    voyage.server.side.default = lambda body: DOWN if is_draft(body) else '{"ops": []}'
    await sail(voyage, *SIGHTS[3:6])

    assert sent(voyage) == ("It passes heron.", "".join(map(reply, SIGHTS[1:5])))
    (warning,) = await voyage.shown("warning")
    assert "could not be summarised" in warning


@pytest.mark.parametrize(
    "answer",
    ["No.", '{"so_far": "Dragons burned seven castles."}', f'{{"so_far": "{reply("heron")}"}}'],
)
async def test_a_useless_or_long_answer_still_gives_a_true_short_summary(voyage, answer):
    voyage.server.side.default = lambda body: answer if is_draft(body) else '{"ops": []}'
    await sail(voyage, *SIGHTS[:4])

    summary = sent(voyage)[0]
    assert 100 < len(summary) <= 200 and reply("heron").startswith(summary)


async def test_one_who_missed_a_turn_is_not_sent_the_summary(voyage):
    await add_bram(voyage)
    await voyage.do(casting.set_presence, "Bram", present=False)
    await sail(voyage, "heron")
    await voyage.do(casting.set_presence, "Bram", present=True)
    await sail(voyage, *SIGHTS[1:4], text="Oda, is it far?")
    await voyage.turn(BOTH)

    oda, bram, narrator = map(prompt_of, voyage.server.lead.requests[-3:])
    assert "It passes heron" in oda and "It passes heron" in narrator
    assert "heron" not in bram and all(reply(sight) in bram for sight in SIGHTS[1:4])


async def test_those_who_saw_it_all_share_one_summary_and_one_prefix(voyage):
    await add_bram(voyage, knows_story=True)
    await sail(voyage, *SIGHTS[:3], text="Oda, is it far?")
    await voyage.turn(BOTH)

    first, second = (body["messages"] for body in voyage.server.lead.requests[-2:])
    assert "heron" in sent(voyage)[0] and second[: len(first)] == first
