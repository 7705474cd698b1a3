"""What a patch changes, part by part, for a person to read before it is saved."""

import difflib
from dataclasses import dataclass

from engine.lore.book import LoreEntry
from engine.prompt.sentences import pieces
from engine.writing.cardwright.sheet import GREETINGS, LABELS, Patch, as_text, lore_label

# A text this short is shown whole.
_SHORT = 300
# Matching is quadratic, so past this many sentences a change is shown as one stretch.
_MOST_MATCHED = 400


@dataclass(frozen=True, slots=True)
class Difference:
    label: str
    before: str
    after: str
    is_lore: bool = False

    def excerpts(self) -> tuple[str, str]:
        """The sentences that differ, with "…" for those that do not."""
        if max(len(self.before), len(self.after)) <= _SHORT or not (self.before and self.after):
            return self.before, self.after
        old, new = pieces(self.before), pieces(self.after)
        sides: tuple[list[str], list[str]] = ([], [])
        for same, *stretches in _stretches(old, new):
            for side, stretch in zip(sides, stretches, strict=True):
                side.append("…" if same else "".join(stretch).strip())
        return " ".join(filter(None, sides[0])), " ".join(filter(None, sides[1]))


def differences(patch: Patch) -> list[Difference]:
    found = []
    for name in (name for name in LABELS if name in patch.fields):
        before, after = patch.fields[name]
        if name != GREETINGS:
            found.append(Difference(LABELS[name], as_text(name, before), as_text(name, after)))
            continue
        gone = [text for text in before if text not in after]
        for at, text in enumerate(after, 1):
            if text not in before:
                found.append(
                    Difference(f"Alternate greeting {at}", gone.pop(0) if gone else "", text)
                )
        found += [Difference("Alternate greeting", text, "") for text in gone]
    for change in patch.lore.values():
        if entry := change.after or change.before:
            titled = bool(change.before and change.before.title != entry.title)
            old, new = (_written(one, titled=titled) for one in (change.before, change.after))
            found.append(Difference(lore_label(entry), old, new, is_lore=True))
    return found


def _written(entry: LoreEntry | None, *, titled: bool) -> str:
    if entry is None:
        return ""
    keys = "Always in the prompt" if entry.constant else f"Keys: {', '.join(entry.keys)}"
    return "\n".join((*([f"Title: {entry.title}"] if titled else []), keys, entry.content))


def _stretches(old: list[str], new: list[str]) -> list[tuple[bool, list[str], list[str]]]:
    shortest = min(len(old), len(new))
    start = next((at for at in range(shortest) if old[at] != new[at]), shortest)
    end = next((at for at in range(shortest - start) if old[~at] != new[~at]), shortest - start)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    middle = [(False, old, new)]
    if max(len(old), len(new)) <= _MOST_MATCHED:
        steps = difflib.SequenceMatcher(None, old, new).get_opcodes()
        middle = [(kind == "equal", old[a:b], new[c:d]) for kind, a, b, c, d in steps]
    same: list[tuple[bool, list[str], list[str]]] = [(True, [], [])]
    return same * bool(start) + middle + same * bool(end)
