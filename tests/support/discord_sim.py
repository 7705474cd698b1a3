"""What simcord lacks for this bot: rules that Discord has, and things that happen at once.

This reaches into simcord's internals, which is why its version is pinned.
"""

import asyncio
import base64
import contextvars
import dataclasses
import hashlib
import math
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any, TypeVar

import discord
import pytest
from simcord import Env, _dpy_internals, _runtime, _settlement
from simcord.actors import MemberActor, _component_interaction
from simcord.backend import Backend, errors, serializers
from simcord.backend.errors import BackendError
from simcord.backend.models import Overwrite
from simcord.builders import ChannelHandle, GuildHandle, WebhookHandle
from simcord.enums import ChannelType, OverwriteType
from simcord.http import router
from simcord.http.router import Handler, RequestContext
from simcord.http.routes import interactions

T = TypeVar("T")

WEBHOOKS_PER_CHANNEL = 15


def install_shims(monkeypatch: pytest.MonkeyPatch) -> None:
    """Call before the simulator starts."""
    routes = {method: list(handlers) for method, handlers in router._ROUTES.items()}
    monkeypatch.setattr(router, "_ROUTES", routes)
    for method, template, rule in _RULES:
        segments = template.strip("/").split("/")
        index = [known for known, _ in routes[method]].index(segments)
        handler = routes[method][index][1]
        routes[method][index] = (segments, lambda ctx, r=rule, h=handler: r(ctx, h))

    def wrap(owner: object, name: str, shim: Callable[..., Any]) -> None:
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args, **kwargs: shim(original, *args, **kwargs))

    wrap(interactions, "_incoming_webhook", _webhook_in_its_thread)
    wrap(interactions, "_incoming_webhook_body", _allow_buttons)
    wrap(serializers, "message_payload", _name_the_application)
    wrap(serializers, "guild_create_payload", _omit_archived_threads)
    wrap(Backend, "commit_message", _wake_thread)
    wrap(Backend, "edit_message", _refuse_while_archived)
    wrap(GuildHandle, "create_webhook", _belong_to_someone_else)
    monkeypatch.setattr(Env, "_schedule_timer", _schedule_timer)


@asynccontextmanager
async def simulate(client: discord.Client, **options: Any) -> AsyncIterator[Env]:
    """`simcord.run` with the shims installed. Unlike `simcord.run`, it can span a fixture's yield.

    Errors that the bot raised and the test did not read from `env.errors` are raised on exit.
    """
    with pytest.MonkeyPatch.context() as monkeypatch:
        install_shims(monkeypatch)
        env = Env(client, **{"settle_timeout": 30.0, **options})
        await env.start()
        # Makes discord.py's clock the simulator's in the test too, until the simulator stops.
        _runtime._CLOCK_SCOPE.set(env)
        try:
            yield env
        finally:
            await env.shutdown()
        if env.check_errors:
            env._raise_errors_since(env._errors_acknowledged)


# Things that happen at once


@contextmanager
def overlapping(env: Env) -> Iterator[None]:
    """Inside this block, users' actions return at once, while the bot is still working.

    Wait for a moment with `until`, and `await env.settle()` after the block.
    """
    settle = env._settle_internal

    async def settle_unless_acting(*, dispatch: str | None = None, **options: Any) -> None:
        if dispatch is None:
            await settle(**options)

    env._settle_internal = settle_unless_acting
    try:
        yield
    finally:
        del env._settle_internal


async def until(condition: Callable[[], T], *, patience_seconds: float = 20.0) -> T:
    """Let the bot work until the condition gives something true, and return that."""
    async with asyncio.timeout(patience_seconds):
        while not (found := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.005)
    return found


async def deliver_again(env: Env, event: str = "MESSAGE_CREATE", *, id: int | None = None) -> None:
    """Repeat the latest gateway event of this kind, or the one about the object with this id."""
    payload = next(
        payload
        for kind, name, payload in reversed(env.backend.transcript)
        if (kind, name) == ("GATEWAY", event) and (id is None or payload.get("id") == str(id))
    )
    env.backend.emit(event, payload)
    await env._settle_internal(dispatch=event)


async def stop_bot(env: Env) -> None:
    """Cancel whatever the bot is doing, without closing it. Users can go on posting, unheard."""
    await env._detach_bot()


async def start_bot(env: Env, client: discord.Client) -> None:
    """Log a new client in after `stop_bot`, and let it settle."""
    await _runtime._attach_bot(env, client)


# Things that simcord's users cannot do


async def invite_bot(env: Env, name: str = "New Server") -> GuildHandle:
    """The bot joins a server that has a #general. `env.create_guild` raises no `on_guild_join`."""
    listeners, env.backend.subscribers = env.backend.subscribers, []
    guild = env.create_guild(name)
    guild.create_text_channel("general")
    env.backend.subscribers = listeners
    payload = serializers.guild_create_payload(env.backend, guild._guild)
    del payload["unavailable"]
    env.backend.emit("GUILD_CREATE", payload)
    await env._settle_internal(dispatch="GUILD_CREATE")
    return guild


async def click_as_seen(actor: MemberActor, message: discord.Message, custom_id: str) -> Any:
    """Click a button that has since been edited away, as on a screen that is a moment behind."""
    stored = actor._env.backend.get_message(message.channel.id, message.id)
    return await _component_interaction(
        actor, stored, {"custom_id": custom_id, "component_type": 2}
    )


async def purge(env: Env, *messages: discord.Message) -> None:
    """A moderator deletes one message, or several in bulk."""
    channel_id, ids = messages[0].channel.id, [message.id for message in messages]
    if len(ids) == 1:
        env.backend.delete_message(channel_id, *ids)
    else:
        env.backend.bulk_delete_messages(channel_id, ids)
    await env._settle_internal(dispatch="MESSAGE_DELETE")


async def delete_channel(channel: ChannelHandle) -> None:
    channel._env.backend.delete_channel(channel.id)
    await channel._env._settle_internal(dispatch="CHANNEL_DELETE")


async def open_thread(
    member: MemberActor, parent: ChannelHandle, name: str, *, on: discord.Message | None = None
) -> ChannelHandle:
    """A member opens a thread, on a message or on its own."""
    env = parent._env
    thread = env.backend.create_thread(parent.id, name, member.id, message_id=on.id if on else None)
    await env._settle_internal(dispatch="THREAD_CREATE")
    return ChannelHandle(env, parent.guild, thread)


async def open_forum_post(
    member: MemberActor, forum: ChannelHandle, title: str, text: str
) -> ChannelHandle:
    env = forum._env
    post = env.backend.create_thread(forum.id, title, member.id, broadcast=False)
    starter = env.backend.prepare_message(post.id, member.id, text)
    starter.id = post.id
    env.backend.announce_thread_create(post)
    env.backend.commit_message(starter)
    await env._settle_internal(dispatch="THREAD_CREATE")
    return ChannelHandle(env, forum.guild, post)


def archive(thread: ChannelHandle, *, locked: bool = False) -> None:
    metadata = {"archived": True, "locked": locked}
    thread._env.backend.edit_channel(thread.id, {}, thread_metadata=metadata)


def deny_bot(channel: ChannelHandle, *permissions: str) -> None:
    """Deny the bot exactly these permissions in a channel. With none, it has them all again."""
    deny(channel._env.backend.bot_user, channel, *permissions)


def deny(member, channel: ChannelHandle, *permissions: str) -> None:
    denied = discord.Permissions(**dict.fromkeys(permissions, True)).value
    overwrite = Overwrite(member.id, OverwriteType.MEMBER, allow=0, deny=denied)
    channel._env.backend.set_overwrite(channel.id, overwrite)


def webhook_ids(channel: ChannelHandle) -> list[int]:
    webhooks = channel._env.backend.webhooks.values()
    return [webhook.id for webhook in webhooks if webhook.channel_id == channel.id]


def delete_webhooks(channel: ChannelHandle) -> None:
    for webhook_id in webhook_ids(channel):
        channel._env.backend.delete_webhook(webhook_id)


def picture_of(env: Env, message: discord.Message) -> bytes | None:
    """The picture that a webhook post was made with."""
    url = env.backend.get_message(message.channel.id, message.id).author_avatar
    return env.backend.cdn.get(url) if url else None


# Discord's rules, each wrapped around one of simcord's routes


def _check_name(field: str, name: str) -> None:
    lowered = name.strip().lower()
    forbidden = ("clyde", "discord", "@", "#", ":", "```")
    if (
        not 1 <= len(lowered) <= 80
        or lowered in ("everyone", "here")
        or any(part in lowered for part in forbidden)
    ):
        detail = {"code": "USERNAME_INVALID", "message": f'Username cannot be "{name}"'}
        raise errors.invalid_form_body(errors={field: {"_errors": [detail]}})


def _avatar_url(backend: Backend, webhook_id: int) -> str | None:
    digest = backend.users[webhook_id].avatar
    # Not on simcord's own CDN, from which its screenshots refuse to take a webhook's picture.
    return f"https://avatars.invalid/{webhook_id}/{digest}.png" if digest else None


def _keep_avatar(ctx: RequestContext, handler: Handler) -> Any:
    body = ctx.body()
    if "name" in body:
        _check_name("name", body["name"])
    rest = {key: value for key, value in body.items() if key != "avatar"}
    payload = handler(dataclasses.replace(ctx, json=rest))
    if "avatar" in body:
        webhook_id = int(payload["id"])
        picture = base64.b64decode(body["avatar"].partition(",")[2]) if body["avatar"] else None
        ctx.backend.users[webhook_id].avatar = picture and hashlib.sha256(picture).hexdigest()[:32]
        if picture:
            ctx.backend.cdn._blobs[_avatar_url(ctx.backend, webhook_id)] = picture
    return payload


def _create_webhook(ctx: RequestContext, handler: Handler) -> Any:
    channel = ctx.require_channel_permissions(ctx.int_arg("channel_id"), "manage_webhooks")
    if channel.is_thread or channel.guild_id is None:
        raise errors.cannot_execute_on_channel_type()
    taken = sum(webhook.channel_id == channel.id for webhook in ctx.backend.webhooks.values())
    if taken >= WEBHOOKS_PER_CHANNEL:
        raise BackendError(400, 30007, "Maximum number of webhooks reached (15)")
    return _keep_avatar(ctx, handler)


def _execute_webhook(ctx: RequestContext, handler: Handler) -> Any:
    if ctx.args["token"] in ctx.backend.interaction_tokens:
        return handler(ctx)
    webhook = interactions._incoming_webhook(ctx)
    if ctx.backend.get_channel(webhook.channel_id).type == ChannelType.FORUM:
        raise BackendError(400, 220001, "Webhooks posted to forum channels must have a thread_id")
    if "username" in ctx.body():
        _check_name("username", ctx.body()["username"])
    # A post keeps the picture that its webhook had at the time.
    body = {"avatar_url": _avatar_url(ctx.backend, webhook.id), **ctx.body()}
    return handler(dataclasses.replace(ctx, json=body))


def _drop_forbidden_embeds(ctx: RequestContext, handler: Handler) -> Any:
    try:
        ctx.require_channel_permissions(ctx.int_arg("channel_id"), "embed_links")
    except BackendError:
        ctx = dataclasses.replace(ctx, json={**ctx.body(), "embeds": []})
    return handler(ctx)


def _create_thread(ctx: RequestContext, handler: Handler) -> Any:
    parent = ctx.backend.get_channel(ctx.int_arg("channel_id"))
    if parent.is_thread or parent.guild_id is None:
        raise errors.cannot_execute_on_channel_type()
    if not 1 <= len(ctx.body()["name"].strip()) <= 100:
        raise errors.invalid_form_body("name: Must be between 1 and 100 in length.")
    if int(ctx.args.get("message_id", 0)) in ctx.backend.channels:
        raise BackendError(400, 160004, "A thread has already been created for this message")
    return handler(ctx)


def _edit_channel(ctx: RequestContext, handler: Handler) -> Any:
    """Anyone who may post in a thread may unarchive it, unless it is locked."""
    channel = ctx.backend.get_channel(ctx.int_arg("channel_id"))
    if not channel.is_thread or ctx.body() != {"archived": False}:
        return handler(ctx)
    needed = "manage_threads" if channel.thread_metadata.locked else "send_messages_in_threads"
    ctx.require_channel_permissions(channel.id, needed)
    ctx.backend.edit_channel(channel.id, {}, thread_metadata=ctx.body())
    return dict(serializers.channel_payload(ctx.backend, channel))


_RULES = [
    ("POST", "/channels/{channel_id}/webhooks", _create_webhook),
    ("PATCH", "/webhooks/{webhook_id}", _keep_avatar),
    ("PATCH", "/webhooks/{webhook_id}/{token}", _keep_avatar),
    ("POST", "/webhooks/{webhook_id}/{token}", _execute_webhook),
    ("POST", "/channels/{channel_id}/messages", _drop_forbidden_embeds),
    ("PATCH", "/channels/{channel_id}/messages/{message_id}", _drop_forbidden_embeds),
    ("POST", "/channels/{channel_id}/threads", _create_thread),
    ("POST", "/channels/{channel_id}/messages/{message_id}/threads", _create_thread),
    ("PATCH", "/channels/{channel_id}", _edit_channel),
]


# Shims that wrap simcord's own functions, each given the original first


def _is_ours(backend: Backend, webhook_id: int | None) -> bool:
    webhook = backend.webhooks.get(webhook_id)
    return webhook is not None and webhook.creator_id == backend.bot_user.id


def _webhook_in_its_thread(original, ctx):
    webhook = original(ctx)
    if not (thread_id := ctx.params.get("thread_id")):
        return webhook
    thread = ctx.backend.channels.get(int(thread_id))
    if thread is None or thread.parent_id != webhook.channel_id:
        raise BackendError(400, 10003, "Unknown Channel")
    return dataclasses.replace(webhook, channel_id=thread.id)


def _allow_buttons(original, ctx):
    ours = _is_ours(ctx.backend, ctx.int_arg("webhook_id"))
    return (dict(ctx.body()), True) if ours else original(ctx)


def _name_the_application(original, backend, message, **options):
    payload = original(backend, message, **options)
    if _is_ours(backend, message.webhook_id):
        payload["application_id"] = str(backend.application_id)
    return payload


def _omit_archived_threads(original, *args, **options):
    payload = original(*args, **options)
    payload["threads"] = [t for t in payload["threads"] if not t["thread_metadata"]["archived"]]
    return payload


def _is_archived(backend: Backend, channel_id: int) -> bool:
    metadata = backend.get_channel(channel_id).thread_metadata
    return metadata is not None and metadata.archived


def _wake_thread(original, backend, message, **options):
    if _is_archived(backend, message.channel_id):
        backend.edit_channel(message.channel_id, {}, thread_metadata={"archived": False})
    return original(backend, message, **options)


def _refuse_while_archived(original, backend, channel_id, *args, **options):
    if _is_archived(backend, channel_id):
        raise BackendError(400, 50083, "Thread is archived")
    return original(backend, channel_id, *args, **options)


def _belong_to_someone_else(original, guild, *args, **options) -> WebhookHandle:
    """A webhook that a test makes stands for another app's, such as PluralKit's."""
    handle = original(guild, *args, **options)
    handle._webhook.creator_id = guild.owner.id
    return handle


def _schedule_timer(env: Env, record, callback, args, _context) -> None:
    """Fire the bot's timers when they are due, even while its other tasks are busy.

    simcord fires a timer only once everything else has settled. That holds streaming edits back
    until the stream ends, and deadlocks when a task waits for a lock whose holder sleeps.
    """
    if getattr(callback, "__module__", "").startswith("aiohttp."):
        # Housekeeping of the model's idle connection, which settling would otherwise sit out.
        record.when = math.inf
        return
    task = _runtime._current_task()
    if task is not None and (
        (task in env._work.external_waits and _dpy_internals.is_wakeup_shaped(callback))
        or _dpy_internals.is_intentional_wait_wakeup(env.bot, callback, args, task)
    ):
        return  # such as a view's expiry, which only `advance_time` reaches

    def fire() -> None:
        if record.handle.cancelled():
            return
        if _settlement._wakes_recognized_wait(env._settlement_state(), record):
            record.real_handle = None
            return
        env._move_clock(record.when)
        record.handle._run()

    due = _dpy_internals.real_monotonic() + max(record.when - env._virtual_time, 0.0)
    record.real_handle = env._runtime.call_at(due, fire, context=contextvars.Context())
