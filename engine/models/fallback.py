"""The model that stands in while another is down."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

import structlog

from engine.config import Config
from engine.models.counting import estimate_prompt
from engine.models.provider import Provider
from engine.models.request import Completion, ErrorKind, ModelError, Request
from engine.store.database import Clock

log = structlog.get_logger()

OnText = Callable[[str], None] | None
Attempt = Callable[[Provider, Request, OnText], Awaitable[Completion]]

FIRST_REST_SECONDS, LONGEST_REST_SECONDS = 30, 300

_OUTAGES = ("unreachable", "auth", "credit", "busy", "no_model", "stalled", "broken")
# Some providers refuse content with a status that otherwise means an outage or a bad key.
_ABOUT_CONTENT = re.compile(
    r"moderat|flagged|content[ _-]?(filter|polic|manage|risk)|safety|prohibited|inappropriate"
    r"|usage polic|sensitive|data_?inspection",
    re.IGNORECASE,
)


class SmallerModel(ModelError):
    """The fallback could answer, if the request were composed again for its context."""

    def __init__(self, context_tokens: int) -> None:
        super().__init__("context")
        self.context_tokens = context_tokens


@dataclass(slots=True)
class _Outage:
    kind: ErrorKind
    rest_seconds: float
    until: float


def is_outage(error: ModelError) -> bool:
    """A refusal of what was asked is none: nothing is sent elsewhere to get round a filter."""
    return error.kind in _OUTAGES and not _ABOUT_CONTENT.search(error.detail)


def _begun_again(on_text: OnText, on_restart: Callable[[], None] | None) -> OnText:
    """A reader who cannot take text back is given no more, and has the whole answer at the end."""
    if on_restart:
        on_restart()
    return on_text if on_restart or not on_text else lambda _: None


def fallback_config(config: Config) -> Config:
    """The settings as they are for the fallback. The first provider's key goes to no other."""
    same = config.fallback_base_url in (None, config.base_url)
    return config.model_copy(
        update={
            "base_url": config.fallback_base_url or config.base_url,
            "api_key": config.fallback_api_key or (config.api_key if same else None),
            "provider": config.provider if same else None,
            "cache_markers": config.cache_markers if same else None,
            "model": config.fallback_model,
            "side_model": config.fallback_side_model,
            "context_tokens": config.fallback_context_tokens or config.context_tokens,
        }
    )


class Fallback:
    def __init__(self, first: Provider, clock: Clock) -> None:
        self._first, self._clock = first, clock
        self.provider = Provider(fallback_config(first.config))
        self._outages: dict[str, _Outage] = {}

    async def call(
        self,
        attempt: Attempt,
        request: Request,
        on_text: OnText,
        on_restart: Callable[[], None] | None,
        *,
        side: bool,
        can_shrink: bool,
    ) -> Completion:
        """If neither answers, the first's error is raised, so that background work waits for it."""
        down, resting = self._known_outage(request.model), True
        if not down:
            try:
                return await self._first_attempt(attempt, request, on_text)
            except ModelError as error:
                if not is_outage(error):
                    raise
                down, resting = error, False
            on_text = _begun_again(on_text, on_restart)
        other = self._recast(request, side=side)
        if self._fits(other):
            try:
                return await attempt(self.provider, other, on_text)
            except ModelError as error:
                if error.kind == "budget" or (error.kind == "context" and can_shrink):
                    raise
                if not is_outage(error):
                    raise down if side else error from None
            on_text = _begun_again(on_text, on_restart)
        elif can_shrink:
            raise SmallerModel(self.provider.config.context_tokens)
        if resting:
            return await self._first_attempt(attempt, request, on_text)
        raise down

    async def _first_attempt(
        self, attempt: Attempt, request: Request, on_text: OnText
    ) -> Completion:
        try:
            answer = await attempt(self._first, request, on_text)
        except ModelError as error:
            if is_outage(error):
                self._note_down(request.model, error)
            raise
        if self._outages.pop(request.model, None):
            log.info("the model answers again", model=request.model)
        return answer

    def _known_outage(self, model: str) -> ModelError | None:
        """Why the model is being rested. Once its rest is over, one call is let through."""
        if not (outage := self._outages.get(model)):
            return None
        if self._clock() < outage.until:
            return ModelError(outage.kind)
        outage.rest_seconds = min(2 * outage.rest_seconds, LONGEST_REST_SECONDS)
        outage.until = self._clock() + self._first.config.stall_seconds
        return None

    def _note_down(self, model: str, error: ModelError) -> None:
        if model not in self._outages:
            log.warning("the fallback model stands in", model=model, why=error.kind)
        outage = self._outages.setdefault(model, _Outage(error.kind, FIRST_REST_SECONDS, 0))
        outage.until = self._clock() + outage.rest_seconds

    def _recast(self, request: Request, *, side: bool) -> Request:
        """With room for its own way of thinking, and none of the other's signed thoughts."""
        config = self.provider.config
        model = config.side if side else config.model
        words = request.max_tokens - self._first.reasoning_allowance(
            request.model, request.reasoning
        )
        thought = self.provider.reasoning_allowance(model, request.reasoning)
        max_tokens = max(words, request.max_tokens // 2) + thought
        if config.context_tokens < self._first.config.context_tokens:
            max_tokens = min(max_tokens, config.context_tokens // 3)
        rounds = [replace(one, answer=replace(one.answer, message={})) for one in request.rounds]
        return replace(request, model=model, max_tokens=max_tokens, rounds=tuple(rounds))

    def _fits(self, request: Request) -> bool:
        size = self.provider.config.context_tokens
        is_as_large = size >= self._first.config.context_tokens
        return is_as_large or estimate_prompt(request) + request.max_tokens <= size
