"""Names that look like one person's. They are only ever suggested to an admin."""

import difflib
from collections.abc import Iterator

from engine.canon.names import Names
from engine.canon.reading.prose_chinese_words import surname_of
from engine.canon.reading.words import WIVES_AND_DAUGHTERS, WORD
from engine.locales import tr
from engine.names import name_key

_MOST_LIKELY, _MOST_MERGES = 3, 4
_CLOSE = 0.8
_LONGEST_WORDS = 12


def likely_names(names: Names, name: str) -> list[str]:
    """Whom a card may be that is no one by its own name."""
    key = name_key(name)
    own = [one for one in names.by_key if not names.is_title(one)]
    parts = {spot.key for spot in names.spots(name)}
    alike = [one for one in own if one in parts or key in _ends(one)]
    keys = alike or difflib.get_close_matches(key, own, cutoff=_CLOSE)
    found = dict.fromkeys(person for one in keys for person in names.called(one))
    return [names.distinct(person) for person in found if person.is_named][:_MOST_LIKELY]


def merge_notes(names: Names) -> list[str]:
    """Of two people, when one's label is the other's with something before or after it."""
    labels = {
        alias.key: person
        for person in names.people.values()
        for alias in person.aliases
        if alias.is_label and person.is_named
    }
    pairs = {
        frozenset((person, other)): (person, other)
        for key, person in labels.items()
        for end in _ends(key)
        if (other := labels.get(end)) and other is not person
        if key.split()[0].rstrip(".") not in WIVES_AND_DAUGHTERS
        if {person.gender, other.gender} != {"female", "male"}
        if not surname_of(key)[1:].startswith(end[0])
    }
    notes = [
        tr(
            "“{person}” and “{other}” were read as two people. If they are one, `/admin canon"
            " merge` the first into the second.",
            person=names.distinct(person),
            other=names.distinct(other),
        )
        for person, other in list(pairs.values())[:_MOST_MERGES]
    ]
    if more := len(pairs) - len(notes):
        notes[-1] += tr(" Pairs like these that are not shown: {more:,}.", more=more)
    return notes


def _ends(key: str) -> Iterator[str]:
    """Each run of whole words that it opens or closes with. One character is no name."""
    words = list(WORD.finditer(key.replace("-", " ")))[:_LONGEST_WORDS]
    for word in words:
        for end in (key[: word.end()], key[word.start() :]):
            if end != key and end[1:]:
                yield end
