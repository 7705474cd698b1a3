"""Prompts that go among the chat's messages."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from engine.models.request import Message, Role
from engine.tavern.preset import DEFAULT_ORDER, ROLES


class Injection(NamedTuple):
    text: str
    depth: int
    """How many of the chat's messages follow it."""
    role: Role
    order: int = DEFAULT_ORDER


def merged(
    prompts: Sequence[Injection], additions: Sequence[Injection], expand: Callable[[str], str]
) -> dict[int, list[Message]]:
    """By depth, a message for each order and role: the preset's prompts, then the additions."""
    groups: dict[tuple[int, int, int], tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, injections in enumerate((prompts, additions)):
        for text, depth, role, order in injections:
            if text and depth >= 0:
                groups[depth, order, -ROLES.index(role)][side].append(text)
    found = defaultdict(list)
    for (depth, _, rank), (own, added) in sorted(groups.items()):
        texts = ("\n".join(own), expand("\n".join(text.strip() for text in added)))
        if content := "\n".join(text.strip() for text in texts if text):
            found[depth].append(Message(role=ROLES[-rank], content=content))
    return dict(found)


def interleaved(chat: list[Message], injected: dict[int, list[Message]]) -> list[Message]:
    """Depth 0 follows the newest message. One that is too deep comes before the oldest."""
    messages = list(chat)
    for depth in sorted(injected):
        position = max(0, len(chat) - depth)
        messages[position:position] = injected[depth]
    return messages
