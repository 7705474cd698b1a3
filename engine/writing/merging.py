"""One reply from a draft and whatever the model wrote outside its tools."""

import re
from collections.abc import Sequence

_BLOCK = re.compile(r"<(\w{1,40})>.*?(?:</\1>|\Z)", re.DOTALL)
_TASK = re.compile(r"\s*(?:let me (?:check|search|look)|done!|我先查)", re.IGNORECASE)


def merged(draft: str, loose: Sequence[str]) -> str:
    """`loose` is the plain text of each round, in order. The result has yet to be cleaned."""
    if not draft.strip():
        return "\n\n".join(text for text in loose if text.strip() and not is_task_talk(text))
    blocks = {found[1]: found[0] for text in loose for found in _BLOCK.finditer(text)}
    return "\n\n".join([draft, *(block for block in blocks.values() if block not in draft)])


def is_task_talk(text: str) -> bool:
    return len(text) < 100 and _TASK.match(text) is not None
