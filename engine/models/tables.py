"""The log of model calls. What a call cost outlives its chat; what was said in it does not."""

import sqlalchemy as sa

from engine.store.schema import document, integer, metadata, moment, numbered, owner, switch, text

model_calls = numbered(
    "model_calls",
    text("server_id"),
    integer("chat_id", nullable=True, index=True),
    text("player_id", nullable=True),
    text("purpose"),
    text("model"),
    text("outcome"),
    # How many rounds of tool calls the request carried. A turn's first call has none.
    integer("rounds", server_default="0"),
    integer("prompt_tokens"),
    integer("completion_tokens"),
    integer("cached_tokens"),
    integer("cache_write_tokens"),
    integer("hour_write_tokens", server_default="0"),
    switch("estimated"),
    # In dollars, where the provider reported it.
    sa.Column("cost", sa.Double, nullable=True),
    integer("milliseconds"),
    moment("created_at"),
    sa.Index(None, "server_id", "created_at"),
    sa.Index(None, "chat_id", "created_at"),
)

call_texts = sa.Table(
    "call_texts",
    metadata,
    owner("call_id", "model_calls", primary_key=True),
    owner("chat_id", "chats", nullable=True, index=True),
    # The last message alone: a lead's request is the previous one plus this. After a round
    # of tool calls, their results.
    text("prompt"),
    text("answer"),
)

# The inputs that a call's text quotes, so that it can go when one is edited or deleted.
call_inputs = sa.Table(
    "call_inputs",
    metadata,
    owner("input_id", "inputs", primary_key=True),
    owner("call_id", "model_calls", primary_key=True, index=True),
)

# What has been learned of each model's tokenizer. It holds no text.
token_scales = sa.Table(
    "token_scales",
    metadata,
    text("model", primary_key=True),
    document("scale"),
    document("samples"),
)
