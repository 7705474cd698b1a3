"""What one person says in a stretch of a script, and which of it sounds most like them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from engine.canon.names import Names, Person
from engine.canon.passages import unwrapped
from engine.canon.work import Beat, Script
from engine.names import name_key
from engine.settlement.answers import sentences

_SHORTEST_BYTES, _LONGEST_BYTES, _BEST_BYTES = 16, 240, 110
_LONGEST_READ = 2000
_COMPANY = 3
"""What is said with this many present, the speaker included, is seldom a confidence."""
_DIRECTION = re.compile(r"\[[^\[\]]*+\]|\([^()]*+\)|（[^（）]*+）|【[^【】]*+】|[|_*]")
_QUOTED = re.compile(r'("[^"]*+"|“[^“”]*+”|「[^「」]*+」)')
_CLAUSE = re.compile(r"[,;!?，。；！？]|(?<!\b[MD]r)(?<!\bMrs)\.")
_CUE = re.compile(r"\A[^\t\n:：]{1,60}+(?:[\t:：]|\n)")
_OF_SELF = re.compile(r"\b(?:I|me|my)\b|[我吾俺咱]")
_FATEFUL = re.compile(
    r"\b(?:kill|murder|slain|slew|poison|betray|dead|die[ds]?\b|death)|[杀死叛毒]"
)


@dataclass(slots=True)
class Heard:
    by_company: dict[int, list[str]] = field(default_factory=dict)
    """Their speeches, by how many are present."""
    told: list[str] = field(default_factory=list)
    """The sentences of narration, or of a screenplay's action, that name them."""

    @property
    def speeches(self) -> list[str]:
        """The most public ones."""
        return self.by_company[max(self.by_company)] if self.by_company else []

    def hear(self, speech: str, beat: Beat) -> None:
        self.by_company.setdefault(min(len(beat.present), _COMPANY), []).append(speech)


def heard(script: Script, first: int, last: int, names: Names, person: Person) -> Heard:
    def is_them(label: str) -> bool:
        return names.owner(name_key(label), script.text.path) is person

    def named(text: str) -> set[bool]:
        return {is_them(spot.key) for spot in names.spots(text) if spot.capitalised}

    found = Heard()
    for beat in (one for scene in script.scenes for one in scene.beats):
        if beat.last < first or beat.first > last:
            continue
        text = "\n".join(script.text.lines[beat.first - 1 : beat.last]).strip()[:_LONGEST_READ]
        speaks, narration = set(map(is_them, beat.speakers)), []
        if script.form == "prose":
            parts = _QUOTED.split(unwrapped(text))
            narration = parts[::2]
            for before, quoted, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
                if True in speaks and named(_tag(before, after)) == {True}:
                    found.hear(quoted[1:-1].strip().rstrip(","), beat)
        elif speaks == {True} and (speech := _spoken(text, beat, person)):
            found.hear(speech, beat)
        elif script.form == "screenplay" and not speaks:
            narration = [unwrapped(text)]
        whole = (one.strip() for part in narration for one in sentences(part))
        found.told += [one for one in whole if True in named(one) and _stands_alone(one)]
    return found


def _tag(before: str, after: str) -> str:
    """The words that say who speaks: those that lead up to a quotation, else those after it."""
    if before.rstrip().endswith((":", "：", ",")):
        return _CLAUSE.split(before.rstrip(":：, "))[-1]
    return _CLAUSE.split(after)[0]


def _stands_alone(sentence: str) -> bool:
    is_whole = sentence.endswith((".", "。")) and not sentence[0].islower()
    return (
        is_whole and len(sentence.encode()) >= 2 * _SHORTEST_BYTES and not _FATEFUL.search(sentence)
    )


def _spoken(text: str, beat: Beat, person: Person) -> str:
    """Without the speaker's label, or directions."""
    labels = {*person.keys, *map(name_key, beat.speakers)}
    text = _DIRECTION.sub("", text).lstrip("@ \t")
    cue = _CUE.match(text)
    for end in (cue.end() if cue else 0, text.find(".") + 1):
        if name_key(text[:end].strip(" \t\n:：.^")) in labels:
            text = text[end:]
            break
    return unwrapped(text).strip('"“”「」 ')


def characteristic(speeches: Sequence[str], names: Names) -> list[str]:
    """Whole sentences in their own voice, which tell the least of anyone's fate."""

    def flaws(line: str) -> tuple[bool, bool, bool, bool, int]:
        size = len(line.encode())
        unfit = size < _SHORTEST_BYTES or line[0].islower()
        others, impersonal = bool(names.spots(line)), not _OF_SELF.search(line)
        return unfit, size < 2 * _SHORTEST_BYTES, others, impersonal, abs(size - _BEST_BYTES)

    best = (min(found, key=flaws) for speech in speeches if (found := list(_excerpts(speech))))
    return sorted(dict.fromkeys(best), key=flaws)


def _excerpts(speech: str) -> Iterator[str]:
    parts = sentences(speech)
    for at in range(len(parts)):
        for line in ("".join(parts[at : at + count]).strip() for count in (1, 2, 3)):
            if line and len(line.encode()) <= _LONGEST_BYTES and not _FATEFUL.search(line):
                yield line
