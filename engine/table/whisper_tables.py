"""What a player and one character said to each other alone."""

from engine.store.schema import integer, moment, numbered, owner, text

# A whisper hangs on a correction that changes no state, so nothing that reads turns can reveal it.
whispers = numbered(
    "whispers",
    owner("chat_id", "chats", index=True),
    owner("node_id", "nodes", unique=True),
    text("player_id"),
    text("name"),
    integer("card_id"),
    text("speaker"),
    text("text"),
    text("answer"),
    moment("created_at"),
)
