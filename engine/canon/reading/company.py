"""Who is who in one script: which cue and which entry of its cast list are one person."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from engine.canon.reading.draft import Draft, Entry
from engine.canon.reading.introductions import introductions
from engine.canon.reading.standing import is_everyone, standing_of
from engine.canon.reading.words import (
    HONORIFICS,
    PARTICLES,
    RANKS,
    SOVEREIGNS,
    WIVES_AND_DAUGHTERS,
    WORD,
    is_han,
    singular,
    words_of,
)
from engine.names import name_key

_ENTERING = re.compile(r"\b(?:[A-Z][^\W\d_]{2,})(?: [A-Z][^\W\d_]{2,})?")
_MAX_MATCHED = 300


@dataclass(slots=True, eq=False)
class Figure:
    label: str
    """The one that records carry."""
    cues: list[str] = field(default_factory=list)
    """Its other cues, and the labels that the cast list gives it."""
    entry: Entry | None = None
    """Only if that is about this one person."""
    group: Entry | None = None
    introduction: Entry | None = None
    """What a screenplay's action first says of them."""
    is_extra: bool = False
    """Whether the layout shows a role, by leaving it out of the capitals that names have."""


class Company:
    def __init__(self, draft: Draft, cast: Sequence[Entry]) -> None:
        self.figures: list[Figure] = []
        self.doubts: list[str] = []
        self._by_key: dict[str, Figure] = {}
        uses = Counter(
            cue for scene in draft.scenes for step in scene.steps for cue in step.speakers
        )
        cues = [cue for cue, _ in uses.most_common() if not is_everyone(cue)]
        self._spelled = {_key(cue): cue for cue in reversed(cues)}
        listed = self._list(cast)
        # Some editions give a name in full at its first speech, and short from then on.
        listed += [
            figure
            for figure in self.figures
            if figure.entry and not figure.cues and 0 < uses[figure.label] < 12
            if is_personal(figure.entry) and PARTICLES.isdisjoint(words_of(figure.label))
            if not is_han(figure.label) and words_of(figure.label)[0] not in ("young", "old")
        ]
        loose = [cue for cue in cues if _key(cue) not in self._by_key]
        if listed:
            self._match(loose[:_MAX_MATCHED], listed, uses)
        if draft.abbreviates and draft.form == "play":
            self._expand([c for c in loose[:_MAX_MATCHED] if _key(c) not in self._by_key], draft)
        for cue in loose:
            if _key(cue) not in self._by_key:
                self._add(Figure(cue), cue)
        if sum(uses[cue] for cue in cues if cue.isupper()) > max(uses.total() * 0.7, 20):
            for figure in self.figures:
                figure.is_extra = not figure.entry and figure.label.istitle()
        if draft.form == "screenplay":
            unlisted = {figure.label: figure for figure in self.figures if not figure.entry}
            for label, entry in introductions(draft, [f.label for f in self.figures]).items():
                if label in unlisted:
                    unlisted[label].introduction = entry
        self._by_cue = {cue: self._by_key.get(_key(cue)) for cue in uses}

    def speaking(self, cues: Iterable[str]) -> tuple[str, ...]:
        return tuple(figure.label for cue in cues if (figure := self._by_cue[cue]))

    def _add(self, figure: Figure, *names: str) -> Figure:
        self.figures.append(figure)
        for name in names:
            self._by_key.setdefault(_key(name), figure)
        return figure

    def _list(self, cast: Sequence[Entry]) -> list[Figure]:
        """Makes figures of the entries, and returns those that no cue is known for."""
        namesakes = Counter(_key(entry.name) for entry in cast if not entry.labels)
        silent = []
        for entry in cast:
            labels = [label for label in entry.labels if _key(label) not in self._by_key]
            if _is_group(entry) and (labels or _key(entry.name) not in self._spelled):
                for label in labels:
                    self._add(Figure(self._spelled.get(_key(label), label), group=entry), label)
                continue
            key = _key(entry.name)
            is_taken = key in self._by_key or bool(labels and namesakes[key])
            if is_taken and not labels:
                if standing_of(entry.name) == "named":
                    self.doubts.append(entry.name)
                continue
            names = labels if is_taken else [*labels, entry.name]
            spoken = [self._spelled[_key(name)] for name in names if _key(name) in self._spelled]
            label = (spoken or labels or [re.sub(r"(?i)\Aan? ", "", entry.name)])[0]
            figure = Figure(label, list(labels), entry)
            self._add(figure, *names)
            self._keep_role_apart(figure)
            if not spoken:
                silent.append(figure)
        return silent

    def _keep_role_apart(self, figure: Figure) -> None:
        """Another file's "Prince" is somebody else, so records carry this one's own name."""
        entry = figure.entry
        if entry and standing_of(figure.label) != "named" and is_personal(entry):
            figure.cues.append(figure.label)
            figure.label = entry.name

    def _match(self, cues: list[str], listed: list[Figure], uses: Counter[str]) -> None:
        """Gives each cue the one entry that it can be. Each match may leave another only one."""
        fits = {
            cue: [
                f
                for f in listed
                if f.entry and uses[f.label] * 4 < uses[cue] and _fits(cue, f.entry)
            ]
            for cue in cues
        }
        taken: set[Figure] = set()
        for _ in range(3):
            for cue in sorted(cues, key=lambda cue: -len(words_of(cue))):
                free = [figure for figure in fits[cue] if figure not in taken]
                if len(free) == 1 and _key(cue) not in self._by_key:
                    figure = self._by_key[_key(cue)] = free[0]
                    taken.add(figure)
                    if is_han(cue) and len(cue) == 1:
                        continue
                    figure.label = cue
                    self._keep_role_apart(figure)

    def _expand(self, cues: list[str], draft: Draft) -> None:
        """Reads "Ben." as the one name in the cast list or the entrances that starts so."""
        entering = {
            name: None
            for scene in draft.scenes
            for step in scene.steps
            if step.is_direction and "nter " in step.text
            for name in _ENTERING.findall(step.text.partition("nter ")[2])
        }
        # A cue that a direction uses too is a whole name.
        whole = {
            word
            for scene in draft.scenes
            for step in scene.steps
            if step.is_direction
            for word in WORD.findall(step.text.lower())
        }
        starts: defaultdict[str, list[tuple[tuple[str, ...], str]]] = defaultdict(list)
        for name in [*(figure.label for figure in self.figures), *list(entering)[:_MAX_MATCHED]]:
            words = words_of(name)
            is_titled = len(words) > 1 and words[0] in HONORIFICS - WIVES_AND_DAUGHTERS
            for way in (words, words[1:]) if is_titled else (words,):
                if way:
                    starts[way[0][0]].append((way, name))
        for cue in cues:
            short = words_of(cue)
            if not short or whole.issuperset(short) or standing_of(cue) != "named":
                continue
            names = {
                self._by_key.get(_key(name)) or _key(name): name
                for words, name in starts[short[0][0]]
                if len(words) >= len(short) and all(map(str.startswith, words, short))
            }
            listed = [found for found in names if isinstance(found, Figure)]
            if len(listed or names) != 1:
                continue
            name = names[listed[0]] if listed else next(iter(names.values()))
            # A name that has speeches of its own is not also cut short: Ann is not Anna.
            if _key(name) not in self._spelled:
                figure = listed[0] if listed else self._add(Figure(name), name)
                self._by_key[_key(cue)] = figure


def is_personal(entry: Entry) -> bool:
    """Whether it gives a name, as "Ghost of X's Father" and "An old man" do not."""
    words = words_of(entry.name)
    is_described = entry.name.lower().startswith(("a ", "an ")) or words[:2] == ("ghost", "of")
    return not is_described and standing_of(entry.name) == "named"


def _key(name: str) -> str:
    is_word = standing_of(name) not in ("unknown", "player") and "(" not in name
    return " ".join(words_of(name)) if is_word else name_key(name)


def _is_group(entry: Entry) -> bool:
    words = words_of(entry.name)
    if len(entry.labels) > 1 and not is_personal(entry):
        return True
    if is_han(entry.name):
        return entry.name.endswith(("若干", "数人", "等", "们"))
    head = words[words.index("of") - 1] if "of" in words[1:] else words[-1]
    is_plural = singular(head) != head
    return is_plural and (standing_of(head) != "named" or words[0] in ("two", "three", "other"))


def _fits(cue: str, entry: Entry) -> bool:
    if cue.endswith((")", "）")):
        return False
    if is_han(cue):
        return cue in entry.name and (standing_of(cue) == "named" or not is_personal(entry))
    words, name = words_of(cue), words_of(entry.name)
    if not words or not name:
        return False
    if standing_of(cue) != "named" and is_personal(entry):
        described = words_of(entry.description)[:1]
        return len(words) == 1 and words[0] in SOVEREIGNS and words in (name[:1], described)
    if words[0] in RANKS and len(words) > 1 and name[0] not in HONORIFICS:
        words = words[1:]
    if set(words) <= HONORIFICS or (name[0] in ("young", "old") and name[0] != words[0]):
        return False
    if name[0] in WIVES_AND_DAUGHTERS and words == name[-1:]:
        return False
    return set(words) <= set(name) and ("s" not in name or words[0] == name[0] == "ghost")
