"""What a draft of a card shows, apart from its buttons."""

from collections.abc import Sequence

from bot.commands.views import Blank, Choice, View, bullets
from engine.files import one_line
from engine.locales import commas, sentences, tr, tr_later, trn
from engine.names import shorten
from engine.play.room.card_writing import Desk
from engine.writing.cardwright.by_hand import BOX_LENGTH, Leaf, box_key
from engine.writing.cardwright.differences import Difference, differences
from engine.writing.cardwright.drafting import lacking
from engine.writing.cardwright.drafts import KEPT_DAYS

DOING = {
    "question": tr_later("Thinking of a question…"),
    "profile": tr_later("Writing the character (1 of 3)…"),
    "voice": tr_later("Writing the greetings (2 of 3)…"),
    "lore": tr_later("Writing the lorebook (3 of 3)…"),
    "change": tr_later("Making the change…"),
}
# What Discord shows of one field, and of all together, less some room for escapes.
_FIELD, _FIELDS, _MOST_FIELDS = 950, 4_200, 20
_FEWEST = 60


def preview(desk: Desk) -> View:
    """Where it is too long to show, every part is shortened, and the file has the whole."""
    found, notes = differences(desk.sheet.patch), list(desk.draft.body.notes)
    if desk.stored:
        text = (
            trn("{count:,} change.", "{count:,} changes.", len(found))
            if found
            else tr("No changes yet.")
        )
        fields = [side for one in found for side in _sides(one, *one.excerpts())]
        whole = [side for one in found for side in _sides(one, one.before, one.after)]
    else:
        text = tr("A new card.")
        fields = whole = [(one.label, one.after) for one in found]
        if missing := lacking(desk.sheet):
            notes.append(
                tr(
                    "It has no {items} yet. “Change something” can add that.",
                    items=commas(map(tr, missing)),
                )
            )
    shown = _fitted(fields)
    in_full = "\n\n".join(f"== {label} ==\n{words}" for label, words in whole)
    if shown != whole:
        text = sentences(text, tr("The file has it in full."))
    return View(
        "\n".join(filter(None, (text, bullets(notes)))),
        title=tr("Preview: {name}", name=desk.sheet.name),
        fields=shown,
        with_actions=True,
        footer=tr(
            "Nothing is saved until you press Save. The draft is kept for {kept_days} days.",
            kept_days=KEPT_DAYS,
        ),
        file=("preview.txt", in_full) if shown != whole else None,
    )


def choice_of(leaf: Leaf) -> Choice:
    return Choice(leaf.label, leaf.key, shorten(one_line(leaf.boxes[0][:200]), 60))


def blanks_of(leaf: Leaf) -> list[Blank]:
    part, blanks = leaf.part, []
    if part.key == "name":
        return [Blank(box_key(0), tr("Name"), part.text[:100], max_length=100, required=True)]
    if part.is_lore:
        title, keys = (part.entry.title, ", ".join(part.entry.keys)) if part.entry else ("", "")
        hint = tr("bell, ferry. With none, it is always in the prompt.")
        blanks += [Blank("title", tr("Title"), title), Blank("keys", tr("Keys"), keys, hint)]
    for at, text in enumerate(leaf.boxes):
        label = tr("Continued") if at else tr("Content") if part.is_lore else part.label
        hint = tr("Leave it empty to remove it.") if text else ""
        blanks.append(Blank(box_key(at), label, text.strip(), hint, BOX_LENGTH, long=True))
    if part.key not in ("tags", "nickname"):
        blanks.append(Blank("more", tr("More, if that does not hold it"), long=True))
    return blanks


def _sides(one: Difference, before: str, after: str) -> list[tuple[str, str]]:
    if one.before and one.after:
        return [
            (tr("{label}, before", label=one.label), before or "…"),
            (tr("{label}, after", label=one.label), after or "…"),
        ]
    return [
        (tr("{label}, added", label=one.label), after)
        if after
        else (tr("{label}, removed", label=one.label), before)
    ]


def _fitted(fields: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    fields, length = fields[:_MOST_FIELDS], _FIELD
    while length > _FEWEST and sum(len(a) + min(len(b), length) for a, b in fields) > _FIELDS:
        length -= 30
    return [(label, shorten(text, length)) for label, text in fields]
