"""The names by which a reply may call those at the table."""

import re
from collections.abc import Iterator, Sequence

from engine.prompt.agency_chinese import simplified
from engine.prompt.agency_english_verbs import word_set
from engine.prompt.agency_moves import FIRST_NAME, MARKS, SPEAKER, YOU

_MOST_NAMES = 2_000
_TITLES = word_set(
    "the a an sir lady lord dame captain doctor dr mr mrs ms miss old young little big king queen"
    " prince princess master father mother brother sister not just your my you he she it"
)
_NUMBER = re.compile(r" \(\d+\)\Z")
_TAG = re.compile(r"</?[a-z][\w-]{0,40}(?: [^<>]{0,200})?>")
_PRIVATE = re.compile(f"[{MARKS}]")
_LABELLED = re.compile(r"^(\**)([a-z][\w ]{0,40})(?=\**[:：])")


class Names:
    """Gives each a mark of one character, so that the grammars need know none of them."""

    def __init__(
        self,
        players: Sequence[str],
        *,
        speaker: str = "",
        others: Sequence[str] = (),
        free: Sequence[str] = (),
    ) -> None:
        """The speaker and those who are `free` may be written for, and share one mark."""
        self._players, self._you = frozenset(players), bool(players) and not free
        guarded = [*players, *others][:_MOST_NAMES]
        self.by_mark = {chr(FIRST_NAME + at): name for at, name in enumerate(guarded)}
        everyone = [*self.by_mark.items(), *((SPEAKER, name) for name in (*free, speaker))]
        # The later holds: a whole name over a short one, and the speaker's over any other.
        self._marks = {short: mark for mark, name in everyone for short in _short_forms(name)}
        self._marks |= {name: mark for mark, name in everyone if name}
        self._marks = {simplified(name): mark for name, mark in self._marks.items()}
        self._lowered = {name.lower(): mark for name, mark in self._marks.items()}
        either = "|".join(map(re.escape, sorted(self._marks, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<![A-Za-z\d])(?:{either or '(?!)'})(?![A-Za-z\d])")

    def is_player(self, mark: str) -> bool:
        """Whether it stands for a player who is guarded. "You" is one who is free, if any is."""
        return self._you if mark == YOU else self.by_mark.get(mark) in self._players

    def names_a_player(self, text: str) -> bool:
        return any(
            self.is_player(self._marks[name]) for name in self._pattern.findall(simplified(text))
        )

    def marked(self, line: str) -> str:
        """Without HTML, and as long as the line, so that positions in one hold in the other."""
        line = _LABELLED.sub(self._label_marked, simplified(_PRIVATE.sub(" ", line)))
        line = self._pattern.sub(lambda name: self._marks[name[0]].ljust(len(name[0])), line)
        return _TAG.sub(lambda tag: " " * len(tag[0]), line).replace("_", "*")

    def _label_marked(self, found: re.Match[str]) -> str:
        """Only in a label is "will" sure to be Will."""
        return found[1] + self._lowered.get(found[2], found[2]).ljust(len(found[2]))


def _short_forms(name: str) -> Iterator[str]:
    """ "mara_quill 🌙" is also Mara, and 林小满 is also 小满."""
    name = _NUMBER.sub("", name)
    words = re.findall(r"[^\W\d_]+(?:['’-][^\W\d_]+)*", name)
    given = next((word for word in words if word.lower() not in _TITLES), "")
    for form in (name, " ".join(words), given):
        if len(form) > 1 and form.lower() not in _TITLES:
            yield from (form[0].upper() + form[1:], form.title(), form.upper())
    if re.fullmatch("[\u3400-\u9fff]{3,4}", given):
        yield given[-2:]
