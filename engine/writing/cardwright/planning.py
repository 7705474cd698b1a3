"""Which parts of a card an instruction is about."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import create_model

from engine.adventure.lengths import is_chinese
from engine.days.evidence import terms
from engine.locales import english
from engine.models.shapes import Most
from engine.models.tokens import estimate_tokens
from engine.names import unused_name
from engine.prompt.budget import head
from engine.prompt.templates import render
from engine.settlement.answers import Answer, Some
from engine.writing.cardwright.polish import occurs
from engine.writing.cardwright.sheet import NEW_GREETING, NEW_LORE, Part, Sheet
from engine.writing.cardwright.writer import Writer

_MOST_PARTS = 10
_MOST_ENTRIES = 40
_MOST_GUESSED = 4
# There is nothing to lose in rewriting a text of this length, such as a name.
_SHORT = 60
_ENGLISH = re.compile(r"\b(?:the|her|his|she|he|it|is|to|and|make|should|add)\b", re.IGNORECASE)
_GREETING = re.compile(
    r"greeting|open|intro|message|start|begin|scene|alternate|missing|开场|开头|问候|招呼|补",
    re.IGNORECASE,
)
_REMOVAL = re.compile(
    r"remov|delet|drop|rid of|\bno\b|not|n['’]t|without|cut|clear|empty|lose|only|merge|replac"
    r"|move|删|去|不|除|没|只|清空|合并|换|移",
    re.IGNORECASE,
)
_ANEW = re.compile(
    r"re-?(?:writ|do|word|phras|work)|translat|short|long|expand|condens|concise|tone|style|voice"
    r"|tense|person\b|whole|entire|anew|scratch|different|\b(?:more|less|into)\b"
    r"|重写|改写|重新|翻译|译成|缩|扩|精简|风格|语气|口吻|人称|更|整个|全部",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w{2,30}|(?<=[\"“「])[^\"“”「」]{2,40}(?=[\"”」])")


async def plan_for(writer: Writer, sheet: Sheet, instruction: str) -> list[tuple[Part, str]]:
    """Each part with how it is to change: "touch up", "rewrite" or "remove"."""
    rules = writer.rules("plan", "English")
    room = writer.side.room(rules, instruction) - 20
    by_label: dict[str, Part] = {}
    for part in _within_reach(sheet.parts(), instruction, most=min(_MOST_ENTRIES, room // 100)):
        by_label[unused_name(english(part.label).replace('"', "'"), by_label)] = part
    share = _share(
        [estimate_tokens(one.text) for one in by_label.values()], room - 20 * len(by_label)
    )
    outline = [
        (label, head(one.text, budget_tokens=share) or "(empty)") for label, one in by_label.items()
    ]
    card = render(__package__, "prompts/card", parts=outline)
    labels: Any = Literal.__getitem__(tuple(by_label))
    step: Any = create_model(
        "Step", __base__=Answer, part=labels, how=Literal["touch up", "rewrite", "remove"]
    )
    steps: Any = Annotated[Some[step], Most(_MOST_PARTS)]
    shape = create_model("Plan", __base__=Answer, changes=steps)
    answer: Any = await writer.ask(
        shape, rules, f"{card}\n\nThe author asks: {instruction}", heat=0.1
    )
    plan: list[tuple[Part, str]] = []
    for one in answer.changes if answer else ():
        part = by_label[one.part]
        repeated = part.key not in (NEW_LORE, NEW_GREETING) and any(p is part for p, _ in plan)
        if not (repeated or (one.how == "remove" and (part.key == "name" or not part.text))):
            plan.append((part, one.how if part.text else "rewrite"))
    return _borne_out(plan, instruction) or _by_words(list(by_label.values()), instruction)


def _within_reach(parts: Sequence[Part], instruction: str, *, most: int) -> list[Part]:
    """Of a big lorebook, the entries that have most in common with the instruction."""
    lore, asked = [part for part in parts if part.entry], terms(instruction)

    def nearness(part: Part) -> int:
        named = " ".join((english(part.label), *(part.entry.keys if part.entry else ())))
        return 3 * len(asked & terms(named)) + len(asked & terms(part.text[:500]))

    near = lore if len(lore) <= most else sorted(lore, key=nearness, reverse=True)[:most]
    return [*(part for part in parts if not part.entry), *near]


def _share(sizes: list[int], room: int) -> int:
    """The most that any one may have, if the small ones leave what they do not need."""
    for done, size in enumerate(sorted(sizes)):
        if size > (share := room // (len(sizes) - done)):
            return max(share, 10)
        room -= size
    return max(sizes)


def _borne_out(plan: list[tuple[Part, str]], instruction: str) -> list[tuple[Part, str]]:
    """A model that adds a greeting or removes a part unasked has not understood at all."""
    if not (_ENGLISH.search(instruction) or is_chinese(instruction)):
        return plan
    greets = any(part.key == NEW_GREETING for part, _ in plan)
    removes = any(how == "remove" for _, how in plan)
    unasked = (greets and not _GREETING.search(instruction)) or (
        removes and not _REMOVAL.search(instruction)
    )
    if unasked:
        return []
    if _ANEW.search(instruction):
        return plan
    # A small model calls everything a rewrite, and then loses half of the text.
    return [
        (part, "touch up" if how == "rewrite" and _is_spared(part, instruction) else how)
        for part, how in plan
    ]


def _is_spared(part: Part, instruction: str) -> bool:
    is_named = (part.is_greeting and _GREETING.search(instruction)) or (
        not part.is_lore and occurs(english(part.label), instruction)
    )
    return len(part.text) > _SHORT and not is_named


def _by_words(parts: Sequence[Part], instruction: str) -> list[tuple[Part, str]]:
    """The parts that it names, or else those that have the names and quotations in it."""
    named = [one for one in parts if occurs(english(one.label).removeprefix("Lore: "), instruction)]
    names = _NAME.findall(instruction)[:5]
    found = named or [one for one in parts if any(occurs(name, one.text) for name in names)]
    return [(one, "touch up" if one.text else "rewrite") for one in found[:_MOST_GUESSED]]
