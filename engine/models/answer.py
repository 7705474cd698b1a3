"""One answer, gathered from a provider's events and judged when they end."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from engine.locales import tr
from engine.models.counting import estimate_prompt
from engine.models.events import DONE, Mender, number_at, reported_cost, storable
from engine.models.profiles import Dialect, Fields
from engine.models.refusals import Refusal
from engine.models.request import HOUR, Completion, Finish, ModelError, OnCall, Request, Usage
from engine.models.thought_blocks import BLOCK_FIELDS, ThoughtBlocks
from engine.models.tokens import estimate_tokens
from engine.models.tool_calls import CallPieces
from engine.models.visible import VisibleText
from engine.models.written_calls import read_calls, untagged_calls

_REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking")
# No language's prose averages this much `_size` a token, so no honest answer meets the ceiling.
_SIZE_PER_TOKEN = 8
_SPARE_TEXT_TOKENS = 64
_ESCAPE_EXCESS = 4
# Some providers do not count thought towards the limit.
_SPARE_THOUGHT_TOKENS = 4_096

_LENGTH = {"length", "max_tokens", "model_length"}
_FILTERED = {"content_filter", "safety", "prohibited_content", "recitation", "blocklist", "refusal"}
_FAILED = {"error", "abort", "network_error", "insufficient_system_resource"}


class Answer:
    def __init__(
        self,
        request: Request,
        dialect: Dialect,
        visible: VisibleText,
        on_call: OnCall | None = None,
    ) -> None:
        self.request = request
        self.dialect = dialect
        self.visible = visible
        self.accepted = False  # Whether the provider took the request, and so may bill for it.
        self.received = 0  # The size of all text and thought so far.
        self.finish_reason = ""
        self.done = False
        self._native_reason = ""
        self._fields: dict[str, str] = {"content": ""}
        self._blocks = {kind: ThoughtBlocks() for kind in BLOCK_FIELDS}
        self._reported: Fields = {}
        self._mender = Mender()
        self._shown = 0
        self._calls = CallPieces(
            (call.id for one in request.rounds for call in one.answer.calls), on_call
        )
        self._called = 0
        self._others = {
            str(index): Answer(
                replace(request, verbatim=None),
                dialect,
                VisibleText(may_hold_calls=bool(request.tools)),
            )
            for index in range(1, (request.verbatim or {}).get("n", 1))
        }

    @property
    def ended(self) -> bool:
        return self.done or bool(self.finish_reason)

    @property
    def overran(self) -> bool:
        tokens = self.request.max_tokens
        return (
            self._shown + self._called > (tokens + _SPARE_TEXT_TOKENS) * _SIZE_PER_TOKEN
            or self.received > (tokens + _SPARE_THOUGHT_TOKENS) * _SIZE_PER_TOKEN
        )

    def add(self, event: Any) -> None:
        """Take a streamed chunk, or a whole response."""
        if event is DONE:
            self.done = True
            return
        if not isinstance(event, dict):
            raise _failure(event)
        if isinstance(usage := event.get("usage"), dict):
            self._reported |= usage
        if event.get("error") or "error" in (event.get("object"), event.get("type")):
            raise _failure(event)
        choices = event.get("choices")
        for position, choice in enumerate(choices if isinstance(choices, list) else ()):
            if not isinstance(choice, dict):
                continue
            if other := self._others.get(str(choice.get("index", position))):
                other._add_choice(choice)
                self.received += 1
            elif position == 0 or choice.get("index") == 0:
                self._add_choice(choice)

    def _add_choice(self, choice: Fields) -> None:
        if choice.get("error"):
            raise _failure(choice["error"])
        delta = choice.get("delta") or choice.get("message")
        if isinstance(delta, dict) and not self.done:
            self._add_delta(delta, streamed=bool(choice.get("delta")))
        self.finish_reason = str(choice.get("finish_reason") or self.finish_reason).lower()
        self._native_reason = str(choice.get("native_finish_reason") or self._native_reason)

    def _add_delta(self, delta: Fields, *, streamed: bool) -> None:
        # Some servers send the same thought under two names.
        name = next((name for name in _REASONING_FIELDS if delta.get(name)), None)
        if name:
            self._add_thought(name, _text_of(delta[name]))
        for kind, blocks in self._blocks.items():
            if isinstance(parts := delta.get(kind), list):
                blocks.add(parts, streamed=streamed)
                self.received += len(parts) if name else _size(_text_of(parts)) + len(parts)
        if isinstance(refusal := delta.get("refusal"), str) and refusal:
            self._keep("refusal", refusal)
        if self.request.tools:
            added = self._calls.add(delta)
            # An escaped character takes six to write, and is no more prose for that.
            self._called += max(_size(added) - _ESCAPE_EXCESS * added.count("\\u"), 0)
            self.received += _size(added)

        content = delta.get("content")
        for part in content if isinstance(content, list) else [content]:
            if not isinstance(part, dict):
                self._add_text(_text_of(part))
            elif part.get("type", "text") in ("text", "output_text") and not part.get("thought"):
                self._add_text(_text_of(part.get("text")))
            else:
                self._add_thought("thinking", _text_of(part))

    def _add_thought(self, name: str, thought: str) -> None:
        self._keep(name, storable(thought))
        if thought.strip():
            self.visible.thoughts_came_apart()

    def _add_text(self, text: str) -> None:
        text = self._mender.add(text)
        self._keep("content", text)
        before = len(self.visible.text)
        self.visible.add(text)
        if len(self.visible.text) < before:
            self._shown = before = 0
        self._shown += _size(self.visible.text[before:])

    def _keep(self, name: str, text: str) -> None:
        self._fields[name] = self._fields.get(name, "") + text
        self.received += _size(text)

    def usage(self) -> Usage:
        """What the provider reported, with estimates for whatever it did not."""
        prompt = number_at(self._reported, "prompt_tokens") or 0
        written = number_at(self._reported, "completion_tokens") or 0
        cached = number_at(self._reported, *self.dialect.cached_fields) or 0
        stored = number_at(self._reported, *self.dialect.cache_write_fields) or 0
        # Some proxies count as Anthropic does, with the cache's tokens apart from the prompt's.
        if 0 < prompt < cached + stored:
            prompt += stored + (cached if cached > prompt else 0)
        # Gemini bills for thought, and counts it only in the total.
        total = number_at(self._reported, "total_tokens")
        if prompt and total and total > prompt + written:
            written = total - prompt
        said = [*self._fields.values(), *(call.arguments for call in self._calls.whole())]
        for_an_hour = self.request.cache_life == HOUR and HOUR in self.dialect.cache_lives
        for_an_hour &= not self.request.rounds  # All that is new in one is kept for five minutes.
        return Usage(
            prompt_tokens=prompt or estimate_prompt(self.request),
            completion_tokens=written or sum(map(estimate_tokens, said)),
            cached_tokens=cached,
            cache_write_tokens=stored,
            estimated=not prompt or (not written and self.received > 0),
            hour_write_tokens=stored if for_an_hour else 0,
            cost=reported_cost(self._reported),
        )

    def halted(self) -> Completion:
        self._end(complete=False)
        return self._completion("stopped")

    def completion(self) -> Completion:
        """The finished answer, or the reason why it is none."""
        finish = self._finish()
        self._end(complete=finish == "stop")
        if self.visible.text or self._calls.whole():
            return self._completion(finish)
        reasons = {self.finish_reason, self._native_reason.lower()}
        detail = f"No text. Finish reason: {self.finish_reason or 'none'} {self._native_reason}"
        if "refusal" in self._fields or reasons & _FILTERED:
            raise ModelError("rejected", detail=self._fields.get("refusal", detail.strip()))
        if finish == "stop":
            raise ModelError("empty", detail=detail.strip())
        raise ModelError(
            "empty",
            detail=detail.strip(),
            problem=tr("The model used up its answer on thinking."),
            remedy=tr("Try again, or have a host lower reasoning in `/settings`."),
        )

    def _end(self, *, complete: bool) -> None:
        self.visible.end(complete=complete)
        prose, tools = self.visible.text, self.request.tools
        if tools:
            prose, untagged = untagged_calls(prose, tools)
            # A server that has read the calls may leave them in the text as well.
            if not self._calls.whole():
                tagged = read_calls(self.visible.written_calls, tools)
                calls = [{**one, "index": at} for at, one in enumerate([*tagged, *untagged])]
                self._calls.add({"tool_calls": calls})
        self.visible.keep(prose)

    def _other_completions(self) -> Iterator[Completion]:
        for other in self._others.values():
            with suppress(ModelError):  # The first answer is enough.
                yield other.completion()

    def _finish(self) -> Finish:
        if self.visible.stopped:
            return "stop"
        if (self.overran and not self.ended) or self.finish_reason in _FILTERED:
            return "cut"
        if self.finish_reason in _FAILED or self._native_reason.lower() in _FAILED:
            reason = self._native_reason or self.finish_reason
            raise ModelError("broken", detail=f"Finish reason: {reason}")
        # Gemini has left out the finish reason, and others leave out [DONE]. One of them will do.
        if not self.ended:
            raise ModelError("broken", detail="The response ended before the answer did.")
        return "length" if self.finish_reason in _LENGTH else "stop"

    def _completion(self, finish: Finish) -> Completion:
        message: Fields = {"role": "assistant", **self._fields}
        message |= {kind: whole for kind, one in self._blocks.items() if (whole := one.whole())}
        if calls := tuple(self._calls.whole()):
            message["tool_calls"] = self._calls.as_sent()
        others = tuple(self._other_completions())
        return Completion(self.visible.text, finish, self.usage(), message, calls, others)


def _failure(error: Any) -> ModelError:
    refusal = Refusal.read(200, error)
    return ModelError(refusal.kind, detail=refusal.detail)


def _size(text: str) -> int:
    """Halfway between characters and bytes, which varies less by language than either."""
    return (len(text) + len(text.encode(errors="replace"))) // 2


def _text_of(value: Any) -> str:
    if isinstance(value, list):
        return "".join(map(_text_of, value))
    if isinstance(value, dict):
        return _text_of([value.get(key) for key in ("text", "thinking", "reasoning", "summary")])
    return value if isinstance(value, str) else ""
