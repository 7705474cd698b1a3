"""Offers the shared commands as slash commands."""

import asyncio
import inspect
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, replace
from typing import Any

import discord
from discord import app_commands

from bot.commands.branches import branch_from_message
from bot.commands.catalogue import ADMIN_GROUPS, COMMANDS, GROUPS
from bot.commands.kit import Command, Names, Parameter, Upload
from bot.discord.interactions import Interactions
from bot.discord.languages import locale_of
from engine.errors import PlayError
from engine.files import quoted
from engine.locales import speaking, tr
from engine.names import MAX_NAME_LENGTH, matching

BRANCH_FROM_HERE = "Branch from here"

_MAX_SUGGESTIONS = 25
# An autocomplete cannot be deferred. If the database is busy, the next key asks again.
_SUGGEST_SECONDS = 0.7


@dataclass(frozen=True, slots=True)
class _Attached:
    attachment: discord.Attachment

    @property
    def filename(self) -> str:
        return self.attachment.filename

    @property
    def size(self) -> int:
        return self.attachment.size

    async def read(self) -> bytes:
        try:
            return await self.attachment.read()
        except (discord.HTTPException, OSError) as error:
            raise PlayError(
                tr("Discord did not hand over {filename}.", filename=quoted(self.filename)),
                remedy=tr("Attach it again."),
            ) from error


def add_commands(tree: app_commands.CommandTree[Any], interactions: Interactions) -> None:
    groups: dict[str, app_commands.Group] = {}

    def add(path: str, member: app_commands.Command[Any, ..., None] | app_commands.Group) -> None:
        """A group is made with its first command, since Discord shows an empty one as a command."""
        parent = path.rpartition(" ")[0]
        if parent and parent not in groups:
            groups[parent] = _group(parent)
            add(parent, groups[parent])
        (groups[parent] if parent else tree).add_command(member)

    for command in COMMANDS.values():
        add(command.name, _slash(command.name.split()[-1], command, interactions))

    async def from_here(interaction: discord.Interaction, message: discord.Message) -> None:
        await interactions.answer(
            interaction, lambda context: branch_from_message(context, str(message.id))
        )

    tree.add_command(app_commands.ContextMenu(name=BRANCH_FROM_HERE, callback=from_here))


def _group(path: str) -> app_commands.Group:
    name, description = path.split()[-1], GROUPS[path]
    if path not in ADMIN_GROUPS:
        return app_commands.Group(name=name, description=description)
    return app_commands.Group(
        name=name,
        description=description,
        default_permissions=discord.Permissions(manage_guild=True),
        allowed_contexts=app_commands.AppCommandContext(
            guild=True, dm_channel=False, private_channel=False
        ),
    )


def _slash(
    name: str, command: Command, interactions: Interactions
) -> app_commands.Command[Any, ..., None]:
    async def callback(interaction: discord.Interaction, **given: object) -> None:
        arguments = {
            key: _Attached(value) if isinstance(value, discord.Attachment) else value
            for key, value in given.items()
            if value is not None
        }
        await interactions.answer(
            interaction,
            lambda context: command.run(context, **arguments),
            opens_form=command.opens_form,
        )

    # discord.py reads a command's options from its callback's signature.
    first = next(iter(inspect.signature(callback).parameters.values()))
    signature = inspect.Signature([first, *map(_option, command.parameters)])
    setattr(callback, "__signature__", signature)  # noqa: B010
    slash: app_commands.Command[Any, ..., None] = app_commands.Command(
        name=name, description=command.help, callback=callback
    )
    # A plain text that is given after the command is made would not be localised.
    helps = {p.name: app_commands.locale_str(p.arg.help) for p in command.parameters}
    app_commands.describe(**helps)(slash)
    for parameter in command.parameters:
        if parameter.arg.names:
            slash.autocomplete(parameter.name)(_suggester(parameter.arg.names, interactions))
    return slash


def _option(parameter: Parameter) -> inspect.Parameter:
    return inspect.Parameter(
        parameter.name,
        inspect.Parameter.KEYWORD_ONLY,
        annotation=_type(parameter),
        default=inspect.Parameter.empty if parameter.required else None,
    )


def _suggester(
    names: Names, interactions: Interactions
) -> Callable[[discord.Interaction, str], Coroutine[Any, Any, list[app_commands.Choice[str]]]]:
    async def look_up(interaction: discord.Interaction) -> list[str]:
        values = {name: str(value) for name, value in interaction.namespace}
        try:
            context = replace(await interactions.context(interaction), values=values)
            with speaking(locale_of(interaction)):
                return list(await names(context))
        except PlayError:
            return []

    async def suggest(
        interaction: discord.Interaction, typed: str
    ) -> list[app_commands.Choice[str]]:
        looking = asyncio.create_task(look_up(interaction))
        await asyncio.wait([looking], timeout=_SUGGEST_SECONDS)
        found = [] if looking.cancel() else looking.result()
        fitting = [name for name in dict.fromkeys(found) if len(name) <= MAX_NAME_LENGTH]
        # People type "new york" for America/New_York.
        alike = [*matching(typed, fitting), *matching("_".join(typed.split()), fitting)]
        best = list(dict.fromkeys(alike))[:_MAX_SUGGESTIONS]
        return [app_commands.Choice(name=name, value=name) for name in best]

    return suggest


def _type(parameter: Parameter) -> Any:
    if parameter.kind is int:
        return app_commands.Range[int, parameter.arg.least]
    return discord.Attachment if parameter.kind is Upload else parameter.kind
