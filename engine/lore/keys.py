"""Telling plain keys from regexes, and finding the plain ones."""

import re
from collections import defaultdict
from collections.abc import Iterable

from engine.lore.patterns import is_pattern, run_patterns
from engine.lore.words import Word, WordFinder

_TAVERN_PATTERN = re.compile(r"/(?:[^/]|(?<=\\)/)+/[gimsuy]*")


class Keys:
    """A set of keys, each given as it is written and as it is to be matched."""

    def __init__(self, keys: Iterable[tuple[Word, str]], *, exact: bool) -> None:
        spelled = dict(keys)
        self.patterns = {key: text for key, text in spelled.items() if is_pattern(text)}
        if exact and self.patterns:
            # SillyTavern looks for the text of a key that it cannot compile.
            invalid = run_patterns(set(self.patterns.values()), []).invalid
            self.patterns = {
                key: text
                for key, text in self.patterns.items()
                if text not in invalid and _TAVERN_PATTERN.fullmatch(text)
            }
        self._written: dict[Word, list[Word]] = defaultdict(list)
        for key, text in spelled.items():
            if key not in self.patterns:
                self._written[key if text == key.text else key._replace(text=text)].append(key)
        self._finder = WordFinder(self._written, exact=exact)

    def words_in(self, text: str, deadline: float) -> list[Word]:
        return [key for word in self._finder.find(text, deadline) for key in self._written[word]]
