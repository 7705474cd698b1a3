"""How much the macros of one turn may insert, keep and do."""

from dataclasses import dataclass, field

from engine.locales import tr

MAX_INSERTED_CHARS = 1_000_000
MAX_TURN_CHARS = 8_000_000
MAX_STEPS = 200_000
MAX_VARIABLES = 2_000
MAX_VARIABLE_CHARS = 500_000

_CHARS_PER_STEP = 200


@dataclass(slots=True)
class Allowance:
    passed: set[str] = field(default_factory=set)
    """The limits that were reached, in words."""
    _steps: int = 0
    _text_chars: int = 0
    _turn_chars: int = 0

    def begin_text(self) -> None:
        self._text_chars = 0

    def step(self, count: int = 1) -> bool:
        """Whether there is still room for this much work."""
        self._steps += count
        if self._steps > MAX_STEPS:
            self.passed.add(tr("{max_steps:,} steps", max_steps=MAX_STEPS))
        return self._steps <= MAX_STEPS

    def handle(self, text: str) -> None:
        self._steps += len(text) // _CHARS_PER_STEP

    def insert(self, text: str) -> str:
        """As much of the text as there is room for."""
        self.handle(text)
        in_text, in_turn = MAX_INSERTED_CHARS - self._text_chars, MAX_TURN_CHARS - self._turn_chars
        if len(text) > min(in_text, in_turn):
            limit = MAX_INSERTED_CHARS if in_text <= in_turn else MAX_TURN_CHARS
            self.passed.add(tr("{limit:,} inserted characters", limit=limit))
            text = text[: min(in_text, in_turn)]
        self._text_chars += len(text)
        self._turn_chars += len(text)
        return text
