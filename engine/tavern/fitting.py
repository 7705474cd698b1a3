"""A preset's sizes and samplers, and how much of a chat fits them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from typing import Any

from engine.config import Config
from engine.errors import PlayError
from engine.locales import tr
from engine.models.request import Message
from engine.models.tokens import estimate_tokens
from engine.prompt.compose import MESSAGE_OVERHEAD_TOKENS, message_tokens
from engine.tavern.preset import Preset

# What a new install of SillyTavern has in force.
REPLY_TOKENS = 300
_SAMPLERS = {"temperature": 1, "presence_penalty": 0, "frequency_penalty": 0, "top_p": 1}
# The operator pays for each.
MAX_CHOICES = 4


@dataclass(frozen=True, slots=True)
class Sizes:
    context_tokens: int
    reply_tokens: int

    @property
    def room_tokens(self) -> int:
        return self.context_tokens - self.reply_tokens


class PresetTooBig(PlayError):
    def __init__(self, preset: Preset, tokens: int, sizes: Sizes) -> None:
        self.excess_tokens = tokens - sizes.room_tokens
        super().__init__(
            tr(
                "The preset “{name}”, the card, the lore and the last message take about {tokens:,}"
                " tokens and the reply {reply_tokens:,}, but the context holds {context_tokens:,}.",
                name=preset.name,
                tokens=tokens,
                reply_tokens=sizes.reply_tokens,
                context_tokens=sizes.context_tokens,
            ),
            remedy=tr(
                "A host can change both with `/chat preset set context` and `reply`, within the"
                " operator's `GREENROOM_CONTEXT_TOKENS`, or use `/chat preset toggle`."
            ),
        )


def context_limit(config: Config) -> int | None:
    """The model's size, if the operator has stated it. Otherwise a preset is believed."""
    return config.context_tokens if "context_tokens" in config.model_fields_set else None


def sizes_of(preset: Preset, *, limit_tokens: int | None, usual: Sizes, chosen: Sizes) -> Sizes:
    """Those that a host has chosen, else the preset's, else the usual; all within the limit."""
    context = chosen.context_tokens or preset.fields.integer("openai_max_context", default=0)
    context = context if context > 0 else usual.context_tokens
    reply = chosen.reply_tokens or preset.fields.integer("openai_max_tokens", default=0)
    reply = reply if reply > 0 else usual.reply_tokens
    limited = min(context, limit_tokens or context)
    # The preset's reply was sized for its own context.
    if limited < context or (chosen.context_tokens and not chosen.reply_tokens):
        reply = min(reply, limited // 3)
    return Sizes(limited, reply)


def samplers(
    preset: Preset, sizes: Sizes, generation: str, *, temperature: float | None = None
) -> dict[str, Any]:
    """All the body's fields but its model and messages. `temperature` is for a preset with none."""
    fields = preset.fields
    usual = _SAMPLERS if temperature is None else _SAMPLERS | {"temperature": temperature}
    body: dict[str, Any] = {name: fields.number(name, default=usual[name]) for name in usual}
    body |= {"max_tokens": sizes.reply_tokens, "stream": fields.flag("stream_openai") is not False}
    if (seed := fields.integer("seed", default=-1)) >= 0:
        body["seed"] = seed
    if (choices := fields.integer("n", default=1)) > 1 and generation in ("normal", "swipe"):
        body["n"] = min(choices, MAX_CHOICES)
    return body


def bulk_tokens(messages: Sequence[Message]) -> int:
    """As `message_tokens`, in one pass for a long chat."""
    text = "".join([message["content"] for message in messages])
    return estimate_tokens(text) + MESSAGE_OVERHEAD_TOKENS * len(messages)


def newest_that_fit(messages: list[Message], budget_tokens: int) -> tuple[list[Message], int]:
    """The end of the chat, back to the first message that does not fit, and its tokens."""
    if (tokens := bulk_tokens(messages)) <= budget_tokens:
        return messages, tokens
    totals = accumulate(message_tokens([message]) for message in reversed(messages))
    fitting = list(takewhile(lambda total: total <= budget_tokens, totals))
    return (messages[-len(fitting) :], fitting[-1]) if fitting else ([], 0)
