"""What is about to be forgotten, while its text is still at hand."""

from collections.abc import Iterable, Sequence

from engine.names import name_key
from engine.prompt.sentences import pieces
from engine.prompt.traces import REPEATS, Trace, covers, marks, telling, term_set, tombstone_of
from engine.search.terms import terms, words

_HINT_LENGTH = 3


class Target:
    """Tells which of the story's own sentences are to be struck."""

    def __init__(
        self, asked: str, sentences: Sequence[str], *, instead: str = "", names: Sequence[str] = ()
    ) -> None:
        self._phrase, self._words = name_key(asked), term_set(asked)
        self._wordings = set(map(name_key, sentences))
        self._sentences = [telling(one, names) for one in sentences]
        # How each term begins as it is spelled here, since "bought" has the term "buy".
        spelled = words(" ".join([asked, *sentences]))
        self._hints = {(term, word[:_HINT_LENGTH]) for word in spelled for term in terms(word)[:1]}
        self._hints |= {(term, term[:_HINT_LENGTH]) for term in self._words.union(*self._sentences)}
        self._trace = Trace(
            tombstone_of(words=asked, sentences=sentences, instead=instead, names=names)
        )

    def may_be_in(self, text: str) -> bool:
        """Far quicker than looking at each sentence, and rules most of a chat out."""
        text = name_key(text)
        if any(one and one in text for one in (self._phrase, *self._wordings)):
            return True
        hinted = {term for term, hint in self._hints if hint in text}
        if self._words and self._words <= hinted:
            return True
        return any(covers(marks(hinted), marks(one), REPEATS) for one in self._sentences)

    def is_repeated_by(self, sentence: str) -> bool:
        return name_key(sentence) in self._wordings or self._trace.is_repeated_by(sentence)

    def repeats_in(self, texts: Iterable[str | None]) -> tuple[str, ...]:
        likely = (text for text in texts if text and self.may_be_in(text))
        sentences = (one.strip() for text in likely for one in pieces(text))
        return tuple(dict.fromkeys(filter(self.is_repeated_by, sentences)))
