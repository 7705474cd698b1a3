"""What is asked of a model, and what comes back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, TypedDict

from engine.errors import PlayError
from engine.locales import tr, tr_later

Role = Literal["system", "user", "assistant"]
Reasoning = Literal["default", "off", "low", "medium", "high"]
CacheLife = Literal["5m", "1h"]
HOUR: CacheLife = "1h"
Finish = Literal["stop", "length", "stopped", "cut"]
OnCall = Callable[[int, str, str], None]
"""Told a call's position in its answer, its name, and the new piece of its arguments."""
ErrorKind = Literal[
    "unreachable",
    "auth",
    "credit",
    "busy",
    "no_model",
    "context",
    "rejected",
    "no_tools",
    "empty",
    "stalled",
    "broken",
    "budget",
]


class Message(TypedDict):
    role: Role
    content: str
    name: NotRequired[str]
    cache: NotRequired[CacheLife]
    """Asks that the prompt up to this message's end be cached."""


@dataclass(frozen=True, slots=True)
class Tool:
    """Something that the model may call. `parameters` is the JSON schema of an object."""

    name: str
    description: str
    parameters: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class ToolCall:
    """`arguments` is as the model wrote it: meant to be JSON, and perhaps broken or cut off."""

    name: str
    arguments: str
    id: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Round:
    """An answer that called tools, and what each of its calls gave."""

    answer: "Completion"
    results: tuple[str, ...]
    cached: bool = False
    """Asks that the prompt up to its last result be cached, for five minutes."""


@dataclass(frozen=True, slots=True)
class Request:
    """One call. `max_tokens` includes the provider's `reasoning_allowance`."""

    model: str
    messages: Sequence[Message]
    max_tokens: int
    temperature: float | None = None
    reasoning: Reasoning = "default"
    stop: Sequence[str] = ()
    schema: Mapping[str, Any] | None = None
    tools: Sequence[Tool] = ()
    verbatim: Mapping[str, Any] | None = None
    """A preset's fields for the body, `stream` among them, in place of all that we would add."""
    rounds: Sequence[Round] = ()
    """They follow the messages, with whatever reasoning and signatures the provider wants back."""
    may_call: bool = True
    """False asks for text. The tools are still sent, as they are part of the cached prefix."""

    @property
    def streams(self) -> bool:
        return bool((self.verbatim or {}).get("stream", True))

    @property
    def cache_life(self) -> CacheLife | None:
        lives = (message["cache"] for message in self.messages if "cache" in message)
        return next(lives, "5m" if any(one.cached for one in self.rounds) else None)


@dataclass(frozen=True, slots=True)
class Usage:
    """Tokens spent. Cached and cache-write tokens are part of `prompt_tokens`."""

    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    estimated: bool = False
    hour_write_tokens: int = 0
    """Those of the cache writes that were for an hour, which cost more."""
    cost: float | None = None
    """In dollars, if the provider said."""


@dataclass(frozen=True, slots=True)
class Completion:
    """A model's answer.

    `text` is what may be shown. `message` is the assistant message as it arrived, reasoning
    included, for storage. `finish` is "stop" when the model ended, "length" at `max_tokens`,
    "stopped" when the caller halted it, and "cut" when it ran on past the limit or the provider
    ended it early. `calls` are to the request's tools; with one, `text` may be empty.
    """

    text: str
    finish: Finish
    usage: Usage
    message: dict[str, Any] = field(default_factory=dict)
    calls: tuple[ToolCall, ...] = ()
    others: tuple["Completion", ...] = ()
    """The further answers that a request's `n` asked for."""


@dataclass(frozen=True, slots=True)
class ModelInfo:
    id: str
    context_tokens: int | None = None


_WORDING: dict[ErrorKind, tuple[str, str]] = {
    "unreachable": (
        tr_later("The model could not be reached."),
        tr_later("Try again; if it lasts, the bot's operator can run `greenroom doctor`."),
    ),
    "auth": (
        tr_later("The model's provider did not accept the bot's key."),
        tr_later("The bot's operator can set a new one with `greenroom setup`."),
    ),
    "credit": (
        tr_later("The account with the model's provider is out of credit."),
        tr_later("The bot's operator needs to top it up."),
    ),
    "busy": (tr_later("The model is busy."), tr_later("Try again in a moment.")),
    "no_model": (
        tr_later("The provider does not have this model."),
        tr_later(
            "A host can choose another in `/settings`, or the operator with `greenroom setup`."
        ),
    ),
    "context": (
        tr_later("The story so far is more than this model can read at once."),
        tr_later(
            "The bot's operator needs to set `GREENROOM_CONTEXT_TOKENS` to the model's real size."
        ),
    ),
    "rejected": (
        tr_later("The model's provider refused the request."),
        tr_later("Try again in other words; the bot's operator can read the reason in the log."),
    ),
    "no_tools": (
        tr_later("The model's provider does not accept the tools that this needs."),
        tr_later(
            "A host can choose another model in `/settings`, or the operator with `greenroom"
            " setup`."
        ),
    ),
    "empty": (tr_later("The model gave an empty answer."), tr_later("Try again.")),
    "stalled": (tr_later("The model stopped answering."), tr_later("Try again.")),
    "broken": (tr_later("The model failed before it finished its answer."), tr_later("Try again.")),
}


class ModelError(PlayError):
    """A call failed.

    `problem` and `remedy` are safe for a public channel. `detail` holds the provider's own words,
    for the operator only. `usage` is what the failed call probably cost, if anything.
    """

    def __init__(
        self,
        kind: ErrorKind,
        *,
        detail: str = "",
        usage: Usage | None = None,
        problem: str = "",
        remedy: str = "",
    ) -> None:
        usual_problem, usual_remedy = map(tr, _WORDING[kind]) if kind in _WORDING else ("", "")
        super().__init__(problem or usual_problem, remedy=remedy or usual_remedy)
        self.kind = kind
        self.detail = detail
        self.usage = usage

    @property
    def incurable(self) -> bool:
        """Whether the fault lies with this request or its answer, so that waiting will not help."""
        return self.kind in ("empty", "rejected", "no_tools", "context")


class OverBudget(ModelError):
    """No call was made, and the same one would be refused until the moment `until`."""

    def __init__(self, problem: str, remedy: str, *, until: float) -> None:
        super().__init__("budget", problem=problem, remedy=remedy)
        self.until = until
