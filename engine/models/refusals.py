"""What a provider's error means, and how to ask differently when it names the cause."""

import re
from dataclasses import dataclass
from typing import Any, Self

from engine.locales import tr, tr_later
from engine.models.profiles import Dialect, Fields
from engine.models.request import HOUR, ErrorKind, ModelError, Request

_DETAIL_CHARACTERS = 1_000

# Statuses vary by provider (no credit is 402, 429 or 400), so the words come first.
_KIND_BY_WORDS: dict[ErrorKind, str] = {
    "context": (
        r"context[ _](length|size|window|limit)|maximum context|prompt is too long"
        r"|input (is )?too long|input token count|too many (input )?tokens|maximum model length"
        r"|reduce the length of the messages"
    ),
    "credit": r"insufficient[ _](quota|credits?|balance|funds)|credit balance|billing_hard_limit",
    "auth": r"api[ _]key (not valid|expired)|(invalid|incorrect|valid)[ _]api[ _]key",
    "no_model": (
        r"model_not_found|not a valid model|(unknown|invalid|no such) model|model not exist"
        r"|model \S+ (is |was )?(not found|does not exist)|decommissioned"
    ),
    "rejected": r"moderation|flagged|content[ _](policy|filter|management)",
    "busy": r"overloaded|rate[ _-]limit",
}
_KIND_BY_STATUS: dict[int, ErrorKind] = {
    401: "auth",
    402: "credit",
    403: "auth",
    404: "no_model",
    408: "stalled",
    413: "context",
    429: "busy",
    503: "busy",
    504: "stalled",
    529: "busy",
}

_ESSENTIAL = {"model", "messages", "stream", "tools"}
_TOOLS = r"\btools?\b|\btool[_-]|function[ _-]?(call|declaration)"
_GARBLED_CALL = r"tool_use_failed|failed to (call a function|parse)|tool call validation"
_PRESET_REMEDY = tr_later(
    "A host can send the preset's tools as text again with `/chat preset set tools off`, "
    "or choose another model in `/settings`."
)
_UNKNOWN = r"unsupported|not (supported|permitted|allowed)|extra|unknown|unrecognized|unexpected"
_ALTERNATION = r"alternate|first message must|system message must be|successive (user|assistant)"
_OTHER_NAMES = {
    "response_format": r"json[ _]schema|response_?schema|json mode|structured output|grammar",
    "stop": r"stop_?sequences",
    "stream_options": r"include_usage",
    "reasoning_effort": r"think|thinking|reasoning",
}
# A server that knows no markers may object only to the list of parts that carries one.
_MARKERS = r"cache_control|caching|\bcontent\b.{0,80}\b(str|string|array|list|sequence)\b"
_TOO_BIG = r"too large|at most|less than|maximum|range|exceed|<=|≤"


@dataclass(frozen=True, slots=True)
class Refusal:
    status: int
    words: str
    parameter: str = ""

    @classmethod
    def read(cls, status: int, error: Any) -> Self:
        """From an error body of any shape: text, an object, or either in a list or an `error`."""
        while (inner := _unwrapped(error)) is not None:
            error = inner
        if not isinstance(error, dict):
            return cls(status, str(error or "")[:_DETAIL_CHARACTERS])
        code, metadata = error.get("code"), error.get("metadata")
        if status == 200 and isinstance(code, int) and 400 <= code < 600:
            status = code
        # OpenRouter says "Provider returned error", and keeps the reason in `metadata.raw`.
        upstream = metadata.get("raw") if isinstance(metadata, dict) else None
        said = (error.get("message") or error, upstream, code, error.get("type"))
        words = " | ".join(str(part) for part in said if part and not isinstance(part, int))
        return cls(status, words[:_DETAIL_CHARACTERS], str(error.get("param") or ""))

    @property
    def kind(self) -> ErrorKind:
        if self.status in (401, 402):
            return _KIND_BY_STATUS[self.status]
        for kind, pattern in _KIND_BY_WORDS.items():
            if self.says(pattern):
                return kind
        return _KIND_BY_STATUS.get(self.status, "rejected" if self.status // 100 == 4 else "broken")

    @property
    def detail(self) -> str:
        return self.words if self.status == 200 else f"HTTP {self.status}: {self.words}"

    def failure_of(self, request: Request) -> ModelError:
        """OpenRouter answers 404 where a model takes no tools, and llama.cpp 500."""
        about_tools = request.tools and (self.says(_TOOLS) or self.parameter.startswith("tools"))
        if not (about_tools and self.kind in ("rejected", "broken", "no_model")):
            return ModelError(self.kind, detail=self.detail)
        # After a round, the provider is known to take them.
        if request.rounds or self.says(_GARBLED_CALL):
            return ModelError("broken", detail=self.detail)
        remedy = "" if request.verbatim is None else tr(_PRESET_REMEDY)
        return ModelError("no_tools", detail=self.detail, remedy=remedy)

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.words, re.IGNORECASE) is not None


def _unwrapped(error: Any) -> Any:
    if isinstance(error, list) and error:
        return error[0]
    if isinstance(error, dict) and not error.get("message"):
        return error.get("error") or error.get("detail")
    return None


def workaround(refusal: Refusal, request: Request, dialect: Dialect, body: Fields) -> Fields:
    """Changes to the dialect that may get `body` accepted; empty if there are none."""
    # Each provider has a status of its own for this.
    if "tool_choice" in body and refusal.says(r"tool[ _]choice"):
        return {"refused": dialect.refused | {"tool_choice"}}
    if refusal.status not in (400, 422, 500) or refusal.kind not in ("rejected", "broken"):
        return {}
    if dialect.system_role and refusal.says(
        r"(system (role|message|prompt)|developer instruction)s? (is |are )?not (support|enabled)"
        r"|does not support '?system"
    ):
        return {"system_role": False}
    if not dialect.alternate_roles and refusal.says(_ALTERNATION):
        return {"alternate_roles": True}
    if request.rounds and (change := _other_rounds(refusal, dialect, body)):
        return change
    if request.tools and dialect.empty_parameters and refusal.says(r"properties.{0,20}non-empty"):
        return {"empty_parameters": False}
    if request.cache_life == HOUR and HOUR in dialect.cache_lives and refusal.says(r"\bttl\b"):
        return {"cache_lives": ("5m",)}
    if request.cache_life and dialect.cache_lives and refusal.says(_MARKERS):
        return {"cache_lives": ()}
    if request.tools and not dialect.wants_reasoning_back and refusal.says(r"reasoning.content"):
        return {"wants_reasoning_back": True}

    name = _named_field(refusal, body)
    if name is None:
        return {}
    if name in dialect.limit_fields:
        return _other_limit(refusal, dialect, name, sent=body[name])
    if name == "response_format":
        return {"json_mode": "object" if dialect.json_mode == "schema" else "none"}
    if name == "stop":
        return {"max_stop_strings": 4 if len(body["stop"]) > 4 else 0}
    if name == "temperature" and body[name] > 1:
        return {"max_temperature": 1}
    level = dialect.level(request.reasoning)
    if name in dialect.reasoning.get(level, {}):
        if level == "off" and refusal.says(r"mandatory|cannot be disabled|only works in thinking"):
            return {"thinks": "always"}
        return {"reasoning": {key: way for key, way in dialect.reasoning.items() if key != level}}
    return {"refused": dialect.refused | {name}}


def _other_rounds(refusal: Refusal, dialect: Dialect, body: Fields) -> Fields:
    if dialect.thinks_after_calls and refusal.says(r"expected .?thinking|start with a thinking"):
        return {"thinks_after_calls": False}
    about_thought = refusal.says(
        r"messages.{0,200}(reasoning|thinking_blocks)|reasoning_(content|details)"
    )
    if dialect.takes_reasoning_back and about_thought and refusal.says(_UNKNOWN):
        return {"takes_reasoning_back": False}
    if any(message["content"] is None for message in body["messages"]) and refusal.says(
        r"\bcontent\b.{0,80}\b(null|nil|none|str|string|required)\b"
    ):
        return {"null_content": False}
    if dialect.tool_role and refusal.says(
        rf"{_ALTERNATION}|roles are supported|(invalid|unknown|unsupported) (message )?role"
        r"|role\W{1,3}tool\W{1,3}(is )?not"
    ):
        return {"tool_role": False}
    return {}


def _named_field(refusal: Refusal, body: Fields) -> str | None:
    """The optional field that the refusal names first. Later ones tend to be its advice."""
    optional = body.keys() - _ESSENTIAL
    if refusal.parameter in optional:
        return refusal.parameter
    for names in ({name: name for name in optional}, _OTHER_NAMES):
        found = [
            (match.start(), name)
            for name, pattern in names.items()
            if name in optional and (match := re.search(rf"(?i)\b({pattern})\b", refusal.words))
        ]
        if found:
            return min(found)[1]
    return None


def _other_limit(refusal: Refusal, dialect: Dialect, name: str, *, sent: int) -> Fields:
    """Lower the limit or rename it. A call never goes without one."""
    if refusal.says(_TOO_BIG):
        numbers = map(int, re.findall(r"\b\d{3,7}\b", refusal.words))
        allowed = [number for number in numbers if number < sent and number != refusal.status]
        return {"max_output_tokens": max(allowed)} if allowed else {}
    other = "max_tokens" if name == "max_completion_tokens" else "max_completion_tokens"
    if other in dialect.refused:
        return {}
    return {"limit_fields": (other,), "refused": dialect.refused | {name}}
