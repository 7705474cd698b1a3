"""Changing a card by instruction: one call names the parts, and then each is changed alone.

A part that is not named is never sent for changing, and in one that is touched up only the
passages that the model quotes are replaced.
"""

import re
from collections.abc import Sequence
from typing import Annotated

from engine.days.evidence import terms
from engine.errors import PlayError
from engine.files import one_line, storable_text
from engine.locales import tr
from engine.lore.book import LoreEntry
from engine.lore.words import is_edge
from engine.models.shapes import Most
from engine.models.tokens import estimate_tokens
from engine.models.tools import BadCall
from engine.prompt.budget import head
from engine.prompt.templates import render
from engine.settlement.answers import Answer, Some
from engine.writing.cardwright import polish
from engine.writing.cardwright.drafting import Entry, add_entry, card_so_far
from engine.writing.cardwright.planning import plan_for
from engine.writing.cardwright.sheet import NEW_LORE, Part, Sheet
from engine.writing.cardwright.writer import Writer
from engine.writing.passages import passages, rejoined
from engine.writing.revising.edits import located

MOST_CALLS = 16
_REWRITTEN, _REWRITE = 1_200, 1_800
_KEYS = re.compile(
    r"key|trigger|fire|activat|clave|clé|schlüssel|ключ|关键|触发|キー", re.IGNORECASE
)
_LANGUAGE = "the language of the card"


class Edit(Answer):
    old: Annotated[str, Most(300)]
    new: Annotated[str, Most(600)]


class Edits(Answer):
    edits: Annotated[Some[Edit], Most(6)] = []


class Rewritten(Answer):
    text: Annotated[str, Most(_REWRITE)]


class Heading(Answer):
    title: Annotated[str, Most(60)] = ""
    keys: Annotated[Some[Annotated[str, Most(30)]], Most(12)] = []


class LoreEdits(Heading, Edits):
    pass


class LoreRewritten(Heading, Rewritten):
    pass


async def change(writer: Writer, sheet: Sheet, instruction: str) -> list[str]:
    """Returns what the admin should know. After a ModelError the sheet is half changed."""
    plan = await plan_for(writer, sheet, instruction)
    work = [(part, how, _passages(writer, part, how, instruction)) for part, how in plan]
    if sum(len(texts) for _, how, texts in work if how != "remove") > MOST_CALLS:
        return [tr("That is too much text to change at once. Ask for one part at a time.")]
    notes: list[str] = []
    for part, how, texts in work:
        if how == "remove" and part.is_lore:
            sheet.put_entry(part.key, None)
        elif part.key == NEW_LORE:
            prompt = _prompt(writer, sheet, part, "entry", "", instruction)
            if written := await writer.ask(Entry, *prompt, heat=0.7):
                add_entry(sheet, written)
        elif how != "remove":
            notes += await _change_part(writer, sheet, part, how, texts, instruction)
    # Last, and from the end, since greetings are known by their places.
    doomed = [part for part, how in plan if how == "remove" and not part.is_lore]
    for part in reversed(sheet.parts()):
        if part in doomed:
            sheet.put(part.key, "")
    return notes


def _passages(writer: Writer, part: Part, how: str, instruction: str) -> list[str]:
    if how == "rewrite":
        return passages(part.text, _REWRITTEN if len(part.text) > _REWRITE * 0.8 else _REWRITE)
    room = max(writer.side.room(instruction) // 2, 200)
    return passages(part.text, room, estimate_tokens)


async def _change_part(
    writer: Writer, sheet: Sheet, part: Part, how: str, texts: list[str], instruction: str
) -> list[str]:
    shapes = (LoreRewritten, LoreEdits) if part.is_lore else (Rewritten, Edits)
    shape: type[Answer] = shapes[how != "rewrite"]
    changed, notes, answer, misses = [], [], None, 0
    for at, text in enumerate(texts, 1):
        prompt = _prompt(writer, sheet, part, how, text, instruction)
        answer = await writer.ask(shape, *prompt, heat=0.7 if how == "rewrite" else 0.2)
        if isinstance(answer, Rewritten):
            text = polish.with_macros(polish.prose(answer.text, _REWRITE)) or text
        elif isinstance(answer, Edits):
            text, missed = _edited(text, answer.edits, is_end=at == len(texts))
            misses += missed
        changed.append(text)
    text = rejoined(texts, changed)
    if misses == len(texts):
        notes.append(tr("{label}: an edit quoted words that are not there.", label=part.label))
    if part.is_greeting and text != part.text:
        kept, cut = polish.greeting(text, sheet.speaker)
        # What its author wrote for the player is theirs to keep.
        if cut and not polish.greeting(part.text, sheet.speaker)[1]:
            text = kept if how == "rewrite" and kept else part.text
            notes.append(tr("{label}: what acted for the player was left out.", label=part.label))
    if part.entry:
        heading = answer if isinstance(answer, Heading) else Heading()
        sheet.put_entry(part.key, _entry(part.entry, text, heading, instruction, sheet.speaker))
    else:
        try:
            sheet.put(part.key, text)
        except PlayError as refusal:
            notes.append(refusal.problem)
    return notes


def _edited(text: str, edits: Sequence[Edit], *, is_end: bool) -> tuple[str, bool]:
    """Each edit is found in the text as it was, so none changes what another wrote."""
    swaps, added, missed = {}, [], False
    for edit in edits:
        old, new = edit.old.strip(), polish.with_macros(edit.new).strip()
        if not old:
            added += [new] if is_end and new not in text else []
            continue
        try:
            swaps[old if old in text else text[slice(*located(text, old))]] = new
        except BadCall:
            missed = True
    if swaps:
        either = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
        whole = text

        def swap(found: re.Match[str]) -> str:
            alone = is_edge(whole, found.start()) and is_edge(whole, found.end())
            return swaps[found[0]] if alone else found[0]

        text = re.sub(either, swap, text)
    return "\n".join((text.rstrip(), *dict.fromkeys(added))) if added else text, missed


def _entry(old: LoreEntry, text: str, new: Heading, instruction: str, name: str) -> LoreEntry:
    """Its title and keys change only as far as the instruction, or the new text, bears out."""
    of_keys = instruction if _KEYS.search(instruction) else ""

    def came(words: str) -> bool:
        fresh = polish.occurs(words, text) and not polish.occurs(words, old.content)
        return fresh or polish.occurs(words, of_keys)

    def went(key: str) -> bool:
        gone = polish.occurs(key, old.content) and not polish.occurs(key, text)
        return gone or polish.occurs(key, of_keys)

    kept = [key for key in old.keys if not new.keys or key in new.keys or not went(key)]
    offered = polish.firing_keys(map(storable_text, new.keys), "", text, name)
    added = [key for key in offered if came(key) and not polish.occurs(key, "\n".join(kept))]
    title = one_line(storable_text(new.title))
    fresh = terms(title) - terms(old.title)
    concerned = text != old.content or polish.occurs(old.title, instruction)
    is_asked = concerned and fresh and fresh <= terms(instruction)
    changes = {
        "content": text.strip() or old.content,
        "keys": (*kept, *added) or old.keys,
        "title": title if is_asked else old.title,
    }
    return LoreEntry.model_validate(old.model_dump() | changes)


def _prompt(
    writer: Writer, sheet: Sheet, part: Part, how: str, text: str, instruction: str
) -> tuple[str, str]:
    rules = writer.rules(
        "change", _LANGUAGE, how=how, greeting=part.is_greeting, lore=bool(part.entry)
    )
    room = min(writer.side.room(rules, text, instruction) - 100, 3_000)
    titles = ", ".join(one.label for one in sheet.entries.values()) if how == "entry" else ""
    return rules, render(
        __package__,
        "prompts/part",
        card=card_so_far(sheet, budget_tokens=room * 2 // 3, but=part.key),
        titles=head(titles[-5_000:], budget_tokens=room // 4),
        label=part.label,
        entry=part.entry,
        partial=text != part.text,
        text=text.strip(),
        instruction=instruction,
    )
