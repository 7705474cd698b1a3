"""A request, put into one model's dialect."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from engine.models.profiles import Dialect, Fields
from engine.models.request import HOUR, CacheLife, Message, Request, Role
from engine.models.round_messages import NO_THOUGHT, round_messages

_OPENING = "[The story begins.]"
_THINKING_FIELDS = {"thinking", "reasoning", "reasoning_effort"}


def request_body(request: Request, dialect: Dialect, *, stream: bool) -> Fields:
    """The JSON to post to `/chat/completions`."""
    body: Fields = {"model": request.model, "messages": _conversation(request, dialect)}
    if request.verbatim is not None:
        body |= _verbatim(request, dialect, stream=stream)
    else:
        body |= _usual(request, dialect, stream=stream)
    unsent = dialect.refused
    if request.rounds and not dialect.thinks_after_calls:
        unsent |= _THINKING_FIELDS
    return {key: value for key, value in body.items() if key not in unsent}


def _usual(request: Request, dialect: Dialect, *, stream: bool) -> Fields:
    limit = min(request.max_tokens, dialect.max_output_tokens or request.max_tokens)
    body: Fields = dict.fromkeys(dialect.limit_fields, limit)
    body |= dialect.prose_extras if request.schema is None else dialect.data_extras
    body |= dialect.reasoning.get(dialect.level(request.reasoning), {})

    thinking = dialect.will_think(request.reasoning)
    if request.temperature is not None and (dialect.temperature_while_thinking or not thinking):
        body["temperature"] = min(request.temperature, dialect.max_temperature)
    # A server would also stop inside a thought. Whatever is not sent is applied to the answer here.
    stops = [stop for stop in request.stop if stop.strip()][: dialect.max_stop_strings]
    if stops and not thinking:
        body["stop"] = stops

    if request.schema is not None and dialect.json_mode == "schema":
        schema = {"name": "answer", "schema": dict(request.schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    elif request.schema is not None and dialect.json_mode == "object":
        body["response_format"] = {"type": "json_object"}
    body |= _offer(request, dialect)
    if stream:
        body |= {"stream": True, "stream_options": {"include_usage": True}}
    return body


def _verbatim(request: Request, dialect: Dialect, *, stream: bool) -> Fields:
    """Changed only where this model is known to refuse a field or its value."""
    body = {**(request.verbatim or {}), "stream": stream, **_offer(request, dialect)}
    body |= dialect.reasoning.get(dialect.level(request.reasoning), {})
    if "max_tokens" in body:
        limit = body.pop("max_tokens")
        name = next(iter(n for n in dialect.limit_fields if n not in dialect.refused), "max_tokens")
        body[name] = min(limit, dialect.max_output_tokens or limit)
    if not dialect.temperature_while_thinking and dialect.will_think(request.reasoning):
        body.pop("temperature", None)
    if body.get("temperature", 0) > dialect.max_temperature:
        body["temperature"] = dialect.max_temperature
    return body


def _offer(request: Request, dialect: Dialect) -> Fields:
    """No call is ever forced, as some providers refuse that while the model thinks."""
    tools = []
    for tool in request.tools:
        function: Fields = {"name": tool.name, "description": tool.description}
        if dialect.empty_parameters or tool.parameters.get("properties"):
            function["parameters"] = dict(tool.parameters)
        tools.append({"type": "function", "function": function})
    if not tools:
        return {}
    choice = {} if request.may_call else {"tool_choice": "none"}
    return {"tools": tools, **choice}


def _conversation(request: Request, dialect: Dialect) -> list[Mapping[str, Any]]:
    messages = _messages(request, dialect)
    ends_in_answer = request.rounds and messages[-1]["role"] == "assistant"
    begun = messages.pop()["content"] if ends_in_answer else ""
    with_thought = bool(request.tools) and dialect.wants_reasoning_back
    sent = [_sent(one, dialect, with_thought) for one in messages]
    for one in request.rounds:
        *earlier, last = round_messages(one, dialect, begun=begun)
        sent += [*earlier, _marked(last, "5m", dialect) if one.cached else last]
        begun = ""
    return sent


def _sent(message: Message, dialect: Dialect, with_thought: bool) -> Mapping[str, Any]:
    if with_thought and message["role"] == "assistant":
        return {**_sent(message, dialect, False), "reasoning_content": NO_THOUGHT}
    if "cache" not in message:
        return message
    sent: Fields = dict(message)
    return _marked(sent, sent.pop("cache"), dialect)


def _marked(message: Fields, life: CacheLife, dialect: Dialect) -> Fields:
    # Anthropic refuses a marker on an empty text.
    if not (dialect.cache_lives and message["content"].strip()):
        return message
    lasting = {"ttl": HOUR} if life == HOUR and HOUR in dialect.cache_lives else {}
    marker = {"type": "ephemeral", **lasting}
    return message | {
        "content": [{"type": "text", "text": message["content"], "cache_control": marker}]
    }


def _messages(request: Request, dialect: Dialect) -> list[Message]:
    messages = list(request.messages)
    if request.schema is not None and dialect.json_mode != "schema":
        schema = json.dumps(dict(request.schema), ensure_ascii=False, separators=(",", ":"))
        order = f"Answer with one JSON object and nothing else. It must fit this schema:\n{schema}"
        # At the top, where it is part of the prefix that every such call shares.
        if messages and messages[0]["role"] == "system":
            messages[0] = {**messages[0], "content": f"{messages[0]['content']}\n\n{order}"}
        else:
            messages.insert(0, Message(role="system", content=order))
    if dialect.alternate_roles or not dialect.system_role:
        return _alternating(messages, system_role=dialect.system_role)
    return messages


def _alternating(messages: Iterable[Message], *, system_role: bool) -> list[Message]:
    """The same words as an optional system message, then user and assistant by turns."""
    turns: list[Message] = []
    for message in messages:
        at_top = not turns or turns[-1]["role"] == "system"
        role: Role = message["role"]
        if "name" in message:
            message = {**message, "content": f"{message['name']}: {message['content']}"}
            del message["name"]
        if role == "system" and not (system_role and at_top):
            role = "user"
        if role == "assistant" and at_top:
            turns.append(Message(role="user", content=_OPENING))
        if turns and turns[-1]["role"] == role:
            joined = f"{turns[-1]['content']}\n\n{message['content']}"
            turns[-1] = {**turns[-1], **message, "role": role, "content": joined}
        else:
            turns.append({**message, "role": role})
    return turns
