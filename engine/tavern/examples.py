"""A card's example dialogue, as named system messages."""

import re

from engine.models.request import Message

_START = re.compile("<START>", re.IGNORECASE)


def example_blocks(text: str, *, user: str, char: str) -> list[list[Message]]:
    """One list for each block. That of a block in which no one speaks is empty."""
    if not text or text == "<START>":
        return []
    blocks = _START.split(text.removeprefix("<START>").replace("\r", ""))
    speakers = {f"{char}:": "example_assistant", f"{user}:": "example_user"}
    return [_messages(block.strip(), speakers) for block in blocks]


def _messages(block: str, speakers: dict[str, str]) -> list[Message]:
    turns: list[tuple[str, list[str]]] = []
    lines: list[str] = []  # Those before the first label belong to the first turn.
    for line in block.split("\n"):
        label = next((label for label in reversed(speakers) if line.startswith(label)), None)
        if label and not (turns and turns[-1][0] == label):
            lines = [] if turns else lines
            turns.append((label, lines))
        lines.append(line)
    return [
        Message(role="system", content=content, name=speakers[label])
        for label, said in turns
        if (content := "\n".join(said).replace(label, "", 1).strip())
    ]
