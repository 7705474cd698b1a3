"""The people of English prose, and each place where one of them is meant."""

import re
from collections import Counter
from collections.abc import Sequence

from engine.canon.reading.prose_english_finding import SAID_AFTER, SAID_BEFORE, Runs, find_people
from engine.canon.reading.prose_layout import HUSH, Paragraph
from engine.canon.reading.prose_people import Mention, Roster

_HEARSAY = re.compile(
    r"\b(?:of|about|from|for|like|than|whether|remembered|recalled|missed|mentioned|imagined"
    r"|(?:wrote|written|write|writing|letter|note) to|(?:thought|knew|hoped?|heard|feared|believed"
    r"|supposed|wished|said|learnt|learned|told \w+)(?: that)?|that|if) \Z"
)
_BESIDE = re.compile(r"\b(?:front|side|sight|arrival|entrance|company|presence) of \Z")
_OWNER = re.compile(r"['’]s? (?!(?:\w+ )?(?:face|eyes?|hands?|voice|head|arms?|shoulders?|lips)\b)")
_AWAY = re.compile(
    r" (?:had (?:gone|left|died|written|been|once|never)|was (?:away|gone|absent|dead))\b"
)


class EnglishReader:
    def __init__(
        self, paragraphs: Sequence[Paragraph], known: Sequence[str], roster: Roster
    ) -> None:
        self._runs = Runs(paragraphs)
        find_people(paragraphs, self._runs, {name.casefold() for name in known}, roster)
        self._people = dict(roster.by_label)
        self._shared = {
            surname: [self._people[label].name for label in labels]
            for surname, labels in roster.shared.items()
            if surname not in self._people
        }
        self._last_there: Counter[str] = Counter()
        self._count = 0

    def mentions(self, paragraph: Paragraph) -> list[Mention]:
        """Paragraphs must come in order, since a family's surname means the last one there."""
        narration = paragraph.narration
        found = []
        for start, end in self._runs(paragraph.text):
            label = paragraph.text[start:end]
            if label in self._shared:
                label = max(self._shared[label], key=lambda each: self._last_there[each])
                if not self._last_there[label]:
                    continue
            elif label not in self._people:
                continue
            before = narration[max(start - 24, 0) : start]
            speaks = _speaks(narration, before, end)
            is_hearsay = _HEARSAY.search(before) and not _BESIDE.search(before)
            is_away = is_hearsay or _OWNER.match(narration, end) or _AWAY.match(narration, end)
            there = speaks or not (is_away or paragraph.is_quoted(start))
            there = there or paragraph.addresses(start, end)
            if there:
                self._count += 1
                self._last_there[self._people[label].name] = self._count
            found.append(Mention(start, end, label, self._people[label], speaks, there))
        return found


def _speaks(narration: str, before: str, end: int) -> bool:
    if narration[end - 1] == HUSH or _OWNER.match(narration, end):
        return False
    if said := SAID_BEFORE.search(before):
        return before[: said.start()].rstrip().endswith("”")
    beside_speech = before.rstrip().endswith("”") or "“" in narration[end : end + 60]
    return beside_speech and bool(SAID_AFTER.match(narration, end))
