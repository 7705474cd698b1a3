"""What the prompt already holds, so that recall pays for nothing twice."""

import re
from collections.abc import Iterable

from engine.prompt.offers import Moment
from engine.prompt.transcript import prose_of
from engine.search.terms import terms, unspaced
from engine.settlement.answers import sentences

# A note that holds this share of a sentence's terms says the same in other words.
_SAME = 0.8
_NOTES = ("recalled", "earlier", "memory", "pinned")
_NO_LETTERS = re.compile(r"\A\W+|\W+\Z")


class Context:
    def __init__(self, moment: Moment, also: Iterable[str] = ()) -> None:
        """`also` are texts that count as the story's."""
        said = [
            text
            for turn in moment.history
            for text in (*(one.text for one in turn.inputs), prose_of(turn.reply))
        ]
        # With a preset, only the last few messages are known here.
        said += moment.earlier
        self._story = "\n".join([*said, *also]).casefold()
        self._notes = [one.text.casefold() for one in moment.told if one.kind in _NOTES]

    def add(self, note: str) -> None:
        self._notes.append(note.casefold())

    def mentions(self, stem: str) -> bool:
        """Whether the story that is in sight has a word that begins so."""
        # Looking behind only after the word has been found lets the scan skip ahead.
        whole = "" if unspaced(stem) else rf"(?<!\w.{{{len(stem)}}})"
        return re.search(re.escape(stem) + whole, self._story) is not None

    def holds(self, text: str, matched: Iterable[str]) -> bool:
        """Whether it has every sentence of the text that the search found it for."""
        wanted = {term for word in matched for term in (word, *terms(word))}
        parts = sentences(text)
        telling = [one for one in parts if not wanted.isdisjoint(terms(one))] or parts
        return all(map(self._holds_sentence, telling))

    def _holds_sentence(self, sentence: str) -> bool:
        words = _NO_LETTERS.sub("", sentence).casefold()
        if any(words in text for text in (self._story, *self._notes)):
            return True
        own = set(terms(sentence))
        # Stemming every note would cost more than the search did.
        longest = max(own, key=lambda term: (len(term), term), default="")[:-1]
        return any(
            len(own.intersection(terms(other))) >= _SAME * len(own) > 0
            for note in self._notes
            if longest in note
            for line in note.splitlines()
            for other in sentences(line)
            if longest in other
        )
