"""Blocks of thought that a provider signs, and takes back only whole."""

from dataclasses import dataclass, field
from typing import Any

from engine.models.events import storable
from engine.models.profiles import Fields

# OpenRouter's and LiteLLM's.
BLOCK_FIELDS = ("reasoning_details", "thinking_blocks")
# Where each type of block that streams in fragments has its text.
_TEXT_KEYS = {"reasoning.text": "text", "reasoning.summary": "summary", "thinking": "thinking"}


@dataclass(slots=True)
class _Block:
    fields: Fields
    key: str | None
    texts: list[str] = field(default_factory=list)

    def goes_on_with(self, fragment: Fields) -> bool:
        if not self.key or fragment.get("type") != self.fields["type"]:
            return False
        if self.fields.get("signature") and fragment.get(self.key):
            return False
        pairs = ((self.fields.get(name), fragment.get(name)) for name in ("index", "id"))
        return all(None in pair or pair[0] == pair[1] for pair in pairs)

    def add(self, fragment: Fields) -> None:
        self.fields |= {name: value for name, value in fragment.items() if value}
        if isinstance(text := fragment.get(self.key or ""), str):
            # The fragment with the signature may repeat the whole text.
            repeats = fragment.get("signature") and text == "".join(self.texts)
            self.texts.append("" if repeats else text)

    def whole(self) -> Fields:
        if not (self.key and self.texts):
            return self.fields
        return self.fields | {self.key: storable("".join(self.texts))}


class ThoughtBlocks:
    """A block's text streams in fragments, and its signature comes in the last."""

    def __init__(self) -> None:
        self._blocks: list[_Block] = []

    def add(self, fragments: list[Any], *, streamed: bool) -> None:
        for fragment in fragments:
            if not isinstance(fragment, dict):
                continue
            if not (streamed and self._blocks and self._blocks[-1].goes_on_with(fragment)):
                key = _TEXT_KEYS.get(str(fragment.get("type")))
                self._blocks.append(_Block(dict(fragment), key))
            self._blocks[-1].add(fragment)

    def whole(self) -> list[Fields]:
        return [block.whole() for block in self._blocks]
