"""What tests of pins and forgetting share."""

import json

from engine.play import forgetting, memories, presets
from engine.play.preset_library import load_preset
from tests.support.presets import preset

LONG = " ".join(f"The current turns the boat past stone {n}." for n in range(60))


async def use_a_preset(game):
    await game.do(load_preset, json.dumps(preset("chatHistory")).encode(), "Plain.json")
    await game.do(presets.use_preset, "plain")


async def forget_all(game, words):
    every, _ = await game.do(memories.search, words)
    return await game.do(forgetting.forget, every)


def models_of(game):
    return {"lead": game.server.lead, "scribe": game.server.side, **game.server.days}


def start_listening(game):
    for model in models_of(game).values():
        model.requests.clear()


def told(game, text):
    """The purposes whose requests have held the text."""
    asked = {name: str(model.requests).lower() for name, model in models_of(game).items()}
    return {name for name, bodies in asked.items() if text.lower() in bodies}
