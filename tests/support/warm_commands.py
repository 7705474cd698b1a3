"""Builds and translates each slash command once, since every table would get the same ones."""

import json

import pytest
from discord import app_commands

from bot.discord import slash


class _OfTheirClient:
    """Stands for the `Interactions` of whichever bot an interaction came to."""

    def __getattr__(self, name: str):
        return lambda interaction, *arguments, **options: getattr(
            interaction.client._interactions, name
        )(interaction, *arguments, **options)


def install(patch: pytest.MonkeyPatch) -> None:
    build, translate = slash._slash, app_commands.Command.get_translated_payload
    built, payloads = {}, {}

    def build_once(name, command, _interactions):
        # The command is kept, so that no other can come to have its id.
        if id(command) not in built:
            built[id(command)] = command, build(name, command, _OfTheirClient())
        return built[id(command)][1]

    async def translate_once(command, tree, translator):
        if command not in payloads:
            payloads[command] = json.dumps(await translate(command, tree, translator))
        return json.loads(payloads[command])

    patch.setattr(slash, "_slash", build_once)
    patch.setattr(app_commands.Command, "get_translated_payload", translate_once)
