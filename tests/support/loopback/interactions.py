"""Slash commands, autocomplete, buttons and forms: sending them, and taking their answers."""

import time
from dataclasses import dataclass, field
from typing import Any, Self

from tests.support.loopback.faults import Refusal, check_message
from tests.support.loopback.things import (
    APPLICATION_ID,
    BOT,
    EPHEMERAL,
    Channel,
    Json,
    Message,
    User,
)
from tests.support.loopback.world import World, wait_for

_COMMAND, _PRESS, _AUTOCOMPLETE, _SUBMIT = 2, 3, 4, 5
_ANSWER, _THINKING, _DEFERRED, _UPDATE = 4, 5, 6, 7
_OPTION_TYPES = {str: 3, int: 4, bool: 5, float: 10, tuple: 11}
ACKNOWLEDGE_SECONDS = 3


@dataclass(eq=False)
class Interaction:
    id: int
    user: User
    channel: Channel
    original: Message | None = None
    """The message that was pressed, or the first answer."""
    sent_at: float = field(default_factory=time.monotonic)
    acknowledged_in: float | None = None
    """In seconds. It is set even when that was too late."""
    acknowledgements: int = 0
    """All that came, the refused ones too."""
    response: Json = field(default_factory=dict)
    """The acknowledgement, whose `data` holds a form or the choices."""
    answers: list[Message] = field(default_factory=list)
    thinking: bool = False
    finished: bool = False

    @property
    def text(self) -> str:
        return "\n".join(answer.text for answer in self.answers)

    @property
    def choices(self) -> list[str]:
        return [choice["value"] for choice in self.response["data"]["choices"]]

    def wait(self, timeout: float = 30) -> Self:
        """Until it is answered. A press needs no more than its acknowledgement."""
        wait_for(lambda: self.finished, timeout)
        return self


class Interacting(World):
    origin: str

    def __init__(self) -> None:
        super().__init__()
        self.interactions: dict[int, Interaction] = {}
        self.attachments: dict[int, bytes] = {}
        self.commands: list[Json] = []
        """As the bot registered them."""

    def command(self, user: User, channel: Channel, name: str, /, **options: Any) -> Interaction:
        """`name` is as in "card load". A file is a pair of its name and its bytes."""
        return self._interact(_COMMAND, user, channel, self._invocation(name, options))

    def autocomplete(
        self, user: User, channel: Channel, name: str, /, **options: Any
    ) -> Interaction:
        """The last option is the one being typed."""
        data = self._invocation(name, options, focused=list(options)[-1])
        return self._interact(_AUTOCOMPLETE, user, channel, data)

    def press(self, user: User, message: Message, which: str, *values: str) -> Interaction:
        """`which` is a label, an emoji or a whole id, which may be forged. A menu takes values."""
        named = (
            control["custom_id"]
            for control in message.controls
            if which in (control.get("label"), control.get("emoji", {}).get("name"))
        )
        custom_id = which if ":" in which else next(named)
        data = {"custom_id": custom_id, "component_type": 3 if values else 2, "values": values}
        return self._interact(_PRESS, user, message.channel, data, message)

    def submit(self, opened: Interaction, **values: str) -> Interaction:
        """Fill in the form that an interaction opened."""
        boxes = [{"type": 4, "custom_id": key, "value": value} for key, value in values.items()]
        rows = [{"type": 18, "component": box} for box in boxes]
        data = {"custom_id": opened.response["data"]["custom_id"], "components": rows}
        return self._interact(_SUBMIT, opened.user, opened.channel, data, opened.original)

    def acknowledge(self, interaction_id: int, body: Json) -> Json:
        one = self.interactions[interaction_id]
        one.acknowledgements += 1
        if one.response:
            raise Refusal(400, 40060, "Interaction has already been acknowledged.")
        one.acknowledged_in = time.monotonic() - one.sent_at
        if one.acknowledged_in > ACKNOWLEDGE_SECONDS:
            raise Refusal(404, 10062, "Unknown interaction")
        one.response, kind = body, body["type"]
        data = (body.get("data") or {}) | {"files": body.get("files", {})}
        if kind in (_ANSWER, _THINKING):
            one.original = self._answer(one, data)
        elif kind == _UPDATE:
            self.change_answer(one, "@original", data)
        one.thinking = kind == _THINKING
        one.finished = not one.thinking
        return {"interaction": {"id": str(one.id), "type": _COMMAND}}

    def follow_up(self, one: Interaction, body: Json) -> Message:
        if one.thinking:
            return self.change_answer(one, "@original", body)
        return self._answer(one, body)

    def change_answer(self, one: Interaction, which: str, body: Json | None) -> Message:
        """Edit it or, with no body, delete it."""
        known = (answer for answer in one.answers if str(answer.id) == which)
        if not (message := one.original if which == "@original" else next(known, None)):
            raise Refusal(404, 10008, "Unknown Message")
        shows = message.id in message.channel.messages
        if body is None:
            one.answers = [answer for answer in one.answers if answer is not message]
            if shows:
                self.delete_message(message)
        else:
            check_message(body)
            self.edit(message, body) if shows else message.write(body)
        one.thinking, one.finished = False, True
        return message

    def _answer(self, one: Interaction, body: Json) -> Message:
        check_message(body)
        about = {"id": str(one.id), "type": _COMMAND, "user": one.user.json()}
        about["authorizing_integration_owners"] = {}
        more: Json = {"webhook_id": APPLICATION_ID, "extra": {"interaction_metadata": about}}
        if (body.get("flags") or 0) & EPHEMERAL:
            message = Message(self.new_id(), one.channel, BOT, **more)
            message.write(body)
        else:
            message = self.post(one.channel, BOT, body, **more)
        one.answers.append(message)
        return message

    def _invocation(self, name: str, given: Json, focused: str = "") -> Json:
        options, files = [], {}
        for key, value in given.items():
            option = {"name": key, "type": _OPTION_TYPES[type(value)], "value": value}
            if isinstance(value, tuple):
                self.attachments[number := self.new_id()] = value[1]
                option["value"], url = str(number), f"{self.origin}/attachments/{number}"
                file = {"id": str(number), "filename": value[0], "size": len(value[1])}
                files[str(number)] = file | {"url": url, "proxy_url": url}
            options.append(option | {"focused": True} if key == focused else option)
        top, *below = name.split()
        for depth, word in enumerate(reversed(below), 1):
            options = [{"name": word, "type": depth, "options": options}]
        data = {"id": "1", "type": 1, "name": top, "options": options}
        return data | {"resolved": {"attachments": files}}

    def _interact(
        self, kind: int, user: User, channel: Channel, data: Json, message: Message | None = None
    ) -> Interaction:
        with self.lock:
            one, server = Interaction(self.new_id(), user, channel, message), channel.server
            self.interactions[one.id] = one
            event = {
                "id": str(one.id),
                "application_id": str(APPLICATION_ID),
                "type": kind,
                "token": f"interaction-{one.id}",
                "version": 1,
                "data": data,
                "channel": channel.json(),
                "channel_id": str(channel.id),
                "app_permissions": str(channel.may(BOT).value),
                "attachment_size_limit": 10 * 2**20,
                "locale": user.locale,
                "context": 0 if server else 1,
                "entitlements": [],
                "authorizing_integration_owners": {},
                **({"message": message.json()} if message else {}),
            }
            if server:
                member = server.member(user) | {"permissions": str(channel.may(user).value)}
                event |= {"member": member, "guild_locale": server.locale, **channel.located()}
            else:
                event["user"] = user.json()
            self.gateway.dispatch("INTERACTION_CREATE", event, server)
            return one
