"""A card and its lore as named parts, with the changes that are not yet saved laid over them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import BaseModel

from engine.cards.revising import Value
from engine.files import one_line
from engine.locales import tr, tr_later
from engine.lore.book import LoreEntry, split_keys
from engine.names import checked_name, shorten

LABELS = {
    "name": tr_later("Name"),
    "description": tr_later("Description"),
    "personality": tr_later("Personality"),
    "scenario": tr_later("Scenario"),
    "first_mes": tr_later("First message"),
    "alternate_greetings": tr_later("Alternate greetings"),
    "mes_example": tr_later("Example dialogue"),
    "creator_notes": tr_later("Creator's notes"),
    "tags": tr_later("Tags"),
    "nickname": tr_later("Nickname"),
    "system_prompt": tr_later("System prompt"),
    "post_history_instructions": tr_later("Post-history instructions"),
    "depth_prompt": tr_later("Character's note"),
}
GREETINGS = "alternate_greetings"
NEW_GREETING, NEW_LORE = "greeting.new", "lore.new"


class LoreChange(BaseModel):
    before: LoreEntry | None = None
    after: LoreEntry | None = None


class Patch(BaseModel):
    fields: dict[str, tuple[Value, Value]] = {}
    """Each as it was and as it is to be."""
    lore: dict[int, LoreChange] = {}
    """By the stored entry's id. New entries count down from -1."""

    def __bool__(self) -> bool:
        return bool(self.fields or self.lore)


@dataclass(frozen=True, slots=True)
class Part:
    key: str
    """A field's name, "greeting.N" or "lore.ID"."""
    label: str
    text: str
    entry: LoreEntry | None = None

    @property
    def is_lore(self) -> bool:
        return self.key.startswith("lore.")

    @property
    def is_greeting(self) -> bool:
        return self.key == "first_mes" or self.key.startswith("greeting.")


@dataclass(slots=True)
class Sheet:
    patch: Patch
    stored_fields: Mapping[str, Value] = field(default_factory=dict)
    stored_lore: Mapping[int, LoreEntry] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return str(self.value("name"))

    @property
    def speaker(self) -> str:
        return str(self.value("nickname")) or self.name

    @property
    def entries(self) -> dict[int, LoreEntry]:
        changed = {number: change.after for number, change in self.patch.lore.items()}
        return {number: one for number, one in {**self.stored_lore, **changed}.items() if one}

    def value(self, name: str) -> Value:
        return self.patch.fields[name][1] if name in self.patch.fields else self._stored(name)

    def parts(self) -> list[Part]:
        """With a blank greeting and a blank entry, for adding one."""
        found = []
        for name, label in LABELS.items():
            if name == GREETINGS:
                found += [
                    Part(f"greeting.{at}", tr("Alternate greeting {at}", at=at + 1), text)
                    for at, text in enumerate(self.value(name))
                ]
            else:
                found.append(Part(name, tr(label), as_text(name, self.value(name))))
        found += [
            Part(NEW_GREETING, tr("New greeting"), ""),
            Part(NEW_LORE, tr("New lore entry"), ""),
        ]
        return found + [
            Part(f"lore.{number}", lore_label(entry), entry.content, entry)
            for number, entry in self.entries.items()
        ]

    def put(self, key: str, text: str) -> None:
        """For any part but lore. An alternate greeting with no text is removed."""
        text = text.strip()
        if key.startswith("greeting."):
            greetings = list(self.value(GREETINGS))
            at = len(greetings) if key == NEW_GREETING else int(key.partition(".")[2])
            greetings[at : at + 1] = [text] if text else []
            self._set(GREETINGS, tuple(greetings))
        elif key == "name":
            self._set(key, checked_name(text, of="card"))
        else:
            self._set(key, split_keys(text) if key == "tags" else text)

    def put_entry(self, key: str, entry: LoreEntry | None) -> None:
        changes = self.patch.lore
        number = min((0, *changes)) - 1 if key == NEW_LORE else int(key.partition(".")[2])
        before = changes[number].before if number in changes else self.stored_lore.get(number)
        changes[number] = LoreChange(before=before, after=entry)
        if entry == before:
            del changes[number]

    def catch_up(self) -> list[str]:
        """Rest the patch on the card as it is now. Returns the parts that both have changed."""
        clashes = []
        for name, (before, after) in list(self.patch.fields.items()):
            if before != self._stored(name):
                clashes.append(tr(LABELS[name]))
                del self.patch.fields[name]
                self._set(name, after)
        for number, change in list(self.patch.lore.items()):
            if change.before and number not in self.stored_lore:
                # An entry that is edited gets a new id.
                label = change.before.label
                free = (n for n in self.stored_lore if n not in self.patch.lore)
                heir = next((n for n in free if self.stored_lore[n].label == label), None)
                clashes.append(lore_label(change.before))
                del self.patch.lore[number]
                self.put_entry(NEW_LORE if heir is None else f"lore.{heir}", change.after)
        return clashes

    def _stored(self, name: str) -> Value:
        return self.stored_fields.get(name, () if name in (GREETINGS, "tags") else "")

    def _set(self, name: str, value: Value) -> None:
        before = self.patch.fields[name][0] if name in self.patch.fields else self._stored(name)
        self.patch.fields[name] = (before, value)
        if value == before:
            del self.patch.fields[name]


def as_text(name: str, value: Value) -> str:
    return value if isinstance(value, str) else (", " if name == "tags" else "\n\n").join(value)


def lore_label(entry: LoreEntry) -> str:
    return tr("Lore: {label}", label=shorten(one_line(entry.label), 60))
