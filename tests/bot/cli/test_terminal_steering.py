"""Assists, new dice and the safety button, in piped play."""

import json

from tests.bot.cli.test_terminal import card_file
from tests.support.model_server import prompt_of


def test_triggers_work_with_a_slash_and_directions_are_picked_by_number(
    greenroom, with_model, models
):
    models.side.will_say(json.dumps({"directions": ["Seize the oar.", "Ring the bell."]}))
    lines = ["/帮回主动1 [选项]", "/2", "帮回推进2", "/assist dark in deed sink it", "/帮回主动9"]

    done = greenroom("play", card_file(), "--as", "Ada", answers=lines)

    assert (done.code, done.err) == (0, "")
    assert [prompt_of(one).rpartition("character): ")[2] for one in models.lead.requests] == [
        "a bold move: Ring the bell.",
        "a close-up of the senses",
        "a move that is dark in deed: sink it",
    ]
    assert "There is no command" in done.out


def test_a_number_picks_a_direction_while_some_are_offered(greenroom, with_model, models):
    models.lead.will_say(*["Well?\n<options>\nPay\nSwim\n</options>"] * 2)
    greenroom("play", card_file(), "--as", "Ada", answers=["Hello."])
    models.side.will_say(json.dumps({"directions": ["Seize the oar.", "Ring the bell."]}))

    done = greenroom("play", "--as", "Ada", answers=["帮回主动1 [选项]", "1", "2"])

    assert (done.code, done.err) == (0, "")
    played = [prompt_of(one).rpartition(": ")[2] for one in models.lead.requests]
    assert played == ["Hello.", "Seize the oar.", "Swim"]


def test_plan_and_end_are_the_chapters_in_an_adventure(greenroom, with_model, models):
    lines = ["/plan To the mill.", "/confirm", "I row.", "/end"]

    done = greenroom("play", card_file(), "--style", "adventure", answers=lines)

    assert (done.code, done.err) == (0, "")
    assert "To the mill." in models.lead.last_prompt and "Chapter 2" in done.out
    assert "day 1" not in done.out.lower()


def test_a_reply_is_retracted_and_a_turn_played_again(greenroom, with_model, models):
    models.lead.will_say("Spiders.", "Moths.", "Rain.")

    done = greenroom("play", card_file(), answers=["I look.", "/safety", "/retry", "/redo"])

    assert (done.code, done.err) == (0, "")
    assert "`/retry` writes" in done.out and "Oda:\nRain." in done.out
    assert "Spiders" not in models.lead.last_prompt and "Moths" not in models.lead.last_prompt


def test_an_adventures_phrases_are_done_before_the_next_line(greenroom, with_model, models):
    lines = ["/chapter confirm", "I row.", "/SL", "/帮回分析"]

    done = greenroom("play", card_file(), "--style", "adventure", answers=lines)

    assert (done.code, done.err) == (0, "")
    assert done.out.index("new dice") < done.out.index("> /帮回分析") < done.out.index("drags")


def test_a_density_outranks_an_earlier_dark_move_and_the_rest_is_chosen_by_number(
    greenroom, with_model, models
):
    lines = ["/chapter confirm", "帮回黑暗1", "/density ＳＰＡＲＳＥ", "/chapter temperature", "/3"]
    lines += ["/intensity", "/1", "I row."]

    done = greenroom("play", card_file(), "--style", "adventure", answers=lines)

    assert (done.code, done.err) == (0, "")
    dark, last = (one["messages"][-1]["content"] for one in models.lead.requests[-2:])
    assert "one quick beat" in dark
    for told in ("unhurried", "temperature: hot", "Intensity is yellow"):
        assert told in last
