"""An adventure's options: each has a type, and a risky one its stakes and a check.

They are stored as lines of text in one form, which reads well anywhere and as the lead is asked
to write it. A line in any other form is a plain option.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace

from engine.names import name_key, shorten
from engine.table.sheets import MAX_SCORE_NAME

ICONS = {"action": "🏃", "dialogue": "💬", "attitude": "🎭", "tactic": "♟️", "inner": "💭"}
USUAL_DIFFICULTY = 12

_NAMES = {
    "action": "action|act|行动|行動|动作|動作",
    "dialogue": "dialogue|dialog|speech|对话|對話|对白|台词",
    "attitude": "attitude|stance|态度|態度",
    "tactic": "tactics?|tactical|strategy|策略|战术|戰術",
    "inner": "inner(?: thought)?|thought|内心|內心|心理",
}
_DIFFICULTIES = range(2, 31)
# Together these stay within the longest that an option may be.
_TEXT_LENGTH, _STAKES_LENGTH = 160, 80

_KIND = "(?:" + "|".join(f"(?P<{kind}>{names})" for kind, names in _NAMES.items()) + ")[型类類]?"
_ICON = r"[\u2190-\u2bff\U0001f000-\U0001faff\ufe0f\u200d\s]*"
_TYPED = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\A{_ICON}\**[\[(（【<]{_ICON}{_KIND}\s*[\])）】>]\**\s*[:：—–-]?",
        rf"\A{_ICON}\**{_KIND}\**(?:\s*[:：|｜]|\s+[—–-]\s)(?:\*\*)?",
        rf"[\[(（【]{_KIND}[\])）】]",
    )
)
_RISK = r"(?:risks?|stakes|warning|风险|風險|代价|代價|警告)"
_CHECK = r"(?:check|roll|检定|檢定|判定)"
# A note's label counts only after a bracket or a stop, so "Take the risk: jump" keeps its words.
_NOTE = re.compile(
    rf"(?:[(（\[【|｜;；,，—–]|(?<=[.。!！?？\"”)）])|\s-\s|(?=⚠|🎲))[\s*⚠🎲\ufe0f]*"
    rf"(?:(?P<risk>{_RISK})|{_CHECK})\**\s*[:：]\**"
    rf"|(?P<sign>[(（\[【]?⚠\ufe0f?)",
    re.IGNORECASE,
)
_BARE_CHECK = re.compile(
    rf"[(（\[【]([^()（）\[\]【】:：]{{1,30}}?)\s*{_CHECK}([^()（）\[\]【】:：]{{0,20}})[)）\]】]",
    re.IGNORECASE,
)
_NOT_A_SCORE = re.compile(
    r"\b\d*d\d+\b|\d+|\b(?:dc|vs|difficulty|against|check|roll)(?![a-z])|难度|難度|检定|[^\w\s]",
    re.IGNORECASE,
)
_NOTHING = ("none", "no", "n/a", "nothing", "无", "無")
_STORED = re.compile(
    r"(?P<icon>\S+) (?P<kind>[a-z]+): (?P<text>.+?)(?: \(risk: (?P<stakes>.+?)\))?"
    r"(?: \(check: (?P<score>[^()]*?) ?(?P<difficulty>[0-9]{1,2})\))?"
)


@dataclass(frozen=True, slots=True)
class Check:
    score: str
    """The name of a score that a sheet may have. Empty for plain luck."""
    difficulty: int

    def __str__(self) -> str:
        return f"{self.score} {self.difficulty}".strip()


@dataclass(frozen=True, slots=True)
class Option:
    kind: str
    """Empty for a plain option, as is its icon."""
    icon: str
    text: str
    stakes: str = ""
    check: Check | None = None

    def __str__(self) -> str:
        """As it is stored."""
        stakes = f" (risk: {self.stakes})" if self.stakes else ""
        check = f" (check: {self.check})" if self.check else ""
        return f"{self.icon} {self.kind}: {self.text}{stakes}{check}" if self.kind else self.text


def read_option(text: str) -> Option:
    """A stored option."""
    found = _STORED.fullmatch(text)
    if not found or ICONS.get(found["kind"]) != found["icon"]:
        return Option("", "", text)
    check = Check(found["score"], int(found["difficulty"])) if found["difficulty"] else None
    return Option(found["kind"], found["icon"], found["text"], found["stakes"] or "", check)


def typed_options(lines: Iterable[str], *, actions_alone: bool) -> tuple[str, ...]:
    """The lead's options in their stored form. One that names no type is given one."""
    options: dict[str, Option] = {}
    for option in map(_understood, lines):
        if any(map(str.isalnum, option.text)) and (option.kind == "action" or not actions_alone):
            options.setdefault(name_key(option.text), option)
    return tuple(map(str, options.values()))


def _understood(line: str) -> Option:
    kind, line = _without_kind(line)
    line = _BARE_CHECK.sub(r"(check: \1 \2)", line)
    notes = list(_NOTE.finditer(line))
    text, *bodies = (
        line[start:end].strip()
        for start, end in zip(
            [0, *(note.end() for note in notes)],
            [*(note.start() for note in notes), None],
            strict=True,
        )
    )
    kind = kind or ("dialogue" if text.startswith(tuple('"“「『')) else "action")
    option = Option(kind, ICONS[kind], shorten(text, _TEXT_LENGTH))
    for note, body in zip(notes, bodies, strict=True):
        if name_key(body := _unbracketed(body)) in ("", *_NOTHING):
            continue
        if note["risk"] or note["sign"]:
            option = replace(option, stakes=shorten(body, _STAKES_LENGTH))
        else:
            option = replace(option, check=_check(body))
    if option.stakes and not option.check:
        return replace(option, check=Check("", USUAL_DIFFICULTY))
    return option


def _without_kind(line: str) -> tuple[str, str]:
    for pattern in _TYPED:
        if found := pattern.search(line):
            return found.lastgroup or "", (line[: found.start()] + line[found.end() :]).strip()
    for kind, icon in ICONS.items():
        if line.startswith(icon[0]):
            return kind, line.lstrip(f"{icon}\ufe0f ")
    return "", line


def _unbracketed(body: str) -> str:
    """Without the bracket that closes the note, but with any that it opened itself."""
    body = body.rstrip(" .。,，;；*")
    if sum(map(body.count, ")）]】")) > sum(map(body.count, "(（[【")):
        body = body[: max(map(body.rfind, ")）]】"))]
    return body.strip(" .。*")


def _check(body: str) -> Check:
    body = unicodedata.normalize("NFKC", body)
    numbers = re.findall(r"(?<![+\d])(?<!\b[dD])[0-9]{1,3}(?![\ddD])", body)
    difficulty = int(numbers[-1]) if numbers else USUAL_DIFFICULTY
    score = " ".join(_NOT_A_SCORE.sub(" ", body).split())
    return Check(
        score[:MAX_SCORE_NAME].strip(), min(max(difficulty, _DIFFICULTIES[0]), _DIFFICULTIES[-1])
    )
