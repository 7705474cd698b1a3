"""What must survive when a card or a lorebook is written out and read again."""

from dataclasses import replace

from hypothesis import strategies as st

from engine.lore.rules import rules_of

TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8)
_WORDS = st.lists(st.sampled_from(["bell", " Eel ", "古井", "/a,b/i", "a|b", ""]), max_size=3)
UNKNOWN = st.dictionaries(
    st.sampled_from(["x_mine", "其他", "Mine/Too"]),
    TEXTS
    | st.none()
    | st.integers()
    | st.lists(st.fixed_dictionaries({"deep": TEXTS}), max_size=1),
    max_size=2,
)


def objects(required, optional):
    """JSON objects with some of these fields, and some that no format has."""
    known = st.fixed_dictionaries(required, optional=optional)
    return st.builds(dict.__or__, known, UNKNOWN)


CARD_ENTRIES = objects(
    {
        "keys": _WORDS,
        "content": st.builds(
            str.__add__, st.sampled_from(["", "@@activate\n", "@@dont_activate\n"]), TEXTS
        ),
    },
    {
        **dict.fromkeys(("enabled", "constant", "selective", "use_regex"), st.booleans()),
        "secondary_keys": _WORDS,
        "name": TEXTS,
        "id": st.integers(0, 3),
        "insertion_order": st.integers(-5, 500),
        "position": st.sampled_from(["before_char", "after_char", ""]),
        "extensions": objects(
            {},
            {
                **dict.fromkeys(("position", "depth", "sticky", "scan_depth"), st.integers(0, 7)),
                **dict.fromkeys(("role", "selectiveLogic"), st.integers(0, 2)),
                **dict.fromkeys(("prevent_recursion", "case_sensitive"), st.booleans()),
            },
        ),
    },
)


def behaviour(book):
    """All that decides what a book's entries do."""
    entries = book.entries if book else ()
    return [(entry.model_dump(exclude={"raw"}), rules_of(entry)) for entry in entries]


def as_played(card):
    return replace(card, raw={}, book=None), behaviour(card.book)


def lost(before, after, path=""):
    """The paths of the values in `before` that `after` lacks or has changed. Null is no value."""
    if isinstance(before, dict) and isinstance(after, dict):
        return [p for k, v in before.items() for p in lost(v, after.get(k), f"{path}/{k}")]
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        return [p for pair in zip(before, after, strict=True) for p in lost(*pair, path)]
    return [] if before is None or before == after else [path]
