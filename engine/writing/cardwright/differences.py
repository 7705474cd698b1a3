"""What a patch changes, part by part, for a person to read before it is saved."""

from dataclasses import dataclass

from engine.locales import commas, tr
from engine.lore.book import LoreEntry
from engine.prompt.sentences import pieces
from engine.writing.cardwright.sheet import GREETINGS, LABELS, Patch, as_text, lore_label
from engine.writing.diffs import Hunk, hunks

# A text this short is shown whole.
_SHORT = 300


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
        old, at = pieces(self.before), 0
        sides: tuple[list[str], list[str]] = ([], [])
        for hunk in [*hunks(old, pieces(self.after)), Hunk(len(old), len(old), ())]:
            for side, stretch in zip(sides, (old[hunk.start : hunk.end], hunk.new), strict=True):
                side += ["…" * (hunk.start > at), "".join(stretch).strip()]
            at = hunk.end
        return " ".join(filter(None, sides[0])), " ".join(filter(None, sides[1]))


def differences(patch: Patch) -> list[Difference]:
    found = []
    for name in (name for name in LABELS if name in patch.fields):
        before, after = patch.fields[name]
        if name != GREETINGS:
            found.append(Difference(tr(LABELS[name]), as_text(name, before), as_text(name, after)))
            continue
        gone = [text for text in before if text not in after]
        for at, text in enumerate(after, 1):
            if text not in before:
                found.append(
                    Difference(
                        tr("Alternate greeting {at}", at=at), gone.pop(0) if gone else "", text
                    )
                )
        found += [Difference(tr("Alternate greeting"), text, "") for text in gone]
    for change in patch.lore.values():
        if entry := change.after or change.before:
            titled = bool(change.before and change.before.title != entry.title)
            old, new = (_written(one, titled=titled) for one in (change.before, change.after))
            found.append(Difference(lore_label(entry), old, new, is_lore=True))
    return found


def _written(entry: LoreEntry | None, *, titled: bool) -> str:
    if entry is None:
        return ""
    keys = (
        tr("Always in the prompt")
        if entry.constant
        else tr("Keys: {items}", items=commas(entry.keys))
    )
    return "\n".join(
        (*([tr("Title: {title}", title=entry.title)] if titled else []), keys, entry.content)
    )
