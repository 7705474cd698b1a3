"""A reply's words while a model changes them, and the checks that a change must pass."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from engine.models.tools import BadCall
from engine.prompt.agency import Guard, oversteps
from engine.prompt.clean import split_options, without_echoes
from engine.prompt.update_blocks import without_updates
from engine.writing.revising.edits import located, replaced

# No stored text has a NUL, so no passage can be quoted across it.
_BETWEEN = "\x00"
_WORD = re.compile(r"[A-Za-z0-9]+|.", re.DOTALL)


class Overstepped(BadCall):
    def __init__(self) -> None:
        super().__init__("That speaks, acts or decides for a player, which only they may do.")


@dataclass(frozen=True, slots=True)
class Voice:
    speaker: str
    guard: Guard
    others: Sequence[str] = ()
    """The rest of the cast, who speak for themselves."""

    def oversteps_in(self, text: str) -> int:
        return len(list(oversteps(text, self.guard, speaker=self.speaker, others=self.others)))


@dataclass(frozen=True, slots=True)
class Wording:
    texts: tuple[str, ...]
    """One for each part."""
    options: tuple[str, ...]

    def edited(self, old: str, new: str, *, everywhere: bool) -> Self:
        """A passage that the text has once is meant, though an option has it too."""
        old, new = old.replace(_BETWEEN, ""), prose_of(new)
        count, every = len(self.texts), (*self.texts, *self.options)
        if everywhere and old.strip() and any(map(_as_words(old).search, every)):
            changed = [_as_words(old).sub(lambda _: new, one) for one in every]
        else:
            try:
                changed = [*_replaced_among(self.texts, old, new), *self.options]
            except BadCall as refusal:
                try:
                    changed = _replaced_among(every, old, new)
                except BadCall:
                    raise refusal from None
        return type(self)(tuple(changed[:count]), tuple(filter(None, changed[count:])))

    def narrowed(self, old: str, new: str, instruction: str) -> tuple[str, str]:
        """A misquoted passage, cut down to the words that change, if the player named those."""
        whole = "\n".join((*self.texts, *self.options))
        with suppress(BadCall):
            located(whole, old)
            return old, new
        before, after = _WORD.findall(old), _WORD.findall(new)
        for end in (0, -1):
            while before and after and before[end] == after[end]:
                del before[end], after[end]
        core = "".join(before)
        if not (core.strip() and after and _as_words(core).search(instruction)):
            return old, new
        return (core, "".join(after)) if len(_as_words(core).findall(whole)) == 1 else (old, new)

    def check_against(self, before: Self, voices: Sequence[Voice]) -> None:
        """Only what a change adds is held against it: a greeting often moves the player."""
        for voice, old, new in zip(voices, before.texts, self.texts, strict=True):
            if new == old:
                continue
            if not any(map(str.isalnum, new)):
                raise BadCall(f"That leaves nothing of {voice.speaker}'s reply.")
            if voice.oversteps_in(new) > voice.oversteps_in(old):
                raise Overstepped


def prose_of(written: str) -> str:
    """Without what only looks like our own notes, options or variable updates."""
    return split_options(without_echoes(without_updates(written.replace(_BETWEEN, ""))))[0]


def _replaced_among(texts: Sequence[str], old: str, new: str) -> list[str]:
    joined = replaced(f"\n{_BETWEEN}\n".join(texts), old, new)
    return [text.strip() for text in joined.split(_BETWEEN)]


def _as_words(old: str) -> re.Pattern[str]:
    """So that "Ann" is not found in "Announce"."""
    before, after = (end.isascii() and end.isalnum() for end in (old[0], old[-1]))
    return re.compile("(?<![A-Za-z0-9])" * before + re.escape(old) + "(?![A-Za-z0-9])" * after)
