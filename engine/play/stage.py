"""What the engine asks of a front end."""

import asyncio
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from engine.locales import tr
from engine.outages import Outage
from engine.prompt.agency import Guard
from engine.prompt.agency_lines import open_quote
from engine.prompt.clean import Cleaned, clean, judged, whole_sentences
from engine.prompt.first_words import first_words
from engine.prompt.panels import gap_after_panel, open_panel
from engine.story.ids import NodeId, PlaceId, PlayerId
from engine.tavern.shown import shown_text, without_thoughts

# A long reply is read again for a player's line only once it has grown by this share, so that all
# the readings together cost a fixed multiple of one, however often it is drawn.
_GROWTH = 0.05
_SHORT = 400
# If no one is drawing it, it is read this often, so as not to pay for much that will be cut.
_LEAST_GROWTH = 640
_UNREAD = Cleaned("", (), overran=False)


@dataclass(frozen=True, slots=True)
class Spoken:
    speaker: str
    picture: bytes | None
    text: str


class Draft:
    """A reply that is being written."""

    def __init__(
        self,
        *,
        speaker: str,
        picture: bytes | None,
        guard: Guard,
        others: Sequence[str] = (),
        earlier: Sequence[Spoken] = (),
        adventure: bool = False,
        owners: frozenset[PlayerId],
        replaces: NodeId | None = None,
        so_far: str = "",
        buffered: bool = False,
        for_browser: bool = False,
    ) -> None:
        self.id = secrets.token_hex(6)
        self.speaker = speaker
        self.picture = picture
        self.owners = owners
        """Who may stop it, besides hosts."""
        self.replaces = replaces
        self.halt = asyncio.Event()
        self.changed = asyncio.Event()
        """Set on new text and at the end. Whoever shows the draft clears it."""
        self.done = asyncio.Event()
        self.guard, self._others, self.adventure = guard, others, adventure
        self.earlier = list(earlier)
        """What others of the cast have said in this reply. `speaker` and `text` are the next."""
        self.discarded = False
        self.first_words_at: float | None = None
        """By the monotonic clock."""
        self.doing = ""
        """What a lead with tools is about, for a quiet line under the text."""
        self.so_far = so_far
        self._buffered, self._for_browser = buffered, for_browser
        self._raw, self._settled, self._read, self._reading = "", "", 0, _UNREAD

    @property
    def text(self) -> str:
        """The sentences that are safe to show. None is, until scripts have seen the whole."""
        if self._buffered:
            return self.so_far
        sentences = self._judged().text
        sentences = without_thoughts(sentences) if self._for_browser else sentences
        return joined(self.so_far, shown_text(sentences, for_browser=self._for_browser))

    @property
    def preview(self) -> str:
        """`text`, or its first words until it has a sentence. Those may yet be taken back."""
        if (text := self.text) or self._buffered or self._for_browser or self._reading.overran:
            return text
        return first_words(self._raw, self.guard, speaker=self.speaker, others=self._others)

    @property
    def overran(self) -> bool:
        """Whether it has begun a player's line, which halts it as a player's Stop does."""
        return self.cleaned(self._raw, complete=False).overran

    def cleaned(self, raw: str, *, complete: bool) -> Cleaned:
        return clean(
            raw,
            speaker=self.speaker,
            guard=self.guard,
            others=self._others,
            complete=complete,
            inside=open_quote(self.so_far),
            panel=open_panel(self.so_far),
        )

    def _judged(self) -> Cleaned:
        if len(self._raw) > self._read * (1 + _GROWTH * (self._read > _SHORT)):
            inside = open_quote(self.so_far)
            raw = judged(inside + self._raw, self.guard, others=self._others)
            self._read = len(self._raw)
            if raw != self._settled:
                self._settled = raw
                self._reading = self.cleaned(raw[len(inside) :], complete=False)
            # Nothing after a line written for a player is kept, so do not pay for it.
            if self._reading.overran:
                self.halt.set()
        return self._reading

    def add(self, piece: str) -> None:
        self._raw += piece
        if self.first_words_at is None and piece:
            self.first_words_at = time.monotonic()
        if len(self._raw) > self._read + _LEAST_GROWTH:
            self._judged()
        self.changed.set()

    def rewrite(self, raw: str) -> bool:
        """Make this the whole text so far. Returns whether that is a change."""
        if raw == self._raw:
            return False
        if not raw.startswith(self._raw):
            self.restart()
        self.add(raw[len(self._raw) :])
        return True

    def say_doing(self, doing: str) -> None:
        if doing != self.doing:
            self.doing = doing and tr(doing)
            self.changed.set()

    def pass_to(
        self,
        *,
        speaker: str,
        picture: bytes | None,
        guard: Guard,
        others: Sequence[str],
        earlier: Sequence[Spoken],
        buffered: bool,
    ) -> bool:
        """Begin the next speaker's part, or the same one's again, unless a player has stopped."""
        if self.discarded or (self.halt.is_set() and not self.overran):
            return False
        self.speaker, self.picture, self.earlier = speaker, picture, list(earlier)
        self.guard, self._others, self._buffered = guard, others, buffered
        self.halt.clear()
        self.restart()
        return True

    def discard(self) -> None:
        """Stop, and keep nothing. The inputs are held, with no notice."""
        self.discarded = True
        self.halt.set()
        self.changed.set()

    def restart(self) -> None:
        self._raw, self._settled, self._read, self._reading = "", "", 0, _UNREAD
        self.changed.set()

    def finish(self) -> None:
        self.done.set()
        self.changed.set()


def joined(so_far: str, text: str) -> str:
    """A continuation takes up a broken sentence, or else starts a paragraph."""
    if not (so_far and text):
        return so_far or text
    if text.startswith(so_far):
        return text
    if gap := gap_after_panel(so_far, text):
        return so_far + gap + text
    ended = whole_sentences(so_far + " ") == so_far or so_far[-1] in '*"”'
    spaced = so_far[-1].isascii() and text[0] not in ",.;:!?"
    return so_far + ("\n\n" if ended else " " if spaced else "") + text


class Stage(Protocol):
    async def stream(self, place_id: PlaceId, draft: Draft) -> None:
        """Show the draft as it grows, and return once it is done. `show` is called next."""

    async def show(self, place_id: PlaceId) -> None:
        """Bring the place in line with its branch, as `engine.play.screen` describes it."""

    async def apologise(self, place_id: PlaceId, outage: Outage) -> None:
        """Say that play must wait for the database, without using it."""
