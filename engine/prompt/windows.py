"""How much of a past that was played elsewhere the lead has room for."""

from collections import deque
from collections.abc import Iterable

from engine.models.tokens import estimate_tokens
from engine.prompt.compose import MESSAGE_OVERHEAD_TOKENS
from engine.prompt.transcript import prose_of
from engine.story.turns import Turn


def turn_tokens(texts: Iterable[str]) -> int:
    """What a turn that holds these texts takes of a context."""
    return sum(map(estimate_tokens, texts)) + 2 * MESSAGE_OVERHEAD_TOKENS


def tokens_of(turn: Turn) -> int:
    return turn_tokens([*(said.text for said in turn.inputs), prose_of(turn.reply)])


def window_starts(tokens_by_depth: Iterable[int], *, context_tokens: int) -> list[int]:
    """For each node of a line, the depth from which the turns up to it fill a context.

    The next turn reads no further back than this, however long the line is.
    """
    starts, tokens = [], 0
    window: deque[tuple[int, int]] = deque()
    for depth, cost in enumerate(tokens_by_depth):
        window.append((depth, cost))
        tokens += cost
        while tokens > context_tokens and len(window) > 1:
            tokens -= window.popleft()[1]
        starts.append(window[0][0])
    return starts
