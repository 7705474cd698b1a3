"""The people found in prose, as their names are gathered and joined."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from engine.canon.reading.prose_layout import Paragraph
from engine.canon.work import Gender, Name, NameKind, Someone, Standing
from engine.names import name_key


@dataclass(eq=False, slots=True)
class Person:
    name: str
    names: dict[str, Name] = field(default_factory=dict)
    gender: Gender = ""
    standing: Standing = "named"


@dataclass(frozen=True, slots=True)
class Mention:
    """A place in a paragraph's text that means this person."""

    start: int
    end: int
    label: str
    person: Person
    speaks: bool = False
    there: bool = True
    """False for someone who is only spoken, heard or thought of."""


Read = Sequence[tuple[Paragraph, Sequence[Mention]]]


class Roster:
    """Keeps each label to one person."""

    def __init__(self) -> None:
        self.by_label: dict[str, Person] = {}
        self.shared: dict[str, list[str]] = {}
        """A surname that is no label, and the labels of those whom it may mean."""
        self.notes: list[str] = []

    @property
    def people(self) -> list[Person]:
        return list(dict.fromkeys(self.by_label.values()))

    def add(self, name: str) -> Person:
        """The person with this label, who is new if there is none."""
        if name not in self.by_label:
            self.call(Person(name), name)
        return self.by_label[name]

    def call(
        self,
        person: Person,
        text: str,
        kind: NameKind = "name",
        *,
        is_label: bool = True,
        since: tuple[str, int] | None = None,
    ) -> None:
        """Give them a name. It stays the label of whoever had it first."""
        is_label = is_label and self.by_label.setdefault(text, person) is person
        if is_label or text not in person.names:
            person.names[text] = Name(text, kind, is_label, since=since)

    def claim(
        self,
        person: Person,
        text: str,
        kind: NameKind,
        *,
        is_label: bool = True,
        since: tuple[str, int] | None = None,
    ) -> None:
        """Give them a name that the text shows to be theirs, and whoever went by it is them."""
        holder = self.by_label.get(text)
        if is_label and holder and holder.name == text:
            self.join(person, holder)
        if text != person.name:
            self.call(person, text, kind, is_label=is_label, since=since)

    def drop(self, label: str) -> None:
        """Forget someone who has this name and no other."""
        if label in self.by_label and len(self.by_label[label].names) == 1:
            del self.by_label[label]

    def join(self, kept: Person, other: Person) -> None:
        if kept is other:
            return
        for text, name in other.names.items():
            if name.is_label:
                self.by_label[text] = kept
            if name.is_label or text not in kept.names:
                kept.names[text] = name
        kept.gender = kept.gender or other.gender


def with_known(found: Iterable[Person], known: Sequence[Someone]) -> tuple[Someone, ...]:
    """Everyone, once. Someone found who has a label of exactly one known person is that person."""
    people = list(known)
    owners = {
        name_key(name.text): at
        for at, someone in enumerate(known)
        for name in someone.names
        if name.is_label
    }
    for person in found:
        labels = [name_key(name.text) for name in person.names.values() if name.is_label]
        same = {owners[key] for key in labels if key in owners}
        if len(same) == 1:
            at = same.pop()
            had = {name.text for name in people[at].names if name.is_label}
            new = {text: name for text, name in person.names.items() if text not in had}
            old = [name for name in people[at].names if name.text not in new]
            gender = people[at].gender or person.gender
            people[at] = replace(people[at], names=(*old, *new.values()), gender=gender)
        else:
            at = len(people)
            names = tuple(
                replace(name, is_label=False) if name_key(text) in owners else name
                for text, name in person.names.items()
            )
            if not any(name.is_label for name in names):
                continue
            people.append(Someone(person.name, names, person.standing, gender=person.gender))
        owners |= {key: at for key in labels if key not in owners}
    return tuple(people)
