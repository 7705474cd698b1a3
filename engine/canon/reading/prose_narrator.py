"""Whether someone in the story tells it, who that is, and where they speak."""

import re
from collections import Counter
from collections.abc import Sequence

from engine.canon.reading.prose_english_words import SAID
from engine.canon.reading.prose_layout import HAN, HUSH, Paragraph
from engine.canon.reading.prose_people import Mention, Person, Read, Roster

NARRATOR = "Narrator"
# The share of narrated paragraphs that say "I". Asides and quoted letters stay below it.
FIRST_PERSON_SHARE = 0.15

_I = re.compile(r"\bI [a-z]|(?<![自忘])我(?![们們军軍国國朝])")
_I_SAY = re.compile(
    rf"” (?:(?:{SAID}) I|I (?:{SAID}))\b|\bI (?:{SAID})[,:] “"
    r"|(?<!\w)我[^，。“”]{0,8}[说問问答道][道]?[：，]?“|”我[^，。“”]{0,8}[说问答道][。，]"
)
_I_AM = re.compile(r"(?:\b[Mm]y name (?:is|was)|\b[Cc]all me|我叫|我名叫|我的名字[是叫]) ?")
_NAME = re.compile(rf"[A-Z][a-z]+(?: [A-Z][a-z]+)?|[{HAN}]{{2,3}}(?=[，。])")


def is_first_person(paragraphs: Sequence[Paragraph]) -> bool:
    told = [each for each in paragraphs if len(each.narration.replace(HUSH, "")) > 12]
    return sum(bool(_I.search(each.narration)) for each in told) > FIRST_PERSON_SHARE * len(told)


def narrator_of(read: Read, roster: Roster) -> Person:
    """Someone who says "my name is", or who is often addressed but not named in narration."""
    addressed: Counter[Person] = Counter()
    narrated: Counter[Person] = Counter()
    for paragraph, mentions in read:
        for claim in _I_AM.finditer(paragraph.narration):
            if name := _NAME.match(paragraph.narration, claim.end()):
                return roster.add(name[0])
        for each in mentions:
            if not paragraph.is_quoted(each.start):
                narrated[each.person] += 1
            elif paragraph.addresses(each.start, each.end):
                addressed[each.person] += 1
    fits = [person for person, count in addressed.items() if count >= 3 + 8 * narrated[person]]
    fits.sort(key=lambda person: -addressed[person])
    if fits and all(addressed[fits[0]] >= 3 * addressed[other] for other in fits[1:]):
        roster.notes.append(f"The narrator is taken to be {fits[0].name}, as others call them.")
        return fits[0]
    narrator = roster.add(NARRATOR)
    narrator.standing = "role"
    return narrator


def with_narrator(
    paragraph: Paragraph, mentions: Sequence[Mention], narrator: Person
) -> list[Mention]:
    """The mentions, and one for each "said I"."""
    speeches = [
        Mention(said.start() + 1, said.end(), narrator.name, narrator, speaks=True)
        for said in _I_SAY.finditer(paragraph.narration)
    ]
    return sorted([*mentions, *speeches], key=lambda each: each.start)
