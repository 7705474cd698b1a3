"""What each request of the REST API does. Each answers with JSON, or None for a 204."""

from typing import Any

from tests.support.loopback.faults import Call, Refusal, check_message
from tests.support.loopback.interactions import Interacting
from tests.support.loopback.things import (
    APPLICATION_ID,
    BOT,
    PUBLIC_THREAD,
    Channel,
    Json,
    Message,
    User,
    Webhook,
)

_WEBHOOKS_PER_CHANNEL = 15


def answer(world: Interacting, call: Call) -> Any:
    match call.method, *call.path.split("/")[1:]:
        case "POST", "interactions", number, _, "callback":
            return world.acknowledge(int(number), call.body)
        case _, "webhooks", number, token, *rest if int(number) == APPLICATION_ID:
            return _by_interaction(world, call, token, rest)
        case _, "webhooks", number, *rest:
            if int(number) not in world.webhooks:
                raise Refusal(404, 10015, "Unknown Webhook")
            return _by_webhook(world, call, world.webhooks[int(number)], rest)
        case _, "channels", number, *rest:
            return _in_channel(world, call, _channel(world, number), rest)
        case "GET", "users", "@me":
            return BOT.json()
        case ("GET", "oauth2", "applications", "@me") | ("GET", "applications", "@me"):
            return world.application
        case "GET", "gateway", *_:
            starts = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 16}
            gateway = world.gateway
            return {"url": gateway.url, "shards": gateway.shards, "session_start_limit": starts}
        case "PUT", "applications", _, "commands":
            owned = {"application_id": str(APPLICATION_ID), "version": "1", "description": ""}
            world.commands = [owned | one | {"id": str(world.new_id())} for one in call.body]
            return world.commands
        case "GET", "applications", _, "commands":
            return world.commands
        case "POST", "users", "@me", "channels":
            return world.dm(world.users[int(call.body["recipient_id"])]).json()
        case "GET", "users", "@me", "guilds":
            after, limit = int(call.query.get("after", 0)), int(call.query.get("limit", 200))
            return [world.servers[n].summary() for n in sorted(world.servers) if n > after][:limit]
        case "DELETE", "users", "@me", "guilds", number if int(number) in world.servers:
            return world.leave(world.servers[int(number)])
        case "GET", "guilds", number if int(number) in world.servers:
            return world.servers[int(number)].json()
        case "GET", "guilds", number, "members", user_id if int(number) in world.servers:
            server = world.servers[int(number)]
            if int(user_id) in server.absent or int(user_id) not in world.users:
                raise Refusal(404, 10007, "Unknown Member")
            return server.member(world.users[int(user_id)])
    raise _no_route()


def _in_channel(world: Interacting, call: Call, channel: Channel, rest: list[str]) -> Any:
    may, body = channel.may(BOT), call.body
    if not may.view_channel or (channel.server and channel.server.id not in world.servers):
        raise Refusal(403, 50001, "Missing Access")
    match call.method, *rest:
        case ("GET",):
            return channel.json()
        case ("PATCH",):
            _require(not channel.locked)
            channel.name = body.get("name", channel.name)
            world.archive(channel, archived=body.get("archived", channel.archived))
            return channel.json()
        case ("DELETE",):
            world.delete_channel(channel)
            return channel.json()
        case ("POST", "typing") | ("PUT", "thread-members", _):
            return None
        case "GET", "messages":
            return _history(channel, call.query) if may.read_message_history else []
        case "POST", "messages":
            _require(may.send_messages_in_threads if channel.parent else may.send_messages)
            return _post_as_the_bot(world, channel, body).json()
        case "GET", "messages", number:
            return _message(channel, number).json()
        case "PATCH" | "DELETE", "messages", number:
            message = _message(channel, number)
            _require(message.author is BOT or (call.method == "DELETE" and may.manage_messages))
            return _change(world, call, message)
        case "POST", *start, "threads":
            _require(may.create_public_threads)
            kind, number = body.get("type") or PUBLIC_THREAD, int(start[1]) if start else None
            thread = world.add_thread(channel, body["name"], kind=kind, id=number)
            if "message" not in body:
                return thread.json()
            first = world.post(thread, BOT, body["message"], id=thread.id)
            return thread.json() | {"message": first.json()}
        case "GET", "webhooks":
            _require(may.manage_webhooks)
            return [webhook.json() for webhook in world.webhooks_in(channel)]
        case "POST", "webhooks":
            _require(may.manage_webhooks)
            if len(world.webhooks_in(channel)) >= _WEBHOOKS_PER_CHANNEL:
                raise Refusal(400, 30007, "Maximum number of webhooks reached (15)")
            webhook = Webhook(world.new_id(), body["name"], channel)
            return world.webhooks.setdefault(webhook.id, webhook).json()
    raise _no_route()


def _by_webhook(world: Interacting, call: Call, webhook: Webhook, rest: list[str]) -> Any:
    if rest and rest[0] != webhook.token:
        raise Refusal(401, 50027, "Invalid Webhook Token")
    channel = _channel(world, call.query.get("thread_id", webhook.channel.id))
    if webhook.channel not in (channel, channel.parent):
        raise Refusal(400, 10003, "Unknown Channel")
    match call.method, *rest[1:]:
        case ("GET",):
            return webhook.json()
        case ("PATCH",):
            webhook.name = call.body.get("name", webhook.name)
            return webhook.json()
        case ("DELETE",):
            return world.delete_webhook(webhook)
        case ("POST",):
            _check_post(channel, call.body)
            author = User(webhook.id, call.body.get("username") or webhook.name, bot=True)
            message = world.post(channel, author, call.body, webhook_id=webhook.id)
            return message.json() if call.query.get("wait") in ("1", "true", "True") else None
        case method, "messages", number:
            if (message := _message(channel, number)).webhook_id != webhook.id:
                raise Refusal(404, 10008, "Unknown Message")
            return message.json() if method == "GET" else _change(world, call, message)
    raise _no_route()


def _by_interaction(world: Interacting, call: Call, token: str, rest: list[str]) -> Any:
    one = world.interactions.get(int(token.rpartition("-")[2]))
    if one is None or not one.response:
        raise Refusal(404, 10015, "Unknown Webhook")
    match call.method, *rest:
        case ("POST",):
            return world.follow_up(one, call.body).json()
        case "GET", "messages", "@original" if one.original:
            return one.original.json()
        case "PATCH", "messages", which:
            return world.change_answer(one, which, call.body).json()
        case "DELETE", "messages", which:
            world.change_answer(one, which, None)
            return None
    raise _no_route()


def _post_as_the_bot(world: Interacting, channel: Channel, body: Json) -> Message:
    _check_post(channel, body)
    nonce = body.get("nonce")
    if nonce and body.get("enforce_nonce"):
        for message in channel.messages.values():
            if message.extra.get("nonce") == nonce:
                return message
    return world.post(channel, BOT, body, extra={"nonce": nonce} if nonce else {})


def _check_post(channel: Channel, body: Json) -> None:
    check_message(body)
    if channel.locked:
        raise Refusal(403, 160005, "Thread is locked")
    if not any(body.get(part) for part in ("content", "embeds", "components", "files")):
        raise Refusal(400, 50006, "Cannot send an empty message")


def _change(world: Interacting, call: Call, message: Message) -> Json | None:
    if message.channel.archived:
        raise Refusal(400, 50083, "Thread is archived")
    if call.method == "DELETE":
        world.delete_message(message)
        return None
    check_message(call.body)
    return world.edit(message, call.body).json()


def _history(channel: Channel, query: dict[str, str]) -> list[Json]:
    """Newest first, whichever end they are taken from."""
    limit = int(query.get("limit", 50))
    after, before = int(query.get("after", 0)), int(query.get("before", 2**64))
    found = [one for one in channel.messages.values() if after < one.id < before]
    return [one.json() for one in reversed(found[:limit] if "after" in query else found[-limit:])]


def _channel(world: Interacting, number: str | int) -> Channel:
    if int(number) not in world.channels:
        raise Refusal(404, 10003, "Unknown Channel")
    return world.channels[int(number)]


def _message(channel: Channel, number: str) -> Message:
    if int(number) not in channel.messages:
        raise Refusal(404, 10008, "Unknown Message")
    return channel.messages[int(number)]


def _require(allowed: bool) -> None:
    if not allowed:
        raise Refusal(403, 50013, "Missing Permissions")


def _no_route() -> Refusal:
    return Refusal(404, 0, "404: Not Found")
