"""A reply cut up for forms, which hold five boxes of limited length, and put together again."""

from collections.abc import Mapping
from dataclasses import dataclass

from engine.story.turns import Reply
from engine.writing.passages import passages

BOX_LENGTH = 4000
# The fifth is for the options.
BOXES_A_FORM = 4
# So that each has room to grow.
_FILLED = 3400


@dataclass(frozen=True, slots=True)
class Box:
    key: str
    label: str
    part: int
    text: str
    gap: str
    """The white space that follows it, which a form would trim."""


def forms_of(reply: Reply) -> list[list[Box]]:
    boxes: list[Box] = []
    for position, part in enumerate(reply.parts):
        stretches = passages(part.text, _FILLED)
        for number, stretch in enumerate(stretches, 1):
            key = f"text{len(boxes) + 1}" if boxes else "text"
            count = f"{number}/{len(stretches)} " if len(stretches) > 1 else ""
            text = stretch.rstrip()
            boxes.append(Box(key, count + part.speaker, position, text, stretch[len(text) :]))
    return [boxes[at : at + BOXES_A_FORM] for at in range(0, len(boxes), BOXES_A_FORM)]


def texts_from(reply: Reply, typed: Mapping[str, str]) -> list[str]:
    """One for each part. A box that was not in the form stays as it is."""
    texts = [""] * len(reply.parts)
    for box in (box for form in forms_of(reply) for box in form):
        text = typed.get(box.key, box.text)
        if _as_typed(text) == _as_typed(box.text):
            texts[box.part] += box.text + box.gap
        elif text.strip():
            texts[box.part] += _as_typed(text) + box.gap
    return texts


def _as_typed(text: str) -> str:
    return text.replace("\r\n", "\n").strip()
