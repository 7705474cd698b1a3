"""What Prometheus is told. Every label's values come from the code, never from an id or a user."""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

_SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2, 3, 5, 10, 20, 30, 60, 120)
_LAGS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2, 5)

turns = Counter("greenroom_turns", "Turns, by how they ended.", ["outcome"])
first_text = Histogram(
    "greenroom_first_text_seconds",
    "From the start of a turn until the model's first words arrive.",
    buckets=_SECONDS,
)
settlements = Counter("greenroom_settlements", "Attempts to write up a span.", ["kind", "outcome"])
discord_requests = Counter(
    "greenroom_discord_requests", "Requests to Discord's API.", ["method", "status"]
)
errors_logged = Counter("greenroom_errors_logged", "Lines of the log at error level or above.")
work = Gauge("greenroom_work", "Branches whose work is waiting or under way.", ["kind"])
checks = Gauge("greenroom_check_ok", "1 while a part of the health check passes.", ["check"])
loop_lag = Histogram(
    "greenroom_loop_lag_seconds", "How late a timer on the event loop was.", buckets=_LAGS
)
_calls = Counter("greenroom_model_calls", "Calls to a model.", ["purpose", "outcome"])
_tokens = Counter(
    "greenroom_model_tokens", "Tokens. Cached ones count as prompt too.", ["purpose", "kind"]
)
_call_seconds = Histogram(
    "greenroom_model_call_seconds", "How long a whole call took.", ["purpose"], buckets=_SECONDS
)

# A rate over a series that first appears at 1 misses that first failure.
for _outcome in ("replied", "failed", "refused", "stopped", "superseded"):
    turns.labels(_outcome)


def model_call(purpose: str, outcome: str, seconds: float, **tokens: int) -> None:
    _calls.labels(purpose, outcome).inc()
    _call_seconds.labels(purpose).observe(seconds)
    for kind, count in tokens.items():
        if count > 0:
            _tokens.labels(purpose, kind).inc(count)
