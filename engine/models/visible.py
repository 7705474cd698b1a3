"""The part of a model's text that may be shown, worked out as it arrives."""

import re
from collections.abc import Callable, Iterable

from engine.models.written_calls import CLOSING, OPENING, may_be_a_call

_TAG_NAMES = ("think", "thinking", "thought", "thoughts", "reasoning", "seed:think")
_CLOSING_TAGS = {f"<{name}>": f"</{name}>" for name in _TAG_NAMES} | {
    "[think]": "[/think]",  # Mistral
    "◁think▷": "◁/think▷",  # Kimi
    "<|channel>thought": "<channel|>",  # Gemma 4
}


class _Markers:
    """Strings to look for in text that may end in the middle of one."""

    def __init__(self, markers: Iterable[str], flags: int = 0) -> None:
        whole = sorted(set(filter(None, markers)))
        beginnings = {marker[:end] for marker in whole for end in range(1, len(marker))}
        self.whole = re.compile("|".join(map(re.escape, whole)) or "(?!)", flags)
        self._begun = re.compile(rf"(?:{'|'.join(map(re.escape, sorted(beginnings)))})\Z", flags)
        self._longest = max(map(len, whole), default=0)

    def split(self, text: str) -> tuple[str, str]:
        """The text that is settled, and the end that may yet become a marker."""
        match = self._begun.search(text, max(0, len(text) - self._longest))
        return (text[: match.start()], match[0]) if match else (text, "")


_TAGS = _Markers([*_CLOSING_TAGS, *_CLOSING_TAGS.values()], re.IGNORECASE | re.ASCII)
_CALL_TAGS = _Markers([OPENING, CLOSING])


def opens_a_thought(text: str) -> bool:
    """Whether whatever follows the text begins inside a thought."""
    tags = _TAGS.whole.findall(text)
    return bool(tags) and tags[-1].lower() in _CLOSING_TAGS


class _WrittenCalls:
    """Takes what lies between `<tool_call>` tags out of a text."""

    def __init__(self) -> None:
        self.blocks: list[list[str]] = []
        self._inside = False
        self._maybe_tag = ""

    def sift(self, piece: str) -> str:
        rest, start, outside = self._maybe_tag + piece, 0, list[str]()
        for tag in _CALL_TAGS.whole.finditer(rest):
            (self.blocks[-1] if self._inside else outside).append(rest[start : tag.start()])
            self._inside, start = tag[0] == OPENING, tag.end()
            if self._inside:
                self.blocks.append([])
        settled, self._maybe_tag = _CALL_TAGS.split(rest[start:])
        (self.blocks[-1] if self._inside else outside).append(settled)
        return "".join(outside)

    def end(self) -> str:
        """What was held, and is prose after all."""
        held, self._maybe_tag = self._maybe_tag, ""
        if not self._inside:
            return held
        if "".join(self.blocks[-1]).lstrip()[:1] in "{[<":
            return ""
        self._inside = False
        return "".join(self.blocks.pop()) + held


class VisibleText:
    """Drops tagged thoughts and leading space, and ends at the first stop string.

    The result does not depend on how the text was split into pieces. With `may_be_thinking`,
    nothing is released until it is clear whether the text began inside a thought. With
    `may_hold_calls`, tool calls that are written out in the text are set aside, and a text that
    begins like an untagged call is not passed on until `keep` says how much of it is prose.
    """

    def __init__(
        self,
        *,
        stop: Iterable[str] = (),
        may_be_thinking: bool = False,
        may_hold_calls: bool = False,
        on_text: Callable[[str], None] | None = None,
        on_restart: Callable[[], None] | None = None,
    ) -> None:
        self.text = ""
        self.stopped = False
        self.saw_thought = False
        self.saw_unopened_thought = False
        self._stops = _Markers(stop)
        self._on_text = on_text
        self._on_restart = on_restart
        self._doubting = may_be_thinking
        self._doubted = ""
        self._closing_tag: str | None = None
        self._maybe_tag = ""
        self._maybe_stop = ""
        self._calls = _WrittenCalls() if may_hold_calls else None
        self._passed_on = 0

    @property
    def written_calls(self) -> list[str]:
        return ["".join(block) for block in self._calls.blocks] if self._calls else []

    def add(self, piece: str) -> None:
        rest = self._maybe_tag + piece
        while tag := _TAGS.whole.search(rest):
            self._take(rest[: tag.start()], before_closing=tag[0].lower() not in _CLOSING_TAGS)
            self._meet(tag[0].lower())
            rest = rest[tag.end() :]
        settled, self._maybe_tag = _TAGS.split(rest)
        self._take(settled)

    def thoughts_came_apart(self) -> None:
        """The provider sends thoughts in a field of their own, so the text needs no holding."""
        self.saw_thought = True
        if not self._doubted.strip():
            self._doubting = False

    def end(self, *, complete: bool) -> None:
        """Release what was held. If the answer was cut short, what was in doubt stays hidden."""
        if complete:
            self._doubting = False
            self._take(self._doubted + self._maybe_tag)
            if self._calls and not self.stopped:
                self._release(self._calls.end())
        self._show(self._maybe_stop)
        self._doubted = self._maybe_tag = self._maybe_stop = ""

    def keep(self, prose: str) -> None:
        """After the end: the text is this beginning of it, and the rest was calls."""
        if len(prose) < self._passed_on:
            self._start_again()
        self.text = prose
        self._pass_on()

    def _start_again(self) -> None:
        if self._passed_on and self._on_restart:
            self._on_restart()
        self._passed_on = 0

    def _pass_on(self) -> None:
        new, self._passed_on = self.text[self._passed_on :], len(self.text)
        if new and self._on_text:
            self._on_text(new)

    def _meet(self, tag: str) -> None:
        if self._closing_tag:
            if tag == self._closing_tag:
                self._closing_tag = None
        elif tag in _CLOSING_TAGS:
            self._closing_tag = _CLOSING_TAGS[tag]
            if not self._doubted.strip():
                self._doubting = False
        else:
            if self.text or self._doubted.strip():
                self.saw_thought = self.saw_unopened_thought = True
            self._start_again()
            self.text = self._doubted = self._maybe_stop = ""
            self._doubting = self.stopped = False
            self._calls = self._calls and _WrittenCalls()

    def _take(self, text: str, *, before_closing: bool = False) -> None:
        if self._closing_tag:
            self.saw_thought = self.saw_thought or bool(text.strip())
        elif self._doubting or before_closing:
            self._doubted += text
        elif not self.stopped:
            self._release(self._calls.sift(text) if self._calls else text)

    def _release(self, text: str) -> None:
        text = self._maybe_stop + text
        if not self.text:
            text = text.lstrip()
        if stop := self._stops.whole.search(text):
            text, self._maybe_stop, self.stopped = text[: stop.start()], "", True
        else:
            text, self._maybe_stop = self._stops.split(text)
        self._show(text)

    def _show(self, text: str) -> None:
        self.text += text
        if self._passed_on or not (self._calls and may_be_a_call(self.text)):
            self._pass_on()
