"""Which capitalised words of an English text are names."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from engine.canon.bonds import ROLE_OF_WORD
from engine.canon.reading import prose_english_words as words
from engine.canon.reading.prose_english_forms import join_forms
from engine.canon.reading.prose_english_words import HONORIFICS, parts_of
from engine.canon.reading.prose_layout import Paragraph
from engine.canon.reading.prose_people import Roster
from engine.canon.reading.standing import standing_of
from engine.canon.reading.words import word_set
from engine.canon.work import Gender, NameKind

_WORD = r"(?:[OD]['’])?[A-ZÀ-Þ][a-zß-ÿ]{1,20}(?:-?[A-Z][a-z]{1,20})?"
_PART = rf"(?:(?:Mrs?|Ms|Dr|Rev)\.|{_WORD})"
_RUN = re.compile(
    rf"(?<![^\W_]){_PART}(?: (?:(?:de|van|von|du|la|[A-Z]\.) )?{_PART}){{0,5}}(?![^\W_])"
)
_WORDLIKE = re.compile(r"\w{4,}(?:ing|ly)|(?:Wh|Th|H)ere\w+")
SAID_BEFORE = re.compile(rf"\b(?:{words.SAID}) \Z")
SAID_AFTER = re.compile(rf" (?:\w+ly |then )?(?:{words.SAID})\b")
_NEXT_WORD = re.compile(r" (?:had |\w+ly )?([a-z]+)")
_OWNS = re.compile(r"['’]s ([a-z]+)")
_PERSONAL = word_set("face eyes hand hands voice head arm mind heart feelings smile")
_PRONOUN = re.compile(r"\b(?:(she|her|herself)|he|his|him|himself)\b", re.IGNORECASE)
_LINKS: dict[NameKind, str] = {
    "nickname": "known as|better known as|also known as|nicknamed|known to all as|whom they called",
    "real": "whose real name (?:was|is)|whose true name (?:was|is)",
    "false": "alias|who went by the name of|under the name of|posing as|who called (?:him|her)self",
    "former": "n[ée]e|formerly|formerly known as",
    "code name": "code-?named|code name",
}
_LINK = re.compile(
    r",? \(?(?:who (?:was|is) )?(?:"
    + "|".join(f"({link})" for link in _LINKS.values())
    + r") (?:[Tt]he )?[\"“'‘]?"
)
_NICKNAMED = re.compile(rf"\b({_WORD}) [\"“'‘]({_WORD}(?: {_WORD})?)[\"”'’] ({_WORD})\b")


@dataclass(slots=True)
class _Uses:
    count: int = 0
    personal: int = 0
    speaks: int = 0
    placed: int = 0
    """After "in", "at" or "the"."""
    opens: int = 0
    """As the first words of a sentence of narration."""
    pronouns: Counter[Gender] = field(default_factory=Counter)


class Runs:
    """Finds runs of capitalised words, less any that only open a sentence."""

    def __init__(self, paragraphs: Sequence[Paragraph]) -> None:
        self._lower: Counter[str] = Counter()
        self._inner: Counter[str] = Counter()
        for paragraph in paragraphs:
            self._lower.update(re.findall(r"\b[a-z]+", paragraph.text))
            self._inner.update(re.findall(r"(?<=[a-z,;] )[A-Z][a-z]+", paragraph.text))

    def __call__(self, text: str) -> Iterator[tuple[int, int]]:
        for run in _RUN.finditer(text):
            start, parts = run.start(), run[0].split()
            while parts and self._only_opens(parts[0]):
                start += len(parts.pop(0)) + 1
            titled = [at for at, part in enumerate(parts) if part.rstrip(".") in HONORIFICS]
            if titled and titled[-1] < len(parts) - 1:
                start += sum(len(part) + 1 for part in parts[: titled[-1]])
            if parts and parts[-1].rstrip(".") not in HONORIFICS and text[start].isupper():
                yield start, run.end()

    def _only_opens(self, word: str) -> bool:
        if word.rstrip(".") in HONORIFICS:
            return False
        lower, inner = self._lower[word.lower()], self._inner[word]
        is_common = word.lower() in words.NOT_NAMES and not (word == "Will" and inner > 1)
        is_word = lower > 0 or bool(_WORDLIKE.fullmatch(word))
        return is_common or (is_word and inner == 0) or (lower > 20 * inner and inner < 3)


def find_people(
    paragraphs: Sequence[Paragraph], runs: Runs, known: Collection[str], roster: Roster
) -> None:
    uses: dict[str, _Uses] = defaultdict(_Uses)
    links: list[tuple[str, str, NameKind, tuple[str, int]]] = []
    for paragraph in paragraphs:
        text, spans = paragraph.text, dict(runs(paragraph.text))
        starts = [*spans, len(text)]
        for (start, end), following in zip(spans.items(), starts[1:], strict=True):
            _tally(uses[text[start:end]], paragraph, start, end, following)
            link = _LINK.match(text, end)
            if link and link.lastindex and (other := _RUN.match(text, link.end())):
                where = paragraph.path, paragraph.line_at(other.start())
                links.append((text[start:end], other[0], [*_LINKS][link.lastindex - 1], where))
    names = {name for name, use in uses.items() if name.casefold() in known or _is_name(name, use)}
    pieces = {piece for name in names for piece in parts_of(name)[1]}
    names |= {name for name, use in uses.items() if _is_made_of(name, use, pieces)}
    names |= _in_full(uses, names)
    names -= {
        name for name in names if name[-1] == "s" and name[:-1] in names and uses[name].placed
    }
    names |= {name for name, other, *_ in links if other in names or not uses[name].placed}
    for name in sorted(names, key=lambda name: (-uses[name].count, name)):
        roster.add(name).gender = _gender(name, uses[name])
    join_forms({name: uses[name].count for name in sorted(names)}, roster)
    for name, alias, kind, where in links:
        if name in names:
            person = roster.by_label[name]
            roster.join(person, roster.by_label.get(alias, person))
            roster.call(person, alias, kind, since=where if kind in ("real", "false") else None)
    for paragraph in paragraphs:
        for found in _NICKNAMED.finditer(paragraph.text):
            if found[1].lower() not in words.NOT_NAMES:
                person = roster.add(f"{found[1]} {found[3]}")
                for part in found.groups():
                    alone = roster.by_label.get(part)
                    if alone and len(alone.names) == 1 and part != found[3]:
                        roster.join(person, alone)
                roster.call(person, found[2], "nickname")


def _tally(use: _Uses, paragraph: Paragraph, start: int, end: int, following: int) -> None:
    text = paragraph.text
    before = text[max(start - 16, 0) : start]
    previous = before.split()[-1].lower().strip("“\"',") if before.strip() else ""
    use.count += 1
    use.opens += not paragraph.is_quoted(start) and (not before or before.endswith((". ", "” ")))
    verb, owned = _NEXT_WORD.match(text, end), _OWNS.match(text, end)
    is_subject = previous not in ("of", "to", "from", "near")
    if previous in ("in", "at", "the", "a", "into", "through") and before.endswith(" "):
        use.placed += 1
    elif (
        SAID_BEFORE.search(before) and "”" in paragraph.narration[max(start - 16, 0) : start]
    ) or (is_subject and SAID_AFTER.match(text, end)):
        use.speaks += 1
    elif (
        (is_subject and verb and verb[1] in words.ACTS)
        or (owned and (owned[1] in _PERSONAL or owned[1] in ROLE_OF_WORD))
        or previous in ROLE_OF_WORD
        or previous in ("dear", "poor", "named", "told")
        or before.endswith(("name is ", "name was "))
    ):
        use.personal += 1
    if is_subject and not paragraph.is_quoted(start):
        pronoun = _PRONOUN.search(paragraph.narration, end, min(following, end + 80))
        if pronoun:
            use.pronouns["female" if pronoun[1] else "male"] += 1


def _is_name(name: str, use: _Uses) -> bool:
    honorific, rest = parts_of(name)
    if rest[-1].lower() in words.NOT_NAMES:
        return False
    if honorific:
        return use.placed < use.count
    if (rest[-1].lower() in words.PLACE_WORDS and not use.speaks) or standing_of(name) != "named":
        return False
    score = 2 * use.speaks + use.personal
    return score >= (1 if len(rest) > 1 else 2) and score > use.placed and score >= use.count / 25


def _is_made_of(name: str, use: _Uses, pieces: set[str]) -> bool:
    """Whether it shares a word with someone's name, and is not used as a place's."""
    honorific, rest = parts_of(name)
    if honorific or len(rest) > 3 or 4 * use.placed > use.count or pieces.isdisjoint(rest):
        return False
    if use.count == 1 and not pieces.issuperset(rest):
        return False
    unfit = words.PLACE_WORDS | words.NOT_NAMES
    return not any(word.lower() in unfit for word in rest) and standing_of(name) == "named"


def _in_full(uses: dict[str, _Uses], names: set[str]) -> set[str]:
    """A story gives a full name once, at the start, and the first name from then on."""
    earliest: dict[str, str] = {}
    for name in uses:
        earliest.setdefault(name.split()[0], name)
    return {
        name
        for given, name in earliest.items()
        if given in names and name.count(" ") == 1 and uses[name].opens
        if _is_made_of(name, uses[name], set(name.split()))
    }


def _gender(name: str, use: _Uses) -> Gender:
    if gender := HONORIFICS.get(parts_of(name)[0], ""):
        return gender
    for gender, count in use.pronouns.most_common(1):
        if count >= 2 and count >= 0.65 * use.pronouns.total():
            return gender
    return ""
