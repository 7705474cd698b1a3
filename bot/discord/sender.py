"""The one path by which the bot posts, edits and deletes in a channel. No text can ping."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import discord
import structlog
from discord.http import MultipartParameters, handle_message_parameters
from discord.utils import MISSING
from discord.webhook.async_ import async_context

from bot.discord import post_content
from bot.discord.access import to_post
from bot.discord.gate import Gate, on_behalf_of
from bot.discord.once import sending_once
from bot.discord.pacer import Pacer
from bot.discord.post_content import TEXT_LIMIT
from bot.discord.webhooks import Home, Webhooks, is_gone, usernames

__all__ = ["TEXT_LIMIT", "UNKNOWN_CHANNEL", "Channel", "Outgoing", "Sender", "Sent", "Voice"]

log = structlog.get_logger(__name__)

Channel = (
    discord.TextChannel
    | discord.Thread
    | discord.VoiceChannel
    | discord.StageChannel
    | discord.DMChannel
    | discord.PartialMessageable
)

UNKNOWN_CHANNEL = 10003
_OLD_EDIT_CAP = 30046
_THREAD_ARCHIVED = 50083
_THREAD_LOCKED = 160005
_WEBHOOK_ATTEMPTS = 3


@dataclass(frozen=True, slots=True)
class Voice:
    """Who a post appears to come from."""

    name: str
    picture: bytes | None = None


@dataclass(frozen=True, slots=True)
class Outgoing:
    """One message. Its content is within `TEXT_LIMIT`; its view holds no callbacks, since
    presses are dispatched by their ids."""

    content: str = ""
    embed: discord.Embed | None = None
    view: discord.ui.View | None = None
    pings: tuple[int, ...] = ()
    """The only users whom it may ping, and only when it is first sent."""


@dataclass(frozen=True, slots=True)
class Sent:
    """All that is needed to find a post again, after a restart too."""

    message_id: int
    webhook_id: int | None


class Sender:
    def __init__(
        self, client: discord.Client, gate: Gate, *, edit_interval_seconds: float = 1.0
    ) -> None:
        self._client, self.gate = client, gate
        self._pacer = Pacer(gate, edit_interval_seconds=edit_interval_seconds)
        self._webhooks = Webhooks(client, self._pacer)

    async def send(
        self,
        channel: Channel,
        outgoing: Outgoing,
        *,
        voice: Voice | None = None,
        nonce: str | None = None,
    ) -> Sent:
        """Post under the voice's name and picture, or as the bot where that cannot be done.

        Raises `discord.HTTPException` when the bot may not post there or Discord fails. A 5xx is
        not tried again, because the post may have been made.
        """
        if outgoing.view is not None:
            # discord.py keeps no record of a stopped view in memory.
            outgoing.view.stop()
        home = _home(channel)
        # A webhook could post where the bot has been silenced. It must not.
        if voice and home and _may_post(channel):
            with on_behalf_of(channel.id):
                sent = await self._send_in_voice(channel, home, outgoing, voice)
            if sent:
                return sent
        arguments = _send_arguments(_as_the_bot(channel, outgoing, voice))
        arguments["nonce"] = nonce
        message = await self._pacer.request(
            channel.id, lambda: channel.send(**arguments), repeatable=False
        )
        return Sent(message.id, None)

    async def edit(
        self, channel: Channel, sent: Sent, outgoing: Outgoing, *, voice: Voice | None = None
    ) -> bool:
        """Replace a post's content, embed and view. False if it is gone or can't be changed."""
        call: Callable[[], Awaitable[object]]
        if sent.webhook_id is None:
            parameters = _edit_parameters(_as_the_bot(channel, outgoing, voice))
            call = partial(
                self._client.http.edit_message, channel.id, sent.message_id, params=parameters
            )
        elif webhook := await self._author(channel, sent):
            call = partial(_edit_by_webhook, webhook, channel, sent, _edit_parameters(outgoing))
        else:
            return False
        try:
            await self._change(channel, sent, call)
        except discord.HTTPException as error:
            if not _is_refusal(error):
                raise
            return False
        return True

    async def delete(self, channel: Channel, sent: Sent) -> bool:
        """Remove a post. True if it no longer shows, whoever removed it."""
        if webhook := await self._author(channel, sent):
            call = partial(webhook.delete_message, sent.message_id, thread=_thread(channel))
            if await self._delete(channel, sent, call):
                return True
        return await self._delete(
            channel, sent, channel.get_partial_message(sent.message_id).delete
        )

    async def spare_turn(self, channel: Channel, sent: Sent) -> None:
        """Wait until an edit that could be skipped is affordable. Safe to cancel."""
        await self._pacer.spare_turn(sent.webhook_id or channel.id, channel.id)

    async def _send_in_voice(
        self, channel: Channel, home: Home, outgoing: Outgoing, voice: Voice
    ) -> Sent | None:
        for _ in range(_WEBHOOK_ATTEMPTS):
            async with self._webhooks.wearing(home, voice.picture) as webhook:
                if webhook is None:
                    return None
                try:
                    message = await self._execute(webhook, channel, outgoing, voice.name)
                except discord.HTTPException as error:
                    if error.code == UNKNOWN_CHANNEL:
                        # The thread is gone, or the webhook was moved away from its parent.
                        self._webhooks.doubt(home)
                        return None
                    if not is_gone(error):
                        raise
                else:
                    if message is None:
                        return None
                    if message.channel.id == channel.id:
                        return Sent(message.id, webhook.id)
                    # Someone moved the webhook, so the post landed in another channel.
                    await self._pacer.request(webhook.id, message.delete, repeatable=True)
                self._webhooks.forget(home, webhook.id)
        return None

    async def _execute(
        self, webhook: discord.Webhook, channel: Channel, outgoing: Outgoing, name: str
    ) -> discord.WebhookMessage | None:
        """Post under the first spelling of the name that Discord takes, if it takes any."""
        arguments = _send_arguments(outgoing)

        async def post(username: str) -> discord.WebhookMessage:
            message: discord.WebhookMessage = await sending_once(webhook).send(
                username=username, thread=_thread(channel), wait=True, **arguments
            )
            return message

        for username in usernames(name):
            try:
                return await self._pacer.request(
                    webhook.id, partial(post, username), repeatable=False
                )
            except discord.HTTPException as error:
                if error.status != 400 or "username" not in error.text.lower():
                    raise
        log.warning("webhook_name_refused", channel_id=channel.id)
        return None

    async def _author(self, channel: Channel, sent: Sent) -> discord.Webhook | None:
        home = _home(channel)
        if home is None or sent.webhook_id is None:
            return None
        return await self._webhooks.find(home, sent.webhook_id)

    async def _delete(
        self, channel: Channel, sent: Sent, call: Callable[[], Awaitable[object]]
    ) -> bool:
        try:
            await self._change(channel, sent, call)
        except discord.HTTPException as error:
            if not _is_refusal(error):
                raise
            return error.status == 404 and not is_gone(error)
        return True

    async def _change(
        self, channel: Channel, sent: Sent, call: Callable[[], Awaitable[object]]
    ) -> None:
        """Edit or delete a post, waking its thread if need be."""
        request = partial(self._pacer.request, sent.webhook_id or channel.id, repeatable=True)
        try:
            with on_behalf_of(channel.id):
                await request(call)
        except discord.HTTPException as error:
            if is_gone(error) and sent.webhook_id and (home := _home(channel)):
                self._webhooks.forget(home, sent.webhook_id)
            if error.code != _THREAD_ARCHIVED or not isinstance(channel, discord.Thread):
                raise
            await request(partial(channel.edit, archived=False))
            await request(call)


def _home(channel: Channel) -> Home | None:
    """The channel whose webhooks can post here."""
    home = channel.parent if isinstance(channel, discord.Thread) else channel
    return home if isinstance(home, Home) else None


def _thread(channel: Channel) -> discord.abc.Snowflake:
    thread: discord.abc.Snowflake = channel if isinstance(channel, discord.Thread) else MISSING
    return thread


def _permissions(channel: Channel) -> discord.Permissions:
    """What the bot may do here. Where nothing is known, as in a DM, Discord is left to refuse."""
    home = _home(channel)
    return channel.permissions_for(home.guild.me) if home else discord.Permissions.all()


def _may_post(channel: Channel) -> bool:
    return bool(getattr(_permissions(channel), to_post(channel)))


def _is_refusal(error: discord.HTTPException) -> bool:
    """Whether Discord will not change this message, however often it is asked."""
    codes = (UNKNOWN_CHANNEL, _OLD_EDIT_CAP, _THREAD_ARCHIVED, _THREAD_LOCKED)
    return error.status in (403, 404) or error.code in codes or is_gone(error)


def _as_the_bot(channel: Channel, outgoing: Outgoing, voice: Voice | None) -> Outgoing:
    content, embed = outgoing.content, outgoing.embed
    if voice:
        content = post_content.with_name_line(content, voice.name)
    if embed is not None and not _permissions(channel).embed_links:
        content, embed = post_content.with_embed_as_text(content, embed), None
    return Outgoing(content, embed, outgoing.view, outgoing.pings)


def _without_previews(outgoing: Outgoing) -> tuple[str, bool]:
    """The content, and whether to suppress embeds. That flag would hide our own embed too."""
    if not post_content.has_link(outgoing.content):
        return outgoing.content, False
    if outgoing.embed is None:
        return outgoing.content, True
    return post_content.with_quiet_links(outgoing.content), False


def _send_arguments(outgoing: Outgoing) -> dict[str, Any]:
    content, suppress = _without_previews(outgoing)
    arguments = {"content": content or None, "embed": outgoing.embed, "view": outgoing.view}
    allowed = discord.AllowedMentions.none()
    allowed.users = [discord.Object(one) for one in outgoing.pings] or False
    return {name: value for name, value in arguments.items() if value is not None} | {
        "suppress_embeds": suppress,
        "allowed_mentions": allowed,
    }


def _edit_parameters(outgoing: Outgoing) -> MultipartParameters:
    # An edit may have to set or clear the suppress flag, which neither `PartialMessage.edit` nor
    # `Webhook.edit_message` can, so edits use the layer beneath them.
    content, suppress = _without_previews(outgoing)
    return handle_message_parameters(
        content=content,
        embed=outgoing.embed,
        view=outgoing.view,
        flags=discord.MessageFlags(suppress_embeds=suppress),
        allowed_mentions=discord.AllowedMentions.none(),
    )


def _edit_by_webhook(
    webhook: discord.Webhook, channel: Channel, sent: Sent, parameters: MultipartParameters
) -> Awaitable[object]:
    assert webhook.token is not None  # only webhooks with a token are pooled
    return async_context.get().edit_webhook_message(
        webhook.id,
        webhook.token,
        sent.message_id,
        session=webhook.session,
        proxy=webhook.proxy,
        proxy_auth=webhook.proxy_auth,
        payload=parameters.payload,
        thread_id=channel.id if isinstance(channel, discord.Thread) else None,
        with_components=True,
    )
