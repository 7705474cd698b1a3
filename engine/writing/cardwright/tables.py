"""Cards that are being written or changed, and are not yet in the library."""

from engine.store.schema import document, integer, moment, numbered, text

card_drafts = numbered(
    "card_drafts",
    text("server_id", index=True),
    text("player_id"),
    # Rises with every change, so a button can say which state of the draft it was shown with.
    integer("step"),
    document("body"),
    moment("touched_at"),
)
