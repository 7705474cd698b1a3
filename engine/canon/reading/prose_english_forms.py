"""Joins each shorter form of an English name to the one fuller name that fits it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from engine.canon.reading.prose_english_words import HONORIFICS, parts_of
from engine.canon.reading.prose_people import Person, Roster

_WITH_FIRST_NAME = ("Sir", "Lady", "Miss", "Aunt", "Uncle", "King", "Queen", "Prince", "Princess")
# The narration never drops these.
_KEPT = frozenset(("Sir", "Lady", "Lord"))
_WOMENS = frozenset(("Mrs", "Miss", "Lady"))


def join_forms(counts: Mapping[str, int], roster: Roster) -> None:
    """`counts` has each name in the roster, and how often the text uses it."""
    forms = _Forms(counts, roster)
    short = [(name, *parts_of(name)) for name in counts]
    for name, honorific, rest in short:
        if honorific and len(rest) > 1:
            forms.join_titled_full_name(name, honorific, rest)
    for name, honorific, rest in short:
        if len(rest) == 1 and rest[0] in forms.by_first and honorific in ("", *_WITH_FIRST_NAME):
            forms.join_first_name(name, honorific, rest[0])
    for name, honorific, rest in short:
        if honorific and len(rest) == 1:
            forms.join_titled_surname(name, honorific, rest[0])
    for name, honorific, rest in short:
        if not honorific and len(rest) == 1 and len(roster.by_label[name].names) == 1:
            forms.join_surname(name)
    for person in roster.people:
        person.name = max(
            (name for name in person.names if name in counts),
            key=forms.fitness,
            default=person.name,
        )
        plain = person.name.removeprefix("Miss ")
        is_full = len(parts_of(person.name)[1]) > 1
        if roster.by_label.get(plain, person if is_full else None) is person:
            if plain not in person.names:
                roster.call(person, plain)
            person.name = plain


class _Forms:
    def __init__(self, counts: Mapping[str, int], roster: Roster) -> None:
        self.counts, self.roster = counts, roster
        self.by_first: dict[str, list[str]] = defaultdict(list)
        self.by_last: dict[str, list[str]] = defaultdict(list)
        self.titles: dict[str, set[str]] = defaultdict(set)
        """The honorifics that each surname is used with."""
        for name in counts:
            honorific, rest = parts_of(name)
            if len(rest) > 1:
                self.by_first[rest[0]].append(name)
            if len(rest) > 1 or honorific:
                self.by_last[rest[-1]].append(name)
                self.titles[rest[-1]].add(honorific)

    def fitness(self, name: str) -> tuple[bool, bool, int]:
        """As the name to show."""
        honorific, rest = parts_of(name)
        is_full = len(rest) > 1 and (self.counts[name] > 1 or honorific != "Mr")
        return is_full, (honorific in _KEPT or not honorific) == is_full, self.counts[name]

    def join_titled_full_name(self, name: str, honorific: str, rest: list[str]) -> None:
        plain = " ".join(rest)
        if plain in self.counts:
            # "Mrs. John Reed" is John Reed's wife.
            has_husband = "Mr" in self.titles[rest[-1]] and self._gender(plain) != "female"
            if honorific != "Mrs" or not has_husband:
                self._join(name, [plain])

    def join_first_name(self, name: str, honorific: str, first: str) -> None:
        fuller = self.by_first[first]
        if honorific:
            self._join(name, [each for each in fuller if parts_of(each)[0] == honorific] or fuller)
        else:
            fuller = [each for each in fuller if parts_of(each)[0] not in _KEPT]
            as_surname = [
                each for each in self.by_last[name] if parts_of(each)[0] not in _WITH_FIRST_NAME
            ]
            self._join(name, fuller + as_surname if fuller else [])

    def join_titled_surname(self, name: str, honorific: str, surname: str) -> None:
        full = [each for each in self.by_last[surname] if len(parts_of(each)[1]) > 1]
        women = self.titles[surname] & _WOMENS
        if honorific in _WOMENS:
            # Among the women of a family, only the title tells which.
            full = [each for each in full if self._gender(each) != "male"]
            shown = any(parts_of(each)[0] == honorific for each in full)
            is_only = len(women) == 1 and all(self._gender(each) == "female" for each in full)
            self._join(name, full if shown or is_only else [])
        elif women and HONORIFICS[honorific] == "male":
            self._join(name, [each for each in full if self._gender(each) == "male"])
        else:
            self._join(name, full)

    def join_surname(self, name: str) -> None:
        """A bare surname is a man's, where his wife and daughters have theirs with a title."""
        is_woman = self._gender(name) == "female"
        family = [
            each for each in self.by_last[name] if (self._gender(each) == "female") == is_woman
        ]
        uses: Counter[Person] = Counter()
        for each in family:
            uses[self.roster.by_label[each]] += self.counts[each]
        family = [each for each in family if 10 * uses[self.roster.by_label[each]] > uses.total()]
        self._join(name, family)
        if len({self.roster.by_label[each] for each in family}) > 1:
            self.roster.drop(name)
            self.roster.shared[name] = family
        elif not family and self.titles[name] == {"Miss"} and self._gender(name) != "male":
            self._join(name, self.by_last[name])
        elif not family and self.by_last[name] and self.counts[name] < 5:
            self.roster.drop(name)

    def _gender(self, name: str) -> str:
        return self.roster.by_label[name].gender

    def _join(self, name: str, fuller: Sequence[str]) -> None:
        person = self.roster.by_label[name]
        others = {self.roster.by_label[each] for each in fuller}
        fits = [other for other in others if _agree(person, other)]
        if len(fits) == 1:
            self.roster.join(fits[0], person)


def _agree(one: Person, two: Person) -> bool:
    if one.gender and two.gender and one.gender != two.gender:
        return False
    titles = [{parts_of(text)[0] for text in each.names} - {""} for each in (one, two)]
    return not all(titles) or bool(titles[0] & titles[1])
