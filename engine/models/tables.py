"""The log of model calls."""

from engine.store.schema import integer, moment, numbered, owner, switch, text

model_calls = numbered(
    "model_calls",
    owner("chat_id", "chats", index=True),
    text("purpose"),
    text("model"),
    # The last message alone: a lead's request is the previous one plus this.
    text("prompt"),
    text("answer"),
    text("outcome"),
    integer("prompt_tokens"),
    integer("completion_tokens"),
    integer("cached_tokens"),
    integer("cache_write_tokens"),
    switch("estimated"),
    integer("milliseconds"),
    moment("created_at"),
)
