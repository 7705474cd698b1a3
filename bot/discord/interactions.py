"""Answers slash commands, buttons, menus and forms, all in one way."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import discord
import structlog

from bot.commands.catalogue import find_action
from bot.commands.kit import PREFIX, Context, explain
from bot.commands.views import Answer, Form, View
from bot.discord import admission, drawing
from bot.discord.access import missing_permissions, to_post
from bot.discord.languages import locale_of
from bot.discord.seats import Seats
from bot.discord.threads import open_place, open_venue
from engine.budgets.pace import acting
from engine.errors import PlayError
from engine.fairness import thread_share
from engine.files import MEGABYTE
from engine.locales import commas, ready, speaking, tr
from engine.play.engine import Engine
from engine.store.connections import lane

log = structlog.get_logger()

_FORM_SECONDS = 2
# Discord's code for an interaction that is over 15 minutes old.
_INVALID_TOKEN = 50027
# And for one that has been taken up already, as by another process during a deploy.
_ACKNOWLEDGED = 40060
# A request may have 25 MiB in all, however much a boosted server allows a file.
_MOST_UPLOAD_BYTES = 24 * MEGABYTE
_NOBODY = discord.AllowedMentions.none()


class Interactions:
    def __init__(self, engine: Engine, seats: Seats) -> None:
        self._engine, self._seats = engine, seats

    async def context(self, interaction: discord.Interaction) -> Context:
        await ready(locale_of(interaction))
        seat = await self._seats.of_interaction(interaction)
        if not admission.is_about_privacy(interaction):
            admission.require_admitted(self._engine.config, seat)
        limit = min(interaction.filesize_limit, _MOST_UPLOAD_BYTES)
        return Context(
            self._engine,
            seat,
            partial(open_place, interaction),
            upload_bytes=limit,
            open_venue=partial(open_venue, interaction),
        )

    async def on_press(self, interaction: discord.Interaction) -> None:
        """A button, a menu or a form. Its id says all, so none needs to be remembered."""
        data: Mapping[str, Any] = interaction.data or {}
        if not str(data.get("custom_id", "")).startswith(f"{PREFIX}:"):
            return
        try:
            action, arguments = find_action(data["custom_id"])
        except PlayError as error:
            with speaking(locale_of(interaction)):
                await reply(interaction, explain(error))
            return
        values = dict(_typed(data.get("components", [])))
        if data.get("values"):
            values["choice"] = data["values"][0]
        await self.answer(
            interaction,
            lambda context: action.press(replace(context, values=values), arguments),
            opens_form=action.opens_form,
        )

    async def answer(
        self,
        interaction: discord.Interaction,
        run: Callable[[Context], Awaitable[Answer]],
        *,
        opens_form: bool = False,
    ) -> None:
        """Whatever is answered is private. What is for everyone goes through the stage."""
        with speaking(locale_of(interaction)):
            await self._answer(interaction, run, opens_form=opens_form)

    async def _answer(
        self,
        interaction: discord.Interaction,
        run: Callable[[Context], Awaitable[Answer]],
        *,
        opens_form: bool,
    ) -> None:
        answered = asyncio.Event()
        # Discord allows three seconds, and a form cannot follow a deferral.
        try:
            if not opens_form:
                await defer(interaction)
        except discord.HTTPException as error:
            if error.code != _ACKNOWLEDGED:
                raise
            return
        try:
            running = asyncio.create_task(self._run(interaction, run, answered))
            if opens_form and (await asyncio.wait([running], timeout=_FORM_SECONDS))[1]:
                await defer(interaction)
            answer = await running
            if isinstance(answer, Form) and interaction.response.is_done():
                await reply(interaction, View(tr("That form took too long to open. Try again.")))
            elif isinstance(answer, Form):
                await interaction.response.send_modal(drawing.modal(answer))
            elif silenced := _silenced(interaction):
                await reply(interaction, _with_warning(answer, silenced))
            elif answer:
                await reply(interaction, answer, in_place=_is_private(interaction))
            elif interaction.message is None or _is_private(interaction):
                await defer(interaction)
                with suppress(discord.NotFound):  # It was dismissed meanwhile.
                    await interaction.delete_original_response()
        except Exception as error:
            if isinstance(error, discord.HTTPException) and error.code == _INVALID_TOKEN:
                log.warning("an answer came too late for Discord to take it")
            elif not (isinstance(error, discord.HTTPException) and error.code == _ACKNOWLEDGED):
                await reply(interaction, explain(error))
        finally:
            answered.set()

    async def _run(
        self,
        interaction: discord.Interaction,
        run: Callable[[Context], Awaitable[Answer]],
        answered: asyncio.Event,
    ) -> Answer:
        async def redraw(view: View) -> bool:
            await answered.wait()
            try:
                with speaking(locale_of(interaction)):
                    await reply(interaction, view, in_place=True)
            except (discord.HTTPException, OSError):
                return False
            return True

        # A double press, or two hosts at once, must each find what the other left.
        lane.set(str(interaction.guild_id or interaction.user.id))
        # The original answer to a press on a public message is that message.
        is_own = interaction.message is None or _is_private(interaction)
        context = replace(await self.context(interaction), redraw=redraw if is_own else None)
        thread_share.set(interaction.guild_id or interaction.user.id)
        with acting([context.seat.player_id]):
            return await run(context)


def _is_private(interaction: discord.Interaction) -> bool:
    return interaction.message is not None and interaction.message.flags.ephemeral


async def defer(interaction: discord.Interaction) -> None:
    if not interaction.response.is_done():
        await interaction.response.defer(ephemeral=True, thinking=interaction.message is None)


async def reply(interaction: discord.Interaction, view: View, *, in_place: bool = False) -> None:
    """`in_place` replaces the private message that was pressed."""
    drawn, files = drawing.message(view)
    parts: dict[str, Any] = {
        "content": drawn.content or None,
        "embed": drawn.embed,
        "view": drawn.view,
    }
    if in_place:
        await defer(interaction)
        await interaction.edit_original_response(
            **parts, attachments=files, allowed_mentions=_NOBODY
        )
        return
    parts = {name: part for name, part in (parts | {"files": files}).items() if part}
    send = (
        interaction.followup.send
        if interaction.response.is_done()
        else interaction.response.send_message
    )
    await send(**parts, ephemeral=True, allowed_mentions=_NOBODY)
    for file in view.more_files:
        await reply(interaction, View(file=file))


def _silenced(interaction: discord.Interaction) -> list[str]:
    """The permissions that the bot lacks here, if it cannot post at all."""
    has = interaction.app_permissions
    if interaction.guild_id is None or not has.value:  # No value at all means that it is unknown.
        return []
    may_post = has.view_channel and getattr(has, to_post(interaction.channel))
    return [] if may_post else missing_permissions(has)


def _with_warning(answer: View | None, missing: list[str]) -> View:
    warning = tr(
        "⚠️ I cannot post in this channel. An admin can give me: {permissions}.",
        permissions=commas(map(tr, missing)),
    )
    view = answer or View()
    return replace(view, text=f"{warning}\n\n{view.text}".strip())


def _typed(components: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """A form's boxes, which arrive inside labels or rows."""
    for component in components:
        if "custom_id" in component:
            yield component["custom_id"], component.get("value") or ""
        yield from _typed(component.get("components", []))
        if "component" in component:
            yield from _typed([component["component"]])
